"""Pictures and sounds are kept beside their entry as they are. As JSON, one photo would hold up every read."""

import sqlite3
from collections.abc import Mapping
from dataclasses import replace

from host_app.domain.conversation import Entry, Inserted, ToolUse
from host_app.domain.message import Media, Message
from host_app.store.database import Database


def without_media(entry: Entry) -> Entry:
    """For its body, which keeps the place, kind and type of each."""
    return _holding(entry, dict.fromkeys(_media_of(entry), b""))


def keep_media(db: sqlite3.Connection, key: int, entry: Entry) -> None:
    db.executemany("REPLACE INTO media VALUES (?, ?, ?)", [(key, *held) for held in _media_of(entry).items()])


def with_media(database: Database, key: int, entry: Entry) -> Entry:
    query = "SELECT place, data FROM media WHERE entry = ?"
    return _holding(entry, dict(database.rows(query, key))) if _media_of(entry) else entry


def _media_of(entry: Entry) -> dict[int, bytes]:
    """By each one's place among the messages."""
    messages = entry.messages if isinstance(entry, Inserted | ToolUse) else ()
    return {place: content.data for place, (_, content) in enumerate(messages) if isinstance(content, Media)}


def _holding(entry: Entry, data: Mapping[int, bytes]) -> Entry:
    if not data or not isinstance(entry, Inserted | ToolUse):
        return entry
    messages = (
        Message(role, replace(content, data=data[place]) if place in data and isinstance(content, Media) else content)
        for place, (role, content) in enumerate(entry.messages)
    )
    return replace(entry, messages=tuple(messages))
