"""The transcript's widget, which moves the drawn range as the user scrolls and as a reply streams in.

The package's docstring explains the terms.
"""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QImage, QKeyEvent, QKeySequence, QResizeEvent, QShowEvent

from host_app.domain.translation import tr
from host_app.session.chat.chat import Chat
from host_app.ui.tasks import Tasks
from host_app.ui.theme import COLUMN
from host_app.ui.transcript.document import TranscriptDocument
from host_app.ui.transcript.frame_timer import FrameTimer
from host_app.ui.transcript.images import ImageCache
from host_app.ui.transcript.inline_widgets import InlineWidgets
from host_app.ui.transcript.lexers import Lexers
from host_app.ui.transcript.markdown.formulas import Formulas
from host_app.ui.transcript.markdown.writer import LINK_PREFIX
from host_app.ui.transcript.matches import Direction, highlights, next_match
from host_app.ui.transcript.piece_writer import ACTION_PREFIX, PieceWriter
from host_app.ui.transcript.pieces.outline import FIRST_KEY, WIDGET_PIECE, Key, Outline
from host_app.ui.transcript.pieces.piece import Action, Piece
from host_app.ui.transcript.styles import Styles
from host_app.ui.transcript.surface import Surface

_FRAME_MS = 50
_LINE_HEIGHT = 17
_STEP_LINES = 40
"""The drawn range grows by this many lines at a time."""
_SCROLL_MARGIN = _STEP_LINES * _LINE_HEIGHT / 4
"""The drawn range grows when the viewport comes within this many pixels of one of its ends."""


class Transcript(Surface):
    """Shows a chat, and reports the links that the user clicks. Its document holds only the drawn range."""

    acted = Signal(int, Action, int)
    """One of the transcript's own links was clicked. It carries the entry's number, the action and its argument."""
    link_chosen = Signal(str)
    """A link in a reply was clicked. It carries the address."""
    key_forwarded = Signal(object)
    """It carries a key event that is meant for the composer."""
    copy_all_requested = Signal()
    """The user selected everything and copied it, but the document holds only a part of the chat."""

    def __init__(self) -> None:
        super().__init__()
        self.outline: Outline | None = None
        self._start = FIRST_KEY
        self._stop: Key | None = None
        """The drawn range runs from `_start` to just before `_stop`, or to the chat's end while `_stop` is None."""
        self._follows_end = True
        """Whether the view stays at the bottom as the chat grows."""
        self._is_drawing = False
        """While this is set, a move of the scroll bar is not the user's."""
        self._highlighted_text = ""
        self._tasks = Tasks(self, lambda _: None)
        self._images = ImageCache(self._tasks, self.devicePixelRatio, self._image_decoded)
        self.formulas = Formulas(self.document(), self._tasks, self._formula_typeset)
        self._writer = PieceWriter(Lexers(self._lexer_loaded), self.formulas, self.icons, self._images.image_format)
        self._drawn = TranscriptDocument(self.document(), self._writer)
        self.inline = InlineWidgets(self.viewport(), self.draw)
        self._frames = FrameTimer(self, self.draw)
        self._formula_timer = QTimer(self, singleShot=True, interval=_FRAME_MS)
        self._formula_timer.timeout.connect(self._draw_formulas)
        self._resize_timer = QTimer(self, singleShot=True, interval=3 * _FRAME_MS)
        self._resize_timer.timeout.connect(lambda: self.draw(lambda piece: piece.may_depend_on_width))
        self.setAccessibleName(tr("Conversation"))
        self.setOpenLinks(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setUndoRedoEnabled(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.document().setDocumentMargin(0)
        self.textCursor().setBlockCharFormat(self._writer.styles["tiny"])
        self.anchorClicked.connect(self._clicked)
        bar = self.verticalScrollBar()
        bar.valueChanged.connect(self._scrolled)
        bar.sliderReleased.connect(self._scrolled)
        # With nothing to scroll, the bar keeps its width but is disabled, and the theme draws it blank.
        bar.setEnabled(False)
        bar.rangeChanged.connect(lambda _, end: bar.setEnabled(end > 0))

    def show_chat(self, chat: Chat, *, has_model: bool) -> None:
        self.outline = Outline(chat, self.inline.heights, has_model=has_model)
        self._highlighted_text = ""
        self._clear()
        self.go_to_end()

    def go_to_end(self) -> None:
        if self.outline:
            self._stop = None
            self._follows_end = True
            self._start = self.outline.before(self.outline.end, self._viewport_lines + _STEP_LINES / 2)
            self.draw()

    def go_to(self, key: Key) -> None:
        """Scrolls so that the piece is near the top of the viewport."""
        if outline := self.outline:
            self._clear()
            self._follows_end = False
            self._start = outline.before(key, _STEP_LINES / 2)
            self._stop = _stop_after(outline, key, self._viewport_lines + _STEP_LINES / 2)
            self._draw_range(outline)
            self.verticalScrollBar().setValue(int(self._drawn.top_of(key) or 0) - 60)
            self._make_room_to_scroll(outline)

    def bring_into_view(self, number: int) -> None:
        """Scrolls to an entry's start, unless the whole entry can be seen already."""
        top = self._drawn.top_of(Key(number))
        bottom = self._drawn.top_of(Key(number + 1)) or self.document().size().height()
        visible_top = self.verticalScrollBar().value()
        if top is None or top < visible_top or bottom > visible_top + self.viewport().height():
            self.go_to(Key(number))

    def copy_selection(self) -> None:
        is_partial = self._start > FIRST_KEY or self._stop is not None
        if is_partial and self._has_all_selected():
            self.copy_all_requested.emit()
        else:
            self.copy()

    def draw_soon(self) -> None:
        """Draws after a short delay, so that the tokens that arrive within one frame are drawn together."""
        self._frames.request()

    def draw(self, is_stale: Callable[[Piece], bool] = lambda _: False) -> None:
        """Brings the document up to date, and also rewrites the unchanged pieces for which `is_stale` is true.

        The view follows the end only if it was there already. Otherwise the visible text stays where it is.
        """
        outline = self.outline
        if not outline:
            return
        if self._start >= outline.end > FIRST_KEY:  # A shorter branch is shown now.
            self.go_to_end()
            return
        if self._stop and self._stop >= outline.end:
            self._stop = None
        if not self.textCursor().hasSelection():
            self._trim(outline, self._anchor())
        self._draw_range(outline, is_stale)
        self._make_room_to_scroll(outline)

    def _anchor(self) -> Key | None:
        """Returns the key of the piece at the top of the viewport, or None if the view follows the end."""
        return None if self._follows_end else self._drawn.key_at(self.cursorForPosition(QPoint(0, 0)).position())

    def _draw_range(self, outline: Outline, is_stale: Callable[[Piece], bool] = lambda _: False) -> None:
        """Writes the drawn range, and scrolls to make up for any change of height above the viewport."""
        bar = self.verticalScrollBar()
        anchor = self._anchor()
        old_top = self._drawn.top_of(anchor)
        value = bar.value()
        self._is_drawing = True
        self._drawn.show(list(outline.between(self._start, self._stop or outline.end)), is_stale)
        bar.setMaximum(max(0, int(self.document().size().height()) - self.viewport().height()))
        new_top = self._drawn.top_of(anchor)
        moved = round(new_top - old_top) if old_top is not None and new_top is not None else 0
        bar.setValue(bar.maximum() if self._follows_end else value + moved)
        self._is_drawing = False
        self._place_inline_widgets()
        if self._highlighted_text or self.extraSelections():
            self.setExtraSelections(highlights(self.document(), self._highlighted_text))

    def _place_inline_widgets(self) -> None:
        tops = {}
        ids = self.outline.chat.entries.ids if self.outline else []
        for entry_id, height in self.inline.heights.items():
            # A gap's block lies at its lower end.
            if entry_id in ids and (bottom := self._drawn.top_of(Key(ids.index(entry_id), WIDGET_PIECE))):
                tops[entry_id] = round(bottom) - height + 1 - self.verticalScrollBar().value()
        self.inline.place(tops)

    def _make_room_to_scroll(self, outline: Outline) -> None:
        """Extends the drawn range until the user can scroll towards what is not drawn, since only that draws more."""
        if not self.isVisible() or self.verticalScrollBar().isSliderDown():
            return
        lines = _STEP_LINES
        while self._extend_range(outline, lines):
            self._draw_range(outline)
            lines *= 2  # Weights are estimates, and some text takes no room at all.

    def _extend_range(self, outline: Outline, lines: int) -> bool:
        """Moves an end of the drawn range outwards if the viewport is near it, and returns whether it did."""
        bar = self.verticalScrollBar()
        if bar.value() < _SCROLL_MARGIN and self._start > FIRST_KEY:
            self._start = outline.before(self._start, lines)
            return True
        if self._stop and bar.value() > bar.maximum() - _SCROLL_MARGIN:
            self._stop = _stop_after(outline, self._stop, lines)
            return True
        return False

    def highlight(self, text: str) -> None:
        """Highlights the text wherever it is drawn. An empty text removes the highlights."""
        self._highlighted_text = text
        self.draw()

    def select_next_in_entry(self, text: str, direction: Direction) -> bool:
        """Selects the next match in the entry that holds the selection, and returns whether there was one."""
        number = self.selected_entry()
        if number is None or not self.outline:
            return False
        found = next_match(self.textCursor(), text, direction)
        if not found.isNull() and self._drawn.entry_at(found.selectionEnd()) == number:
            self.setTextCursor(found)
            return True
        # The entry may go on beyond the drawn range.
        keys = self.outline.reveal_matches(number, text)
        if direction is Direction.FORWARD:
            beyond = [key for key in keys if key > self._drawn.placed[-1].key]
        else:
            beyond = [key for key in reversed(keys) if key < self._drawn.placed[0].key]
        if beyond:
            self._select(beyond[0], text, direction)
        return bool(beyond)

    def show_match(self, number: int, text: str, direction: Direction) -> None:
        """Selects the entry's first match in that direction. If no piece has one, it goes to the entry's start."""
        if self.outline and number < len(self.outline.chat.entries):
            keys = self.outline.reveal_matches(number, text)[::direction]
            self._select(keys[0] if keys else Key(number), text, direction)

    def _select(self, key: Key, text: str, direction: Direction) -> None:
        self.go_to(key)
        cursor = self.textCursor()
        cursor.setPosition(self._drawn.position_of(key, at_end=direction is Direction.BACKWARD))
        found = next_match(cursor, text, direction)
        if found.isNull() or self._drawn.key_at(found.selectionEnd()) != key:  # The match is in markup, or in a title.
            cursor.movePosition(cursor.MoveOperation.NextCharacter, cursor.MoveMode.KeepAnchor)
            found = cursor
        self.setTextCursor(found)

    def restyle(self, zoom: float | None = None) -> None:
        """Redraws everything in the current theme. Without a zoom, it keeps the current one."""
        self._writer.styles = Styles(zoom or self._writer.styles.zoom)
        self.draw(lambda _: True)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Always returns an image, because Qt would otherwise go on to read a file of that name."""
        return self._images.get(QUrl(name).toString()) or QImage(1, 1, QImage.Format.Format_Alpha8)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_typing = (
            event.text().strip()
            and event.text().isprintable()
            and not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier
        )
        if event.key() == Qt.Key.Key_End:
            self.go_to_end()
        elif event.key() == Qt.Key.Key_Home:
            self.go_to(FIRST_KEY)
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy_selection()
        elif is_typing or event.key() == Qt.Key.Key_Escape or event.matches(QKeySequence.StandardKey.Paste):
            self.key_forwarded.emit(event)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            side = max(24, (self.width() - COLUMN) // 2)
            self.setViewportMargins(side, 0, side - self.verticalScrollBar().sizeHint().width(), 0)
        elif event.type() == QEvent.Type.Wheel:  # This makes the wheel work over the margins too.
            self.wheelEvent(event)  # type: ignore[arg-type]
            return True
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.outline:
            self._make_room_to_scroll(self.outline)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._is_drawing = True
        super().resizeEvent(event)
        self._is_drawing = False
        width_changed = self._writer.width != self.viewport().width()
        self._writer.width = self.viewport().width()
        if width_changed:
            self._resize_timer.start()
        if self._follows_end and self.outline:
            self._start = min(
                self._start, self.outline.before(self.outline.end, self._viewport_lines + _STEP_LINES / 2)
            )
        # Bubbles and the runs at the right edge are placed by the width.
        self.draw(lambda piece: width_changed and (bool(piece.right) or piece.box == "own"))

    @property
    def _viewport_lines(self) -> float:
        """The number of lines that fit into the widget."""
        return self.height() / (_LINE_HEIGHT * self._writer.styles.zoom)

    def _has_all_selected(self) -> bool:
        cursor = self.textCursor()
        return cursor.selectionEnd() - cursor.selectionStart() == self.document().characterCount() - 1

    def _clear(self) -> None:
        self._is_drawing = True
        self._drawn.show([])
        self._is_drawing = False

    def _trim(self, outline: Outline, anchor: Key | None) -> None:
        """Shrinks the drawn range by dropping the pieces that are far from the viewport."""
        reach = self._viewport_lines + 2 * _STEP_LINES
        if sum(placed.piece.weight for placed in self._drawn.placed) > 2 * reach or self._follows_end:
            self._start = max(self._start, outline.before(anchor or outline.end, reach))
            if anchor:
                stop = outline.after(anchor, reach + _STEP_LINES)
                if stop < (self._stop or outline.end):
                    self._stop = stop

    def _scrolled(self) -> None:
        bar = self.verticalScrollBar()
        outline = self.outline
        if self._is_drawing or not outline:
            return
        self._place_inline_widgets()
        self._follows_end = self._stop is None and bar.value() >= bar.maximum() - 4
        if not bar.isSliderDown() and self._extend_range(outline, _STEP_LINES):
            self.draw()

    def _clicked(self, url: QUrl) -> None:
        target = bytes(url.toEncoded().data()).decode()
        if target.startswith(LINK_PREFIX):
            self.link_chosen.emit(target.removeprefix(LINK_PREFIX))
            return
        entry, action, argument = map(int, target.removeprefix(ACTION_PREFIX).split(":"))
        if action == Action.FOLD and self.outline:
            self.outline.unfolded ^= {entry}
            self._follows_end = False
            self._stop = _stop_after(self.outline, Key(entry), self._viewport_lines + _STEP_LINES)
            self.draw()
            self._scrolled()
        else:
            self.acted.emit(entry, Action(action), argument)

    def _lexer_loaded(self, language: str) -> None:
        if self._tasks.is_alive:
            self.draw(lambda piece: piece.kind == "code" and piece.language == language)

    def _formula_typeset(self) -> None:
        if not self._formula_timer.isActive():
            self._formula_timer.start()

    def _draw_formulas(self) -> None:
        waiting = self._writer.awaiting_formulas
        self._writer.awaiting_formulas = set()
        self.draw(lambda piece: piece in waiting)

    def _image_decoded(self, data: bytes) -> None:
        self.draw(lambda piece: piece.data == data)


def _stop_after(outline: Outline, key: Key, lines: float) -> Key | None:
    """Returns where a drawn range stops that many lines below the key, or None if it reaches the chat's end."""
    stop = outline.after(key, lines)
    return None if stop == outline.end else stop
