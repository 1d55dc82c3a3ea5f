"""The settings for privacy."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QWidget

from host_app.domain.translation import tr, tr_in
from host_app.session.catalogue_service import CatalogueService
from host_app.store.db.recent_input import RecentInput
from host_app.store.settings import SettingsFile
from host_app.store.writer import BackgroundWriter
from host_app.ui.settings.section import Section
from host_app.ui.widgets.buttons import Button, checkbox
from host_app.ui.widgets.fields import LinesBox, labelled
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import STRETCH, column, frame, row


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

    def fill(self) -> None:
        self.switches: dict[str, QCheckBox] = {}
        """The check box for each server's completions, by the server's name."""
        self.patterns = LinesBox(self._settings.read().mask, lambda lines: self._save(("mask",), lines or None))
        self.forget = Button(tr("Clear input history"), lambda: self.tasks.start(self._forget()), icon="eraser")
        hint = tr(
            "Keys and e-mail addresses are always hidden. Add your own patterns, one per line, such as project-*."
        )
        self.add(labelled(tr("Hide suggestions that match"), self.patterns, hint), row(self.forget, STRETCH))
        self.add(*map(self._server_card, self._catalogue.current.servers))

    def _server_card(self, name: str) -> QWidget:
        def save_completions(is_on: bool) -> None:
            self._save(("servers", name, "completions"), is_on)

        def save_allowed_uris(lines: list[str]) -> None:
            self._save(("servers", name, "allowed_uris"), lines or None)

        policy = self._settings.read().policy(name)
        switch = checkbox(tr("Ask this server for suggestions while I type"), checked=policy.completions)
        switch.toggled.connect(save_completions)
        self.switches[name] = switch
        uris = LinesBox(policy.allowed_uris, save_allowed_uris, shortest=32)
        uris.setAccessibleName(tr("Allowed resource addresses of {server}", server=name))
        uris.setPlaceholderText(tr_in("allowed addresses", "Any"))
        hint = tr("Allowed resource addresses, one pattern per line, such as file:///srv/docs/*")
        title = Label(self._catalogue.server(name).label, "strong")
        return frame("card", column(title, switch, Label(hint, "muted", wrap=True), uris, gap=5, margins=12))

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
