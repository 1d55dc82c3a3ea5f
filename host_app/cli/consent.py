"""Asks the session's questions on the terminal."""

from collections.abc import Mapping, Sequence

from host_app.cli.confirm import YES_NO_HINT, ask_in_thread, is_yes
from host_app.cli.output import print_error
from host_app.cli.review_text import call_text, review_text, tool_definitions_text
from host_app.domain.content.expansion import Approved
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import UserError
from host_app.domain.server import ServerState
from host_app.domain.translation import tr
from host_app.safety.hidden import one_line
from host_app.session.completion.completer import describe_secrets
from host_app.session.consent import grants, wording
from host_app.session.consent.protocol import CallQuestion, Permission
from host_app.session.consent.question_wording import describe_unsupported_media
from host_app.session.consent.review import Review

# The letters of the answers are the same in every language.
_PERMISSIONS: Mapping[str, Permission] = {"y": "once", "yes": "once", "c": "conversation", "a": "always", "s": "stop"}


class TerminalConsent:
    """Implements the `Consent` protocol for `slashdesk run`. With no terminal to ask on, a question raises."""

    def __init__(self, *, approves_clean_prompts: bool) -> None:
        self._approves_clean_prompts = approves_clean_prompts

    async def may_send_secret(self, server: ServerState, arguments: Sequence[str]) -> bool:
        question = tr("Send it to {server} ({source})?", server=server.label, source=server.source)
        return await _confirm(describe_secrets(arguments), question)

    def progress(self, text: str) -> None:
        if text:
            print_error(one_line(text))

    async def may_send_without(self, endpoint: Endpoint, *, images: int, audio_files: int) -> bool:
        return await _confirm(describe_unsupported_media(endpoint.label, images, audio_files), tr("Send the rest?"))

    async def review(self, review: Review) -> Approved | None:
        is_prompt = review.screened.call.command.kind == "prompt"
        if review.blockers or not review.messages:
            print_error(review_text(review))
            return None
        is_clean_prompt = is_prompt and grants.has_no_warnings(review.screened)
        if is_clean_prompt and self._approves_clean_prompts:
            return review.approve(send=True)
        shown = review_text(review)
        while True:
            choices = _review_choices(review)
            answer = await ask_in_thread(f"{shown}\n{_review_question(review, choices)}")
            if answer is None:
                raise UserError(_explain_unasked(review, is_clean_prompt=is_clean_prompt))
            tools = review.context.tools
            if tools and answer == "t" and answer in choices:
                shown = tool_definitions_text(tools)
            elif tools and answer == "o" and answer in choices:
                tools.on.clear()
                shown = tr("No tools will be offered.")
            elif review.warnings and answer == "y":
                shown = tr("There are warnings, so one letter is not enough.")
            elif answer == "yes" or answer in choices.keys() & {"y", "a"}:
                review.acknowledge(has_read=True)
                review.wants_grant = review.wants_grant or answer == "a"
                return review.approve(send=True)
            else:
                return None

    async def allow_call(self, question: CallQuestion) -> Permission:
        choices = tr("Allow it? [y] once, [c] in this chat, [a] always, [N] deny, [s] deny and stop:")
        answer = await ask_in_thread(f"{call_text(question)}\n{choices}")
        if answer is None:
            print_error(tr("{tool} was not called, since there is no terminal to ask on.", tool=question.tool.word))
            return "stop"
        return _PERMISSIONS.get(answer, "deny")


async def _confirm(statement: str, question: str) -> bool:
    answer = await ask_in_thread(f"{statement} {question} {YES_NO_HINT}")
    if answer is None:
        raise UserError(" ".join((statement, tr("Nothing was sent, since there is no terminal to ask on."))))
    return is_yes(answer)


def _review_choices(review: Review) -> dict[str, str]:
    choices = {"yes": tr("I have read the warnings")} if review.warnings else {"y": tr("send")}
    if review.can_grant:
        choices["a"] = tr("always, while the text stays the same")
    if review.context.tools and review.context.tools.offered():
        choices["t"] = tr("read the tools")
        choices["o"] = tr("turn the tools off")
    choices["N"] = tr("reject")
    return choices


def _review_question(review: Review, choices: Mapping[str, str]) -> str:
    listed = ", ".join(f"[{answer}] {meaning}" for answer, meaning in choices.items())
    return tr("Send it to the model? {choices}:", choices=listed)


def _explain_unasked(review: Review, *, is_clean_prompt: bool) -> str:
    if is_clean_prompt:
        return tr("Nothing was sent, since there is no terminal for the review. Pass --yes to skip it.")
    findings = [one_line(wording.describe_finding(finding)) for finding in review.warnings or review.findings]
    return "\n".join((*findings, tr("This was not sent. It needs your review, and there is no terminal to ask on.")))
