"""Shows which text goes to which argument: as colours in the line, and as chips below it."""

from PySide6 import QtGui  # Importing QTextCharFormat by name would build its enums before the first paint.
from PySide6.QtWidgets import QTextEdit

from host_app.commands.syntax import Line
from host_app.domain.text import MASK, excerpt
from host_app.safety.secrets import is_secret_name
from host_app.ui.composer.editor import Editor
from host_app.ui.theme import colour


def highlight(editor: Editor, line: Line | None) -> None:
    spans = [(line.start, line.word_end, "accent", "")] if line else []
    for field in line.fields if line else ():
        spans += ((field.word_start, field.start, "muted", ""), (field.start, field.end, "text", "tint"))
    selections = []
    for start, end, ink, paper in spans:
        style = QtGui.QTextCharFormat()
        style.setForeground(colour(ink))
        if paper:
            style.setBackground(colour(paper))
        selections.append(selection := QTextEdit.ExtraSelection())
        selection.cursor, selection.format = editor.span(start, end), style
    editor.setExtraSelections(selections)


def chips_for(line: Line | None) -> list[tuple[str, str]]:
    values = line.values if line else {}
    chips = []
    for argument in line.command.arguments if line else ():
        if argument.name in values:
            value = MASK if is_secret_name(argument.name) else excerpt(values[argument.name], 28) or '""'
            chips.append((f"{argument.word}: {value}", "text"))
        else:
            chips.append((f"{argument.word}: required", "warning") if argument.required else (argument.word, "muted"))
    return chips
