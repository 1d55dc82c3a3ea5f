"""Finds and highlights text in the drawn range."""

from enum import IntEnum

from PySide6.QtGui import QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextEdit

from host_app.ui.theme import colour
from host_app.ui.transcript.styles import IS_SPOKEN_LABEL

_MAX_HIGHLIGHTS = 300


class Direction(IntEnum):
    """Which way a search goes. As the step of a slice, it puts a list into the order of the search."""

    BACKWARD = -1
    FORWARD = 1


def next_match(cursor: QTextCursor, text: str, direction: Direction) -> QTextCursor:
    """Returns a cursor that selects the match, or a null cursor if there is none."""
    flags = QTextDocument.FindFlag.FindBackward if direction is Direction.BACKWARD else QTextDocument.FindFlag(0)
    document = cursor.document()
    found = document.find(text, cursor, flags)
    while not found.isNull() and found.charFormat().hasProperty(IS_SPOKEN_LABEL):
        found = document.find(text, found, flags)
    return found


def highlights(document: QTextDocument, text: str) -> list[QTextEdit.ExtraSelection]:
    style = QTextCharFormat()
    style.setBackground(colour("warning_tint"))
    style.setFontUnderline(True)
    selections: list[QTextEdit.ExtraSelection] = []
    cursor = QTextCursor(document)
    while text and len(selections) < _MAX_HIGHLIGHTS:
        cursor = next_match(cursor, text, Direction.FORWARD)
        if cursor.isNull():
            break
        selection = QTextEdit.ExtraSelection()
        selection.cursor = cursor
        selection.format = style
        selections.append(selection)
    return selections
