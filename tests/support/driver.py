"""Works the real window as a user would: by keys, and by what is on screen."""

import asyncio
import sys
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer, QUrl
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from host_app.session.services import Services
from host_app.store.db.database import Database
from host_app.store.window_state import load_state
from host_app.system.paths import Paths
from host_app.ui.boot.event_loop import create_event_loop
from host_app.ui.boot.launch import create_window
from host_app.ui.boot.request_relay import RequestRelay
from host_app.ui.boot.startup import build_deferred_widgets
from host_app.ui.chat.text_forms import MessageEditor
from host_app.ui.dialogs.confirm import ConsentDialog
from host_app.ui.pages.form import Form
from host_app.ui.review.cards import PAGE
from host_app.ui.review.dialog import ReviewDialog
from host_app.ui.servers.page import ServersPage
from host_app.ui.servers.status import server_row
from host_app.ui.settings.page import SettingsPage
from tests.support.waiting import PATIENCE, wait


@contextmanager
def qt_as_asyncio():
    hooks = sys.get_asyncgen_hooks()
    try:
        yield create_event_loop(QApplication.instance(), already_running=True)
    finally:
        asyncio._set_running_loop(None)
        sys.set_asyncgen_hooks(*hooks)


def spin(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def until(condition, seconds=PATIENCE):
    return wait(condition, seconds, 0.004, spin)


def take_turn():
    """Runs all that asyncio has queued so far. One pass of Qt's loop may end before it gets to that."""
    passed = []
    asyncio.get_running_loop().call_soon(passed.append, True)
    wait(lambda: passed, pause=0, rest=spin)


def finish(work):
    task = asyncio.ensure_future(work)
    until(task.done)
    return task.result()


class Driver:
    def __init__(self, home, model=None, connect=True, before_loading=lambda driver: None):
        paths = Paths.inside(home.path)
        database, state = Database(paths.history), load_state(paths.window)
        self.window = create_window(paths, database, state)
        self.composer, self.editor = self.window.composer, self.window.composer.editor
        relay = RequestRelay(self.window)
        self.window.show()
        self.window.activateWindow()
        until(self.editor.hasFocus)
        before_loading(self)
        self.services = services = Services(paths, database)
        self.workspace = finish(build_deferred_widgets(self.window, services, state, model))
        relay.deliver_to(self.workspace)
        self.chat_services = self.workspace.chat_services
        self.chats = self.chat_services.chats
        self.pane, self.sidebar = self.workspace.pane, self.workspace.sidebar
        if connect:
            self.start()
            finish(services.catalogue.settled())

    def start(self):
        finish(self.workspace.resume())
        self.services.catalogue.start(elicit=self.workspace.consent.elicit)

    def close(self):
        if self.window:
            self.window.close_without_asking()
            finish(self.workspace.close())
            finish(self.services.close())
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            take_turn()
            self.window = None

    def type(self, text):
        for character in text:
            if character == "\n":
                self.press("Shift+Return")
            elif character.isascii():
                QTest.keyClicks(QApplication.focusWidget(), character)
            else:
                event = QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, character)
                QApplication.sendEvent(QApplication.focusWidget(), event)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))

    def enter(self, text):
        self.type(text)
        self.press("Return")

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.press("Ctrl+V")

    def click(self, button):
        assert button.isVisible()
        QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=button.rect().adjusted(6, 6, 0, 0).topLeft())

    @property
    def popup(self):
        return self.composer.suggester.popup

    @property
    def offered(self):
        rows = self.popup.list
        return [rows.row_at(number).text for number in range(rows.count)] if self.popup.isVisible() else []

    @property
    def notice(self):
        return self.composer.notice.text()

    @property
    def banner(self):
        return self.workspace.banner.label

    @property
    def shown(self):
        return self.pane.transcript.toPlainText()

    def link(self, label):
        """Follows the transcript's last link or button with this name."""

        def find():
            document = self.pane.transcript.document()
            found = document.find(label, document.characterCount() - 1, document.FindFlag.FindBackward)
            while not found.isNull() and not found.charFormat().anchorHref():
                found = document.find(label, found, document.FindFlag.FindBackward)
            return not found.isNull() and found.charFormat().anchorHref()

        self.pane.transcript.anchorClicked.emit(QUrl(until(find)))
        take_turn()

    def visible(self, kind):
        return [widget for widget in self.window.findChildren(kind) if widget.isVisible()]

    def find(self, kind):
        """Waits until a page, form or popover of this kind shows and takes an answer."""
        widget = until(lambda: self.visible(kind))[-1]
        until(lambda: self.window.isActiveWindow() and (not hasattr(widget, "arming") or widget.arming.is_armed))
        return widget

    def section(self, kind):
        """Opens a section of the settings."""
        self.press("Ctrl+,")
        return self.find(SettingsPage).show_section(kind)

    def servers_page(self):
        self.press("Ctrl+Shift+M")
        return self.find(ServersPage)

    def server_row(self, name):
        return server_row(self.services.catalogue.server(name))

    def menu(self):
        return until(QApplication.activePopupWidget)

    def dialogs(self, kind=QDialog):
        return self.visible(kind)

    def dialog(self, kind=QDialog):
        """Waits until it shows, has the keys, and takes an answer."""
        dialog = until(lambda: self.dialogs(kind))[-1]
        until(lambda: dialog.isActiveWindow() and (not isinstance(dialog, ConsentDialog) or dialog.arming.is_armed))
        if isinstance(dialog, ReviewDialog):
            until(lambda: len(dialog.cards) >= min(len(dialog.review.items), PAGE))
        return dialog

    def choose_file(self, path):
        chooser = self.dialog(QFileDialog)
        self.press("Ctrl+A")
        self.type(str(path))
        QTimer.singleShot(0, chooser.accept)
        self.idle()

    def review(self, line=""):
        self.enter(line)
        return self.dialog(ReviewDialog)

    def approve(self):
        self.press("Ctrl+Return")
        self.idle()

    def reject(self):
        self.press("Esc")
        self.idle()

    def say(self, message):
        self.enter(message)
        self.idle()

    def open_chat_of(self, entries):
        """Stores the entries as a new chat, and opens it."""
        chat = self.chats.open()

        async def fill():
            for entry in entries:
                await chat.append(entry)

        finish(fill())
        self.pane.open_chat(chat.id)

    def set_options(self, **changes):
        self.pane.chat.set_options(replace(self.pane.chat.options, **changes))

    def clear(self):
        self.press("Ctrl+A", "Backspace")

    def idle(self):
        """Waits until no request, dialog or reply is under way."""
        take_turn()
        # A dialog exists from before it shows until its answer has been acted on.
        until(lambda: not self.pane.is_busy and not self.window.findChild(QDialog) and self.window.isActiveWindow())
        until(lambda: all(form.main_button.isEnabled() for form in self.visible(Form)))
        until(lambda: all(editor.send_button.isEnabled() for editor in self.visible(MessageEditor)))
        until(lambda: not self.pane.is_busy)
        self.services.writer.flush()
        if self.pane.chat.entries:
            self.pane.transcript.draw()
