"""The three stages of a server's text: raw, screened, approved. A conversation takes only the last."""

from dataclasses import dataclass
from typing import NamedTuple

from host_app.domain.command import Call
from host_app.domain.content.finding import Finding
from host_app.domain.content.message import LeftOut, Message


@dataclass(frozen=True)
class Raw:
    """Messages as they arrived, before the filter has seen them."""

    call: Call
    messages: tuple[Message, ...]


class ScreenedMessage(NamedTuple):
    """One message after the filter."""

    message: Message
    findings: tuple[Finding, ...] = ()

    @property
    def left_out(self) -> bool:
        return isinstance(self.message.content, LeftOut)


@dataclass(frozen=True)
class Screened:
    """Messages that have been through the filter. Only `safety.screen` makes one from raw text."""

    call: Call
    parts: tuple[ScreenedMessage, ...]
    overall: tuple[Finding, ...] = ()
    """Findings about all the messages together, such as their size."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.overall, *(finding for part in self.parts for finding in part.findings))


@dataclass(frozen=True)
class Approved:
    """Messages that may be inserted into a chat. Only `session.consent.review` makes one."""

    call: Call
    messages: tuple[Message, ...]
    findings: tuple[Finding, ...]
    send: bool
    by_grant: bool = False
