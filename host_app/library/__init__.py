"""The built-in MCP server over Markdown prompt files."""
