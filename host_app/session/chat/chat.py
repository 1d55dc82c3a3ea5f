"""One open conversation: its tree of entries, the branch that is shown, and adding to it."""

import asyncio
import time
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from host_app.domain.content.expansion import Approved
from host_app.domain.conversation import (
    ChatEntry,
    ChatOptions,
    Inserted,
    Reply,
    Summary,
    ToolUse,
    Tuning,
    Typed,
    is_under_way,
)
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import SlashdeskError, UserError
from host_app.domain.event import Event
from host_app.domain.translation import tr
from host_app.safety.secrets import redact, secret_spans_in
from host_app.safety.titles import title_for_command, title_for_file, title_from
from host_app.session.chat.branch import Branch
from host_app.store.db.history import History, Node, branch_to
from host_app.store.writer import BackgroundWriter

# A request must start and end with a user message. The model reads these stand-ins, so they are not translated.
BEGIN = "Begin."
CONTINUE = "Continue."

_MAX_OPENING_FILES = 20
_IN_TERMINAL = tr("This is running in a terminal.")


class Chat:
    """One open conversation.

    A new entry is written to disk before it is shown. Later changes are shown at once and saved in the background.
    In the methods, `key` is an entry's id, while `number` and `instead_of` are positions in the shown branch.
    """

    def __init__(self, history: History, writer: BackgroundWriter, chat_id: int | None = None) -> None:
        self.changed: Event[[]] = Event()
        self.streamed: Event[[]] = Event()
        """Emitted when the last entry has grown and nothing else has changed."""
        self.saved: Event[[]] = Event()
        """Emitted when an entry has been written, or will be by the writer's next job."""
        self.failed: Event[[str]] = Event()
        self.id = chat_id
        self.is_deleted = False
        self.is_running_elsewhere = False
        """Whether a terminal command is writing to it."""
        self.title = ""
        self.options = ChatOptions()
        self.nodes: dict[int, Node] = {}
        self.entries = Branch(history)
        self.goes_without: set[object] = set()
        """Media that the user has agreed to leave out, for a model that cannot take it."""
        self._history = history
        self._writer = writer
        self._leaf: int | None = None
        self._children: dict[int | None, list[int]] = {}
        self._turn: asyncio.Task[None] | None = None
        self._is_adding = False
        self.load()

    def load(self) -> None:
        """Reads the conversation's tree from disk."""
        if self.id and (head := self._history.head(self.id)):
            self.title = head.title
            self._leaf = head.leaf
            self.options = head.options
            self.nodes = self._history.nodes(self.id)
            self._children = {}
            for node in self.nodes.values():
                self._children.setdefault(node.parent, []).append(node.id)
            self._show_branch(self._leaf)

    def follow(self, *, is_running_elsewhere: bool) -> None:
        """Reads what a terminal command has written since the last time."""
        self.is_running_elsewhere = is_running_elsewhere
        if self.entries.ids:
            self.entries.cache.pop(self.entries.ids[-1], None)
        self.load()
        # An entry that is under way is stored as interrupted.
        last = self.entries[-1] if is_running_elsewhere and self.entries else None
        if isinstance(last, Reply) and last.ending == "interrupted":
            self.entries.cache[self.entries.ids[-1]] = replace(last, ending="streaming", note=_IN_TERMINAL)
        elif isinstance(last, ToolUse) and last.outcome == "interrupted":
            self.entries.cache[self.entries.ids[-1]] = replace(last, outcome="running", note=_IN_TERMINAL)
        self.streamed.emit()

    @property
    def is_replying(self) -> bool:
        return self._turn is not None

    @property
    def path(self) -> list[Node]:
        """The nodes of the shown branch, from first to last."""
        return [self.nodes[key] for key in self.entries.ids]

    async def tool_uses(self) -> list[ToolUse]:
        """Returns the tool calls on every branch, oldest first."""
        return await asyncio.to_thread(self._history.tool_uses, self.id) if self.id else []

    def keeps_tools_off(self, server: str) -> bool:
        """Returns whether the user switched the server's tools off here, or left them off when its prompt ran."""
        if server in self.options.tools:
            return False
        if server in self.options.tools_off:
            return True
        entries = self._history.entries([node.id for node in self.nodes.values() if node.server == server])
        return any(isinstance(entry, ToolUse) or _is_prompt(entry) for entry in entries)

    def check_idle(self) -> None:
        if self._turn:
            raise UserError(tr("A reply is still coming. Wait for it, or stop it with Esc."))
        if self.is_running_elsewhere:
            raise UserError(tr("A terminal command is still writing to this chat. Wait for it, or stop it there."))
        if self._is_adding:
            raise UserError(tr("The last message is still being saved. Try again in a moment."))

    def check_not_deleted(self) -> None:
        if self.is_deleted:
            raise UserError(tr("That chat was deleted meanwhile, so nothing was inserted or sent."))

    def set_options(self, options: ChatOptions) -> None:
        if options != self.options:
            self.options = options
            self._save_options()
        self.changed.emit()

    def set_model(self, endpoint: Endpoint) -> None:
        self.set_options(replace(self.options, provider=endpoint.provider, model=endpoint.model))

    def set_tuning(self, tuning: Tuning) -> None:
        effort, temperature, longest_reply = tuning
        self.set_options(replace(self.options, effort=effort, temperature=temperature, longest_reply=longest_reply))

    def is_left_out(self, number: int) -> bool:
        return self.entries.ids[number] in self.options.left_out

    def set_left_out(self, number: int, is_left_out: bool) -> None:
        """Leaves the entry out of the context, or puts it back. It stays in the chat either way.

        A reply takes its tool results along, and a result that is put back brings back the reply that asked for it.
        """
        first = last = number
        if isinstance(self.entries[number], Reply):
            while last + 1 < len(self.entries) and isinstance(self.entries[last + 1], ToolUse):
                last += 1
        while not is_left_out and first > 0 and isinstance(self.entries[first], ToolUse):
            first -= 1
        keys = {self.entries.ids[first], *self.entries.ids[number : last + 1]}
        left_out = keys.union(self.options.left_out) if is_left_out else set(self.options.left_out) - keys
        self.set_options(replace(self.options, left_out=tuple(sorted(left_out))))

    def enqueue(self, text: str) -> None:
        self.set_options(replace(self.options, queued=(*self.options.queued, text)))

    def dequeue(self, text: str) -> None:
        queued = list(self.options.queued)
        if text in queued:
            queued.remove(text)
            self.set_options(replace(self.options, queued=tuple(queued)))

    async def say_next_queued(self) -> None:
        """The message joins the chat before it leaves the queue, so that a failure between the two loses nothing."""
        text = self.options.queued[0]
        await self._add(Typed(text), title_from(text))
        self.dequeue(text)

    async def continue_from(self, summary: Summary, kept: Sequence[int]) -> None:
        """Shows a new branch that holds the summary, and after it copies of the entries whose ids are `kept`."""
        assert self.id
        branch = await self._writer.run(partial(self._history.add_summarised, self.id, summary, kept))
        for node in branch:
            self._attach(node)
        left_out = self.options.left_out
        copies = [copy.id for key, copy in zip(kept, branch[1:], strict=True) if key in left_out]
        self.set_options(replace(self.options, left_out=(*left_out, *copies)))
        self._show_branch(branch[-1].id)
        self.saved.emit()

    async def say(self, text: str, instead_of: int | None = None) -> None:
        """Adds a message that the user typed. With `instead_of`, it starts a new branch in place of that entry."""
        self.check_idle()
        await self._add(Typed(text), title_from(text), instead_of)

    async def insert(self, approved: Approved) -> None:
        """Adds an approved prompt, resource or file. There is no other way for one to enter a conversation."""
        command = approved.call.command
        arguments = await asyncio.to_thread(_without_secrets, approved.call.values)
        title = title_for_command(command, arguments)
        entry = Inserted(
            word=command.word,
            server=command.server,
            arguments=arguments,
            messages=approved.messages,
            findings=approved.findings,
            approved_at=time.time(),
            by_grant=approved.by_grant,
        )
        self.check_idle()
        if not self.entries and approved.messages[0].role == "assistant":
            await self._add(Typed(BEGIN, by_host=True), title)
        await self._add(entry, title)

    async def append(self, entry: Typed | Reply | ToolUse) -> None:
        """Adds an entry of the model's turn."""
        await self._add(entry, title="")

    def update(self, entry: Reply | ToolUse, *, save: bool = True) -> None:
        """Replaces the last entry. The new one is held in memory until it has been saved."""
        assert self.id
        key = self.entries.ids[-1]
        self.entries.cache[key] = entry
        self._history.hold_entry(self.id, key, entry)
        if save:
            self._save_held()
        if is_under_way(entry):
            self.streamed.emit()
        else:
            self.nodes[key] = self.nodes[key].updated_for(entry)
            self.saved.emit()
            self.changed.emit()

    def versions(self, number: int) -> tuple[int, int]:
        """Returns which version the entry is, counted from 1, and how many versions there are."""
        node = self.nodes[self.entries.ids[number]]
        siblings = self._children[node.parent]
        return siblings.index(node.id) + 1, len(siblings)

    def switch(self, number: int, step: int) -> None:
        """Shows the version of the entry that is `step` places away, wrapping around at the ends."""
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
            self._history.hold_leaf(self.id, leaf)
            self._save_held()
            self._show_branch(leaf)
        return self.entries.ids.index(key)

    async def mark_reviewed(self, keys: Sequence[int]) -> None:
        await self._writer.run(partial(self._history.mark_reviewed, keys))
        self.nodes |= {key: self.nodes[key]._replace(unreviewed=None) for key in keys}

    def run(self, turn: Coroutine[Any, Any, None], instead_of: int | None = None) -> None:
        """Runs the model's turn as a task, which continues while another conversation is on screen.

        With `instead_of`, the turn starts a new branch in place of that entry.
        """
        self.entries.ids = self.entries.ids[:instead_of]
        self._turn = asyncio.create_task(turn)
        self._turn.add_done_callback(self._on_turn_done)
        self.changed.emit()

    async def wait_for_turn(self) -> None:
        if turn := self._turn:
            await asyncio.wait([turn])

    def cancel_turn(self) -> None:
        if self._turn:
            self._turn.cancel()

    async def stop(self) -> None:
        self.cancel_turn()
        await self.wait_for_turn()

    def _on_turn_done(self, turn: asyncio.Task[None]) -> None:
        self._turn = None
        self._show_branch(self._leaf)
        error = None if turn.cancelled() else turn.exception()
        if isinstance(error, SlashdeskError):
            self.failed.emit(str(error))
        elif error:
            raise error

    def _show_branch(self, leaf: int | None) -> None:
        self._leaf = leaf
        self.entries.ids = branch_to(leaf, self.nodes)
        self.changed.emit()

    async def _add(self, entry: ChatEntry, title: str, instead_of: int | None = None) -> None:
        """Saves the entry and then shows it. `title` is used only if the chat has no real title yet."""
        self.check_not_deleted()
        if title and self.id and not _is_file(entry) and self._is_named_after_file():
            await self._writer.run(partial(self._history.rename, self.id, title))
            self.title = title
        earlier_ids = self.entries.ids[:instead_of]
        parent = earlier_ids[-1] if earlier_ids else None
        options = self.options
        append = partial(self._history.append, self.id, title, options, parent, entry)
        self._is_adding = True
        try:
            self.id, node = await self._writer.run(append)
        finally:
            self._is_adding = False
        if self.options != options:  # They changed during the write, when a new chat has no id to save them under.
            self._save_options()
        self.title = self.title or title
        self._leaf = node.id
        self._attach(node)
        self.entries.ids = [*earlier_ids, node.id]
        self.entries.cache[node.id] = entry
        self.saved.emit()
        self.changed.emit()

    def _is_named_after_file(self) -> bool:
        """A chat that holds only files has the first one's name, until the user says what they want."""
        if not 0 < len(self.entries) <= _MAX_OPENING_FILES:
            return False
        first = self.entries[0]
        is_named = isinstance(first, Inserted) and self.title == title_for_file(first.word)
        return is_named and all(map(_is_file, self.entries))

    def _attach(self, node: Node) -> None:
        self.nodes[node.id] = node
        self._children.setdefault(node.parent, []).append(node.id)

    def _save_options(self) -> None:
        if self.id:
            self._history.hold_options(self.id, self.options)
            self._save_held()

    def _save_held(self) -> None:
        assert self.id
        self._writer.write_until_saved(("chat", self.id), partial(self._history.save_held, self.id))


def _is_file(entry: ChatEntry) -> bool:
    return isinstance(entry, Inserted) and not entry.server


def _is_prompt(entry: ChatEntry) -> bool:
    return isinstance(entry, Inserted) and entry.word.startswith("/")


def _without_secrets(values: Mapping[str, str]) -> dict[str, str]:
    return {name: redact(value, secret_spans_in(name, value)) for name, value in values.items()}
