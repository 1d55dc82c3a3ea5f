"""A server's tool, as the server defines it. None of its strings is fit to show until it is screened."""

from typing import Any, NamedTuple


class Tool(NamedTuple):
    server: str
    name: str
    description: str
    schema: dict[str, Any]
    output_schema: str = ""
    """As JSON, which is smaller to hold. Neither the model nor the user gets it."""
