"""Asks for one text: a title, a message to edit, a system prompt."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QLineEdit, QWidget

from host_app.ui.fields import TextBox
from host_app.ui.form_dialog import FormDialog
from host_app.ui.plain import Label


class TextDialog(FormDialog):
    def __init__(
        self, parent: QWidget, title: str, verb: str, text: str, use: Callable[[str], object], about: str = ""
    ) -> None:
        """With `about`, the text may have several lines."""
        field = TextBox(text, 200, 200) if about else QLineEdit(text)
        field.setAccessibleName(title)
        super().__init__(
            parent, title, verb, *([Label(f"{about} Ctrl+Enter confirms.", "muted", wrap=True)] if about else []), field
        )
        self._field, self._use = field, use
        QShortcut(QKeySequence("Ctrl+Return"), self, self.main_button.click)
        field.setFocus()
        field.moveCursor(QTextCursor.MoveOperation.End) if isinstance(field, TextBox) else field.selectAll()

    async def submit(self) -> None:
        self._use(self._field.text if isinstance(self._field, TextBox) else self._field.text())
