"""The adapter for Anthropic's Messages API."""

import json
from typing import Any

from host_app.domain.content.message import Media, Message, Role
from host_app.domain.conversation import Effort, Reply, ToolCall
from host_app.domain.endpoint import Endpoint
from host_app.models.apis.common import EventModel, in_received_order
from host_app.models.encoding import Base64
from host_app.models.failures import IN_STREAM, Refusal
from host_app.models.quirks import Quirk
from host_app.models.request import Request, RequestItem, Result
from host_app.models.stream.reply_builder import ReplyBuilder
from host_app.models.stream.tool_calls import Fragment, as_arguments

_DEFAULT_MAX_TOKENS = 8192
_HIGHEST_MAX_TOKENS = 32_000
_SMALLEST_BUDGET = 1024
_BUDGET_SHARES: dict[Effort, float] = {"minimal": 0, "low": 0.1, "medium": 0.3, "high": 0.6, "xhigh": 0.7, "max": 0.8}
"""For older models, which take a budget for thinking in place of an effort: its share of `max_tokens`."""


class MessagesAdapter:
    """Implements `Adapter` for the Messages API.

    The echo of a reply has two keys. `thinking` holds its thinking blocks as they came, and `order` their places.
    """

    title = "Anthropic"
    is_served_locally = False
    binds_echo_to_request = True

    def takes(self, media: Media) -> bool:
        return media.kind == "image"

    def headers(self, key: str) -> dict[str, str]:
        headers = {"anthropic-version": "2023-06-01"}
        if key:
            headers["x-api-key"] = key
        return headers

    def reply_url(self, endpoint: Endpoint) -> str:
        return f"{_root_url(endpoint)}/v1/messages"

    def request_body(self, endpoint: Endpoint, request: Request, quirks: frozenset[Quirk]) -> dict[str, Any]:
        tuning = request.tuning
        # This API requires a limit, and thinking counts towards it.
        max_tokens = tuning.longest_reply or min(endpoint.longest_reply or _DEFAULT_MAX_TOKENS, _HIGHEST_MAX_TOKENS)
        body: dict[str, Any] = {
            "model": endpoint.model,
            "max_tokens": max_tokens,
            "messages": _messages(endpoint, request),
            "stream": True,
            **_thinking_fields(tuning.effort, max_tokens, quirks),
        }
        if Quirk.NO_CACHE_MARK not in quirks:
            body["cache_control"] = {"type": "ephemeral"}
        if tuning.temperature is not None:
            body["temperature"] = tuning.temperature
        if request.system:
            body["system"] = request.system
        if request.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
                for tool in request.tools
            ]
        return body

    def read_event(self, builder: ReplyBuilder, event: object) -> None:
        """Unknown kinds of event are ignored, as the API's documentation asks."""
        parsed = _Event.model_validate(event)
        if parsed.error:
            raise Refusal(IN_STREAM, parsed.error)
        part = parsed.content_block or parsed.delta or parsed.message or _Part()
        if usage := parsed.usage or part.usage:
            _read_usage(builder, usage)
        builder.stop_reason = parsed.stop_reason or part.stop_reason or builder.stop_reason
        _read_part(builder, parsed.index, part)
        for index, block in enumerate(parsed.content):
            _read_part(builder, index, block)

    def models_url(self, provider: Endpoint) -> str:
        return f"{_root_url(provider)}/v1/models?limit=1000"

    def describe_model(self, provider: Endpoint, listed: dict[str, Any]) -> Endpoint:
        capabilities = listed.get("capabilities") or {}
        takes_images = (capabilities.get("image_input") or {}).get("supported", True)
        return provider._replace(
            model=listed["id"],
            context=int(listed.get("max_input_tokens") or 0),
            longest_reply=int(listed.get("max_tokens") or 0),
            inputs=("image",) if takes_images else (),
            takes_tools=True if capabilities else None,
        )


def _root_url(endpoint: Endpoint) -> str:
    """The user may enter the base URL with or without `/v1`."""
    return endpoint.base_url.rstrip("/").removesuffix("/v1")


def _thinking_fields(effort: Effort, max_tokens: int, quirks: frozenset[Quirk]) -> dict[str, Any]:
    if not effort:
        return {}
    if effort == "none":
        return {"thinking": {"type": "disabled"}}
    if Quirk.THINKING_BUDGET in quirks:
        budget = max(_SMALLEST_BUDGET, int(max_tokens * _BUDGET_SHARES[effort]))
        return {"thinking": {"type": "enabled", "budget_tokens": budget}}
    return {
        "thinking": {"type": "adaptive", "display": "summarized"},
        "output_config": {"effort": "low" if effort == "minimal" else effort},
    }


def _messages(endpoint: Endpoint, request: Request) -> list[dict[str, Any]]:
    """Neighbouring items with the same role become one message, and empty items are left out."""
    messages: list[dict[str, Any]] = []
    for item in request.items:
        blocks = _blocks(endpoint, item)
        role = _role(item)
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        elif blocks:
            messages.append({"role": role, "content": blocks})
    return messages


def _role(item: RequestItem) -> Role:
    if isinstance(item, Message):
        return item.role
    return "user" if isinstance(item, Result) else "assistant"


def _blocks(endpoint: Endpoint, item: RequestItem) -> list[dict[str, Any]]:
    match item:
        case Message(content=Media(data=data, mime=mime)):
            return [{"type": "image", "source": {"type": "base64", "media_type": mime, "data": Base64(data)}}]
        case Result(call_id, messages, is_error):
            content = [block for message in messages for block in _blocks(endpoint, message)]
            return [{"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": is_error}]
        case Reply():
            echo = item.echo_for(endpoint.identity)
            parts = in_received_order(item, echo.get("order", ()), echo.get("thinking", ()))
            return [block for part in parts for block in _reply_blocks(part)]
    return _text_blocks(item.text)


def _text_blocks(text: str) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text}] if text.strip() else []  # The API refuses a blank block.


def _reply_blocks(part: str | dict[str, Any] | ToolCall) -> list[dict[str, Any]]:
    if isinstance(part, str):
        return _text_blocks(part)
    if isinstance(part, ToolCall):
        return [{"type": "tool_use", "id": part.id, "name": part.name, "input": json.loads(part.arguments)}]
    return [part]


class _Usage(EventModel):
    """Token counts. Input that was read from or written to the cache is counted apart from the rest."""

    input_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    output_tokens: int = 0


class _Part(EventModel):
    """A message, a content block or a delta."""

    type: str = ""
    id: str = ""
    name: str = ""
    text: str = ""
    thinking: str = ""
    signature: str = ""
    data: str = ""
    input: Any = None
    partial_json: str = ""
    stop_reason: str = ""
    usage: _Usage | None = None


class _Event(EventModel):
    """A stream event of any kind. A response that was not streamed has `content` and `stop_reason`."""

    type: str = ""
    index: int = 0
    message: _Part | None = None
    content_block: _Part | None = None
    delta: _Part | None = None
    content: tuple[_Part, ...] = ()
    stop_reason: str = ""
    usage: _Usage | None = None
    error: Any = None


def _read_usage(builder: ReplyBuilder, usage: _Usage) -> None:
    read = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
    # A later event may repeat the input without its cached part.
    read = max(read, builder.tokens_read)
    builder.count_tokens(read=read, cached=usage.cache_read_input_tokens, written=usage.output_tokens)


def _read_part(builder: ReplyBuilder, index: int, part: _Part) -> None:
    builder.text += part.text
    builder.reasoning += part.thinking
    echo = builder.echo
    match part.type:
        case "tool_use":
            # The input is empty in Anthropic's own stream, and some gateways put all of it here.
            builder.calls.add(Fragment(index, part.id, part.name, as_arguments(part.input or None)))
            echo.setdefault("order", []).append(["tool_use", len(builder.text)])
        case "input_json_delta" if builder.calls.pending:
            builder.calls.add(Fragment(index, arguments=part.partial_json))
        case "thinking" | "redacted_thinking":
            fields = {"type", "thinking", "signature"} if part.type == "thinking" else {"type", "data"}
            echo.setdefault("thinking", []).append(part.model_dump(include=fields))
            echo.setdefault("order", []).append(["thinking", len(builder.text)])
        case "thinking_delta" | "signature_delta" if "thinking" in echo:
            block = echo["thinking"][-1]
            if block["type"] == "thinking":  # A redacted block has no text to continue.
                block["thinking"] += part.thinking
                block["signature"] += part.signature
