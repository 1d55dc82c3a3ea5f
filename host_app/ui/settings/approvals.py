"""The section that lists and revokes standing approvals, and shows the log of decisions."""

import time
from functools import partial

from PySide6.QtWidgets import QWidget

from host_app.domain.approval import Decision, DecisionCode, StandingApproval
from host_app.domain.translation import tr
from host_app.store.db.approvals import Approvals
from host_app.store.writer import BackgroundWriter
from host_app.ui.settings.section import Section
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import frame, row
from host_app.ui.widgets.scrolling import text_card
from host_app.ui.widgets.source_view import SourceView

_DECISION_LABELS: dict[DecisionCode, str] = {
    "approved": tr("approved"),
    "approved-by-grant": tr("approved automatically"),
    "rejected": tr("rejected"),
    "call-allowed": tr("call allowed"),
    "call-allowed-by-grant": tr("call allowed automatically"),
    "call-denied": tr("call denied"),
    "revoked": tr("saved approval revoked"),
}


def _describe(approval: StandingApproval) -> str:
    match approval.rule:
        case "prompt":
            return tr("{prompt} runs without a review", prompt=approval.word)
        case "tool-always":
            return tr("The tool {tool} is always allowed", tool=approval.word)
        case "tool-in-chat":
            return tr("The tool {tool} is allowed in “{chat}”", tool=approval.word, chat=approval.chat_title)


def _log_line(decision: Decision) -> str:
    """An unknown code, such as one that a later release logged, is shown as it is stored."""
    return f"{_format_time(decision.at)}  {decision.word}  {_DECISION_LABELS.get(decision.code, decision.code)}"


def _format_time(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


class ApprovalsSection(Section):
    """Shows the approvals and decisions that were stored when the section was opened."""

    title = tr("Approvals")
    icon = "list-checks"

    def __init__(self, approvals: Approvals, writer: BackgroundWriter) -> None:
        super().__init__()
        self._approvals = approvals
        self._writer = writer

    def fill(self) -> None:
        self.revoke: dict[str, Button] = {}
        cards = [self._create_card(approval) for approval in sorted(self._approvals.grants(), key=_describe)]
        placeholder = Label(
            tr("None yet. You can skip a prompt's review, or always allow a tool, when you are asked."),
            "muted",
            wrap=True,
        )
        log_text = "\n".join(map(_log_line, self._approvals.decisions()))
        self.log = SourceView(tr("Recent decisions"), log_text or tr("None yet."))
        about = Label(tr("The log holds no content. Rejections are listed only until you quit."), "muted", wrap=True)
        self.add(Label(tr("Saved approvals"), "strong"), *(cards or [placeholder]))
        self.add(6, Label(tr("Recent decisions"), "strong"), about, text_card(self.log))

    def _create_card(self, approval: StandingApproval) -> QWidget:
        async def revoke() -> None:
            await self._writer.run(partial(self._approvals.revoke, approval.key))
            await self._writer.run(partial(self._approvals.log, approval.word, "revoked"))
            card.hide()

        label = ElidedLabel(_describe(approval))
        button = self.revoke[approval.key] = Button(tr("Revoke"), lambda: self.tasks.start(revoke()), "link")
        card = frame(
            "card", row(label, Label(_format_time(approval.given_at), "muted"), button, margins=10, grow=label)
        )
        return card
