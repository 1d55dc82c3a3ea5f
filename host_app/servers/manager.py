"""The servers as the rest of the app sees them: states to read, and requests to await."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from host_app.domain.command import Call, Command, Suggestions
from host_app.domain.content.expansion import Raw
from host_app.domain.content.message import Message
from host_app.domain.elicitation import Answer, Elicitation
from host_app.domain.errors import ServerError
from host_app.domain.event import Event
from host_app.domain.server import ServerState
from host_app.domain.tool import Tool
from host_app.domain.translation import tr
from host_app.servers.worker import WorkerThread
from host_app.store.catalogue_cache import load_catalogue
from host_app.store.credentials import Credentials
from host_app.system.imports import pausing_garbage_collection
from host_app.system.paths import Paths

if TYPE_CHECKING:
    from host_app.servers.pool import Pool

Elicit = Callable[[Elicitation], Coroutine[Any, Any, Answer]]
Report = Callable[[str], object]


class _Running(NamedTuple):
    """The worker thread, and the task that opens the pool on it."""

    worker: WorkerThread
    opening: asyncio.Task[Pool]


class ServerManager:
    """Forwards requests from the main thread to the `Pool` on the worker thread, and mirrors the pool's states."""

    def __init__(self, paths: Paths, credentials: Credentials, library: Callable[[], Any]) -> None:
        self.changed: Event[[]] = Event()
        self.problem: str | None = None
        """What is wrong with `servers.json` as a whole."""
        self._paths = paths
        self._credentials = credentials
        self._create_library = library
        self.states: Mapping[str, ServerState] = load_catalogue(paths.catalogue)
        """Each server's state by its name. Until the worker first reports, these come from the last run's cache."""
        self._has_reported = False
        self._was_started = asyncio.Event()
        self._running: _Running | None = None

    def start(self, only: str | None = None, elicit: Elicit | None = None) -> None:
        """Returns at once. All servers connect concurrently, unless `only` names one, which then connects alone.

        `elicit` means that a user is present: servers may ask questions, and edits of `servers.json` take effect.
        """
        worker = WorkerThread()

        async def open_pool() -> Pool:
            # The MCP SDK takes half a second to import, so that happens here, on the worker thread.
            with pausing_garbage_collection():
                from host_app.servers.pool import Pool
            ask_user = (lambda question: worker.call_on_main(elicit(question))) if elicit else None
            publish = partial(worker.notify_main, self._on_states)
            pool = Pool(self._paths, self._credentials, self._create_library, ask_user, publish, self.states)
            if elicit:
                pool.follow_edits()
            await pool.reload(only=only)
            return pool

        self._running = _Running(worker, asyncio.create_task(worker.call(open_pool())))
        self._was_started.set()

    async def settled(self, only: str | None = None) -> None:
        """Waits until no server is still connecting. If `only` names a server, it waits for that one alone."""
        states_changed = asyncio.Event()
        disconnect = self.changed.connect(states_changed.set)
        try:
            if not self._has_reported:
                await self._on_worker(lambda *_: asyncio.sleep(0))  # Raises what stopped the worker, if anything.
            while self._is_connecting(only):
                await states_changed.wait()
                states_changed.clear()
        finally:
            disconnect()

    async def get(self, call: Call, allowed_uris: tuple[str, ...], report: Report) -> Raw:
        """Sends one `prompts/get` or one `resources/read`."""
        return await self._on_worker(
            lambda pool, worker: pool.get(call, allowed_uris, partial(worker.notify_main, report))
        )

    async def call_tool(
        self, tool: Tool, arguments: dict[str, Any], report: Report
    ) -> tuple[tuple[Message, ...], bool]:
        """Returns the result, and whether the tool says that it failed."""
        return await self._on_worker(
            lambda pool, worker: pool.call_tool(tool, arguments, partial(worker.notify_main, report))
        )

    async def complete(self, command: Command, argument: str, value: str, context: Mapping[str, str]) -> Suggestions:
        return await self._on_worker(lambda pool, _: pool.complete(command, argument, value, context))

    async def icon(self, command: Command) -> bytes | None:
        return await self._on_worker(lambda pool, _: pool.icon(command))

    async def log(self, name: str) -> str:
        return await self._on_worker(lambda pool, _: pool.log(name))

    def refresh_expired(self) -> None:
        """Reads expired lists again. Call it when the lists are needed; the old ones stay until the new ones come."""
        if self._running and self._running.opening.done():
            self._running.worker.run_soon(self._running.opening.result().refresh_expired)

    async def reload(self, restart: str | None = None) -> None:
        await self._on_worker(lambda pool, _: pool.reload(restart=restart))

    async def sign_in(self, name: str, open_url: Callable[[str], Coroutine[Any, Any, object]]) -> None:
        await self._on_worker(lambda pool, worker: pool.sign_in(name, lambda url: worker.call_on_main(open_url(url))))

    async def sign_out(self, name: str) -> None:
        await self._on_worker(lambda pool, _: pool.sign_out(name))

    async def close(self) -> None:
        if self._running:
            await self._on_worker(lambda pool, _: pool.close())
            self._running.worker.stop()
            self._running = None

    async def _on_worker[T](self, work: Callable[[Pool, WorkerThread], Awaitable[T]]) -> T:
        await self._was_started.wait()
        if not self._running:
            raise ServerError(tr("The servers are not running."))
        worker, opening = self._running
        pool = opening.result() if opening.done() else await asyncio.shield(opening)

        async def run() -> T:
            return await work(pool, worker)

        return await worker.call(run())

    def _is_connecting(self, only: str | None) -> bool:
        if only is not None and only in self.states:
            return self.states[only].status == "connecting"
        return any(state.status == "connecting" for state in self.states.values())

    def _on_states(self, states: dict[str, ServerState], problem: str | None) -> None:
        self.states = states
        self.problem = problem
        self._has_reported = True
        self.changed.emit()
