"""The built-in commands for the open chat's model and what that model gets. Most open a popover of the header."""

from dataclasses import replace

from host_app.commands.builtins import Builtin
from host_app.domain.errors import UserError
from host_app.domain.translation import tr
from host_app.session.chat.chat import Chat
from host_app.session.compact import Compactor
from host_app.session.consent.protocol import Consent
from host_app.session.model_choices import ModelChoices
from host_app.session.setup.models import ModelSetup
from host_app.session.tools.registry import ToolRegistry
from host_app.ui.actions.handlers import Handlers
from host_app.ui.chat.pane import ChatPane
from host_app.ui.chat.text_forms import SystemPromptForm, cleared_to_send
from host_app.ui.chat.tools_popover import ToolsPopover
from host_app.ui.pages.form import FormPopover
from host_app.ui.settings.model_facts import ModelFactsForm
from host_app.ui.tasks import Tasks


class ModelActions:
    """Handles /switch_model, /system, /tools, /compact and the model's details."""

    def __init__(
        self,
        pane: ChatPane,
        models: ModelChoices,
        setup: ModelSetup,
        tools: ToolRegistry,
        compactor: Compactor,
        consent: Consent,
    ) -> None:
        self._pane = pane
        self._models = models
        self._setup = setup
        self._tools = tools
        self._consent = consent
        self._tasks = Tasks(pane, pane.composer.show_error)
        self._unsaved_system_prompts: dict[Chat, str] = {}
        """A click beside the popover closes it, and the text is still there when it opens again."""
        self.handlers: Handlers = {
            Builtin.SWITCH_MODEL: pane.pick_model,
            Builtin.MODEL_DETAILS: self._show_details,
            Builtin.SYSTEM: self._edit_system_prompt,
            Builtin.TOOLS: self._choose_tools,
            Builtin.COMPACT: lambda: compactor.start(pane.chat),
        }

    @property
    def has_unsaved_system_prompt(self) -> bool:
        return any(text != chat.options.system for chat, text in self._unsaved_system_prompts.items())

    def _show_details(self) -> None:
        endpoint = self._models.for_chat(self._pane.chat)
        if not endpoint:
            raise UserError(tr("This chat has no model yet."))
        if not self._setup.can_remove(endpoint):
            raise UserError(tr("This model comes from your environment. Connect it with /model to edit its details."))
        form = ModelFactsForm(self._setup, endpoint)
        form.finished.connect(self._pane.refresh_model)
        popover = FormPopover(self._pane.header.model, form, width=560)
        popover.focus_released.connect(self._pane.focus_composer)
        popover.open(focus=form.fields.context)

    def _edit_system_prompt(self) -> None:
        chat = self._pane.chat
        unsaved = self._unsaved_system_prompts

        def remember_text() -> None:
            unsaved[chat] = form.box.text

        form = SystemPromptForm(unsaved.get(chat, chat.options.system), lambda text: self._save_system(chat, text))
        form.box.textChanged.connect(remember_text)
        form.finished.connect(lambda: unsaved.pop(chat, None))
        popover = FormPopover(self._pane.header.system, form, width=520)
        popover.focus_released.connect(self._pane.focus_composer)
        popover.open(focus=form.box)

    async def _save_system(self, chat: Chat, text: str) -> None:
        text = text.strip()
        if text == chat.options.system:
            return
        # An edit of an imported system prompt is still mostly someone else's text, and is reviewed as such.
        is_imported = bool(text) and chat.options.system_is_imported
        if not is_imported:
            text = await cleared_to_send(self._consent, self._models.for_chat(chat), "system-prompt", text)
        chat.set_options(replace(chat.options, system=text, system_is_imported=is_imported, system_is_reviewed=False))

    async def _choose_tools(self) -> None:
        chat = self._pane.chat
        choice = await self._tools.choice_for(chat)
        if chat is not self._pane.chat or not self._pane.isVisible():
            return

        async def apply() -> None:
            await self._tools.apply_choice(chat, choice)
            self._pane.refresh_tools()

        popover = ToolsPopover(self._pane.header.tools, choice, self._models.for_chat(chat))
        popover.tools.changed.connect(lambda: self._tasks.start(apply()))
        popover.focus_released.connect(self._pane.focus_composer)
        popover.open_on_first_switch()
