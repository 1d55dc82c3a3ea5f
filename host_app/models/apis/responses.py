"""The adapter for OpenAI's Responses API. Nothing is stored at the provider, so each request holds the whole chat."""

import re
from collections.abc import Iterator
from typing import Any

from host_app.domain.content.message import Media, Message
from host_app.domain.conversation import Reply, ToolCall
from host_app.domain.endpoint import Endpoint
from host_app.domain.tool import Tool
from host_app.models.apis.chat_completions import ChatCompletionsAdapter
from host_app.models.apis.common import in_received_order, parameters_of
from host_app.models.apis.response_events import read_response_event
from host_app.models.encoding import Base64
from host_app.models.quirks import Quirk
from host_app.models.request import Request, RequestItem, Result
from host_app.models.stream.reply_builder import ReplyBuilder

_WITHOUT_REASONING = re.compile(r"^(ft:)?(gpt-[34]|chatgpt-)|-chat(-latest)?$")


class ResponsesAdapter(ChatCompletionsAdapter):
    """Implements `Adapter` for the Responses API, which shares its key and its list of models with chat completions.

    The echo of a reply may have these keys. `thinking` holds its reasoning items, and `order` their places. `phases`
    maps the offset at which a message ends in the text to that message's phase.
    """

    title = "OpenAI Responses"

    def takes(self, media: Media) -> bool:
        return media.kind == "image"

    def reply_url(self, endpoint: Endpoint) -> str:
        return f"{endpoint.base_url.rstrip('/')}/responses"

    def request_body(self, endpoint: Endpoint, request: Request, quirks: frozenset[Quirk]) -> dict[str, Any]:
        tuning = request.tuning
        body: dict[str, Any] = {
            "model": endpoint.model,
            "input": [sent for item in request.items for sent in _input_items(endpoint, item)],
            "stream": True,
            "store": False,
        }
        may_reason = not _WITHOUT_REASONING.search(endpoint.model)
        if may_reason and Quirk.NO_ENCRYPTED_REASONING not in quirks:
            body["include"] = ["reasoning.encrypted_content"]
        if may_reason and Quirk.NO_REASONING_SUMMARY not in quirks:
            body["reasoning"] = {"summary": "auto"}
        if tuning.effort:
            body.setdefault("reasoning", {})["effort"] = tuning.effort
        if tuning.temperature is not None:
            body["temperature"] = tuning.temperature
        if tuning.longest_reply:
            body["max_output_tokens"] = tuning.longest_reply
        if request.cache_key and Quirk.NO_CACHE_MARK not in quirks:
            body["prompt_cache_key"] = request.cache_key
        if request.system:
            body["instructions"] = request.system
        if request.tools:
            body["tools"] = [_tool_definition(tool) for tool in request.tools]
        return body

    def read_event(self, builder: ReplyBuilder, event: object) -> None:
        read_response_event(builder, event)


def _tool_definition(tool: Tool) -> dict[str, Any]:
    """Strict mode is the default in this API, and would make the model fill in every optional argument."""
    return {
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": parameters_of(tool),
        "strict": False,
    }


def _input_items(endpoint: Endpoint, item: RequestItem) -> Iterator[dict[str, Any]]:
    match item:
        case Message(role, Media()):
            yield {"type": "message", "role": role, "content": [_content_part(item)]}
        case Message(role):
            yield {"type": "message", "role": role, "content": item.text}
        case Result(call_id, messages):
            has_media = any(isinstance(message.content, Media) for message in messages)
            text = "\n".join(message.text for message in messages)
            output = [_content_part(message) for message in messages] if has_media else text
            yield {"type": "function_call_output", "call_id": call_id, "output": output}
        case Reply():
            yield from _reply_items(endpoint, item)


def _reply_items(endpoint: Endpoint, reply: Reply) -> Iterator[dict[str, Any]]:
    echo = reply.echo_for(endpoint.identity)
    items: list[dict[str, Any]] = []
    offset = 0
    for part in in_received_order(reply, echo.get("order", ()), echo.get("thinking", ())):
        if isinstance(part, ToolCall):
            items.append({"type": "function_call", "call_id": part.id, "name": part.name, "arguments": part.arguments})
        elif isinstance(part, dict):
            items.append(part)
        elif part:
            offset += len(part)
            message = {"type": "message", "role": "assistant", "content": part.removeprefix("\n\n")}
            phase = echo.get("phases", {}).get(str(offset))
            items.append(message | {"phase": phase} if phase else message)
    while items and items[-1]["type"] == "reasoning":  # The API refuses reasoning that leads to nothing.
        items.pop()
    yield from items


def _content_part(message: Message) -> dict[str, Any]:
    if isinstance(message.content, Media):
        url = Base64(message.content.data, f"data:{message.content.mime};base64,")
        return {"type": "input_image", "image_url": url, "detail": "auto"}
    return {"type": "input_text", "text": message.text}
