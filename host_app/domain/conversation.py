"""A conversation and the entries that it is made of."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from host_app.domain.finding import Finding
from host_app.domain.message import Message, Text, labelled

Ending = Literal["streaming", "complete", "stopped", "failed", "interrupted"]


class Conversation(NamedTuple):
    id: int
    title: str
    updated: float


@dataclass(frozen=True)
class Typed:
    text: str
    by_host: bool = False
    """Added by Slashdesk, because a model cannot answer a conversation that ends in its own turn."""


@dataclass(frozen=True)
class Inserted:
    """An approved prompt or resource."""

    word: str
    server: str
    arguments: Mapping[str, str]
    messages: tuple[Message, ...]
    findings: tuple[Finding, ...]
    approved_at: float
    by_grant: bool = False


@dataclass(frozen=True)
class Reply:
    text: str
    model: str
    ending: Ending = "streaming"
    error: str = ""


Entry = Typed | Inserted | Reply


def messages_of(entry: Entry) -> tuple[Message, ...]:
    """What a model gets of the entry."""
    match entry:
        case Typed(text):
            return (Message("user", Text(text)),)
        case Reply(text):
            return (Message("assistant", Text(text)),) if text else ()
        case Inserted():
            return tuple(labelled(message, entry.server) for message in entry.messages)
