"""Screens text that the user typed or pasted for secrets and hidden characters, and asks if there is a warning."""

import asyncio
from typing import Literal

from host_app.domain.command import Call, Command
from host_app.domain.content.expansion import Raw
from host_app.domain.content.finding import worst
from host_app.domain.content.message import Message, Text
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import UserError
from host_app.domain.translation import tr
from host_app.safety.screen import screen
from host_app.session.consent.protocol import Consent
from host_app.session.consent.review import Review, ReviewContext

Subject = Literal["message", "system-prompt"]


async def review_own_text(consent: Consent, endpoint: Endpoint | None, subject: Subject, text: str) -> str | None:
    """Returns the text to send, or None if the user rejects it. Text without a warning is returned unchanged."""
    call = Call(Command("message", subject, "", subject), {})
    screened = await asyncio.to_thread(screen, Raw(call, (Message("user", Text(text)),)))
    if screened.overall:
        raise UserError(tr("{problem}.", problem=screened.overall[0].message))
    if worst(screened.findings) in (None, "note"):
        return text
    approved = await consent.review(Review(screened, ReviewContext(subject, endpoint)))
    return approved.messages[0].text if approved else None
