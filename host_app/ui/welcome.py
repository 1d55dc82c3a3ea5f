"""What an empty conversation shows: things to try."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from host_app.ui.layout import STRETCH, column, frame, row
from host_app.ui.plain import Button, Label

_STARTERS = (
    ("Review some code", "/library:code_review"),
    ("Ask a technical question", "/library:tech_qa"),
    ("Debug an error", "/library:debug_error"),
)


class Welcome(QWidget):
    starter_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.starters = [
            Button(title, lambda word=word: self.starter_chosen.emit(word), "row", word)  # type: ignore[misc]
            for title, word in _STARTERS
        ]
        self.connect_model = Button("Connect a model", kind="row", key="none yet")
        about = Label("Type / to run a prompt. You read what it says before any model does.", wrap=True)
        page = frame("", column(Label("Slashdesk", "hero"), about, 10, *self.starters, 10, self.connect_model))
        page.setFixedWidth(470)
        self.setLayout(column(STRETCH, row(STRETCH, page, STRETCH), STRETCH))
