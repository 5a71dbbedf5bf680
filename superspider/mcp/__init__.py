"""The MCP server: the query layer and the plan, for agents."""
