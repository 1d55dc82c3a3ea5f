"""Opens `history.db`, shares it between threads and processes, and explains its failures to the user."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from host_app.domain.errors import FileError, HistoryDamaged
from host_app.domain.translation import tr
from host_app.store.db import migrations
from host_app.store.db.lock_guard import hold_shared_locks
from host_app.system.files import make_folder

_BUSY_SECONDS = 15
_URI_ESCAPES = str.maketrans({"%": "%25", "?": "%3F", "#": "%23"})
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_ADVICE = {
    sqlite3.SQLITE_FULL: tr("The disk is full. Free some space."),
    sqlite3.SQLITE_IOERR: tr("The disk failed or is full. Free some space."),
    sqlite3.SQLITE_READONLY: tr("It is read-only. Give yourself the right to write there."),
    sqlite3.SQLITE_CANTOPEN: tr("It cannot be opened. Check that you may write to its folder."),
    sqlite3.SQLITE_CONSTRAINT: tr("This conversation is no longer in it. Start a new chat."),
    sqlite3.SQLITE_BUSY: tr("Another program is writing to it. Try again when that has finished."),
}


class UnreadableRow(sqlite3.DatabaseError):
    """A row holds something that Slashdesk did not write. Raised inside a transaction, it counts as damage."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


class _Connection(NamedTuple):
    """One thread's connection, with a lock that keeps other threads from closing it during a transaction."""

    db: sqlite3.Connection
    in_use: threading.RLock


class Database:
    """The history file. Each thread gets a connection at its first use, so the window does not wait for one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.on_damage: Callable[[], object] | None = None
        """Called on the thread that finds damage. Only the window sets it, and then repairs the file."""
        self.is_damaged = False
        self._connections: dict[int, _Connection] = {}
        self._open_lock = threading.RLock()
        self._shared_locks = ExitStack()

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """Every commit survives a crash of the app. A durable one waits for the disk, so it survives a power cut."""
        with self.explaining_errors(), self._thread_connection() as db:
            db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with db:
                yield db

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Turns a failure of SQLite or of the disk into a FileError."""
        try:
            yield
        except sqlite3.Error as error:
            if is_damage(error):
                raise self._report_damage() from error
            problem = _ADVICE.get(_primary_code(error), f"{error}.")
            raise FileError(tr("{path}: {problem}", path=self.path, problem=problem)) from error
        except OSError as error:
            raise FileError(tr("{path} cannot be written: {reason}.", path=self.path, reason=error.strerror)) from error

    def rows(self, query: str, *values: object) -> list[Any]:
        """Runs one statement, which may also be a write, in its own transaction."""
        with self.transaction() as db:
            return db.execute(query, values).fetchall()

    def empty_log(self) -> None:
        """Truncates the write-ahead log, whose old pages may still hold deleted text."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def replace_with(self, repaired: Path) -> Path:
        """Puts another database in this one's place. Returns where the damaged file is kept."""
        timestamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6}"
        damaged_file = self.path.with_name(f"history-damaged-{timestamp}.db")
        with self._open_lock, self.explaining_errors():
            self.close()
            for suffix in ("-wal", "-shm", ""):
                file = Path(f"{self.path}{suffix}")
                if file.exists():
                    file.rename(f"{damaged_file}{suffix}")
            repaired.rename(self.path)
            self.is_damaged = False
        return damaged_file

    def close(self) -> None:
        """Waits for each thread's transaction. A later use opens the file again."""
        with self._open_lock:
            self._shared_locks.close()  # They would keep the last connection from folding its log into the file.
            while self._connections:
                _, connection = self._connections.popitem()
                with connection.in_use:
                    connection.db.close()

    @contextmanager
    def _thread_connection(self) -> Iterator[sqlite3.Connection]:
        thread = threading.get_ident()
        while True:
            connection = self._connections.get(thread) or self._open(thread)
            with connection.in_use:
                if self._connections.get(thread) is connection:  # Another thread may have closed it just now.
                    yield connection.db
                    return

    def _open(self, thread: int) -> _Connection:
        with self._open_lock:
            make_folder(self.path.parent)
            if not self.path.exists():
                self.path.touch(0o600)
            with closing(open_read_only(self.path)) as reader:
                version = migrations.version_of(reader)
            if version > len(migrations.MIGRATIONS):
                raise FileError(
                    tr("{path} comes from a newer Slashdesk and was left as it is. Please update.", path=self.path)
                )
            db = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level="IMMEDIATE", check_same_thread=False)
            try:
                _use_write_ahead_log(db)
                db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
                if migrations.version_of(db) < len(migrations.MIGRATIONS):
                    migrations.migrate(db, len(migrations.MIGRATIONS))
            except sqlite3.Error:
                db.close()
                raise
            if not self._connections:
                self._shared_locks = hold_shared_locks(self.path)
            self._connections[thread] = _Connection(db, threading.RLock())
            return self._connections[thread]

    def _report_damage(self) -> HistoryDamaged:
        self.is_damaged = True
        if not self.on_damage:
            return HistoryDamaged(
                tr("{path} is damaged. Open Slashdesk's window to recover the chats in it.", path=self.path)
            )
        self.on_damage()
        return HistoryDamaged(tr("Your history was damaged and is being recovered. Try again in a moment."))


def read_only_address(path: Path) -> str:
    """`Path.as_uri` would import `urllib.request`, which delays the first list of commands by 20 ms."""
    escaped = path.absolute().as_posix().translate(_URI_ESCAPES)
    return f"file:///{escaped.removeprefix('/')}?mode=ro"


def open_read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(read_only_address(path), timeout=_BUSY_SECONDS, uri=True)


def is_damage(error: sqlite3.Error) -> bool:
    # Python gives no code when a text is not UTF-8.
    return _primary_code(error) in _DAMAGED or str(error).startswith("Could not decode")


def _primary_code(error: sqlite3.Error) -> int:
    """Returns SQLite's result code without its extended part, or 0 if the error has none."""
    return (getattr(error, "sqlite_errorcode", None) or 0) & 0xFF


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """When two processes switch a new file at once, SQLite refuses one of them instead of making it wait."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
