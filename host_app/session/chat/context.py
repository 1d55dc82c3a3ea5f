"""What a chat's next request holds: how many tokens, and whose text."""

from collections.abc import Sequence
from typing import Literal

from host_app.domain.content.message import estimate_tokens
from host_app.domain.conversation import Reply, Summary
from host_app.domain.tool import Sources
from host_app.session.chat.chat import Chat
from host_app.store.db.history import Node

Fullness = Literal["roomy", "nearly-full", "over"]

_NEARLY_FULL = 0.85
_ENTRIES_SEARCHED_FOR_USAGE = 8
_MIN_TOKENS_TO_DETECT_TRIMMING = 2000


def fullness(tokens: int, context: int) -> Fullness:
    """`context` is 0 if the model's size is not known."""
    if not context or tokens <= context * _NEARLY_FULL:
        return "roomy"
    return "over" if tokens > context else "nearly-full"


def seems_trimmed(*, read: int, estimated: int) -> bool:
    """Some endpoints, such as Ollama, trim a long conversation without saying so.

    An estimate can be far off, so it takes a large gap, or a smaller one beside a count that is a context's round size.
    """
    if estimated <= _MIN_TOKENS_TO_DETECT_TRIMMING or read <= 0:
        return False
    is_round = read >= 1000 and (read + 2) % 1024 <= 2
    return read < estimated * (0.85 if is_round else 0.5)


def has_measured_size(chat: Chat) -> bool:
    """Whether `context_size` rests on a count by the endpoint."""
    return any(isinstance(entry, Reply) and entry.tokens for entry in chat.entries[-_ENTRIES_SEARCHED_FOR_USAGE:])


def estimated_size(chat: Chat, tool_tokens: int) -> int:
    left_out = set(chat.options.left_out)
    in_entries = sum(node.tokens for node in chat.path if node.id not in left_out)
    return in_entries + tool_tokens + estimate_tokens(chat.options.system)


def context_size(chat: Chat, tool_tokens: int) -> int:
    """Returns the estimate, corrected by what the endpoint counted for a recent reply."""
    estimate = estimated_size(chat, tool_tokens)
    ids = chat.entries.ids
    for number in reversed(range(len(ids))[-_ENTRIES_SEARCHED_FOR_USAGE:]):
        reply = chat.entries[number]
        if not isinstance(reply, Reply) or not reply.tokens:
            continue
        own_tokens = chat.nodes[ids[number]].tokens
        # Reasoning is counted as written, and is mostly not read again.
        counted = reply.tokens_read + own_tokens if reply.reasoning and reply.tokens_read else reply.tokens
        if reply.tokens_estimated:
            estimate_then = reply.tokens_estimated + own_tokens
        else:
            in_entries = sum(node.tokens for node in chat.path[: number + 1])
            estimate_then = in_entries + tool_tokens + estimate_tokens(chat.options.system)
        if estimate >= estimate_then:
            return counted + estimate - estimate_then
        return counted * estimate // estimate_then
    return estimate


def text_sources(chat: Chat, nodes: Sequence[Node]) -> Sources:
    """Returns whose text is in `nodes`, which are the shown branch or its start.

    An entry that was left out still counts, because the replies after it may carry its words on.
    """
    servers = frozenset(node.server for node in nodes if node.server)
    sources = Sources(servers, has_files=any(node.origin for node in nodes))
    first = chat.entries[0] if nodes else None
    if isinstance(first, Summary):
        return sources | Sources(frozenset(first.servers), first.has_files)
    return sources
