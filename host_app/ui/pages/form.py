"""The base of the app's own forms: a title, fields, an error line and two buttons."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from host_app.domain.translation import tr
from host_app.ui.tasks import Tasks
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.fields import TextBox
from host_app.ui.widgets.keys import ENTER, is_ctrl_enter, key_label
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import STRETCH, Item, column, order_by_position, row
from host_app.ui.widgets.popover import Popover
from host_app.ui.widgets.scrolling import ScrollArea


class Form(QWidget):
    """A form that finishes when its subclass's `submit` returns. If that raises, it shows the error and stays.

    A page shows it with `Page.run_form`, and the header with a `FormPopover`.
    """

    finished = Signal(bool)
    """It carries whether the form was submitted, and not cancelled."""

    def __init__(self, title: str, verb: str, *fields: Item) -> None:
        super().__init__()
        self.enter_submits = True
        """Whether Enter in a field of one line submits the form. Ctrl+Enter always does."""
        self.error = Label(kind="error", wrap=True)
        self.tasks = Tasks(self, self.error.show_text)
        self.main_button = Button(verb, self.confirm, "primary", key_label("Ctrl+Enter"))
        self.cancel_button = Button(tr("Cancel"), lambda: self.finished.emit(False), hint=key_label("Esc"))
        self.body = ScrollArea(column(*fields, STRETCH, gap=14, margins=(0, 0, 2, 0)))
        buttons = row(STRETCH, self.cancel_button, self.main_button)
        self.setLayout(column(ElidedLabel(title, "title"), self.body, self.error, buttons, gap=12))
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.error.hide()
        order_by_position(self)

    @property
    def is_changed(self) -> bool:
        """Whether the user has typed in any field."""
        lines = (field.isModified() for field in self.findChildren(QLineEdit))
        boxes = (box.document().isModified() for box in self.findChildren(TextBox))
        return any(lines) or any(boxes)

    async def submit(self) -> None:
        raise NotImplementedError

    def confirm(self) -> None:
        if self.main_button.hasFocus():  # A disabled button would pass the focus on, perhaps out of the form.
            self.setFocus()
        self.main_button.setEnabled(False)
        self.tasks.start(self._submit())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter_in_line = event.key() in ENTER and isinstance(self.focusWidget(), QLineEdit)
        if event.key() == Qt.Key.Key_Escape:
            self.cancel_button.click()
        elif not (is_ctrl_enter(event) or (is_enter_in_line and self.enter_submits)):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.main_button.click()

    async def _submit(self) -> None:
        self.error.hide()
        try:
            await self.submit()
        finally:
            if self.tasks.is_alive:
                self.main_button.setEnabled(True)
        self.finished.emit(True)


class FormPopover(Popover):
    """Shows a form under a button, until the form finishes or the user turns to something else."""

    def __init__(self, anchor: QWidget, form: Form, width: int) -> None:
        super().__init__(anchor, width)
        self.panel.setLayout(column(form, margins=14))
        self.panel.setAccessibleName(form.accessibleName())
        form.finished.connect(self.dismiss)
