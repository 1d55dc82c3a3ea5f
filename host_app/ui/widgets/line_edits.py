"""Fields for one line of text."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from host_app.ui.theme import ICON
from host_app.ui.widgets.icons import draw_icon
from host_app.ui.widgets.keys import ENTER
from host_app.ui.widgets.menus import edit_menu
from host_app.ui.widgets.row_list import RowList

_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_PageDown: 8, Qt.Key.Key_PageUp: -8}


class LineEdit(QLineEdit):
    """A field with the app's own context menu."""

    def __init__(self, text: str = "", placeholder: str = "") -> None:
        super().__init__(text)
        self.setPlaceholderText(placeholder)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        can_copy = self.hasSelectedText() and self.echoMode() == QLineEdit.EchoMode.Normal
        menu = edit_menu(self, can_undo=self.isUndoAvailable(), can_redo=self.isRedoAvailable(), can_copy=can_copy)
        menu.popup(event.globalPos())


class SearchField(LineEdit):
    """A field with a magnifying glass. Given a list of results, it lets Up and Down move that list's mark."""

    submitted = Signal()
    """The user pressed Enter in a field that has a list of results."""

    def __init__(self, name: str, results: RowList | None = None) -> None:
        super().__init__(placeholder=name)
        self._results = results
        self.setAccessibleName(name)
        self.setProperty("kind", "search")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _STEPS.get(Qt.Key(event.key()))
        if self._results and step:
            self._results.move_mark(step)
        elif self._results and event.key() in ENTER:
            self.submitted.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            draw_icon(painter, QRectF(0, 0, 34, self.height()), "search", "muted", ICON - 1)


class InlineEdit(LineEdit):
    """Covers a text while the user changes it. Enter or leaving the field saves, and Esc cancels."""

    closed_by_key = Signal()

    def __init__(self, parent: QWidget, area: QRect, name: str, text: str, save: Callable[[str], object]) -> None:
        super().__init__(text)
        self._original = text
        self._save = save
        self._is_closed = False
        self.setAccessibleName(name)
        self.setParent(parent)
        self.setGeometry(area)
        self.show()
        self.selectAll()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setText(self._original)
        elif event.key() not in ENTER:
            super().keyPressEvent(event)
            event.accept()  # Up and Down must not reach a list underneath.
            return
        self.finish()
        self.closed_by_key.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.finish()

    def finish(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        if self.text() != self._original:
            self._save(self.text())
        self.hide()
        self.deleteLater()
