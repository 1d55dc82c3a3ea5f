"""A conversation and the entries that it is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from host_app.domain.content.finding import Finding
from host_app.domain.content.message import Message, Text, estimate_tokens, labelled
from host_app.domain.errors import Obstacle

Ending = Literal["streaming", "complete", "stopped", "failed", "interrupted"]
Outcome = Literal[
    "waiting", "running", "done", "failed", "denied", "withheld", "unfit", "unanswered", "stopped", "interrupted"
]
Origin = Literal["", "file", "import"]
"""Marks an entry that came from an attached file or from an export."""

Effort = Literal["", "none", "minimal", "low", "medium", "high", "xhigh", "max"]
"""How much a model should reason. The empty value leaves that to the model."""

SUMMARY_PREFACE = "This is a summary of our conversation so far:"
"""The model reads this, so it is not translated."""
_LABEL_TOKENS = 35
"""About how many tokens the labels take that `labelled` puts around a message."""


class Conversation(NamedTuple):
    """A chat as the history lists it, without its entries."""

    id: int
    title: str
    updated: float
    pinned: bool = False


class Tuning(NamedTuple):
    """How the model should write in one chat. A value that is not set is not sent."""

    effort: Effort = ""
    temperature: float | None = None
    longest_reply: int = 0


@dataclass(frozen=True)
class ChatOptions:
    """What the user chose for one conversation."""

    provider: str = ""
    model: str = ""
    system: str = ""
    system_is_imported: bool = False
    system_is_reviewed: bool = False
    """Whether the user has agreed to send the imported system prompt."""
    tools: tuple[str, ...] = ()
    """The servers whose tools are on."""
    tools_off: tuple[str, ...] = ()
    """The servers whose tools the user switched off. Running a prompt does not switch them on again."""
    effort: Effort = ""
    temperature: float | None = None
    longest_reply: int = 0
    left_out: tuple[int, ...] = ()
    """The ids of the entries that the user has left out of the context."""
    queued: tuple[str, ...] = ()
    """Messages that have passed the filter, and wait for the end of a reply."""

    @property
    def tuning(self) -> Tuning:
        return Tuning(self.effort, self.temperature, self.longest_reply)


@dataclass(frozen=True)
class Typed:
    """A message in the user's turn, usually one that the user typed."""

    text: str
    by_host: bool = False
    """Whether Slashdesk added it, because a conversation must start and end in the user's turn."""


@dataclass(frozen=True)
class Inserted:
    """An approved prompt, resource or attached file. For a file, `server` is empty."""

    word: str
    server: str
    arguments: Mapping[str, str]
    messages: tuple[Message, ...]
    findings: tuple[Finding, ...]
    approved_at: float
    by_grant: bool = False


@dataclass(frozen=True)
class ToolCall:
    """A model's request to run a tool."""

    id: str
    name: str
    arguments: str
    """JSON, as the model wrote it."""


@dataclass(frozen=True)
class Reply:
    """A model's answer, finished or still streaming."""

    text: str
    model: str
    ending: Ending = "streaming"
    note: str = ""
    """Why the reply failed, or another remark for the user."""
    reasoning: str = ""
    calls: tuple[ToolCall, ...] = ()
    tokens: int = 0
    """The size of the context after this reply, as the endpoint counted it."""
    echo: Mapping[str, Any] = field(default_factory=dict)
    """Data that must be sent back with this reply, such as signatures. The key "for" names the endpoint to get it."""
    tokens_read: int = 0
    tokens_cached: int = 0
    """How many of the tokens that were read came from the provider's cache."""
    tokens_written: int = 0
    tokens_estimated: int = 0
    """What Slashdesk estimated for the request. Beside `tokens`, it shows how far off an estimate is."""
    thinking_seconds: int = 0
    """The time from the request to the first word of the answer."""
    obstacle: Obstacle = ""

    def echo_for(self, identity: str) -> Mapping[str, Any]:
        return self.echo if self.echo.get("for") == identity else {}


@dataclass(frozen=True)
class ToolUse:
    """A tool call together with its state and its result."""

    call: ToolCall
    server: str
    tool: str
    outcome: Outcome = "waiting"
    note: str = ""
    """Progress or a failure. The user sees it, and the model does not."""
    messages: tuple[Message, ...] = ()
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Summary:
    """A reviewed summary that stands at the start of a branch, in place of the older part of a chat."""

    text: str
    replaces: int
    """The number of entries that it stands for."""
    servers: tuple[str, ...]
    has_files: bool
    """This and `servers` are the sources of those entries, which still count for tool approvals."""
    findings: tuple[Finding, ...]
    approved_at: float


ChatEntry = Typed | Inserted | Reply | ToolUse | Summary


def messages_of(entry: ChatEntry) -> tuple[Message, ...]:
    """Returns the messages that a model gets for the entry."""
    match entry:
        case Typed(text):
            return (Message("user", Text(text)),)
        case Reply(text):
            return (Message("assistant", Text(text)),) if text else ()
        case Summary(text):
            return (Message("user", Text(f"{SUMMARY_PREFACE}\n\n{text}")),)
        case Inserted():
            source = {"server": entry.server} if entry.server else {}
            return tuple(labelled(message, source) for message in entry.messages)
        case ToolUse():
            return tuple(labelled(message, {"server": entry.server, "tool": entry.tool}) for message in entry.messages)


def tokens_of(entry: ChatEntry) -> int:
    """Estimates what a model reads of the entry, without building its labels."""
    if isinstance(entry, Typed | Summary):
        return estimate_tokens(entry.text)
    if isinstance(entry, Reply):
        return estimate_tokens(entry.text) + sum(estimate_tokens(call.arguments) for call in entry.calls)
    tokens = 0
    for message in entry.messages:
        is_labelled = isinstance(entry, ToolUse) or not isinstance(message.content, Text)
        tokens += estimate_tokens(message.text) + (_LABEL_TOKENS if is_labelled else 0)
    return tokens


def text_of(entry: ChatEntry) -> str:
    """Returns the searchable text. The search index stores it, so a change here needs a migration to rebuild that."""
    match entry:
        case Typed(text) | Reply(text) | Summary(text):
            return text
        case Inserted():
            return "\n".join((entry.word, *(message.text for message in entry.messages)))
        case ToolUse():
            return "\n".join((entry.tool, entry.call.arguments, *(message.text for message in entry.messages)))


def is_under_way(entry: ChatEntry) -> bool:
    if isinstance(entry, Reply):
        return entry.ending == "streaming"
    return isinstance(entry, ToolUse) and entry.outcome in ("waiting", "running")
