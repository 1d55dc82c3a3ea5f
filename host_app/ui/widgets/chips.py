"""A row of small rounded labels."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from host_app.ui.theme import SMALL, colour, font
from host_app.ui.widgets.labels import tooltip
from host_app.ui.widgets.painting import draw_box

_GAP = 7
_HEIGHT = 23
_MIN_SHRUNK_WIDTH = 70


class Chip(NamedTuple):
    """A short fact, and the name of the theme colour for its text."""

    text: str
    colour: str


class Chips(QWidget):
    """Draws pairs of a text and a colour name in a row. If they do not fit, the widest ones are shortened.

    With `wraps`, they go on in further rows instead.
    """

    def __init__(self, *, wraps: bool = False) -> None:
        super().__init__()
        self.chips: Sequence[tuple[str, str]] = ()
        self._wraps = wraps
        self.setFixedHeight(_HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def set_chips(self, chips: Sequence[tuple[str, str]]) -> None:
        if chips != self.chips:
            self.chips = chips
            self.setAccessibleName(", ".join(text for text, _ in chips))
            self.setToolTip(tooltip("\n".join(text for text, _ in chips)))
            self._fit()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(font(SMALL))
            for (text, text_colour), rect in zip(self.chips, self._rects(), strict=True):
                draw_box(painter, rect, "panel", "line")
                painter.setPen(colour(text_colour))
                shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(rect.width()) - 14)
                painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, shown)

    def _fit(self) -> None:
        if self._wraps:
            self.setFixedHeight(int(max((rect.bottom() for rect in self._rects()), default=_HEIGHT)))

    def _rects(self) -> Iterator[QRectF]:
        metrics = QFontMetrics(font(SMALL))
        widths = [metrics.horizontalAdvance(text) + 17 for text, _ in self.chips]
        max_width = self.width() if self._wraps else self._widest_that_fits(widths)
        left = top = 0
        for width in widths:
            if self._wraps and left and left + width > self.width():
                left = 0
                top += _HEIGHT + 4
            yield QRectF(left, top, min(width, max_width), _HEIGHT)
            left += min(width, max_width) + _GAP

    def _widest_that_fits(self, widths: Sequence[int]) -> int:
        widest = max(widths, default=0)
        while widest > _MIN_SHRUNK_WIDTH and sum(min(width, widest) + _GAP for width in widths) > self.width():
            widest -= 5
        return widest
