"""OpenAI-compatible chat completions, streamed."""

import base64
import json
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Any

import httpx
from httpx_sse import aconnect_sse
from pydantic import BaseModel, ValidationError

from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import ModelError
from host_app.domain.message import Media, Message

_TIMEOUT = httpx.Timeout(20, read=600)


class _Delta(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    delta: _Delta = _Delta()
    finish_reason: str | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None
    error: Any = None


async def stream_reply(endpoint: Endpoint, messages: Sequence[Message]) -> AsyncGenerator[str]:
    body = {"model": endpoint.model, "stream": True, "messages": [_message(message) for message in messages]}
    headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    url = endpoint.base_url.rstrip("/") + "/chat/completions"
    finished = False
    try:
        async with (
            httpx.AsyncClient(timeout=_TIMEOUT, trust_env=not endpoint.is_local) as client,
            aconnect_sse(client, "POST", url, json=body, headers=headers) as source,
        ):
            if source.response.status_code != 200:
                said = (await source.response.aread())[:500].decode(errors="replace")
                raise ModelError(f"{endpoint.host} answered HTTP {source.response.status_code}: {said}")
            async with aclosing(source.aiter_sse()) as events:
                async for event in events:
                    if event.data == "[DONE]":
                        return
                    chunk = _Chunk.model_validate_json(event.data)
                    if chunk.error:
                        raise ModelError(f"{endpoint.host} reported an error: {json.dumps(chunk.error)}")
                    for choice in chunk.choices or ():
                        finished |= choice.finish_reason is not None
                        yield choice.delta.content or ""
    except (httpx.HTTPError, httpx.InvalidURL, ValidationError) as error:
        raise ModelError(f"The request to {endpoint.host} failed: {error}") from None
    if not finished:
        raise ModelError(f"The stream from {endpoint.host} ended before the reply did.")


def _message(message: Message) -> dict[str, Any]:
    if not isinstance(media := message.content, Media):
        return {"role": message.role, "content": message.text}
    data = base64.b64encode(media.data).decode()
    if media.kind == "image":
        part = {"type": "image_url", "image_url": {"url": f"data:{media.mime};base64,{data}"}}
    else:
        name = {"audio/mpeg": "mp3"}.get(media.mime, media.mime.removeprefix("audio/"))
        part = {"type": "input_audio", "input_audio": {"data": data, "format": name}}
    return {"role": message.role, "content": [part]}
