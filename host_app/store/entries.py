"""A conversation's entries and options as JSON, for the database and for exports."""

from dataclasses import replace
from typing import Any

from host_app.domain.conversation import Entry, Inserted, Options, Reply, ToolCall, ToolUse, Typed
from host_app.domain.finding import Finding, findings_json
from host_app.domain.wire import message_from, to_wire

KINDS: dict[str, type[Entry]] = {"typed": Typed, "inserted": Inserted, "reply": Reply, "tool": ToolUse}
_NAMES = {kind: name for name, kind in KINDS.items()}


def to_json(entry: Entry) -> dict[str, Any]:
    """What is still under way is written as interrupted, which is what it will be if this is its last write."""
    data = {"kind": _NAMES[type(entry)], **vars(entry)}
    if isinstance(entry, Inserted | ToolUse):
        data |= {"messages": [to_wire(m) for m in entry.messages], "findings": findings_json(entry.findings)}
    if isinstance(entry, ToolUse):
        data["call"] = vars(entry.call)
        data |= {"outcome": "interrupted", "note": ""} if entry.outcome in ("waiting", "running") else {}
    if isinstance(entry, Reply):
        data["calls"] = [vars(call) for call in entry.calls]
        data |= {"ending": "interrupted", "note": ""} if entry.ending == "streaming" else {}
    return data


def from_json(data: dict[str, Any]) -> Entry:
    fields = dict(data)
    kind = KINDS[fields.pop("kind")]
    if "messages" in fields:
        fields["messages"] = tuple(map(message_from, fields["messages"]))
        fields["findings"] = tuple(Finding(**finding) for finding in fields["findings"])
    if "call" in fields:
        fields["call"] = ToolCall(**fields["call"])
    if "calls" in fields:
        fields["calls"] = tuple(ToolCall(**call) for call in fields["calls"])
    return kind(**fields)


def options_from(data: dict[str, Any]) -> Options:
    return replace(Options(**data), tools=tuple(data["tools"]))
