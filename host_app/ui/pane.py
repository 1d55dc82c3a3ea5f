"""The open conversation: its header, transcript and composer, and what Enter does."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QStackedWidget, QWidget

from host_app.commands.catalogue import as_message, is_command
from host_app.commands.editing import Edit
from host_app.domain.conversation import Entry, Inserted, Reply, messages_of
from host_app.domain.errors import LineError
from host_app.domain.text import excerpt
from host_app.session.chat import Chat
from host_app.session.desk import Desk
from host_app.ui.composer.composer import Composer
from host_app.ui.layout import column, frame, row
from host_app.ui.plain import Button, Elided, Label
from host_app.ui.tasks import Tasks
from host_app.ui.theme import COLUMN
from host_app.ui.welcome import Welcome

if TYPE_CHECKING:
    from host_app.ui.review.consent import DialogConsent
    from host_app.ui.transcript.view import Transcript


class Pane(QWidget):
    builtin_chosen = Signal(str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.chat = desk.chats.open()
        self._desk = desk
        self._running: asyncio.Task[None] | None = None
        self._has_model = False
        self._disconnect: Callable[[], None] = self.chat.changed.connect(self._chat_changed)
        self.composer = Composer(desk)
        self.composer.setMaximumWidth(COLUMN)
        self._tasks = Tasks(self, self.composer.complain)
        self.title = Elided("New chat", "strong")
        self.model = Button("Model", lambda: self.builtin_chosen.emit("model"), "chip")
        self.alert = Label(kind="warning", wrap=True)
        self._banner = frame("banner", row(self.alert, margins=(20, 8, 20, 8)))
        self._banner.hide()
        self.welcome = Welcome()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        header = frame("header", row(self.title, self.model, margins=(20, 10, 20, 10), grow=self.title))
        below = row(0, self.composer, 0, gap=0, margins=(24, 6, 24, 20), grow=self.composer)
        below.insertStretch(0)
        below.addStretch()
        self.setLayout(column(header, self._banner, self._pages, below, gap=0, grow=self._pages))

        self.composer.submitted.connect(self.submit)
        self.composer.stopped.connect(self.stop)
        self.welcome.starter_chosen.connect(self._try_starter)
        self.welcome.connect_model.clicked.connect(lambda: self.builtin_chosen.emit("model"))

    @cached_property
    def transcript(self) -> "Transcript":
        from host_app.ui.transcript.view import Transcript

        view = Transcript()
        view.acted.connect(self._act)
        view.link_chosen.connect(self._open_link)
        self._pages.addWidget(view)
        return view

    @cached_property
    def consent(self) -> "DialogConsent":
        from host_app.ui.review.consent import DialogConsent

        return DialogConsent(self, self.composer.tell)

    @property
    def is_busy(self) -> bool:
        return self._running is not None or self.chat.is_replying

    def show_chat(self, chat: Chat) -> None:
        self._disconnect()
        self.chat, self._disconnect = chat, chat.changed.connect(self._chat_changed)
        self._pages.setCurrentWidget(self.welcome)
        self.refresh_model()
        self.composer.setFocus()

    def show_alert(self, text: str) -> None:
        self.alert.setText(text)
        self._banner.setVisible(bool(text))

    def refresh_model(self) -> None:
        endpoint = None
        with self._tasks.reporting():
            endpoint = self.chat.endpoint
        self._has_model = endpoint is not None
        self.model.relabel(f"{excerpt(endpoint.model, 40)} ▾" if endpoint else "Connect a model")
        self.welcome.connect_model.setVisible(not endpoint)
        self._chat_changed()

    def submit(self) -> None:
        if not self._running and self.composer.editor.text.strip():
            self.composer.hush()
            self.composer.tell("")
            self._running = self._tasks.start(self._submit(self.chat))
            self._running.add_done_callback(self._submitted)

    def stop(self) -> None:
        if self._running:
            self._running.cancel()
        else:
            self._tasks.start(self.chat.stop())

    def copy(self, *entries: Entry) -> None:
        """Exactly what a model would get. Roles are named where there is more than one message."""
        messages = [message for entry in entries for message in messages_of(entry) if message.text]
        texts = (f"[{m.role}]\n{m.text}" if len(messages) > 1 else m.text for m in messages)
        QGuiApplication.clipboard().setText("\n\n".join(texts))
        self.composer.tell("Copied." if messages else "There is nothing to copy yet.")

    async def _submit(self, chat: Chat) -> None:
        composer, text = self.composer, self.composer.editor.text
        if not is_command(text) and not composer.line:
            message = composer.folds.unfold(text)
            chat.say(as_message(message))
            composer.set_text("")
            self._desk.habits.note_line(message)
            self._scroll_to_end(chat)
            return
        composer.set_busy("Cancel")
        line = await self._desk.directory.read(text)
        if line.command.kind == "builtin":
            line.checked_values()
            composer.set_text("")
            self.builtin_chosen.emit(line.command.name)
            return
        if composer.editor.text == text:
            composer.editor.apply(Edit(line.start, line.word_end, line.command.word), with_last=True)
            composer.hush()
            text = composer.editor.text
        if line.missing and not line.problem:
            composer.open_form()
            raise LineError(f"Fill in {line.missing[0].word}.")
        call = composer.call(line)
        chat.check_idle()
        composer.tell(f"Asking {excerpt(line.command.server, 60)}…")
        from host_app.session.run import run_command

        try:
            is_inserted = await run_command(self._desk, self.consent, call, chat)
        finally:
            composer.tell("")
        if is_inserted and composer.editor.text == text and composer.line:
            composer.set_text((text[: line.start] + text[len(composer.line.text) :].lstrip(" ")).lstrip(), quietly=True)
            self._scroll_to_end(chat)

    def _submitted(self, _: object) -> None:
        self._running = None
        if self._tasks.is_alive:
            self._chat_changed()

    def _scroll_to_end(self, chat: Chat) -> None:
        if chat is self.chat:
            self.transcript.go_to_end()

    def _chat_changed(self) -> None:
        chat = self.chat
        self.title.setText(chat.title or "New chat")
        self.composer.set_busy("Cancel" if self._running else "Stop" if chat.is_replying else "")
        if not chat.entries:
            return
        view = self.transcript
        if self._pages.currentWidget() is not view or not view.outline:
            from host_app.ui.transcript.outline import Outline

            view.outline = None
            self._pages.setCurrentWidget(view)
            view.show_outline(Outline(chat, self._has_model))
        else:
            view.outline.has_model = self._has_model
            view.draw_soon()

    def _act(self, number: int, action: str) -> None:
        entry = self.chat.entries[number]
        with self._tasks.reporting():
            match action.split(":"), entry:
                case ["copy"], _:
                    self.copy(entry)
                case ["code", at], Reply():
                    from host_app.ui.transcript.splitting import code_from

                    QGuiApplication.clipboard().setText(code_from(entry.text, int(at)))
                    self.composer.tell("Copied the code.")
                case ["again"], Inserted():
                    self._run_again(entry)
                case ["retry"], _:
                    self.chat.check_idle()
                    self.chat.reply()
                case ["connect"], _:
                    self.builtin_chosen.emit("model")

    def _run_again(self, entry: Inserted) -> None:
        if not (found := self._desk.directory.catalogue.meanings(entry.word)):
            raise LineError(f"{entry.word} is not on offer now. Check that its server is running.")
        self.composer.setFocus()
        self.composer.set_call(found[0], dict(entry.arguments))

    def _open_link(self, address: str) -> None:
        from host_app.ui.links import open_link

        self._tasks.start(open_link(self, address))

    def _try_starter(self, word: str) -> None:
        self.composer.setFocus()
        self.composer.set_text(f"{word} ")
