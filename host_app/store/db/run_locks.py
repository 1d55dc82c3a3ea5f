"""Tells the window which chats a terminal command is writing to.

The command locks an empty file for its chat. SQLite does the locking, because its locks work on every platform and end
with their process.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from host_app.domain.errors import FileError
from host_app.domain.translation import tr
from host_app.store.db.database import read_only_address
from host_app.system.files import make_folder


class RunLocks:
    """The folder of lock files, each named after a conversation's id."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def hold(self, conversation: int) -> Iterator[None]:
        make_folder(self._folder)
        path = self._folder / str(conversation)
        try:
            db = sqlite3.connect(path, isolation_level=None)
            db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        except sqlite3.Error as error:
            raise FileError(tr("{path} cannot be written: {reason}.", path=path, reason=error)) from error
        try:
            yield
        finally:
            db.close()
            with suppress(OSError):
                path.unlink()

    def is_held(self, conversation: int) -> bool:
        address = read_only_address(self._folder / str(conversation))
        try:
            with closing(sqlite3.connect(address, timeout=0, uri=True)) as db:
                db.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False
