"""Handles what the composer submits: sends a message, runs a built-in command, or runs a prompt through its review."""

import asyncio
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from host_app.commands.builtins import Builtin
from host_app.commands.catalogue import as_message, is_command
from host_app.commands.editing import Edit, left_after_running
from host_app.domain.errors import SlashdeskError, UserError
from host_app.domain.translation import tr
from host_app.safety.titles import PASTED_PICTURE
from host_app.session.attachments import Attachments
from host_app.session.catalogue_service import CatalogueService
from host_app.session.chat.chat import Chat
from host_app.session.chat.turn import TurnRunner
from host_app.session.run_command import CommandRunner
from host_app.session.send_message import MessageSender
from host_app.ui.composer.composer import Composer
from host_app.ui.composer.draft_keeper import DraftKeeper
from host_app.ui.tasks import Tasks
from host_app.ui.transcript.pieces.own_text import own_text_pieces


def _name_of(attachment: Path | bytes) -> str:
    return attachment.name if isinstance(attachment, Path) else PASTED_PICTURE


class Submitter(QObject):
    """Runs one submission at a time. Its result goes to the chat in which it began, even if another is open by then."""

    builtin_chosen = Signal(Builtin)
    added = Signal(Chat)
    """An entry was added to this chat, or a reply is about to start in it."""
    busy_changed = Signal()

    def __init__(
        self,
        composer: Composer,
        draft: DraftKeeper,
        catalogue: CatalogueService,
        commands: CommandRunner,
        messages: MessageSender,
        attachments: Attachments,
        turns: TurnRunner,
    ) -> None:
        super().__init__(composer)
        self._composer = composer
        self._draft = draft
        self._catalogue = catalogue
        self._commands = commands
        self._messages = messages
        self._attachments = attachments
        self._turns = turns
        self._tasks = Tasks(composer, composer.show_error)
        self._running: asyncio.Task[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def cancel(self) -> None:
        if self._running:
            self._running.cancel()

    def submit(self, chat: Chat, text: str) -> None:
        composer = self._composer
        if self._running or not text.strip():
            return
        composer.dismiss_popup()
        composer.show_notice("")
        if is_command(text) or composer.line:
            self._start(self._run_command(chat, text))
        else:
            self._start(self._send_message(chat, text))

    def reply(self, chat: Chat, instead_of: int | None = None, *, past_limit: bool = False) -> None:
        """Asks the model for a reply. Given a reply's number, it makes another version of that reply."""
        self.added.emit(chat)
        self._turns.start(chat, instead_of, past_limit=past_limit)

    def send_queued(self, chat: Chat) -> None:
        async def send() -> None:
            chat.check_idle()
            await chat.say_next_queued()
            self.reply(chat)

        if not self._running and chat.options.queued:
            self._start(send())

    def attach(self, chat: Chat, attachments: list[Path | bytes]) -> None:
        """Each attachment is the path of a file, or the bytes of a pasted picture."""
        if self._running:
            names = ", ".join(_name_of(attachment) for attachment in attachments)
            self._composer.show_error(
                tr("Wait for the request that is under way, then attach these again: {names}.", names=names)
            )
        else:
            self._start(self._attach(chat, attachments))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        def on_done(_: object) -> None:
            self._running = None
            if self._tasks.is_alive:
                self.busy_changed.emit()

        self._running = self._tasks.start(work)
        self._running.add_done_callback(on_done)
        self.busy_changed.emit()

    async def _attach(self, chat: Chat, attachments: list[Path | bytes]) -> None:
        chat.check_idle()
        refusals: dict[str, str] = {}
        for attachment in attachments:
            try:
                if isinstance(attachment, Path):
                    await self._attachments.attach_file(chat, attachment)
                else:
                    await self._attachments.attach_data(chat, PASTED_PICTURE, attachment)
            except SlashdeskError as error:
                refusals[_name_of(attachment)] = str(error)
            else:
                self.added.emit(chat)
        if refusals:
            reasons = " ".join(dict.fromkeys(refusals.values()))
            if len(attachments) == 1:
                raise UserError(reasons)
            names = ", ".join(refusals)
            raise UserError(tr("These were not attached: {names}. {reasons}", names=names, reasons=reasons))

    async def _send_message(self, chat: Chat, text: str) -> None:
        original_id = chat.id  # A new chat gets its id with its first entry.
        line = self._composer.folds.unfold(text)
        await asyncio.to_thread(own_text_pieces, as_message(line))  # The transcript then finds a long text cut.
        message = await self._messages.add(chat, as_message(line))
        if message is None:
            return
        self._draft.replace_sent({original_id, chat.id}, text)
        if not chat.is_replying:
            self.reply(chat)
        if message == as_message(line):
            self._tasks.start(self._messages.remember_line(chat, line))

    async def _run_command(self, chat: Chat, text: str) -> None:
        composer = self._composer
        line = await self._catalogue.read(text)
        if line.command.kind == "builtin":
            line.checked_values()  # This raises if the arguments are wrong.
            self._draft.replace_sent({chat.id}, text)
            self.builtin_chosen.emit(Builtin(line.command.name))
            return
        if composer.editor.text == text and not text.startswith(line.command.word, line.start):
            # The user typed a short form of the command, so its full name is written out.
            composer.editor.apply(Edit(line.start, line.word_end, line.command.word), with_last=True)
            composer.dismiss_popup()
            text = composer.editor.text
        if line.missing and not line.problem:
            composer.open_form()
            raise UserError(tr("Fill in {argument}.", argument=line.missing[0].word))
        call = composer.call(line)
        original_id = chat.id
        chat.check_idle()
        composer.show_notice_if_slow(tr("Asking {server}…", server=self._catalogue.server(line.command.server).label))
        try:
            is_inserted = await self._commands.run(call, chat)
        finally:
            if self._tasks.is_alive:
                composer.show_notice("")
        if is_inserted:
            self._draft.replace_sent({original_id, chat.id}, text, left_after_running(line, text))
            self.added.emit(chat)
