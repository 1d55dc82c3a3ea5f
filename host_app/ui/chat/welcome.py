"""The page that an empty conversation shows."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from host_app.commands.builtins import Builtin
from host_app.domain.endpoint import Endpoint
from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_in
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import STRETCH, Item, centred, column, frame
from host_app.ui.widgets.scrolling import ScrollArea


class _Starter(NamedTuple):
    """A built-in prompt that the page suggests."""

    title: str
    command: str
    icon: str


_STARTERS = (
    _Starter(tr("Review some code"), "/library:code_review", "code"),
    _Starter(tr("Ask a technical question"), "/library:tech_qa", "circle-question-mark"),
    _Starter(tr("Debug an error"), "/library:debug_error", "bug"),
)


class Welcome(QWidget):
    """Suggests prompts to try, and offers to set up servers and a model."""

    starter_chosen = Signal(str)
    """It carries the command of the suggested prompt."""
    builtin_chosen = Signal(Builtin)

    def __init__(self) -> None:
        super().__init__()
        self.starters = [
            Button(
                starter.title,
                partial(self.starter_chosen.emit, starter.command),
                "row",
                starter.command,
                icon=starter.icon,
            )
            for starter in _STARTERS
        ]
        self._hosts: Sequence[str] = ()
        self.servers = Button(tr("Add your MCP servers"), self._add_servers, "row", "/servers", icon="plug")
        self.model = Button(
            tr("Connect a model"), partial(self.builtin_chosen.emit, Builtin.MODEL), "row", "/model", icon="cpu"
        )
        introduction = Label(tr("Type / to run a prompt. You review it before it goes to the model."), wrap=True)
        parts: tuple[Item, ...] = (
            Label("Slashdesk", "hero"),
            introduction,
            6,
            Label(tr_in("heading above suggestions", "Try a prompt"), "muted"),
            *self.starters,
            6,
            Label(tr("Set up"), "muted"),
        )
        page = frame("", column(*parts, self.servers, self.model, gap=6))
        self.setLayout(column(ScrollArea(column(STRETCH, centred(page, 480, margins=12), STRETCH))))

    def show_model(self, endpoint: Endpoint | None) -> None:
        self.model.relabel(tr("Connect another model") if endpoint else tr("Connect a model"), "/model")

    def show_hosts(self, hosts: Sequence[str]) -> None:
        """Offers to import from these other MCP hosts, which were found on this computer."""
        self._hosts = hosts
        if hosts:
            self.servers.relabel(tr("Import servers from {hosts}", hosts=excerpt(", ".join(hosts), 30)), "/import")

    def _add_servers(self) -> None:
        self.builtin_chosen.emit(Builtin.IMPORT_SERVERS if self._hosts else Builtin.SERVERS)
