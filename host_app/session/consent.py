"""The questions that a flow puts to the user."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from host_app.domain.expansion import Approved
from host_app.domain.server import ServerState

if TYPE_CHECKING:
    from host_app.session.review import Review


class Consent(Protocol):
    async def send_secret(self, server: ServerState, arguments: Sequence[str]) -> bool:
        """Whether arguments that seem to hold a secret may go to the server, ahead of any review."""

    def progress(self, text: str) -> None:
        """Says how far a slow request has come."""

    async def review(self, review: "Review") -> Approved | None:
        """None for a rejection."""
