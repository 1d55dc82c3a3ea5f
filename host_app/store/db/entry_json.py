"""A conversation's entries and options as JSON, for the database and for exports."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from host_app.domain.content.finding import findings_from_json, stored_findings_json
from host_app.domain.content.wire import message_from, to_wire
from host_app.domain.conversation import (
    ChatEntry,
    ChatOptions,
    Inserted,
    Reply,
    Summary,
    ToolCall,
    ToolUse,
    Typed,
    is_under_way,
)
from host_app.domain.translation import tr
from host_app.store.db.database import UnreadableRow
from host_app.system import json_steps

KINDS: dict[str, type[ChatEntry]] = {
    "typed": Typed,
    "inserted": Inserted,
    "reply": Reply,
    "tool": ToolUse,
    "summary": Summary,
}
LOST = Reply(
    text="", model="", ending="failed", note=tr("Something is missing here, because your history was damaged.")
)
"""Stands in for entries that are gone. A model gets nothing of it."""
_OPTIONAL_REPLY_KEYS = (
    "tokens_read",
    "tokens_cached",
    "tokens_written",
    "tokens_estimated",
    "thinking_seconds",
    "obstacle",
)
_NAMES = {kind: name for name, kind in KINDS.items()}


def to_json(entry: ChatEntry, *, for_export: bool = False) -> dict[str, Any]:
    """An entry that is under way is written as interrupted, which is true if the app ends before the next write."""
    data = {"kind": _NAMES[type(entry)], **vars(entry)}
    if isinstance(entry, Inserted | ToolUse):
        data["messages"] = [to_wire(message) for message in entry.messages]
    if isinstance(entry, Inserted | ToolUse | Summary):
        data["findings"] = stored_findings_json(entry.findings, with_messages=for_export)
    if isinstance(entry, ToolUse):
        data["call"] = vars(entry.call)
        if is_under_way(entry):
            data.update(outcome="interrupted", note="")
    if isinstance(entry, Reply):
        data = {key: value for key, value in data.items() if value or key not in _OPTIONAL_REPLY_KEYS}
        data["calls"] = [vars(call) for call in entry.calls]
        if is_under_way(entry):
            data.update(ending="interrupted", note="")
    return data


def from_json(data: dict[str, Any]) -> ChatEntry:
    fields = dict(data)
    kind = KINDS[fields.pop("kind")]
    if "messages" in fields:
        fields["messages"] = tuple(map(message_from, fields["messages"]))
    if "findings" in fields:
        fields["findings"] = findings_from_json(fields["findings"])
    if isinstance(fields.get("servers"), list):
        fields["servers"] = tuple(fields["servers"])
    if "call" in fields:
        fields["call"] = ToolCall(**fields["call"])
    if "calls" in fields:
        fields["calls"] = tuple(ToolCall(**call) for call in fields["calls"])
    return kind(**fields)


def from_body(body: str) -> ChatEntry:
    with _reading_row():
        return from_json(json_steps.loads(body))


def options_from(column: str) -> ChatOptions:
    with _reading_row():
        fields = json.loads(column)
        lists = {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
        return ChatOptions(**(fields | lists))


@contextmanager
def _reading_row() -> Iterator[None]:
    """Reports a parsing error as damage. SQLite has no checksums, so damage inside a long text shows only here."""
    try:
        yield
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise UnreadableRow from error
