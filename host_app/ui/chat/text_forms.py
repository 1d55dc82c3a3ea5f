"""The forms in which the user writes for the model outside the composer: a system prompt, or an edited message."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame

from host_app.commands.folding import Folds
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import UserError
from host_app.domain.translation import tr
from host_app.session.consent.message_review import Subject, review_own_text
from host_app.session.consent.protocol import Consent
from host_app.ui.composer.editor import Editor
from host_app.ui.pages.form import Form
from host_app.ui.tasks import Tasks
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.fields import TextBox
from host_app.ui.widgets.keys import key_label
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import column, row

_LONGEST_UNFOLDED = 200_000
"""A longer message is edited as one token, as it was pasted, because laying it out would freeze the window."""
_UseText = Callable[[str], Awaitable[object]]


async def cleared_to_send(consent: Consent, endpoint: Endpoint | None, subject: Subject, text: str) -> str:
    """Passes the text through the filter. A rejected review raises, so that the form stays open with the text."""
    cleared = await review_own_text(consent, endpoint, subject, text)
    if cleared is None:
        raise UserError(tr("You rejected the review, so the text was not used."))
    return cleared


class SystemPromptForm(Form):
    """Edits a chat's system prompt, and passes it to `save`."""

    def __init__(self, text: str, save: _UseText) -> None:
        self.box = TextBox(text, shortest=140, tallest=260)
        self.box.setAccessibleName(tr("System prompt"))
        self.box.moveCursor(QTextCursor.MoveOperation.End)
        self._save = save
        hint = Label(tr("Instructions that the model follows throughout this chat."), "muted", wrap=True)
        super().__init__(tr("System prompt"), tr("Save"), hint, self.box)

    async def submit(self) -> None:
        await self._save(self.box.text)


class MessageEditor(QFrame):
    """Stands in the transcript in place of a message, and passes the new text to `send`."""

    finished = Signal()

    def __init__(self, text: str, send: _UseText) -> None:
        super().__init__()
        self._send = send
        self._folds = Folds()
        self.editor = Editor(self._folds, tallest=280, shortest=30)
        self.editor.setAccessibleName(tr("Edit message"))
        self.editor.replace_all(text if len(text) <= _LONGEST_UNFOLDED else self._folds.fold(text))
        self.editor.document().clearUndoRedoStacks()
        self.error = Label(kind="error", wrap=True)
        self._tasks = Tasks(self, self.error.show_text)
        self.send_button = Button(tr("Send"), self._start_sending, "primary", key_label("Enter"))
        cancel = Button(tr("Cancel"), self.finished.emit, hint=key_label("Esc"))
        hint = ElidedLabel(tr("The original stays as an earlier version."), "muted")
        buttons = row(4, hint, cancel, self.send_button, grow=hint)
        self.setObjectName("editor")
        self.setLayout(column(self.editor, self.error, buttons, gap=6, margins=10))
        self.setFocusProxy(self.editor)
        self.error.hide()
        self.editor.submitted.connect(self.send_button.click)

    @property
    def is_changed(self) -> bool:
        return self.editor.document().isUndoAvailable()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """No key goes on to the transcript, which would scroll or pass it to the composer."""
        if event.key() == Qt.Key.Key_Escape:
            self.finished.emit()

    def _start_sending(self) -> None:
        self.editor.setFocus()
        self.send_button.setEnabled(False)
        self._tasks.start(self._send_text())

    async def _send_text(self) -> None:
        try:
            await self._send(self._folds.unfold(self.editor.text))
        finally:
            if self._tasks.is_alive:
                self.send_button.setEnabled(True)
        self.finished.emit()
