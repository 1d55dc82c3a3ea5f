"""Slashdesk: a desktop chat that turns the prompts of MCP servers into slash commands."""

__version__ = "0.1.0"
