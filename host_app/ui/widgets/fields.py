"""Labelled inputs for the app's own forms."""

import re
from collections.abc import Callable, Sequence

from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent
from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from host_app.domain.errors import UserError
from host_app.domain.translation import tr
from host_app.ui.theme import CODE, font
from host_app.ui.widgets.auto_height_edit import AutoHeightEdit
from host_app.ui.widgets.keys import is_ctrl_enter
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import column, row
from host_app.ui.widgets.line_edits import LineEdit


def labelled(title: str, field: QWidget, about: str = "") -> QLayout:
    field.setAccessibleName(title)
    field.setAccessibleDescription(about)
    labels = [Label(title)]
    if about:
        labels.append(Label(about, "muted", wrap=True))
    return column(*labels, field, gap=4)


def side_by_side(*fields: QLayout) -> QLayout:
    """Gives each field the same width."""
    layout = row(gap=12)
    for field in fields:
        layout.addLayout(field, 1)
    return layout


def key_field(placeholder: str = "") -> QLineEdit:
    """Returns a field for an API key or a password, which hides what is typed."""
    field = LineEdit(placeholder=placeholder)
    field.setEchoMode(QLineEdit.EchoMode.Password)
    return field


def token_count(field: QLineEdit) -> int:
    """Reads a number such as "8192", "8,192" or "8k". An empty field gives 0."""
    text = re.sub(r"[\s,]", "", field.text()).lower()
    if not re.fullmatch(r"(\d{1,9}|\d{1,6}k)?", text):
        raise UserError(tr("Enter a whole number of tokens, such as 8000."))
    return int(text.replace("k", "000") or 0)


class TextBox(AutoHeightEdit):
    """A form field for several lines of text, in the code font."""

    def __init__(self, text: str = "", shortest: int = 70, tallest: int = 200) -> None:
        super().__init__(tallest, shortest)
        self.setProperty("kind", "field")
        self.setFont(font(CODE, mono=True))
        self.wrap_for(text)
        self.setPlainText(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_ctrl_enter(event):
            event.ignore()  # It confirms the form.
        else:
            super().keyPressEvent(event)


class LinesBox(TextBox):
    """Edits a list with one item per line. It saves the list when it loses the focus or is hidden."""

    def __init__(self, lines: Sequence[str], save: Callable[[list[str]], object], shortest: int = 70) -> None:
        super().__init__("\n".join(lines), shortest)
        self._saved = list(lines)
        self._save = save

    def commit(self) -> None:
        lines = [line.strip() for line in self.text.split("\n") if line.strip()]
        if lines != self._saved:
            self._saved = lines
            self._save(lines)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.commit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.commit()
