"""Full-text search, on an index of three-character pieces that holds no text of its own."""

import json
import re
import sqlite3
from typing import NamedTuple

from host_app.domain.conversation import text_of
from host_app.store.database import Database
from host_app.store.entries import from_json

HITS = 50
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_UNINDEXABLE = re.compile("[\0\ud800-\udfff]")


class Hit(NamedTuple):
    conversation: int
    title: str
    entry: int | None
    """None for a match in the title."""
    context: str


def _spread(text: str) -> str:
    """A mark between Chinese, Japanese or Korean characters makes a word of two of them three long."""
    text = _UNINDEXABLE.sub(" ", text.replace("\n", " "))
    return text if text.isascii() else _UNSPACED.sub(lambda run: f"·{'·'.join(run[0])}·", text)


def index(db: sqlite3.Connection, entry: int, text: str) -> None:
    db.execute("INSERT INTO search (rowid, text) VALUES (?, ?)", (entry, f" {_spread(text)} "))


def unindex(db: sqlite3.Connection, entry: int, text: str) -> None:
    db.execute("INSERT INTO search (search, rowid, text) VALUES ('delete', ?, ?)", (entry, f" {_spread(text)} "))


def search(database: Database, query: str) -> list[Hit]:
    """Every word must occur, anywhere in a word; one of one or two letters only at a word's start. Newest first."""
    words = query[:200].split()
    if not words:
        return []
    folded = [word.casefold() for word in words]
    titles = database.rows("SELECT id, title FROM conversations WHERE NOT deleted ORDER BY updated DESC")
    hits = [Hit(key, title, None, "") for key, title in titles if all(word in title.casefold() for word in folded)][
        :HITS
    ]
    # Each word is a quoted string, in which no character is an operator.
    terms = (term if len(term) >= 3 else f" {term} "[:3] for term in map(_spread, words))
    rows = database.rows(
        "SELECT conversation, title, entries.id, body FROM search"
        " JOIN entries ON entries.id = search.rowid JOIN conversations ON conversations.id = conversation"
        " WHERE search MATCH ? AND NOT deleted ORDER BY search.rowid DESC LIMIT ?",
        " ".join('"' + term.replace('"', '""') + '"' for term in terms),
        HITS,
    )
    first = re.compile(re.escape(max(words, key=len)), re.IGNORECASE)
    for conversation, title, entry, body in rows:
        text = text_of(from_json(json.loads(body)))
        at = match.start() if (match := first.search(text)) else 0
        hits.append(Hit(conversation, title, entry, "…" * (at > 10) + text[max(0, at - 10) : at + 80]))
    return hits
