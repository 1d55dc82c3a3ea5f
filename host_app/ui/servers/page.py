"""The Servers page: a list of the servers, and the chosen one's state, log and actions."""

from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QWidget

from host_app.domain.server import LIBRARY, ServerState
from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_in
from host_app.session.catalogue_service import CatalogueService
from host_app.session.setup.servers import ServerSetup
from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.dialogs.modal import run_dialog
from host_app.ui.links import open_in_browser
from host_app.ui.pages.page import Page
from host_app.ui.servers.adding import add_pasted, import_from_file, import_from_hosts
from host_app.ui.servers.form import ServerForm
from host_app.ui.servers.log_view import LogView
from host_app.ui.servers.status import is_in_trouble, offers, server_row, status_line
from host_app.ui.tasks import connect_while_alive
from host_app.ui.theme import SMALL, font
from host_app.ui.widgets.buttons import Button, IconButton, Kind
from host_app.ui.widgets.chips import Chips
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import STRETCH, column, frame, row
from host_app.ui.widgets.menus import add_item, new_menu
from host_app.ui.widgets.row_list import RowList
from host_app.ui.widgets.scrolling import ScrollArea

_PROBLEMS_SHOWN = 10

_Action = Callable[[], Coroutine[Any, Any, str | None]]
"""What a button does. It may return a notice for the user."""


class ServersPage(Page):
    """Opens on the first server that is in trouble, if there is one."""

    def __init__(self, setup: ServerSetup, catalogue: CatalogueService) -> None:
        super().__init__(tr_in("page title", "Servers"))
        self.setup = setup
        self.chosen = LIBRARY
        self._catalogue = catalogue
        self._servers: list[ServerState] = []
        self._names_before_action: set[str] = set()
        """A server that the user adds is chosen once it is listed, which may be after the action has ended."""
        self.list = RowList(tr_in("page title", "Servers"), row_height=52, mark_colour="hover", background="page")
        self.list.highlight_on_hover()
        self.list.chosen.connect(self._choose_row)
        self.list.selectionModel().currentRowChanged.connect(lambda index: self._choose_row(index.row()))
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._open_menu)
        index = frame("index", column(self.list, margins=(10, 10, 11, 10)))
        index.setFixedWidth(230)
        details = self._build_details()
        self.import_button = Button(tr_in("verb", "Import"), self._offer_imports, icon="download", opens_list=True)
        self.add_button = self._button(tr("Add server"), "plus", lambda: add_pasted(self, self.setup))
        self.set_content(row(index, details, gap=0, grow=details), self.list, self.import_button, self.add_button)
        connect_while_alive(catalogue.changed, self, self._refresh)
        self._refresh()

    def choose(self, name: str) -> None:
        self.chosen = name
        self._refresh()

    def choose_troubled(self) -> None:
        troubled = [server.name for server in self._servers if is_in_trouble(server)]
        if troubled and self.chosen not in troubled:
            self.choose(troubled[0])

    def start_import_from_hosts(self) -> None:
        self._start(lambda: import_from_hosts(self, self.setup))

    def _build_details(self) -> QWidget:
        self.name = ElidedLabel(kind="title")
        self.status = ElidedLabel(kind="muted")
        self.source = Label(kind="muted", wrap=True)
        self.source.setFont(font(SMALL, mono=True))
        self.offers = Chips(wraps=True)
        self.problems = Label(kind="warning", wrap=True)
        self.log = LogView(self.setup.log, self.error.show_text)
        self.sign_in_button = self._button(tr("Sign in"), "log-in", self._sign_in, "primary")
        self.sign_out_button = self._button(tr("Sign out"), "log-out", lambda: self.setup.sign_out(self.chosen))
        self.restart_button = self._button(tr("Restart"), "refresh-cw", lambda: self.setup.restart(self.chosen))
        self.disable_button = self._button(tr("Disable"), "power", self._toggle_disabled)
        self.edit_button = IconButton("pencil", tr("Edit"), lambda: self._start(self._edit))
        self.remove_button = IconButton("trash", tr("Remove"), lambda: self._start(self._remove))
        names = column(self.name, self.status, gap=2)
        buttons = row(self.sign_in_button, self.restart_button, self.disable_button, self.sign_out_button, STRETCH)
        parts = (row(names, self.edit_button, self.remove_button, gap=2, grow=names), self.source, self.offers)
        log = column(Label(tr("Log"), "strong"), self.log, grow=self.log)
        return ScrollArea(column(*parts, self.problems, buttons, 4, log, gap=10, margins=(20, 16, 20, 20), grow=log))

    def _button(self, text: str, icon: str, action: _Action, kind: Kind = "plain") -> Button:
        return Button(text, lambda: self._start(action), kind, icon=icon)

    def _offer_imports(self) -> None:
        menu = new_menu(self)
        add_item(menu, "monitor", tr("From other apps…"), self.start_import_from_hosts)
        add_item(menu, "file-text", tr("From a file…"), lambda: self._start(lambda: import_from_file(self, self.setup)))
        menu.popup(self.import_button.mapToGlobal(QPoint(0, self.import_button.height() + 4)))

    def _open_menu(self, point: QPoint) -> None:
        """Offers what the chosen server's buttons do."""
        self._choose_row(self.list.rowAt(point.y()))
        menu = new_menu(self)
        for button in (
            self.sign_in_button,
            self.restart_button,
            self.disable_button,
            self.edit_button,
            self.remove_button,
        ):
            if button.isVisible():
                add_item(menu, button.icon_name, button.text() or button.accessibleName(), button.click)
        menu.popup(self.list.viewport().mapToGlobal(point))

    def _choose_row(self, number: int) -> None:
        if number >= 0 and self._servers[number].name != self.chosen:
            self.chosen = self._servers[number].name
            self.list.mark(number)
            self._show_details(self._servers[number])

    def _start(self, action: _Action) -> None:
        self.tasks.start(self._finish(action()))

    async def _finish(self, work: Coroutine[Any, Any, str | None]) -> None:
        """Awaits an action, applies its changes to the running servers, and shows its notice."""
        self.error.hide()
        self._names_before_action = {server.name for server in self._servers}
        try:
            notice = await work
        finally:
            if self.tasks.is_alive:
                self.notice.hide()
        await self.setup.apply_changes()
        self.notice.show_text(notice or "")

    def _refresh(self) -> None:
        servers = self._servers = list(self._catalogue.current.servers.values())
        names = [server.name for server in servers]
        before = self._names_before_action
        if before and (added := [name for name in names if name not in before]):
            self.chosen = added[0]
            self._names_before_action = set()
        marked = names.index(self.chosen) if self.chosen in names else 0
        if servers:
            self.chosen = servers[marked].name
            self._show_details(servers[marked])
        self.list.show_rows(len(servers), lambda number: server_row(servers[number]), marked)

    def _show_details(self, server: ServerState) -> None:
        self.name.setText(server.label)
        self.status.setText(status_line(server))
        self.source.show_text(excerpt(server.source, 1000))
        features = [*offers(server), tr("Suggests values")] if server.completes else offers(server)
        self.offers.set_chips([(feature, "text") for feature in features])
        self.offers.setVisible(bool(features))
        self.problems.show_text("\n".join(filter(None, (server.error, *server.problems[:_PROBLEMS_SHOWN]))))
        is_disabled = server.status == "disabled"
        self.sign_in_button.setVisible(server.status == "sign-in")
        self.sign_out_button.setVisible(server.signed_in)
        self.restart_button.setVisible(not is_disabled)
        for button in (self.disable_button, self.edit_button, self.remove_button):
            button.setVisible(server.name != LIBRARY)  # The built-in library has no entry to change.
        self.disable_button.relabel(tr("Enable") if is_disabled else tr("Disable"))
        self.log.follow(server.name)

    async def _sign_in(self) -> str:
        async def open_page(url: str) -> None:
            self.notice.show_text(tr("Finish signing in in your browser. If none opened, go to {url}", url=url))
            open_in_browser(url)

        await self.setup.sign_in(self.chosen, open_page)
        return tr("You are signed in.")

    async def _toggle_disabled(self) -> None:
        was_disabled = self._catalogue.server(self.chosen).status == "disabled"
        await self.setup.set_disabled(self.chosen, is_disabled=not was_disabled)

    async def _edit(self) -> str:
        form = ServerForm(self.setup, self.chosen)
        await self.run_form(form)
        return form.notice

    async def _remove(self) -> None:
        name = self.chosen
        title = tr("Remove {server}?", server=self._catalogue.server(name).label)
        dialog = ConfirmDialog(
            self, title, tr("This deletes its configuration, its keys and its sign-in."), tr("Remove")
        )
        if await run_dialog(dialog):
            await self.setup.remove(name)
