"""The switches for servers' tools, which show their cost in tokens and let the user read the full definitions."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from host_app.domain.command import label_for
from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_plural
from host_app.session.consent.wording import describe_finding
from host_app.session.tools.registry import ToolChoice, WithheldReason
from host_app.ui.widgets.buttons import Button, checkbox
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import STRETCH, clear, column, order_by_position, row
from host_app.ui.widgets.scrolling import text_card
from host_app.ui.widgets.source_view import SourceView, Tinted

_WITHHELD_LABELS: dict[WithheldReason, str] = {
    "blocked": tr("Withheld: blocked"),
    "changed": tr("Withheld: changed since you approved it"),
    "warning": tr("Withheld: has a warning"),
    "new": tr("Withheld: new since you approved this server's tools"),
}


class ServerTools(QWidget):
    """One server's switch, which unfolds to the definitions of its tools."""

    changed = Signal()

    def __init__(self, choice: ToolChoice, server: str) -> None:
        super().__init__()
        self._choice = choice
        self._server = server
        self.switch = checkbox(excerpt(label_for(server), 30), server in choice.on)
        self.summary = ElidedLabel(kind="muted")
        self.unfold = Button("", self._toggle_definitions, "link")
        self.definitions: SourceView | None = None
        self.release: Button | None = None
        self._unfolded = column(gap=6)
        self.setLayout(column(row(self.switch, self.summary, self.unfold, grow=self.summary), self._unfolded, gap=4))
        self.switch.toggled.connect(self._switch)
        self._update_labels()

    @property
    def _withheld(self) -> int:
        return len(self._choice.by_server[self._server]) - len(self._choice.offered(self._server))

    def _switch(self, is_on: bool) -> None:
        if is_on:
            self._choice.on.add(self._server)
        else:
            self._choice.on.discard(self._server)
        self.changed.emit()

    def _update_labels(self) -> None:
        offered = self._choice.offered(self._server)
        count = tr_plural("{count:,} tool", "{count:,} tools", len(offered))
        cost = tr_plural("about {count:,} token", "about {count:,} tokens", sum(tool.tokens for tool in offered))
        self.summary.setText(" · ".join((count, cost)))
        self.switch.setAccessibleName(tr("Use the tools of {server}", server=label_for(self._server)))
        if self.definitions:
            self.unfold.relabel(tr("Hide details"))
        elif self._withheld:
            self.unfold.relabel(
                tr_plural("Review {count} withheld tool", "Review {count} withheld tools", self._withheld)
            )
        else:
            self.unfold.relabel(tr("Show details"))

    def _toggle_definitions(self) -> None:
        if self.definitions:
            self.definitions = self.release = None
            clear(self._unfolded)
        else:
            self._show_definitions()
        self._update_labels()

    def _show_definitions(self) -> None:
        self.definitions = SourceView(tr("Tool definitions"))
        self.definitions.show_text(*self._definitions_text())
        self._unfolded.addWidget(Label(tr("The model sees exactly these definitions."), "muted", wrap=True))
        self._unfolded.addWidget(text_card(self.definitions))
        reasons = (self._choice.withheld.get(tool.word) for tool in self._choice.by_server[self._server])
        if any(reason not in (None, "blocked") for reason in reasons):
            self.release = Button(tr("Offer the withheld tools"), self._release)
            self._unfolded.addLayout(row(STRETCH, self.release))
        order_by_position(self)

    def _definitions_text(self) -> tuple[str, list[Tinted]]:
        """Lists the withheld tools first."""
        withheld = self._choice.withheld
        text = ""
        tints = []
        for tool in sorted(self._choice.by_server[self._server], key=lambda tool: tool.word not in withheld):
            reason = withheld.get(tool.word)
            notes = [_WITHHELD_LABELS[reason]] if reason else []
            notes += map(describe_finding, tool.findings)
            for note in notes:
                span = (len(text), len(text) + len(note))
                tints.append((span, "warning" if reason else "note"))
                text += f"{note}\n"
            text += f"{tool.text}\n\n"
        return text.rstrip(), tints

    def _release(self) -> None:
        self._choice.mark_seen(self._server)
        self.unfold.setFocus()
        self._toggle_definitions()
        self.changed.emit()


class ToolsPanel(QFrame):
    """Has a switch for each server, and changes a `ToolChoice` in place. It belongs in a ScrollArea."""

    changed = Signal()

    def __init__(self, choice: ToolChoice, *, show_all: bool) -> None:
        super().__init__()
        self.servers: dict[str, ServerTools] = {}
        self._choice = choice
        self._rows = column(gap=4)
        self.more = Button(tr("Show other servers"), self._show_others, "link")
        about = Label(tr("The model can ask to use these tools. A call runs only if you allow it."), "muted", wrap=True)
        self.setLayout(column(row(2, about, self.more, grow=about), self._rows, gap=6))
        for server in choice.by_server:
            if show_all or server in choice.on:
                self._add_row(server)
        self.more.setVisible(len(self.servers) < len(choice.by_server))

    def _show_others(self) -> None:
        for server in self._choice.by_server:
            if server not in self.servers:
                self._add_row(server)
        self.more.hide()

    def _add_row(self, server: str) -> None:
        tools = self.servers[server] = ServerTools(self._choice, server)
        tools.changed.connect(self.changed)
        self._rows.addWidget(tools)
