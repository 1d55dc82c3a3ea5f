"""The state of one review: what the user may change before approving. Only this module creates an `Approved`."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from host_app.domain.command import Call, Command, word_for
from host_app.domain.content.expansion import Approved, Raw, Screened, ScreenedMessage
from host_app.domain.content.finding import Finding, Span
from host_app.domain.content.message import Link, Message, Resource, Text, estimate_tokens
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import ServerError
from host_app.domain.event import Event
from host_app.domain.server import ServerState
from host_app.domain.translation import tr
from host_app.safety.screen import over_limit, profile_of, screen
from host_app.safety.seams import screen_seams
from host_app.safety.secrets import redact
from host_app.safety.slots import as_filtered, find_slots
from host_app.session.consent import grants
from host_app.session.consent.prompt_diff import PromptDiff
from host_app.session.tools.registry import ToolChoice

LocalOrigin = Literal["message", "system-prompt", "file", "imported-system-prompt", "imported-conversation", "summary"]
"""The kinds of reviewed content that do not come from a server."""
_Change = Callable[[ScreenedMessage], ScreenedMessage | None]
"""Returns a message changed and screened again, or None if it is the same. It runs on a thread."""

# These rules report what the filter has already removed, so screening a redacted text would not find it again.
_RULES_KEPT_AFTER_REDACTING = ("hidden-text", "hidden-characters", "control-token")


class ReviewContext(NamedTuple):
    """Where the reviewed content comes from, where it goes, and what the review offers."""

    origin: ServerState | LocalOrigin
    endpoint: Endpoint | None
    fetch: Callable[[Call], Awaitable[Screened]] | None = None
    """Reads a linked resource from the server. Without it, links cannot be fetched."""
    tools: ToolChoice | None = None
    changes: PromptDiff = PromptDiff()
    opens_chat: bool = False
    """Whether the content would be the first in its chat."""
    is_fixed: bool = False
    """If true, the user approves all or nothing: no message can be edited or left out."""
    tokens_in_chat: int = 0
    """The size of the context that the content would join, without the tools in `tools`."""
    caution: str = ""
    """Something that the user should know about the content, other than the filter's findings."""

    @property
    def server(self) -> ServerState:
        """The origin of a prompt, a resource or a tool's result. Other content has no server."""
        assert isinstance(self.origin, ServerState)
        return self.origin


@dataclass(eq=False)
class ReviewItem:
    """One message in a review, and what the user has done to it."""

    part: ScreenedMessage
    number: int | None
    """Its index in the server's answer, or None if it was fetched during the review."""
    included: bool = True
    edited: bool = False

    @property
    def is_editable(self) -> bool:
        return isinstance(self.part.message.content, Text | Resource)


class Review:
    """Holds screened messages while the user edits them, leaves some out and acknowledges their warnings."""

    def __init__(self, screened: Screened, context: ReviewContext) -> None:
        self.changed: Event[[]] = Event()
        self.screened = screened
        self.context = context
        self.items = [
            ReviewItem(part, number, included=not part.left_out) for number, part in enumerate(screened.parts)
        ]
        self.had_grant = False
        """Whether a standing approval for this same text existed when the review began."""
        self.wants_grant = False
        self._acknowledged: set[Finding] = set()
        self._unscreened_edits: set[asyncio.Task[None]] = set()
        self._edit_order = asyncio.Lock()
        self._may_grant = grants.may_grant(screened)
        call = screened.call
        self._typed_values = as_filtered(
            {name: value for name, value in call.values.items() if name not in call.suggested}
        )

    @property
    def messages(self) -> tuple[Message, ...]:
        return tuple(item.part.message for item in self.items if item.included)

    @property
    def blockers(self) -> list[Finding]:
        """The findings about the content as a whole. Acknowledging them does not allow approval."""
        blockers = list(self.screened.overall)
        if too_large := over_limit(self.messages, profile_of(self.screened.call)):
            blockers.append(too_large)
        return blockers

    @property
    def findings(self) -> list[Finding]:
        """The findings of the included messages, and of those that the filter left out."""
        counted = (item.part for item in self.items if item.included or item.part.left_out)
        return [finding for part in counted for finding in part.findings]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity != "note"]

    @property
    def is_acknowledged(self) -> bool:
        """A warning that comes later, from an edit or a fetch, has to be acknowledged too."""
        return self._acknowledged.issuperset(finding._replace(spans=()) for finding in self.warnings)

    @property
    def tokens_after(self) -> int:
        """About how large the chat's context would be with this content."""
        tools = self.context.tools.offered() if self.context.tools else []
        in_messages = sum(estimate_tokens(message.text) for message in self.messages)
        return self.context.tokens_in_chat + in_messages + sum(tool.tokens for tool in tools)

    @property
    def is_screening(self) -> bool:
        """Whether an edit or a redaction has yet to pass the filter. Until then its message holds the old text."""
        return bool(self._unscreened_edits)

    @property
    def can_approve(self) -> bool:
        return not self.is_screening and bool(self.messages) and not self.blockers and self.is_acknowledged

    @property
    def can_grant(self) -> bool:
        return self._may_grant and all(self.unedited_flags) and len(self.items) == len(self.screened.parts)

    @property
    def unedited_flags(self) -> list[bool]:
        """For each of the original messages, whether it is included and unedited."""
        return [item.included and not item.edited for item in self.items if item.number is not None]

    @property
    def has_own_words(self) -> bool:
        return any(
            value in item.part.message.text for item in self.items for value in self._typed_values.values() if value
        )

    def own_words(self, item: ReviewItem) -> list[Span]:
        """Returns the places in the message that hold values which the user typed."""
        return [(slot.start, slot.end) for slot in find_slots(item.part.message.text, self._typed_values)]

    def acknowledge(self, has_read: bool) -> None:
        self._acknowledged = {finding._replace(spans=()) for finding in self.warnings} if has_read else set()
        self.changed.emit()

    def include(self, item: ReviewItem, included: bool) -> None:
        item.included = included and not item.part.left_out
        self._screen_seams()
        self.changed.emit()

    def edit(self, item: ReviewItem, text: str) -> asyncio.Task[None]:
        """Starts screening the new text. If it is over a limit, the task raises and the message stays as it was."""
        return self._start_edit(item, lambda part: _edited(self.screened.call, part, text))

    def redact(self, item: ReviewItem) -> asyncio.Task[None]:
        return self._start_edit(item, lambda part: _redacted(self.screened.call, part))

    def _start_edit(self, item: ReviewItem, change: _Change) -> asyncio.Task[None]:
        """This is no coroutine, because approval has to be impossible from the call on, before the task first runs."""
        task = asyncio.create_task(self._apply(item, change))
        self._unscreened_edits.add(task)
        task.add_done_callback(self._finish_edit)
        self.changed.emit()
        return task

    async def _apply(self, item: ReviewItem, change: _Change) -> None:
        async with self._edit_order:
            if part := await asyncio.to_thread(change, item.part):
                item.part = part
                item.edited = True
                self._screen_seams()

    def _finish_edit(self, task: asyncio.Task[None]) -> None:
        self._unscreened_edits.remove(task)
        self.changed.emit()

    def _screen_seams(self) -> None:
        """Screens the joins between messages again, because a change can put different texts next to each other."""
        included = [item for item in self.items if item.included]
        for item, part in zip(included, screen_seams([item.part for item in included]), strict=True):
            if part != item.part:
                item.edited = item.edited or part.message != item.part.message
                item.part = part

    async def fetch(self, item: ReviewItem) -> list[ReviewItem]:
        """Reads a link through its own server. The result takes its place, to be reviewed like the rest."""
        link = item.part.message.content
        server = self.context.server.name
        assert isinstance(link, Link)
        assert self.context.fetch
        command = Command("resource", word_for("resource", server, link.uri), server, link.uri)
        fetched = await self.context.fetch(Call(command, {}))
        _raise_if_blocked(fetched)
        added = [ReviewItem(part, None, included=not part.left_out) for part in fetched.parts]
        position = self.items.index(item) + 1
        self.items[position:position] = added
        self.include(item, included=False)
        return added

    def approve(self, *, send: bool, by_grant: bool = False) -> Approved:
        if not self.can_approve:
            raise ValueError("this review cannot be approved")
        findings = tuple(finding._replace(spans=()) for finding in self.findings)
        call = self.screened.call
        messages = self.messages
        if not all(self.unedited_flags):  # A value that the user took out of the text is not stored beside it either.
            values = as_filtered(call.values)
            kept = {name for name, value in values.items() if any(value in message.text for message in messages)}
            call = call._replace(values={name: value for name, value in call.values.items() if name in kept})
        return Approved(call, messages, findings, send, by_grant)


def _edited(call: Call, part: ScreenedMessage, text: str) -> ScreenedMessage | None:
    content = part.message.content
    assert isinstance(content, Text | Resource)
    return _with_content(call, part, replace(content, text=text), kept_findings=())


def _redacted(call: Call, part: ScreenedMessage) -> ScreenedMessage | None:
    content = part.message.content
    assert isinstance(content, Text | Resource)
    spans = [span for finding in part.findings if finding.rule == "secret" for span in finding.spans]
    content = replace(content, text=redact(content.text, spans))
    if isinstance(content, Resource):
        content = replace(content, uri=redact(content.uri))
    kept = tuple(finding._replace(spans=()) for finding in part.findings if finding.rule in _RULES_KEPT_AFTER_REDACTING)
    return _with_content(call, part, content, kept)


def _with_content(
    call: Call, part: ScreenedMessage, content: Text | Resource, kept_findings: tuple[Finding, ...]
) -> ScreenedMessage | None:
    if content == part.message.content:
        return None
    screened = screen(Raw(call, (Message(part.message.role, content),)))
    _raise_if_blocked(screened)
    (changed,) = screened.parts
    return ScreenedMessage(changed.message, kept_findings + changed.findings)


def _raise_if_blocked(screened: Screened) -> None:
    if screened.overall:
        raise ServerError(tr("{problem}.", problem=screened.overall[0].message))
