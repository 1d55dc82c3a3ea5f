"""The transcript's surface: painting the drawn range, and following the mouse and the keyboard focus over it."""

from PySide6.QtCore import QEvent, QMimeData, QPoint, QRectF
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFocusEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QTextBrowser

from host_app.ui.theme import colour
from host_app.ui.transcript.copying import selected_text
from host_app.ui.transcript.document import TranscriptDocument
from host_app.ui.transcript.piece_writer import ACTION_PREFIX
from host_app.ui.transcript.run_icons import RunIcons
from host_app.ui.widgets.keys import is_tabbed_into
from host_app.ui.widgets.painting import draw_box


class Surface(QTextBrowser):
    """The base class of the transcript's widget, which sets `_drawn`.

    It paints the document itself, because Qt's own selection would cover the labels and buttons too.
    """

    _drawn: TranscriptDocument

    def __init__(self) -> None:
        super().__init__()
        self.icons = RunIcons(self.document())
        self._hovered_entry: int | None = None
        self._has_keyboard_focus = False
        self.selectionChanged.connect(self.viewport().update)

    def entry_under(self, point: QPoint) -> int | None:
        """Returns the number of the entry at a point of the viewport."""
        if point.y() + self.verticalScrollBar().value() > self.document().size().height():
            return None
        return self._drawn.entry_at(self.cursorForPosition(point).position())

    def selected_entry(self) -> int | None:
        """Returns the number of the entry in which the selection ends, or None if nothing is selected."""
        cursor = self.textCursor()
        return self._drawn.entry_at(cursor.selectionEnd()) if cursor.hasSelection() else None

    def selections(self) -> list[QTextCursor]:
        """Returns what is painted as selected."""
        cursor = self.textCursor()
        start, end = cursor.selectionStart(), cursor.selectionEnd()
        if start == end or self._has_focus_on_action():
            return []
        if self.document().findBlock(start).contains(end) or cursor.hasComplexSelection():
            return [cursor]
        parts = []
        for first, last in self._drawn.text_ranges(start, end):
            part = QTextCursor(self.document())
            part.setPosition(first)
            part.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
            parts.append(part)
        return parts

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        data.setText(selected_text(self.textCursor(), self._drawn))
        return data

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = event.position().toPoint()
        self._set_hover(self.entry_under(point), self.anchorAt(point))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._has_keyboard_focus = is_tabbed_into(event)
        self.update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._has_keyboard_focus = False
        self.update()

    def event(self, event: QEvent) -> bool:
        """Lines in the margins show that the chat has the keyboard focus."""
        is_handled = super().event(event)
        if event.type() == QEvent.Type.Paint and self._has_keyboard_focus:
            with QPainter(self) as painter:
                draw_box(painter, QRectF(self.viewport().geometry()).adjusted(-12, -8, 12, 8), "", "accent")
        return is_handled

    def leaveEvent(self, event: QEvent) -> None:
        self._set_hover(None, "")

    def paintEvent(self, event: QPaintEvent) -> None:
        self.icons.active_entries = {self._hovered_entry, self.selected_entry() if self.hasFocus() else None}
        first = self.cursorForPosition(QPoint(0, 0)).position()
        last = self.cursorForPosition(QPoint(0, self.viewport().height())).position()
        top = self.verticalScrollBar().value()
        context = QAbstractTextDocumentLayout.PaintContext()
        context.clip = QRectF(event.rect().translated(0, top))
        context.selections = self._painted_selections()
        with QPainter(self.viewport()) as painter:
            painter.translate(0, -top)
            self._drawn.paint_boxes(painter, first, last)
            self._drawn.paint_backdrops(painter, first, last)
            self._drawn.paint_bars(painter, first, last)
            self.document().documentLayout().draw(painter, context)
            if self.hasFocus() and self._has_focus_on_action():
                draw_box(painter, self._selection_rect().translated(0, top), "", "accent")

    def _set_hover(self, entry: int | None, target: str) -> None:
        if (entry, target) != (self._hovered_entry, self.icons.hovered_target):
            self._hovered_entry = entry
            self.icons.hovered_target = target
            self.viewport().update()

    def _has_focus_on_action(self) -> bool:
        """Qt gives a link the keyboard focus by selecting it."""
        cursor = self.textCursor()
        if not cursor.hasSelection():
            return False
        targets = set()
        for position in (cursor.selectionStart() + 1, cursor.selectionEnd()):
            cursor.setPosition(position)
            targets.add(cursor.charFormat().anchorHref())
        return len(targets) == 1 and targets.pop().startswith(ACTION_PREFIX)

    def _selection_rect(self) -> QRectF:
        start, end = self.textCursor(), self.textCursor()
        start.setPosition(start.selectionStart())
        end.setPosition(end.selectionEnd())
        return QRectF(self.cursorRect(start).united(self.cursorRect(end)))

    def _painted_selections(self) -> list[QAbstractTextDocumentLayout.Selection]:
        selected = QTextCharFormat()
        selected.setBackground(colour("selection"))
        highlights = self.extraSelections()
        parts = [(extra.cursor, extra.format) for extra in highlights]
        parts += [(cursor, selected) for cursor in self.selections()]
        painted = []
        for cursor, style in parts:
            selection = QAbstractTextDocumentLayout.Selection()
            selection.cursor = QTextCursor(cursor)
            selection.format = QTextCharFormat(style)
            painted.append(selection)
        return painted
