"""The flow of /compact: have the older part summarised, screen the summary, ask the user, and go on from it."""

import asyncio
import time

from host_app.domain.command import Call, Command
from host_app.domain.content.expansion import Raw
from host_app.domain.content.message import Message, Text
from host_app.domain.conversation import ChatEntry, Reply, Summary
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import UserError
from host_app.domain.translation import tr
from host_app.models.manager import ModelManager
from host_app.safety.screen import screen
from host_app.session.chat.build_request import as_sent
from host_app.session.chat.chat import Chat
from host_app.session.chat.context import text_sources
from host_app.session.chat.summarising import Summariser, as_transcript, first_kept
from host_app.session.chat.turn import TurnRunner
from host_app.session.consent.import_review import review_imported
from host_app.session.consent.protocol import Consent
from host_app.session.consent.review import Review, ReviewContext

_CALL = Call(Command("summary", "/compact", "", "compact"), {})
_CUT = tr("The model reached its length limit, so the summary may lack something. Add what you miss.")


class Compactor:
    """Shortens chats, and only when the user asks."""

    def __init__(self, models: ModelManager, turns: TurnRunner, consent: Consent) -> None:
        self._models = models
        self._turns = turns
        self._consent = consent

    def start(self, chat: Chat) -> None:
        """It runs as the chat's turn, so that it can be stopped like a reply."""
        chat.check_idle()
        endpoint = self._models.providers.endpoint(chat.options)
        if not endpoint:
            raise UserError(tr("Connect a model first. It writes the summary."))
        chat.run(self._compact(chat, endpoint))

    async def _compact(self, chat: Chat, endpoint: Endpoint) -> None:
        if not await review_imported(self._consent, chat, endpoint):
            return
        path = chat.path
        entries = await asyncio.to_thread(list, as_sent(path, iter(chat.entries), set(chat.options.left_out)))
        while entries and _is_empty_failure(entries[-1]):
            entries.pop()
        start = await asyncio.to_thread(first_kept, entries, endpoint.context)
        transcript = await asyncio.to_thread(as_transcript, entries[:start])
        if not transcript:
            raise UserError(tr("This chat has nothing to summarise yet."))
        summariser = Summariser(self._models, endpoint, chat.options.longest_reply, self._show_progress)
        try:
            text = await summariser.summarise(transcript)
        finally:
            self._consent.progress("")

        screened = await asyncio.to_thread(screen, Raw(_CALL, (Message("user", Text(text)),)))
        caution = _CUT if summariser.is_cut else ""
        approved = await self._consent.review(Review(screened, ReviewContext("summary", endpoint, caution=caution)))
        if not approved:
            return
        sources = text_sources(chat, path[:start])
        summary = Summary(
            text=approved.messages[0].text,
            replaces=start,
            servers=tuple(sorted(sources.servers)),
            has_files=sources.has_files,
            findings=approved.findings,
            approved_at=time.time(),
        )
        await chat.continue_from(summary, [node.id for node in path[start : len(entries)]])
        await self._turns.answer_queue(chat)

    def _show_progress(self, part: int, parts: int) -> None:
        if parts == 1:
            self._consent.progress(tr("Summarising the chat…"))
        else:
            self._consent.progress(tr("Summarising part {part} of {parts}…", part=part, parts=parts))


def _is_empty_failure(entry: ChatEntry) -> bool:
    """Such a reply, like the one that says that the chat is too long, is not carried over."""
    return isinstance(entry, Reply) and entry.ending != "complete" and not entry.text
