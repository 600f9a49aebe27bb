// An MCP server of the 2026-07-28 generation alone, on the official SDK. With "http", it prints its address.
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { listen, withTools } from "./tools.js";

const make = () => withTools(new McpServer({ name: "newer", version: "1" }));
if (process.argv[2] === "http") {
  const handler = createMcpHandler(make, { legacy: "reject" });
  listen(await import("node:http"), (request) => handler.fetch(request), ", mcp-method, mcp-name");
} else serveStdio(make, { legacy: "reject" });
