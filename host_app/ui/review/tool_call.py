"""Asks whether one tool call may run."""

from PySide6.QtWidgets import QWidget

from host_app.domain.text import excerpt
from host_app.domain.translation import tr
from host_app.session.consent.protocol import CallQuestion, Permission
from host_app.session.consent.question_wording import explain_call_question
from host_app.ui.dialogs.confirm import ConsentDialog
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.keys import key_label
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import STRETCH, column, frame, row
from host_app.ui.widgets.scrolling import ScrollArea, text_card
from host_app.ui.widgets.source_view import SourceView


class CallDialog(ConsentDialog):
    """Shows a call's arguments and why it needs an answer. After it closes, `permission` holds that answer."""

    def __init__(self, parent: QWidget, question: CallQuestion) -> None:
        server = question.server
        tool = question.tool
        super().__init__(parent, tr("Allow {tool}?", tool=excerpt(tool.word, 120)), width=720)
        self.permission: Permission = "deny"
        route = tr(
            "The model in “{chat}” wants to call a tool of {server} ({source}).",
            chat=question.chat_title,
            server=server.label,
            source=excerpt(server.source, 300),
        )
        self.arguments = SourceView(tr("Arguments"), question.arguments)
        self.caution = Label("\n".join(explain_call_question(question)), "warning", wrap=True)
        if not self.caution.text():
            self.caution.hide()
        description = Label(kind="muted", wrap=True)
        if tool.sent.description:
            description.setText(tr("The server says: {description}", description=excerpt(tool.sent.description, 240)))
        parts = column(self.caution, text_card(self.arguments), description, STRETCH, margins=(18, 4, 18, 12))
        body = ScrollArea(parts, tr("Tool call"))
        refusing: dict[Permission, Button] = {
            "deny": Button(tr("Deny"), self.reject, hint=key_label("Esc")),
            "stop": Button(tr("Deny and stop"), lambda: self._answer("stop"), "link"),
        }
        allowing: dict[Permission, Button] = {
            "always": self.agreeing(tr("Always allow"), lambda: self._answer("always")),
            "conversation": self.agreeing(tr("Allow in this chat"), lambda: self._answer("conversation")),
            "once": self.agreeing(tr("Allow once"), lambda: self._answer("once"), is_main=True),
        }
        self.buttons = refusing | allowing
        head = column(
            ElidedLabel(self.windowTitle(), "title"), Label(route, "muted", wrap=True), gap=3, margins=(18, 16, 18, 8)
        )
        footer = frame("footer", row(*refusing.values(), STRETCH, *allowing.values(), margins=(18, 12, 18, 13)))
        self.set_parts(head, body, footer)
        body.setFocus()

    def _answer(self, permission: Permission) -> None:
        self.permission = permission
        self.accept()
