"""The main window: sidebar, conversation, and menus made from the built-in commands."""

from __future__ import annotations

import importlib
import keyword
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Signal
from PySide6.QtGui import QAction, QCloseEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMainWindow

from host_app.commands.builtins import BUILTINS
from host_app.domain.errors import FileError
from host_app.domain.later import asyncio
from host_app.session.desk import Desk
from host_app.store.window_state import WindowState, save_state
from host_app.ui.layout import frame, order_by_position, row
from host_app.ui.pane import Pane
from host_app.ui.tasks import Tasks
from host_app.ui.theme import apply_theme

if TYPE_CHECKING:
    from host_app.ui.actions import Actions
    from host_app.ui.sidebar import Sidebar

# Not needed for the first paint, and too slow to load at a key press.
_LOADED_BESIDE = ("host_app.safety.unicode_rules", "host_app.session.run", "markdown_it")
# PySide crashes if two threads make its types at once, so these load on the window's thread, one at a time.
_LOADED_BETWEEN = (
    "transcript.markdown",
    "transcript.view",
    "review.card",
    "review.consent",
    "composer.form",
    "actions",
)
_ROLES = {"settings": QAction.MenuRole.PreferencesRole, "quit": QAction.MenuRole.QuitRole}


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, desk: Desk, state: WindowState) -> None:
        super().__init__()
        self.desk = desk
        self.is_closed = False
        self._side, self.pane = frame("sidebar", row()), Pane(desk)
        self._side.setFixedWidth(240)
        self.commands: dict[str, QAction] = {}
        self._theme, self.pane.zoom = state.theme, state.zoom
        self._tasks = Tasks(self, self.pane.composer.complain)
        self._page = frame("page", row(self._side, self.pane, gap=0, grow=self.pane))
        self.setCentralWidget(self._page)
        self.setWindowTitle("Slashdesk")
        self.setMinimumSize(self.screen().availableSize().boundedTo(QSize(760, 520)))
        if not self.restoreGeometry(QByteArray.fromBase64(state.geometry.encode())):
            self.resize(self.screen().availableSize().boundedTo(QSize(1180, 760)))
        self._add_menus()
        self.pane.builtin_chosen.connect(self.run)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_scheme)
        desk.directory.changed.connect(self._servers_changed)
        self.pane.focus_composer()

    @cached_property
    def sidebar(self) -> Sidebar:
        from host_app.ui.sidebar import Sidebar

        sidebar = Sidebar(self.desk.chats)
        sidebar.new_chat.clicked.connect(lambda: self.run("new"))
        sidebar.server_chosen.connect(lambda name: self.run("servers", name))
        sidebar.chats.chosen.connect(self.open_chat)
        sidebar.chats.export_asked.connect(lambda conversation: self.run("export", conversation))
        sidebar.chats.failed.connect(lambda text: self.pane.show_alert("history", text))
        sidebar.chats.left.connect(self.pane.focus_composer)
        self._side.layout().addWidget(sidebar)  # type: ignore[union-attr]
        return sidebar

    @cached_property
    def _actions(self) -> Actions:
        from host_app.ui.actions import Actions

        return Actions(self)

    def furnish(self) -> Iterator[object]:
        """Adds what the first paint went without, in steps between which a key can be taken."""
        yield self.pane.header, self.pane.welcome
        yield importlib.import_module("host_app.domain.conversation")
        yield self.desk.chats
        yield self.sidebar
        order_by_position(self._page)

    def start(self) -> asyncio.Task[None]:
        """All that can wait until the window shows."""
        self.desk.chats.changed.connect(self._chats_changed)
        self.desk.chats.failed.connect(self.pane.composer.complain)
        task = self._tasks.start(self._start())
        self.desk.directory.start(elicit=lambda question: self.pane.sending.consent.elicit(question), after=task)
        return task

    def run(self, name: str, *arguments: object) -> None:
        with self._tasks.reporting():
            if work := getattr(self._actions, name + "_" * keyword.iskeyword(name))(*arguments):
                self._tasks.start(work)

    def open_chat(
        self, conversation: int | None, entry: int | None = None, sought: str = "", *, is_first: bool = False
    ) -> None:
        with self._tasks.reporting():
            chat = self.desk.chats.open(conversation)
            number = chat.reveal(entry) if entry else None
            self.pane.show_chat(chat, is_first=is_first)
            self._chats_changed()
            self.sidebar.chats.refresh()
            if number is not None:
                self.pane.transcript.mark(sought)
                self.pane.transcript.show_match(number, sought, 1)

    def set_theme(self, theme: str) -> None:
        self._theme = theme
        apply_theme(theme)
        self.pane.restyle()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.pane.draft.flush()
        geometry = bytes(self.saveGeometry().toBase64().data()).decode()
        save_state(self.desk.paths.window, WindowState(geometry, self._theme, self.pane.zoom))
        self.is_closed = True
        self.closed.emit()

    async def _start(self) -> None:
        desk, pane = self.desk, self.pane
        self._servers_changed()
        unfinished = None
        try:
            unfinished = await asyncio.to_thread(desk.chats.unfinished)
        except FileError as error:
            pane.show_alert("history", str(error))
        with self._tasks.reporting():
            await asyncio.to_thread(lambda: desk.settings.current)
        if unfinished:
            await self._load_the_rest()
        if not pane.chat.nodes and not pane.is_busy:
            is_untouched = not pane.composer.editor.text
            self.open_chat(unfinished, is_first=True) if unfinished and is_untouched else pane.draft.show(
                None, is_first=True
            )
        pane.refresh_model()
        self.sidebar.chats.refresh()
        self.sidebar.chats.erase()
        await self._load_the_rest()
        pane.welcome.show_hosts(await asyncio.to_thread(desk.directory.other_hosts))

    async def _load_the_rest(self) -> None:
        for module in _LOADED_BESIDE:
            await asyncio.to_thread(importlib.import_module, module)
        for module in _LOADED_BETWEEN:
            importlib.import_module(f"host_app.ui.{module}")
            await asyncio.sleep(0.005)
        # PySide loads a whole family of types for each of the first two.
        for first_use in (
            self.style,
            self.sidebar.servers.verticalScrollBar().parentWidget,
            lambda: self.pane.composer.suggester.popup.sizeHint(),
        ):
            first_use()
            await asyncio.sleep(0.005)

    def _add_menus(self) -> None:
        menus = {name: self.menuBar().addMenu(f"&{name}") for name in dict.fromkeys(b.menu for b in BUILTINS)}
        for builtin in BUILTINS:
            if builtin.starts_group:
                menus[builtin.menu].addSeparator()
            action = self.commands[builtin.name] = menus[builtin.menu].addAction(builtin.title)
            action.setShortcuts([QKeySequence(keys) for keys in builtin.shortcut.split()])
            action.setMenuRole(_ROLES.get(builtin.name, QAction.MenuRole.NoRole))
            action.triggered.connect(lambda _=False, name=builtin.name: self.run(name))

    def _follow_scheme(self) -> None:
        self.set_theme(self._theme)

    def _chats_changed(self) -> None:
        if self._tasks.is_alive:
            title, self.sidebar.chats.current = self.pane.chat.title, self.pane.chat.id
            self.setWindowTitle(f"{title.replace('[*]', '[ * ]')} – Slashdesk" if title else "Slashdesk")

    def _servers_changed(self) -> None:
        if self._tasks.is_alive:
            catalogue = self.desk.directory.catalogue
            self.sidebar.show_servers(list(catalogue.servers.values()))
            self.pane.show_alert("servers", self.desk.directory.problem or "")
            self._tasks.start(asyncio.to_thread(catalogue.slash_index.prepare))
