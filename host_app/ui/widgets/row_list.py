"""A list whose rows are painted on demand, so that its cost does not grow with its length."""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from PySide6 import QtGui  # Importing QTextCharFormat by name would build its enums before the first paint.
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QImage,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QTextLayout,
    QTextLine,
    QTextOption,
)
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from host_app.ui.theme import CODE, ICON, SMALL, colour, font
from host_app.ui.widgets.auto_height_edit import utf16_length
from host_app.ui.widgets.icons import draw_icon
from host_app.ui.widgets.labels import tooltip
from host_app.ui.widgets.painting import draw_box, fill

Index = QModelIndex | QPersistentModelIndex
_MAX_DRAWN_CHARACTERS = 300
_ROOT = QModelIndex()
_ONE_LINE = QTextOption()
_ONE_LINE.setWrapMode(QTextOption.WrapMode.NoWrap)
_ONE_LINE.setTextDirection(Qt.LayoutDirection.LeftToRight)


class Row(NamedTuple):
    """The content of one row. Colours are given by their names in the theme."""

    text: str
    detail: str = ""
    """Smaller text that follows the main text."""
    right: str = ""
    """Smaller text at the right edge."""
    marks: Sequence[Sequence[int]] = ((), ())
    """The offsets of the letters to highlight: first those in `text`, then those in `detail`."""
    mono: bool = False
    is_heading: bool = False
    dot: str = ""
    """The colour of a status dot before the text, if there is one."""
    right_ink: str = "muted"
    """The colour of `right`."""
    icon: QImage | None = None
    tip: str = ""
    elides_middle: bool = False
    """For names that differ at their end."""
    symbol: str = ""
    """The name of one of the app's icons, to draw before the text."""
    below: str = ""
    """Smaller text on a second line, for which the list needs taller rows."""
    below_marks: Sequence[int] = ()


def marks_of(word: str, text: str) -> Sequence[int]:
    """Returns the offsets of the letters of the word's first occurrence, in any case."""
    match = re.search(re.escape(word), text, re.IGNORECASE)
    return range(*match.span()) if match else ()


class _Model(QAbstractListModel):
    """Gives Qt the number of rows, their tooltips and their text for screen readers. `RowList` paints them."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.count = 0
        self.row_at: Callable[[int], Row] = lambda _: Row("")

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.AccessibleTextRole:
            row = self.row_at(index.row())
            return ", ".join(filter(None, (row.text, row.detail, row.right, row.below)))
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.row_at(index.row()).tip) or None
        return None


def _paint_row(painter: QPainter, rect: QRectF, row: Row) -> None:
    rect = rect.adjusted(10, 0, -10, 0)
    if row.is_heading and rect.height() > 40:  # A heading stays close to the rows that it names.
        rect.setTop(rect.bottom() - 30)
    if row.below:
        rect = QRectF(rect.left(), rect.center().y() - 19, rect.width(), 20)
    if row.symbol:
        draw_icon(painter, QRectF(rect.left(), rect.top(), ICON, rect.height()), row.symbol, "muted", ICON)
        rect.setLeft(rect.left() + ICON + 10)
    if row.dot:
        draw_box(painter, QRectF(rect.left(), rect.center().y() - 4.5, 9, 9), row.dot, radius=4.5)
        rect.setLeft(rect.left() + 17)
    if row.icon:
        painter.drawImage(QRectF(rect.left(), rect.center().y() - 8, 16, 16), row.icon)
        rect.setLeft(rect.left() + 22)
    if row.below:
        _draw_text(painter, rect.translated(0, 19), row.below, font(SMALL), "muted", row.below_marks)
    if row.right:
        width = min(QFontMetricsF(font(SMALL)).horizontalAdvance(row.right) + 1, rect.width() / 2)
        _draw_text(painter, rect.adjusted(rect.width() - width, 0, 0, 0), row.right, font(SMALL), row.right_ink)
        rect.setRight(rect.right() - width - 10)
    text_marks, detail_marks = row.marks
    text = row.text
    if row.elides_middle:
        text = QFontMetricsF(_main_font(row)).elidedText(text, Qt.TextElideMode.ElideMiddle, rect.width())
    text_width = _draw_text(painter, rect, text, _main_font(row), "muted" if row.is_heading else "text", text_marks)
    if row.detail:
        _draw_text(painter, rect.adjusted(text_width + 10, 0, 0, 0), row.detail, font(SMALL), "muted", detail_marks)


def _main_font(row: Row) -> QFont:
    if row.is_heading:
        return font(SMALL)
    return font(CODE, mono=True) if row.mono else font()


def _draw_text(
    painter: QPainter, rect: QRectF, text: str, text_font: QFont, text_colour: str, marks: Sequence[int] = ()
) -> float:
    """Draws one line, elided to fit, and returns its width."""
    layout, line = _laid_out(text[:_MAX_DRAWN_CHARACTERS], text_font, marks)
    if line.naturalTextWidth() > rect.width():
        text = QFontMetricsF(text_font).elidedText(
            text[:_MAX_DRAWN_CHARACTERS], Qt.TextElideMode.ElideRight, max(rect.width(), 0)
        )
        layout, line = _laid_out(text, text_font, marks)
    painter.setPen(colour(text_colour))
    layout.draw(painter, QPointF(rect.left(), int(rect.center().y() - line.height() / 2 + 0.5)))
    return line.naturalTextWidth()


def _laid_out(text: str, text_font: QFont, marks: Sequence[int]) -> tuple[QTextLayout, QTextLine]:
    layout = QTextLayout(text, text_font)
    layout.setTextOption(_ONE_LINE)
    layout.setCacheEnabled(True)  # Without the cache, Qt shapes the text a second time to draw it.
    if marks:
        layout.setFormats(_highlight_ranges(text, marks))
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    return layout, line


def _highlight_ranges(text: str, marks: Sequence[int]) -> list[QTextLayout.FormatRange]:
    """Returns one range for each run of adjacent marks, because Qt shapes and draws each range separately."""
    style = QtGui.QTextCharFormat()
    style.setFontWeight(QFont.Weight.Bold)
    style.setForeground(colour("accent"))
    ranges = []
    starts = [offset for offset in marks if offset - 1 not in marks]
    ends = [offset + 1 for offset in marks if offset + 1 not in marks]
    for start, end in zip(starts, ends, strict=True):
        format_range = QTextLayout.FormatRange()
        format_range.start = utf16_length(text[:start])
        format_range.length = utf16_length(text[start:end])
        format_range.format = style
        ranges.append(format_range)
    return ranges


class RowList(QTableView):
    """A list that asks a callback for its visible rows. It is a table, because a list view lays out every row."""

    chosen = Signal(int)
    mark_moved = Signal(int)

    def __init__(self, name: str, row_height: int = 30, mark_colour: str = "tint", background: str = "panel") -> None:
        super().__init__()
        self.marked = -1
        """The number of the highlighted row, or -1 if there is none."""
        self._background = background
        self._lights_hovered = False
        self.mark_colour = mark_colour
        self.row_height = row_height
        self._model = _Model(self)
        self.setModel(self._model)
        self.setViewport(QWidget())  # To wrap Qt's own viewport, PySide would load every widget class.
        self.setAccessibleName(name)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # Qt need not paint behind it.
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(row_height)
        self.clicked.connect(lambda index: self.chosen.emit(index.row()))

    @property
    def count(self) -> int:
        return self._model.count

    def row_at(self, number: int) -> Row:
        return self._model.row_at(number)

    def show_rows(self, count: int, row_at: Callable[[int], Row], marked: int = -1) -> None:
        self._model.beginResetModel()
        self._model.count = count
        self._model.row_at = row_at
        self._model.endResetModel()
        self.mark(marked)

    def mark(self, number: int) -> None:
        self.marked = number
        self.setCurrentIndex(self._model.index(number))
        self.viewport().update()

    def move_mark(self, step: int) -> None:
        """Moves the mark by about that many rows, past any heading. It stops at the ends of the list."""
        target = max(0, min(self.marked + step, self.count - 1))
        onwards = range(target, self.count) if step > 0 else range(target, -1, -1)
        back = range(target, -1, -1) if step > 0 else range(target, self.count)
        for number in chain(onwards, back):
            if 0 <= number < self.count and not self.row_at(number).is_heading:
                self.mark(number)
                self.mark_moved.emit(number)
                return

    def highlight_on_hover(self) -> None:
        self._lights_hovered = True
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.viewport().width()
        focused = self.currentIndex().row() if self.hasFocus() else -1
        hovered = -1
        if self._lights_hovered and self.viewport().underMouse():
            hovered = self.rowAt(self.viewport().mapFromGlobal(self.cursor().pos()).y())
        with QPainter(self.viewport()) as painter:
            fill(painter, self._background)
            for number in self._rows_in(event.rect()):
                row = self.row_at(number)
                rect = QRectF(0, self.rowViewportPosition(number), width, self.row_height)
                if number == hovered and not row.is_heading:
                    draw_box(painter, rect, "hover")
                if number in (self.marked, focused):
                    background = self.mark_colour if number == self.marked else ""
                    border = "accent" if number == focused else ""
                    draw_box(painter, rect, background, border)
                _paint_row(painter, rect, row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentIndex().isValid():
            self.chosen.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def _rows_in(self, area: QRect) -> range:
        first = self.rowAt(area.top())
        if first < 0:
            return range(0)
        last = self.rowAt(area.bottom())  # This is -1 if the area reaches below the last row.
        return range(first, self.count if last < 0 else last + 1)
