"""The interface through which the session asks the user for consent."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from host_app.domain.content.expansion import Approved
from host_app.domain.content.finding import Finding
from host_app.domain.endpoint import Endpoint
from host_app.domain.server import ServerState
from host_app.session.consent.review import Review
from host_app.session.tools.approval_rules import Verdict
from host_app.session.tools.registry import ScreenedTool

Permission = Literal["once", "conversation", "always", "deny", "stop"]


class CallQuestion(NamedTuple):
    """What the user is shown when asked to allow a tool call."""

    chat_title: str
    server: ServerState
    tool: ScreenedTool
    arguments: str
    """All arguments as JSON, with hidden characters as escapes."""
    findings: Sequence[Finding]
    verdict: Verdict
    also_covers: Sequence[str]
    """The server's other approved tools. A standing approval extends theirs to the verdict's new sources too."""


class Consent(Protocol):
    """Asks the user questions. The window implements it with dialogs."""

    async def may_send_secret(self, server: ServerState, arguments: Sequence[str]) -> bool:
        """Asks whether arguments that seem to hold a secret may go to the server, ahead of any review."""

    def progress(self, text: str) -> None:
        """Shows how far a slow request has come."""

    async def review(self, review: Review) -> Approved | None:
        """Returns None if the user rejects it."""

    async def may_send_without(self, endpoint: Endpoint, *, images: int, audio_files: int) -> bool:
        """Asks whether to send the chat without the media that the model cannot take."""

    async def allow_call(self, question: CallQuestion) -> Permission:
        """After "deny" the model is told so and goes on. "stop" also ends its turn."""
