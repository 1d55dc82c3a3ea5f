"""What Enter does: send a message, run a built-in command, or run a prompt through its review."""

from __future__ import annotations

from collections.abc import Coroutine
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from host_app.commands.catalogue import as_message, is_command
from host_app.commands.editing import Edit
from host_app.domain.errors import LineError
from host_app.domain.later import asyncio
from host_app.session.desk import Desk
from host_app.ui.composer.composer import Composer
from host_app.ui.composer.draft import DraftKeeper
from host_app.ui.tasks import Tasks

if TYPE_CHECKING:
    from host_app.session.chat import Chat
    from host_app.ui.review.consent import DialogConsent


class Sender(QObject):
    """One thing at a time. Each goes to the chat that it was started in."""

    builtin_chosen = Signal(str)
    added = Signal(object)
    busy_changed = Signal()

    def __init__(self, desk: Desk, composer: Composer, draft: DraftKeeper) -> None:
        super().__init__(composer)
        self._desk = desk
        self._composer = composer
        self._draft = draft
        self._tasks = Tasks(composer, composer.complain)
        self._running: asyncio.Task[None] | None = None

    @cached_property
    def consent(self) -> DialogConsent:
        from host_app.ui.review.consent import DialogConsent

        return DialogConsent(self._composer, self._composer.tell)

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def cancel(self) -> None:
        if self._running:
            self._running.cancel()

    def submit(self, chat: Chat) -> None:
        composer = self._composer
        text = composer.editor.text
        if self._running or not text.strip():
            return
        composer.hush()
        composer.tell("")
        if is_command(text) or composer.line:
            self._start(self._run(chat, text))
            return
        with self._tasks.reporting():
            message = composer.folds.unfold(text)
            chat.say(as_message(message))
            composer.set_text("")
            self._draft.discard()
            self.reply(chat)
            self._desk.habits.note_line(message, chat.id)

    def reply(self, chat: Chat, instead_of: int | None = None) -> None:
        from host_app.session.turn import start_turn

        self.added.emit(chat)
        start_turn(self._desk, self.consent, chat, instead_of)

    def attach(self, chat: Chat, things: list[Path | bytes]) -> None:
        """Files, or the bytes of a pasted picture."""

        async def each() -> None:
            from host_app.session.attaching import attach, attach_file

            for thing in things:
                if isinstance(thing, Path):
                    await attach_file(self._desk, self.consent, chat, thing)
                else:
                    await attach(self._desk, self.consent, chat, "pasted.png", thing)
                self.added.emit(chat)

        if not self._running:
            self._start(each())

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        def ended(_: object) -> None:
            self._running = None
            if self._tasks.is_alive:
                self.busy_changed.emit()

        self._running = self._tasks.start(work)
        self._running.add_done_callback(ended)
        self.busy_changed.emit()

    async def _run(self, chat: Chat, text: str) -> None:
        composer = self._composer
        line = await self._desk.directory.read(text)
        if line.command.kind == "builtin":
            line.checked_values()
            composer.set_text("")
            self.builtin_chosen.emit(line.command.name)
            return
        if composer.editor.text == text and not text.startswith(line.command.word, line.start):
            composer.editor.apply(Edit(line.start, line.word_end, line.command.word), with_last=True)
            composer.hush()
            text = composer.editor.text
        if line.missing and not line.problem:
            composer.open_form()
            raise LineError(f"Fill in {line.missing[0].word}.")
        call, typed_in = composer.call(line), chat.id
        chat.check_idle()
        self._draft.save()  # An earlier rejection may have taken the line off the disk.
        composer.tell_if_slow(f"Asking {self._desk.directory.server(line.command.server).label}…")
        from host_app.session.run import run_command

        try:
            is_inserted = await run_command(self._desk, self.consent, call, chat)
        finally:
            if self._tasks.is_alive:
                composer.tell("")
        if composer.editor.text == text and composer.line:
            rest = (text[: line.start] + text[len(composer.line.text) :].lstrip(" ")).lstrip()
            if is_inserted:
                composer.set_text(rest, quietly=True)
            if not rest:
                self._draft.discard()
        elif is_inserted and is_command(text):
            self._draft.spend(typed_in, text)
        if is_inserted:
            self.added.emit(chat)
