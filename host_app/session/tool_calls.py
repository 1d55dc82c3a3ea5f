"""The model's tool calls within one turn: ask, call, screen, admit."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from host_app.domain.command import Call, Command
from host_app.domain.conversation import ToolCall, ToolUse
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import RequestRefused, ResultRefused, ServerError
from host_app.domain.expansion import Raw
from host_app.domain.finding import worst
from host_app.domain.server import LIBRARY, ServerState
from host_app.domain.text import digest, excerpt, splice
from host_app.safety.hidden import hidden_runs
from host_app.safety.screen import screen
from host_app.safety.secrets import redact
from host_app.safety.structured import filter_value
from host_app.safety.text import filter_text
from host_app.session.chat import Chat
from host_app.session.consent import CallQuestion, Consent, Permission
from host_app.session.desk import Desk
from host_app.session.requests import arguments_of
from host_app.session.review import Context, Review
from host_app.session.toolbox import Offer

_LOOK_BACK = 200


class ToolCalls:
    def __init__(self, desk: Desk, consent: Consent, chat: Chat, endpoint: Endpoint) -> None:
        self._desk = desk
        self._consent = consent
        self._chat = chat
        self._endpoint = endpoint

    async def run(self, calls: Sequence[ToolCall], offers: Sequence[Offer]) -> bool:
        """Whether the turn goes on. Only a tool that was offered can be called, and a prompt never is one."""
        by_name = {offer.sent.name: offer for offer in offers}
        for call in calls:
            offer, arguments = by_name.get(call.name), arguments_of(call)
            name = excerpt(filter_text((offer.tool.name if offer else call.name)[:500]).text, 128)
            use = ToolUse(call, offer.tool.server if offer else "", name)
            if not offer or arguments is None:
                why = "Its arguments are not a JSON object." if offer else "No tool of this name was offered."
                self._chat.append(replace(use, outcome="failed", note=why))
                continue
            self._chat.append(use)
            result = replace(use, outcome="stopped")
            try:
                result = await self._use(use, offer, arguments)
            finally:
                self._chat.update(result)
            if result.outcome == "stopped":
                return False
        return True

    async def _use(self, use: ToolUse, offer: Offer, arguments: dict[str, Any]) -> ToolUse:
        directory = self._desk.directory
        server = directory.server(offer.tool.server)
        if (permission := await self._permission(use, server, offer, arguments)) in ("deny", "stop"):
            return replace(use, outcome="denied" if permission == "deny" else "stopped")
        now = directory.server(server.name)
        if now.identity != server.identity or (now.status == "ready" and offer.tool not in now.tools):
            return replace(
                use, outcome="failed", note="The tool or its server changed meanwhile, so it was not called."
            )
        self._chat.update(running := replace(use, outcome="running"))

        def report(step: str) -> None:
            if self._chat.entries[-1] == replace(running, note=getattr(self._chat.entries[-1], "note", "")):
                self._chat.update(replace(running, note=step), save=False)

        try:
            messages, is_error = await directory.servers.call_tool(offer.tool, arguments, report)
        except ResultRefused as error:
            return replace(use, outcome="unfit", note=redact(str(error)))
        except ServerError as error:
            return replace(
                use, outcome="failed" if isinstance(error, RequestRefused) else "unanswered", note=str(error)
            )
        done = replace(use, outcome="failed" if is_error else "done")
        if not messages:
            return done
        call = Call(Command("tool", offer.word, server.name, offer.tool.name), {})
        screened = await asyncio.to_thread(
            screen, Raw(call, messages), self._desk.settings.current.policy(server.name).allowed_uris
        )
        review = Review(screened, Context(server, self._endpoint, fetch=directory.expand))
        if worst(screened.findings) in (None, "note"):
            approved = review.approve(send=True) if review.can_approve else None
        elif not (approved := await self._consent.review(review)):
            return replace(use, outcome="withheld")
        return (
            replace(done, messages=approved.messages, findings=approved.findings)
            if approved
            else replace(done, findings=screened.findings)
        )

    def _last_outcome(self, use: ToolUse) -> str:
        earlier = (entry for entry in reversed(self._chat.entries[-_LOOK_BACK:-1]) if isinstance(entry, ToolUse))
        same = (e for e in earlier if (e.server, e.tool) == (use.server, use.tool) and e.outcome != "denied")
        return next((entry.outcome for entry in same), "")

    async def _permission(
        self, use: ToolUse, server: ServerState, offer: Offer, arguments: dict[str, Any]
    ) -> Permission:
        """A server's own hints, such as read-only, play no part."""
        approvals, chat = self._desk.approvals, self._chat
        written = json.dumps(arguments, indent=2, ensure_ascii=False)
        findings = [f for f in (await asyncio.to_thread(filter_value, arguments))[1] if f.severity != "note"]
        others = sorted({node.server for node in chat.path} - {"", LIBRARY, server.name})
        binding = digest(server.identity, offer.digest)
        always_key, here_key = f"tool {offer.word}", f"tool {offer.word} {chat.id}"
        granted = [g for key in (always_key, here_key) if (g := approvals.grant(key)) and g["binding"] == binding]
        why_again = ""
        if granted and not any(set(others) <= set(grant["others"]) for grant in granted):
            why_again = f"this conversation holds content from {', '.join(ServerState(name).label for name in others)}"
        elif granted and findings:
            why_again = "its arguments have a warning"
        elif granted and self._last_outcome(use) in ("unanswered", "stopped", "interrupted"):
            why_again = "its last call got no answer, and may have taken effect"
        elif granted and self._last_outcome(use) == "unfit":
            why_again = "its last result was refused, though the call may have taken effect"
        elif granted:
            approvals.log(offer.word, "call allowed by a standing approval")
            return "once"
        shown = splice(
            written, ((start, end, json.dumps(written[start:end])[1:-1]) for start, end in hidden_runs(written))
        )
        permission = await self._consent.allow_call(CallQuestion(chat.title, server, offer, shown, findings, why_again))
        if permission == "always":
            approvals.set_grant(
                always_key, f"The tool {offer.word} is always allowed", {"binding": binding, "others": []}
            )
        if permission == "conversation" or (permission == "always" and others):
            label = f"The tool {offer.word} is allowed in “{chat.title}”"
            approvals.set_grant(here_key, label, {"binding": binding, "others": others}, chat.id)
        approvals.log(offer.word, "call denied" if permission in ("deny", "stop") else "call allowed")
        return permission
