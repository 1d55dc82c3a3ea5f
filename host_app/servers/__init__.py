"""The MCP client. Importing `facade` does not load the SDK; the worker thread does."""
