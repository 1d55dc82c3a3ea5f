"""Turns a selection into plain text, leaving out the transcript's own labels and gaps and keeping a table's rows."""

from PySide6.QtGui import QTextBlock, QTextCursor

from host_app.ui.transcript.document import TranscriptDocument
from host_app.ui.transcript.markdown.formulas import IS_SPOKEN_ONLY, SOURCE
from host_app.ui.transcript.run_icons import ICON_NAME
from host_app.ui.transcript.styles import IS_SPOKEN_LABEL


def selected_text(selection: QTextCursor, drawn: TranscriptDocument) -> str:
    start = selection.selectionStart()
    end = selection.selectionEnd()
    document = selection.document()
    block = document.findBlock(start)
    if block.contains(end):
        return _text_between(block, start, end)
    skipped = [
        range(position + 1, position + 1 + placed.length)
        for placed, position in drawn.positions()
        if placed.piece.is_label
    ]
    text = ""
    while block.isValid() and block.position() <= end:
        if not any(block.position() in span for span in skipped):
            part = QTextCursor(document)
            part.setPosition(max(start, block.position()))
            table = part.currentTable()
            continues_row = table is not None and table.cellAt(part).column() > 0
            separator = "\t" if continues_row else "\n"
            text += separator + _text_between(block, start, end)
        block = block.next()
    return text.strip("\n")


def _text_between(block: QTextBlock, start: int, end: int) -> str:
    """Returns the block's text between two positions of the document, with each formula as its source."""
    text = ""
    formula_source = ""
    fragments = block.begin()
    while not fragments.atEnd():
        fragment = fragments.fragment()
        fragments += 1
        first = max(start, fragment.position())
        last = min(end, fragment.position() + fragment.length())
        style = fragment.charFormat()
        formula_source = style.stringProperty(SOURCE) or formula_source
        if first >= last or style.hasProperty(ICON_NAME) or style.hasProperty(IS_SPOKEN_LABEL):
            continue
        if style.hasProperty(SOURCE) or style.boolProperty(IS_SPOKEN_ONLY):
            text += formula_source  # It is taken once, whether the drawing, its invisible copy or both are selected.
            formula_source = ""
        else:
            part = QTextCursor(block)
            part.setPosition(first)
            part.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
            text += part.selectedText().replace("\u2028", "\n")
    return text
