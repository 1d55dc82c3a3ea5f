"""The servers as the rest of the app sees them: states to read, and requests to await."""

import asyncio
import gc
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from host_app.domain.command import Call, Command, Suggestions
from host_app.domain.errors import ServerError
from host_app.domain.event import Event
from host_app.domain.expansion import Raw
from host_app.domain.server import ServerState
from host_app.servers.worker import Worker
from host_app.store.known import load_known
from host_app.store.paths import Paths

if TYPE_CHECKING:
    from host_app.servers.pool import Pool

T = TypeVar("T")


class Servers:
    def __init__(self, paths: Paths, library: Callable[[], Any]) -> None:
        self.changed: Event[[]] = Event()
        self.problem: str | None = None
        """What is wrong with `servers.json` as a whole."""
        self._paths = paths
        self._library = library
        self._states: dict[str, ServerState] | None = None
        self._is_live = False
        self._started: tuple[Worker, asyncio.Task[Pool]] | None = None

    @property
    def states(self) -> Mapping[str, ServerState]:
        """The last known ones, until the worker reports."""
        if self._states is None:
            self._states = load_known(self._paths.catalogue)
        return self._states

    def start(self, only: str | None = None) -> None:
        """Returns at once. The servers connect side by side, or `only` alone if there is such a server."""
        loop = asyncio.get_running_loop()

        def publish(states: dict[str, ServerState], problem: str | None) -> None:
            loop.call_soon_threadsafe(self._take, states, problem)

        async def open_pool() -> "Pool":
            # Collections during this large import would hold the interpreter, and with it the window.
            gc.disable()
            try:
                from host_app.servers.pool import Pool
            finally:
                gc.freeze()
                gc.enable()
            pool = Pool(self._paths, self._library, publish)
            pool.start(only)
            return pool

        worker = Worker()
        self._started = worker, loop.create_task(worker.call(open_pool()))

    async def settled(self, only: str | None = None) -> None:
        """Waits until each server, or `only` if there is such a server, is ready or has failed."""
        moved = asyncio.Event()
        disconnect = self.changed.connect(moved.set)
        try:
            if not self._is_live:
                await self._on_worker(lambda _: asyncio.sleep(0))  # Raises what stopped the worker, if anything.
            while not self._is_live or any(
                state.status == "connecting" and (name == only or only not in self.states)
                for name, state in self.states.items()
            ):
                await moved.wait()
                moved.clear()
        finally:
            disconnect()

    async def get(self, call: Call, allowed_uris: tuple[str, ...]) -> Raw:
        """One `prompts/get`, or one `resources/read`."""
        return await self._on_worker(lambda pool: pool.get(call, allowed_uris))

    async def complete(self, command: Command, argument: str, value: str, context: Mapping[str, str]) -> Suggestions:
        return await self._on_worker(lambda pool: pool.complete(command, argument, value, context))

    async def icon(self, command: Command) -> bytes | None:
        return await self._on_worker(lambda pool: pool.icon(command))

    async def close(self) -> None:
        if self._started:
            await self._on_worker(lambda pool: pool.close())
            self._started[0].stop()
            self._started = None

    async def _on_worker(self, work: Callable[["Pool"], Awaitable[T]]) -> T:
        if not self._started:
            raise ServerError("The servers are not running.")
        worker, opening = self._started
        pool = opening.result() if opening.done() else await asyncio.shield(opening)

        async def run() -> T:
            return await work(pool)

        return await worker.call(run())

    def _take(self, states: dict[str, ServerState], problem: str | None) -> None:
        self._states, self.problem, self._is_live = states, problem, True
        self.changed.emit()
