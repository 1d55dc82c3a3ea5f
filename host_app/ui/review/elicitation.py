"""Shows a server's question (an MCP elicitation) as a form that names the server."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QWidget

from host_app.domain.elicitation import Answer, Elicitation, Input
from host_app.domain.translation import tr
from host_app.ui.dialogs.confirm import ConsentDialog
from host_app.ui.widgets.buttons import Button, checkbox
from host_app.ui.widgets.fields import labelled
from host_app.ui.widgets.keys import key_label
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import STRETCH, column, frame, row
from host_app.ui.widgets.line_edits import LineEdit
from host_app.ui.widgets.scrolling import ScrollArea

Reader = Callable[[], str | bool | list[str]]
"""Returns what the user has entered in a field."""

_PLACEHOLDERS = {"date": "2027-01-31", "date-time": "2027-01-31T09:30:00Z"}


class ElicitationDialog(ConsentDialog):
    """Has a field for each input that the server asks for. After it closes, `answer` holds the reply."""

    def __init__(self, parent: QWidget, question: Elicitation, server: str) -> None:
        super().__init__(parent, tr("{server} asks", server=server), width=540)
        self.answer = Answer("cancel")
        self._readers: list[tuple[Input, Reader]] = []
        self.fields: dict[str, QWidget] = {}
        fields = column(gap=12)
        for spec in question.inputs:
            self.fields[spec.name], read = _create_field(spec)
            self._readers.append((spec, read))
            title = tr("{title} (required)", title=spec.title) if spec.required else spec.title
            fields.addLayout(labelled(title, self.fields[spec.name], spec.description))
        caution = Label(
            tr("Your answers go to {server}. Never enter a password or a key here.", server=server), "muted", wrap=True
        )
        body = ScrollArea(column(Label(question.message, wrap=True), fields, STRETCH, gap=12, margins=(18, 4, 18, 12)))
        self.error = Label(kind="error", wrap=True)
        self.error.hide()
        self.decline = Button(tr("Decline"), self._decline)
        send = self.agreeing(tr("Send"), self._send, is_main=True)
        buttons = row(Button(tr("Cancel"), self.reject, hint=key_label("Esc")), STRETCH, self.decline, send)
        head = column(ElidedLabel(self.windowTitle(), "title"), caution, gap=3, margins=(18, 16, 18, 8))
        self.set_parts(head, body, frame("footer", column(self.error, buttons, margins=(18, 11, 18, 13))))
        next(iter(self.fields.values()), self.decline).setFocus()

    def _decline(self) -> None:
        self.answer = Answer("decline")
        self.reject()

    def _send(self) -> None:
        try:
            values = {spec.name: spec.read(read()) for spec, read in self._readers}
        except ValueError as error:
            self.error.show_text(str(error))
            return
        self.answer = Answer("accept", {name: value for name, value in values.items() if value is not None})
        self.accept()


def _create_field(spec: Input) -> tuple[QWidget, Reader]:
    default = spec.default
    if spec.kind == "boolean":
        switch = checkbox(tr("Yes"), default is True)
        return switch, switch.isChecked
    if spec.kind == "array":
        preselected = default if isinstance(default, list) else []
        boxes = {value: checkbox(title, value in preselected) for value, title in spec.options}

        def read_checked() -> list[str]:
            return [value for value, box in boxes.items() if box.isChecked()]

        return frame("", column(*boxes.values(), gap=3)), read_checked
    if spec.options:
        choice = QComboBox()
        choice.addItem("", "")
        for value, title in spec.options:
            choice.addItem(title, value)
        choice.setCurrentIndex(max(0, choice.findData(default)))
        return choice, choice.currentData
    line = LineEdit("" if default is None else str(default))
    line.setPlaceholderText(_PLACEHOLDERS.get(spec.text_format, ""))
    return line, line.text
