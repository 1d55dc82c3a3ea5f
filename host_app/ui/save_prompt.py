"""Asks for a name, and keeps a message as a prompt of the library."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from host_app.domain.errors import FileError
from host_app.session.own_prompts import save_prompt
from host_app.ui.fields import TextBox, labelled
from host_app.ui.layout import STRETCH, column, frame, row
from host_app.ui.plain import Button, Label


class SavePromptDialog(QDialog):
    def __init__(self, parent: QWidget, folder: Path, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save as prompt")
        self.saved_name = ""
        self._folder = folder
        self.name, self.description, self.text = QLineEdit(), QLineEdit(), TextBox(text, 160, 160)
        self.error = Label(kind="error", wrap=True)
        body = column(
            Label("Save as prompt", "title"),
            labelled("Name", self.name),
            labelled("Description", self.description),
            labelled("Text", self.text, "Write {{topic}} wherever you want an argument named topic."),
            self.error,
            STRETCH,
            gap=12,
            margins=(18, 18, 18, 0),
        )
        buttons = row(
            Button("Cancel", self.reject, key="Esc"), STRETCH, Button("Save", self._save, "primary"), margins=14
        )
        self.setLayout(column(body, frame("footer", buttons), gap=0))
        self.setMinimumWidth(560)
        self.name.returnPressed.connect(self._save)
        self.description.returnPressed.connect(self._save)

    def _save(self) -> None:
        try:
            self.saved_name = save_prompt(self._folder, self.name.text(), self.description.text(), self.text.text).stem
        except FileError as error:
            self.error.setText(str(error))
        else:
            self.accept()
