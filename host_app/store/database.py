"""`history.db`: opening and migrating it, and its failures in plain words."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from host_app.domain.errors import FileError
from host_app.store.files import make_folder
from host_app.store.schema import MIGRATIONS

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_ADVICE = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "The disk failed or is full. Free some space and try again",
    sqlite3.SQLITE_READONLY: "It is read-only. Give yourself the right to write there",
    sqlite3.SQLITE_CANTOPEN: "It cannot be opened. Check that you may write to its folder",
    sqlite3.SQLITE_CONSTRAINT: "This conversation is no longer in it. Start a new chat",
}


class Database:
    """Each thread gets a connection on its first use, so that starting the window does not wait for one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.may_set_aside = False
        """Only the window moves a damaged file, since a terminal command may be running beside it."""
        self._connections: dict[int, sqlite3.Connection] = {}
        self._opening = threading.Lock()

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """Any commit outlives the process. A durable one also waits for the disk, and so outlives a power cut."""
        try:
            db = self._connections.get(threading.get_ident()) or self._open()
            db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with db:
                yield db
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGED and self.may_set_aside:
                raise self._set_aside() from error
            raise FileError(f"{self.path}: {_ADVICE.get(code, error)}.") from error
        except OSError as error:
            raise FileError(f"{self.path} cannot be written: {error.strerror}.") from error

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.transaction() as db:
            return db.execute(query, values).fetchall()

    def empty_log(self) -> None:
        """The write-ahead log holds old pages, deleted text among them, until this."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _open(self) -> sqlite3.Connection:
        with self._opening:
            make_folder(self.path.parent)
            if not self.path.exists():
                self.path.touch(0o600)
            with closing(sqlite3.connect(f"{self.path.absolute().as_uri()}?mode=ro", uri=True)) as reader:
                (version,) = reader.execute("PRAGMA user_version").fetchone()
            if version > len(MIGRATIONS):
                raise FileError(f"{self.path} comes from a newer Slashdesk and was left as it is. Please update.")
            db = sqlite3.connect(self.path, check_same_thread=False)
            try:
                db.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
                for number, step in enumerate(MIGRATIONS[version:], version + 1):
                    db.executescript(f"BEGIN IMMEDIATE; {step} PRAGMA user_version = {number}; COMMIT;")
            except sqlite3.Error:
                db.close()
                raise
            self._connections[threading.get_ident()] = db
            return db

    def _set_aside(self) -> FileError:
        self.close()
        aside = self.path.with_name(f"history-damaged-{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6}.db")
        try:
            for ending in ("-wal", "-shm", ""):
                if (file := Path(f"{self.path}{ending}")).exists():
                    file.rename(f"{aside}{ending}")
        except OSError as error:
            return FileError(f"{self.path} is damaged, and cannot be moved aside: {error.strerror}.")
        return FileError(f"Your history was damaged. It is kept as {aside}, and a new one has begun.")
