"""The base class of the pages that the sidebar leads to."""

import asyncio

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLayout, QWidget

from host_app.ui.pages.form import Form
from host_app.ui.tasks import Tasks
from host_app.ui.theme import COLUMN
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import STRETCH, centred, column, frame, order_by_position, row


class Page(QWidget):
    """A page of the main window. It is only hidden when the user leaves it, so it keeps what was typed."""

    escaped = Signal()
    """The user pressed Esc, to go back to the chat."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.error = Label(kind="error", wrap=True)
        self.notice = Label(kind="muted", wrap=True)
        self.tasks = Tasks(self, self.error.show_text)
        self._actions = row()
        self._action_frame = frame("", self._actions)
        heading = ElidedLabel(title, "strong")
        self.bar = frame("", row(heading, self._action_frame, grow=heading))
        """The page's part of the window's top bar."""
        self._layers: dict[QWidget, QWidget] = {}
        """The page's content and then its open forms, each with its first field. Only the last one is shown."""
        self._column = column(self.error, self.notice, gap=0)
        self.setLayout(self._column)
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for label in (self.error, self.notice):
            label.setObjectName("header")
            label.setContentsMargins(16, 8, 16, 8)
            label.hide()

    def set_content(self, layout: QLayout, first_focus: QWidget, *actions: Button) -> None:
        """`actions` go into the top bar."""
        content = frame("", layout)
        self._layers[content] = first_focus
        self._column.addWidget(content, 1)
        for action in actions:
            self._actions.addWidget(action)

    def take_focus(self) -> None:
        """Gives the focus to the field that had it last."""
        layer = next(reversed(self._layers))
        last = layer.focusWidget()
        (last if last and last.isVisible() else self._layers[layer]).setFocus()

    async def run_form(self, form: Form) -> bool:
        """Shows the form in place of the page's content, and returns whether it was submitted."""
        result: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

        def on_finished(is_submitted: bool) -> None:
            if not result.done():
                result.set_result(is_submitted)

        form.finished.connect(on_finished)
        focus = form.focusWidget() or form
        layer = frame("", column(centred(form, COLUMN - 80), STRETCH, gap=0, margins=(24, 20, 24, 16)))
        self._layers[layer] = focus
        self._column.addWidget(layer, 1)
        self._show_last_layer()
        order_by_position(self)
        try:
            return await result
        finally:
            if self.tasks.is_alive:
                del self._layers[layer]
                self._show_last_layer()
                layer.hide()
                layer.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)

    def _show_last_layer(self) -> None:
        *covered, last = self._layers
        self._action_frame.setVisible(not covered)
        self.notice.hide()
        last.show()
        if self.isVisible():
            self.take_focus()
        for layer in covered:
            layer.hide()
