"""Remembers a prompt's approval, and uses it to prepare or skip the prompt's next review."""

import asyncio
from collections.abc import Collection
from functools import partial

from host_app.commands.editing import line_for
from host_app.domain.command import Command
from host_app.domain.content.expansion import Screened
from host_app.domain.text import digest
from host_app.session.completion.completer import is_safe_to_send
from host_app.session.consent import grants
from host_app.session.consent.prompt_diff import compare, definition_of, pin_of
from host_app.session.consent.review import Review, ReviewContext
from host_app.store.db.approvals import Approvals
from host_app.store.db.recent_input import RecentInput
from host_app.store.writer import BackgroundWriter


class PromptApprovals:
    """Applies the rules in `grants` and `prompt_diff` to what is stored."""

    def __init__(self, approvals: Approvals, recent_input: RecentInput, writer: BackgroundWriter) -> None:
        self._approvals = approvals
        self._recent_input = recent_input
        self._writer = writer

    def offers_tools(self, command: Command) -> bool:
        """A prompt switches its server's tools on, unless its standing approval was given without them."""
        grant = self._approvals.prompt_grant(command.word)
        return command.kind == "prompt" and (not grant or grant.with_tools)

    async def create_review(self, screened: Screened, context: ReviewContext) -> Review:
        """Creates a review that shows what changed since the last approval, and whether that was a standing one."""
        word = screened.call.command.word
        pin = self._approvals.pin(word)
        grant = self._approvals.prompt_grant(word)

        def create() -> Review:
            review = Review(screened, context._replace(changes=compare(pin, screened)))
            review.had_grant = any(
                grants.has_same_text(grant, screened, binding) for binding in _acceptable_bindings(review)
            )
            review.wants_grant = review.had_grant
            return review

        return await asyncio.to_thread(create)

    def covers(self, review: Review) -> bool:
        """Returns whether a standing approval skips the review. It is read again, as it may just have been revoked."""
        grant = self._approvals.prompt_grant(review.screened.call.command.word)
        return any(grants.covers(grant, review.screened, binding) for binding in _acceptable_bindings(review))

    def note_rejection(self, command: Command) -> None:
        self._approvals.log_rejection(command.word)

    async def remember(self, review: Review, chat: int | None, *, by_grant: bool, has_secret: bool) -> None:
        """Stores the approval, and the input for later recall."""
        await self._writer.run(partial(self._save_approval, review, chat, by_grant=by_grant))
        await self._writer.run(partial(self._save_input, review, chat, has_secret=has_secret))

    def _save_approval(self, review: Review, chat: int | None, *, by_grant: bool) -> None:
        screened = review.screened
        tools = review.context.tools
        command = screened.call.command
        assert tools  # The review of a command always offers a choice of tools.
        self._approvals.log(command.word, "approved-by-grant" if by_grant else "approved")
        if not by_grant and review.can_grant:
            if review.wants_grant:
                earlier = self._approvals.prompt_grant(command.word)
                grant = grants.grant_of(screened, _binding(review), earlier, with_tools=command.server in tools.on)
                self._approvals.set_prompt_grant(command.word, grant)
            elif review.had_grant:
                self._approvals.revoke(command.word)
        if command.kind == "prompt":
            self._approvals.set_pin(command.word, pin_of(screened, review.unedited_flags), chat)

    def _save_input(self, review: Review, chat: int | None, *, has_secret: bool) -> None:
        call = review.screened.call
        # After an edit the values are not kept, since they may be what the user took out.
        if has_secret or not all(review.unedited_flags):
            self._recent_input.note_run(call.command.word, {}, chat)
            return
        typed = {
            name: value
            for name, value in call.values.items()
            if value and name not in call.suggested and is_safe_to_send(name, value)
        }
        self._recent_input.note_run(call.command.word, typed, chat)
        self._recent_input.note_line(line_for(call.command, call.values), chat)


def _binding(review: Review, also_on: Collection[str] = ()) -> str:
    """Returns a hash of all that a standing approval is bound to, besides the text.

    The tools of the servers in `also_on` count as if they were switched on.
    """
    context = review.context
    tool_digests = []
    if choice := context.tools:
        servers = sorted({*choice.on, *also_on})
        tool_digests = [tool.digest for server in servers for tool in choice.by_server.get(server, ())]
    definition = definition_of(review.screened.call.command)
    endpoint_identity = context.endpoint.identity if context.endpoint else ""
    return digest(context.server.identity, definition, endpoint_identity, *tool_digests)


def _acceptable_bindings(review: Review) -> tuple[str, str]:
    """An approval that was given with the server's tools also holds where the user has switched those off."""
    return _binding(review), _binding(review, also_on=[review.context.server.name])
