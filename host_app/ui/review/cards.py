"""The review's messages. Of a thousand, cards are made a slice at a time, and only as far as the user scrolls."""

import time
from collections import deque

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from host_app.domain.text import count
from host_app.session.review import Item, Review
from host_app.ui.layout import column, order_tabs, tab_stops
from host_app.ui.plain import Label
from host_app.ui.review.card import Card

ALWAYS_MADE = 30
_SLICE = 0.015
_AHEAD = 1500
_USUAL_HEIGHT = 90


class Cards(QWidget):
    fetched = Signal()
    editing_changed = Signal()

    def __init__(self, review: Review) -> None:
        super().__init__()
        self.made: list[Card] = []
        self._review = review
        self._waiting = deque(review.items)
        self._rest = Label(kind="muted")
        """It takes the room of the cards to come, so that the scroll bar tells how much there is."""
        self._rest.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._column = column(self._rest, gap=10)
        self.setLayout(self._column)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(lambda: self._add_slice() if self._is_next_due() else None)
        self._add_slice()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._waiting:  # The user may have scrolled.
            self._soon.start()

    def _is_next_due(self) -> bool:
        if not self._waiting:
            return False
        is_near = self.visibleRegion().boundingRect().bottom() + _AHEAD > self._rest.y()
        return len(self.made) < ALWAYS_MADE or is_near or self._place_of(self._waiting[0]) < len(self.made)

    def _add_slice(self) -> None:
        deadline = time.monotonic() + _SLICE
        while self._waiting and time.monotonic() < deadline:
            self._add(self._waiting.popleft())
        self._rest.setFixedHeight(len(self._waiting) * _USUAL_HEIGHT)
        self._rest.show_text(count(len(self._waiting), "more message") if self._waiting else "")
        self._soon.start()

    def _add(self, item: Item) -> None:
        card, at = Card(self._review, item), self._place_of(item)
        card.fetched.connect(self._add_fetched)
        card.editing_changed.connect(self.editing_changed)
        self.made.insert(at, card)
        self._column.insertWidget(at, card)
        if at:
            order_tabs([*list(tab_stops(self.made[at - 1]))[-1:], *tab_stops(card)])

    def _add_fetched(self, items: list[Item]) -> None:
        self._waiting.extendleft(reversed(items))
        self._add_slice()
        self.fetched.emit()

    def _place_of(self, item: Item) -> int:
        return min(self._review.items.index(item), len(self.made))
