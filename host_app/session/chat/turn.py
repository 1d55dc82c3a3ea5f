"""The model's turn: reply, call tools, and reply again, for a bounded number of rounds."""

import asyncio
from collections import Counter
from dataclasses import replace

from host_app.domain.content.message import Message, Text
from host_app.domain.conversation import Ending, Reply, ToolUse, Typed
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import FileError, ModelError, UserError
from host_app.domain.text import digest
from host_app.domain.translation import tr_plural
from host_app.models.failures import foreseen_refusal
from host_app.models.manager import ModelManager
from host_app.models.request import Request, RequestItem
from host_app.models.stream.reply_builder import ReplyBuilder
from host_app.safety.hidden import one_line
from host_app.safety.secrets import redact
from host_app.session.chat.build_request import as_sent, ends_in_own_turn, request_items, system_prompt_of
from host_app.session.chat.chat import CONTINUE, Chat
from host_app.session.chat.context import context_size, estimated_size, has_measured_size, seems_trimmed
from host_app.session.consent.import_review import review_imported
from host_app.session.consent.protocol import Consent
from host_app.session.tools.calls import Round, ToolCaller
from host_app.session.tools.registry import ToolRegistry

ROUNDS = 20
_SAVE_INTERVAL_SECONDS = 0.5


class TurnRunner:
    """Starts the model's turns. Each runs as a task of its chat, whichever chat is on screen."""

    def __init__(self, models: ModelManager, tools: ToolRegistry, caller: ToolCaller, consent: Consent) -> None:
        self._models = models
        self._tools = tools
        self._caller = caller
        self._consent = consent

    def start(self, chat: Chat, instead_of: int | None = None, *, past_limit: bool = False) -> None:
        """Does nothing if no model is connected. The transcript then says how to connect one.

        With `past_limit`, the chat is sent even if it seems too long for the model.
        """
        chat.check_idle()
        chat.check_not_deleted()
        task = asyncio.current_task()
        if task and task.cancelling():  # The user cancelled while their message was being stored.
            return
        if endpoint := self._models.providers.endpoint(chat.options):
            chat.set_model(endpoint)
            chat.run(self._take_turns(chat, endpoint, past_limit=past_limit), instead_of)

    async def answer_queue(self, chat: Chat) -> None:
        """Sends each queued message, for as long as the replies end well. Call it from within the chat's turn."""
        # The model is looked up each time, since the user may have picked another.
        while chat.options.queued and (endpoint := self._models.providers.endpoint(chat.options)):
            await chat.say_next_queued()
            if not await self._take_turn(chat, endpoint, past_limit=False):
                return

    async def _take_turns(self, chat: Chat, endpoint: Endpoint, *, past_limit: bool) -> None:
        if await self._take_turn(chat, endpoint, past_limit=past_limit):
            await self.answer_queue(chat)

    async def _take_turn(self, chat: Chat, endpoint: Endpoint, *, past_limit: bool) -> bool:
        """Returns whether the turn ended in a complete reply."""
        if not await review_imported(self._consent, chat, endpoint):
            return False
        if chat.options.tools:
            self._tools.refresh_expired()
        earlier_uses: list[ToolUse] = []
        for _round in range(ROUNDS):
            tools = await self._tools.offered_in(chat)
            tool_tokens = sum(tool.tokens for tool in tools)
            tokens = context_size(chat, tool_tokens)
            if refusal := foreseen_refusal(endpoint, tokens=0 if past_limit else tokens, tools=len(tools)):
                await chat.append(Reply("", endpoint.label, "failed", str(refusal), obstacle=refusal.obstacle))
                return False
            items = await self._items_to_send(chat, endpoint)
            if items is None:
                return False
            options = chat.options
            definitions = [tool.sent for tool in tools]
            request = Request(system_prompt_of(options), items, definitions, options.tuning, digest(str(chat.id))[:32])
            builder = ReplyBuilder(endpoint, estimated_size(chat, tool_tokens))
            reply = await self._stream(chat, builder, request, measured=tokens if has_measured_size(chat) else 0)
            if not reply.calls:
                return reply.ending == "complete"
            earlier_uses = earlier_uses or await chat.tool_uses()
            if not await self._caller.run(Round(chat, endpoint, tools, earlier_uses), reply.calls):
                return False
        raise UserError(
            tr_plural(
                "The model has called tools for {count} round. Choose Send now to let it go on.",
                "The model has called tools for {count} rounds. Choose Send now to let it go on.",
                ROUNDS,
            )
        )

    async def _items_to_send(self, chat: Chat, endpoint: Endpoint) -> list[RequestItem] | None:
        """Returns None if the model cannot take some media, and the user will not send the chat without it."""
        entries = as_sent(chat.path, iter(chat.entries), set(chat.options.left_out))
        items, media = await asyncio.to_thread(request_items, entries, endpoint)
        unsupported = {(endpoint.identity, hash(one)) for one in media}
        if not chat.goes_without.issuperset(unsupported):
            counts = Counter(one.kind for one in media)
            if not await self._consent.may_send_without(endpoint, images=counts["image"], audio_files=counts["audio"]):
                return None
            chat.goes_without |= unsupported
        if ends_in_own_turn(items):
            await chat.append(Typed(CONTINUE, by_host=True))
            items.append(Message("user", Text(CONTINUE)))
        return items

    async def _stream(self, chat: Chat, builder: ReplyBuilder, request: Request, *, measured: int) -> Reply:
        """Streams one reply into the chat, and saves it at intervals so that a crash loses little of it.

        `measured` is the request's size according to the endpoint's earlier counts, or 0 if there are none.
        """
        await chat.append(builder.reply("streaming"))

        async def keep_saving() -> None:
            saved = builder.reply("streaming")
            while True:
                await asyncio.sleep(_SAVE_INTERVAL_SECONDS)
                latest = builder.reply("streaming")
                if latest != saved:
                    chat.update(latest)
                    saved = latest

        saving = asyncio.create_task(keep_saving())
        ending: Ending = "stopped"
        try:
            await self._models.stream(request, builder, lambda: chat.update(builder.reply("streaming"), save=False))
            ending = "failed" if builder.is_cut_short and not builder.ran_out_of_room else "complete"
        except (ModelError, FileError) as error:
            ending = "failed"
            builder.note = one_line(redact(str(error)))
            builder.obstacle = error.obstacle if isinstance(error, ModelError) else ""
        finally:
            saving.cancel()
            reply = _with_trimming_noted(builder.reply(ending), builder.endpoint.context, measured)
            chat.update(replace(reply, note="") if ending == "stopped" else reply)
        return reply


def _with_trimming_noted(reply: Reply, context: int, measured: int) -> Reply:
    """The count of a trimmed request says nothing about the chat's size, so the meter must not follow it."""
    read = reply.tokens_read
    did_not_fit = 0 < read <= context < measured and read < measured * 0.95
    if not did_not_fit and not seems_trimmed(read=read, estimated=reply.tokens_estimated):
        return reply
    note = tr_plural(
        "The endpoint read {read:,} of about {count:,} token: it may have dropped some.",
        "The endpoint read {read:,} of about {count:,} tokens: it may have dropped some.",
        measured or reply.tokens_estimated,
        read=read,
    )
    return replace(reply, note=f"{note} {reply.note}".strip(), tokens=0)
