"""Reads a Slashdesk JSON export back into the history, exactly as it was stored. An import grants no approvals."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from host_app.domain.content.finding_text import sentence_for
from host_app.domain.content.message import Blob, LeftOut
from host_app.domain.conversation import ChatEntry, ChatOptions, Conversation, Inserted, Reply, ToolUse
from host_app.domain.errors import FileError
from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_plural
from host_app.safety.hidden import one_line
from host_app.session.chat.export import FORMAT, VERSION
from host_app.store.db.entry_json import from_json, to_json
from host_app.store.db.history import History, StoredEntry
from host_app.system.files import open_text
from host_app.system.json_stream import JsonStream
from host_app.system.validation import validated

Time = Annotated[float, Field(ge=0, le=3e10)]


class Restored(NamedTuple):
    """How many chats an import added, and how many were here already."""

    added: int
    known: int

    @property
    def summary(self) -> str:
        imported = tr_plural("Imported {count:,} chat.", "Imported {count:,} chats.", self.added)
        if not self.known:
            return imported
        skipped = tr_plural("{count:,} was here already.", "{count:,} were here already.", self.known)
        return f"{imported} {skipped}"


class _Entry(BaseModel):
    """An entry in an export. The keys that depend on its kind are kept as extras, and checked by `_checked`."""

    model_config = ConfigDict(extra="allow")

    id: int
    parent: int | None
    created: Time
    approved_at: Time | None = None


class _Conversation(BaseModel):
    """A conversation in an export."""

    model_config = ConfigDict(allow_inf_nan=False)

    id: Annotated[int, Field(gt=0, lt=2**63)]
    title: str
    updated: Time
    pinned: bool
    leaf: int | None
    options: ChatOptions
    entries: list[_Entry]


def import_conversations(history: History, path: Path) -> Restored:
    """Adds nothing if the file has any fault.

    The file is read twice, first to check it and then to import it, so that only one chat is in memory at a time.
    """
    if path.exists() and not path.is_file():
        raise FileError(tr("{path} is not a file. Save the export as a file first.", path=path))
    total = sum(1 for _ in _read(path))
    importer = _Importer(history)
    added = sum(importer.add(conversation, entries) for conversation, entries in _read(path))
    return Restored(added, total - added)


def _read(path: Path) -> Iterator[tuple[_Conversation, list[ChatEntry]]]:
    try:
        with open_text(path) as file:
            for written in _conversations_in(JsonStream(file), path):
                conversation = validated(_Conversation, written)
                yield conversation, list(_entries(conversation))
    except UnicodeDecodeError:
        message = tr("{path} is not a whole Slashdesk export: its encoding is not UTF-8 or UTF-16.", path=path)
        raise FileError(message) from None
    except (ValueError, RecursionError) as error:
        message = tr("{path} is not a whole Slashdesk export: {problem}.", path=path, problem=error)
        raise FileError(message) from None


def _conversations_in(document: JsonStream, path: Path) -> Iterator[object]:
    has_format = False
    has_conversations = False
    for key in document.keys():  # noqa: SIM118
        if key == "conversations":
            has_conversations = True
            yield from document.items()
            continue
        value = document.value()
        if key == "version" and isinstance(value, int) and value > VERSION:
            raise FileError(tr("{path} comes from a newer Slashdesk. Please update.", path=path))
        if key == "format" and value == FORMAT:
            has_format = True
    document.expect_end()
    if not has_format or not has_conversations:
        raise ValueError(tr('it needs "format": "{name}" and "conversations"', name=FORMAT))


def _entries(conversation: _Conversation) -> Iterator[ChatEntry]:
    seen_ids: set[int | None] = {None}
    for written in conversation.entries:
        if written.parent not in seen_ids or written.id in seen_ids:
            raise ValueError(tr("entry {id} is repeated, or comes before its parent", id=written.id))
        seen_ids.add(written.id)
        fields = dict(written.model_extra or {})
        if written.approved_at is not None:
            fields["approved_at"] = written.approved_at
        try:
            entry = _checked(from_json(fields))
            yield from_json(to_json(entry))  # The round trip marks an entry that was under way as interrupted.
        except (TypeError, KeyError, AttributeError, ValueError) as error:
            problem = excerpt(str(error), 80)
            raise ValueError(tr("entry {id} is malformed ({problem})", id=written.id, problem=problem)) from None


def _checked(entry: ChatEntry) -> ChatEntry:
    """Checks the type of every field. Messages were checked by `from_json`, which turns a bad one into a `LeftOut`."""
    if not isinstance(entry, Inserted | ToolUse):
        return validated(type(entry), vars(entry))
    for _, content in entry.messages:
        if isinstance(content, LeftOut):
            raise ValueError(sentence_for(content.wording).removesuffix("."))
        if isinstance(content, Blob):
            raise ValueError(tr("A resource has no text"))
    return replace(validated(type(entry), vars(entry) | {"messages": ()}), messages=entry.messages)


class _Importer:
    """Adds conversations to the history, and skips those that it holds already."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._conversations_by_time: dict[float, set[int]] | None = None

    def add(self, conversation: _Conversation, entries: list[ChatEntry]) -> bool:
        """Returns False for a chat that is here already. Each chat is one transaction, so none is half added."""
        chat_id = conversation.id
        if self._history.head(chat_id):
            if self._is_here(conversation, entries):
                return False
            chat_id = time.time_ns() // 1000  # The chat was continued elsewhere, so both versions are kept.
        written_options = conversation.options
        # Switching tools on is an approval, and an import brings none.
        options = ChatOptions(
            provider=written_options.provider,
            model=written_options.model,
            system=written_options.system,
            system_is_imported=bool(written_options.system),
            effort=written_options.effort,
            temperature=written_options.temperature,
            longest_reply=written_options.longest_reply,
            left_out=written_options.left_out,
        )
        title = excerpt(one_line(conversation.title), 120)
        stored = [
            StoredEntry(written.id, written.parent, written.created, entry)
            for written, entry in zip(conversation.entries, entries, strict=True)
        ]
        header = Conversation(chat_id, title, conversation.updated, conversation.pinned)
        self._history.add_imported(header, options, conversation.leaf, stored)
        return True

    def _is_here(self, conversation: _Conversation, entries: list[ChatEntry]) -> bool:
        """Whether a stored conversation holds all of this one. Entries are matched by their time of creation."""
        if not entries:
            return True
        times = [written.created for written in conversation.entries]
        if self._conversations_by_time is None:
            self._conversations_by_time = self._history.conversations_by_entry_time()
        for candidate in set.intersection(*(self._conversations_by_time.get(created, set()) for created in times)):
            head = self._history.head(candidate)
            stored_by_time: dict[float, list[ChatEntry]] = defaultdict(list)
            for stored in self._history.every_branch(candidate):
                stored_by_time[stored.created].append(stored.entry)
            has_system_prompt = head and conversation.options.system in ("", head.options.system)
            if has_system_prompt and all(
                _is_among(entry, stored_by_time[created]) for entry, created in zip(entries, times, strict=True)
            ):
                return True
        return False


def _is_among(entry: ChatEntry, stored: list[ChatEntry]) -> bool:
    """An interrupted entry matches its finished form, since the export may have been made while it was under way."""
    if isinstance(entry, Reply) and entry.ending == "interrupted":
        return any(isinstance(other, Reply) and other.text.startswith(entry.text) for other in stored)
    return entry in stored or (isinstance(entry, ToolUse) and entry.outcome == "interrupted")
