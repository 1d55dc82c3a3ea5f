"""Writes one piece into the transcript's document."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextBlockFormat, QTextCursor, QTextImageFormat, QTextOption

from host_app.domain.translation import tr
from host_app.safety.hidden import visible, visible_in_own_text
from host_app.ui.theme import colour
from host_app.ui.transcript.lexers import Lexers
from host_app.ui.transcript.markdown.formulas import Formulas
from host_app.ui.transcript.markdown.writer import MarkdownWriter, list_indent, paragraph_format
from host_app.ui.transcript.own_text import INLINE_CODE
from host_app.ui.transcript.piece import Piece, Run
from host_app.ui.transcript.styles import Styles, linked

ACTION_PREFIX = "do:"
"""The target of one of the transcript's own links is this prefix, followed by `entry:action:argument` as numbers."""
_BOX_PADDING = 14
_TAB_WIDTH = 31.2
_TAB_STOPS = 8


class PieceWriter:
    """Turns pieces into Qt's blocks and formats. The view keeps its `styles` and `width` up to date."""

    def __init__(
        self, lexers: Lexers, formulas: Formulas, image_format: Callable[[bytes], QTextImageFormat | None]
    ) -> None:
        self.styles = Styles()
        self.width = 0.0
        self.awaiting_formulas: set[Piece] = set()
        """The pieces that were written with the source of a formula that is still being typeset."""
        self._lexers = lexers
        self._formulas = formulas
        self._image_format = image_format

    def write(self, cursor: QTextCursor, entry_number: int, piece: Piece) -> None:
        """Starts with a new block, so that a piece can be inserted or removed between any two others."""
        styles = self.styles
        if piece.kind == "markdown":
            misses = self._formulas.misses
            MarkdownWriter(styles, self.width, self._formulas).write(cursor, piece)
            if self._formulas.misses > misses:
                self.awaiting_formulas.add(piece)
            return
        cursor.insertBlock(self._block_format(piece), styles["tiny" if piece.kind == "gap" else "mono"])
        if piece.kind == "line":
            self._write_runs(cursor, entry_number, piece.left)
            if piece.right:
                cursor.insertText("\t", styles["small"])
                self._write_runs(cursor, entry_number, piece.right)
        elif piece.kind == "code":
            code = visible_in_own_text(piece.text) if piece.box == "own" else visible(piece.text)
            for text, style in self._lexers.runs(code, piece.language):
                cursor.insertText(text, styles[style])
        elif piece.kind == "text" and piece.box == "own" and piece.style == "text":
            # The split alternates between plain text and code.
            for index, text in enumerate(INLINE_CODE.split(visible_in_own_text(piece.text))):
                cursor.insertText(text, styles["inline" if index % 2 else "text"])
        elif piece.kind == "text":
            cursor.insertText(visible(piece.text), styles[piece.style])
        elif piece.kind == "image":
            image = self._image_format(piece.data)
            if image:
                cursor.insertImage(image)
            else:
                cursor.insertText(tr("An image"), styles["small"])

    def _block_format(self, piece: Piece) -> QTextBlockFormat:
        padding = _BOX_PADDING if piece.box else 0
        left = padding + list_indent(piece.list_depth, self.styles.zoom)
        block = paragraph_format(left, piece.margin_below, line_height=120)
        block.setRightMargin(padding)
        if piece.kind == "code" and piece.box == "own":
            block.setBackground(colour("hover"))
        if piece.kind != "text" or piece.style == "mono":
            block.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        if piece.kind == "gap":
            block.setLineHeight(1, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
            block.setTopMargin(piece.height - 1)
        elif piece.kind == "line":
            block.setTabPositions([QTextOption.Tab(self.width - left - padding - 2, QTextOption.TabType.RightTab)])
        else:
            tab_width = _TAB_WIDTH * self.styles.zoom
            block.setTabPositions(
                [QTextOption.Tab(tab_width * stop, QTextOption.TabType.LeftTab) for stop in range(1, _TAB_STOPS + 1)]
            )
        return block

    def _write_runs(self, cursor: QTextCursor, entry_number: int, runs: Sequence[Run]) -> None:
        for index, run in enumerate(runs):
            if index > 0:
                cursor.insertText("  ·  " if run.action else "  ", self.styles["small"])
            style = self.styles[run.style]
            if run.action:
                style = linked(style, f"{ACTION_PREFIX}{entry_number}:{run.action.value}:{run.argument}")
            cursor.insertText(visible(run.text), style)
