"""The main flow: get a prompt or resource, screen it, ask the user, and insert it."""

import asyncio

from host_app.domain.command import Call
from host_app.domain.content.expansion import Screened
from host_app.domain.server import LIBRARY
from host_app.domain.translation import tr
from host_app.session.catalogue_service import CatalogueService
from host_app.session.chat.chat import Chat
from host_app.session.chat.context import context_size
from host_app.session.chat.turn import TurnRunner
from host_app.session.completion.completer import secret_arguments
from host_app.session.consent.prompt_approvals import PromptApprovals
from host_app.session.consent.protocol import Consent
from host_app.session.consent.review import Review, ReviewContext
from host_app.session.model_choices import ModelChoices
from host_app.session.tools.registry import ToolRegistry


class CommandRunner:
    """Runs a server's prompt or reads its resource, and adds the approved result to a chat."""

    def __init__(
        self,
        catalogue: CatalogueService,
        tools: ToolRegistry,
        models: ModelChoices,
        approvals: PromptApprovals,
        turns: TurnRunner,
        consent: Consent,
    ) -> None:
        self._catalogue = catalogue
        self._tools = tools
        self._models = models
        self._approvals = approvals
        self._turns = turns
        self._consent = consent

    async def run(self, call: Call, chat: Chat) -> bool:
        """Returns whether anything joined the chat. Nothing is written to disk before that."""
        server = self._catalogue.server(call.command.server)
        secrets = await asyncio.to_thread(secret_arguments, call)
        if secrets and server.name != LIBRARY and not await self._consent.may_send_secret(server, secrets):
            return False

        def show_progress(step: str) -> None:
            self._consent.progress(tr("{server}: {progress}", server=server.label, progress=step))

        screened = await self._catalogue.expand(call, show_progress)
        review = await self._prepare_review(chat, screened)
        if self._approvals.covers(review):
            approved = review.approve(send=True, by_grant=True)
        elif answer := await self._consent.review(review):
            approved = answer
        else:
            self._approvals.note_rejection(call.command)
            return False

        await chat.insert(approved)
        assert review.context.tools
        await self._tools.apply_choice(chat, review.context.tools)
        await self._approvals.remember(review, chat.id, by_grant=approved.by_grant, has_secret=bool(secrets))
        if approved.send:
            self._turns.start(chat)
        return True

    async def _prepare_review(self, chat: Chat, screened: Screened) -> Review:
        command = screened.call.command
        endpoint = self._models.for_chat(chat)
        may_take_tools = not endpoint or endpoint.takes_tools is not False
        server_to_switch_on = command.server if may_take_tools and self._approvals.offers_tools(command) else ""
        context = ReviewContext(
            origin=self._catalogue.server(command.server),
            endpoint=endpoint,
            fetch=self._catalogue.expand,
            tools=await self._tools.choice_for(chat, server_to_switch_on),
            opens_chat=not chat.entries,
            tokens_in_chat=context_size(chat, tool_tokens=0),
        )
        return await self._approvals.create_review(screened, context)
