// The tools of the tests' MCP servers, and the HTTP listener for a server that takes a fetch Request.
import fs from "node:fs";
import { z } from "zod";

const text = (value) => ({ content: [{ type: "text", text: String(value) }] });

export function withTools(server) {
  const pair = z.object({ a: z.number(), b: z.number() });
  server.registerTool("add", { inputSchema: pair, annotations: { readOnlyHint: true } }, ({ a, b }) => text(a + b));
  server.registerTool("note.write", { inputSchema: z.object({ path: z.string() }) }, ({ path }) => {
    fs.writeFileSync(path, process.env.NOTE);
    return text("written");
  });
  return server;
}

const CORS = {
  "Access-Control-Allow-Origin": "*",
  "Access-Control-Allow-Headers": "authorization, content-type, mcp-protocol-version, mcp-session-id",
  "Access-Control-Expose-Headers": "mcp-session-id",
};

export function listen(http, handle, moreHeaders = "") {
  const cors = { ...CORS, "Access-Control-Allow-Headers": CORS["Access-Control-Allow-Headers"] + moreHeaders };
  const server = http.createServer(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    if (method === "OPTIONS") return outgoing.writeHead(204, cors).end();
    if (headers.authorization !== "Bearer mcp-dummy-token") return outgoing.writeHead(401, cors).end();
    const body = Buffer.concat(await incoming.toArray());
    const response = await handle(new Request(`http://${headers.host}${incoming.url}`, { method, headers, body }));
    outgoing.writeHead(response.status, { ...cors, ...Object.fromEntries(response.headers) });
    for await (const chunk of response.body ?? []) outgoing.write(chunk);
    outgoing.end();
  });
  server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
}
