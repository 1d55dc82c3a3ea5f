"""All conversations: listing, opening, naming, searching and deleting them."""

from __future__ import annotations

from collections.abc import Coroutine
from functools import cached_property
from typing import Any
from weakref import WeakSet

from host_app.domain.conversation import Conversation
from host_app.domain.event import Event
from host_app.domain.later import asyncio
from host_app.domain.text import excerpt
from host_app.safety.hidden import one_line
from host_app.session.chat import Chat
from host_app.store import erasing
from host_app.store.drafts import Drafts
from host_app.store.history import History
from host_app.store.search import Hit, search


class Chats:
    def __init__(self, history: History, drafts: Drafts) -> None:
        self.changed: Event[[]] = Event()
        self.failed: Event[[str]] = Event()
        self.history = history
        self.drafts = drafts
        self._open: WeakSet[Chat] = WeakSet()
        self._unsent: Chat | None = None
        self._deleted: set[int] = set()

    @cached_property
    def _erasing(self) -> asyncio.Lock:
        return asyncio.Lock()

    def conversations(self) -> list[Conversation]:
        return self.history.conversations()

    def is_replying(self, conversation: int) -> bool:
        return any(chat.is_replying for chat in self._held(conversation))

    def open(self, conversation: int | None = None) -> Chat:
        """A new chat for None. One that a view, a reply or a review still holds is the same object again."""
        if conversation and (held := self._held(conversation)):
            return held[0]
        if not conversation and self._unsent and not self._unsent.id:  # Like its draft, its options wait.
            return self._unsent
        chat = Chat(self.history, conversation)
        self._unsent = self._unsent if conversation else chat
        chat.changed.connect(self.changed.emit)
        chat.failed.connect(self.failed.emit)
        self._open.add(chat)
        return chat

    def unfinished(self) -> int | None:
        """At start: the conversation that had a reply under way or holds the latest draft, if any."""
        self.history.database.may_set_aside = True
        self._deleted.update(erasing.deleted(self.history.database))
        if erasing.erase_unused_media(self.history.database):
            self.history.database.empty_log()
        found = self.history.recover(self.is_replying) or self.drafts.latest()
        return found if found and found not in self._deleted and self.history.head(found) else None

    def rename(self, conversation: int, title: str) -> None:
        if title := excerpt(one_line(title), 120):
            self.history.change(conversation, title=title)
            for chat in self._held(conversation):
                chat.title = title
                chat.changed.emit()
            self.changed.emit()

    def pin(self, conversation: int, is_pinned: bool) -> None:
        self.history.change(conversation, pinned=is_pinned)
        self.changed.emit()

    async def delete(self, conversation: int) -> None:
        """It is only hidden until `erase`."""
        for chat in self._held(conversation):
            await chat.stop()
        self._mark_deleted(conversation, True)
        self._deleted.add(conversation)
        self.changed.emit()

    def restore(self, conversation: int) -> None:
        if conversation in self._deleted:
            self._mark_deleted(conversation, False)
            self._deleted.remove(conversation)
            self.changed.emit()

    def erase(self) -> Coroutine[Any, Any, None]:
        """What is deleted by now can no longer be restored, and goes from the disk as the result is awaited."""
        doomed, self._deleted = self._deleted, set()

        async def one_by_one() -> None:
            async with self._erasing:
                for conversation in doomed:
                    self.drafts.set(conversation, "")
                    await asyncio.to_thread(erasing.erase, self.history.database, conversation)

        return one_by_one()

    async def search(self, query: str) -> list[Hit]:
        return await asyncio.to_thread(search, self.history.database, query)

    async def close(self) -> None:
        for chat in list(self._open):
            await chat.stop()
        await self.erase()

    def _mark_deleted(self, conversation: int, is_deleted: bool) -> None:
        self.history.change(conversation, deleted=is_deleted)
        for chat in self._held(conversation):
            chat.is_deleted = is_deleted

    def _held(self, conversation: int) -> list[Chat]:
        return [chat for chat in list(self._open) if chat.id == conversation]
