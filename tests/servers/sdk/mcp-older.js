// An MCP server of the generation with sessions, on the official SDK. With "http", it prints its address.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { listen, withTools } from "./tools.js";

const serve = (transport) => withTools(new McpServer({ name: "older", version: "1" })).connect(transport);
const sessions = new Map();

async function handle(request) {
  let transport = sessions.get(request.headers.get("mcp-session-id"));
  if (!transport) {
    transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    await serve(transport);
  }
  return transport.handleRequest(request);
}

if (process.argv[2] === "http") listen(await import("node:http"), handle);
else await serve(new StdioServerTransport());
