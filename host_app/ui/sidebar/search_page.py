"""The page that searches the titles and messages of all chats."""

import asyncio
import heapq
from collections.abc import Callable
from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent

from host_app.domain.translation import tr, tr_in, tr_plural
from host_app.safety.hidden import one_line
from host_app.safety.titles import without_markup
from host_app.session.chat.manager import ChatManager
from host_app.store.db.search import HITS, Hit
from host_app.ui.dates import format_timestamp
from host_app.ui.pages.page import Page
from host_app.ui.tasks import connect_while_alive
from host_app.ui.theme import COLUMN
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import centred, column, frame
from host_app.ui.widgets.line_edits import SearchField
from host_app.ui.widgets.row_list import Row, RowList, marks_of


class SearchPage(Page):
    """Lists the matches as the user types, each with its date and the words around it, or else the recent chats."""

    def __init__(self, chats: ChatManager, open_hit: Callable[[int, int | None, str], None]) -> None:
        """`open_hit` gets a conversation's id, an entry's id or None, and the text to highlight."""
        super().__init__(tr_in("page title", "Search"))
        self._chats = chats
        self._open_hit = open_hit
        self._hits: list[Hit] = []
        self._searching: asyncio.Task[None] | None = None
        self.results = RowList(tr("Search results"), row_height=54, mark_colour="tint", background="page")
        self.results.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.results.highlight_on_hover()
        self.field = SearchField(tr("Search chats"), self.results)
        self.status = Label(kind="muted", wrap=True)
        self.status.setContentsMargins(8, 0, 0, 0)
        body = frame("", column(self.field, self.status, self.results, gap=10, grow=self.results))
        self.set_content(centred(body, COLUMN, margins=(24, 20, 24, 12)), self.field)
        self.field.textChanged.connect(self._search)
        self.field.submitted.connect(lambda: self.tasks.start(self._open_marked()))
        self.results.chosen.connect(self._open)
        connect_while_alive(chats.changed, self, self._search_if_visible)

    def take_focus(self) -> None:
        self.field.setFocus()
        self.field.selectAll()

    def showEvent(self, event: QShowEvent) -> None:
        self._search()

    def hideEvent(self, event: QHideEvent) -> None:
        """A chat may be deleted meanwhile, and its words must not show when the page comes back."""
        if self._searching:
            self._searching.cancel()
        self._show([])

    @property
    def _longest_word(self) -> str:
        return max(self.field.text().split(), key=len, default="")

    def _search_if_visible(self) -> None:
        if self.isVisible():
            self._search()

    def _search(self) -> None:
        if self._searching:
            self._searching.cancel()
        self._searching = self.tasks.start(self._find(self.field.text().strip()))

    async def _find(self, query: str) -> None:
        hits = await self._chats.search(query) if query else await asyncio.to_thread(self._recent_chats)
        if hits != self._hits:
            self._show(hits)
        self.results.viewport().update()
        self.status.setText(_status(query, len(hits)))

    def _recent_chats(self) -> list[Hit]:
        chats = heapq.nlargest(HITS, self._chats.conversations(), key=lambda chat: chat.updated)
        return [Hit(chat.id, chat.title, None, "", chat.updated) for chat in chats]

    def _show(self, hits: list[Hit]) -> None:
        self._hits = hits
        self.results.show_rows(len(hits), lambda number: self._row_for(hits[number]), 0 if hits else -1)

    def _row_for(self, hit: Hit) -> Row:
        word = self._longest_word
        context = one_line(without_markup(hit.context))
        return Row(
            hit.title,
            right=format_timestamp(hit.time, date.today()),
            marks=(marks_of(word, hit.title), ()),
            symbol="message-square",
            below=context,
            below_marks=marks_of(word, context),
            tip=context,
        )

    async def _open_marked(self) -> None:
        """Enter may come before the results of the last key."""
        if self._searching:
            await asyncio.wait([self._searching])
        self._open(self.results.marked)

    def _open(self, number: int) -> None:
        if 0 <= number < len(self._hits):
            hit = self._hits[number]
            self._open_hit(hit.conversation, hit.entry, self._longest_word)


def _status(query: str, count: int) -> str:
    if not query:
        return tr("Recent chats") if count else tr("No chats yet")
    if not count:
        return tr("No results. Try fewer words.") if " " in query else tr("No results")
    if count >= HITS:
        return tr("Only the newest results are shown. Add a word to narrow the search.")
    return tr_plural("{count:,} result", "{count:,} results", count)
