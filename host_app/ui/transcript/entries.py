"""What each entry of a conversation looks like, as pieces."""

import time
from collections.abc import Iterator

from host_app.domain.command import spell
from host_app.domain.conversation import Inserted, Reply, Typed
from host_app.domain.message import Media, Message, Resource
from host_app.domain.text import count, excerpt
from host_app.ui.transcript.piece import Piece, Run, gap, plain_pieces

_ENDINGS = {"stopped": "Stopped.", "interrupted": "Interrupted: Slashdesk closed before the reply ended."}


def line(*left: Run, right: tuple[Run, ...] = (), box: str = "") -> Piece:
    return Piece("line", box=box, left=left, right=right)


def typed_pieces(entry: Typed) -> list[Piece]:
    head = line(Run("Added by Slashdesk" if entry.by_host else "You"), right=(Run("Copy", action="copy"),), box="own")
    return [gap(9, "own"), head, gap(2, "own"), *plain_pieces(entry.text, "own", "text"), gap(9, "own"), gap(14)]


def inserted_pieces(entry: Inserted, is_open: bool) -> list[Piece]:
    when = time.localtime(entry.approved_at)
    day = "" if when[:3] == time.localtime()[:3] else f"{when.tm_mday} {time.strftime('%b', when)} "
    how = "standing approval" if entry.by_grant else "approved"
    facts = [count(len(entry.messages), "message"), f"{how} {day}{time.strftime('%H:%M', when)}"]
    facts += [count(len(entry.findings), "finding")] if entry.findings else []
    links = (
        Run("Hide" if is_open else "Show", action="fold"),
        Run("Copy", action="copy"),
        Run("Run again", action="again"),
    )
    pieces = [gap(10, "card"), line(Run(excerpt(entry.word, 52), "command"), right=links, box="card"), gap(4, "card")]
    arguments = (Run(f" {spell(name)}: {excerpt(value, 32)} ", "chip") for name, value in entry.arguments.items())
    pieces.append(line(*arguments, Run(" · ".join(facts)), box="card"))
    if is_open:
        pieces += (line(Run(f"{f.severity.capitalize()}: {f.message}", "warning"), box="card") for f in entry.findings)
        for message in entry.messages:
            pieces += message_pieces(message, "card")
    elif preview := next((message.text for message in entry.messages if message.text.strip()), ""):
        pieces += (gap(4, "card"), Piece("text", excerpt(preview, 88), "card", "muted"))
    return [*pieces, gap(10, "card"), gap(14)]


def message_pieces(message: Message, box: str) -> Iterator[Piece]:
    content = message.content
    about = f" · data from {content.uri}" if isinstance(content, Resource) else ""
    yield Piece("gap", box=box, style="rule", height=15)
    yield line(Run(("As you" if message.role == "user" else "As the assistant") + about), box=box)
    if isinstance(content, Media) and content.kind == "image":
        yield Piece("image", box=box, data=content.data)
    elif isinstance(content, Media):
        yield Piece("text", f"Audio: {content.mime}, {len(content.data):,} bytes", box, "muted")
    yield from plain_pieces(message.text, box, "mono")


def reply_ending(reply: Reply, is_last: bool) -> list[Piece]:
    if reply.ending == "streaming":
        return [line(Run(f"{reply.model} is {'writing' if reply.text else 'reading'}… Esc stops it.")), gap(14)]
    retry = (Run("Retry", "link", "retry"),) if is_last and reply.ending != "complete" else ()
    pieces = (
        [gap(9, "error"), *plain_pieces(reply.error, "error", "warning"), gap(9, "error"), gap(6)]
        if reply.error
        else []
    )
    status = _ENDINGS.get(reply.ending, "" if reply.text or reply.error else "The model sent an empty reply.")
    copy = (Run("Copy", action="copy"),) if reply.text else ()
    return [*pieces, line(Run(f"{reply.model} · {status}" if status else reply.model), *copy, *retry), gap(18)]


NO_MODEL = [
    gap(10, "code"),
    Piece(
        "text",
        "No model is connected, so nothing was sent. Copy the text to use it elsewhere, or connect one.",
        "code",
        "text",
    ),
    gap(3, "code"),
    line(Run("Connect a model", "link", "connect"), box="code"),
    gap(10, "code"),
]
UNANSWERED = [line(Run("Not sent yet. It goes with your next message."), Run("Send now", "link", "retry"))]
