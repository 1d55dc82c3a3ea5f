"""`history.db`: opening it, its schema, and its errors in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from host_app.domain.errors import FileError
from host_app.store.files import make_folder

# The schema's version is the number of steps that have run. A released step is never edited.
MIGRATIONS = (
    """
    CREATE TABLE conversations (id INTEGER PRIMARY KEY, title TEXT NOT NULL, updated REAL NOT NULL);
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY,
        conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
        body TEXT NOT NULL
    );
    CREATE INDEX entries_by_conversation ON entries (conversation);
    CREATE TABLE lines (line TEXT PRIMARY KEY, used REAL NOT NULL);
    CREATE TABLE uses (word TEXT PRIMARY KEY, used REAL NOT NULL);
    CREATE TABLE earlier_values (
        word TEXT, argument TEXT, value TEXT, used REAL NOT NULL, PRIMARY KEY (word, argument, value)
    );
    CREATE TABLE pins (word TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE grants (key TEXT PRIMARY KEY, label TEXT NOT NULL, given REAL NOT NULL, body TEXT NOT NULL);
    CREATE TABLE decisions (at REAL NOT NULL, word TEXT NOT NULL, decision TEXT NOT NULL);
    """,
)


class Database:
    """Opens on first use, so that starting the window does not wait for it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self._connection = self._connection or self._open()
            with self._connection:
                yield self._connection
        except (sqlite3.Error, OSError) as error:
            raise FileError(f"{self.path} cannot be used: {error}.") from error

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.transaction() as db:
            return db.execute(query, values).fetchall()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _open(self) -> sqlite3.Connection:
        make_folder(self.path.parent)
        if not self.path.exists():
            self.path.touch(0o600)
        db = sqlite3.connect(self.path)
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            db.close()
            raise FileError(f"{self.path} comes from a newer Slashdesk and was left as it is. Please update.")
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
        for number, step in enumerate(MIGRATIONS[version:], version + 1):
            db.executescript(f"BEGIN; {step} PRAGMA user_version = {number}; COMMIT;")
        return db
