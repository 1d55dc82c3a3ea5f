"""Keeps the drawn range's pieces in a Qt text document, knows where each one is, and paints their boxes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QTextCursor, QTextDocument

from host_app.ui.theme import RADIUS
from host_app.ui.transcript.backdrops import paint_backdrops
from host_app.ui.transcript.markdown.writer import IS_RULE, QUOTE_BARS, list_indent
from host_app.ui.transcript.piece_writer import BOX_PADDING, PieceWriter
from host_app.ui.transcript.pieces.outline import Key
from host_app.ui.transcript.pieces.piece import Box, Piece
from host_app.ui.widgets.painting import draw_box, fill

_PAINT_MARGIN = 4000
"""Pieces within this many characters of the viewport are measured too, so that a box does not end at its edge."""


class _BoxColours(NamedTuple):
    """The names of a box's colours in the theme. An empty name paints nothing."""

    background: str = ""
    border: str = ""


_BOX_COLOURS: dict[Box, _BoxColours] = {
    "prompt": _BoxColours(background="prompt"),
    "card": _BoxColours(border="line"),
    "own": _BoxColours(background="panel"),
    "code": _BoxColours(border="line"),
    "error": _BoxColours(background="warning_tint"),
}


@dataclass(slots=True)
class _BoxExtent:
    """Where one box begins and ends, in the document's coordinates."""

    box: Box
    left: float
    top: float
    bottom: float


class PlacedPiece(NamedTuple):
    """A piece that is in the document, with the number of characters that it takes there."""

    key: Key
    piece: Piece
    length: int


def _pop_until_kept(remaining: list[PlacedPiece], kept: set[Key]) -> int:
    """Pops pieces until the last one is in `kept`, and returns the total length of those that it popped."""
    length = 0
    while remaining and remaining[-1].key not in kept:
        length += remaining.pop().length
    return length


class TranscriptDocument:
    """Updates a QTextDocument piece by piece, and maps between keys and positions in it."""

    def __init__(self, document: QTextDocument, writer: PieceWriter) -> None:
        self.placed: list[PlacedPiece] = []
        self._document = document
        self._writer = writer

    def show(self, wanted: Sequence[tuple[Key, Piece]], is_stale: Callable[[Piece], bool] = lambda _: False) -> None:
        """Writes only the pieces that differ or are stale, so that a selection in the others survives."""
        old = {placed.key: placed for placed in self.placed}
        kept = {key for key, piece in wanted if key in old and old[key].piece == piece and not is_stale(piece)}
        remaining = list(reversed(self.placed))  # Popping from this list yields the pieces from the top down.
        self.placed = []
        position = 0
        to_write: list[tuple[Key, Piece]] = []
        for key, piece in wanted:
            if key in kept:
                position = self._replace(position, _pop_until_kept(remaining, kept), to_write)
                to_write = []
                placed = remaining.pop()
                self.placed.append(placed)
                position += placed.length
            else:
                to_write.append((key, piece))
        self._replace(position, _pop_until_kept(remaining, kept), to_write)

    def _replace(self, position: int, old_length: int, pieces: Sequence[tuple[Key, Piece]]) -> int:
        """Replaces `old_length` characters with the pieces, and returns the position after them."""
        if not old_length and not pieces:
            return position
        cursor = QTextCursor(self._document)
        cursor.setPosition(position)
        # Qt lays out all that lies between the changes of one edit block, so each replacement gets its own.
        cursor.beginEditBlock()
        if old_length:
            # An empty block would take on the format of what is removed after it.
            block_format = cursor.blockFormat()
            char_format = cursor.blockCharFormat()
            cursor.setPosition(position + old_length, QTextCursor.MoveMode.KeepAnchor)
            cursor.removeSelectedText()
            cursor.setBlockFormat(block_format)
            cursor.setBlockCharFormat(char_format)
        for key, piece in pieces:
            self._writer.write(cursor, key.entry, piece)
            self.placed.append(PlacedPiece(key, piece, cursor.position() - position))
            position = cursor.position()
        cursor.endEditBlock()
        return position

    def positions(self) -> Iterator[tuple[PlacedPiece, int]]:
        """Yields each piece with the position just before its first block."""
        position = 0
        for placed in self.placed:
            yield placed, position
            position += placed.length

    def key_at(self, position: int) -> Key | None:
        return next((placed.key for placed, start in self.positions() if start + placed.length >= position), None)

    def entry_at(self, position: int) -> int | None:
        key = self.key_at(position)
        return key.entry if key else None

    def text_ranges(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Yields the parts of a range of positions that hold the chat's text, and not the transcript's labels."""
        for is_label, group in groupby(self.positions(), lambda item: item[0].piece.is_label):
            pieces = list(group)
            last_piece, last_position = pieces[-1]
            first = max(start, pieces[0][1] + 1)
            last = min(end, last_position + last_piece.length)
            if not is_label and first < last:
                yield first, last

    def top_of(self, key: Key | None) -> float | None:
        """Returns the piece's y coordinate, or None if it is not drawn."""
        return next(
            (self._block_rect(start + 1).top() for placed, start in self.positions() if placed.key == key), None
        )

    def position_of(self, key: Key, *, at_end: bool) -> int:
        """Returns the position at which the piece starts or ends, or 0 if it is not drawn."""
        for placed, start in self.positions():
            if placed.key == key:
                return start + placed.length if at_end else start
        return 0

    def paint_boxes(self, painter: QPainter, first: int, last: int) -> None:
        """Paints the boxes and dividers between two positions, in the document's coordinates."""
        extents: list[_BoxExtent] = []
        dividers: list[tuple[float, float]] = []
        previous_box: Box = ""
        for placed, start in self.positions():
            piece = placed.piece
            end = start + placed.length
            if not piece.box or end < first - _PAINT_MARGIN or start > last + _PAINT_MARGIN:
                previous_box = ""
                continue
            # A gap is a block one pixel high. The rest of its height is the margin above that block.
            is_gap = piece.kind == "gap"
            last_block = self._block_rect(end)
            bottom = last_block.top() + 1 if is_gap else last_block.bottom()
            left = list_indent(piece.list_depth, self._writer.styles.zoom)
            if piece.box == previous_box:
                extents[-1].bottom = bottom
            else:
                margin = piece.height - 1 if is_gap else 0
                extents.append(_BoxExtent(piece.box, left, self._block_rect(start + 1).top() - margin, bottom))
            if piece.box == "own" and not is_gap:
                extents[-1].left = round(self._document.findBlock(end).blockFormat().leftMargin() - BOX_PADDING)
            if piece.has_divider:
                dividers.append((left, bottom - piece.height * 0.6))
            previous_box = piece.box

        width = self._document.textWidth()
        for extent in extents:
            rect = QRectF(extent.left, round(extent.top), width - extent.left, round(extent.bottom - extent.top))
            if extent.box == "thought":
                fill(painter, "line", QRectF(0, rect.top(), 2, rect.height()))
            else:
                draw_box(painter, rect, *_BOX_COLOURS[extent.box], RADIUS)
        for left, y in dividers:
            fill(painter, "line", QRectF(left, round(y), width - left, 1))

    def paint_backdrops(self, painter: QPainter, first: int, last: int) -> None:
        for placed, start in self.positions():
            end = start + placed.length
            if start <= last and end >= first and placed.piece.may_have_backdrops:
                paint_backdrops(painter, self._document, start + 1, end)

    def paint_bars(self, painter: QPainter, first: int, last: int) -> None:
        """Paints the bars beside quotes, and horizontal rules."""
        block = self._document.findBlock(first)
        while block.isValid() and block.position() <= last:
            block_format = block.blockFormat()
            bars = block_format.stringProperty(QUOTE_BARS).split()
            if bars or block_format.boolProperty(IS_RULE):
                rect = self._document.documentLayout().blockBoundingRect(block)
                following = block.next()
                next_bars = following.blockFormat().stringProperty(QUOTE_BARS).split()
                for bar in bars:
                    bottom = self._block_rect(following.position()).top() if bar in next_bars else rect.bottom()
                    fill(painter, "edge", QRectF(float(bar), rect.top(), 3, bottom - rect.top()))
                if block_format.boolProperty(IS_RULE):
                    left = block_format.leftMargin()
                    fill(painter, "line", QRectF(left, round(rect.center().y()), self._document.textWidth() - left, 1))
            block = block.next()

    def _block_rect(self, position: int) -> QRectF:
        return self._document.documentLayout().blockBoundingRect(self._document.findBlock(position))
