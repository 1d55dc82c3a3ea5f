"""The rules for a prompt's standing approval (grant), which skips the review while nothing approved has changed."""

from host_app.domain.approval import GrantedMessage, PromptGrant
from host_app.domain.command import Call
from host_app.domain.content.expansion import Screened
from host_app.domain.content.finding import worst
from host_app.domain.text import digest
from host_app.safety.slots import as_filtered, fill, is_ambiguous, template_of
from host_app.session.consent.prompt_diff import argument_names, frame_of, text_of


def has_no_warnings(screened: Screened) -> bool:
    """A message that the filter left out counts as a warning."""
    return worst(screened.findings) in (None, "note") and not any(part.left_out for part in screened.parts)


def may_grant(screened: Screened) -> bool:
    """Only a prompt without warnings qualifies, and only if the user's values can be told from the server's text."""
    if screened.call.command.kind != "prompt" or not has_no_warnings(screened):
        return False
    values = as_filtered(screened.call.values)
    return not is_ambiguous([template_of(text_of(part), values) for part in screened.parts], values)


def grant_of(screened: Screened, binding: str, earlier: PromptGrant | None, *, with_tools: bool) -> PromptGrant:
    """The new grant keeps the reviewed suggestions of the `earlier` one, if both have the same binding."""
    values = as_filtered(screened.call.values)
    messages = tuple(GrantedMessage(frame_of(part), template_of(text_of(part), values)) for part in screened.parts)
    suggested = _unseen_suggestions(screened.call)
    if earlier and earlier.binding == binding:
        suggested |= earlier.suggested
    return PromptGrant(binding, messages, suggested, with_tools)


def has_same_text(grant: PromptGrant | None, screened: Screened, binding: str) -> bool:
    """Returns whether the binding matches, and the messages are the granted ones with the present values filled in."""
    if not grant or grant.binding != binding:
        return False
    values = as_filtered(screened.call.values)
    if not all(name in values for message in grant.messages for name in argument_names(message.template)):
        return False
    expected = [(message.frame, fill(message.template, values)) for message in grant.messages]
    return expected == [(frame_of(part), text_of(part)) for part in screened.parts]


def covers(grant: PromptGrant | None, screened: Screened, binding: str) -> bool:
    """Returns whether the grant lets this run of the prompt skip its review."""
    if not grant or not has_no_warnings(screened) or not has_same_text(grant, screened, binding):
        return False
    return _unseen_suggestions(screened.call) <= grant.suggested


def _unseen_suggestions(call: Call) -> frozenset[str]:
    """Returns hashes of the values that the server suggested and that the user may not have read in full."""
    return frozenset(digest(name, call.values[name]) for name in call.unseen)
