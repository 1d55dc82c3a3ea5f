"""Stores images and audio as blobs, apart from their entry's JSON, where one photo would slow down every read."""

import hashlib
import sqlite3
from collections.abc import Mapping
from dataclasses import replace

from host_app.domain.content.message import Media, Message
from host_app.domain.conversation import ChatEntry, Inserted, ToolUse
from host_app.store.db.database import Database


def media_of(entry: ChatEntry) -> dict[int, bytes]:
    """Returns the bytes of each image or audio message, keyed by the message's position in the entry."""
    messages = entry.messages if isinstance(entry, Inserted | ToolUse) else ()
    return {place: content.data for place, (_, content) in enumerate(messages) if isinstance(content, Media)}


def without_media(entry: ChatEntry) -> ChatEntry:
    """Empties the entry's media for storing it as JSON. The position, kind and MIME type of each are kept."""
    return _replace_media_data(entry, dict.fromkeys(media_of(entry), b""))


def with_media(database: Database, key: int, entry: ChatEntry) -> ChatEntry:
    """Loads the bytes that `without_media` removed. `key` is the entry's id."""
    query = "SELECT place, data FROM media JOIN blobs USING (digest) WHERE entry = ?"
    return _replace_media_data(entry, dict(database.rows(query, key))) if media_of(entry) else entry


def store_media(db: sqlite3.Connection, key: int, entry: ChatEntry) -> None:
    """Stores the entry's media. `key` is the entry's id."""
    for place, data in media_of(entry).items():
        db.execute("REPLACE INTO media VALUES (?, ?, ?)", (key, place, _store_blob(db, data)))


def _store_blob(db: sqlite3.Connection, data: bytes) -> bytes:
    """Stores equal data only once, and returns its digest."""
    digest = hashlib.sha256(data).digest()
    # The lookup comes first because binding the data to the INSERT would copy it.
    if not db.execute("SELECT 1 FROM blobs WHERE digest = ?", (digest,)).fetchone():
        db.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (digest, data))
    return digest


def _replace_media_data(entry: ChatEntry, data: Mapping[int, bytes]) -> ChatEntry:
    if not data or not isinstance(entry, Inserted | ToolUse):
        return entry
    messages = list(entry.messages)
    for place, (role, content) in enumerate(entry.messages):
        if place in data and isinstance(content, Media):
            messages[place] = Message(role, replace(content, data=data[place]))
    return replace(entry, messages=tuple(messages))
