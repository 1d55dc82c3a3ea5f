"""The bar that finds text in the open conversation, including the parts that are not drawn."""

import asyncio

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame

from host_app.domain.conversation import text_of
from host_app.domain.translation import tr, tr_plural
from host_app.ui.tasks import Tasks
from host_app.ui.transcript.matches import Direction
from host_app.ui.transcript.view import Transcript
from host_app.ui.widgets.buttons import IconButton
from host_app.ui.widgets.keys import ENTER, key_label
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import row
from host_app.ui.widgets.line_edits import SearchField

_DEBOUNCE_SECONDS = 0.1


class FindBar(QFrame):
    """Searches the chat's entries as the user types, and steps through the matches, starting with the latest."""

    dismissed = Signal()

    def __init__(self, view: Transcript) -> None:
        super().__init__()
        self._view = view
        self._matching_entries: list[int] = []
        self._search_task: asyncio.Task[None] | None = None
        self.field = SearchField(tr("Find in this chat"))
        self.status = Label(kind="muted")
        self._tasks = Tasks(self, self.status.setText)
        earlier = IconButton(
            "chevron-up", tr("Previous match"), lambda: self.step(Direction.BACKWARD), key_label("Enter")
        )
        later = IconButton(
            "chevron-down", tr("Next match"), lambda: self.step(Direction.FORWARD), key_label("Shift+Enter")
        )
        close = IconButton("x", tr("Close"), self.dismiss, key_label("Esc"))
        self.setObjectName("header")
        self.setLayout(row(self.field, 6, self.status, earlier, later, close, gap=4, margins=(14, 6, 10, 6)))
        self.field.textChanged.connect(self._search_soon)

    def open(self) -> None:
        self.show()
        self.field.setFocus()
        self.field.selectAll()
        self._search_soon()

    def dismiss(self) -> None:
        self.hide()
        self._view.highlight("")
        self.dismissed.emit()

    def step(self, direction: Direction) -> None:
        """Selects the next match in the same entry, or else in the next entry that has one. It wraps around."""
        text = self.field.text()
        if not self._matching_entries or self._view.select_next_in_entry(text, direction):
            return
        current = self._view.selected_entry()
        in_order = self._matching_entries[::direction]
        ahead = (number for number in in_order if current is None or (number - current) * direction > 0)
        self._view.show_match(next(ahead, in_order[0]), text, direction)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() in ENTER:
            has_shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.step(Direction.FORWARD if has_shift else Direction.BACKWARD)
        else:
            super().keyPressEvent(event)

    def _search_soon(self) -> None:
        if self._search_task:
            self._search_task.cancel()
        self._matching_entries = []
        self._search_task = self._tasks.start(self._search(self.field.text()))

    async def _search(self, text: str) -> None:
        self._view.highlight(text)
        self.status.setText("")
        if not text or not self._view.outline:
            return
        await asyncio.sleep(_DEBOUNCE_SECONDS)
        entries = iter(self._view.outline.chat.entries)
        query = text.lower()
        matches = await asyncio.to_thread(
            lambda: [number for number, entry in enumerate(entries) if query in text_of(entry).lower()]
        )
        self._matching_entries = matches
        if matches:
            self.status.setText(tr_plural("In {count:,} message", "In {count:,} messages", len(matches)))
            self._view.show_match(matches[-1], text, Direction.BACKWARD)
        else:
            self.status.setText(tr("No results"))
