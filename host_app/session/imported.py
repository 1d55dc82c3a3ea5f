"""Imported text is reviewed before it is first sent."""

import asyncio
import json
from collections.abc import Iterable, Iterator

from host_app.domain import limits
from host_app.domain.command import Call, Command
from host_app.domain.conversation import Entry, Reply, messages_of
from host_app.domain.endpoint import Endpoint
from host_app.domain.expansion import Raw, Screened
from host_app.domain.finding import Finding
from host_app.domain.message import Message, Text
from host_app.domain.server import ServerState
from host_app.safety.screen import screen
from host_app.session.chat import Chat
from host_app.session.consent import Consent
from host_app.session.review import Context, Review
from host_app.store.history import Node

_SOURCE = ServerState("an import", source="a file")


async def review_imported(consent: Consent, chat: Chat, endpoint: Endpoint) -> bool:
    """Whether all of the branch may be sent. A long conversation takes several reviews."""

    async def agreed(what: str, messages: list[Message], earlier: Iterable[Finding]) -> bool:
        screened = await asyncio.to_thread(screen, Raw(Call(Command("import", what, "", what), {}), tuple(messages)))
        if screened.parts:
            first, *rest = screened.parts
            first = first._replace(findings=(*first.findings, *earlier))
            screened = Screened(screened.call, (first, *rest))
        return await consent.review(Review(screened, Context(_SOURCE, endpoint, is_fixed=True))) is not None

    if chat.options.system_is_imported:
        if not await agreed("the imported system prompt", [Message("user", Text(chat.options.system))], ()):
            return False
        chat.choose(system_is_imported=False)
    path, entries = chat.path, iter(chat.entries)
    if not any(node.unreviewed for node in path):
        return True
    for nodes, messages in await asyncio.to_thread(lambda: list(_batches(zip(path, entries, strict=True)))):
        earlier = (Finding(**finding) for node in nodes for finding in json.loads(node.unreviewed or "[]"))
        if messages and not await agreed("the imported conversation", messages, earlier):
            return False
        chat.mark_reviewed([node.id for node in nodes])
    return True


def _batches(entries: Iterable[tuple[Node, Entry]]) -> Iterator[tuple[list[Node], list[Message]]]:
    nodes: list[Node] = []
    messages: list[Message] = []
    size = 0
    for node, entry in entries:
        if not node.unreviewed:
            continue
        calls = entry.calls if isinstance(entry, Reply) else ()
        more = [
            *messages_of(entry),
            *(Message("assistant", Text(f"{call.id} {call.name} {call.arguments}")) for call in calls),
        ]
        added = sum(len(message.text) for message in more)
        if nodes and (
            len(messages) + len(more) > limits.EXPANSION_MESSAGES or size + added > limits.EXPANSION_CHARACTERS
        ):
            yield nodes, messages
            nodes, messages, size = [], [], 0
        nodes.append(node)
        messages += more
        size += added
    yield nodes, messages
