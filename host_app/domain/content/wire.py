"""Messages in MCP's PromptMessage shape: as servers send them, history keeps them and `expand` prints them."""

import base64
from typing import Any

from host_app.domain.content.finding_text import wording
from host_app.domain.content.left_out import left_out
from host_app.domain.content.message import Blob, Content, Link, Media, Message, Resource, Text
from host_app.domain.steps import slices
from host_app.domain.text import excerpt


def message_from(item: object) -> Message:
    """Never fails: what cannot be read becomes a `LeftOut` that says why."""
    match item:
        case {"role": "user" | "assistant" as role, "content": block}:
            return Message(role, content_from(block))
        case {"role": str(role), "content": _}:
            return Message("user", left_out(wording("forbidden-role", role=excerpt(role, 40)), is_suspect=True))
    return Message("user", left_out(wording("incomplete-message")))


def content_from(block: object) -> Content:
    try:
        match block:
            case {"type": "text", "text": str(text)}:
                return Text(text)
            case {"type": "image" | "audio" as kind, "data": str(data)}:
                return Media(kind, _bytes(data), _string(block, "mimeType"))
            case {"type": "resource", "resource": {"uri": str(uri), "text": str(text)} as resource}:
                return Resource(uri, _string(resource, "mimeType"), text)
            case {"type": "resource", "resource": {"uri": str(uri), "blob": str(data)} as resource}:
                return Blob(uri, _string(resource, "mimeType"), _bytes(data))
            case {"type": "resource_link", "uri": str(uri)}:
                return Link(uri, _string(block, "name"), _string(block, "description"))
            case {"type": str(kind)}:
                return left_out(wording("unknown-block", kind=excerpt(kind, 40)))
    except ValueError:
        return left_out(wording("invalid-base64"))
    return left_out(wording("untyped-block"))


def to_wire(message: Message) -> dict[str, Any]:
    block: dict[str, Any]
    match message.content:
        case Text(text):
            block = {"type": "text", "text": text}
        case Media(kind, data, mime):
            block = {"type": kind, "data": base64.b64encode(data).decode(), "mimeType": mime}
        case Resource(uri, mime, text):
            resource = {"uri": uri, "text": text}
            if mime:
                resource["mimeType"] = mime
            block = {"type": "resource", "resource": resource}
        case Link(uri, name, description):
            block = {"type": "resource_link", "uri": uri, "name": name}
            if description:
                block["description"] = description
        case other:
            raise TypeError(f"{type(other).__name__} does not come out of the filter")
    return {"role": message.role, "content": block}


def _bytes(data: str) -> bytes:
    """Decodes base64 in steps, whose length is a multiple of four. Raises ValueError if it is not valid."""
    compact = "".join("".join(part.split()) for part in slices(data))
    if compact.find("=", 0, -2) >= 0:
        raise ValueError("Padding may come only at the end.")
    return b"".join(base64.b64decode(part, validate=True) for part in slices(compact))


def _string(block: Any, key: str) -> str:
    value = block.get(key)
    return value if isinstance(value, str) else ""
