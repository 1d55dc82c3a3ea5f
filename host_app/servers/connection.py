"""One server's life: connect, keep its lists fresh, and come back after a crash."""

import itertools
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

import anyio
import httpx2
import mcp_types as types
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from host_app import __version__
from host_app.domain.errors import ServerError
from host_app.domain.server import Route, ServerState
from host_app.servers.config import ServerConfig
from host_app.servers.definitions import shown
from host_app.servers.failures import caused_by, explain
from host_app.servers.http import HttpLink
from host_app.servers.lists import Lists
from host_app.servers.log import ServerLog
from host_app.servers.replies import keep_raw
from host_app.servers.stdio import ProcessEnded, stdio_transport

T = TypeVar("T")

START_TIMEOUT = 60.0  # `npx` and `uvx` may download the server first.
REQUEST_TIMEOUT = 120.0
PROBE_TIMEOUT = 2.0
FIRST_RETRY, LAST_RETRY = 0.5, 60.0

_generations = itertools.count(1)


class Connection:
    def __init__(
        self,
        config: ServerConfig,
        state: ServerState,
        publish: Callable[[ServerState], None],
        in_process: Callable[[], Any] | None = None,
    ) -> None:
        self.config = config
        self.state = state
        self.log = ServerLog(config.masked)
        self._publish = publish
        self._in_process = in_process
        self._client: Client | None = None
        self._http: HttpLink | None = None
        self._life = anyio.CancelScope()
        self._settled = anyio.Event()
        self._lost: Callable[[Exception], None] = lambda _: None
        self._was_ready = False
        self._probe_timed_out = 0.0

    def stop(self) -> None:
        self._life.cancel()
        self._settled.set()

    async def run(self) -> None:
        """Only a server that has worked is started again: one that cannot start would fail the same way."""
        delay = FIRST_RETRY
        with self._life:
            while True:
                began = time.monotonic()
                why = await self._connect()
                self.log.note(why)
                if not self._was_ready:
                    self._update(status="failed", error=why)
                    return
                delay = FIRST_RETRY if time.monotonic() - began > LAST_RETRY else delay
                self._update(status="failed", error=f"{why} It will be tried again in {delay:g} s.")
                await anyio.sleep(delay)
                delay = min(delay * 2, LAST_RETRY)

    async def ask(self, request: Callable[[Client], Awaitable[T]]) -> T:
        """Runs one request, once. Every failure comes out as a ServerError that names the server."""
        await self._settled.wait()
        name = shown(self.config.name)
        if not (client := self._client):
            raise ServerError(f"{name} is not running. {self.state.error or ''}".strip())
        try:
            return await request(client)
        except Exception as error:
            why = self._worded(error)
            if self._http and caused_by(error, (SessionNotFoundError, httpx2.ConnectError)):
                self._lost(error)
            elif not self._http and caused_by(error, ConnectionClosedError):
                with anyio.move_on_after(3):  # What ended the process says more than the closed pipe.
                    while self.state.status == "ready":  # noqa: ASYNC110
                        await anyio.sleep(0.02)
                why = self.state.error or why
            raise ServerError(f"{name}: {why}") from None

    async def _connect(self) -> str:
        """Tries each way of connecting until one works, and returns why the connection ended."""
        entry = self.config.entry
        routes: list[Route] = ["sse"] if entry and entry.type == "sse" else [self.state.route, "auto"]
        if entry and entry.type != "sse":
            routes.append("sse" if entry.url else "legacy")
        reasons = []
        for route in dict.fromkeys(routes):
            try:
                await self._serve(route)
            except Exception as error:
                reasons.append(self._worded(error))
                if self.state.status == "ready":
                    return reasons[-1]
                is_other_era = self._http.last_status in (400, 404, 405) if self._http else False
                if not (is_other_era or caused_by(error, (ProcessEnded, MCPError))) or self._is_refused():
                    break
        return reasons[0 if self._http else -1]

    async def _serve(self, route: Route) -> None:
        lists = Lists(self.config.name, self._update, self._worded)
        client = Client(
            self._transport(route),
            mode="auto" if route == "auto" else "legacy",
            client_info=types.Implementation(name="slashdesk", title="Slashdesk", version=__version__),
            read_timeout_seconds=REQUEST_TIMEOUT,
            message_handler=lists.on_message,
            middleware=[self._short_probe, keep_raw],
            cache=None,
        )
        self._probe_timed_out = 0.0
        self._lost = lists.fail
        try:
            with anyio.fail_after(START_TIMEOUT) as starting:
                async with client:
                    # A server that was merely slow to start takes as long over the handshake as over the probe.
                    ignores_probe = time.monotonic() - self._probe_timed_out < 0.2
                    starting.deadline = float("inf")
                    self._client = client
                    ready = partial(self._ready, client, "legacy" if ignores_probe else route)
                    await lists.follow(client, ready)
        finally:
            self._client = None

    def _transport(self, route: Route) -> Any:
        entry = self.config.entry
        if entry is None:
            assert self._in_process
            return self._in_process()
        if not entry.url:
            return stdio_transport(entry, self.log)
        self._http = HttpLink(entry)
        return self._http.sse() if route == "sse" else self._http.streamable()

    async def _short_probe(self, message: Any, call_next: Any) -> Any:
        """Some legacy servers never answer `server/discover`. The SDK recovers if a slow one does after all."""
        if message.method != "server/discover" or self._probe_timed_out or not self.config.entry:
            return await call_next(message)
        with anyio.move_on_after(PROBE_TIMEOUT * (3 if self._http else 1)):
            return await call_next(message)
        self._probe_timed_out = time.monotonic()
        raise MCPError(types.REQUEST_TIMEOUT, "It did not answer in time.")

    def _ready(self, client: Client, route: Route, **lists: Any) -> None:
        self._was_ready = True
        capabilities = client.server_capabilities
        completes = capabilities.completions is not None
        self.log.note(f"Connected in revision {client.protocol_version}.")
        self._update(
            status="ready", error=None, protocol=client.protocol_version, route=route, completes=completes, **lists
        )

    def _update(self, **changes: Any) -> None:
        self.state = self.state._replace(generation=next(_generations), **changes)
        self._publish(self.state)
        self._settled.set()

    def _is_refused(self) -> bool:
        return self._http is not None and self._http.last_status in (401, 403)

    def _worded(self, error: BaseException) -> str:
        why = explain(error)
        if self._http and self._http.last_status >= 400 and self._client is None:
            advice = "Check its credentials." if self._is_refused() else "Check the URL."
            why = f"It answered HTTP {self._http.last_status}. {advice}"
        if caused_by(error, ProcessEnded) and (tail := self.log.tail()):
            why += f" Its last output: {tail}"
        return shown(self.config.masked(why), 1500)
