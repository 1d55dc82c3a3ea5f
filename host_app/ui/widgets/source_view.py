"""Shows text exactly as it is, with some spans tinted. It never renders Markdown or HTML."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QTextCharFormat, QTextCursor, QTextOption, QWheelEvent

from host_app.domain.content.finding import Span
from host_app.ui.theme import CODE, colour, font
from host_app.ui.widgets.auto_height_edit import LONG_LINE, AutoHeightEdit
from host_app.ui.widgets.keys import ENTER, is_ctrl_enter

Tinted = tuple[Span, str]
"""A span of the text, and the name of its tint in `_TINTS`."""


class _Tint(NamedTuple):
    """How a span is drawn. The colours are given by their names in the theme."""

    foreground: str
    background: str
    is_underlined: bool = False


_WARNING = _Tint("warning", "warning_tint", is_underlined=True)  # Colour must not be the only sign of a warning.
_TINTS = {
    "own": _Tint("accent", "tint"),
    "warning": _WARNING,
    "blocked": _WARNING,
    "note": _Tint("text", "hover"),
    "added": _Tint("good", "panel"),
    "removed": _Tint("danger", "panel"),
}
_DIFF_TINTS = {"+": "added", "-": "removed"}
_MAX_TINTED_SPANS = 2000
_SLICE_CHARACTERS = 100_000


class SourceView(AutoHeightEdit):
    """A box for untrusted text, which is read-only until `start_editing`. `name` is its accessible name."""

    def __init__(self, name: str, text: str = "", tallest: int = 420) -> None:
        super().__init__(tallest)
        self.setAccessibleName(name)
        self.setFrameShape(self.Shape.NoFrame)  # The style sheet would remove it too, but only after the first `fit`.
        self.setFont(font(CODE, mono=True))
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance("    "))
        option = self.document().defaultTextOption()
        option.setFlags(option.flags() | QTextOption.Flag.IncludeTrailingSpaces)
        self.document().setDefaultTextOption(option)
        self._unwritten: Iterator[tuple[str, str]] | None = None
        self._when_written: Callable[[], None] = lambda: None
        self._slice_timer = QTimer(self, singleShot=True, interval=1)
        self._slice_timer.timeout.connect(self._write_slice)
        self.show_text(text)

    @property
    def text(self) -> str:
        while self._unwritten:
            self._write_slice()
        return super().text

    def show_text(self, text: str, tinted: Iterable[Tinted] = ()) -> None:
        """Shows the text read-only, with the cursor in the same line. Where spans overlap, the later one wins."""
        line = self.textCursor().blockNumber() if self.hasFocus() else 0

        def restore_cursor() -> None:
            block = self.document().findBlockByNumber(line)
            if line and block.isValid():
                self.setTextCursor(QTextCursor(block))

        self._write(_pieces(text, list(tinted)[-_MAX_TINTED_SPANS:]), then=restore_cursor)

    def start_editing(self, text: str) -> None:
        def allow_typing() -> None:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextEditorInteraction)
            self.setReadOnly(False)
            self.setUndoRedoEnabled(True)

        self.clear()
        self.wrap_for(text)
        self._write(((part, "") for part in _slices(text)), then=allow_typing)
        self.setFocus()

    def _write(self, pieces: Iterator[tuple[str, str]], then: Callable[[], None]) -> None:
        """Replaces the text. A long one is written in slices, since all of it at once would freeze the window."""
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.clear()
        self._unwritten = pieces
        self._when_written = then
        self._write_slice()

    def _write_slice(self) -> None:
        if not self._unwritten:
            return
        is_first = self.document().isEmpty()
        styles = {name: _style(tint) for name, tint in _TINTS.items()} | {"": QTextCharFormat()}
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()
        written = 0
        for piece, tint in self._unwritten:
            cursor.insertText(piece, styles[tint])
            written += len(piece)
            if written >= _SLICE_CHARACTERS:
                break
        cursor.endEditBlock()
        if is_first:
            self.moveCursor(QTextCursor.MoveOperation.Start)
        if written >= _SLICE_CHARACTERS:
            self._slice_timer.start()
        else:
            self._unwritten = None
            self._when_written()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_ctrl_enter(event):
            event.ignore()  # It is left to the parent widget.
        elif event.key() in ENTER and not self.isReadOnly():
            self.insertPlainText("\n")
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.has_own_scroll_bar:
            super().wheelEvent(event)
        else:
            event.ignore()


def _style(tint: _Tint) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setForeground(colour(tint.foreground))
    style.setBackground(colour(tint.background))
    style.setFontUnderline(tint.is_underlined)
    return style


def _display_breaks(text: str) -> set[int]:
    """Returns the offsets at which to break very long lines for display, because Qt lays out a whole line at once."""
    breaks: set[int] = set()
    if len(text) <= LONG_LINE:
        return breaks
    next_line = 0
    for line in text.split("\n"):
        start = next_line
        next_line += len(line) + 1
        while next_line - start > LONG_LINE + 2:
            space = text.rfind(" ", start + LONG_LINE // 2, start + LONG_LINE)
            start = space + 1 if space >= 0 else start + LONG_LINE
            breaks.add(start)
    return breaks


def _slices(text: str) -> Iterator[str]:
    """Cuts only after a line feed. Qt would read the two halves of a CRLF as two line ends."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _SLICE_CHARACTERS) + 1 or len(text)
        yield text[start:end]
        start = end


def _pieces(text: str, tinted: list[Tinted]) -> Iterator[tuple[str, str]]:
    """Yields the text in pieces, each with the name of its tint, and adds line breaks to very long lines."""
    breaks = _display_breaks(text)
    edges = sorted({0, len(text), *breaks, *(edge for span, _ in tinted for edge in span)})
    edge_numbers = {edge: number for number, edge in enumerate(edges)}
    tints = [""] * len(edges)
    for (start, end), tint in tinted:
        first, last = edge_numbers[start], edge_numbers[end]
        tints[first:last] = [tint] * (last - first)
    for (start, end), tint in zip(pairwise(edges), tints, strict=False):
        line_break = "\n" if start in breaks else ""
        for part in _slices(line_break + text[start:end]):
            yield part, tint


def diff_tints(diff: str) -> Iterator[Tinted]:
    start = 0
    for line in diff.split("\n"):
        if tint := _DIFF_TINTS.get(line[:1]):
            yield (start, start + len(line)), tint
        start += len(line) + 1
