"""A conversation's entries as JSON."""

from typing import Any

from host_app.domain.conversation import Entry, Inserted, Reply, Typed
from host_app.domain.finding import Finding
from host_app.domain.wire import message_from, to_wire


def to_json(entry: Entry) -> dict[str, Any]:
    if isinstance(entry, Inserted):
        return vars(entry) | {
            "kind": "inserted",
            "arguments": dict(entry.arguments),
            "messages": [to_wire(message) for message in entry.messages],
            "findings": [{"rule": f.rule, "severity": f.severity, "message": f.message} for f in entry.findings],
        }
    return vars(entry) | {"kind": "typed" if isinstance(entry, Typed) else "reply"}


def from_json(data: dict[str, Any]) -> Entry:
    fields = dict(data)
    kind = fields.pop("kind")
    if kind == "inserted":
        fields["messages"] = tuple(map(message_from, fields["messages"]))
        fields["findings"] = tuple(Finding(**finding) for finding in fields["findings"])
        return Inserted(**fields)
    return Typed(**fields) if kind == "typed" else Reply(**fields)
