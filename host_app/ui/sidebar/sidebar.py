"""The sidebar: the ways to the pages, and the list of chats."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from host_app.commands.builtins import Builtin, info_of
from host_app.domain.translation import tr, tr_in
from host_app.session.catalogue_service import CatalogueService
from host_app.session.chat.manager import ChatManager
from host_app.ui.servers.status import Badge, trouble_badge
from host_app.ui.sidebar.chat_list import ChatList
from host_app.ui.tasks import connect_while_alive
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.keys import key_label
from host_app.ui.widgets.layout import column

_PROMPTS = tr_in("page title", "Prompts")
_SERVERS = tr_in("page title", "Servers")


class Sidebar(QWidget):
    """Stacks a button for each page around the list of chats."""

    builtin_chosen = Signal(Builtin)
    badge_changed = Signal()

    def __init__(self, chats: ChatManager, catalogue: CatalogueService) -> None:
        super().__init__()
        self.badge = Badge()
        """What is wrong with the servers."""
        self.buttons: dict[Builtin, Button] = {}
        self.chats = ChatList(chats)
        self._catalogue = catalogue
        top = column(
            self._button(Builtin.NEW, "square-pen", tr("New chat"), shows_keys=True),
            self._button(Builtin.SEARCH, "search", tr_in("page title", "Search"), shows_keys=True),
            self._button(Builtin.BROWSE_PROMPTS, "square-slash", _PROMPTS),
            self._button(Builtin.SERVERS, "plug", _SERVERS),
            gap=1,
        )
        settings = self._button(Builtin.SETTINGS, "settings", tr("Settings"))
        self.setLayout(column(top, self.chats, settings, gap=6, margins=(10, 10, 11, 10), grow=self.chats))
        connect_while_alive(catalogue.changed, self, self._show_servers)
        self._show_servers()

    def mark_page(self, opened_by: Builtin | None) -> None:
        """Highlights the button with this command, or else the open chat."""
        for builtin, button in self.buttons.items():
            button.set_current(builtin is opened_by)
        self.chats.list.mark_colour = "" if opened_by else "hover"
        self.chats.list.viewport().update()

    def _button(self, builtin: Builtin, icon: str, title: str, *, shows_keys: bool = False) -> Button:
        keys = key_label(info_of(builtin).main_shortcut)
        button = Button(
            title, lambda: self.builtin_chosen.emit(builtin), "navigation", keys if shows_keys else "", icon=icon
        )
        button.setToolTip(tr("{action} ({keys})", action=title, keys=keys))
        self.buttons[builtin] = button
        return button

    def _show_servers(self) -> None:
        servers = self._catalogue.current.servers.values()
        self.buttons[Builtin.BROWSE_PROMPTS].relabel(_PROMPTS, f"{sum(len(server.prompts) for server in servers):,}")
        self.badge = trouble_badge(servers)
        self.buttons[Builtin.SERVERS].relabel(_SERVERS, self.badge.text, self.badge.ink or "muted")
        self.badge_changed.emit()
