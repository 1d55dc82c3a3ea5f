"""Reads one JSON-RPC message, whichever transport brought it, without holding up the window."""

from mcp_types import JSONRPCMessage, jsonrpc_message_adapter

from host_app.system import json_steps


def parse_message(data: bytes | str) -> JSONRPCMessage:
    """Raises pydantic's `ValidationError` for whatever is not a message."""
    text = data if isinstance(data, str) else data.decode("utf-8-sig", errors="replace")
    try:
        parsed = json_steps.loads(text)
    except ValueError, RecursionError:
        parsed = None
    return jsonrpc_message_adapter.validate_python(parsed, by_name=False)
