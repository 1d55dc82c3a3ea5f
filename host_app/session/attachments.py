"""Attaches the user's own files by the same steps as a server's content: screen, ask, insert."""

import asyncio
from pathlib import Path

from host_app.domain import limits
from host_app.domain.command import Call, Command, label_for, typable
from host_app.domain.content.expansion import Raw
from host_app.domain.content.message import Blob, Message
from host_app.domain.errors import FileError
from host_app.domain.translation import tr
from host_app.safety.screen import screen
from host_app.session.chat.chat import Chat
from host_app.session.chat.context import context_size
from host_app.session.consent.protocol import Consent
from host_app.session.consent.review import Review, ReviewContext
from host_app.session.model_choices import ModelChoices
from host_app.session.tools.registry import ToolRegistry
from host_app.system import picture_editing
from host_app.system.files import read_bytes


class Attachments:
    """Adds the user's files to chats, each after its review."""

    def __init__(self, models: ModelChoices, tools: ToolRegistry, consent: Consent) -> None:
        self._models = models
        self._tools = tools
        self._consent = consent

    async def attach_file(self, chat: Chat, path: Path) -> None:
        """The model learns the file's name, but never its folder."""
        if not await asyncio.to_thread(path.is_file):
            raise FileError(tr("{path} is not a file.", path=path))
        data = await asyncio.to_thread(read_bytes, path, limits.MEDIA_BYTES)
        await self.attach_data(chat, path.name, data)

    async def attach_data(self, chat: Chat, name: str, data: bytes) -> None:
        chat.check_idle()
        call = Call(Command("file", label_for(name), "", name), {})
        message = Message("user", Blob(f"file:{typable(name)}", "", data))
        screened = await asyncio.to_thread(screen, Raw(call, (message,)), turn=picture_editing.turned)
        if screened.parts and screened.parts[0].left_out:
            raise FileError(screened.findings[0].message)
        tokens = context_size(chat, await self._tools.tokens_in(chat))
        context = ReviewContext("file", self._models.for_chat(chat), tokens_in_chat=tokens)
        if approved := await self._consent.review(Review(screened, context)):
            await chat.insert(approved)
