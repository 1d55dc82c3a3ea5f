"""Handles the buttons beside each entry of the transcript, such as Copy, Edit and Regenerate."""

from PySide6.QtGui import QGuiApplication

from host_app.commands.builtins import Builtin
from host_app.domain.conversation import ChatEntry, Inserted, Reply, Tuning, Typed, messages_of
from host_app.domain.errors import UserError
from host_app.domain.translation import tr
from host_app.session.catalogue_service import CatalogueService
from host_app.session.consent.protocol import Consent
from host_app.session.model_choices import ModelChoices
from host_app.session.tools.registry import ToolRegistry
from host_app.ui.chat.pane import ChatPane
from host_app.ui.chat.submit import Submitter
from host_app.ui.chat.text_forms import MessageEditor, cleared_to_send
from host_app.ui.composer.composer import Composer
from host_app.ui.tasks import Tasks
from host_app.ui.transcript.markdown.splitting import code_from
from host_app.ui.transcript.pieces.outline import Key
from host_app.ui.transcript.pieces.piece import Action


def as_text(entries: list[ChatEntry]) -> str:
    """Returns exactly the text that a model would get. If there are several messages, each is headed by its role."""
    messages = [message for entry in entries for message in messages_of(entry) if message.text]
    if len(messages) == 1:
        return messages[0].text
    return "\n\n".join(f"[{message.role}]\n{message.text}" for message in messages)


def copy_with_notice(composer: Composer, text: str) -> None:
    QGuiApplication.clipboard().setText(text)
    composer.show_notice(tr("Copied.") if text else tr("There is nothing to copy yet."))


class EntryActions:
    """Carries out the actions that the pane's transcript reports."""

    def __init__(
        self,
        pane: ChatPane,
        submitter: Submitter,
        catalogue: CatalogueService,
        models: ModelChoices,
        tools: ToolRegistry,
        consent: Consent,
    ) -> None:
        self._consent = consent
        self._pane = pane
        self._submitter = submitter
        self._catalogue = catalogue
        self._models = models
        self._tools = tools
        self._tasks = Tasks(pane, pane.composer.show_error)

    def start(self, number: int, action: Action, argument: int) -> None:
        self._tasks.start(self._run(number, action, argument))

    async def _run(self, number: int, action: Action, argument: int) -> None:
        pane = self._pane
        chat = pane.chat
        if number >= len(chat.entries):  # The branch changed after the link was drawn.
            return
        entry = chat.entries[number]
        match action, entry:
            case Action.COPY, _:
                copy_with_notice(pane.composer, as_text([entry]))
            case Action.COPY_CODE, Reply(text):
                copy_with_notice(pane.composer, code_from(text, argument))
            case Action.RUN_AGAIN, Inserted() as inserted:
                self._put_in_composer(inserted)
            case Action.EDIT, Typed(text):
                self._edit(number, text)
            case Action.SEND, _:
                self._submitter.reply(chat)
            case Action.REGENERATE, Reply():
                self._submitter.reply(chat, number)
            case Action.SWITCH_VERSION, _:
                chat.switch(number, argument)
                pane.transcript.go_to(Key(number))
            case Action.CONNECT_MODEL, _:
                pane.builtin_chosen.emit(Builtin.MODEL)
            case Action.REGENERATE_WITH, Reply():
                chat.check_idle()
                pane.pick_model(then=lambda: self._submitter.reply(chat, number))
            case Action.LEAVE_OUT | Action.PUT_BACK, _:
                chat.set_left_out(number, action is Action.LEAVE_OUT)
            case Action.COMPACT, _:
                pane.builtin_chosen.emit(Builtin.COMPACT)
            case Action.CHOOSE_TOOLS, _:
                pane.builtin_chosen.emit(Builtin.TOOLS)
            case Action.SEND_ANYWAY, Reply():
                self._submitter.reply(chat, number, past_limit=True)
            case Action.SEND_WITHOUT_TOOLS, Reply():
                chat.check_idle()
                self._tools.switch_off_all(chat)
                self._submitter.reply(chat, number)
            case Action.SEND_WITHOUT_TUNING, Reply():
                chat.check_idle()
                chat.set_tuning(Tuning())
                self._submitter.reply(chat, number)

    def _put_in_composer(self, entry: Inserted) -> None:
        commands = self._catalogue.current.meanings(entry.word)
        if not commands:
            raise UserError(tr("{command} is not on offer now. Check that its server is running.", command=entry.word))
        self._pane.focus_composer()
        if self._pane.composer.editor.text.strip():
            raise UserError(tr("The prompt would replace your draft. Send or clear that first."))
        self._pane.composer.set_call(commands[0], dict(entry.arguments))

    def _edit(self, number: int, original: str) -> None:
        conversation = self._pane.chat.id

        async def send_instead(text: str) -> None:
            chat = self._pane.chat  # The editor shows only in its own chat, which may have been opened anew.
            if not text.strip():
                raise UserError(tr("The message is empty."))
            cleared = await cleared_to_send(self._consent, self._models.for_chat(chat), "message", text)
            await chat.say(cleared, number)
            self._submitter.reply(chat)

        def finish() -> None:
            if self._pane.chat.id == conversation:
                self._pane.focus_composer()
            inline.remove(entry_id)

        inline = self._pane.transcript.inline
        entry_id = self._pane.chat.entries.ids[number]
        editor = MessageEditor(original, send_instead)
        editor.finished.connect(finish)
        inline.add(entry_id, editor)
        self._pane.transcript.bring_into_view(number)
        editor.setFocus()
