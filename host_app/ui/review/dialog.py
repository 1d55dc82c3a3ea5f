"""The review dialog, which shows every message in full, where it comes from and where it goes."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from host_app.domain.content.expansion import Approved
from host_app.domain.content.finding import Finding
from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_plural
from host_app.session.consent import wording
from host_app.session.consent.review import Review
from host_app.ui.dialogs.confirm import ConsentDialog
from host_app.ui.review.cards import Cards
from host_app.ui.review.tool_switches import ToolsPanel
from host_app.ui.tasks import connect_while_alive
from host_app.ui.widgets.buttons import Button, checkbox
from host_app.ui.widgets.chips import Chips
from host_app.ui.widgets.keys import is_ctrl_enter, key_label
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import STRETCH, column, frame, order_by_position, row
from host_app.ui.widgets.scrolling import ScrollArea, text_card
from host_app.ui.widgets.source_view import SourceView, diff_tints

_ACKNOWLEDGE_KEY = "Alt+R"
_MAX_BANNER_FINDINGS = 4
_MAX_BANNER_CHARACTERS = 340


class ReviewDialog(ConsentDialog):
    """Shows a `Review`. After it closes, `approved` holds the result, or None if the user rejected it."""

    def __init__(self, parent: QWidget, review: Review) -> None:
        command = review.screened.call.command
        context = review.context
        super().__init__(parent, wording.title(review), width=700)
        self.review = review
        self.approved: Approved | None = None
        self._sends = command.kind == "prompt" and context.endpoint is not None

        self.route = Label(wording.route(context), "muted", wrap=True)
        self.chips = Chips(wraps=True)
        self.show_changes = Button(tr("Show changes"), self._toggle_changes, "link")
        facts = row(self.chips, self.show_changes, grow=self.chips)
        self.caution = Label(kind="warning", wrap=True)
        head = column(
            ElidedLabel(self.windowTitle(), "title"),
            self.route,
            4,
            facts,
            self.caution,
            gap=3,
            margins=(18, 16, 18, 10),
        )

        self._banner_title = Label(kind="strong")
        self.banner_text = Label(wrap=True)
        self._banner = frame("banner", column(self._banner_title, self.banner_text, gap=3, margins=(18, 10, 18, 10)))

        self.diff = SourceView(tr("Changes since the last approval"))
        self._diff_card = text_card(self.diff)
        messages = self.messages = Cards(review)
        messages.fetched.connect(self.arming.restart)
        messages.edit_screened.connect(self.arming.restart)
        messages.editing_changed.connect(self._refresh)
        self.cards = messages.made
        self._legend = Label(kind="muted", wrap=True)
        sections: list[QWidget] = [self._diff_card, messages, self._legend]
        self.tools: ToolsPanel | None = None
        if context.tools and context.tools.by_server:
            self.tools = ToolsPanel(context.tools, show_all=False)
            self.tools.changed.connect(self._refresh)
            sections.append(frame("card", column(self.tools, margins=9)))
        self._body = ScrollArea(column(*sections, STRETCH, gap=10, margins=(18, 8, 18, 10)), tr("Messages"))
        messages.page_changed.connect(lambda: self._body.verticalScrollBar().setValue(0))
        messages.page_filled.connect(lambda: order_by_position(self))

        self.read = checkbox(tr("I have read the warnings ({key})", key=key_label(_ACKNOWLEDGE_KEY)), False)
        shortcut = QShortcut(QKeySequence(_ACKNOWLEDGE_KEY), self, self._toggle_acknowledgement)
        shortcut.setAutoRepeat(False)
        self.read.clicked.connect(review.acknowledge)
        self.skip = checkbox(tr("Skip this review while the server's text stays the same"), review.wants_grant, "muted")
        self.refuse = Button(tr("Reject"), self.reject, hint=key_label("Esc"))
        self.insert_only = self.agreeing(tr("Insert only"), lambda: self._approve(send=False))
        approve_label = tr("Insert and send") if self._sends else wording.APPROVE_LABELS[command.kind]
        self.insert = self.agreeing(approve_label, lambda: self._approve(send=self._sends), is_main=True)
        self.done_editing = Button(tr("Done editing"), self._finish_editing, "primary", key_label("Ctrl+Enter"))
        buttons = row(self.refuse, STRETCH, self.insert_only, self.insert, self.done_editing)
        footer = frame("footer", column(self.read, self.skip, buttons, margins=(18, 11, 18, 13)))
        self.set_parts(column(head, self._banner, gap=0), self._body, messages.pager, footer)

        self._diff_card.hide()
        self.show_changes.setVisible(bool(context.changes.diff))
        connect_while_alive(review.changed, self, self._refresh)
        order_by_position(self)
        self._refresh()
        self._body.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_typing = any(card.is_editing and not card.is_screening for card in self.cards)
        if is_typing and (is_ctrl_enter(event) or event.key() == Qt.Key.Key_Escape):
            self._finish_editing()
        else:
            super().keyPressEvent(event)

    def _finish_editing(self) -> None:
        """The edit is kept. It is screened and shown before anything can be approved."""
        for card in self.cards:
            if card.is_editing:
                card.toggle_editing()

    def _toggle_acknowledgement(self) -> None:
        if self.read.isVisible():
            self.read.click()

    def _refresh(self) -> None:
        review = self.review
        warnings = review.warnings
        blockers = review.blockers
        listed = blockers or warnings
        if blockers:
            self._banner_title.setText(tr("Blocked: this cannot be inserted"))
        else:
            self._banner_title.setText(tr_plural("{count:,} warning", "{count:,} warnings", len(warnings)))
        self._show_in_banner(listed)
        self._banner.setVisible(bool(listed))
        self.chips.set_chips(wording.chips(review))
        self.caution.show_text(wording.caution(review))
        self.read.setVisible(bool(warnings) and not blockers)
        self.read.setChecked(review.is_acknowledged)
        self.skip.setVisible(review.can_grant)
        is_editing = self.messages.is_editing
        self.done_editing.setVisible(is_editing)
        self.insert.setVisible(not is_editing)
        self.insert_only.setVisible(self._sends and not is_editing)
        self.refuse.relabel(tr("Reject"), "" if is_editing else key_label("Esc"))
        can_insert = review.can_approve and not is_editing
        self.insert.setEnabled(can_insert)
        self.insert_only.setEnabled(can_insert)
        self.refuse.set_kind("primary" if listed and not review.can_approve else "plain")
        self._legend.setText("" if blockers and not self.cards else wording.legend(review, sends=self._sends))

    def _show_in_banner(self, findings: list[Finding]) -> None:
        """Lists only the first few findings, which leaves room for the messages. The cards list the others."""
        lines = [self._banner_line(finding) for finding in findings[:_MAX_BANNER_FINDINGS]]
        while sum(map(len, lines)) > _MAX_BANNER_CHARACTERS and len(lines) > 1:
            lines.pop()
        in_banner = findings[: len(lines)]
        self.messages.refresh([finding for finding in in_banner if len(finding.message) <= _MAX_BANNER_CHARACTERS])
        if more := len(findings) - len(lines):
            lines.append(
                tr_plural(
                    "{count:,} more is listed with its message.", "{count:,} more are listed with their messages.", more
                )
            )
        self.banner_text.setText("\n".join(lines))

    def _banner_line(self, finding: Finding) -> str:
        """The line starts with the finding's place, if it has one."""
        text = excerpt(finding.message, _MAX_BANNER_CHARACTERS)
        items = self.review.items
        for number, item in enumerate(items, 1):
            if any(candidate is finding for candidate in item.part.findings):
                line = finding.line_in(item.part.message.text)
                if len(items) > 1 and line:
                    return tr("Message {number:,}, line {line:,}: {text}", number=number, line=line, text=text)
                if len(items) > 1:
                    return tr("Message {number:,}: {text}", number=number, text=text)
                if line:
                    return tr("Line {line:,}: {text}", line=line, text=text)
        return text

    def _toggle_changes(self) -> None:
        is_opening = not self._diff_card.isVisible()
        if is_opening:
            diff = self.review.context.changes.diff
            self.diff.show_text(diff, diff_tints(diff))
            self._body.verticalScrollBar().setValue(0)
        self._diff_card.setVisible(is_opening)
        self.show_changes.relabel(tr("Hide changes") if is_opening else tr("Show changes"))

    def _approve(self, *, send: bool) -> None:
        self.review.wants_grant = self.skip.isChecked()
        self.approved = self.review.approve(send=send)
        self.accept()
