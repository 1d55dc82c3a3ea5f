"""Keeps the catalogue of commands up to date, and fetches and screens the servers' content."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from host_app.commands.catalogue import Catalogue
from host_app.commands.syntax import Line, word_end
from host_app.domain.command import Call, Command, name_from
from host_app.domain.content.expansion import Raw, Screened
from host_app.domain.content.message import Message
from host_app.domain.errors import UserError
from host_app.domain.event import Event
from host_app.domain.server import LIBRARY, ServerState
from host_app.domain.tool import Tool
from host_app.domain.translation import tr
from host_app.safety.screen import screen
from host_app.servers.manager import Elicit, Report, ServerManager
from host_app.store.settings import SettingsFile
from host_app.system import picture_editing

if TYPE_CHECKING:
    from host_app.session.direct_library import DirectLibrary

_MIN_SECONDS_BETWEEN_EVENTS = 0.1


class CatalogueService:
    """Holds the current catalogue. All server content comes through it, and is fetched once and then screened."""

    def __init__(self, servers: ServerManager, settings: SettingsFile) -> None:
        self.changed: Event[[]] = Event()
        self.current = Catalogue(servers.states.values())
        self._servers = servers
        self._settings = settings
        self._direct_library: DirectLibrary | None = None
        self._has_pending_change = False
        self._throttle_timer: asyncio.TimerHandle | None = None
        servers.changed.connect(self._rebuild_catalogue)

    @property
    def problem(self) -> str | None:
        """The error message if `servers.json` as a whole cannot be used."""
        return self._servers.problem

    def server(self, name: str) -> ServerState:
        if name == LIBRARY and self._direct_library:
            return self._direct_library.state
        return self._servers.states.get(name) or ServerState(name, "failed", error=tr("It is not in servers.json."))

    def start(self, only_for: str = "", elicit: Elicit | None = None) -> None:
        """Connects the servers. If the line `only_for` names its server, no other server is started."""
        self._servers.start(_server_name_in(only_for), elicit)

    def refresh_expired(self) -> None:
        """Asks again for lists that are out of date. The old ones stay until the new ones come."""
        self._servers.refresh_expired()

    async def settled(self) -> Catalogue:
        """Waits until no server is still connecting, and returns the catalogue."""
        await self._servers.settled()
        self._emit_pending_change()
        return self.current

    async def read(self, text: str) -> Line:
        """Parses a line against its server's live definition of the command, waiting for that server if needed.

        A command without a server prefix waits for every server that could have it.
        """
        line = self.current.read(text)
        if line and line.command.kind == "builtin":
            return line
        await self._servers.settled(_server_name_in(line.command.word if line and line.start else text))
        try:
            return self.current.require(text)
        except UserError as error:
            raise UserError(f"{error} {self.problem or ''}".strip()) from None

    async def start_and_read(self, text: str, library: DirectLibrary) -> Line:
        """Starts only the servers that the command needs, and parses it.

        A prompt of the user's own library starts none, unless a server is known to have a prompt of that name too.
        """
        line = Catalogue({**self._servers.states, LIBRARY: library.state}.values()).read(text)
        if line and line.command.server == LIBRARY:
            self._direct_library = library
            return line
        self.start(only_for=text)
        return await self.read(text)

    async def expand(self, call: Call, report: Report = lambda _: None) -> Screened:
        """Gets a prompt or a resource with one request, and screens it."""
        if call.command.server == LIBRARY and self._direct_library:
            return await self.screen(self._direct_library.get(call))
        allowed_uris = self._allowed_uris(call.command.server)
        return await self.screen(await self._servers.get(call, allowed_uris, report))

    async def call_tool(self, tool: Tool, arguments: dict[str, Any], report: Report) -> tuple[Sequence[Message], bool]:
        """Returns the result, which has yet to pass `screen`, and whether the tool says that it failed."""
        return await self._servers.call_tool(tool, arguments, report)

    async def screen(self, raw: Raw) -> Screened:
        """Runs the filter on a server's content, under the user's policy for that server."""
        allowed_uris = self._allowed_uris(raw.call.command.server)
        return await asyncio.to_thread(screen, raw, allowed_uris, picture_editing.turned)

    async def icon(self, command: Command) -> bytes | None:
        return await self._servers.icon(command)

    def _allowed_uris(self, server: str) -> tuple[str, ...]:
        return self._settings.read().policy(server).allowed_uris

    def _rebuild_catalogue(self) -> None:
        self.current = Catalogue(self._servers.states.values(), self.current)
        self._has_pending_change = True
        if not self._throttle_timer:
            self._emit_pending_change()

    def _emit_pending_change(self) -> None:
        """Throttles `changed`, because twenty servers may report within a moment and each event costs a repaint."""
        if self._throttle_timer:
            self._throttle_timer.cancel()
            self._throttle_timer = None
        if self._has_pending_change:
            self._has_pending_change = False
            self._throttle_timer = asyncio.get_running_loop().call_later(
                _MIN_SECONDS_BETWEEN_EVENTS, self._emit_pending_change
            )
            self.changed.emit()


def _server_name_in(text: str) -> str | None:
    """Returns the server in a line that starts with `/server:prompt`, or None if its command has no such prefix."""
    server, colon, _ = text[1 : word_end(text)].replace('"', "").partition(":")
    return name_from(server) if colon else None
