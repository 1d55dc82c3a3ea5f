"""A server's tool, as the server defines it. None of its strings is fit to show until it is screened."""

from typing import Any, NamedTuple


class Tool(NamedTuple):
    server: str
    name: str
    description: str
    schema: dict[str, Any]
