"""Reads and writes conversations. Their entries form a tree, so that an edit keeps what it replaces."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from host_app.domain.conversation import (
    ChatEntry,
    ChatOptions,
    Conversation,
    Inserted,
    Origin,
    Reply,
    Summary,
    ToolUse,
    is_under_way,
    tokens_of,
)
from host_app.store.db.database import Database
from host_app.store.db.entry_json import LOST, from_body, options_from, to_json
from host_app.store.db.media import store_media, with_media, without_media
from host_app.system import json_steps

_ENTRIES_PER_QUERY = 200


class Node(NamedTuple):
    """An entry's place in the tree, and the facts about it that are available without parsing its body."""

    id: int
    parent: int | None
    tokens: int
    server: str
    """The server whose content the entry holds."""
    origin: Origin
    unreviewed: str | None
    """The findings, as JSON, of an imported entry that awaits its review. It is None for every other entry."""

    def updated_for(self, entry: ChatEntry) -> Node:
        return self._replace(tokens=tokens_of(entry), server=_server(entry))


class Head(NamedTuple):
    """A conversation's title, the last entry of the branch that is shown, and its options."""

    title: str
    leaf: int | None
    options: ChatOptions


class StoredEntry(NamedTuple):
    """An entry with its place in the tree, as an export holds it."""

    id: int
    parent: int | None
    created: float
    entry: ChatEntry


class _HeldEntry(NamedTuple):
    """A changed entry that is held in memory, and the conversation that it belongs to."""

    conversation: int
    entry: ChatEntry


class History:
    """Reads and writes conversations. A parameter named `conversation` is its id, and `key` is an entry's id.

    The `hold_*` methods only record a change in memory, and `save_held` writes it. Reads include what is held, so a
    change that cannot be saved is still shown, sent and exported.
    """

    def __init__(self, database: Database) -> None:
        self.database = database
        self._held_entries: dict[int, _HeldEntry] = {}
        """Keyed by entry id. The other held changes are keyed by conversation id."""
        self._held_options: dict[int, ChatOptions] = {}
        self._held_leaves: dict[int, int] = {}
        self._held_undeletions: set[int] = set()
        self._held_lock = threading.Lock()

    def conversations(self) -> list[Conversation]:
        query = (
            "SELECT id, title, updated, pinned FROM conversations"
            " WHERE NOT deleted OR id IN (SELECT value FROM json_each(?)) ORDER BY pinned DESC, updated DESC"
        )
        return list(map(Conversation._make, self.database.rows(query, json.dumps(list(self._held_undeletions)))))

    def head(self, conversation: int) -> Head | None:
        held_leaf = self._held_leaves.get(conversation)
        held_options = self._held_options.get(conversation)
        rows = self.database.rows("SELECT title, leaf, options FROM conversations WHERE id = ?", conversation)
        if not rows:
            return None
        title, leaf, options = rows[0]
        with self.database.explaining_errors():
            return Head(title, held_leaf or leaf, held_options or options_from(options))

    def nodes(self, conversation: int) -> dict[int, Node]:
        query = "SELECT id, parent, tokens, server, origin, unreviewed FROM entries WHERE conversation = ? ORDER BY id"
        # `tuple.__new__` skips the constructor's Python code, which would run for every entry of a long chat.
        return {row[0]: tuple.__new__(Node, row) for row in self.database.rows(query, conversation)}

    def entries(self, ids: Sequence[int]) -> Iterator[ChatEntry]:
        """Yields one entry for each id, in the same order. A missing entry is replaced by `LOST`."""
        query = "SELECT value, body FROM json_each(?) LEFT JOIN entries ON entries.id = value ORDER BY key"
        for start in range(0, len(ids), _ENTRIES_PER_QUERY):
            held = dict(self._held_entries)  # It is copied first, because a save may come between the two reads.
            for key, body in self.database.rows(query, json.dumps(ids[start : start + _ENTRIES_PER_QUERY])):
                yield held[key].entry if key in held else self._parse_entry(key, body)

    def every_branch(self, conversation: int) -> Iterator[StoredEntry]:
        """Yields every entry of the conversation, oldest first."""
        query = "SELECT id, parent, created FROM entries WHERE conversation = ? ORDER BY id"
        rows = self.database.rows(query, conversation)
        entries = self.entries([key for key, _, _ in rows])
        for (key, parent, created), entry in zip(rows, entries, strict=True):
            yield StoredEntry(key, parent, created, entry)

    def tool_uses(self, conversation: int) -> list[ToolUse]:
        """Returns the conversation's tool calls on every branch, oldest first."""
        query = """
            SELECT id FROM entries WHERE conversation = ? AND body LIKE '{"kind": "tool"%' ORDER BY created, id
        """
        entries = self.entries([key for (key,) in self.database.rows(query, conversation)])
        return [entry for entry in entries if isinstance(entry, ToolUse)]

    def append(
        self, conversation: int | None, title: str, options: ChatOptions, parent: int | None, entry: ChatEntry
    ) -> tuple[int, Node]:
        """Adds an entry, and returns the conversation's id and the new node. None starts a new conversation.

        When this returns, the entry and all that came before it are on disk.
        """
        if conversation is not None:
            self.save_held(conversation)
        with self.database.transaction(durable=True) as db:
            if conversation is None:
                # The id comes from the clock, so that it names the same conversation in any export or database.
                conversation = time.time_ns() // 1000
                db.execute(
                    "INSERT INTO conversations (id, title, updated, options) VALUES (?, ?, 0, ?)",
                    (conversation, title, json.dumps(vars(options))),
                )
            node = insert_entry(db, conversation, parent, time.time(), entry)
            db.execute(
                "UPDATE conversations SET leaf = ?, updated = ? WHERE id = ?", (node.id, time.time(), conversation)
            )
        return conversation, node

    def add_summarised(self, conversation: int, summary: Summary, kept: Sequence[int]) -> list[Node]:
        """Starts a branch with the summary, and copies the entries `kept` after it. Returns the branch."""
        self.save_held(conversation)
        entries = list(self.entries(kept))
        with self.database.transaction(durable=True) as db:
            branch = [insert_entry(db, conversation, None, time.time(), summary)]
            for key, entry in zip(kept, entries, strict=True):
                created, origin = db.execute("SELECT created, origin FROM entries WHERE id = ?", (key,)).fetchone()
                # A reply's count is the size of the old context.
                copy = replace(entry, tokens=0) if isinstance(entry, Reply) else entry
                node = insert_entry(db, conversation, branch[-1].id, created, copy)
                db.execute("UPDATE entries SET origin = ? WHERE id = ?", (origin, node.id))
                branch.append(node._replace(origin=origin))
            db.execute(
                "UPDATE conversations SET leaf = ?, updated = ? WHERE id = ?",
                (branch[-1].id, time.time(), conversation),
            )
        return branch

    def add_imported(
        self, conversation: Conversation, options: ChatOptions, leaf: int | None, entries: Sequence[StoredEntry]
    ) -> None:
        """Adds a whole conversation in one transaction. Its entries get new ids, and wait for their review."""
        with self.database.transaction(durable=True) as db:
            db.execute(
                "INSERT INTO conversations (id, title, updated, pinned, options) VALUES (?, ?, ?, ?, ?)",
                (*conversation, json.dumps(vars(options))),
            )
            new_ids: dict[int | None, int | None] = {None: None}
            for old_id, parent, created, entry in entries:
                node = insert_entry(db, conversation.id, new_ids[parent], created, entry, is_imported=True)
                new_ids[old_id] = node.id
            new_leaf = new_ids.get(leaf) or list(new_ids.values())[-1]
            left_out = [new_ids[old_id] for old_id in options.left_out if old_id in new_ids]
            db.execute(
                "UPDATE conversations SET leaf = ?, options = ? WHERE id = ?",
                (new_leaf, json.dumps(vars(options) | {"left_out": left_out}), conversation.id),
            )

    def conversations_by_entry_time(self) -> dict[float, set[int]]:
        """Maps each time at which an entry was created to the conversations that hold such an entry."""
        query = (
            "SELECT created, conversation FROM entries JOIN conversations ON conversations.id = conversation"
            " WHERE NOT deleted"
        )
        found: dict[float, set[int]] = {}
        for created, conversation in self.database.rows(query):
            found.setdefault(created, set()).add(conversation)
        return found

    def hold_entry(self, conversation: int, key: int, entry: ChatEntry) -> None:
        """Replaces an entry that is under way."""
        with self._held_lock:
            self._held_entries[key] = _HeldEntry(conversation, entry)

    def hold_options(self, conversation: int, options: ChatOptions) -> None:
        with self._held_lock:
            self._held_options[conversation] = options

    def hold_leaf(self, conversation: int, leaf: int) -> None:
        with self._held_lock:
            self._held_leaves[conversation] = leaf

    def undelete_in_memory(self, conversation: int) -> None:
        with self._held_lock:
            self._held_undeletions.add(conversation)

    def save_held(self, conversation: int) -> None:
        """Writes the conversation's held changes. Options or a leaf that change again meanwhile stay held."""
        with self._held_lock:
            entries = {key: entry for key, (owner, entry) in self._held_entries.items() if owner == conversation}
            options = self._held_options.get(conversation)
            leaf = self._held_leaves.get(conversation)
            is_undeleted = conversation in self._held_undeletions
        with self.database.transaction() as db:
            if is_undeleted:
                db.execute("UPDATE conversations SET deleted = 0 WHERE id = ?", (conversation,))
            for key, entry in entries.items():
                _update_entry(db, key, entry)
            if options:
                options_json = json.dumps(vars(options))
                db.execute("UPDATE conversations SET options = ? WHERE id = ?", (options_json, conversation))
            if leaf:
                db.execute("UPDATE conversations SET leaf = ? WHERE id = ?", (leaf, conversation))
        with self._held_lock:
            for key, entry in entries.items():
                if not is_under_way(entry):  # On disk, one that is under way reads as interrupted.
                    del self._held_entries[key]
            if self._held_options.get(conversation) is options:
                self._held_options.pop(conversation, None)
            if self._held_leaves.get(conversation) == leaf:
                self._held_leaves.pop(conversation, None)
            if is_undeleted:
                self._held_undeletions.remove(conversation)

    def rename(self, conversation: int, title: str) -> None:
        self.database.rows("UPDATE conversations SET title = ? WHERE id = ?", title, conversation)

    def set_pinned(self, conversation: int, is_pinned: bool) -> None:
        self.database.rows("UPDATE conversations SET pinned = ? WHERE id = ?", is_pinned, conversation)

    def mark_deleted(self, conversation: int) -> None:
        """Hides the conversation. `erasing.erase` removes it from the file later."""
        self.save_held(conversation)
        self.database.rows("UPDATE conversations SET deleted = 1 WHERE id = ?", conversation)

    def deleted(self) -> list[int]:
        return [conversation for (conversation,) in self.database.rows("SELECT id FROM conversations WHERE deleted")]

    def mark_reviewed(self, ids: Sequence[int]) -> None:
        self.database.rows(
            "UPDATE entries SET unreviewed = NULL WHERE id IN (SELECT value FROM json_each(?))", json.dumps(ids)
        )

    def recover(self, is_live: Callable[[int], bool] = lambda _: False) -> int | None:
        """Marks the entries that were under way when the app last ended as interrupted.

        Skips the conversations for which `is_live` is true. Returns the conversation of the last entry that it marked.
        """
        last = None
        for key, conversation in self.database.rows("SELECT id, conversation FROM entries WHERE NOT is_final"):
            if not is_live(conversation):
                (entry,) = self.entries([key])
                with self.database.transaction() as db:
                    _update_entry(db, key, entry)
                last = conversation
        return last

    def _parse_entry(self, key: int, body: str | None) -> ChatEntry:
        with self.database.explaining_errors():
            return with_media(self.database, key, from_body(body)) if body else LOST


def branch_to(leaf: int | None, nodes: Mapping[int, Node]) -> list[int]:
    """Returns the ids of the entries from the first one to the leaf."""
    ids = []
    while leaf is not None and leaf in nodes:
        ids.append(leaf)
        leaf = nodes[leaf].parent
    return ids[::-1]


def insert_entry(
    db: sqlite3.Connection,
    conversation: int,
    parent: int | None,
    created: float,
    entry: ChatEntry,
    *,
    is_imported: bool = False,
) -> Node:
    tokens = tokens_of(entry)
    server = _server(entry)
    origin = _origin(entry, is_imported=is_imported)
    unreviewed = "[]" if is_imported else None
    is_final = not is_under_way(entry)
    (key,) = db.execute(
        "INSERT INTO entries (parent, tokens, server, origin, unreviewed, conversation, created, is_final, body)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, CAST(? AS TEXT)) RETURNING id",
        (parent, tokens, server, origin, unreviewed, conversation, created, is_final, _body(entry)),
    ).fetchone()
    _write_related_rows(db, key, entry)
    return Node(key, parent, tokens, server, origin, unreviewed)


def _origin(entry: ChatEntry, *, is_imported: bool) -> Origin:
    if is_imported:
        return "import"
    if isinstance(entry, Inserted) and not entry.server:
        return "file"
    return ""


def _update_entry(db: sqlite3.Connection, key: int, entry: ChatEntry) -> None:
    """A final entry never changes, so the search index cannot fall out of step with it."""
    changed = db.execute(
        "UPDATE entries SET body = CAST(? AS TEXT), tokens = ?, server = ?, is_final = ? WHERE id = ? AND NOT is_final",
        (_body(entry), tokens_of(entry), _server(entry), not is_under_way(entry), key),
    )
    if changed.rowcount:
        _write_related_rows(db, key, entry)


def _write_related_rows(db: sqlite3.Connection, key: int, entry: ChatEntry) -> None:
    """Stores the entry's media, and queues a final entry for the search index."""
    store_media(db, key, entry)
    if not is_under_way(entry):
        db.execute("INSERT INTO unindexed VALUES (?)", (key,))


def _body(entry: ChatEntry) -> bytes:
    """SQLite casts it to text, which spares a copy that would hold the GIL."""
    return json_steps.dumps(to_json(without_media(entry)))


def _server(entry: ChatEntry) -> str:
    if isinstance(entry, Inserted | ToolUse) and entry.messages:
        # An imported name may hold unpaired surrogates, which SQLite cannot store.
        return entry.server.encode(errors="replace").decode()
    return ""
