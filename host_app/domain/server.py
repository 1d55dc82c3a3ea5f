"""What the rest of the app knows about a server, or about one that may be added."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from host_app.domain.command import label_for
from host_app.domain.command_list import CommandList

if TYPE_CHECKING:
    from host_app.domain.tool import Tool  # Its dataclasses would delay the first paint by 1 ms.

LIBRARY = "library"
PROBLEMS_KEY = "slashdesk/problems"
"""The key in the `_meta` of the library's prompt list that names the files that it could not load."""

Status = Literal["connecting", "ready", "failed", "disabled", "sign-in"]
Route = Literal["auto", "legacy", "sse"]


class ServerState(NamedTuple):
    """A snapshot of one server: its connection and what it offers."""

    name: str
    status: Status = "connecting"
    source: str = ""
    """The command line or URL, with secrets masked."""
    identity: str = ""
    """A hash of the whole resolved configuration, credentials included."""
    origin: str = ""
    """Scheme, host and port, for a server that is reached by URL."""
    route: Route = "auto"
    """The way of connecting that worked last."""
    protocol: str | None = None
    error: str | None = None
    problems: tuple[str, ...] = ()
    """What was left out of the lists, and why."""
    completes: bool = False
    prompts: CommandList = CommandList()
    resources: CommandList = CommandList()
    tools: tuple[Tool, ...] = ()
    signed_in: bool = False
    generation: int = 0
    """Increases with each connection and list change."""

    @property
    def label(self) -> str:
        return label_for(self.name)


class ServerCandidate(NamedTuple):
    """A server that the user may add: pasted, or found in another host's file."""

    name: str
    entry: dict[str, Any]
    """The JSON object that would be written to `servers.json`."""
    project: str = ""
    """The project folder whose config it comes from."""
    problem: str = ""
