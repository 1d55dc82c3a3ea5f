"""Holds all connections on the worker thread, and keeps them in step with `servers.json`."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from mcp.client.oauth import OAuthError

from host_app.commands.catalogue import unavailable
from host_app.domain.command import Call, Command, Suggestions
from host_app.domain.content.expansion import Raw
from host_app.domain.content.message import Message
from host_app.domain.errors import FileError, ServerError
from host_app.domain.server import ServerState
from host_app.domain.tool import Tool
from host_app.domain.translation import tr
from host_app.safety.addresses import origin_of
from host_app.servers.client import requests
from host_app.servers.client.connection import Connection
from host_app.servers.client.definitions import displayable
from host_app.servers.client.elicitation import Elicit
from host_app.servers.client.failures import explain
from host_app.servers.client.progress import Report
from host_app.servers.client.session import SessionContext
from host_app.servers.config.entries import BUILT_IN, SIGN_IN, ServerConfig, credential, read_servers
from host_app.servers.icons import load_icon
from host_app.servers.transport.oauth import authorize, user_auth
from host_app.store.catalogue_cache import save_catalogue
from host_app.store.credentials import Credentials
from host_app.system.files import make_folder
from host_app.system.paths import Paths
from host_app.system.watching import watching

Publish = Callable[[dict[str, ServerState], str | None], None]
"""Receives every server's state, and what is wrong with `servers.json` as a whole, if anything."""


class _RunningServer(NamedTuple):
    """A connection, and the task that runs it."""

    connection: Connection
    task: asyncio.Task[None]


class Pool:
    """Starts and stops the configured servers, routes requests to them, and caches their prompts for the next run.

    A server that crashes is started again by its own `Connection`.
    """

    def __init__(
        self,
        paths: Paths,
        credentials: Credentials,
        create_library: Callable[[], Any],
        elicit: Elicit | None,
        publish: Publish,
        cached_states: Mapping[str, ServerState],
    ) -> None:
        self.states = dict(cached_states)
        self._paths = paths
        self._credentials = credentials
        self._context = SessionContext(create_library, paths.sign_ins, elicit)
        self._publish = publish
        self._configs: dict[str, ServerConfig] = {}
        self._running: dict[str, _RunningServer] = {}
        self._problem: str | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._watch_task: asyncio.Task[None] | None = None
        self._reloading = asyncio.Lock()
        self._saved = self._cached_fields()
        self._save_timer: asyncio.TimerHandle | None = None

    def follow_edits(self) -> None:
        self._watch_task = self._spawn(self._watch_config())

    async def reload(self, *, only: str | None = None, restart: str | None = None) -> None:
        """Reads `servers.json`, and starts or stops the servers whose entry changed. An unreadable file changes none.

        If `only` names a server, no other is started. The server named by `restart` is restarted even if unchanged.
        """
        async with self._reloading:
            try:
                configs = [BUILT_IN, *await asyncio.to_thread(read_servers, self._paths.servers, self._credentials)]
                self._problem = None
            except FileError as error:
                configs = list(self._configs.values()) or [BUILT_IN]
                self._problem = str(error)
            old_configs = self._configs
            old_states = self.states
            self._configs = {config.name: config for config in configs}
            self.states = {}
            for name in old_configs.keys() - self._configs.keys():
                self._stop(name)
            for name, config in self._configs.items():
                if config == old_configs.get(name) and name != restart:
                    self.states[name] = old_states[name]
                    continue
                old_task = self._stop(name)
                state = self.states[name] = _first_state(config, old_states.get(name))
                if state.status == "connecting" and (only == name or only not in self._configs):
                    connection = Connection(config, state, self._context, self._changed)
                    self._running[name] = _RunningServer(connection, self._spawn(_run_after(old_task, connection)))
            self._changed()

    def connection(self, name: str) -> Connection:
        if name not in self._running:
            raise ServerError(unavailable(self.states.get(name) or ServerState(name, "failed")))
        return self._running[name].connection

    async def get(self, call: Call, allowed_uris: tuple[str, ...], report: Report) -> Raw:
        return await self.connection(call.command.server).ask(partial(requests.get, call, allowed_uris), report)

    async def call_tool(
        self, tool: Tool, arguments: dict[str, Any], report: Report
    ) -> tuple[tuple[Message, ...], bool]:
        return await self.connection(tool.server).ask(partial(requests.call_tool, tool, arguments), report)

    async def complete(self, command: Command, argument: str, value: str, context: Mapping[str, str]) -> Suggestions:
        request = partial(requests.complete, command, argument, value, context)
        return await self.connection(command.server).complete(request)

    async def icon(self, command: Command) -> bytes | None:
        return await load_icon(command.icon, self.states.get(command.server, ServerState("")).origin)

    async def log(self, name: str) -> str:
        return self._running[name].connection.log.text() if name in self._running else ""

    def refresh_expired(self) -> None:
        for server in self._running.values():
            server.connection.refresh_expired()

    async def sign_in(self, name: str, open_url: Callable[[str], Awaitable[object]]) -> None:
        connection = self.connection(name)
        try:
            sign_in = await authorize(connection.config, self._paths.sign_ins, connection.challenge, open_url)
        except (OAuthError, ValueError) as error:
            reason = displayable(connection.config.masked(explain(error)))
            raise ServerError(tr("The sign-in failed. {reason}", reason=reason)) from None
        await asyncio.to_thread(self._credentials.set, credential(name, SIGN_IN), sign_in)
        await self.reload()

    async def sign_out(self, name: str) -> None:
        config = self._configs.get(name)
        if config and config.sign_in and (auth := user_auth(config, self._paths.sign_ins)):
            with suppress(OAuthError):  # Without their key, the tokens are useless anyway.
                await auth.delete_tokens()
        await asyncio.to_thread(self._credentials.delete, credential(name, SIGN_IN))
        await self.reload()

    async def close(self) -> None:
        if self._watch_task:
            self._watch_task.cancel()
        async with self._reloading:
            for name in list(self._running):
                self._stop(name)
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._save()

    async def _watch_config(self) -> None:
        file = self._paths.servers.resolve()
        with suppress(OSError, FileError):  # If the system cannot watch files, the prompt library reports that.
            make_folder(file.parent)
            with watching(file.parent, lambda path: path.name == file.name, recursive=False) as changes:
                while True:
                    await changes.next()
                    await self.reload()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _stop(self, name: str) -> asyncio.Task[None] | None:
        """Returns the server's task, which may still be ending, or None if the server was not running."""
        if name not in self._running:
            return None
        server = self._running.pop(name)
        server.connection.stop()
        return server.task

    def _changed(self, state: ServerState | None = None) -> None:
        if state:
            self.states[state.name] = state
        self._publish(dict(self.states), self._problem)
        if not self._save_timer:
            self._save_timer = asyncio.get_running_loop().call_later(1, self._save)

    def _cached_fields(self) -> object:
        """Returns what the catalogue cache stores. It is only compared, to skip writes that would change nothing."""
        return [(state.identity, state.route, state.prompts) for state in self.states.values() if state.identity]

    def _save(self) -> None:
        self._save_timer = None
        if self._cached_fields() != self._saved and not self._problem:
            self._saved = self._cached_fields()
            save_catalogue(self._paths.catalogue, self.states.values())


async def _run_after(old_task: asyncio.Task[None] | None, connection: Connection) -> None:
    """Waits for the old process to end first, because it may hold a port or a lock that the new one needs."""
    if old_task:
        await asyncio.wait([old_task])
    await connection.run()


def _first_state(config: ServerConfig, previous: ServerState | None) -> ServerState:
    if config.disabled:
        return ServerState(config.name, "disabled", config.source)
    if config.error:
        return ServerState(config.name, "failed", config.source, error=config.error)
    origin = origin_of(config.entry.url) if config.entry else ""
    state = ServerState(
        config.name, "connecting", config.source, config.identity, origin, signed_in=bool(config.sign_in)
    )
    # A server may show each account other prompts, so a list is kept only for the very same configuration.
    if previous and previous.identity == state.identity:
        return state._replace(route=previous.route, prompts=previous.prompts)
    return state
