"""Decides which earlier replies go back to the endpoint with their signed reasoning."""

import hashlib
from dataclasses import replace

from host_app.domain.content.message import Media, Message
from host_app.domain.conversation import Reply
from host_app.domain.text import ascii_bytes
from host_app.models.request import Request, RequestItem, Result

PREFIX_KEY = "after"
"""The key of an echo that holds the digest of the request that the reply answered."""


def without_echoes(request: Request) -> Request:
    items = [replace(item, echo={}) if isinstance(item, Reply) else item for item in request.items]
    return request._replace(items=items)


def without_stale_echoes(request: Request) -> tuple[Request, str]:
    """Drops each echo whose reply answered something else than what now stands before it.

    Claude's thinking is bound to the system prompt, the tools and the earlier messages, and is refused once any of
    them has changed. Also returns the digest of the whole request, to be stored in the echo of its reply.
    """
    tools = [(tool.name, tool.description, tool.schema) for tool in request.tools]
    prefix = hashlib.sha256(ascii_bytes((request.system, tools)))
    items = []
    for item in request.items:
        if isinstance(item, Reply) and item.echo.get(PREFIX_KEY) != prefix.hexdigest():
            item = replace(item, echo={})
        items.append(item)
        prefix.update(ascii_bytes(_as_sent(item)))
    return request._replace(items=items), prefix.hexdigest()


def _as_sent(item: RequestItem) -> object:
    """Returns the parts of the item that the endpoint gets."""
    match item:
        case Reply():
            return item.text, item.calls, item.echo
        case Result():
            return item.call_id, item.is_error, [_as_sent(message) for message in item.messages]
        case Message(role, Media(data=data)):
            return role, hashlib.sha256(data).digest()
    return item.role, item.text
