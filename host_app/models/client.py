"""Makes the HTTP request that streams a reply. The endpoint's adapter supplies the format."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing

import httpx

from host_app.domain import limits
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import ModelError
from host_app.domain.translation import tr, tr_plural
from host_app.models.echoes import without_echoes, without_stale_echoes
from host_app.models.failures import IN_STREAM, Refusal
from host_app.models.http import client_for
from host_app.models.images import with_fitting_images
from host_app.models.quirks import Quirk, quirks_named_in
from host_app.models.registry import adapter_for
from host_app.models.request import Request
from host_app.models.stream.events import DONE, read_events
from host_app.models.stream.pacing import paced_body, read_json_or_text
from host_app.models.stream.reply_builder import ReplyBuilder
from host_app.system import json_steps

_BUSY_RETRIES = 2
_BUSY_STATUSES = (429, 503, 529)
_LONGEST_RETRY_SECONDS = 30
_STREAM_BYTES = 4 * limits.WIRE_BYTES


async def stream_reply(
    endpoint: Endpoint,
    key: str,
    request: Request,
    builder: ReplyBuilder,
    on_change: Callable[[], None],
    quirks: frozenset[Quirk] = frozenset(),
) -> frozenset[Quirk]:
    """Streams the reply into `builder`, and returns the quirks that it took to get one.

    The request is repeated only if it was refused before the reply began.
    """
    adapter = adapter_for(endpoint)
    url = adapter.reply_url(endpoint)
    headers = adapter.headers(key) | {"Content-Type": "application/json", "Accept": "text/event-stream"}
    content = await asyncio.to_thread(_encode, endpoint, request, builder, quirks)
    busy_retries = 0
    async with client_for(endpoint) as client:
        while True:
            try:
                async with client.stream("POST", url, content=content, headers=headers) as response:
                    await _read_reply(response, endpoint, builder, on_change)
                    return quirks
            except Refusal as refusal:
                delay = _retry_delay(refusal)
                if delay is not None and busy_retries < _BUSY_RETRIES:
                    busy_retries += 1
                    await _wait_while_busy(endpoint, delay, builder, on_change)
                    continue
                refused_content = content
                if refusal.status != IN_STREAM:
                    quirks = quirks.union(quirks_named_in(refusal.message))
                    content = await asyncio.to_thread(_encode, endpoint, request, builder, quirks)
                if content == refused_content:
                    raise refusal.as_error(endpoint, key, request) from None


def _encode(endpoint: Endpoint, request: Request, builder: ReplyBuilder, quirks: frozenset[Quirk]) -> bytes:
    adapter = adapter_for(endpoint)
    request = with_fitting_images(request, endpoint)
    if Quirk.NO_ECHO in quirks:
        request = without_echoes(request)
    if adapter.binds_echo_to_request:
        request, builder.request_digest = without_stale_echoes(request)
    return json_steps.dumps(adapter.request_body(endpoint, request, quirks))


def _retry_delay(refusal: Refusal) -> float | None:
    """Returns the seconds to wait if the endpoint is busy and asks for a short wait, and otherwise None."""
    seconds = refusal.retry_seconds
    if refusal.status in _BUSY_STATUSES and seconds is not None and seconds <= _LONGEST_RETRY_SECONDS:
        return seconds
    return None


async def _wait_while_busy(
    endpoint: Endpoint, seconds: float, builder: ReplyBuilder, on_change: Callable[[], None]
) -> None:
    builder.note = tr("{host} is busy. Trying again in {seconds:.0f} s.", host=endpoint.host, seconds=seconds)
    on_change()
    await asyncio.sleep(seconds)
    builder.note = ""


async def _read_reply(
    response: httpx.Response, endpoint: Endpoint, builder: ReplyBuilder, on_change: Callable[[], None]
) -> None:
    if response.status_code != 200:
        error = await read_json_or_text(response)
        raise Refusal(response.status_code, error, response.headers.get("retry-after", ""))
    adapter = adapter_for(endpoint)
    is_this_api = "text/event-stream" in response.headers.get("content-type", "")
    try:
        async with aclosing(paced_body(response, on_change)) as body, aclosing(read_events(body)) as events:
            async for event in events:
                if event is DONE:
                    # Without a reason for the end, a call that has no whole arguments may have been cut.
                    if not builder.stop_reason and not all(call.is_whole for call in builder.calls.distinct()):
                        builder.stop_reason = "incomplete"
                    return
                adapter.read_event(builder, event)
                _check_size(builder, response.num_bytes_downloaded)
                is_this_api = is_this_api or bool(builder.size or builder.stop_reason)
    except ValueError, RecursionError:
        is_this_api = False
    if not is_this_api:
        raise ModelError(
            tr("{host} sent something that is not part of this API. Check the base URL.", host=endpoint.host)
        )
    if not builder.stop_reason:
        raise ModelError(tr("The stream from {host} ended before the reply did.", host=endpoint.host))


def _check_size(builder: ReplyBuilder, stream_bytes: int) -> None:
    """Cuts the text and raises ModelError if the reply, or all of its events together, have grown too large."""
    if builder.size > limits.EXPANSION_CHARACTERS or stream_bytes > _STREAM_BYTES:
        builder.text = builder.text[: limits.EXPANSION_CHARACTERS]
        raise ModelError(
            tr_plural(
                "The reply passed the limit of {count:,} character.",
                "The reply passed the limit of {count:,} characters.",
                limits.EXPANSION_CHARACTERS,
            )
        )
