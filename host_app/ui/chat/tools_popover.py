"""The header's popover that switches servers' tools on and off for a chat."""

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from host_app.domain.endpoint import Endpoint
from host_app.domain.text import excerpt
from host_app.domain.translation import tr
from host_app.session.tools.registry import ToolChoice
from host_app.ui.review.tool_switches import ToolsPanel
from host_app.ui.widgets.keys import is_ctrl_enter
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import STRETCH, column
from host_app.ui.widgets.popover import Popover
from host_app.ui.widgets.scrolling import ScrollArea


class ToolsPopover(Popover):
    """Changes a `ToolChoice` in place. Its `tools` signal each change."""

    def __init__(self, anchor: QWidget, choice: ToolChoice, model: Endpoint | None) -> None:
        super().__init__(anchor, width=500)
        title = tr("Tools in this chat")
        self.tools = ToolsPanel(choice, show_all=True)
        self.remark = Label(kind="warning" if choice.by_server else "muted", wrap=True)
        self.body = ScrollArea(column(self.remark, self.tools, STRETCH), title)
        self.panel.setLayout(column(Label(title, "title"), self.body, margins=14))
        self.panel.setAccessibleName(title)
        self.tools.setVisible(bool(choice.by_server))
        if not choice.by_server:
            self.remark.setText(tr("No running server has tools. Add one on the Servers page."))
        elif model and model.takes_tools is False:
            self.remark.setText(tr("{model} cannot use tools.", model=excerpt(model.label, 60)))
        else:
            self.remark.hide()

    def open_on_first_switch(self) -> None:
        self.open(focus=next((server.switch for server in self.tools.servers.values()), self.body))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_ctrl_enter(event):
            self.dismiss()
        else:
            super().keyPressEvent(event)
