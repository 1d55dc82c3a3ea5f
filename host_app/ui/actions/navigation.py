"""The built-in commands that open a page."""

from host_app.commands.builtins import Builtin
from host_app.domain.conversation import Typed
from host_app.domain.errors import reporting_to
from host_app.session.model_choices import ModelChoices
from host_app.ui.actions.handlers import Handlers
from host_app.ui.chat.pane import ChatPane
from host_app.ui.pages.navigator import Navigator
from host_app.ui.pages.page import Page
from host_app.ui.prompts.page import PromptsPage
from host_app.ui.servers.page import ServersPage
from host_app.ui.settings.models import ModelsSection
from host_app.ui.settings.page import SettingsPage
from host_app.ui.settings.section import Section
from host_app.ui.settings.shortcuts import ShortcutsSection
from host_app.ui.sidebar.search_page import SearchPage
from host_app.ui.sidebar.sidebar import Sidebar

_SIDEBAR_BUTTONS: dict[type[Page], Builtin] = {
    SearchPage: Builtin.SEARCH,
    PromptsPage: Builtin.BROWSE_PROMPTS,
    ServersPage: Builtin.SERVERS,
    SettingsPage: Builtin.SETTINGS,
}


class NavigationActions:
    """Handles commands such as /settings, /servers, /search and /save."""

    def __init__(self, navigator: Navigator, sidebar: Sidebar, pane: ChatPane, models: ModelChoices) -> None:
        self._navigator = navigator
        self._sidebar = sidebar
        self._pane = pane
        self._models = models
        self.handlers: Handlers = {
            Builtin.SEARCH: lambda: self._show(SearchPage),
            Builtin.BROWSE_PROMPTS: lambda: self._show(PromptsPage),
            Builtin.PROMPTS: lambda: navigator.show_page(PromptsPage).open_folder(),
            Builtin.SAVE: self._save_prompt,
            Builtin.SERVERS: lambda: navigator.show_page(ServersPage).choose_troubled(),
            Builtin.IMPORT_SERVERS: lambda: navigator.show_page(ServersPage).start_import_from_hosts(),
            Builtin.SETTINGS: lambda: navigator.show_page(SettingsPage).show_last_section(),
            Builtin.MODEL: lambda: self._show_section(ModelsSection),
            Builtin.HELP: lambda: self._show_section(ShortcutsSection),
        }
        navigator.moved.connect(self._moved)

    def _show(self, page: type[Page]) -> None:
        self._navigator.show_page(page)

    def _show_section(self, section: type[Section]) -> None:
        self._navigator.show_page(SettingsPage).show_section(section)

    async def _save_prompt(self) -> None:
        composer = self._pane.composer
        text = composer.folds.unfold(composer.editor.text) or self._last_message()
        await self._navigator.show_page(PromptsPage).write_prompt(text)

    def _last_message(self) -> str:
        """Returns the last message that the user typed among the latest entries, or an empty text."""
        for entry in reversed(self._pane.chat.entries[-50:]):
            if isinstance(entry, Typed) and not entry.by_host:
                return entry.text
        return ""

    def _moved(self, left: Page | None, shown: Page | None) -> None:
        self._sidebar.mark_page(_SIDEBAR_BUTTONS[type(shown)] if shown else None)
        if not isinstance(left, SettingsPage):
            return
        self._pane.refresh_model()
        # A chat whose model is gone takes the default only here, where the user has just dealt with models.
        with reporting_to(self._pane.composer.show_error):
            if not self._models.for_chat(self._pane.chat) and (default := self._models.default()):
                self._pane.use_model(default)
