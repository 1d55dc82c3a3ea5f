"""Filters imported text on its way to a model, and has it reviewed before it is first sent. It is stored unchanged."""

import asyncio
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from host_app.domain import limits
from host_app.domain.command import Call, Command
from host_app.domain.content.expansion import Raw, Screened
from host_app.domain.content.finding import Finding, findings_from_json
from host_app.domain.content.message import Message, Text
from host_app.domain.conversation import ChatEntry, Inserted, Reply, Summary, ToolCall, ToolUse, Typed, messages_of
from host_app.domain.endpoint import Endpoint
from host_app.safety.screen import screen, screen_message
from host_app.safety.text import CHANGES_ONLY, filter_text
from host_app.session.chat.chat import Chat
from host_app.session.consent.protocol import Consent
from host_app.session.consent.review import LocalOrigin, Review, ReviewContext
from host_app.store.db.history import Node
from host_app.system import picture_editing


@dataclass
class _Batch:
    """The part of an imported chat that fits into one review."""

    messages: list[Message] = field(default_factory=list)
    characters: int = 0
    findings: list[Finding] = field(default_factory=list)
    """What the filter changed in the messages."""
    completed: list[int] = field(default_factory=list)
    """The ids of the entries that are fully reviewed once this batch is approved."""

    def has_room_for(self, message: Message) -> bool:
        is_short_enough = self.characters + len(message.text) <= limits.EXPANSION_CHARACTERS
        return is_short_enough and len(self.messages) < limits.EXPANSION_MESSAGES


def filter_imported(entry: ChatEntry) -> tuple[ChatEntry, list[Finding]]:
    """Returns an imported entry as a model may get it, and what the filter changed in it."""
    findings: list[Finding] = []

    def clean_text(raw: str) -> str:
        filtered = filter_text(raw, CHANGES_ONLY)
        findings.extend(filtered.findings)
        return filtered.text

    def clean_call(raw: ToolCall) -> ToolCall:
        return ToolCall(clean_text(raw.id), clean_text(raw.name), clean_text(raw.arguments))

    def clean_messages(raw: Iterable[Message]) -> tuple[Message, ...]:
        parts = [screen_message(message, CHANGES_ONLY, turn=picture_editing.turned) for message in raw]
        findings.extend(finding for part in parts for finding in part.findings if finding.rule != "unread-media")
        return tuple(part.message for part in parts if not part.left_out)

    filtered: ChatEntry
    match entry:
        case Typed() | Summary():
            filtered = replace(entry, text=clean_text(entry.text))
        case Reply():  # The echo is dropped, because it would go to the endpoint without being reviewed.
            filtered = replace(entry, text=clean_text(entry.text), calls=tuple(map(clean_call, entry.calls)), echo={})
        case Inserted():
            filtered = replace(entry, server=clean_text(entry.server), messages=clean_messages(entry.messages))
        case ToolUse():
            filtered = replace(
                entry,
                call=clean_call(entry.call),
                server=clean_text(entry.server),
                tool=clean_text(entry.tool),
                messages=clean_messages(entry.messages),
            )
    return filtered, [finding._replace(spans=()) for finding in findings]


async def review_imported(consent: Consent, chat: Chat, endpoint: Endpoint) -> bool:
    """Returns whether the chat's whole current branch may be sent. A long conversation takes several reviews."""

    async def is_approved(origin: LocalOrigin, batch: _Batch) -> bool:
        call = Call(Command("import", origin, "", origin), {})
        screened = await asyncio.to_thread(screen, Raw(call, tuple(batch.messages)))
        if screened.parts:
            first, *rest = screened.parts
            screened = Screened(call, (first._replace(findings=(*first.findings, *batch.findings)), *rest))
        return await consent.review(Review(screened, ReviewContext(origin, endpoint, is_fixed=True))) is not None

    options = chat.options
    if options.system_is_imported and not options.system_is_reviewed:
        if not await is_approved("imported-system-prompt", _Batch([Message("user", Text(options.system))])):
            return False
        # The user may have changed the system prompt while the review was open.
        chat.set_options(replace(chat.options, system_is_reviewed=chat.options.system == options.system))
    path = chat.path
    entries = iter(chat.entries)
    if not any(node.unreviewed for node in path):
        return True
    for batch in await asyncio.to_thread(_split_into_batches, zip(path, entries, strict=True)):
        if batch.messages and not await is_approved("imported-conversation", batch):
            return False
        await chat.mark_reviewed(batch.completed)
    return True


def _split_into_batches(entries: Iterable[tuple[Node, ChatEntry]]) -> list[_Batch]:
    batches = [_Batch()]
    for node, entry in entries:
        if not node.unreviewed:
            continue
        filtered, findings = filter_imported(entry)
        findings += findings_from_json(json.loads(node.unreviewed))
        for message in _messages_to_review(filtered):
            if not batches[-1].has_room_for(message):
                batches.append(_Batch())
            batches[-1].messages.append(message)
            batches[-1].characters += len(message.text)
            batches[-1].findings += findings
            findings = []
        batches[-1].findings += findings
        batches[-1].completed.append(node.id)
    return batches


def _messages_to_review(entry: ChatEntry) -> Iterator[Message]:
    """Yields all that a model gets of the entry. A text that is too long for one review is cut into several."""
    calls = entry.calls if isinstance(entry, Reply) else ()
    proposed = (Message("assistant", Text(f"{call.id} {call.name} {call.arguments}")) for call in calls)
    max_length = limits.EXPANSION_CHARACTERS
    for message in (*messages_of(entry), *proposed):
        if len(message.text) <= max_length:
            yield message
        else:
            for start in range(0, len(message.text), max_length):
                yield Message(message.role, Text(message.text[start : start + max_length]))
