"""The HTTP transports: Streamable HTTP and the legacy HTTP+SSE, with a cap on a message's size."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from host_app.domain import limits
from host_app.domain.errors import ServerError
from host_app.servers.config import Entry
from host_app.servers.stdio import OVERSIZED

_TIMEOUT = httpx2.Timeout(15, read=None)  # Each request has a deadline of its own, and streams may idle.


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, body: Any) -> None:
        self._body = body

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._body:
            size += len(chunk)
            if size > limits.WIRE_BYTES:
                raise httpx2.ReadError(OVERSIZED) from ServerError(OVERSIZED)
            yield chunk

    async def aclose(self) -> None:
        await self._body.aclose()


class HttpLink:
    """One try at reaching a server by URL."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self.last_status = 0
        """The SDK turns a refusal into a general error; this tells which it was."""

    @asynccontextmanager
    async def streamable(self) -> AsyncIterator[Any]:
        async with (
            self._client() as client,
            streamable_http_client(
                self._entry.url,
                http_client=client,
                max_sse_event_size=limits.WIRE_BYTES,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    def sse(self) -> Any:
        return sse_client(self._entry.url, httpx_client_factory=self._client, max_sse_event_size=limits.WIRE_BYTES)

    def _client(self, *_: Any, **__: Any) -> httpx2.AsyncClient:
        # Without compression, the bytes that are counted are the bytes that are held.
        headers = {"Accept-Encoding": "identity"} | self._entry.headers
        return httpx2.AsyncClient(headers=headers, timeout=_TIMEOUT, event_hooks={"response": [self._inspect]})

    async def _inspect(self, response: httpx2.Response) -> None:
        self.last_status = response.status_code
        if response.headers.get("content-encoding", "identity") != "identity":
            why = "It compressed a reply although it was asked not to."
            raise httpx2.ReadError(why) from ServerError(why)
        if not response.headers.get("content-type", "").startswith("text/event-stream"):
            response.stream = _Capped(response.stream)
