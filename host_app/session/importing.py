"""Reads our own JSON export back. Its text is screened, and it brings no approvals."""

import json
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from host_app.domain import limits
from host_app.domain.command import Call, Command
from host_app.domain.conversation import Entry, Inserted, Options, Reply, ToolCall, ToolUse
from host_app.domain.errors import FileError
from host_app.domain.expansion import Raw
from host_app.domain.finding import Finding
from host_app.domain.message import LeftOut, Message, Text
from host_app.domain.text import excerpt
from host_app.safety.hidden import one_line
from host_app.safety.screen import screen
from host_app.safety.text import filter_text
from host_app.session.exporting import VERSION
from host_app.store.entries import from_json, to_json
from host_app.store.files import read_text
from host_app.store.history import History, insert_entry
from host_app.store.validation import validated

_LIMIT = 1024 * limits.MIB
_CHANGING = ("hidden-text", "hidden-characters", "control-token", "left-out", "media-type", "uri-policy", "size")
Time = Annotated[float, Field(ge=0, le=3e10)]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: int
    parent: int | None
    created: Time
    approved_at: Time | None = None


class _Conversation(BaseModel):
    id: Annotated[int, Field(gt=0, lt=2**63)]
    title: str
    updated: Time
    pinned: bool
    leaf: int | None
    options: Options
    entries: list[_Entry]


class _Export(BaseModel):
    format: Literal["slashdesk"]
    conversations: list[_Conversation]


def import_conversations(history: History, path: Path) -> tuple[int, int]:
    """Returns how many were added, and how many were here already. A file with any fault adds none."""
    try:
        document = json.loads(read_text(path, _LIMIT))
        if isinstance(document, dict) and isinstance(version := document.get("version"), int) and version > VERSION:
            raise FileError(f"{path} comes from a newer Slashdesk. Please update.")
        conversations = [(found, _entries(found)) for found in validated(_Export, document).conversations]
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not a whole Slashdesk export: {error}.") from None
    added = sum(_add(history, found, entries) for found, entries in conversations)
    return added, len(conversations) - added


def _entries(conversation: _Conversation) -> list[tuple[_Entry, Entry, list[Finding]]]:
    entries, known = [], set[int | None]([None])
    for written in conversation.entries:
        if written.parent not in known or written.id in known:
            raise ValueError(f"entry {written.id} is repeated, or comes before its parent")
        known.add(written.id)
        findings: list[Finding] = []
        try:
            entry = from_json(written.model_dump(exclude={"id", "parent", "created"}, exclude_unset=True))
            entry = from_json(to_json(_screened(_checked(entry), findings)))
        except (TypeError, KeyError, AttributeError, ValueError) as error:
            raise ValueError(f"entry {written.id} is malformed or too large ({excerpt(str(error), 80)})") from None
        entries.append((written, entry, findings))
    return entries


def _checked(entry: Entry) -> Any:
    """Messages have been read already, and an unreadable one marked. This checks the type of everything else."""
    for _, content in getattr(entry, "messages", ()):
        if isinstance(content, LeftOut):
            raise ValueError(content.reason.removesuffix("."))
    checked = validated(type(entry), vars(entry) | ({"messages": ()} if hasattr(entry, "messages") else {}))
    return replace(checked, messages=entry.messages) if isinstance(entry, Inserted | ToolUse) else checked  # type: ignore[arg-type]


def _screened(entry: Entry, findings: list[Finding]) -> Entry:
    def messages(*raw: Message) -> tuple[Message, ...]:
        screened = screen(Raw(Call(Command("import", "", "", ""), {}), raw))
        if screened.overall:
            raise ValueError(screened.overall[0].message)
        findings.extend(f._replace(spans=()) for f in screened.findings if f.rule in _CHANGING)
        return tuple(part.message for part in screened.parts if not part.left_out)

    def text(raw: str) -> str:
        return messages(Message("user", Text(raw)))[0].text if raw else ""

    def call(raw: ToolCall) -> ToolCall:
        return ToolCall(text(raw.id), text(raw.name), text(raw.arguments))

    match entry:
        case Inserted():
            return replace(
                entry, word=one_line(entry.word), server=text(entry.server), messages=messages(*entry.messages)
            )
        case ToolUse():
            named = replace(entry, call=call(entry.call), server=text(entry.server), tool=text(entry.tool))
            return replace(named, messages=messages(*entry.messages))
        case Reply():  # An echo would go to the endpoint unread.
            return replace(
                entry, text=text(entry.text), model=one_line(entry.model), calls=tuple(map(call, entry.calls)), echo={}
            )
    return replace(entry, text=text(entry.text))


def _is_here(history: History, times: set[float]) -> bool:
    """Whether one conversation has an entry made at each of these times."""
    query = (
        "SELECT 1 FROM entries JOIN conversations ON conversations.id = conversation"
        " WHERE NOT deleted AND created IN (SELECT value FROM json_each(?))"
        " GROUP BY conversation HAVING count(DISTINCT created) = ?"
    )
    return not times or bool(history.database.rows(query, json.dumps(list(times)), len(times)))


def _add(history: History, found: _Conversation, entries: list[tuple[_Entry, Entry, list[Finding]]]) -> bool:
    database, key = history.database, found.id
    if history.head(key):
        if _is_here(history, {written.created for written, _, _ in entries}):
            return False
        key = time.time_ns() // 1000  # It has gone on elsewhere, so both versions are kept.
    system = filter_text(found.options.system).text
    # Switching tools on is an approval, and an import brings none.
    options = replace(found.options, system=system, system_is_imported=bool(system), tools=())
    # It counts as deleted until it is whole, so an import that is cut short leaves nothing behind.
    database.rows(
        "INSERT INTO conversations VALUES (?, ?, ?, ?, 1, NULL, ?)",
        *(key, excerpt(one_line(found.title), 120), found.updated, found.pinned, json.dumps(vars(options))),
    )
    ids: dict[int | None, int | None] = {None: None}
    for start in range(0, len(entries), 20):
        with database.transaction() as db:
            for written, entry, findings in entries[start : start + 20]:
                ids[written.id] = insert_entry(db, key, ids[written.parent], written.created, entry, findings).id
    history.change(key, deleted=False, leaf=ids.get(found.leaf) or list(ids.values())[-1])
    return True
