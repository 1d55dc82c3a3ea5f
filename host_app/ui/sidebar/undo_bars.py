"""One bar for each deleted chat that can still be brought back. `ChatManager.delete` owns the timer."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from host_app.domain.conversation import Conversation
from host_app.domain.text import excerpt
from host_app.domain.translation import tr
from host_app.session.chat.manager import ChatManager
from host_app.ui.tasks import Tasks, connect_while_alive
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.labels import ElidedLabel
from host_app.ui.widgets.layout import column, frame, row
from host_app.ui.widgets.scrolling import ScrollArea
from host_app.ui.window import Window

_WIDTH = 360
_BAR_HEIGHT = 36
_BARS_IN_VIEW = 3


class UndoBars(QFrame):
    """Floats in the window's corner, whether or not the sidebar is open, with the latest bar on top.

    A bar is never rebuilt, so it keeps the focus as others come and go.
    """

    restored = Signal(object)
    """It carries the id of the conversation that is back."""

    def __init__(self, window: Window, chats: ChatManager) -> None:
        super().__init__(window)
        self.buttons: dict[Conversation, Button] = {}
        self._chats = chats
        self._tasks = Tasks(self, window.composer.show_error)
        self._bars = column(gap=0)
        self.setObjectName("popover")
        self.setLayout(column(ScrollArea(self._bars), margins=2))
        self.hide()
        window.resized.connect(self._place)
        connect_while_alive(chats.changed, self, self._refresh)

    def _refresh(self) -> None:
        deleted = self._chats.undoable
        for expired in self.buttons.keys() - set(deleted):
            bar = self.buttons.pop(expired).parentWidget()
            assert bar
            bar.hide()
            bar.deleteLater()
        for conversation in deleted:
            if conversation not in self.buttons:
                self._add(conversation)
                self.raise_()
        self._place()
        self.setVisible(bool(deleted))

    def _place(self) -> None:
        height = min(len(self.buttons), _BARS_IN_VIEW) * _BAR_HEIGHT + 6
        self.setGeometry(self.window().width() - _WIDTH - 16, 58, _WIDTH, height)

    async def _undo(self, conversation: Conversation) -> None:
        await self._chats.undo_delete(conversation)
        self.restored.emit(conversation.id)

    def _add(self, conversation: Conversation) -> None:
        label = ElidedLabel(tr("Deleted “{title}”", title=excerpt(conversation.title, 28)))
        button = Button(tr("Undo"), lambda: self._tasks.start(self._undo(conversation)), "link")
        button.setAccessibleName(tr("Undo deleting “{title}”", title=conversation.title))
        self.buttons[conversation] = button
        bar = frame("", row(label, button, margins=(10, 0, 6, 0), grow=label))
        bar.setFixedHeight(_BAR_HEIGHT)
        self._bars.insertWidget(0, bar)
