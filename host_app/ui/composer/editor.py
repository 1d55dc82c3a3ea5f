"""The text box of the composer and of the form's fields: keys, pastes and input methods."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QMimeData, Qt, Signal
from PySide6.QtGui import QFocusEvent, QImageWriter, QInputMethodEvent, QKeyEvent, QKeySequence

from host_app.commands.editing import Edit
from host_app.commands.folding import Folds
from host_app.ui.widgets.auto_height_edit import AutoHeightEdit
from host_app.ui.widgets.keys import ENTER

_DELETE_DIRECTIONS = {Qt.Key.Key_Backspace: -1, Qt.Key.Key_Delete: 1}


def has_attachments(source: QMimeData) -> bool:
    """A picture counts only without text, since copied cells and paragraphs often come with both."""
    return any(url.isLocalFile() for url in source.urls()) or (source.hasImage() and not source.text().strip())


def attachments_in(source: QMimeData) -> list[Path | bytes]:
    """Returns the paths of the local files, or else the picture as PNG bytes."""
    if files := [Path(url.toLocalFile()) for url in source.urls() if url.isLocalFile()]:
        return list(files)
    from host_app.safety.pictures import is_whole_png  # It would delay the first paint by 4 ms.

    picture = bytes(source.data("image/png").data())
    if is_whole_png(picture):
        # Encoding it again would freeze the window, and the filter removes its metadata anyway.
        return [picture]
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(source.imageData())
    return [bytes(buffer.data().data())]


class Editor(AutoHeightEdit):
    """A text box in which Enter submits, and large pastes are folded into tokens."""

    submitted = Signal()
    moved = Signal()
    """The text or the cursor changed. It is emitted once for each key."""
    focus_changed = Signal(bool)
    attached = Signal(object)
    """It carries the result of `attachments_in` for a paste or a drop."""

    def __init__(self, folds: Folds, tallest: int, shortest: int = 0) -> None:
        super().__init__(tallest, shortest)
        self.take_key: Callable[[QKeyEvent], bool] = lambda _: False
        """The owner sees each key first, and returns True to keep it from the editor."""
        self.place_paste: Callable[[str], Edit] = lambda text: Edit(self.caret, self.caret, folds.fold(text))
        """The owner may replace this to decide how pasted text is inserted."""
        self._folds = folds
        self._is_composing = False
        self._edit_depth = 0
        """The number of nested edits in progress. `moved` waits until the outermost one has ended."""
        self._last_emitted = ("", 0)
        self.textChanged.connect(self._emit_if_moved)
        self.cursorPositionChanged.connect(self._emit_if_moved)

    @property
    def caret(self) -> int:
        """The cursor's index in `text`."""
        return self.offset(self.textCursor().position())

    def apply(self, edit: Edit, *, with_last: bool = False) -> None:
        """Applies the edit as one undo step, and puts the cursor after the new text.

        With `with_last`, the edit joins the previous undo step, and the cursor keeps its place in the text.
        """
        self._edit_depth += 1
        self.wrap_for(edit.apply(self.text))
        cursor = self.span(edit.start, edit.end)
        if with_last:
            cursor.joinPreviousEditBlock()
        else:
            cursor.beginEditBlock()
        cursor.insertText(edit.text)
        cursor.endEditBlock()
        if not with_last:
            self.setTextCursor(cursor)
        self._edit_depth -= 1
        self._emit_if_moved()

    def replace_all(self, text: str) -> None:
        if text != self.text:
            self.apply(Edit(0, len(self.text), text))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            if event.type() == QEvent.Type.ShortcutOverride and event.key() in (Qt.Key.Key_E, Qt.Key.Key_K):
                return False  # On X11 the editor would take these from the menus as line-editing keys.
            # The owner gets keys here and not in `keyPressEvent`, because Qt uses Tab to move the focus before that.
            if event.type() == QEvent.Type.KeyPress and not self._is_composing and self.take_key(event):
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            if self._is_composing:
                return
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.insertPlainText("\n")
                self.ensureCursorVisible()
            elif not event.isAutoRepeat():
                self.submitted.emit()
            return
        self._edit_depth += 1
        direction = _DELETE_DIRECTIONS.get(Qt.Key(event.key()), 0)
        if direction or (event.text() and event.text().isprintable()) or event.matches(QKeySequence.StandardKey.Cut):
            self._keep_folds_whole(direction)
        super().keyPressEvent(event)
        self._edit_depth -= 1
        self._emit_if_moved()

    def cut(self) -> None:
        self._keep_folds_whole(direction=0)
        super().cut()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._is_composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasText() or has_attachments(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if has_attachments(source):
            self.attached.emit(attachments_in(source))
            return
        if not source.hasText():
            return
        self._edit_depth += 1
        self._keep_folds_whole(direction=0)
        cursor = self.textCursor()
        cursor.beginEditBlock()
        cursor.removeSelectedText()
        self._forget_text()
        self.apply(self.place_paste(source.text().replace("\r\n", "\n").replace("\r", "\n")))
        cursor.endEditBlock()
        self.ensureCursorVisible()
        self._edit_depth -= 1
        self._emit_if_moved()

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        data.setText(self._folds.unfold(self.textCursor().selectedText().replace("\u2029", "\n")))
        return data

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_changed.emit(False)

    def _keep_folds_whole(self, direction: int) -> None:
        """Adjusts the selection so that the coming edit cannot split a fold token.

        `direction` is -1 for Backspace, 1 for Delete, and 0 for any other edit.
        """
        cursor = self.textCursor()
        start, end = self.offset(cursor.selectionStart()), self.offset(cursor.selectionEnd())
        if start == end:
            start, end = start + min(direction, 0), end + max(direction, 0)
        for token_start, token_end in self._folds.spans(self.text):
            if start < token_end and end > token_start:
                if start == end:
                    start = end = token_end
                else:
                    start = min(start, token_start)
                    end = max(end, token_end)
                self.setTextCursor(self.span(start, end))

    def _emit_if_moved(self) -> None:
        if not self._edit_depth and (self.text, self.caret) != self._last_emitted:
            self._last_emitted = (self.text, self.caret)
            self.moved.emit()
