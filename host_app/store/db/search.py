"""Searches the titles and messages of all conversations."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from host_app.domain.conversation import text_of
from host_app.store.db.database import Database
from host_app.store.db.entry_json import from_body
from host_app.store.db.search_index import LONGEST_QUERY, indexable_text

HITS = 50
"""The most results from titles, and the most from messages."""
_CONTEXT_BEFORE = 32
_CONTEXT_AFTER = 200
_TRIGRAM_LENGTH = 3
_SHORT_ENTRIES = """
    SELECT entries.id FROM search
    JOIN entries ON entries.id = search.rowid JOIN conversations ON conversations.id = conversation
    WHERE search MATCH ? AND search.rowid > 0 AND NOT deleted ORDER BY search.rowid DESC LIMIT ?
"""
_LONG_ENTRIES = """
    SELECT entry FROM search JOIN search_pieces ON search_pieces.id = -search.rowid
    WHERE search MATCH ? AND search.rowid < 0
"""
_NEWEST = """
    SELECT conversation, title, entries.id, created, body
    FROM entries JOIN conversations ON conversations.id = conversation
    WHERE entries.id IN (SELECT value FROM json_each(?)) AND NOT deleted ORDER BY entries.id DESC LIMIT ?
"""


class Hit(NamedTuple):
    """One search result, with the words around its match."""

    conversation: int
    title: str
    entry: int | None
    """None for a match in the title."""
    context: str
    time: float
    """When the message was written, or the chat last changed."""


def search(database: Database, query: str) -> list[Hit]:
    """Returns the titles and then the messages that hold every word of the query, each newest first.

    A query word may match any part of a word. In messages, one of two letters matches only at a word's start, and a
    single letter only as a whole word.
    """
    words = query[:LONGEST_QUERY].split()
    if not words:
        return []
    hits = _search_titles(database, words)
    longest = re.compile(re.escape(max(words, key=len)), re.IGNORECASE)
    rows = database.rows(_NEWEST, json.dumps(_entries_with(database, words)), HITS)
    for conversation, title, entry, created, body in rows:
        with database.explaining_errors():
            text = text_of(from_body(body))
        hits.append(Hit(conversation, title, entry, _context(text, longest), created))
    return hits


def _context(text: str, pattern: re.Pattern[str]) -> str:
    """Returns the text around the first match, or the start of the text if there is none."""
    match = pattern.search(text)
    position = match.start() if match else 0
    if position <= _CONTEXT_BEFORE:
        return text[: position + _CONTEXT_AFTER]
    start = position - _CONTEXT_BEFORE
    if space := re.search(r"\s", text[start:position]):
        start += space.end()
    return f"…{text[start : position + _CONTEXT_AFTER]}"


def _search_titles(database: Database, words: Sequence[str]) -> list[Hit]:
    folded = [word.casefold() for word in words]
    chats = database.rows("SELECT id, title, updated FROM conversations WHERE NOT deleted ORDER BY updated DESC")
    hits = [
        Hit(key, title, None, "", updated)
        for key, title, updated in chats
        if all(word in title.casefold() for word in folded)
    ]
    return hits[:HITS]


def _entries_with(database: Database, words: Sequence[str]) -> list[int]:
    terms = [_fts_term(word) for word in words]
    rows = database.rows(_SHORT_ENTRIES, " ".join(terms), HITS)
    # The words may lie in different pieces of a long entry, so each is sought by itself.
    rows += database.rows(" INTERSECT ".join([_LONG_ENTRIES] * len(terms)), *terms)
    return [entry for (entry,) in rows]


def _fts_term(word: str) -> str:
    """Quotes a word for FTS5, so that none of its characters is an operator. A short word is padded to a trigram."""
    term = indexable_text(word)
    if len(term) < _TRIGRAM_LENGTH:
        term = f" {term} "[:_TRIGRAM_LENGTH]
    return '"' + term.replace('"', '""') + '"'
