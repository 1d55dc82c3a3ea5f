"""Finding text in the part of the transcript that is drawn."""

from PySide6.QtGui import QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextEdit

from host_app.ui.theme import colour

_MOST_MARKS = 300


def next_match(cursor: QTextCursor, text: str, direction: int) -> QTextCursor:
    """A null cursor if there is none."""
    flags = QTextDocument.FindFlag.FindBackward if direction < 0 else QTextDocument.FindFlag(0)
    return cursor.document().find(text, cursor, flags)


def marks(document: QTextDocument, text: str) -> list[QTextEdit.ExtraSelection]:
    style = QTextCharFormat()
    style.setBackground(colour("warning_tint"))
    style.setFontUnderline(True)
    selections: list[QTextEdit.ExtraSelection] = []
    cursor = QTextCursor(document)
    while text and len(selections) < _MOST_MARKS and not (cursor := next_match(cursor, text, 1)).isNull():
        selections.append(selection := QTextEdit.ExtraSelection())
        selection.cursor, selection.format = cursor, style
    return selections
