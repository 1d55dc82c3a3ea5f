"""A FastMCP server with typed arguments."""

from typing import Literal

from fastmcp import FastMCP

server = FastMCP("typed")


@server.prompt
def plan(level: Literal["low", "high"], count: int, dry: bool = False, tags: list[str] | None = None) -> str:
    return repr((level, count, dry, tags))


server.run(show_banner=False)
