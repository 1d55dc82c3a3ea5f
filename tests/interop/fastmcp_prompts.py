"""A FastMCP server with typed arguments and one tool."""

from typing import Literal

from fastmcp import FastMCP

server = FastMCP("typed")


@server.prompt
def plan(level: Literal["low", "high"], count: int, dry: bool = False, tags: list[str] | None = None) -> str:
    return repr((level, count, dry, tags))


@server.prompt
def weather() -> str:
    return "Use the tool to get the weather in Paris."


@server.tool
def get_weather(city: Literal["Paris", "Rome"]) -> str:
    """Gives the weather in a city."""
    return f"It is sunny in {city}."


server.run(show_banner=False)
