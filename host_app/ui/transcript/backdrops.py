"""Paints the rounded boxes behind code in a sentence and behind a prompt's arguments."""

from collections.abc import Iterator

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter, QTextBlock, QTextDocument, QTextFragment

from host_app.ui.transcript.styles import BACKDROP
from host_app.ui.widgets.painting import draw_box

_PADDING = 2


def paint_backdrops(painter: QPainter, document: QTextDocument, first: int, last: int) -> None:
    """Paints those in the blocks between two positions, in the document's coordinates."""
    block = document.findBlock(first)
    while block.isValid() and block.position() <= last:
        fragments = block.begin()
        while not fragments.atEnd():
            fragment = fragments.fragment()
            fragments += 1
            if ink := fragment.charFormat().stringProperty(BACKDROP):
                for rect in _line_rects(block, fragment):
                    draw_box(painter, rect.adjusted(-_PADDING, -_PADDING, _PADDING, _PADDING), ink, radius=4)
        block = block.next()


def _line_rects(block: QTextBlock, fragment: QTextFragment) -> Iterator[QRectF]:
    """Yields the fragment's extent in each line that it runs through."""
    layout = block.layout()
    bounds = block.document().documentLayout().blockBoundingRect(block)
    metrics = QFontMetricsF(fragment.charFormat().font())
    start = fragment.position() - block.position()
    end = start + fragment.length()
    while start < end and (line := layout.lineForTextPosition(start)).isValid():
        stop = min(end, line.textStart() + line.textLength())
        left, right = sorted(line.cursorToX(position)[0] for position in (start, stop))  # type: ignore[index]
        top = line.y() + line.ascent() - metrics.ascent()
        yield QRectF(left, top, right - left, metrics.height()).translated(bounds.topLeft())
        start = max(stop, start + 1)
