"""Conversations on disk. Entries form a tree, so that an edit keeps what it replaces."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from host_app.domain.conversation import Conversation, Entry, Options, is_under_way, messages_of, text_of
from host_app.domain.finding import Finding, findings_json
from host_app.domain.message import estimate_tokens
from host_app.store.database import Database
from host_app.store.entries import from_json, options_from, to_json
from host_app.store.media import keep_media, with_media, without_media
from host_app.store.search import index


class Node(NamedTuple):
    """What is known of an entry without reading it."""

    id: int
    parent: int | None
    tokens: int
    server: str
    unreviewed: str | None
    """For an imported entry that has not been reviewed, the findings of the import as JSON."""


class History:
    def __init__(self, database: Database) -> None:
        self.database = database

    def conversations(self) -> list[Conversation]:
        query = (
            "SELECT id, title, updated, pinned FROM conversations WHERE NOT deleted ORDER BY pinned DESC, updated DESC"
        )
        return list(map(Conversation._make, self.database.rows(query)))

    def head(self, conversation: int) -> tuple[str, int | None, Options] | None:
        """Its title, the last entry of the branch that is shown, and its options."""
        rows = self.database.rows("SELECT title, leaf, options FROM conversations WHERE id = ?", conversation)
        return (rows[0][0], rows[0][1], options_from(json.loads(rows[0][2]))) if rows else None

    def nodes(self, conversation: int) -> dict[int, Node]:
        query = "SELECT id, parent, tokens, server, unreviewed FROM entries WHERE conversation = ? ORDER BY id"
        return {row[0]: tuple.__new__(Node, row) for row in self.database.rows(query, conversation)}

    def entries(self, ids: Sequence[int]) -> Iterator[Entry]:
        query = "SELECT entries.id, body FROM json_each(?) AS wanted JOIN entries ON entries.id = value ORDER BY key"
        for start in range(0, len(ids), 200):
            for key, body in self.database.rows(query, json.dumps(ids[start : start + 200])):
                yield self._entry(key, body)

    def every_branch(self, conversation: int) -> Iterator[tuple[int, int | None, float, Entry]]:
        """Each entry after its id, its parent and its time."""
        query = "SELECT id, parent, created, body FROM entries WHERE conversation = ? ORDER BY id"
        for key, parent, created, body in self.database.rows(query, conversation):
            yield key, parent, created, self._entry(key, body)

    def append(
        self, conversation: int | None, title: str, options: Options, parent: int | None, entry: Entry
    ) -> tuple[int, Node]:
        """Starts a conversation if there is none yet, and returns its id. The entry is on disk when this returns."""
        with self.database.transaction(durable=True) as db:
            if conversation is None:
                # From the clock, so that an id names the same conversation in any export or database.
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

    def replace(self, node: Node, entry: Entry) -> Node:
        """Only for an entry that is under way."""
        is_final = not is_under_way(entry)
        node = node._replace(tokens=_tokens(entry), server=_server(entry)) if is_final else node
        with self.database.transaction() as db:
            changed = db.execute(
                "UPDATE entries SET body = ?, tokens = ?, server = ?, indexed = ? WHERE id = ? AND NOT indexed",
                (_body(entry), node.tokens, node.server, is_final, node.id),
            ).rowcount
            if changed:
                keep_media(db, node.id, entry)
            if is_final and changed:
                index(db, node.id, text_of(entry))
        return node

    def change(self, conversation: int, **columns: object) -> None:
        """Sets any of `title`, `pinned`, `deleted`, `leaf` and `options`."""
        values = [json.dumps(vars(value)) if isinstance(value, Options) else value for value in columns.values()]
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self.database.rows(f"UPDATE conversations SET {assignments} WHERE id = ?", *values, conversation)

    def mark_reviewed(self, ids: Sequence[int]) -> None:
        self.database.rows(
            "UPDATE entries SET unreviewed = NULL WHERE id IN (SELECT value FROM json_each(?))", json.dumps(ids)
        )

    def recover(self, is_live: Callable[[int], bool] = lambda _: False) -> int | None:
        """Closes the entries that were under way when the app last ended. Returns the conversation of the last."""
        unclosed = self.database.rows("SELECT id, body, conversation FROM entries WHERE NOT indexed")
        rows = [row for row in unclosed if not is_live(row[2])]
        for entry_id, body, _ in rows:
            self.replace(Node(entry_id, None, 0, "", None), self._entry(entry_id, body))
        return rows[-1][2] if rows else None

    def _entry(self, key: int, body: str) -> Entry:
        return with_media(self.database, key, from_json(json.loads(body)))


def insert_entry(
    db: sqlite3.Connection,
    conversation: int,
    parent: int | None,
    created: float,
    entry: Entry,
    unreviewed: Sequence[Finding] | None = None,
) -> Node:
    is_final = not is_under_way(entry)
    facts = (
        parent,
        _tokens(entry),
        _server(entry),
        None if unreviewed is None else json.dumps(findings_json(unreviewed)),
    )
    (entry_id,) = db.execute(
        "INSERT INTO entries (parent, tokens, server, unreviewed, conversation, created, indexed, body)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        (*facts, conversation, created, is_final, _body(entry)),
    ).fetchone()
    keep_media(db, entry_id, entry)
    if is_final:
        index(db, entry_id, text_of(entry))
    return Node(entry_id, *facts)


def _body(entry: Entry) -> str:
    return json.dumps(to_json(without_media(entry)))


def _tokens(entry: Entry) -> int:
    return sum(estimate_tokens(message.text) for message in messages_of(entry))


def _server(entry: Entry) -> str:
    """The server whose content the entry holds."""
    return getattr(entry, "server", "") if getattr(entry, "messages", ()) else ""
