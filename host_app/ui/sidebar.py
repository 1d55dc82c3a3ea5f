"""The sidebar: conversations by day, and the servers with their state."""

import time
from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from host_app.domain.conversation import Conversation
from host_app.domain.server import ServerState
from host_app.domain.text import count
from host_app.ui.layout import column
from host_app.ui.plain import Button, Label
from host_app.ui.rows import Row, RowList

_SERVERS_SHOWN = 7


def server_row(server: ServerState) -> Row:
    dot, state, ink = {
        "ready": ("good", count(len(server.prompts), "prompt"), "muted"),
        "connecting": ("faint", "connecting…", "muted"),
        "failed": ("danger", "failed", "danger"),
        "disabled": ("faint", "disabled", "muted"),
        "sign-in": ("warning", "Sign in", "accent"),
    }[server.status]
    if server.problems and server.status == "ready":
        dot, state, ink = "warning", count(len(server.problems), "problem"), "warning"
    tip = "\n".join(filter(None, (server.error, *server.problems[:5])))
    return Row(server.label, right=state, dot=dot, right_ink=ink, tip=tip)


class Sidebar(QFrame):
    conversation_chosen = Signal(object)
    server_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.new_chat = Button("New chat", kind="row", key="Ctrl+N")
        self.chats = RowList("Conversations", 34, "hover")
        self.servers = RowList("Servers", 30)
        self.servers.setFixedHeight(0)
        self._items: list[Conversation | str] = []
        self._servers: Sequence[ServerState] = ()
        heading = Label("Servers", "muted")
        heading.setContentsMargins(7, 0, 0, 0)
        self.setObjectName("sidebar")
        self.setFixedWidth(240)
        self.setLayout(
            column(self.new_chat, self.chats, heading, self.servers, gap=6, margins=(12, 12, 13, 10), grow=self.chats)
        )
        self.chats.chosen.connect(self._chosen)
        self.servers.chosen.connect(lambda number: self.server_chosen.emit(self._servers[number].name))

    def show_conversations(self, conversations: Sequence[Conversation], current: int | None) -> None:
        items: list[Conversation | str] = []
        marked, period, today = -1, "", date.today()
        for conversation in conversations:
            if (heading := _period(conversation.updated, today)) != period:
                items.append(period := heading)
            marked = len(items) if conversation.id == current else marked
            items.append(conversation)

        def row_at(number: int) -> Row:
            item = items[number]
            return Row(item, is_heading=True) if isinstance(item, str) else Row(item.title, tip=item.title)

        self._items = items
        self.chats.show_rows(len(items), row_at, marked)

    def show_servers(self, servers: Sequence[ServerState]) -> None:
        self._servers = servers
        self.servers.setFixedHeight(min(len(servers), _SERVERS_SHOWN) * self.servers.row_height)
        self.servers.show_rows(len(servers), lambda number: server_row(servers[number]))

    def _chosen(self, number: int) -> None:
        if isinstance(item := self._items[number], Conversation):
            self.conversation_chosen.emit(item)


def _period(updated: float, today: date) -> str:
    days = (today - date.fromtimestamp(updated)).days
    if days < 7:
        return "Today" if days <= 0 else "Yesterday" if days == 1 else "This week"
    return time.strftime("%B %Y", time.localtime(updated))
