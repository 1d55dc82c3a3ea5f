"""The main flow: get, screen, ask, insert."""

import asyncio

from host_app.commands.editing import write
from host_app.domain.command import Call
from host_app.domain.expansion import Screened
from host_app.domain.server import LIBRARY
from host_app.safety.secrets import holds_secret
from host_app.session import grants
from host_app.session.changes import compare, definition_of, digest, pin_of
from host_app.session.chat import Chat
from host_app.session.completion import may_leave
from host_app.session.consent import Consent
from host_app.session.desk import Desk
from host_app.session.review import Context, Review


async def run_command(desk: Desk, consent: Consent, call: Call, chat: Chat) -> bool:
    """Whether anything joined the conversation. Until then, nothing is written."""
    word, server = call.command.word, desk.directory.server(call.command.server)
    secrets = [a.word for a in call.command.arguments if holds_secret(a.name, call.values.get(a.name, ""))]
    if secrets and server.name != LIBRARY and not await consent.send_secret(server, secrets):
        return False

    screened = await desk.directory.expand(call, lambda step: consent.progress(f"{server.label}: {step}"))

    endpoint = chat.endpoint
    binding = digest(server.identity, definition_of(call.command), repr(endpoint))
    pin, grant = desk.approvals.pin(word), desk.approvals.grant(word)

    def prepare() -> Review:
        is_granted = grants.has_same_text(grant, screened, binding)
        return Review(screened, Context(server, endpoint, compare(pin, screened), desk.directory.expand, is_granted))

    review = await asyncio.to_thread(prepare)
    skip = grants.covers(grant, screened, binding)
    approved = review.approve(send=True, by_grant=True) if skip else await consent.review(review)
    if approved is None:
        desk.approvals.log_rejection(word)
        return False

    chat.insert(approved)

    desk.approvals.log(word, "approved by a standing approval" if skip else "approved")
    if not skip and review.wants_grant and review.can_grant:
        desk.approvals.set_grant(word, f"{word} runs without a review", grants.grant_of(screened, binding, grant))
    elif not skip and review.context.is_granted and review.can_grant:
        desk.approvals.revoke(word)
    if call.command.kind == "prompt":
        desk.approvals.set_pin(word, pin_of(screened, review.inserted_whole))
    _remember(desk, screened, is_whole=all(review.inserted_whole) and not secrets)
    return True


def _remember(desk: Desk, screened: Screened, *, is_whole: bool) -> None:
    """After an edit the values are not kept, since they may be what the user took out."""
    call = screened.call
    own = {n: v for n, v in call.values.items() if v and n not in call.suggested and may_leave(n, v)}
    desk.habits.note_run(call.command.word, own if is_whole else {})
    if is_whole:
        desk.habits.note_line(write(call.command, call.values))
