"""A server that the user may add: pasted, or found in another host's file."""

from typing import Any, NamedTuple


class Candidate(NamedTuple):
    name: str
    entry: dict[str, Any]
    """As it would stand in `servers.json`."""
    project: str = ""
    """The project folder whose config it comes from."""
    problem: str = ""
