"""The list that floats beside the text being typed. It never takes the focus."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from host_app.domain.translation import tr
from host_app.ui.theme import RADIUS, SMALL, font
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import column, frame, row
from host_app.ui.widgets.painting import draw_box, draw_shadow, fill
from host_app.ui.widgets.row_list import Row, RowList

_SHADOW = 8
_MARGIN = _SHADOW + 6
_GAP = 3
_MAX_ROWS = 8


class _Background(QWidget):
    """An opaque background, so that Qt does not repaint the widgets behind the popup after each key."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            fill(painter, "raised")


class Popup(QWidget):
    """Shows the suggestions. It is a child widget and not a window, so no window manager delays its painting."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.hide()
        self.heading = Label(kind="strong")
        self.about = ElidedLabel(kind="muted")
        self.heading.setFont(font(SMALL))
        self.list = RowList(tr("Suggestions"), row_height=29, background="raised")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.usage = ElidedLabel()
        self.description = Label(kind="muted")
        self.description.setWordWrap(True)  # `wrap` would also make it selectable, and paint it twice per key.
        self.description.setMinimumWidth(1)
        self.usage.setFont(font(SMALL, mono=True))
        self.description.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.description.setFixedHeight(3 * 15 + 2)  # This fits three lines.
        self.status = ElidedLabel(kind="muted")
        self.hint = Label(kind="muted")
        self._head = frame("", row(self.heading, self.about, gap=0, margins=(10, 4, 10, 2), grow=self.about))
        self._detail = frame("footer", column(self.usage, self.description, gap=3, margins=(10, 7, 10, 0)))
        self._foot = frame("footer", row(self.status, self.hint, margins=(10, 6, 10, 3), grow=self.status))
        background = _Background()
        background.setLayout(column(self._head, self.list, self._detail, self._foot, gap=_GAP))
        self.setLayout(column(background, margins=_MARGIN))
        for part in (self._head, self._detail, self._foot):  # Measuring them at each key would cost half a millisecond.
            part.setFixedHeight(part.sizeHint().height())

    def show_rows(self, count: int, row_at: Callable[[int], Row], marked: int, *, with_detail: bool) -> None:
        """With `with_detail`, the marked command's details are shown below the list, in place of the heading."""
        self._head.setVisible(not with_detail)
        self._detail.setVisible(with_detail and count > 0)
        self.list.setVisible(count > 0)
        self.list.show_rows(count, row_at, marked)

    def open_beside(self, anchor: QWidget, left: int, width: int) -> None:
        """Opens above the anchor, or below it if there is more room there. `left` is relative to the anchor."""
        window = self.window()
        corner = anchor.mapTo(window, QPoint(0, 0))
        room_above = corner.y()
        room_below = window.height() - corner.y() - anchor.height()
        parts = [part for part in (self._head, self._detail, self._foot) if part.isVisibleTo(self)]
        height_without_list = sum(part.height() + _GAP for part in parts) + 2 * _MARGIN
        rows_that_fit = (max(room_above, room_below) - height_without_list) // self.list.row_height
        list_height = min(self.list.count, _MAX_ROWS, max(1, rows_that_fit)) * self.list.row_height
        self.list.setFixedHeight(list_height)
        width = min(width, anchor.width())
        height = height_without_list + list_height
        x = corner.x() + max(0, min(left, anchor.width() - width))
        opens_above = height <= room_above or room_above > room_below
        y = corner.y() - height + 2 if opens_above else corner.y() + anchor.height() - 4
        self.setGeometry(x - _SHADOW, y, width + 2 * _SHADOW, height)
        if not self.isVisible():
            self.raise_()
            self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRectF(self.rect()).adjusted(_SHADOW, _SHADOW, -_SHADOW, -_SHADOW)
        with QPainter(self) as painter:
            draw_shadow(painter, box)
            draw_box(painter, box, "raised", "line", RADIUS)
