"""Runs a model's tool calls: asks for permission, calls the tool, screens the result and adds it to the chat."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from host_app.domain.command import Call, Command
from host_app.domain.content.expansion import Raw
from host_app.domain.content.finding import worst
from host_app.domain.conversation import Outcome, ToolCall, ToolUse
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import RequestRefused, ResultRefused, ServerError
from host_app.domain.server import ServerState
from host_app.domain.text import excerpt
from host_app.domain.translation import tr
from host_app.safety.secrets import redact
from host_app.safety.text import filter_text
from host_app.session.catalogue_service import CatalogueService
from host_app.session.chat.build_request import arguments_of
from host_app.session.chat.chat import Chat
from host_app.session.consent.protocol import Consent
from host_app.session.consent.review import Review, ReviewContext
from host_app.session.tools.approval_rules import last_outcome
from host_app.session.tools.permissions import ToolPermissions
from host_app.session.tools.registry import ScreenedTool


class Round(NamedTuple):
    """One request to the model, whose reply has proposed calls."""

    chat: Chat
    endpoint: Endpoint
    tools: Sequence[ScreenedTool]
    """The tools that the request offered. Nothing else can be called."""
    earlier_uses: list[ToolUse]
    """The chat's calls so far, oldest first. The new ones are added to it."""


class ToolCaller:
    """Runs the calls that a model proposes, and adds each with its outcome to the chat."""

    def __init__(self, catalogue: CatalogueService, permissions: ToolPermissions, consent: Consent) -> None:
        self._catalogue = catalogue
        self._permissions = permissions
        self._consent = consent

    async def run(self, current: Round, calls: Sequence[ToolCall]) -> bool:
        """Returns whether the turn goes on."""
        chat = current.chat
        earlier_uses = current.earlier_uses
        by_name = {tool.sent.name: tool for tool in current.tools}
        for call in calls:
            tool = by_name.get(call.name)
            arguments = arguments_of(call)
            raw_name = tool.original.name if tool else call.name
            shown_name = excerpt(filter_text(raw_name[:500]).text, 128)
            use = ToolUse(call, tool.original.server if tool else "", shown_name)
            if not tool or arguments is None:
                note = tr("Its arguments are not a JSON object.") if tool else tr("No tool of this name was offered.")
                await chat.append(replace(use, outcome="failed", note=note))
                continue
            last = last_outcome(earlier_uses, use.server, use.tool)
            await chat.append(use)
            result = replace(use, outcome="stopped")  # This is the outcome if the task is cancelled.
            try:
                result = await self._run_call(current, use, tool, arguments, last)
            finally:
                chat.update(result)
            earlier_uses.append(result)
            if result.outcome == "stopped":
                return False
        return True

    async def _run_call(
        self, current: Round, use: ToolUse, tool: ScreenedTool, arguments: dict[str, Any], last: Outcome | None
    ) -> ToolUse:
        chat = current.chat
        server = self._catalogue.server(tool.original.server)
        if refusal := self._refusal_reason(chat, server, tool):
            return replace(use, outcome="failed", note=refusal)
        permission = await self._permissions.ask(chat, current.tools, server, tool, arguments, last)
        await asyncio.sleep(0)  # If the user pressed Stop while the answer was being stored, that takes effect here.
        if permission in ("deny", "stop"):
            return replace(use, outcome="denied" if permission == "deny" else "stopped")
        if refusal := self._refusal_reason(chat, server, tool):
            return replace(use, outcome="failed", note=refusal)
        running = replace(use, outcome="running")
        chat.update(running)

        def show_progress(step: str) -> None:
            latest = chat.entries[-1]
            if isinstance(latest, ToolUse) and replace(latest, note="") == running:
                chat.update(replace(running, note=step), save=False)

        try:
            messages, is_error = await self._catalogue.call_tool(tool.original, arguments, show_progress)
        except ResultRefused as error:
            return replace(use, outcome="unfit", note=redact(str(error)))
        except ServerError as error:
            outcome: Outcome = "failed" if isinstance(error, RequestRefused) else "unanswered"
            return replace(use, outcome=outcome, note=str(error))
        done = replace(use, outcome="failed" if is_error else "done")
        if not messages:
            return done
        call = Call(Command("tool", tool.word, server.name, tool.original.name), {})
        context = ReviewContext(server, current.endpoint, fetch=self._catalogue.expand)
        return await self._screen_result(done, Raw(call, tuple(messages)), context)

    def _refusal_reason(self, chat: Chat, server: ServerState, tool: ScreenedTool) -> str:
        """Returns why a tool that the request offered may no longer be called, or an empty string if it may."""
        latest = self._catalogue.server(server.name)
        if server.name not in chat.options.tools:
            return tr("You switched this server's tools off, so it was not called.")
        if latest.identity != server.identity or (latest.status == "ready" and tool.original not in latest.tools):
            return tr("The tool or its server changed meanwhile, so it was not called.")
        return ""

    async def _screen_result(self, done: ToolUse, result: Raw, context: ReviewContext) -> ToolUse:
        """Returns the call with its screened result. A result with a warning waits for the user's review."""
        screened = await self._catalogue.screen(result)
        review = Review(screened, context)
        if worst(screened.findings) in ("warning", "blocked"):
            approved = await self._consent.review(review)
            if not approved:
                return replace(done, outcome="withheld")
        elif review.can_approve:
            approved = review.approve(send=True)
        else:
            return replace(done, findings=screened.findings)
        return replace(done, messages=approved.messages, findings=approved.findings)
