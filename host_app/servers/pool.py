"""All connections, on the worker thread, in step with `servers.json`."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

from host_app.domain.command import Call, Command, Suggestions
from host_app.domain.errors import FileError, ServerError
from host_app.domain.expansion import Raw
from host_app.domain.server import LIBRARY, ServerState
from host_app.safety.addresses import origin_of
from host_app.servers import icons, requests
from host_app.servers.config import BUILT_IN, ServerConfig, read_servers
from host_app.servers.connection import Connection
from host_app.store.known import load_known, save_known
from host_app.store.paths import Paths

Publish = Callable[[dict[str, ServerState], str | None], None]


class Pool:
    def __init__(self, paths: Paths, library: Callable[[], Any], publish: Publish) -> None:
        self._paths = paths
        self._library = library
        self._publish = publish
        self._connections: dict[str, Connection] = {}
        self._states: dict[str, ServerState] = {}
        self._problem: str | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._saved: object = None
        self._saving: asyncio.TimerHandle | None = None

    def start(self, only: str | None) -> None:
        known = load_known(self._paths.catalogue)
        try:
            configs = [BUILT_IN, *read_servers(self._paths.servers)]
        except FileError as error:
            configs, self._problem = [BUILT_IN], str(error)
        only = only if any(config.name == only for config in configs) else None
        for config in configs:
            state = _first_state(config, known.get(config.name))
            self._states[config.name] = state
            if state.status == "connecting" and only in (None, config.name):
                self._launch(config, state)
        self._publish(dict(self._states), self._problem)

    async def close(self) -> None:
        for connection in self._connections.values():
            connection.stop()
        await asyncio.gather(*self._tasks)
        self._save()

    async def get(self, call: Call, allowed_uris: tuple[str, ...]) -> Raw:
        return await self._connection(call.command.server).ask(lambda c: requests.get(call, allowed_uris, c))

    async def complete(self, command: Command, argument: str, value: str, context: Mapping[str, str]) -> Suggestions:
        connection = self._connection(command.server)
        return await connection.ask(lambda client: requests.complete(command, argument, value, context, client))

    async def icon(self, command: Command) -> bytes | None:
        state = self._states.get(command.server)
        return await icons.load_icon(command.icon, state.origin if state else "")

    def _connection(self, name: str) -> Connection:
        if name not in self._connections:
            state = self._states.get(name)
            raise ServerError(f"{name} is not running. {state.error or '' if state else ''}".strip())
        return self._connections[name]

    def _launch(self, config: ServerConfig, state: ServerState) -> None:
        connection = Connection(config, state, self._changed, self._library if config.name == LIBRARY else None)
        self._connections[config.name] = connection
        task = asyncio.create_task(connection.run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _changed(self, state: ServerState) -> None:
        self._states[state.name] = state
        self._publish(dict(self._states), self._problem)
        self._saving = self._saving or asyncio.get_running_loop().call_later(1, self._save)

    def _save(self) -> None:
        self._saving = None
        lists = [(state.identity, state.route, state.prompts) for state in self._states.values()]
        if lists != self._saved:
            self._saved = lists
            save_known(self._paths.catalogue, self._states.values())


def _first_state(config: ServerConfig, known: ServerState | None) -> ServerState:
    if config.disabled:
        return ServerState(config.name, "disabled", config.source)
    if config.error:
        return ServerState(config.name, "failed", config.source, error=config.error)
    origin = origin_of(config.entry.url) if config.entry else ""
    state = ServerState(config.name, "connecting", config.source, config.identity, origin)
    # A server may show each account other prompts, so a list is kept only for the very same configuration.
    return (
        state._replace(route=known.route, prompts=known.prompts)
        if known and known.identity == state.identity
        else state
    )
