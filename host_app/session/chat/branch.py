"""The entries of the branch that a chat shows."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import overload

from cachetools import LRUCache

from host_app.domain.conversation import ChatEntry, Reply
from host_app.domain.errors import FileError
from host_app.store.db.history import History

_CACHED_ENTRIES = 300


class Branch(Sequence[ChatEntry]):
    """The entries from the first to one leaf. Each is read from disk when it is first asked for."""

    def __init__(self, history: History) -> None:
        self.ids: list[int] = []
        self.cache: LRUCache[int, ChatEntry] = LRUCache(_CACHED_ENTRIES)
        self._history = history

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, number: int) -> ChatEntry: ...
    @overload
    def __getitem__(self, number: slice) -> list[ChatEntry]: ...
    def __getitem__(self, number: int | slice) -> ChatEntry | list[ChatEntry]:
        if isinstance(number, slice):
            return [self[index] for index in range(*number.indices(len(self)))]
        key = self.ids[number]
        if key not in self.cache:
            try:
                (self.cache[key],) = self._history.entries([key])
            except FileError as error:
                # A view reads entries while it paints, so the error is shown in the entry's place and not raised.
                return Reply(text="", model="", ending="failed", note=str(error))
        return self.cache[key]

    async def preload(self, ids: Sequence[int]) -> list[ChatEntry]:
        """Reads these entries into the cache on another thread, and returns them."""
        entries = await asyncio.to_thread(lambda: list(self._history.entries(ids)))
        for key, entry in zip(ids, entries, strict=True):
            self.cache.setdefault(key, entry)
        return entries

    def __iter__(self) -> Iterator[ChatEntry]:
        """Iterates over a snapshot of the branch without the cache, so another thread may consume the iterator."""
        return self._history.entries(list(self.ids))
