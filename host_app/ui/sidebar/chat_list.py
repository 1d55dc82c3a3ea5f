"""The sidebar's list of chats, grouped by date, with the actions on a chat."""

import asyncio
from datetime import date
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QWidget

from host_app.domain.conversation import Conversation
from host_app.domain.translation import tr
from host_app.session.chat.manager import ChatManager
from host_app.ui.dates import format_month
from host_app.ui.tasks import Tasks, connect_while_alive
from host_app.ui.widgets.keys import is_tabbed_into, key_label
from host_app.ui.widgets.layout import column
from host_app.ui.widgets.line_edits import InlineEdit
from host_app.ui.widgets.menus import add_item, new_menu
from host_app.ui.widgets.row_list import Row, RowList


class Heading(NamedTuple):
    """A row that cannot be chosen: the title of a group, or a remark that the list is empty."""

    text: str


ListItem = Conversation | Heading


class _Group(Enum):
    """The groups at the top of the list. Older chats are grouped by month."""

    PINNED = auto()
    TODAY = auto()
    YESTERDAY = auto()
    THIS_WEEK = auto()


_GROUP_TITLES = {
    _Group.PINNED: tr("Pinned"),
    _Group.TODAY: tr("Today"),
    _Group.YESTERDAY: tr("Yesterday"),
    _Group.THIS_WEEK: tr("This week"),
}


class ChatList(QWidget):
    """Lists the chats, and lets the user open, rename, pin, export or delete one."""

    chosen = Signal(object)
    """It carries a conversation's id, which is too large for Qt's int."""
    current_deleted = Signal()
    export_asked = Signal(object)
    """It carries the Conversation to export."""
    failed = Signal(str)
    """It carries an error message for the user."""
    left = Signal()
    """The user pressed Esc, so the focus should go back to the composer."""

    def __init__(self, chats: ChatManager) -> None:
        super().__init__()
        self.current: int | None = None
        self._chats = chats
        self._items: list[ListItem] = []
        self._refresh_task: asyncio.Task[None] | None = None
        self._last_cursor_row = 0
        """Up and Down go on from this row once the chat under the keyboard cursor has left the list."""
        self._tasks = Tasks(self, self.failed.emit)
        self.list = RowList(tr("Chats"), 34, "hover")
        self.list.highlight_on_hover()
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setLayout(column(self.list))
        self._refresh_timer = QTimer(self, singleShot=True, interval=0)
        self._refresh_timer.timeout.connect(self.refresh)
        self.list.chosen.connect(self._choose)
        self.list.customContextMenuRequested.connect(self._open_menu)
        self.list.installEventFilter(self)
        connect_while_alive(chats.changed, self, self._refresh_timer.start)

    def refresh(self) -> None:
        if self._refresh_task:
            self._refresh_task.cancel()
        self._refresh_task = self._tasks.start(self._list_all())

    def set_current(self, conversation: int | None) -> None:
        if conversation != self.current:
            self.current = conversation
            self._show(self._items)

    def rename(self, conversation: Conversation) -> None:
        """Puts a field over the chat's row."""

        def save(title: str) -> None:
            self._tasks.start(self._chats.rename(conversation.id, title))

        identities = [_identity(item) for item in self._items]
        if conversation.id in identities:
            area = self.list.visualRect(self.list.model().index(identities.index(conversation.id), 0))
            field = InlineEdit(self, area, tr("Chat title"), conversation.title, save)
            field.closed_by_key.connect(self.list.setFocus)

    def pin(self, conversation: Conversation) -> None:
        self._tasks.start(self._chats.pin(conversation.id, not conversation.pinned))

    def delete(self, conversation: Conversation) -> None:
        async def delete_and_leave() -> None:
            await self._chats.delete(conversation)
            if conversation.id == self.current:
                self.current_deleted.emit()

        self._tasks.start(delete_and_leave())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QContextMenuEvent) and event.reason() == QContextMenuEvent.Reason.Keyboard:
            self._open_menu(self.list.visualRect(self.list.currentIndex()).center())
            return True
        if isinstance(event, QFocusEvent) and is_tabbed_into(event) and not self.list.currentIndex().isValid():
            self._move_cursor(min(1, len(self._items) - 1))  # The first row is a heading.
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape:
            self.left.emit()
            return True
        return self._handle_list_key(key, is_repeat=event.isAutoRepeat())

    def _handle_list_key(self, key: Qt.Key, *, is_repeat: bool) -> bool:
        cursor = self.list.currentIndex()
        item = self._item_at(cursor.row())
        if isinstance(item, Conversation) and key == Qt.Key.Key_Delete:
            if not is_repeat:
                self.delete(item)
        elif isinstance(item, Conversation) and key == Qt.Key.Key_F2:
            if not is_repeat:
                self.rename(item)
        elif key in (Qt.Key.Key_Down, Qt.Key.Key_Up) and not cursor.isValid():
            row = self._last_cursor_row - 1 if key == Qt.Key.Key_Up else self._last_cursor_row
            self._move_cursor(min(row, len(self._items) - 1))
        else:
            return False
        return True

    async def _list_all(self) -> None:
        items = await asyncio.to_thread(lambda: group_by_date(self._chats.conversations(), date.today()))
        self._show(items or [Heading(tr("No chats yet"))])

    def _show(self, items: list[ListItem]) -> None:
        current_rows = (
            number for number, item in enumerate(items) if isinstance(item, Conversation) and item.id == self.current
        )
        marked = next(current_rows, -1)
        if items == self._items and marked == self.list.marked:
            self.list.viewport().update()
            return
        cursor_row = self.list.currentIndex().row()
        under_cursor = _identity(self._item_at(cursor_row))
        self._items = items
        self.list.show_rows(len(items), lambda number: self._row_for(items[number]), marked)
        if self.list.hasFocus():
            # The cursor stays on its chat. If that chat is gone, it is on no row, so a second Del deletes nothing.
            if cursor_row >= 0:
                self._last_cursor_row = cursor_row
            same_rows = (number for number, item in enumerate(items) if _identity(item) == under_cursor)
            self._move_cursor(next(same_rows, -1))

    def _row_for(self, item: ListItem) -> Row:
        if isinstance(item, Heading):
            return Row(item.text, is_heading=True)
        status = tr("replying") if self._chats.is_replying(item.id) else ""
        return Row(item.title, right=status, right_ink="accent", tip=item.title)

    def _move_cursor(self, number: int) -> None:
        self.list.setCurrentIndex(self.list.model().index(number, 0))

    def _item_at(self, number: int) -> ListItem | None:
        return self._items[number] if 0 <= number < len(self._items) else None

    def _choose(self, number: int) -> None:
        item = self._item_at(number)
        if isinstance(item, Conversation):
            self.chosen.emit(item.id)

    def _open_menu(self, point: QPoint) -> None:
        item = self._item_at(self.list.indexAt(point).row())
        if isinstance(item, Conversation):
            menu = new_menu(self)
            add_item(menu, "pencil", tr("Rename"), lambda: self.rename(item), key_label("F2"))
            if item.pinned:
                add_item(menu, "pin-off", tr("Unpin"), lambda: self.pin(item))
            else:
                add_item(menu, "pin", tr("Pin"), lambda: self.pin(item))
            add_item(menu, "upload", tr("Export…"), lambda: self.export_asked.emit(item))
            menu.addSeparator()
            add_item(menu, "trash", tr("Delete"), lambda: self.delete(item), key_label("Del"))
            menu.popup(self.list.viewport().mapToGlobal(point))


def group_by_date(conversations: list[Conversation], today: date) -> list[ListItem]:
    """Puts a heading before each group. The conversations must be in the order in which they are listed."""
    items: list[ListItem] = []
    for group, members in groupby(conversations, lambda conversation: _group_of(conversation, today)):
        items.append(Heading(_GROUP_TITLES[group] if isinstance(group, _Group) else format_month(group)))
        items += members
    return items


def _group_of(conversation: Conversation, today: date) -> _Group | date:
    """For an older chat, this returns the first day of its month."""
    if conversation.pinned:
        return _Group.PINNED
    updated = date.fromtimestamp(conversation.updated)
    days = (today - updated).days
    if days <= 0:
        return _Group.TODAY
    if days == 1:
        return _Group.YESTERDAY
    if days < 7:
        return _Group.THIS_WEEK
    return date(updated.year, updated.month, 1)


def _identity(item: ListItem | None) -> object:
    """Returns what recognises an item after a refresh, in which a chat's title or date may have changed."""
    return item.id if isinstance(item, Conversation) else item
