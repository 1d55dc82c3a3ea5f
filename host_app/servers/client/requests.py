"""What the app asks of a connected server, and the answers as domain values."""

import json
from collections.abc import Mapping
from typing import Any

import mcp_types as types
from mcp import Client
from mcp.shared.uri_template import UriTemplate

from host_app.domain import limits
from host_app.domain.command import Call, Command, Suggestions
from host_app.domain.content.expansion import Raw
from host_app.domain.content.finding_text import sentence_for, wording
from host_app.domain.content.message import Message, Text
from host_app.domain.content.wire import content_from, message_from
from host_app.domain.errors import ServerError
from host_app.domain.tool import Tool
from host_app.domain.translation import tr
from host_app.safety.addresses import policy_violation
from host_app.safety.hidden import visible
from host_app.servers.client.output_schemas import check_result
from host_app.servers.client.raw_replies import list_at, raw_reply
from host_app.servers.client.structured_results import is_repeated_in
from host_app.system.deadline import Deadline

_COMPLETION_TIMEOUT = 10.0


async def get(call: Call, allowed_uris: tuple[str, ...], client: Client, meta: Any) -> Raw:
    """Gets a prompt, or reads a resource."""
    command = call.command
    if command.kind == "prompt":
        reply = await raw_reply(client.get_prompt(command.name, dict(call.values), meta=meta))
        messages = tuple(map(message_from, list_at(reply, "messages")))
    else:
        uri = UriTemplate.parse(command.name).expand(call.values) if command.arguments else command.name
        if violation := policy_violation(uri, allowed_uris):
            raise ServerError(sentence_for(wording(violation, uri=uri)))
        contents = list_at(await raw_reply(client.read_resource(uri, meta=meta)), "contents")
        messages = tuple(Message("user", content_from({"type": "resource", "resource": item})) for item in contents)
    if not messages:
        raise ServerError(tr("Its answer holds no content."))
    return Raw(call, messages)


async def call_tool(
    tool: Tool, arguments: dict[str, Any], client: Client, meta: Any
) -> tuple[tuple[Message, ...], bool]:
    """Returns the result, and whether the tool says that it failed."""
    reply = await raw_reply(client.call_tool(tool.name, arguments, meta=meta))
    await check_result(tool.output_schema, reply)
    contents = [content_from(block) for block in list_at(reply, "content")]
    structured = reply.get("structuredContent")
    texts = [content.text for content in contents if isinstance(content, Text)]
    if "structuredContent" in reply and not (contents and is_repeated_in(structured, texts)):
        contents.append(Text(json.dumps(structured, ensure_ascii=False)))
    return tuple(Message("user", content) for content in contents), reply.get("isError") is True


async def complete(
    command: Command, argument: str, value: str, context: Mapping[str, str], client: Client, _: object
) -> Suggestions:
    reference = (
        types.PromptReference(name=command.name)
        if command.kind == "prompt"
        else types.ResourceTemplateReference(uri=command.name)
    )
    with Deadline(_COMPLETION_TIMEOUT):
        reply = await raw_reply(client.complete(reference, {"name": argument, "value": value}, dict(context)))
    if not isinstance(completion := reply.get("completion"), dict):
        return Suggestions()
    offered = list_at(completion, "values")
    values = tuple(dict.fromkeys(filter(_is_typable, offered[: limits.SUGGESTIONS])))
    total = completion.get("total")
    if type(total) is not int or not len(values) <= total < 10**15:
        total = None
    available = max(len(offered), total or 0)
    considered = min(len(offered), limits.SUGGESTIONS)
    has_more = completion.get("hasMore") is True or available > considered
    return Suggestions(values, total, has_more)


def _is_typable(value: object) -> bool:
    """A suggestion becomes typed text, so it must be one line that hides nothing."""
    if not isinstance(value, str) or not 0 < len(value) <= limits.COMPLETION_CHARACTERS:
        return False
    return "\n" not in value and visible(value) == value
