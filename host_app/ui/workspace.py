"""Creates the widgets around the composer, and connects them to each other and to the services."""

import asyncio
import sys
from functools import partial
from pathlib import Path

from host_app.commands.builtins import Builtin
from host_app.domain.errors import FileError, SlashdeskError
from host_app.session.chat_services import ChatServices
from host_app.session.services import Services
from host_app.store.window_state import WindowState
from host_app.ui.actions.appearance import Appearance
from host_app.ui.actions.application import ApplicationActions
from host_app.ui.actions.chat import ChatActions
from host_app.ui.actions.handlers import Handlers, run_builtin
from host_app.ui.actions.model import ModelActions
from host_app.ui.actions.navigation import NavigationActions
from host_app.ui.boot.activation import listen_for_launches
from host_app.ui.boot.diagnostics import diagnostics, log_exception
from host_app.ui.chat.banner import Banner, Topic
from host_app.ui.chat.entry_actions import EntryActions
from host_app.ui.chat.pane import ChatPane
from host_app.ui.chat.submit import Submitter
from host_app.ui.chat.text_forms import MessageEditor
from host_app.ui.composer.draft_keeper import DraftKeeper
from host_app.ui.composer.server_suggestions import ServerSuggestions
from host_app.ui.composer.tool_buttons import ToolButtons
from host_app.ui.pages.form import Form
from host_app.ui.pages.navigator import Navigator, PageFactories
from host_app.ui.prompts.page import PromptsPage
from host_app.ui.quit_guard import QuitGuard
from host_app.ui.review.consent import DialogConsent
from host_app.ui.servers.page import ServersPage
from host_app.ui.servers.status import Badge
from host_app.ui.settings.appearance import AppearanceSection
from host_app.ui.settings.approvals import ApprovalsSection
from host_app.ui.settings.models import ModelsSection
from host_app.ui.settings.page import SectionFactories, SettingsPage
from host_app.ui.settings.privacy import PrivacySection
from host_app.ui.settings.shortcuts import ShortcutsSection
from host_app.ui.sidebar.search_page import SearchPage
from host_app.ui.sidebar.sidebar import Sidebar
from host_app.ui.sidebar.undo_bars import UndoBars
from host_app.ui.tasks import Tasks, connect_while_alive
from host_app.ui.window import Window


class Workspace:
    """Everything in the window that the first paint goes without."""

    def __init__(self, window: Window, services: Services, state: WindowState, model: str | None) -> None:
        composer, catalogue, writer = window.composer, services.catalogue, services.writer
        self.window = window
        self.services = services
        self.tasks = Tasks(window, composer.show_error)
        self.consent = DialogConsent(composer, composer.show_notice)
        self.chat_services = chatting = ChatServices(services, self.consent, model)
        chats, models, tools = chatting.chats, chatting.model_choices, chatting.tools

        composer.suggester.servers = ServerSuggestions(composer.suggester.popup, catalogue, services.completer)
        composer.set_catalogue(catalogue.current)
        self.draft = DraftKeeper(composer, services.drafts, writer, catalogue)
        self.submitter = Submitter(
            composer, self.draft, catalogue, chatting.commands, chatting.messages, chatting.attachments, chatting.turns
        )
        self.banner = Banner(writer, chats.maintenance, catalogue)
        self.pane = pane = ChatPane(composer, self.draft, self.submitter, chats, models, tools)
        self.sidebar = Sidebar(chats, catalogue)
        self.undo_bars = UndoBars(window, chats)
        self.tool_buttons = ToolButtons(composer, self.run_builtin)
        self.tool_buttons.resources.setVisible(catalogue.current.has_resources)
        self.navigator = Navigator(window, pane.header, self._pages())

        self.appearance = Appearance(window, pane.transcript, state, services.paths.window, writer)
        self._entry_actions = EntryActions(pane, self.submitter, catalogue, models, tools, self.consent)
        self._chat_actions = ChatActions(pane, self.sidebar.chats, self.submitter, chats)
        self._model_actions = ModelActions(pane, models, chatting.model_setup, tools, chatting.compactor, self.consent)
        report = partial(diagnostics, catalogue, models, services.paths.log)
        self._chat_handlers = {
            **self._chat_actions.handlers,
            **self._model_actions.handlers,
            **ApplicationActions(composer, report, services.recent_input, writer).handlers,
        }
        """These commands act on the chat or answer beside its composer, so they bring the chat back first."""
        self.handlers: Handlers = {
            **self._chat_handlers,
            **self.appearance.handlers,
            **NavigationActions(self.navigator, self.sidebar, pane, models).handlers,
            Builtin.QUIT: self._quit,
        }
        window.may_close = QuitGuard(window, self.draft, writer, self._is_editing).may_close
        self._launches = listen_for_launches(services.paths.data, window, window.come_forward)
        self._connect()

    def submit(self, text: str) -> None:
        self.submitter.submit(self.pane.chat, text)

    def attach(self, attachments: list[Path | bytes]) -> None:
        self.navigator.show_chat()
        self.submitter.attach(self.pane.chat, attachments)

    def run_builtin(self, builtin: Builtin) -> None:
        if builtin in self._chat_handlers:
            self.navigator.show_chat()
        run_builtin(self.handlers, self.tasks, builtin)

    def open_chat(self, conversation: int, entry: int | None = None, sought: str = "") -> None:
        self.navigator.show_chat()
        self.pane.open_chat(conversation, entry, sought)

    async def resume(self) -> None:
        """Brings back the chat or the draft that the user left, unless they have begun something else meanwhile."""
        pane = self.pane
        unfinished = None
        try:
            unfinished = await self.chat_services.chats.start()
        except FileError as error:
            self.banner.show_problem(Topic.HISTORY, str(error))
        if not pane.chat.nodes and not pane.is_busy:
            if unfinished and not pane.composer.editor.text:
                pane.open_chat(unfinished)
            else:
                self.draft.load_first()
        pane.refresh_model()
        self.sidebar.chats.refresh()
        pane.welcome.show_hosts(await asyncio.to_thread(self.chat_services.server_setup.other_hosts))

    def report_exceptions(self) -> None:
        """From now on, an exception in a slot, a task or a thread is logged and shown, and the app goes on."""
        loop = asyncio.get_running_loop()

        def from_any_thread(_kind: object, error: BaseException, _traceback: object) -> None:
            loop.call_soon_threadsafe(self._report, error)

        sys.excepthook = from_any_thread
        loop.set_exception_handler(lambda _loop, context: self._report(context.get("exception")))

    async def close(self) -> None:
        """Stops what is under way, and hands what is unsaved to the writer."""
        self._launches.close()
        self.submitter.cancel()
        self.draft.save()
        self.appearance.save()
        await self.pane.transcript.formulas.close()
        await self.chat_services.close()

    def _report(self, error: BaseException | None) -> None:
        if isinstance(error, SlashdeskError):
            self.window.composer.show_error(str(error))
        elif error:
            self.banner.show_problem(Topic.EXCEPTION, log_exception(self.services.paths.log, error))

    def _is_editing(self) -> bool:
        editors: list[Form | MessageEditor] = [*self.window.findChildren(Form), *self.pane.findChildren(MessageEditor)]
        return any(editor.is_changed for editor in editors) or self._model_actions.has_unsaved_system_prompt

    def _quit(self) -> None:
        self.window.close()

    def _pages(self) -> PageFactories:
        services, chatting = self.services, self.chat_services
        sections: SectionFactories = {
            AppearanceSection: lambda _: AppearanceSection(self.appearance),
            ModelsSection: lambda page: ModelsSection(page, chatting.model_setup, chatting.model_choices),
            PrivacySection: lambda _: PrivacySection(
                services.settings, services.catalogue, services.recent_input, services.writer
            ),
            ApprovalsSection: lambda _: ApprovalsSection(chatting.approvals, services.writer),
            ShortcutsSection: lambda _: ShortcutsSection(),
        }
        return {
            SearchPage: partial(SearchPage, chatting.chats, self.open_chat),
            PromptsPage: partial(PromptsPage, services.catalogue, services.paths.prompts, self._start_prompt),
            ServersPage: partial(ServersPage, chatting.server_setup, services.catalogue),
            SettingsPage: partial(SettingsPage, sections),
        }

    def _start_prompt(self, word: str) -> None:
        self.navigator.show_chat()
        self.pane.start_prompt(word)

    def _connect(self) -> None:
        window, pane, chat_list = self.window, self.pane, self.sidebar.chats
        for source in (pane, self.submitter, self.sidebar):
            source.builtin_chosen.connect(self.run_builtin)
        pane.chat_changed.connect(self._show_current_chat)
        pane.transcript.acted.connect(self._entry_actions.start)
        chat_list.chosen.connect(self.open_chat)
        chat_list.current_deleted.connect(lambda: pane.open_chat(None))
        self.undo_bars.restored.connect(self._reopen)
        chat_list.export_asked.connect(lambda chat: self.tasks.start(self._chat_actions.export(chat)))
        chat_list.failed.connect(partial(self.banner.show_problem, Topic.HISTORY))
        chat_list.left.connect(self.navigator.show_chat)
        chat_list.left.connect(pane.focus_composer)
        self.sidebar.badge_changed.connect(self._show_badge)
        window.sidebar_toggled.connect(self._show_badge)
        # A terminal command may have added chats while another window was in front.
        window.activated.connect(chat_list.refresh)
        window.activated.connect(self.chat_services.chats.maintenance.index_soon)
        connect_while_alive(self.chat_services.chats.failed, window, window.composer.show_error)
        connect_while_alive(self.services.catalogue.changed, window, self._catalogue_changed)

    def _reopen(self, conversation: int) -> None:
        """A restored chat opens again, unless the user has gone on to something else."""
        if not self.pane.chat.id and not self.window.composer.editor.text and not self.navigator.current:
            self.open_chat(conversation)

    def _show_badge(self) -> None:
        """While the sidebar is hidden, its button says that a server is in trouble."""
        badge = self.sidebar.badge if self.window.sidebar_frame.isHidden() else Badge()
        self.navigator.sidebar_button.show_dot(badge.ink, badge.text)

    def _show_current_chat(self) -> None:
        self.window.show_title(self.pane.chat.title)
        self.sidebar.chats.set_current(self.pane.chat.id)

    def _catalogue_changed(self) -> None:
        self.window.composer.set_catalogue(self.services.catalogue.current)
        self.tool_buttons.resources.setVisible(self.services.catalogue.current.has_resources)
        self.pane.refresh_tools()
        self.tasks.start(asyncio.to_thread(self.services.catalogue.current.slash_index.prepare))
