"""Conversations on disk."""

import json
import time

from host_app.domain.conversation import Conversation, Entry
from host_app.store.database import Database
from host_app.store.entries import from_json, to_json


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def conversations(self) -> list[Conversation]:
        rows = self._database.rows("SELECT id, title, updated FROM conversations ORDER BY updated DESC")
        return [Conversation(*row) for row in rows]

    def entries(self, conversation: int) -> list[Entry]:
        rows = self._database.rows("SELECT body FROM entries WHERE conversation = ? ORDER BY id", conversation)
        return [from_json(json.loads(body)) for (body,) in rows]

    def append(self, conversation: int | None, title: str, entry: Entry) -> tuple[int, int]:
        """Starts a conversation if there is none yet. Returns its id and the entry's."""
        with self._database.transaction() as db:
            (conversation_id,) = db.execute(
                "INSERT INTO conversations VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET updated = excluded.updated RETURNING id",
                (conversation, title, time.time()),
            ).fetchone()
            (entry_id,) = db.execute(
                "INSERT INTO entries VALUES (NULL, ?, ?) RETURNING id", (conversation_id, json.dumps(to_json(entry)))
            ).fetchone()
        return conversation_id, entry_id

    def replace(self, entry_id: int, entry: Entry) -> None:
        self._database.rows("UPDATE entries SET body = ? WHERE id = ?", json.dumps(to_json(entry)), entry_id)
