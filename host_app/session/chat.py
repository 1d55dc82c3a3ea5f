"""One conversation: the branch that is shown, and what may join it."""

from __future__ import annotations

import time
from collections.abc import Coroutine, Iterator, Sequence
from dataclasses import replace
from typing import Any, overload

from cachetools import LRUCache

from host_app.domain.conversation import Entry, Inserted, Options, Reply, ToolUse, Typed, is_under_way
from host_app.domain.errors import LineError, SlashdeskError
from host_app.domain.event import Event
from host_app.domain.expansion import Approved
from host_app.domain.later import asyncio
from host_app.domain.message import estimate_tokens
from host_app.domain.text import excerpt
from host_app.safety.hidden import one_line
from host_app.safety.secrets import REDACTED, is_secret_name, redact
from host_app.store.history import History, Node
from host_app.store.media import media_of, write_ahead

BEGIN, CONTINUE = "Begin.", "Continue."


class Branch(Sequence[Entry]):
    """The entries from the first to one leaf. Each is read from disk when it is first asked for."""

    def __init__(self, history: History) -> None:
        self.ids: list[int] = []
        self.unsaved: dict[int, Entry] = {}
        self._history = history
        self.held: LRUCache[int, Entry] = LRUCache(300)

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, number: int) -> Entry: ...
    @overload
    def __getitem__(self, number: slice) -> list[Entry]: ...
    def __getitem__(self, number: int | slice) -> Entry | list[Entry]:
        if isinstance(number, slice):
            return [self[n] for n in range(*number.indices(len(self)))]
        key = self.ids[number]
        if not (entry := self.unsaved.get(key) or self.held.get(key)):
            entry = self.held[key] = next(self._history.entries([key]), None) or Reply("", "", "failed", "It is lost.")
        return entry

    def __iter__(self) -> Iterator[Entry]:
        """As the branch is now, and fit for another thread."""
        ids, unsaved = list(self.ids), dict(self.unsaved)
        return (unsaved.get(key, entry) for key, entry in zip(ids, self._history.entries(ids), strict=False))


class Chat:
    def __init__(self, history: History, chat_id: int | None = None) -> None:
        self.changed: Event[[]] = Event()
        self.streamed: Event[[]] = Event()
        """Only the last entry has grown."""
        self.failed: Event[[str]] = Event()
        self.id = chat_id
        self.is_deleted = False
        self.title, self._leaf, self.options = (chat_id and history.head(chat_id)) or ("", None, Options())
        self.nodes = history.nodes(chat_id) if chat_id else {}
        self.entries = Branch(history)
        self.goes_without: set[object] = set()
        """Media that the user has agreed to leave out, for a model that cannot take it."""
        self._history = history
        self._children: dict[int | None, list[int]] = {}
        self._turn: asyncio.Task[None] | None = None
        for node in self.nodes.values():
            self._children.setdefault(node.parent, []).append(node.id)
        self._show(self._leaf)

    @property
    def is_replying(self) -> bool:
        return self._turn is not None

    @property
    def path(self) -> list[Node]:
        return [self.nodes[key] for key in self.entries.ids]

    def tokens(self, in_tools: int) -> int:
        """The endpoint's own count up to its last reply, and an estimate for the rest."""
        path, later = self.path, 0
        for number in range(len(path) - 1, max(-1, len(path) - 6), -1):
            if isinstance(entry := self.entries[number], Reply) and entry.tokens:
                return entry.tokens + later
            later += path[number].tokens
        return sum(node.tokens for node in path) + in_tools + estimate_tokens(self.options.system)

    def check_idle(self) -> None:
        if self._turn:
            raise LineError("A reply is still coming. Wait for it, or stop it with Esc.")

    def choose(self, **options: Any) -> None:
        chosen = replace(self.options, **options)
        if self.id and chosen != self.options:
            self._history.change(self.id, options=chosen)
        self.options = chosen
        self.changed.emit()

    def say(self, text: str, instead_of: int | None = None) -> None:
        """In place of an earlier entry, it starts a branch."""
        self.check_idle()
        self.append(Typed(text), text, instead_of)

    async def insert(self, approved: Approved) -> None:
        """The only way for a prompt, a resource or a file into a conversation."""
        command, values = approved.call.command, approved.call.values
        arguments = {name: REDACTED if is_secret_name(name) else redact(value) for name, value in values.items()}
        subject = next((arguments[a.name] for a in command.arguments if arguments.get(a.name)), "")
        title = f"{command.title or command.name}{': ' if subject else ''}{subject[:400]}"
        facts = (approved.messages, approved.findings, time.time(), approved.by_grant)
        entry = Inserted(command.word, command.server, arguments, *facts)
        if media_of(entry):
            await asyncio.to_thread(write_ahead, self._history.database, entry)
        if self.is_deleted:
            raise LineError("That chat was deleted meanwhile, so nothing was inserted or sent.")
        self.check_idle()
        if not self.entries and approved.messages[0].role == "assistant":
            self.append(Typed(BEGIN, by_host=True), title)
        self._add(entry, title, None)

    def append(self, entry: Typed | Reply | ToolUse, title: str = "", instead_of: int | None = None) -> None:
        self._add(entry, title, instead_of)

    def update(self, entry: Reply | ToolUse, *, save: bool = True) -> None:
        """Replaces the last entry. It stays on screen even if it cannot be saved."""
        key = self.entries.ids[-1]
        self.entries.unsaved[key] = entry
        (self.streamed if is_under_way(entry) else self.changed).emit()
        if save:
            self.nodes[key] = self._history.replace(self.nodes[key], entry)
            if not is_under_way(entry):
                del self.entries.unsaved[key]

    def versions(self, number: int) -> tuple[int, int]:
        """Which of how many versions the entry is."""
        node = self.nodes[self.entries.ids[number]]
        siblings = self._children[node.parent]
        return siblings.index(node.id) + 1, len(siblings)

    def switch(self, number: int, step: int) -> None:
        node = self.nodes[self.entries.ids[number]]
        siblings = self._children[node.parent]
        self.reveal(siblings[(siblings.index(node.id) + step) % len(siblings)])

    def reveal(self, key: int) -> int:
        """Shows a branch that holds this entry, and returns the entry's number in it."""
        if key not in self.entries.ids:
            self.check_idle()
            leaf = key
            while leaf in self._children:
                leaf = self._children[leaf][-1]
            assert self.id
            self._history.change(self.id, leaf=leaf)
            self._show(leaf)
        return self.entries.ids.index(key)

    def mark_reviewed(self, keys: Sequence[int]) -> None:
        self._history.mark_reviewed(keys)
        self.nodes |= {key: self.nodes[key]._replace(unreviewed=None) for key in keys}

    def run(self, turn: Coroutine[Any, Any, None], instead_of: int | None = None) -> None:
        """Runs the model's turn, whichever conversation is on screen. In place of an entry, it starts a branch."""
        self.entries.ids = self.entries.ids[:instead_of]
        self._turn = asyncio.create_task(turn)
        self._turn.add_done_callback(self._ended)
        self.changed.emit()

    async def stop(self) -> None:
        if turn := self._turn:
            turn.cancel()
            await asyncio.wait([turn])

    def _ended(self, turn: asyncio.Task[None]) -> None:
        self._turn = None
        self._show(self._leaf)
        error = None if turn.cancelled() else turn.exception()
        if isinstance(error, SlashdeskError):
            self.failed.emit(str(error))
        elif error:
            raise error

    def _show(self, leaf: int | None) -> None:
        self._leaf, ids = leaf, []
        while leaf in self.nodes:
            ids.append(leaf)
            leaf = self.nodes[leaf].parent
        self.entries.ids = ids[::-1]
        self.changed.emit()

    def _add(self, entry: Entry, title: str, instead_of: int | None) -> None:
        title = self.title or excerpt(one_line(redact(title[:1000])), 60)
        before = self.entries.ids[:instead_of]
        self.id, node = self._history.append(self.id, title, self.options, before[-1] if before else None, entry)
        self.title, self._leaf, self.nodes[node.id] = title, node.id, node
        self._children.setdefault(node.parent, []).append(node.id)
        self.entries.ids = [*before, node.id]
        if is_under_way(entry):
            self.entries.unsaved[node.id] = entry
        else:
            self.entries.held[node.id] = entry
        self.changed.emit()
