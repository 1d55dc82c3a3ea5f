"""A request to a model, before an adapter puts it into the format of an API."""

from collections.abc import Sequence
from typing import NamedTuple

from host_app.domain.content.message import Message
from host_app.domain.conversation import Reply, Tuning
from host_app.domain.tool import Tool


class Result(NamedTuple):
    """The answer to one of the model's tool calls."""

    call_id: str
    messages: tuple[Message, ...]
    is_error: bool


RequestItem = Message | Reply | Result
"""An item is a `Reply` only if it has an echo or tool calls. A `Result` for each of its calls follows it."""


class Request(NamedTuple):
    """The system prompt, the conversation so far, and the tools that the model may call."""

    system: str
    items: Sequence[RequestItem]
    tools: Sequence[Tool] = ()
    tuning: Tuning = Tuning()
    cache_key: str = ""
    """It is the same for every request of a chat, so that a provider can route them to the same cache."""
