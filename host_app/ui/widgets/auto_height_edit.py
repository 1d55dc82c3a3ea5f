"""A plain text box that grows with its text."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QResizeEvent, QTextCursor, QTextOption
from PySide6.QtWidgets import QPlainTextEdit

from host_app.ui.widgets.menus import edit_menu

LONG_LINE = 2000
"""Qt is slow to lay out a line with more characters than this."""


def utf16_length(text: str) -> int:
    """Returns the length as Qt counts it, in UTF-16 units, where an emoji takes two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


class AutoHeightEdit(QPlainTextEdit):
    """A text box as tall as its text, within limits in pixels. It converts Qt's positions to Python's indexes."""

    def __init__(self, tallest: int, shortest: int = 0) -> None:
        super().__init__()
        self.has_own_scroll_bar = True
        self._tallest = tallest
        self._shortest = shortest
        self._text: str | None = None
        self.setTabChangesFocus(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(max(shortest, 28))
        self.document().contentsChange.connect(self._forget_text)
        self.textChanged.connect(self.fit)

    @property
    def text(self) -> str:
        """The exact text. `toPlainText()` would turn no-break spaces into spaces."""
        if self._text is None:
            self._text = self.document().toRawText().replace("\u2029", "\n")
        return self._text

    def offset(self, position: int) -> int:
        """Converts one of Qt's positions to an index in `text`."""
        if self.text.isascii():
            return position
        return len(self.text.encode("utf-16-le", "surrogatepass")[: position * 2].decode("utf-16-le", "surrogatepass"))

    def span(self, start: int, end: int) -> QTextCursor:
        """Returns a cursor that selects `text[start:end]`."""
        cursor = QTextCursor(self.document())
        cursor.setPosition(utf16_length(self.text[:start]))
        cursor.setPosition(utf16_length(self.text[:end]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def wrap_for(self, text: str) -> None:
        """Chooses the wrap mode for a text. Wrapping at word boundaries takes seconds on a very long line."""
        is_long = len(text) > LONG_LINE and any(len(line) > LONG_LINE for line in text.split("\n"))
        mode = QTextOption.WrapMode.WrapAnywhere if is_long else QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere
        if mode != self.wordWrapMode():
            self.setWordWrapMode(mode)

    def set_tallest(self, tallest: int) -> None:
        if tallest != self._tallest:
            self._tallest = tallest
            self.fit()

    def fit(self) -> None:
        """Sets the height to that of the text, and shows a scroll bar if the text is taller than the limit."""
        margins = self.contentsMargins()
        height = self.document().documentMargin() + margins.top() + margins.bottom() + 2
        block = self.document().firstBlock()
        while block.isValid() and height <= self._tallest:
            height += self.blockBoundingRect(block).height()
            block = block.next()
        policy = Qt.ScrollBarPolicy
        shows_bar = height > self._tallest and self.has_own_scroll_bar
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if shows_bar else policy.ScrollBarAlwaysOff)
        self.setFixedHeight(max(self._shortest, min(int(height), self._tallest)))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        document = self.document()
        menu = edit_menu(
            self,
            can_undo=document.isUndoAvailable(),
            can_redo=document.isRedoAvailable(),
            can_copy=self.textCursor().hasSelection(),
        )
        menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit()

    def _forget_text(self, *_: int) -> None:
        self._text = None
