"""HTTP clients for model endpoints."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

import httpx

from host_app import __version__
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import ModelError
from host_app.models.failures import explain_network

# A small model on a slow computer can read for minutes before its first word.
_TIMEOUT = httpx.Timeout(20, read=600)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _new_client(endpoint: Endpoint) -> httpx.AsyncClient:
    # A proxy would take text that is meant for this computer somewhere else.
    headers = {"User-Agent": f"slashdesk/{__version__}", "Accept-Encoding": "identity"}
    try:
        return httpx.AsyncClient(
            timeout=_TIMEOUT, verify=_certificates(), trust_env=not endpoint.is_local, headers=headers
        )
    except (ValueError, ImportError, OSError) as error:
        raise ModelError(f"Your proxy or certificate variables cannot be used ({type(error).__name__}).") from None


@asynccontextmanager
async def client_for(endpoint: Endpoint) -> AsyncIterator[httpx.AsyncClient]:
    """It follows no redirect, so a key goes only to its own endpoint. Network faults come out as ModelError."""
    try:
        async with await asyncio.to_thread(_new_client, endpoint) as client:
            yield client
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ModelError(explain_network(error, endpoint.host)) from None
