"""Writes blocks of Markdown into a text document. It makes no HTML, so the text cannot load anything."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
    QTextLength,
    QTextOption,
    QTextTableCellFormat,
    QTextTableFormat,
)

from host_app.safety.hidden import visible
from host_app.ui.theme import colour
from host_app.ui.transcript.markdown.blocks import Block, Cell, Span, parse_blocks
from host_app.ui.transcript.markdown.formulas import Formulas
from host_app.ui.transcript.pieces.piece import Piece
from host_app.ui.transcript.styles import StyleName, Styles, linked
from host_app.ui.widgets.labels import tooltip

LINK_PREFIX = "open:"
"""The target of a link that a model wrote starts with this, so that it cannot pass for one of the transcript's own."""
QUOTE_BARS = QTextFormat.Property.UserProperty.value + 1
"""A block's property that holds the x coordinates of the bars of the quotes around it, separated by spaces."""
IS_RULE = QTextFormat.Property.UserProperty.value + 2

BLOCK_GAP = 10
"""The margin below text. With the leading below its last line, it comes to `BOX_GAP`."""
BOX_GAP = 14
"""The margin below what has no leading: code, a table or a display formula."""
_HEADING_GAP = 20
_ITEM_GAP = 4
_INDENTS = {"list": 26, "quote": 16}
_DEEPEST_CODE = 6
_CELL_PADDING = 7
_HEADING_STYLES: dict[int, StyleName] = {1: "h1", 2: "h2"}
_ALIGNMENTS = {"center": Qt.AlignmentFlag.AlignHCenter, "right": Qt.AlignmentFlag.AlignRight}


def paragraph_format(left: float = 0, bottom: float = 0, line_height: int = 125) -> QTextBlockFormat:
    """The margins are in pixels, and the line height is in percent."""
    block = QTextBlockFormat()
    block.setLeftMargin(left)
    block.setBottomMargin(bottom)
    block.setLineHeight(line_height, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    return block


def list_indent(depth: int, zoom: float) -> float:
    """Returns the left edge of a code block that stands in this many lists."""
    return round(min(depth, _DEEPEST_CODE) * _INDENTS["list"] * zoom)


class MarkdownWriter:
    """Writes pieces at one zoom, in one theme and for one width."""

    def __init__(self, styles: Styles, width: float, formulas: Formulas) -> None:
        self._styles = styles
        self._width = width
        self._formulas = formulas

    def write(self, cursor: QTextCursor, piece: Piece) -> None:
        blocks = parse_blocks(
            piece.text,
            list_depth=piece.list_depth,
            first_number=piece.first_number,
            is_one_paragraph=piece.is_one_paragraph,
        )
        for position, block in enumerate(blocks, 1):
            next_is_in_list = "list" in blocks[position].containers if position < len(blocks) else piece.is_inside_list
            gap = _ITEM_GAP if "list" in block.containers and next_is_in_list else BLOCK_GAP
            block_format = self._block_format(block, gap)
            if block.kind == "table":
                self._write_table(cursor, block, block_format.leftMargin())
            else:
                self._write_text(cursor, block, block_format)

    def _block_format(self, block: Block, gap: int) -> QTextBlockFormat:
        left = 0.0
        bars = []
        for container in block.containers:
            if container == "quote":
                bars.append(str(left))
            # However deep the nesting, half of the width is left for the text.
            left = min(left + _INDENTS[container] * self._styles.zoom, max(self._width / 2, 100))
        block_format = paragraph_format(left, gap, line_height=100 if block.kind == "formula" else 125)
        if bars:
            block_format.setProperty(QUOTE_BARS, " ".join(bars))
        return block_format

    def _write_text(self, cursor: QTextCursor, block: Block, block_format: QTextBlockFormat) -> None:
        styles = self._styles
        style = styles["muted" if "quote" in block.containers else "text"]
        match block.kind:
            case "heading":
                style = _bold(styles[_HEADING_STYLES.get(block.level, "h3")])
                block_format.setHeadingLevel(block.level)
                block_format.setTopMargin(_HEADING_GAP)
            case "code":
                style = styles["mono"]
                block_format.setBackground(colour("panel"))
            case "formula":
                block_format.setAlignment(Qt.AlignmentFlag.AlignHCenter)
                block_format.setTopMargin(BLOCK_GAP)
                block_format.setBottomMargin(BOX_GAP)
            case "rule":
                block_format.setProperty(IS_RULE, True)
        indent = _INDENTS["list"] * styles.zoom
        if block.bullet:
            block_format.setTextIndent(-indent)
            block_format.setTabPositions([QTextOption.Tab(indent, QTextOption.TabType.LeftTab)])
        cursor.insertBlock(block_format, styles["text"])
        if block.bullet:
            fits = QFontMetricsF(styles["muted"].font()).horizontalAdvance(block.bullet) < indent - 2
            cursor.insertText(block.bullet + ("\t" if fits else " "), styles["muted"])
        self._write_spans(cursor, block.spans, style, room=self._width - block_format.leftMargin())

    def _write_spans(self, cursor: QTextCursor, spans: Sequence[Span], base: QTextCharFormat, room: float) -> None:
        for span in spans:
            style = self._span_format(span, base)
            if not span.tex or not self._formulas.write(cursor, span, style, room):
                cursor.insertText(visible(span.text).replace("\n", "\u2028"), style)

    def _span_format(self, span: Span, base: QTextCharFormat) -> QTextCharFormat:
        if not span.marks and not span.link:
            return base
        style = QTextCharFormat(self._styles["inline"] if "code" in span.marks else base)
        if "bold" in span.marks:
            style = _bold(style)
        style.setFontItalic("italic" in span.marks)
        style.setFontStrikeOut("struck" in span.marks)
        if span.link:
            style = linked(style, LINK_PREFIX + span.link)
            style.setForeground(colour("accent"))
            style.setFontUnderline(True)
            style.setToolTip(tooltip(span.link))
        return style

    def _write_table(self, cursor: QTextCursor, block: Block, left: float) -> None:
        """A table whose words would not fit into its columns is written as one record below another."""
        header, *body = block.rows
        room = self._width - left
        if len(header) > 2 and sum(map(self._narrowest_width, zip(*block.rows, strict=True))) > room > 0:
            for row in body or [((),) * len(header)]:
                self._write_grid(cursor, list(zip(header, row, strict=True)), (), left, has_header_row=False)
        else:
            self._write_grid(cursor, block.rows, block.alignments, left, has_header_row=True)

    def _narrowest_width(self, column: Sequence[Cell]) -> float:
        """Very long words, and scripts without spaces, may be broken."""
        words = (word for cell in column for word in "".join(span.tex or span.text for span in cell).split())
        longest = max(words, key=len, default="")[:14]
        return QFontMetricsF(self._styles["strong"].font()).horizontalAdvance(longest) + 2 * _CELL_PADDING + 2

    def _write_grid(
        self,
        cursor: QTextCursor,
        rows: Sequence[Sequence[Cell]],
        alignments: Sequence[str],
        left: float,
        *,
        has_header_row: bool,
    ) -> None:
        """Without a header row, the first column holds the headings."""
        styles = self._styles
        # Qt needs a block on either side of a table. Unlike the table's own margins, theirs merge with others.
        above = paragraph_format(line_height=100)
        above.setTopMargin(BLOCK_GAP)
        cursor.insertBlock(above, styles["tiny"])
        table_format = _table_format(left)
        if not has_header_row:
            shares = [QTextLength(QTextLength.Type.PercentageLength, share) for share in (30, 70)]
            table_format.setColumnWidthConstraints(shares)
        table = cursor.insertTable(len(rows), len(rows[0]), table_format)
        heading_style = _bold(styles["strong"])
        heading_cell = QTextTableCellFormat()
        heading_cell.setBackground(colour("panel"))
        room = (self._width - left) / len(rows[0]) - 2 * _CELL_PADDING
        for row, cells in enumerate(rows):
            for column, spans in enumerate(cells):
                cell = table.cellAt(row, column)
                inside = cell.firstCursorPosition()
                is_heading = row == 0 if has_header_row else column == 0
                if is_heading:
                    cell.setFormat(heading_cell)
                if alignments and (alignment := _ALIGNMENTS.get(alignments[column])):
                    aligned = QTextBlockFormat()
                    aligned.setAlignment(alignment)
                    inside.setBlockFormat(aligned)
                self._write_spans(inside, spans, heading_style if is_heading else styles["text"], room)
        cursor.setPosition(table.lastPosition() + 1)
        cursor.setBlockCharFormat(styles["tiny"])
        cursor.setBlockFormat(paragraph_format(bottom=BOX_GAP, line_height=100))


def _bold(style: QTextCharFormat) -> QTextCharFormat:
    """Many Chinese fonts have no bold face. Qt thickens such a font for this weight, but not for the theme's."""
    bold = QTextCharFormat(style)
    bold.setFontWeight(QFont.Weight.Bold)
    return bold


def _table_format(left: float) -> QTextTableFormat:
    table_format = QTextTableFormat()
    # Overlapping borders look like Qt's collapsed ones, which take twice as long to paint.
    table_format.setBorderCollapse(False)
    table_format.setCellSpacing(-1)
    table_format.setBorder(1)
    table_format.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
    table_format.setBorderBrush(colour("line"))
    table_format.setCellPadding(_CELL_PADDING)
    table_format.setLeftMargin(left)
    table_format.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
    return table_format
