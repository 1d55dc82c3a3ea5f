"""Builds the pieces that show each kind of entry: its labels, its buttons and its text."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import NamedTuple

from host_app.domain.command import typable
from host_app.domain.content.finding import Finding, severity_label
from host_app.domain.content.message import Media, Message, Resource
from host_app.domain.conversation import Inserted, Outcome, Reply, Summary, ToolUse, Typed
from host_app.domain.errors import Obstacle
from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_plural
from host_app.session.tools.outcomes import OUTCOME_LABELS
from host_app.ui.dates import format_timestamp
from host_app.ui.transcript.pieces.own_text import own_text_pieces
from host_app.ui.transcript.pieces.piece import Action, Piece, Run, divider, gap, line, plain_pieces
from host_app.ui.transcript.styles import StyleName

_MAX_FINDINGS = 100
_MAX_PREVIEW_IMAGES = 3
_ARGUMENTS_BESIDE_COMMAND = 46
"""A command and its arguments share a line if they have at most this many characters."""
_OUTCOME_ICONS: dict[Outcome, tuple[str, StyleName]] = {
    "waiting": ("circle-question-mark", "link"),
    "running": ("loader-circle", "link"),
    "done": ("check", "good"),
    "failed": ("x", "danger"),
    "unfit": ("x", "danger"),
}
_MIN_THINKING_SECONDS = 2
_WAYS_ON: dict[Obstacle, tuple[Run, ...]] = {
    "too-long": (
        Run(tr("Compact the chat"), "link", Action.COMPACT),
        Run(tr("Send anyway"), "link", Action.SEND_ANYWAY),
    ),
    "too-many-tools": (
        Run(tr("Choose tools…"), "link", Action.CHOOSE_TOOLS),
        Run(tr("Send without tools"), "link", Action.SEND_WITHOUT_TOOLS),
    ),
    "no-tools": (Run(tr("Send without tools"), "link", Action.SEND_WITHOUT_TOOLS),),
    "tuning": (Run(tr("Reset them and send"), "link", Action.SEND_WITHOUT_TUNING),),
}

NO_MODEL = [
    gap(10, "code"),
    Piece(
        "text",
        tr("No model is connected, so nothing was sent. Copy the text to use it elsewhere, or connect one."),
        box="code",
        style="text",
    ),
    gap(3, "code"),
    line(Run(tr("Connect a model"), "link", Action.CONNECT_MODEL), box="code"),
    gap(10, "code"),
]
"""These pieces end a chat whose last entry has no reply, if no model is connected."""
NOT_SENT = [line(Run(tr("Not sent yet. It goes with your next message.")), Run(tr("Send now"), "link", Action.SEND))]
"""These pieces end a chat whose last entry has no reply, if a model is connected."""


class EntryState(NamedTuple):
    """What an entry's pieces depend on, besides the entry."""

    version: int
    """Which version of an edited or regenerated entry is shown, counting from 1."""
    versions: int
    is_unfolded: bool
    is_left_out: bool
    is_last: bool


def typed_pieces(entry: Typed, state: EntryState) -> list[Piece]:
    text = list(own_text_pieces(entry.text))
    if len(text) == 1:
        text = [text[0]._replace(is_whole_message=True)]
    if entry.by_host:
        spoken = Run(tr("Slashdesk added:"))
        runs = [Run(tr("Added by Slashdesk"))]
    else:
        spoken = Run(tr("You said:"))
        runs = [_button("pencil", tr("Edit"), Action.EDIT), _button("copy", tr("Copy message"), Action.COPY)]
    footer = line(right=(*runs, _context_button(state), *_state_runs(state)))
    return [gap(10, "own")._replace(left=(spoken,)), *text, gap(7, "own"), gap(3), footer, gap(4)]


def summary_pieces(summary: Summary, state: EntryState) -> list[Piece]:
    title = tr_plural("Summary of {count:,} earlier message", "Summary of {count:,} earlier messages", summary.replaces)
    buttons = (_button("copy", tr("Copy message"), Action.COPY), _context_button(state), _fold_button(state))
    header = line(Run("", icon="list-collapse"), Run(title, "strong"), *_state_runs(state), right=buttons, box="card")
    pieces = [gap(8, "card"), header, gap(3, "card")]
    if state.is_unfolded:
        pieces += _finding_pieces(summary.findings)
        pieces += plain_pieces(summary.text, "card", "text")
    else:
        pieces.append(Piece("text", excerpt(summary.text, 88), box="card", style="muted"))
    return [*pieces, gap(8, "card"), gap(14)]


def tool_pieces(use: ToolUse, state: EntryState) -> list[Piece]:
    name = excerpt(f"{typable(use.server)}:{use.tool}" if use.server else use.tool, 48)
    icon, style = _OUTCOME_ICONS.get(use.outcome, ("triangle-alert", "warning"))
    runs = [Run("", style, icon=icon), Run(name, "mono"), Run(OUTCOME_LABELS[use.outcome]), *_state_runs(state)]
    buttons = (_context_button(state), _fold_button(state)) if use.messages else (_fold_button(state),)
    pieces = [line(*runs, right=buttons)]
    pieces += plain_pieces(use.note, "thought", "small" if use.outcome == "running" else "warning")
    if state.is_unfolded:
        pieces += (gap(4), gap(9, "card"), line(Run(tr("Arguments")), box="card"), gap(3, "card"))
        pieces += plain_pieces(use.call.arguments, "card", "mono")
        pieces += _finding_pieces(use.findings)
        for message in use.messages:
            pieces += _message_pieces(message, tr("Result"))
        pieces += (gap(9, "card"), gap(4))
    return [*pieces, gap(6)]


def inserted_pieces(entry: Inserted, state: EntryState) -> list[Piece]:
    is_prompt = bool(entry.server) and entry.word.startswith("/")
    title = [
        Run("", "link", icon="square-slash" if is_prompt else "file-text"),
        Run(excerpt(entry.word, 44), "command"),
    ]
    chips = [Run(f"\xa0{typable(name)}: {excerpt(value, 32)}\xa0", "chip") for name, value in entry.arguments.items()]
    details = [*_finding_count(entry), *_state_runs(state)]
    if sum(len(run.text) for run in (*title, *chips)) <= _ARGUMENTS_BESIDE_COMMAND:
        title += chips
    else:
        details = chips + details
    buttons = [_button("copy", tr("Copy message"), Action.COPY)]
    if entry.server:
        buttons.append(_button("play", tr("Run again"), Action.RUN_AGAIN))
    buttons += (_context_button(state), Run(_approval_text(entry)), _fold_button(state))
    pieces = [gap(8, "card"), line(*title, right=tuple(buttons), box="card")]
    if details:
        pieces += (gap(3, "card"), line(*details, box="card"), gap(2, "card"))
    if state.is_unfolded:
        pieces += _finding_pieces(entry.findings)
        for message in entry.messages:
            pieces += _message_pieces(
                message, tr("User message") if message.role == "user" else tr("Assistant message")
            )
    else:
        pieces += _preview_pieces(entry.messages)
    pieces.append(gap(8, "card"))
    if is_prompt:
        pieces = [piece._replace(box="prompt") for piece in pieces]
    return [*pieces, gap(16)]


def reasoning_pieces(reply: Reply, state: EntryState) -> list[Piece]:
    if not reply.reasoning:
        return []
    if reply.ending == "streaming" and not reply.text:
        title = tr("Thinking…")
    elif reply.thinking_seconds:
        title = tr("Thought for {seconds:,} s", seconds=reply.thinking_seconds)
    else:
        title = tr("Thought process")
    buttons = _step_buttons(reply, state) if _is_step(reply, state) and not reply.text else ()
    pieces = [line(Run("", icon="brain"), Run(title, "muted", Action.FOLD), _fold_button(state), right=buttons)]
    if state.is_unfolded:
        pieces += (gap(4), *plain_pieces(reply.reasoning, "thought", "muted"), gap(4))
    return [*pieces, gap(6)]


def reply_footer_pieces(reply: Reply, state: EntryState) -> list[Piece]:
    """Returns what follows a reply's text: its progress while it streams, and later its note, buttons and model."""
    if reply.ending == "streaming":
        return [line(Run(reply.note or _reply_progress(reply))), gap(14)]
    pieces: list[Piece] = []
    if reply.note:
        pieces += (gap(9, "error"), *plain_pieces(reply.note, "error", "warning"))
        if state.is_last and (ways_on := _WAYS_ON.get(reply.obstacle)):
            pieces += (gap(4, "error"), line(*ways_on, box="error"))
        pieces += (gap(9, "error"), gap(6))
    if _is_step(reply, state):
        needs_line = reply.text or (state.is_left_out and not reply.reasoning)
        return [*pieces, line(right=_step_buttons(reply, state))] if needs_line else [*pieces, gap(1)]
    runs = [_button("copy", tr("Copy message"), Action.COPY)] if reply.text else []
    if reply.ending == "complete":
        runs.append(_button("refresh-cw", tr("Regenerate"), Action.REGENERATE))
    else:
        runs.insert(0, Run(tr("Retry"), "link", Action.REGENERATE))
    runs.append(_button("shuffle", tr("Try another model"), Action.REGENERATE_WITH))
    if reply.text or reply.calls:
        runs.append(_context_button(state))
    if state.is_last:
        runs = [run._replace(shows_on_hover=False) for run in runs]
    if status := _reply_status(reply):
        pieces += (line(Run(status)), gap(3))
    return [*pieces, line(*_state_runs(state), *runs, right=(Run(_reply_facts(reply)),)), gap(16)]


def _is_step(reply: Reply, state: EntryState) -> bool:
    """A reply that calls tools is only a step of its turn, and has no footer of its own unless it has versions."""
    return bool(reply.calls) and state.versions == 1 and reply.ending != "streaming"


def _step_buttons(reply: Reply, state: EntryState) -> tuple[Run, ...]:
    return (*_state_runs(state), Run(_reply_facts(reply), icon="info", shows_on_hover=True), _context_button(state))


def _reply_facts(reply: Reply) -> str:
    model = excerpt(reply.model, 40)
    if not reply.tokens_read:
        return model
    return tr(
        "{model} · Tokens: {read:,} in, {cached:,} cached, {written:,} out",
        model=model,
        read=reply.tokens_read,
        cached=reply.tokens_cached,
        written=reply.tokens_written,
    )


def _reply_progress(reply: Reply) -> str:
    if reply.text:
        return tr("{model} is writing…", model=reply.model)
    # Many models send nothing at all while they think, so the clock shows that the request is alive.
    if reply.thinking_seconds >= _MIN_THINKING_SECONDS:
        return tr("{model} has been thinking for {seconds:,} s…", model=reply.model, seconds=reply.thinking_seconds)
    return tr("{model} is reading…", model=reply.model)


def _reply_status(reply: Reply) -> str:
    """Returns an empty text for a reply that needs no remark."""
    if reply.ending == "stopped":
        return tr("Stopped")
    if reply.ending == "interrupted":
        return tr("Interrupted: Slashdesk closed before the reply ended")
    if not (reply.text or reply.note or reply.calls):
        return tr("The model sent an empty reply")
    return ""


def _approval_text(entry: Inserted) -> str:
    time = format_timestamp(entry.approved_at, date.today())
    return tr("Auto-approved {time}", time=time) if entry.by_grant else tr("Approved {time}", time=time)


def _finding_count(entry: Inserted) -> list[Run]:
    if not entry.findings:
        return []
    count = tr_plural("{count:,} finding", "{count:,} findings", len(entry.findings))
    return [Run("", "warning", icon="triangle-alert"), Run(count)]


def _preview_pieces(messages: Sequence[Message]) -> Iterator[Piece]:
    """Yields what a folded card shows: the start of its first text, and its first images."""
    text = next((message.text for message in messages if message.text.strip()), "")
    if text:
        yield gap(2, "card")
        yield Piece("text", excerpt(text, 88), box="card", style="muted")
    contents = (message.content for message in messages)
    images = (content for content in contents if isinstance(content, Media) and content.kind == "image")
    for image in islice(images, _MAX_PREVIEW_IMAGES):
        yield gap(6, "card")
        yield Piece("image", box="card", data=image.data)


def _message_pieces(message: Message, title: str) -> Iterator[Piece]:
    content = message.content
    labels = [title]
    if isinstance(content, Resource):
        labels.append(tr("data from {uri}", uri=content.uri))
    yield divider("card")
    yield line(Run(" · ".join(labels)), box="card")
    yield gap(3, "card")
    if isinstance(content, Media) and content.kind == "image":
        yield Piece("image", box="card", data=content.data)
    elif isinstance(content, Media):
        description = tr_plural(
            "Audio: {mime}, {count:,} byte", "Audio: {mime}, {count:,} bytes", len(content.data), mime=content.mime
        )
        yield Piece("text", description, box="card", style="muted")
    yield from plain_pieces(message.text, "card", "mono")


def _finding_pieces(findings: Sequence[Finding]) -> Iterator[Piece]:
    for finding in findings[:_MAX_FINDINGS]:
        text = tr("{severity}: {message}", severity=severity_label(finding.severity), message=finding.message)
        yield line(Run(text, "warning"), box="card")


def _state_runs(state: EntryState) -> tuple[Run, ...]:
    """Says whether the entry is left out, and offers its other versions."""
    left_out = (Run(tr("Excluded from the context"), "warning"),) if state.is_left_out else ()
    if state.versions <= 1:
        return left_out
    return (
        *left_out,
        _version_button("chevron-left", tr("Previous version"), -1, is_enabled=state.version > 1),
        Run(tr("{current} of {total}", current=state.version, total=state.versions)),
        _version_button("chevron-right", tr("Next version"), 1, is_enabled=state.version < state.versions),
    )


def _button(icon: str, name: str, action: Action) -> Run:
    return Run(name, action=action, icon=icon, shows_on_hover=True)


def _version_button(icon: str, name: str, step: int, *, is_enabled: bool) -> Run:
    if not is_enabled:
        return Run("", "disabled", icon=icon)
    return Run(name, action=Action.SWITCH_VERSION, argument=step, icon=icon)


def _context_button(state: EntryState) -> Run:
    if state.is_left_out:
        return Run(tr("Include in the context"), "link", Action.PUT_BACK, icon="eye")
    return _button("eye-off", tr("Exclude from the context"), Action.LEAVE_OUT)


def _fold_button(state: EntryState) -> Run:
    if state.is_unfolded:
        return Run(tr("Hide details"), action=Action.FOLD, icon="chevron-up")
    return Run(tr("Show details"), action=Action.FOLD, icon="chevron-down")
