"""The settings for models."""

import asyncio
from collections.abc import Awaitable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from host_app.domain.endpoint import Endpoint
from host_app.domain.translation import tr
from host_app.session.model_choices import ModelChoices
from host_app.session.setup.models import FoundProvider, ModelSetup
from host_app.ui.dialogs.files import choose_file
from host_app.ui.pages.page import Page
from host_app.ui.settings.download_form import DownloadForm
from host_app.ui.settings.provider_form import ProviderForm
from host_app.ui.settings.section import Section
from host_app.ui.widgets.buttons import Button, IconButton
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import STRETCH, clear, column, frame, row

_SECTION_GAP = 6


class ModelsSection(Section):
    """Lists the connected models, and offers the ways to connect another."""

    title = tr("Models")
    icon = "cpu"

    def __init__(self, page: Page, setup: ModelSetup, models: ModelChoices) -> None:
        super().__init__()
        self._page = page
        self._finding: asyncio.Task[None] | None = None
        self.setup = setup
        self._models = models

    def fill(self) -> None:
        self.use_buttons: dict[str, Button] = {}
        """The button of each provider that was found, by the provider's name."""
        self.notice = Label(kind="muted", wrap=True)
        self._connected_cards = column()
        self._found_cards = column()
        self._search_status = Label(
            tr("Looking for Ollama, LM Studio and llama.cpp on this computer…"), "muted", wrap=True
        )
        self.add_provider = Button(tr("Add provider"), self._open_form, "primary", icon="plus")
        self.download = Button(tr("Download a model"), lambda: self.tasks.start(self._download()), icon="download")
        self.pick_file = Button(tr("Use a GGUF file…"), lambda: self.tasks.start(self._pick_file()), icon="folder-open")
        local_problem = self.setup.local_problem()
        local_hint = Label(
            local_problem or tr("It needs no account, and your text stays on this computer."), "muted", wrap=True
        )
        self.download.setEnabled(not local_problem)
        self.pick_file.setEnabled(not local_problem)
        self.add(self._connected_cards, self.notice, row(self.add_provider, STRETCH))
        self.add(_SECTION_GAP, Label(tr("Found on this computer"), "strong"), self._found_cards, self._search_status)
        self.add(
            _SECTION_GAP, Label(tr("Local model"), "strong"), local_hint, row(self.download, self.pick_file, STRETCH)
        )
        self._show_found(self.setup.find_in_environment())
        self._refresh()
        if self._finding:
            self._finding.cancel()
        self._finding = self.tasks.start(self._find_running())

    def _refresh(self, notice: str = "") -> None:
        self.notice.show_text(notice)
        clear(self._connected_cards)
        default = self._models.default()
        connected = self._models.connected()
        for endpoint in connected:
            self._connected_cards.addWidget(self._model_card(endpoint, is_default=endpoint == default))
        if not connected:
            self._connected_cards.addWidget(Label(tr("No model is connected yet."), wrap=True))

    def _model_card(self, endpoint: Endpoint, *, is_default: bool) -> QWidget:
        def remove() -> None:
            self.tasks.start(self._apply(self.setup.remove(endpoint)))

        def make_default() -> None:
            self.tasks.start(self._apply(self.setup.make_default(endpoint)))

        name = ElidedLabel(str(endpoint))
        actions: list[QWidget] = []
        if is_default:
            actions.append(Label(tr("Default"), "muted"))
        else:
            actions.append(Button(tr("Set as default"), make_default, "link"))
        if self.setup.can_edit(endpoint):
            actions.append(IconButton("pencil", tr("Edit"), partial(self._open_form, endpoint)))
        if self.setup.can_remove(endpoint):
            actions.append(IconButton("trash", tr("Remove"), remove))
        return frame("card", row(name, *actions, gap=4, margins=(12, 7, 8, 7), grow=name))

    async def _apply(self, change: Awaitable[object]) -> None:
        """Refreshes the list even if the change fails, since part of it may have been made."""
        self.error.hide()
        with self.tasks.reporting():
            await change
        self._refresh()

    def _show_found(self, providers: Sequence[FoundProvider]) -> None:
        for found in providers:
            description = ElidedLabel(found.description)
            use_button = Button(tr("Connect"), partial(self._open_form, found.endpoint), "link")
            self.use_buttons[found.endpoint.provider] = use_button
            self._found_cards.addWidget(frame("card", row(description, use_button, margins=10, grow=description)))

    async def _find_running(self) -> None:
        self._show_found(await self.setup.find_running())
        nothing_found = tr("No API key is set in the environment, and Ollama, LM Studio and llama.cpp are not running.")
        self._search_status.show_text("" if self.use_buttons else nothing_found)

    def _open_form(self, endpoint: Endpoint | None = None) -> None:
        self.tasks.start(self._run_form(endpoint))

    async def _run_form(self, endpoint: Endpoint | None) -> None:
        form = ProviderForm(self.setup, endpoint)
        if await self._page.run_form(form):
            self._refresh(form.notice)

    async def _pick_file(self) -> None:
        file_filter = tr("Models ({patterns})", patterns="*.gguf")
        if path := await choose_file(self, tr("Use a GGUF file"), kinds=file_filter):
            await self._apply(asyncio.to_thread(self.setup.use_file, path))

    async def _download(self) -> None:
        file = await self.setup.recommended()
        if await self._page.run_form(DownloadForm(self.setup, file)):
            self._refresh()
