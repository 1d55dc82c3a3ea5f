"""The settings for privacy."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox

from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_in
from host_app.session.catalogue_service import CatalogueService
from host_app.store.db.recent_input import RecentInput
from host_app.store.settings import SettingsFile
from host_app.store.writer import BackgroundWriter
from host_app.ui.settings.section import Section
from host_app.ui.widgets.buttons import Button, checkbox
from host_app.ui.widgets.fields import LinesBox, labelled
from host_app.ui.widgets.layout import STRETCH, clear, column, frame, order_by_position, row


class PrivacySection(Section):
    """Sets what completion sends and shows, and which resource addresses each server may name."""

    title = tr("Privacy")
    icon = "shield"

    def __init__(
        self, settings: SettingsFile, catalogue: CatalogueService, recent_input: RecentInput, writer: BackgroundWriter
    ) -> None:
        super().__init__()
        self._settings = settings
        self._catalogue = catalogue
        self._recent_input = recent_input
        self._writer = writer
        self._chosen = ""

    def fill(self) -> None:
        self.patterns = LinesBox(self._settings.read().mask, lambda lines: self._save(("mask",), lines or None))
        self.forget = Button(tr("Clear input history"), lambda: self.tasks.start(self._forget()), icon="eraser")
        self.server = QComboBox()
        self.server.setMaximumWidth(320)
        for server in self._catalogue.current.servers.values():
            self.server.addItem(excerpt(server.label, 40), server.name)
        self.server.setCurrentIndex(max(0, self.server.findData(self._chosen)))
        self._policy = column(gap=6)
        hint = tr(
            "Keys and e-mail addresses are always hidden. Add your own patterns, one per line, such as project-*."
        )
        self.add(labelled(tr("Hide suggestions that match"), self.patterns, hint), row(self.forget, STRETCH))
        self.add(
            6,
            frame(
                "card", column(labelled(tr("Settings for one server"), self.server), self._policy, gap=10, margins=12)
            ),
        )
        self.server.currentIndexChanged.connect(self._show_policy)
        self._show_policy()

    def _show_policy(self) -> None:
        name = self._chosen = self.server.currentData()
        if not name:
            return

        def save_completions(is_on: bool) -> None:
            self._save(("servers", name, "completions"), is_on)

        def save_allowed_uris(lines: list[str]) -> None:
            self._save(("servers", name, "allowed_uris"), lines or None)

        clear(self._policy)
        with self.tasks.reporting():
            policy = self._settings.read().policy(name)
            self.completions = checkbox(tr("Ask this server for suggestions while I type"), checked=policy.completions)
            self.completions.toggled.connect(save_completions)
            self.allowed_uris = LinesBox(policy.allowed_uris, save_allowed_uris, shortest=32)
            self.allowed_uris.setPlaceholderText(tr_in("allowed addresses", "Any"))
            hint = tr("One pattern per line, such as file:///srv/docs/*")
            self._policy.addWidget(self.completions)
            self._policy.addLayout(labelled(tr("Allowed resource addresses"), self.allowed_uris, hint))
            order_by_position(self)

    async def _forget(self) -> None:
        await self._writer.run(self._recent_input.forget)
        self.forget.relabel(tr("Cleared"))

    def _save(self, keys: Sequence[str], value: object) -> None:
        """Writes one setting, or removes it if `value` is None."""
        self.error.hide()
        self.has_unsaved_text = True
        with self.tasks.reporting():
            self._settings.set(keys, value)
            self.has_unsaved_text = False
