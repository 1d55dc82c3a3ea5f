"""One message in the review: its role, all of its content, its findings, and what can be done to it."""

import asyncio
from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QFrame, QWidget

from host_app.domain.content.finding import Finding
from host_app.domain.content.message import LeftOut, Link, Media, Resource
from host_app.domain.errors import SlashdeskError
from host_app.domain.translation import tr, tr_plural
from host_app.safety.media import dimensions
from host_app.session.consent.review import Review, ReviewItem
from host_app.session.consent.wording import describe_finding, heading
from host_app.system.files import write_bytes
from host_app.ui.dialogs.files import choose_file
from host_app.ui.tasks import Tasks
from host_app.ui.widgets.buttons import Button, checkbox
from host_app.ui.widgets.images import thumbnail
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import clear, column, row
from host_app.ui.widgets.scrolling import FlowingText
from host_app.ui.widgets.source_view import SourceView

# A card states the size of a text that is longer than either of these.
_LONG_TEXT_CHARACTERS = 1500
_LONG_TEXT_LINES = 20
_ADDRESS_TRAVEL = 500


class Card(QFrame):
    """Shows one `ReviewItem`, and lets the user edit, redact, fetch or exclude it."""

    fetched = Signal(list)
    editing_changed = Signal()
    edit_screened = Signal()

    def __init__(
        self,
        review: Review,
        item: ReviewItem,
        position_label: str,
        listed_elsewhere: Sequence[Finding],
        max_travel: int,
    ) -> None:
        """`max_travel` is this card's share of the height for long texts."""
        super().__init__()
        self._listed_elsewhere = listed_elsewhere
        self._position_label = position_label
        self._shown_findings: list[Finding] = []
        self.item = item
        self.source: SourceView | None = None
        self.is_editing = False
        """It stays true until the edit has been screened and is shown."""
        self.is_screening = False
        self._review = review
        self._is_editable = item.is_editable and not review.context.is_fixed
        self._error = Label(kind="error", wrap=True)
        self._tasks = Tasks(self, self._error.show_text)
        self.include = checkbox(heading(item), item.included, "muted")
        self.include.setEnabled(not item.part.left_out and not review.context.is_fixed)
        self.include.toggled.connect(lambda included: review.include(item, included))
        self._facts = ElidedLabel(kind="muted")
        self._facts.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.redact = Button(tr("Redact secrets"), self._redact, "link")
        self.edit = Button(tr("Edit"), self.toggle_editing, "quiet")
        self.fetch = Button(tr("Fetch and review"), lambda: self._tasks.start(self._fetch()), "link")
        self._head = row(self.include, self._facts, self.redact, self.edit, self.fetch, gap=4, grow=self._facts)
        self._findings = column(gap=2, margins=(4, 0, 4, 0))
        self.setObjectName("card")
        self.setLayout(
            column(
                self._head, self._findings, self._error, *self._create_content(max_travel), gap=3, margins=(9, 8, 9, 8)
            )
        )
        self._error.hide()
        self.edit.setVisible(self._is_editable)
        self.fetch.setVisible(isinstance(item.part.message.content, Link) and review.context.fetch is not None)
        self._show_item()

    def refresh(self, listed_elsewhere: Sequence[Finding]) -> None:
        """Shows the message again if the filter has changed it, which can happen when its neighbours change."""
        self._listed_elsewhere = listed_elsewhere
        if self.item.part is not self._shown_part and not self.is_editing:
            self._show_item()
        else:
            self._show_findings()

    def toggle_editing(self) -> None:
        assert self.source
        if self.is_screening:
            return
        text = self.item.part.message.text
        self._error.hide()
        if not self.is_editing:
            self.source.start_editing(text)
            self.redact.hide()
            self._set_editing(True)
        elif self.source.text == text.replace("\r\n", "\n"):
            self._show_item()
            self._set_editing(False)
            self.edit_screened.emit()
        else:
            self.source.setReadOnly(True)  # The screened text would replace whatever was typed meanwhile.
            self._show_when_screened(self._review.edit(self.item, self.source.text))

    def _set_editing(self, is_editing: bool) -> None:
        self.is_editing = is_editing
        self.edit.relabel(tr("Done") if is_editing else tr("Edit"))
        self.editing_changed.emit()

    def _show_when_screened(self, screening: asyncio.Task[None]) -> None:
        """If the filter refuses an edit, the user's text stays in the box to be changed."""

        async def show() -> None:
            assert self.source
            try:
                await screening
            except SlashdeskError:
                self.source.setReadOnly(not self.is_editing)
                raise
            finally:
                self.is_screening = False
            if self.is_editing:  # A redaction is shown by `refresh`.
                self._show_item()
                self._set_editing(False)
            self.edit_screened.emit()

        self.is_screening = True
        self._tasks.start(show())

    def _create_content(self, max_travel: int) -> list[QWidget]:
        content = self.item.part.message.content
        if isinstance(content, LeftOut):
            return []
        if isinstance(content, Media):
            return [self._create_preview(content)]
        self.source = SourceView(heading(self.item))
        text = FlowingText(self.source, max_travel)
        if isinstance(content, Resource):
            return [FlowingText(SourceView(tr("Address"), content.uri), _ADDRESS_TRAVEL), text]
        return [text]

    def _create_preview(self, media: Media) -> QWidget:
        size = dimensions(media.data) if media.kind == "image" else None
        facts = [media.mime]
        if size:
            width, height = size
            facts.append(f"{width} × {height}")
        facts.append(tr_plural("{count:,} byte", "{count:,} bytes", len(media.data)))
        picture = Label(", ".join(facts))
        picture.setAccessibleName(picture.text())
        picture.setContentsMargins(4, 2, 4, 2)

        async def decode() -> None:
            image = await thumbnail(media.data, QSize(560, 320), self.devicePixelRatio())
            if image.isNull():
                self._error.show_text(tr("This image cannot be shown. Leave it out unless you know what it holds."))
            else:
                picture.setPixmap(QPixmap.fromImage(image))

        async def save() -> None:
            file_name = media.mime.replace("/", ".").replace("mpeg", "mp3")
            if path := await choose_file(self, tr("Save a copy"), save_as=file_name):
                await asyncio.to_thread(write_bytes, path, media.data)

        self._head.addWidget(Button(tr("Save a copy…"), lambda: self._tasks.start(save()), "quiet"))
        if size:
            self._tasks.start(decode())
        return picture

    def _show_item(self) -> None:
        item = self.item
        text = item.part.message.text
        findings = item.part.findings
        self._shown_part = item.part
        if self.source:
            own_words = ((span, "own") for span in self._review.own_words(item))
            flagged = ((span, finding.severity) for finding in findings for span in finding.spans)
            self.source.show_text(text, [*own_words, *flagged])
        self._facts.setText(" · ".join(self._fact_labels(text)))
        self.redact.setVisible(self._is_editable and any(finding.rule == "secret" for finding in findings))
        self._show_findings()

    def _show_findings(self) -> None:
        part = self.item.part
        findings = [one for one in part.findings if not any(one is other for other in self._listed_elsewhere)]
        if findings == self._shown_findings:
            return
        self._shown_findings = findings
        clear(self._findings)
        for finding in findings:
            kind = "muted" if finding.severity == "note" else "warning"
            line = finding.line_in(part.message.text)
            self._findings.addWidget(Label(describe_finding(finding, line), kind, wrap=True))

    def _fact_labels(self, text: str) -> list[str]:
        labels = [self._position_label] if self._position_label else []
        lines = text.count("\n") + 1
        if len(text) > _LONG_TEXT_CHARACTERS or lines > _LONG_TEXT_LINES:
            line_count = tr_plural("{count:,} line", "{count:,} lines", lines)
            character_count = tr_plural("{count:,} character", "{count:,} characters", len(text))
            labels.append(", ".join((line_count, character_count)))
        if self.item.number in self._review.context.changes.messages:
            labels.append(tr("Changed"))
        if self.item.edited:
            labels.append(tr("Edited"))
        return labels

    def _redact(self) -> None:
        if not self.is_screening:
            self._show_when_screened(self._review.redact(self.item))
            self.edit.setFocus()

    async def _fetch(self) -> None:
        self.fetch.setEnabled(False)
        self._error.hide()
        try:
            self.fetched.emit(await self._review.fetch(self.item))
        finally:
            self.fetch.setEnabled(True)
        self.include.setChecked(False)
        self.include.setFocus()
        self.fetch.hide()
