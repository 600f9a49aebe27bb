"""Other programs that work with the agent: MCP servers, which add tools, and ACP agents, which take its place."""
