"""Shows formulas in the document. The worker process typesets them, and until then they show as their source."""

import asyncio
import math
import re
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from cachetools import LRUCache
from PySide6.QtCore import QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QPainter,
    QPixmap,
    QPixmapCache,
    QPyTextObject,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    qGray,
)
from PySide6.QtSvg import QSvgRenderer

from host_app.domain import limits
from host_app.safety.hidden import visible
from host_app.system.typesetting import Typeset, Typesetter
from host_app.ui.tasks import Tasks
from host_app.ui.transcript.markdown.blocks import Span
from host_app.ui.transcript.styles import spoken_only

SOURCE = QTextFormat.Property.UserProperty.value + 10
"""The property of a drawn formula that holds its source."""
IS_SPOKEN_ONLY = QTextFormat.Property.UserProperty.value + 11
"""The property of the invisible copy of the source that follows a formula, for screen readers and for finding."""
_SVG = QTextFormat.Property.UserProperty.value + 12
_BOX = QTextFormat.Property.UserProperty.value + 13
_DRAWN = QTextFormat.Property.UserProperty.value + 14
_PICTURE_NAME = QTextFormat.Property.UserProperty.value + 15
_OBJECT_TYPE = QTextFormat.ObjectTypes.UserObject.value + 1

WAIT_SECONDS = 0.008
"""How long one frame waits for the worker, which needs about 1 ms a formula. What comes later costs a second frame."""
_SCALE = 1.12
"""The formulas' font has smaller letters than the text's."""
_SMALLEST_SHARE = 0.6
"""A wide formula is shrunk to fit. If it would be smaller than this, its source is more readable."""
_COLOUR = re.compile(r'(?:(?<=fill=")|(?<=stroke=")|(?<=color="))(?!none|transparent)[^"]+')
_DARK_GRAY = 90
_LIGHTENED = 0.72
_CACHED_BYTES = 4 * limits.MIB

_Key = tuple[str, bool]
"""A formula's TeX, and whether it is set in display style."""


class Formulas(QPyTextObject):
    """Writes formulas into one document, and paints them there from pictures made for the zoom and screen."""

    def __init__(self, document: QTextDocument, tasks: Tasks, on_typeset: Callable[[], None]) -> None:
        super().__init__(document)
        self.misses = 0
        """It grows with each formula that was written as its source because it is not typeset yet."""
        self._tasks = tasks
        self._on_typeset = on_typeset
        self._typesetter = Typesetter()
        self._typeset: LRUCache[_Key, Typeset | None] = LRUCache(_CACHED_BYTES, getsizeof=_size_of)
        self._waiting: dict[_Key, None] = {}
        self._is_working = False
        self._deadline: float | None = None
        document.documentLayout().registerHandler(_OBJECT_TYPE, self)

    def write(self, cursor: QTextCursor, formula: Span, style: QTextCharFormat, room: float) -> bool:
        """Returns False, and writes nothing, if the formula has to be shown as its source."""
        typeset = self._get((formula.tex, formula.is_display_formula))
        if not typeset:
            return False
        full_size = style.font().pixelSize() * _SCALE
        size = min(full_size, (room - 4) / typeset.width)
        if size < full_size * _SMALLEST_SHARE:
            return False
        drawn = QTextCharFormat(style)
        drawn.setObjectType(_OBJECT_TYPE)
        drawn.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
        # Qt centres such an object a quarter of the x-height above the baseline, so the box is padded around that.
        middle = QFontMetricsF(style.font()).xHeight() / 4
        above = typeset.ascent * size - middle
        # The baseline lies on a whole pixel of the picture, so that it is rounded as the text's is.
        half_height = math.ceil(max(above, typeset.descent * size + middle) + middle) - middle
        drawn.setProperty(_BOX, QSizeF(typeset.width * size + 2, 2 * half_height))
        height = (typeset.ascent + typeset.descent) * size
        drawn.setProperty(_DRAWN, QRectF(1, half_height - above, typeset.width * size, height))
        drawn.setProperty(_SVG, typeset.svg)
        drawn.setProperty(_PICTURE_NAME, f"formula {size} {style.foreground().color().name()} {formula.text}")
        drawn.setProperty(SOURCE, formula.text)
        cursor.insertText("\ufffc", drawn)
        cursor.insertText(" ".join(visible(formula.text).split()), spoken_only(style, IS_SPOKEN_ONLY))
        return True

    async def close(self) -> None:
        self._waiting.clear()
        await self._typesetter.close()

    def intrinsicSize(self, document: QTextDocument, position: int, text_format: QTextFormat) -> QSizeF:
        return QSizeF(text_format.property(_BOX))

    def drawObject(
        self, painter: QPainter, rect: QRectF | QRect, document: QTextDocument, position: int, text_format: QTextFormat
    ) -> None:
        ratio = painter.device().devicePixelRatioF()
        name = f"{ratio} {text_format.stringProperty(_PICTURE_NAME)}"
        picture = QPixmap()
        if not QPixmapCache.find(name, picture):
            picture = _picture_of(text_format, ratio)
            QPixmapCache.insert(name, picture)
        painter.drawPixmap(rect.topLeft(), picture)

    def _get(self, key: _Key) -> Typeset | None:
        if key in self._typeset:
            return self._typeset[key]
        if not self._is_working:
            job = self._typesetter.submit(key[0], is_display=key[1])
            with suppress(TimeoutError):
                self._typeset[key] = job.result(self._seconds_left_to_wait())
                return self._typeset[key]
            self._is_working = True
            self._tasks.start(self._work(key, job))
        self.misses += 1
        self._waiting[key] = None
        return None

    def _seconds_left_to_wait(self) -> float:
        """All the formulas that are written before the event loop runs again share one deadline."""
        if self._deadline is None:
            self._deadline = time.monotonic() + WAIT_SECONDS
            asyncio.get_running_loop().call_soon(self._clear_deadline)
        return max(0, self._deadline - time.monotonic())

    def _clear_deadline(self) -> None:
        self._deadline = None

    async def _work(self, key: _Key, job: Future[Typeset | None]) -> None:
        """After the job under way, the latest formula goes first, since the user may have scrolled past the others."""
        try:
            while True:
                self._typeset[key] = await asyncio.wrap_future(job)
                self._waiting.pop(key, None)
                self._on_typeset()
                if not self._waiting:
                    return
                key = next(reversed(self._waiting))
                job = self._typesetter.submit(key[0], is_display=key[1])
        finally:
            self._is_working = False


def _picture_of(drawn: QTextFormat, pixel_ratio: float) -> QPixmap:
    """Filling the outlines takes several times as long as copying a picture, and a reply repaints as it streams."""
    size = drawn.property(_BOX) * pixel_ratio
    picture = QPixmap(math.ceil(size.width()), math.ceil(size.height()))
    picture.setDevicePixelRatio(pixel_ratio)
    picture.fill(Qt.GlobalColor.transparent)
    ink = drawn.foreground().color()
    svg = _COLOUR.sub(lambda match: _legible(match[0], ink).name(), drawn.stringProperty(_SVG))
    with QPainter(picture) as painter:
        QSvgRenderer(svg.encode()).render(painter, drawn.property(_DRAWN))
    return picture


def _legible(name: str, ink: QColor) -> QColor:
    """A formula's colours were chosen for white paper, so the dark ones are lightened where the text is light."""
    chosen = QColor(name)
    if name in ("currentColor", "black") or not chosen.isValid():
        return ink
    if ink.lightnessF() > 0.5 and qGray(chosen.rgb()) < _DARK_GRAY:
        return QColor.fromHslF(chosen.hslHueF(), chosen.hslSaturationF(), _LIGHTENED)
    return chosen


def _size_of(typeset: Typeset | None) -> int:
    return len(typeset.svg) if typeset else limits.FORMULA_CHARACTERS
