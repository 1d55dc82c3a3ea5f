"""The main window's frame: its shortcuts, its composer, and the places where the other parts go."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from host_app.commands.builtins import BUILTINS, Builtin, BuiltinInfo
from host_app.commands.catalogue import Catalogue
from host_app.domain.translation import tr
from host_app.store.db.recent_input import RecentInput
from host_app.store.window_state import WindowState
from host_app.ui.composer.composer import Composer
from host_app.ui.composer.editor import attachments_in, has_attachments
from host_app.ui.theme import COLUMN, style_sheet
from host_app.ui.widgets.buttons import without_mnemonics
from host_app.ui.widgets.layout import centred, column, frame, order_by_position, row

_SIDEBAR_WIDTH = 240
_WINDOW_FRAME = QSize(8, 40)
_NARROW = 900
"""In a narrower window, the sidebar is hidden until the user asks for it."""


class Window(QMainWindow):
    """The main window. It appears before the rest of the app has loaded, so it only signals what the user asks for."""

    builtin_chosen = Signal(Builtin)
    attached = Signal(object)
    """It carries a list of what was dropped or pasted: the paths of files, or the bytes of a picture."""
    activated = Signal()
    resized = Signal()
    sidebar_toggled = Signal()
    closed = Signal()

    def __init__(self, catalogue: Catalogue, recent_input: RecentInput, state: WindowState) -> None:
        super().__init__()
        self.setStyleSheet(style_sheet())
        self.wants_sidebar = state.shows_sidebar
        """The user's choice for a wide window."""
        self._is_narrow = False
        self.is_closed = False
        self.may_close: Callable[[], bool] = lambda: True
        self.composer = Composer(self, catalogue, recent_input)
        self.composer.editor.attached.connect(self.attached)

        self._sidebar_layout = row()
        self._conversation_layout = column()
        self.sidebar_frame = frame("sidebar", self._sidebar_layout)
        self.sidebar_frame.setFixedWidth(_SIDEBAR_WIDTH)
        above_composer = frame("", self._conversation_layout)
        composer_row = centred(self.composer, COLUMN, margins=(24, 6, 24, 18))
        self.chat_page = frame("", column(above_composer, composer_row, gap=0, grow=above_composer))
        self._main = column(self.chat_page, gap=0, grow=self.chat_page)
        self._content = frame("page", row(self.sidebar_frame, self._main, gap=0, grow=self._main))
        self.setCentralWidget(self._content)
        self.sidebar_frame.setVisible(self.wants_sidebar)
        self.setAcceptDrops(True)

        self.show_title("")
        room = self.screen().availableSize() - _WINDOW_FRAME
        self.setMinimumSize(room.boundedTo(QSize(760, 520)))
        if not self.restoreGeometry(QByteArray.fromBase64(state.geometry.encode())):
            self.resize(room.boundedTo(QSize(1180, 760)))
        self.builtin_actions = {builtin.name: self._add_action(builtin) for builtin in BUILTINS}
        self.composer.editor.setFocus()

    def add_sidebar(self, sidebar: QWidget) -> None:
        self._sidebar_layout.addWidget(sidebar)
        order_by_position(self._content)

    def add_conversation(self, pane: QWidget) -> None:
        self._conversation_layout.addWidget(pane)

    def add_above_pages(self, *strips: QWidget) -> None:
        for position, strip in enumerate(strips):
            self._main.insertWidget(position, strip)

    def add_page(self, page: QWidget) -> None:
        """The page takes the place of `chat_page` when it is shown and that is hidden."""
        self._main.addWidget(page, 1)
        order_by_position(self._content)

    def toggle_sidebar(self) -> None:
        is_shown = self.sidebar_frame.isHidden()
        if not self._is_narrow:
            self.wants_sidebar = is_shown
        self._show_sidebar(is_shown)

    def hide_sidebar_if_narrow(self) -> None:
        if self._is_narrow:
            self._show_sidebar(False)

    def show_title(self, chat_title: str) -> None:
        # Qt reads [*] as a placeholder for its unsaved-changes marker.
        title = chat_title.replace("[*]", "[ * ]")
        self.setWindowTitle(tr("{title} – Slashdesk", title=title) if title else "Slashdesk")

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()

    def saved_geometry(self) -> str:
        return bytes(self.saveGeometry().toBase64().data()).decode()

    def close_without_asking(self) -> None:
        self.may_close = lambda: True
        self.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.activated.emit()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.is_closed:
            return
        if self.may_close():
            self.is_closed = True
            self.closed.emit()
        else:
            event.ignore()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(has_attachments(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.attached.emit(attachments_in(event.mimeData()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_narrow = self.width() < _NARROW
        if is_narrow != self._is_narrow:
            self._is_narrow = is_narrow
            self._show_sidebar(self.wants_sidebar and not is_narrow)
        self.resized.emit()

    def _show_sidebar(self, is_shown: bool) -> None:
        self.sidebar_frame.setVisible(is_shown)
        self.sidebar_toggled.emit()

    def _add_action(self, builtin: BuiltinInfo) -> QAction:
        action = QAction(without_mnemonics(builtin.title), self)
        action.setShortcuts([QKeySequence(keys) for keys in builtin.shortcut.split()])
        action.triggered.connect(lambda: self.builtin_chosen.emit(builtin.name))
        self.addAction(action)
        return action
