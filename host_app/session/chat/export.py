"""Writes conversations as Markdown or JSON, piece by piece, so that they need not all fit in memory."""

import json
import re
from collections.abc import Iterator, Sequence

from host_app.domain.content.message import Media, Message, Role
from host_app.domain.conversation import (
    ChatEntry,
    ChatOptions,
    Conversation,
    Ending,
    Inserted,
    Outcome,
    Reply,
    Summary,
    ToolUse,
    Typed,
)
from host_app.domain.translation import tr, tr_in
from host_app.store.db.entry_json import to_json
from host_app.store.db.history import History, branch_to
from host_app.system import json_steps

FORMAT = "slashdesk"
VERSION = 1

_ROLES: dict[Role, str] = {
    "user": tr_in("role in an export", "user"),
    "assistant": tr_in("role in an export", "assistant"),
}
_ENDINGS: dict[Ending, str] = {
    "streaming": tr_in("state of a reply in an export", "streaming"),
    "stopped": tr_in("state of a reply in an export", "stopped"),
    "failed": tr_in("state of a reply in an export", "failed"),
    "interrupted": tr_in("state of a reply in an export", "interrupted"),
}
_OUTCOMES: dict[Outcome, str] = {
    "waiting": tr_in("state of a tool call in an export", "waiting"),
    "running": tr_in("state of a tool call in an export", "running"),
    "done": tr_in("state of a tool call in an export", "done"),
    "failed": tr_in("state of a tool call in an export", "failed"),
    "denied": tr_in("state of a tool call in an export", "denied"),
    "withheld": tr_in("state of a tool call in an export", "withheld"),
    "unfit": tr_in("state of a tool call in an export", "unfit"),
    "unanswered": tr_in("state of a tool call in an export", "unanswered"),
    "stopped": tr_in("state of a tool call in an export", "stopped"),
    "interrupted": tr_in("state of a tool call in an export", "interrupted"),
}


def as_json(history: History, conversations: Sequence[Conversation]) -> Iterator[str]:
    """Yields one JSON document with every branch of each conversation. `restore.py` reads it back."""
    yield f'{{"format": "{FORMAT}", "version": {VERSION}, "conversations": ['
    separator = ""
    for conversation in conversations:
        head = history.head(conversation.id)
        if not head:
            continue
        header = conversation._asdict() | {
            "pinned": bool(conversation.pinned),
            "leaf": head.leaf,
            "options": _options_json(head.options),
        }
        unclosed_header = json.dumps(header).removesuffix("}")
        yield f'{separator}\n{unclosed_header}, "entries": ['
        yield from _entries_json(history, conversation.id)
        yield "\n]}"
        separator = ","
    yield "\n]}\n"


def _options_json(options: ChatOptions) -> dict[str, object]:
    optional = options.tuning._asdict() | {"left_out": options.left_out}
    return {
        "provider": options.provider,
        "model": options.model,
        "system": options.system,
        "system_is_imported": options.system_is_imported,
        "tools": options.tools,
        **{key: value for key, value in optional.items() if value != getattr(ChatOptions(), key)},
    }


def _entries_json(history: History, conversation_id: int) -> Iterator[str]:
    separator = ""
    for stored in history.every_branch(conversation_id):
        position = {"id": stored.id, "parent": stored.parent, "created": stored.created}
        yield f"{separator}\n  {json_steps.dumps(position | to_json(stored.entry, for_export=True)).decode()}"
        separator = ","


def as_markdown(history: History, conversations: Sequence[Conversation]) -> Iterator[str]:
    """Yields only the branch that each conversation shows."""
    for conversation in conversations:
        head = history.head(conversation.id)
        if not head:
            continue
        yield f"# {_escaped(head.title)}\n\n"
        if head.options.system:
            yield _heading(tr("System prompt")) + _fenced(head.options.system)
        for entry in history.entries(branch_to(head.leaf, history.nodes(conversation.id))):
            yield from _entry_markdown(entry)


def _entry_markdown(entry: ChatEntry) -> Iterator[str]:
    match entry:
        case Typed():
            yield _heading("Slashdesk" if entry.by_host else tr("You")) + f"{entry.text}\n\n"
        case Reply():
            title = _escaped(entry.model)
            if entry.ending != "complete":
                title = tr("{model} ({state})", model=title, state=_ENDINGS.get(entry.ending, entry.ending))
            yield _heading(title) + f"{entry.text}\n\n"
        case Summary():
            yield _heading(tr("Summary of earlier messages")) + _fenced(entry.text)
        case Inserted():
            yield _heading(_escaped(entry.word))
            yield from map(_message_markdown, entry.messages)
        case ToolUse():
            name = _escaped(f"{entry.server}:{entry.tool}")
            yield _heading(tr("Tool {name} ({state})", name=name, state=_OUTCOMES.get(entry.outcome, entry.outcome)))
            yield _fenced(entry.call.arguments)
            yield from map(_message_markdown, entry.messages)


def _message_markdown(message: Message) -> str:
    text = f"({message.content.mime})" if isinstance(message.content, Media) else message.text
    return f"{_ROLES[message.role]}:\n\n{_fenced(text)}"


def _heading(title: str) -> str:
    return f"## {title}\n\n"


def _fenced(text: str) -> str:
    """Returns the text as a code block, with a fence that no run of backticks inside it can close."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}\n{text}\n{fence}\n\n"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>]", r"\\\g<0>", text)
