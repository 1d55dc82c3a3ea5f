"""The argument form, which shows each of a command's arguments as a field."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QRegularExpression, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QLayout, QLineEdit, QWidget

from host_app.commands.folding import Folds
from host_app.domain.command import Argument, Command, ValueType
from host_app.domain.text import excerpt
from host_app.domain.translation import tr
from host_app.session.completion.suggestions import Choice, TypedArgument, requirement_label
from host_app.system.files import read_text
from host_app.ui.composer.editor import Editor
from host_app.ui.composer.suggester import Suggester, ValueRequest
from host_app.ui.dialogs.files import choose_file
from host_app.ui.tasks import Tasks
from host_app.ui.theme import CODE, font
from host_app.ui.widgets.buttons import Button, without_mnemonics
from host_app.ui.widgets.keys import ENTER
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import STRETCH, column, row
from host_app.ui.widgets.line_edits import LineEdit
from host_app.ui.widgets.scrolling import ScrollArea


class _NumberFormat(NamedTuple):
    """What a numeric field accepts, and what it shows while it is empty."""

    pattern: str
    placeholder: str


_NUMBER_FORMATS: dict[ValueType, _NumberFormat] = {
    "integer": _NumberFormat(r"-?\d*", tr("integer")),
    "number": _NumberFormat(r"-?\d*\.?\d*(?:[eE][-+]?\d*)?", tr("number")),
}
_VALUE_BY_CHECK_STATE = {
    Qt.CheckState.PartiallyChecked: "",
    Qt.CheckState.Checked: "true",
    Qt.CheckState.Unchecked: "false",
}
_CHECK_STATE_BY_VALUE = {value: state for state, value in _VALUE_BY_CHECK_STATE.items()}


class Form(QFrame):
    """Shows the values of the composer's line and reports edits. The line stays the only source of the values."""

    edited = Signal(str, str)
    """It carries an argument's name and its new value."""
    suggestion_taken = Signal(str, str)
    """It carries an argument's name and the server's suggestion that the user accepted for it."""
    submitted = Signal()
    closed = Signal()
    failed = Signal(str)

    def __init__(self, command: Command, folds: Folds, suggester: Suggester, tallest: int) -> None:
        super().__init__()
        self.command = command
        self.fields: dict[str, QWidget] = {}
        self._folds = folds
        self._suggester = suggester
        self._values: Mapping[str, str] = {}
        self._is_filling = False
        self._tasks = Tasks(self, self.failed.emit)
        self.setObjectName("header")  # The style sheet draws a line under a frame of this name.
        fields = column(*map(self._make_labelled_field, command.arguments), STRETCH, gap=6, margins=(4, 0, 4, 10))
        self._scroll_area = ScrollArea(fields)
        self._tallest = tallest
        self._fit()
        self.setLayout(column(self._scroll_area))

    def show_values(self, values: Mapping[str, str]) -> None:
        self._values = values
        self._is_filling = True
        for name, field in self.fields.items():
            value = values.get(name, "")
            if isinstance(field, Editor):
                field.replace_all(value)
            elif isinstance(field, QLineEdit) and field.text() != value:
                field.setText(value)
            elif isinstance(field, QComboBox):
                if field.findText(value) < 0:
                    field.addItem(value)
                field.setCurrentText(value)
            elif isinstance(field, QCheckBox):
                field.setCheckState(_CHECK_STATE_BY_VALUE.get(value.lower(), Qt.CheckState.PartiallyChecked))
                field.setText(without_mnemonics(excerpt(value, 40)) or tr("not set"))
        self._is_filling = False

    def set_tab_order(self, editor: QWidget) -> None:
        """Tab goes from field to field and on to the editor. The file buttons come before the first field."""
        for first, second in pairwise([*self.findChildren(Button), *self.fields.values(), editor]):
            self.setTabOrder(first, second)

    def focus_on(self, argument: Argument) -> None:
        self.fields[argument.name].setFocus()
        self._scroll_area.ensureWidgetVisible(self.fields[argument.name])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in ENTER:
            self.submitted.emit()
            return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.closed.emit()
        else:
            super().keyPressEvent(event)

    def _fit(self) -> None:
        page = self._scroll_area.widget()
        assert page
        self._scroll_area.setFixedHeight(min(self._tallest, page.sizeHint().height() + 8))

    def _make_labelled_field(self, argument: Argument) -> QLayout:
        field = self.fields[argument.name] = self._make_field(argument)
        field.setAccessibleName(argument.word)
        field.setAccessibleDescription(argument.description)
        facts = [requirement_label(argument)]
        if argument.value_type == "json":
            facts.append("JSON")
        if argument.description:
            facts.append(argument.description)
        summary = ElidedLabel(" · ".join(facts), "muted")
        heading = row(Label(excerpt(argument.word, 40), "strong"), summary, grow=summary)
        if isinstance(field, Editor):
            heading.addWidget(Button(tr("From file…"), lambda: self._tasks.start(self._fill_from_file(field)), "quiet"))
        else:
            field.installEventFilter(self)
        return column(heading, field, gap=1)

    def _make_field(self, argument: Argument) -> QWidget:
        def report(value: str) -> None:
            if not self._is_filling and value != self._values.get(argument.name, ""):
                self.edited.emit(argument.name, value)

        if argument.value_type == "boolean":
            switch = QCheckBox(tristate=True)
            switch.checkStateChanged.connect(lambda state: report(_VALUE_BY_CHECK_STATE[state]))
            return switch
        if argument.choices:
            box = QComboBox()
            box.addItems(["", *argument.choices])
            box.currentTextChanged.connect(report)
            return box
        if number_format := _NUMBER_FORMATS.get(argument.value_type):
            number = LineEdit(placeholder=number_format.placeholder)
            number.setValidator(QRegularExpressionValidator(QRegularExpression(number_format.pattern), number))
            number.textEdited.connect(report)
            return number
        editor = Editor(self._folds, tallest=130, shortest=32)
        editor.setProperty("kind", "field")
        editor.setFont(font(CODE, mono=True))
        editor.take_key = self._suggester.take_key
        editor.moved.connect(lambda: QTimer.singleShot(0, self, self._fit))
        editor.moved.connect(lambda: report(editor.text))
        editor.moved.connect(lambda: self._suggest(argument, editor))
        editor.focus_changed.connect(lambda has_focus: self._focus_changed(argument, editor, has_focus=has_focus))
        editor.submitted.connect(self.submitted)
        return editor

    def _focus_changed(self, argument: Argument, editor: Editor, *, has_focus: bool) -> None:
        if has_focus:
            self._suggest(argument, editor)
        else:
            self._suggester.close()

    def _suggest(self, argument: Argument, editor: Editor) -> None:
        def accept(choice: Choice) -> None:
            if choice.kind == "server":
                self.suggestion_taken.emit(argument.name, choice.text)
            editor.replace_all(choice.text)
            self._suggester.close()

        if editor.hasFocus():
            others = {name: self._folds.unfold(value) for name, value in self._values.items() if name != argument.name}
            place = TypedArgument(self.command, argument, self._folds.unfold(editor.text), others)
            self._suggester.offer_values(
                ValueRequest(place, names=(), accept=accept, anchor=editor, left=editor.width() // 3)
            )

    async def _fill_from_file(self, editor: Editor) -> None:
        if path := await choose_file(self, tr("Take the value from a file")):
            editor.replace_all(self._folds.fold(read_text(path)))
            editor.setFocus()
