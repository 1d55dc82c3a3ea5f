"""Shows a review's messages as pages of cards. A page is built in short slices, so that the window stays responsive."""

import time
from collections import deque
from collections.abc import Sequence

from PySide6.QtCore import QRect, QTimer, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from host_app.domain.content.finding import Finding
from host_app.domain.translation import tr
from host_app.session.consent.review import Review, ReviewItem
from host_app.ui.review.card import Card
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.labels import ElidedLabel
from host_app.ui.widgets.layout import clear, frame, row
from host_app.ui.widgets.scrolling import MAX_TRAVEL

PAGE = 100
_FIRST_SCREEN_HEIGHT = 480
"""The most that a new dialog shows of the cards, in pixels."""
_CARD_EXTRA_HEIGHT = 50
"""The height that a card needs besides its text, in pixels."""
_SLICE_SECONDS = 0.008


class _FullHeightLayout(QVBoxLayout):
    """A column that always takes the height that it needs.

    The scroll area makes room for added cards one frame late. Until then the new cards overflow, instead of squeezing
    those on screen.
    """

    def setGeometry(self, rect: QRect) -> None:
        needed = self.heightForWidth(rect.width()) if self.hasHeightForWidth() else self.sizeHint().height()
        super().setGeometry(QRect(rect.x(), rect.y(), rect.width(), needed))


class Cards(QWidget):
    """The cards of the current page, and the pager that moves between pages."""

    fetched = Signal()
    editing_changed = Signal()
    edit_screened = Signal()
    page_changed = Signal()
    page_filled = Signal()

    def __init__(self, review: Review) -> None:
        super().__init__()
        self.made: list[Card] = []
        self._review = review
        self._start = 0
        self._listed_elsewhere: Sequence[Finding] = ()
        self._characters = 1
        self._pending: deque[ReviewItem] = deque()
        self._range_label = ElidedLabel(kind="strong")
        self.earlier = Button(tr("Previous"), lambda: self._show_page(max(0, self._start - PAGE)), "link")
        self.later = Button(tr("Next"), lambda: self._show_page(self._stop), "link")
        self.pager = frame(
            "footer", row(self._range_label, self.earlier, self.later, margins=(18, 7, 18, 7), grow=self._range_label)
        )
        """The dialog places the pager outside the scroll area, so that it stays in view."""
        if len(review.items) <= PAGE:
            self.pager.hide()
        self._column = _FullHeightLayout()
        self._column.setSpacing(10)
        self._column.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._column)
        self._slice_timer = QTimer(self, singleShot=True, interval=0)
        self._slice_timer.timeout.connect(self._add_slice)
        self._show_page(0)

    @property
    def is_editing(self) -> bool:
        return any(card.is_editing for card in self.made)

    def refresh(self, listed_elsewhere: Sequence[Finding]) -> None:
        """Updates the cards, which leave out the findings that the dialog shows itself."""
        self._listed_elsewhere = listed_elsewhere
        for card in self.made:
            card.refresh(listed_elsewhere)
        self._update_pager()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Starts building the remaining cards once the first ones are on screen."""
        if self._pending:
            self._slice_timer.start()

    @property
    def _stop(self) -> int:
        """The index after the last item of this page."""
        return self._start + len(self.made) + len(self._pending)

    def _show_page(self, start: int) -> None:
        clear(self._column)
        self.made.clear()
        self._start = start
        self._pending = deque(self._review.items[start : start + PAGE])
        self._count_characters()
        self._update_pager()
        room = _FIRST_SCREEN_HEIGHT
        while self._pending and room > 0:
            source = self._add_card().source
            room -= _CARD_EXTRA_HEIGHT + (source.height() if source else 0)
        self._schedule_next_slice()
        self.page_changed.emit()

    def _add_slice(self) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        while self._pending and time.monotonic() < deadline:
            self._add_card()
        self._schedule_next_slice()

    def _add_card(self) -> Card:
        item = self._pending.popleft()
        index = self._review.items.index(item) - self._start
        has_several = len(self._review.items) > 1
        position = tr("Message {number:,}", number=self._start + index + 1) if has_several else ""
        share = (len(item.part.message.text) + 1) / self._characters
        card = Card(self._review, item, position, self._listed_elsewhere, round(MAX_TRAVEL * min(share, 1)))
        card.fetched.connect(self._add_fetched)
        card.editing_changed.connect(self.editing_changed)
        card.edit_screened.connect(self.edit_screened)
        self.made.insert(index, card)
        self._column.insertWidget(index, card)
        return card

    def _schedule_next_slice(self) -> None:
        if not self._pending:
            self.page_filled.emit()
        elif self.isVisible():
            self._slice_timer.start()

    def _add_fetched(self, items: list[ReviewItem]) -> None:
        self._pending.extendleft(reversed(items))
        self._count_characters()
        self._update_pager()
        self._add_slice()
        self.fetched.emit()

    def _count_characters(self) -> None:
        """The texts share the height that a scroll area can have, by their lengths."""
        self._characters = 1 + sum(len(item.part.message.text) for item in self._review.items)

    def _update_pager(self) -> None:
        total = len(self._review.items)
        self._range_label.setText(
            tr(
                "Showing messages {first:,} to {last:,} of {total:,}",
                first=self._start + 1,
                last=self._stop,
                total=total,
            )
        )
        is_busy = self.is_editing or self._review.is_screening  # Leaving the page would cancel the screening.
        self.earlier.setEnabled(self._start > 0 and not is_busy)
        self.later.setEnabled(self._stop < total and not is_busy)
