"""The open conversation: its header and transcript, and which chat the composer writes to."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from host_app.commands.builtins import Builtin
from host_app.commands.catalogue import is_command
from host_app.commands.syntax import word_end
from host_app.domain.conversation import Reply, Typed
from host_app.domain.endpoint import Endpoint
from host_app.domain.translation import tr, tr_in
from host_app.session.chat.chat import Chat
from host_app.session.chat.context import context_size
from host_app.session.chat.manager import ChatManager
from host_app.session.model_choices import ModelChoices
from host_app.session.tools.registry import ToolRegistry
from host_app.ui.chat.header import Header
from host_app.ui.chat.model_picker import ModelPicker
from host_app.ui.chat.queue import QueueStrip
from host_app.ui.chat.submit import Submitter
from host_app.ui.chat.welcome import Welcome
from host_app.ui.composer.composer import Composer
from host_app.ui.composer.draft_keeper import DraftKeeper
from host_app.ui.links import open_link
from host_app.ui.tasks import Tasks, connect_while_alive
from host_app.ui.transcript.context_menu import open_context_menu
from host_app.ui.transcript.find import FindBar
from host_app.ui.transcript.matches import Direction
from host_app.ui.transcript.pieces.own_text import own_text_pieces
from host_app.ui.transcript.view import Transcript
from host_app.ui.widgets.layout import column
from host_app.ui.widgets.popover import Popover

_LONG_ENTRY_TOKENS = 100_000
_MAX_PRELOADED = 10


def _unread_long_entries(chat: Chat) -> list[int]:
    """Returns the ids of the latest entries that would freeze the window if they were read as they are drawn."""
    long_entries = {node.id for node in chat.nodes.values() if node.tokens > _LONG_ENTRY_TOKENS}
    if not long_entries:
        return []
    shown = sorted(long_entries.intersection(chat.entries.ids))[-_MAX_PRELOADED:]
    return [key for key in shown if key not in chat.entries.cache]


class ChatPane(QWidget):
    """Shows one chat at a time, above the window's composer."""

    builtin_chosen = Signal(Builtin)
    chat_changed = Signal()
    """Another chat was opened, or the open one has changed."""

    def __init__(
        self,
        composer: Composer,
        draft: DraftKeeper,
        submitter: Submitter,
        chats: ChatManager,
        models: ModelChoices,
        tools: ToolRegistry,
    ) -> None:
        super().__init__()
        self.composer = composer
        self._draft = draft
        self._submitter = submitter
        self._chats = chats
        self._models = models
        self._tools = tools
        self._endpoint: Endpoint | None = None
        self._has_choices = False
        self._was_replying = False
        self._opening: asyncio.Task[None] | None = None
        self._tasks = Tasks(self, composer.show_error)
        self._disconnects: list[Callable[[], None]] = []
        self.chat = chats.open()
        self._listen_to_chat()

        self.header = Header()
        """The navigator shows it in the window's top bar."""
        self.welcome = Welcome()
        self.transcript = Transcript()
        self.find_bar = FindBar(self.transcript)
        self.find_bar.hide()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.transcript)
        self.queue = QueueStrip()
        self.setLayout(column(self.find_bar, self._pages, self.queue, gap=0, grow=self._pages))

        self.queue.send_asked.connect(lambda: submitter.send_queued(self.chat))
        self.queue.edit_asked.connect(self._edit_queued)
        self.queue.remove_asked.connect(lambda text: self.chat.dequeue(text))
        connect_while_alive(models.changed, self, self.refresh_model)
        self.header.builtin_chosen.connect(self.builtin_chosen)
        self.welcome.starter_chosen.connect(self.start_prompt)
        self.welcome.builtin_chosen.connect(self.builtin_chosen)
        self.transcript.link_chosen.connect(lambda address: self._tasks.start(open_link(self, address)))
        self.transcript.key_forwarded.connect(self._pass_key_to_composer)
        self.transcript.copy_all_requested.connect(lambda: self.builtin_chosen.emit(Builtin.COPY))
        self.transcript.customContextMenuRequested.connect(partial(open_context_menu, self.transcript))
        self.find_bar.dismissed.connect(self.focus_composer)
        composer.stopped.connect(self.stop)
        composer.stopped.connect(self._end_highlight)
        composer.editor.textChanged.connect(self._end_highlight)
        self.transcript.acted.connect(self._end_highlight)
        composer.paged.connect(self._scroll_pages)
        submitter.busy_changed.connect(self._refresh)
        submitter.added.connect(self._scroll_to_end)

    @property
    def is_busy(self) -> bool:
        return self._submitter.is_busy or self.chat.is_replying

    def open_chat(self, conversation: int | None, entry: int | None = None, sought: str = "") -> None:
        """Opens the conversation, or a new chat for None. Given an entry's id, it highlights `sought` there."""
        if self._opening:
            self._opening.cancel()
        with self._tasks.reporting():
            chat = self._chats.open(conversation)
            number = chat.reveal(entry) if entry else None
            if long_entries := _unread_long_entries(chat):
                self._opening = self._tasks.start(self._show_after_reading(chat, long_entries, number, sought))
            else:
                self._show_chat(chat, number, sought)

    def focus_composer(self) -> None:
        self.composer.editor.setFocus()

    def refresh_model(self) -> None:
        endpoint: Endpoint | None = None
        choices: Sequence[Endpoint] = ()
        with self._tasks.reporting():
            # The chat's model counts only if the list of models could be read too.
            chat_model = self._models.for_chat(self.chat)
            choices = self._models.connected()
            endpoint = chat_model
        self._endpoint = endpoint
        self._has_choices = bool(choices)
        self.welcome.show_model(endpoint)
        self._refresh()

    def refresh_tools(self) -> None:
        if self.chat.options.tools:
            self._tasks.start(self._show_usage())

    def use_model(self, endpoint: Endpoint) -> None:
        self.chat.set_model(endpoint)
        self.refresh_model()

    def pick_model(self, then: Callable[[], None] = lambda: None) -> None:
        """Opens the picker, and calls `then` if the user chooses a model in it."""
        if not self._endpoint and not self._has_choices:
            self.builtin_chosen.emit(Builtin.MODEL)
            return

        def use(endpoint: Endpoint) -> None:
            self.use_model(endpoint)
            with self._tasks.reporting():
                then()

        picker = ModelPicker(self.header.model, self._models, self._endpoint, self.chat.options.tuning)
        picker.model_chosen.connect(use)
        picker.tuning.changed.connect(self.chat.set_tuning)
        picker.builtin_chosen.connect(self.builtin_chosen)
        picker.focus_released.connect(self.focus_composer)
        picker.open(focus=picker.search)

    def start_prompt(self, word: str) -> None:
        """Puts a prompt in the composer. What the user has typed becomes its first argument."""
        self.focus_composer()
        text = self.composer.editor.text
        if not is_command(text):
            self.composer.set_text(f"{word} {text}")
        elif text[word_end(text) :].strip():
            self.composer.show_notice(tr("Run or clear the command in the composer first."))
        else:
            self.composer.set_text(f"{word} ")

    def stop(self) -> None:
        if self._submitter.is_busy:
            self._submitter.cancel()
        else:
            self._tasks.start(self.chat.stop())

    async def _show_after_reading(self, chat: Chat, ids: list[int], number: int | None, sought: str) -> None:
        for entry in await chat.entries.preload(ids):
            if isinstance(entry, Typed):
                await asyncio.to_thread(own_text_pieces, entry.text)
        if not chat.is_deleted:
            self._show_chat(chat, number, sought)

    def _show_chat(self, chat: Chat, number: int | None, sought: str) -> None:
        Popover.dismiss_all(self.composer.window())
        self.chat = chat
        self._was_replying = False
        self._listen_to_chat()
        self._draft.show(chat.id)
        self.find_bar.dismiss()
        self._pages.setCurrentWidget(self.welcome)
        self.refresh_model()
        self.focus_composer()
        if number is not None:
            self.transcript.highlight(sought)
            self.transcript.show_match(number, sought, Direction.FORWARD)

    def _listen_to_chat(self) -> None:
        for disconnect in self._disconnects:
            disconnect()
        self._disconnects = [
            self.chat.changed.connect(self._refresh),
            self.chat.streamed.connect(lambda: self.transcript.draw_soon()),
        ]

    def _refresh(self) -> None:
        chat = self.chat
        if not self._tasks.is_alive:
            return
        self.header.title.setText(chat.title or tr_in("title of an empty chat", "New chat"))
        self.header.show_model(self._endpoint, chat.options.effort, has_choices=self._has_choices)
        self.header.show_system_prompt(is_set=bool(chat.options.system))
        self.queue.show_queue(chat.options.queued, is_replying=chat.is_replying)
        self.composer.set_busy(self._busy_label(), queues=chat.is_replying)
        # A provider is asked what its models can do once it has been used, so that start-up contacts nobody.
        has_replied = (
            self._was_replying and not chat.is_replying and any(isinstance(entry, Reply) for entry in chat.entries[-1:])
        )
        if has_replied and self._endpoint:
            self._tasks.start(self._models.renew(self._endpoint))
        self._was_replying = chat.is_replying
        self._draft.belongs_to(chat.id)
        self._tasks.start(self._show_usage())
        self.chat_changed.emit()
        if not chat.nodes:
            return
        view = self.transcript
        if self._pages.currentWidget() is not view or not view.outline:
            view.outline = None  # Otherwise showing the widget would draw the previous chat.
            self._pages.setCurrentWidget(view)
            view.show_chat(chat, has_model=self._endpoint is not None)
        else:
            view.outline.has_model = self._endpoint is not None
            view.draw_soon()

    def _busy_label(self) -> str:
        """Returns the text of the button that ends the work under way, or an empty text if there is no such work."""
        if self._submitter.is_busy:
            return tr("Cancel")
        return tr("Stop") if self.chat.is_replying else ""

    async def _show_usage(self) -> None:
        chat = self.chat
        tools = await self._tools.offered_in(chat)
        if chat is self.chat:
            tokens = context_size(chat, sum(tool.tokens for tool in tools))
            self.header.show_usage(tokens, self._endpoint.context if self._endpoint else 0, len(tools))

    def _end_highlight(self) -> None:
        """A match that the Search page led to has no find bar to close, so it stays marked until the user goes on."""
        if self.transcript.extraSelections() and not self.find_bar.isVisible():
            self.transcript.highlight("")

    def _edit_queued(self, text: str) -> None:
        """Moves the message back into the composer, before what has been typed there."""
        composer = self.composer
        line = f"/{text}" if text.startswith("/") else text
        composer.set_text("\n".join(filter(None, (composer.folds.fold(line), composer.editor.text))), quietly=True)
        self._draft.save()
        self.chat.dequeue(text)
        self.focus_composer()

    def _scroll_to_end(self, chat: Chat) -> None:
        if chat is self.chat and chat.nodes:
            self.transcript.go_to_end()

    def _pass_key_to_composer(self, event: QKeyEvent) -> None:
        self.focus_composer()
        self.composer.editor.event(event)

    def _scroll_pages(self, pages: int) -> None:
        if self.chat.nodes:
            bar = self.transcript.verticalScrollBar()
            bar.setValue(bar.value() + pages * (bar.pageStep() - 40))
