"""The built-in commands that act on the open chat or on the list of chats."""

import asyncio

from host_app.commands.builtins import Builtin
from host_app.domain.conversation import Conversation
from host_app.domain.errors import UserError
from host_app.domain.translation import tr, tr_plural
from host_app.session.chat.manager import ChatManager
from host_app.system.files import write_bytes
from host_app.ui.actions.handlers import Handlers
from host_app.ui.chat.entry_actions import as_text, copy_with_notice
from host_app.ui.chat.pane import ChatPane
from host_app.ui.chat.submit import Submitter
from host_app.ui.dialogs.files import choose_file
from host_app.ui.sidebar.chat_list import ChatList
from host_app.ui.tasks import Tasks

_MARKDOWN_FILTER = "Markdown (*.md)"
_JSON_FILTER = "JSON (*.json)"


class ChatActions:
    """Handles commands such as /new, /rename and /export."""

    def __init__(
        self,
        pane: ChatPane,
        chat_list: ChatList,
        submitter: Submitter,
        chats: ChatManager,
    ) -> None:
        self._pane = pane
        self._chat_list = chat_list
        self._submitter = submitter
        self._chats = chats
        self._tasks = Tasks(pane, pane.composer.show_error)
        self.handlers: Handlers = {
            Builtin.NEW: lambda: pane.open_chat(None),
            Builtin.ATTACH: self._attach,
            Builtin.RENAME: self._rename,
            Builtin.PIN: self._pin,
            Builtin.DELETE: lambda: chat_list.delete(self._current_conversation()),
            Builtin.COPY: self._copy,
            Builtin.EXPORT: lambda: self.export(self._current_conversation()),
            Builtin.EXPORT_ALL: lambda: self._export(chats.conversations(), "chats.json"),
            Builtin.IMPORT_CHATS: self._restore,
            Builtin.FIND: self._find,
            Builtin.FORM: pane.composer.toggle_form,
        }

    async def export(self, conversation: Conversation) -> None:
        await self._export([conversation], "chat.md")

    def _current_conversation(self) -> Conversation:
        for conversation in self._chats.conversations():
            if conversation.id == self._pane.chat.id:
                return conversation
        raise UserError(tr("This chat is still empty."))

    async def _attach(self) -> None:
        if path := await choose_file(self._pane, tr("Attach a text file or an image")):
            self._submitter.attach(self._pane.chat, [path])

    async def _copy(self) -> None:
        entries = iter(self._pane.chat.entries)
        copy_with_notice(self._pane.composer, await asyncio.to_thread(lambda: as_text(list(entries))))

    async def _export(self, conversations: list[Conversation], default_name: str) -> None:
        filters = [_MARKDOWN_FILTER, _JSON_FILTER]
        if default_name.endswith(".json"):  # The dialog starts with the first filter.
            filters.reverse()
        if path := await choose_file(self._pane, tr("Export"), save_as=default_name, kinds=";;".join(filters)):
            chunks = self._chats.export(conversations, as_json=path.suffix.lower() == ".json")
            await asyncio.to_thread(write_bytes, path, (chunk.encode(errors="replace") for chunk in chunks))
            notice = tr_plural(
                "Exported {count:,} chat to {path}.",
                "Exported {count:,} chats to {path}.",
                len(conversations),
                path=path,
            )
            self._pane.composer.show_notice(notice)

    async def _restore(self) -> None:
        if path := await choose_file(self._pane, tr("Import chats"), kinds=tr("Slashdesk exports") + " (*.json)"):
            self._pane.composer.show_notice(tr("Importing…"))
            restored = await self._chats.restore(path)
            self._pane.composer.show_notice(restored.summary)

    def _find(self) -> None:
        if not self._pane.chat.entries:
            raise UserError(tr("This chat is empty. To search all chats, use /search."))
        self._pane.find_bar.open()

    def _pin(self) -> None:
        conversation = self._current_conversation()
        self._chat_list.pin(conversation)
        self._pane.composer.show_notice(tr("Unpinned.") if conversation.pinned else tr("Pinned."))

    def _rename(self) -> None:
        conversation = self._current_conversation()

        def save(title: str) -> None:
            self._tasks.start(self._chats.rename(conversation.id, title))

        self._pane.header.edit_title(conversation.title, save).closed_by_key.connect(self._pane.focus_composer)
