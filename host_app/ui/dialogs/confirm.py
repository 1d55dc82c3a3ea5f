"""The base of every dialog that asks for consent: Esc refuses, and no stray key can agree."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QDialog, QLayout, QWidget

from host_app.commands.builtins import Builtin, info_of
from host_app.domain.translation import tr
from host_app.ui.dialogs.arming import Arming
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.keys import ENTER, is_ctrl_enter, key_label
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import STRETCH, column, frame, natural_height, row
from host_app.ui.widgets.scrolling import ScrollArea

_TALLEST = 720


class ConsentDialog(QDialog):
    """A dialog in which Enter alone does nothing, and whose agreeing buttons work only after a short delay.

    It is as tall as its content, as far as the screen allows.
    """

    def __init__(self, parent: QWidget, title: str, width: int) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.main_button: Button | None = None
        """Ctrl+Enter presses this button."""
        self.arming = Arming()
        self._is_fitted = False
        room = self.screen().availableSize()
        self._tallest = min(_TALLEST, room.height() - 60)
        self.resize(min(width, room.width() - 40), self._tallest)
        QShortcut(QKeySequence(info_of(Builtin.QUIT).shortcut), self, self._quit)  # It blocks the window's shortcuts.

    def set_parts(self, head: QLayout, body: ScrollArea, *foot: QWidget) -> None:
        """Only the body scrolls."""
        self.setLayout(column(head, body, *foot, gap=0, margins=1, grow=body))
        body.content_resized.connect(self._grow)

    def agreeing(self, text: str, agree: Callable[[], object], *, is_main: bool = False) -> Button:
        """Returns a button that agrees once the dialog is armed."""
        pressed = partial(self.arming.agree_if_armed, agree)
        if not is_main:
            return Button(text, pressed)
        self.main_button = Button(text, pressed, "primary", key_label("Ctrl+Enter"))
        return self.main_button

    def showEvent(self, event: QShowEvent) -> None:
        self.arming.restart()
        if not self._is_fitted:
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # The texts have just got their widths.
            self.resize(self.width(), min(natural_height(self), self._tallest))
            self._is_fitted = True
        super().showEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER:
            super().keyPressEvent(event)
        elif is_ctrl_enter(event) and not event.isAutoRepeat() and self.main_button:
            self.main_button.click()

    def _quit(self) -> None:
        """The dialog stays unanswered, because rejecting it would let the model's turn go on."""
        window = self.parentWidget()
        if window and window.close():
            self.hide()

    def _grow(self) -> None:
        """It never shrinks, so that the buttons do not move while the user edits."""
        if self._is_fitted and self.height() < self._tallest:
            extra = min(natural_height(self), self._tallest) - self.height()
            if extra > 0:
                self.setGeometry(self.geometry().adjusted(0, -(extra // 2), 0, extra - extra // 2))


class ConfirmDialog(ConsentDialog):
    """Asks a yes-or-no question. `agree` labels the yes button, and `shown` goes below the message in `words`."""

    def __init__(self, parent: QWidget, title: str, words: str, agree: str, *shown: QWidget) -> None:
        super().__init__(parent, title, width=520)
        self.refuse = Button(tr("Cancel"), self.reject, hint=key_label("Esc"))
        self.buttons = row(
            self.refuse, STRETCH, self.agreeing(agree, self.accept, is_main=True), margins=(18, 12, 18, 14)
        )
        head = column(Label(title, "title", wrap=True), margins=(18, 16, 18, 8))
        body = ScrollArea(column(Label(words, wrap=True), *shown, STRETCH, gap=10, margins=(18, 0, 18, 16)))
        self.set_parts(head, body, frame("footer", self.buttons))
        self.refuse.setFocus()
