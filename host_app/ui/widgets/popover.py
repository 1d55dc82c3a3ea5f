"""A panel that floats under a button until the user presses Esc or turns to something else."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from host_app.ui.widgets.layout import natural_height
from host_app.ui.widgets.painting import draw_shadow

_MARGIN = 8


class Popover(QWidget):
    """Covers the window invisibly to catch clicks, and holds `panel`. It deletes itself when it closes.

    It is a child widget and not a popup window, in which input methods and Wayland's placement are unreliable.
    """

    focus_released = Signal()
    """It closes while it has the keyboard focus, which now needs another place."""

    def __init__(self, anchor: QWidget, width: int) -> None:
        super().__init__(anchor.window())
        self.panel = QFrame(self)
        self.panel.setObjectName("popover")
        self._anchor = anchor
        self._width = width
        self._is_closed = False
        self.hide()

    @staticmethod
    def dismiss_all(window: QWidget) -> None:
        for popover in window.findChildren(Popover, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if popover.isVisible():
                popover.dismiss()

    def open(self, focus: QWidget) -> None:
        self.dismiss_all(self.window())
        self.place()
        self.raise_()
        self.show()
        self.place()  # Only a visible text knows its height.
        focus.setFocus()
        self.window().installEventFilter(self)
        self.panel.installEventFilter(self)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_moved)

    def dismiss(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            if (focus := self.window().focusWidget()) and self.isAncestorOf(focus):
                self.focus_released.emit()
            self.hide()
            self.deleteLater()

    def place(self) -> None:
        """Puts the panel under the anchor, with their right edges in line."""
        window = self.window()
        self.setGeometry(window.rect())
        corner = self._anchor.mapTo(window, QPoint(self._anchor.width(), self._anchor.height() + 4))
        width = min(self._width, window.width() - 2 * _MARGIN)
        self.panel.resize(width, self.panel.height())
        wanted = natural_height(self.panel)
        height = min(wanted, window.height() - corner.y() - _MARGIN)
        self.panel.setGeometry(max(_MARGIN, corner.x() - width), corner.y(), width, height)
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The panel follows the size of the window and of its own content, once Qt has laid them out."""
        if event.type() == (QEvent.Type.LayoutRequest if watched is self.panel else QEvent.Type.Resize):
            QTimer.singleShot(0, self, self.place)
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_shadow(painter, QRectF(self.panel.geometry()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.panel.geometry().contains(event.position().toPoint()):
            self.dismiss()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        else:
            super().keyPressEvent(event)

    def _focus_moved(self, _old: QWidget | None, new: QWidget | None) -> None:
        """A combo box's list, a menu and a dialog are windows of their own, and leave the popover open."""
        if new and new.window() is self.window() and not self.isAncestorOf(new):
            self.dismiss()
