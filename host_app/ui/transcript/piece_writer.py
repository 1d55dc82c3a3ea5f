"""Writes one piece into the transcript's document."""

from collections.abc import Callable, Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextImageFormat, QTextOption

from host_app.domain.translation import tr
from host_app.safety.hidden import visible, visible_in_own_text
from host_app.ui.theme import colour
from host_app.ui.transcript.lexers import Lexers
from host_app.ui.transcript.markdown.formulas import Formulas
from host_app.ui.transcript.markdown.writer import MarkdownWriter, list_indent, paragraph_format
from host_app.ui.transcript.pieces.own_text import INLINE_CODE
from host_app.ui.transcript.pieces.piece import Piece, Run
from host_app.ui.transcript.run_icons import RunIcons
from host_app.ui.transcript.styles import StyleName, Styles, linked, spoken_only

ACTION_PREFIX = "do:"
"""The target of one of the transcript's own links is this prefix, followed by `entry:action:argument` as numbers."""
BOX_PADDING = 14
_WIDEST_BUBBLE = 0.85
"""A typed message takes at most this share of the width."""
_DIFF_TINTS = {"added": "good_tint", "removed": "danger_tint"}
_TAB_WIDTH = 31.2
_TAB_STOPS = 8


class PieceWriter:
    """Turns pieces into Qt's blocks and formats. The view keeps its `styles` and `width` up to date."""

    def __init__(
        self,
        lexers: Lexers,
        formulas: Formulas,
        icons: RunIcons,
        image_format: Callable[[bytes], QTextImageFormat | None],
    ) -> None:
        self.styles = Styles()
        self.width = 0.0
        self.awaiting_formulas: set[Piece] = set()
        """The pieces that were written with the source of a formula that is still being typeset."""
        self._lexers = lexers
        self._formulas = formulas
        self._icons = icons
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
        if piece.kind == "gap":
            for run in piece.left:
                cursor.insertText(run.text, spoken_only(styles["small"]))
        elif piece.kind == "line":
            self._write_runs(cursor, entry_number, piece.left)
            if piece.right:
                cursor.insertText("\t", styles["small"])
                self._write_runs(cursor, entry_number, piece.right)
        elif piece.kind == "code":
            code = visible_in_own_text(piece.text) if piece.box == "own" else visible(piece.text)
            self._write_code(cursor, self._lexers.runs(code, piece.language))
        elif piece.kind == "text" and piece.box == "own" and piece.style == "text":
            for text, style in _own_runs(piece.text):
                cursor.insertText(text, styles[style])
        elif piece.kind == "text":
            cursor.insertText(visible(piece.text), styles[piece.style])
        elif piece.kind == "image":
            image = self._image_format(piece.data)
            if image:
                cursor.insertImage(image)
            else:
                cursor.insertText(tr("An image"), styles["small"])

    def _write_code(self, cursor: QTextCursor, runs: Sequence[tuple[str, StyleName]]) -> None:
        """A diff's lines are tinted across the whole width."""
        changed_lines = []
        for text, style in runs:
            start = cursor.position()
            cursor.insertText(text, self.styles[style])
            if text and style in _DIFF_TINTS:
                end = cursor.position() - 1 if text.endswith("\n") else cursor.position()
                changed_lines.append((start, end, _DIFF_TINTS[style]))
        for start, end, tint in changed_lines:
            tinted = QTextBlockFormat()
            tinted.setBackground(colour(tint))
            lines = QTextCursor(cursor)
            lines.setPosition(start)
            lines.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            lines.mergeBlockFormat(tinted)

    def _block_format(self, piece: Piece) -> QTextBlockFormat:
        padding = BOX_PADDING if piece.box else 0
        left = padding + list_indent(piece.list_depth, self.styles.zoom)
        block = paragraph_format(left, piece.margin_below, line_height=100 if piece.kind in ("line", "image") else 120)
        block.setRightMargin(padding)
        if piece.box == "own":
            block.setLeftMargin(self._bubble_left(piece) + padding)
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

    def _bubble_left(self, piece: Piece) -> float:
        leftmost = self.width * (1 - _WIDEST_BUBBLE)
        if not piece.is_whole_message or "\t" in piece.text:
            return leftmost
        widest = max(map(self._width_of_own_line, piece.text.split("\n")))
        return max(leftmost, self.width - widest - 2 * BOX_PADDING - 3)

    def _width_of_own_line(self, line: str) -> float:
        return sum(QFontMetricsF(self.styles[style].font()).horizontalAdvance(text) for text, style in _own_runs(line))

    def _write_runs(self, cursor: QTextCursor, entry_number: int, runs: Sequence[Run]) -> None:
        previous = None
        for run in runs:
            style = self.styles[run.style]
            if run.action:
                style = linked(style, f"{ACTION_PREFIX}{entry_number}:{run.action.value}:{run.argument}")
            if previous:
                self._write_space(cursor, previous, run, style)
            if run.icon:
                self._icons.write(cursor, entry_number, run, style, self.styles)
            else:
                cursor.insertText(visible(run.text), style)
            previous = run

    def _write_space(self, cursor: QTextCursor, before: Run, after: Run, style: QTextCharFormat) -> None:
        """Buttons have padding of their own. Neighbours with the same action are one link, and one stop for Tab."""
        is_one_link = after.action and (before.action, before.argument) == (after.action, after.argument)
        space = style if is_one_link else self.styles["small"]
        has_button = any(run.icon and (run.action or run.style == "disabled") for run in (before, after))
        is_after_link = before.action and not before.icon and not is_one_link
        if has_button and not is_after_link:
            cursor.insertText(" ", spoken_only(space))
        else:
            is_wide = (before.action and after.action) or "chip" in (before.style, after.style)
            cursor.insertText("   " if is_wide else "  ", space)


def _own_runs(text: str) -> Iterator[tuple[str, StyleName]]:
    """Splits a typed text, which alternates between plain text and code."""
    for index, part in enumerate(INLINE_CODE.split(visible_in_own_text(text))):
        yield part, "inline" if index % 2 else "text"
