"""The main window: sidebar, conversation, and menus made from the built-in commands."""

import asyncio
import importlib

from PySide6.QtCore import QSize, QUrl, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMainWindow, QWidget

from host_app.commands.builtins import BUILTINS
from host_app.domain.conversation import Conversation, Typed
from host_app.session.desk import Desk
from host_app.store.files import make_folder
from host_app.ui.layout import frame, row
from host_app.ui.pane import Pane
from host_app.ui.sidebar import Sidebar
from host_app.ui.tasks import Tasks, answer

# Not needed for the first paint, and too slow to load at a key press.
_LOADED_BESIDE = ("host_app.safety.unicode_rules", "host_app.session.run", "markdown_it")
# PySide crashes if two threads make its types at once, so these load on the window's thread, one at a time.
_LOADED_BETWEEN = ("transcript.markdown", "transcript.view", "review.card", "review.consent", "composer.form")


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.sidebar, self.pane = Sidebar(), Pane(desk)
        self.commands: dict[str, QAction] = {}
        self._tasks = Tasks(self, self.pane.composer.complain)
        self.setCentralWidget(frame("page", row(self.sidebar, self.pane, gap=0, grow=self.pane)))
        self.setWindowTitle("Slashdesk")
        self.setMinimumSize(760, 520)
        self.resize(self.screen().availableSize().boundedTo(QSize(1180, 760)))
        self._add_menus()
        self.sidebar.new_chat.clicked.connect(self._new)
        self.sidebar.conversation_chosen.connect(self._open)
        self.sidebar.server_chosen.connect(self._servers)
        self.pane.builtin_chosen.connect(lambda name: self.commands[name].trigger())
        desk.directory.changed.connect(self._servers_changed)
        desk.chats.changed.connect(self._chats_changed)
        self.pane.composer.setFocus()

    def start(self) -> asyncio.Task[None]:
        """All that can wait until the window shows."""
        return self._tasks.start(self._start())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

    async def _start(self) -> None:
        self.desk.directory.start(elicit=lambda question: self.pane.consent.elicit(question))
        self._servers_changed()
        with self._tasks.reporting():
            self._chats_changed()
        with self._tasks.reporting():
            await asyncio.to_thread(lambda: self.desk.settings.current)
        self.pane.refresh_model()
        for module in _LOADED_BESIDE:
            await asyncio.to_thread(importlib.import_module, module)
        for module in _LOADED_BETWEEN:
            importlib.import_module(f"host_app.ui.{module}")
            await asyncio.sleep(0.01)

    def _add_menus(self) -> None:
        menus = {name: self.menuBar().addMenu(f"&{name}") for name in dict.fromkeys(b.menu for b in BUILTINS)}
        for builtin in BUILTINS:
            action = self.commands[builtin.name] = menus[builtin.menu].addAction(builtin.title)
            action.setShortcut(QKeySequence(builtin.shortcut))
            action.triggered.connect(lambda _=False, name=builtin.name: self._run(name))

    def _run(self, name: str) -> None:
        with self._tasks.reporting():
            getattr(self, f"_{name}")()

    def _new(self) -> None:
        self._open(None)

    def _copy(self) -> None:
        self.pane.copy(*self.pane.chat.entries)

    def _model(self) -> None:
        self._settings("Model")

    def _servers(self, name: str = "") -> None:
        from host_app.ui.settings.servers import ServersPage

        page = self._settings("Servers")
        if name and isinstance(page, ServersPage):
            page.choose(name)

    def _import(self) -> None:
        from host_app.ui.settings.servers import ServersPage

        if isinstance(page := self._settings("Servers"), ServersPage):
            page.adding["hosts"].click()

    def _settings(self, title: str = "Servers") -> QWidget:
        from host_app.ui.settings.dialog import SettingsDialog

        dialog = SettingsDialog(self, self.desk)
        self._tasks.start(answer(dialog))
        dialog.finished.connect(self.pane.refresh_model)
        return dialog.show_page(title)

    def _quit(self) -> None:
        self.close()

    def _form(self) -> None:
        self.pane.composer.toggle_form()

    def _save(self) -> None:
        from host_app.ui.save_prompt import SavePromptDialog

        composer = self.pane.composer
        said = (
            entry.text for entry in reversed(self.pane.chat.entries) if isinstance(entry, Typed) and not entry.by_host
        )
        dialog = SavePromptDialog(
            self, self.desk.paths.prompts, composer.folds.unfold(composer.editor.text) or next(said, "")
        )

        async def show() -> None:
            if await answer(dialog):
                composer.tell(f"Saved. Run it as /library:{dialog.saved_name}.")

        self._tasks.start(show())

    def _prompts(self) -> None:
        make_folder(folder := self.desk.paths.prompts)
        QDesktopServices.openUrl(QUrl.fromLocalFile(folder))
        self.pane.composer.tell(f"Your prompt files are in {folder}.")

    def _forget(self) -> None:
        self.desk.habits.forget()
        self.pane.composer.tell("Your earlier values and lines are forgotten.")

    def _help(self) -> None:
        from host_app.ui.help import HelpDialog

        self._tasks.start(answer(HelpDialog(self)))

    def _open(self, conversation: Conversation | None) -> None:
        with self._tasks.reporting():
            self.pane.show_chat(self.desk.chats.open(conversation))
            self._chats_changed()

    def _chats_changed(self) -> None:
        chat = self.pane.chat
        self.sidebar.show_conversations(self.desk.chats.conversations(), chat.id)
        self.setWindowTitle(f"{chat.title.replace('[*]', '[ * ]')} – Slashdesk" if chat.title else "Slashdesk")

    def _servers_changed(self) -> None:
        catalogue = self.desk.directory.catalogue
        self.sidebar.show_servers(list(catalogue.servers.values()))
        self.pane.show_alert(self.desk.directory.problem or "")
        self._tasks.start(asyncio.to_thread(catalogue.slash_index.prepare))
