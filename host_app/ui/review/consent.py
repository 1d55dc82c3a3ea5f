"""Asks the session's and the servers' questions in dialogs."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from PySide6.QtWidgets import QWidget

from host_app.domain.command import label_for
from host_app.domain.content.expansion import Approved
from host_app.domain.elicitation import Answer, Elicitation
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import SlashdeskError
from host_app.domain.server import ServerState
from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_plural
from host_app.session.consent.protocol import CallQuestion, Permission
from host_app.session.consent.question_wording import describe_unsupported_media
from host_app.session.consent.review import Review
from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.dialogs.modal import run_dialog
from host_app.ui.links import open_link
from host_app.ui.review.dialog import ReviewDialog
from host_app.ui.review.elicitation import ElicitationDialog
from host_app.ui.review.tool_call import CallDialog
from host_app.ui.widgets.scrolling import text_card
from host_app.ui.widgets.source_view import SourceView


class DialogConsent:
    """Implements the `Consent` protocol for the window."""

    def __init__(self, parent: QWidget, show_notice: Callable[[str], object]) -> None:
        self._parent = parent
        self._show_notice = show_notice
        self._dialog_lock = asyncio.Lock()
        """Shows one question at a time, since several chats may ask at once."""

    async def may_send_secret(self, server: ServerState, arguments: Sequence[str]) -> bool:
        title = tr("Send a secret to {server}?", server=server.label)
        text = tr_plural(
            "The value of {arguments} looks like a key or password. To expand the command,"
            " it has to go to {server} now, before you review anything. That server is:",
            "The values of {arguments} look like keys or passwords. To expand the command,"
            " they have to go to {server} now, before you review anything. That server is:",
            len(arguments),
            arguments=", ".join(arguments),
            server=server.label,
        )
        source = text_card(SourceView(tr("Server"), server.source))
        return await run_dialog(ConfirmDialog(self._parent, title, text, tr("Send"), source))

    def progress(self, text: str) -> None:
        self._show_notice(text)

    async def review(self, review: Review) -> Approved | None:
        self._show_notice("")
        async with self._dialog_lock:
            dialog = ReviewDialog(self._parent, review)
            await run_dialog(dialog)
        return dialog.approved

    async def allow_call(self, question: CallQuestion) -> Permission:
        async with self._dialog_lock:
            dialog = CallDialog(self._parent, question)
            await run_dialog(dialog)
        return dialog.permission

    async def may_send_without(self, endpoint: Endpoint, *, images: int, audio_files: int) -> bool:
        text = describe_unsupported_media(endpoint.label, images, audio_files)
        async with self._dialog_lock:
            return await run_dialog(ConfirmDialog(self._parent, tr("Send without the media?"), text, tr("Send")))

    async def elicit(self, question: Elicitation) -> Answer:
        """Asks a server's question, in a form or by offering to open the server's page."""
        server = label_for(question.server)
        if not question.url:
            dialog = ElicitationDialog(self._parent, question, server)
            await run_dialog(dialog)
            return dialog.answer
        request = tr("{server} asks: “{question}”", server=server, question=excerpt(question.message, 600))
        with suppress(SlashdeskError):
            if await open_link(self._parent, question.url, request):
                text = tr("{server} is waiting for you to finish on its page.", server=server)
                is_done = await run_dialog(
                    ConfirmDialog(self._parent, tr("Done in the browser?"), text, tr("Continue"))
                )
                return Answer("accept" if is_done else "cancel")
        return Answer("decline")
