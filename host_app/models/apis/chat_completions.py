"""The adapter for OpenAI's chat completions API, which most providers and local runtimes also offer."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from host_app.domain.content.message import Media, Message
from host_app.domain.conversation import Reply
from host_app.domain.endpoint import Endpoint, Input
from host_app.domain.tool import Tool
from host_app.domain.translation import tr
from host_app.models.apis.chat_chunks import read_chunk
from host_app.models.apis.common import parameters_of
from host_app.models.encoding import Base64
from host_app.models.quirks import Quirk
from host_app.models.request import Request, Result
from host_app.models.stream.reply_builder import ReplyBuilder

_INPUTS: tuple[Input, ...] = ("image", "audio")
_AUDIO_FORMATS = {"audio/wav": "wav", "audio/mpeg": "mp3"}
"""The API's name for each MIME type of audio that it takes."""
_REASONING_KEYS = ("reasoning_content", "reasoning")


class ChatCompletionsAdapter:
    """Implements `Adapter` for chat completions, with the variations of the providers that offer them.

    The echo of a reply may have these keys. `reasoning_content` or `reasoning` is true if the reasoning came in a field
    of that name. `reasoning_details` is OpenRouter's list. `extra_content` holds Gemini's signatures, keyed by the
    position of their tool call.
    """

    title = tr("OpenAI-compatible")
    is_served_locally = False
    binds_echo_to_request = False

    def takes(self, media: Media) -> bool:
        return media.kind == "image" or media.mime in _AUDIO_FORMATS

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def reply_url(self, endpoint: Endpoint) -> str:
        return f"{endpoint.base_url.rstrip('/')}/chat/completions"

    def request_body(self, endpoint: Endpoint, request: Request, quirks: frozenset[Quirk]) -> dict[str, Any]:
        # With tools on, DeepSeek wants a reasoning for each of the assistant's messages, if only an empty one.
        needs_reasoning = bool(request.tools) and endpoint.host == "api.deepseek.com"
        messages = list(_messages(endpoint, request, needs_reasoning=needs_reasoning))
        if needs_reasoning:
            messages = [_with_reasoning_field(message) for message in messages]
        if Quirk.ALTERNATING_ROLES in quirks:
            messages = list(_merge_same_roles(messages))
        body: dict[str, Any] = {"model": endpoint.model, "messages": messages, "stream": True}
        if Quirk.NO_STREAM_OPTIONS not in quirks:
            body["stream_options"] = {"include_usage": True}
        # Claude caches only what is marked, also behind OpenRouter.
        if endpoint.host == "openrouter.ai" and "claude" in endpoint.model and Quirk.NO_CACHE_MARK not in quirks:
            body["cache_control"] = {"type": "ephemeral"}
        tuning = request.tuning
        if tuning.effort:
            body["reasoning_effort"] = tuning.effort
        if tuning.temperature is not None:
            body["temperature"] = tuning.temperature
        if tuning.longest_reply:
            # Most compatible endpoints know only the older name, and OpenAI's reasoning models only the newer one.
            name = "max_completion_tokens" if Quirk.MAX_COMPLETION_TOKENS in quirks else "max_tokens"
            body[name] = tuning.longest_reply
        if request.tools:
            body["tools"] = [_tool_definition(tool) for tool in request.tools]
        return body

    def read_event(self, builder: ReplyBuilder, event: object) -> None:
        read_chunk(builder, event)

    def models_url(self, provider: Endpoint) -> str:
        return f"{provider.base_url.rstrip('/')}/models"

    def describe_model(self, provider: Endpoint, listed: dict[str, Any]) -> Endpoint:
        # Each runtime has its own field for the size of the context, and OpenAI has none.
        sizes = [listed.get(key) for key in ("context_length", "context_window", "max_context_length", "max_model_len")]
        sizes.append((listed.get("meta") or {}).get("n_ctx"))
        modalities = (listed.get("architecture") or {}).get("input_modalities")
        parameters = listed.get("supported_parameters")
        return provider._replace(
            model=listed["id"],
            context=int(next(filter(None, sizes), 0)),
            inputs=None if modalities is None else tuple(kind for kind in _INPUTS if kind in modalities),
            takes_tools="tools" in parameters if parameters else None,
        )


def _tool_definition(tool: Tool) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": parameters_of(tool)}
    return {"type": "function", "function": function}


def _messages(endpoint: Endpoint, request: Request, *, needs_reasoning: bool) -> Iterator[dict[str, Any]]:
    if request.system:
        yield {"role": "system", "content": request.system}
    # A tool message holds only text, so the media of a round's results goes into a user message after the last one.
    result_media: list[Media] = []
    for item in request.items:
        if result_media and not isinstance(item, Result):
            yield _media_message(result_media)
            result_media = []
        match item:
            case Message(role, content):
                yield {"role": role, "content": [_media_part(content)] if isinstance(content, Media) else item.text}
            case Reply():
                echo = item.echo_for(endpoint.identity) if item.calls or needs_reasoning else {}
                yield _assistant_message(item, echo)
            case Result(call_id, messages):
                result_media += (message.content for message in messages if isinstance(message.content, Media))
                text = "\n".join(message.text for message in messages if message.text)
                yield {"role": "tool", "tool_call_id": call_id, "content": text or "The result is in the next message."}
    if result_media:
        yield _media_message(result_media)


def _assistant_message(reply: Reply, echo: Mapping[str, Any]) -> dict[str, Any]:
    """Includes the echo, because DeepSeek, OpenRouter and Gemini refuse a tool round without their own reasoning."""
    message: dict[str, Any] = {"role": "assistant", "content": reply.text or None}
    for position, call in enumerate(reply.calls):
        tool_call = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        if extra_content := echo.get("extra_content", {}).get(str(position)):
            tool_call["extra_content"] = extra_content
        message.setdefault("tool_calls", []).append(tool_call)
    if "reasoning_details" in echo:
        return message | {"reasoning_details": echo["reasoning_details"]}
    return message | {key: reply.reasoning for key in _REASONING_KEYS if echo.get(key)}


def _with_reasoning_field(message: dict[str, Any]) -> dict[str, Any]:
    return {"reasoning_content": ""} | message if message["role"] == "assistant" else message


def _media_message(media: list[Media]) -> dict[str, Any]:
    return {"role": "user", "content": [_media_part(item) for item in media]}


def _media_part(media: Media) -> dict[str, Any]:
    if media.kind == "image":
        return {"type": "image_url", "image_url": {"url": Base64(media.data, f"data:{media.mime};base64,")}}
    return {"type": "input_audio", "input_audio": {"data": Base64(media.data), "format": _AUDIO_FORMATS[media.mime]}}


def _merge_same_roles(messages: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Merges neighbouring messages with the same role, for chat templates that require roles to alternate."""
    for role, group in groupby(messages, lambda message: message["role"]):
        neighbours = list(group)
        if role == "tool" or len(neighbours) == 1:
            yield from neighbours
        else:
            parts = [part for message in neighbours for part in _content_parts(message)]
            yield neighbours[-1] | {"content": parts}


def _content_parts(message: dict[str, Any]) -> list[dict[str, Any]]:
    content = message["content"]
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if content else []
