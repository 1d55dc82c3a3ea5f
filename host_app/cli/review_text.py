"""Writes a review or a tool call's question as text for the terminal.

Each line of untrusted text starts with a bar, so that none can pass for a line of the app's own.
"""

from collections.abc import Iterator

from host_app.domain.command import label_for
from host_app.domain.content.message import Media, Resource
from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_plural
from host_app.safety.hidden import one_line, visible
from host_app.session.consent import wording
from host_app.session.consent.protocol import CallQuestion
from host_app.session.consent.question_wording import explain_call_question
from host_app.session.consent.review import Review, ReviewItem
from host_app.session.tools.registry import ToolChoice


def review_text(review: Review) -> str:
    """The findings come last, next to the question, since a long text scrolls its own start away."""
    lines = [wording.title(review), one_line(wording.route(review.context))]
    if diff := review.context.changes.diff:
        lines += ["", tr("Changes since the last approval"), _quoted(diff)]
    for item in review.items:
        lines += ["", *_item_lines(item)]
    lines += ["", " · ".join(text for text, _ in wording.chips(review))]
    if review.context.tools:
        lines += _tool_lines(review.context.tools)
    lines += (one_line(wording.describe_finding(finding)) for finding in review.blockers)
    for item in review.items:
        text = item.part.message.text
        lines += (one_line(wording.describe_finding(finding, finding.line_in(text))) for finding in item.part.findings)
    if caution := wording.caution(review):
        lines.append(caution)
    return "\n".join(lines)


def tool_definitions_text(choice: ToolChoice) -> str:
    return "\n\n".join(_quoted(tool.text) for tool in choice.offered())


def call_text(question: CallQuestion) -> str:
    server = question.server
    tool = question.tool
    lines = [
        "",
        tr(
            "The model wants to call {tool} of {server} ({source}).",
            tool=tool.word,
            server=server.label,
            source=one_line(excerpt(server.source, 300)),
        ),
        _quoted(question.arguments),
        *map(one_line, explain_call_question(question)),
    ]
    return "\n".join(lines)


def _item_lines(item: ReviewItem) -> Iterator[str]:
    yield wording.heading(item)
    content = item.part.message.content
    if isinstance(content, Resource):
        yield _quoted(content.uri)
    if isinstance(content, Media):
        yield tr_plural("({mime}, {count:,} byte)", "({mime}, {count:,} bytes)", len(content.data), mime=content.mime)
    elif item.part.message.text:
        yield _quoted(item.part.message.text)


def _tool_lines(choice: ToolChoice) -> Iterator[str]:
    for server in sorted(choice.on & choice.by_server.keys()):
        offered = choice.offered(server)
        if names := ", ".join(tool.word for tool in offered):
            yield tr("The model may ask to call: {tools}", tools=names)
        if withheld := len(choice.by_server[server]) - len(offered):
            yield tr_plural(
                "{count} tool of {server} is withheld until you have read it in the window.",
                "{count} tools of {server} are withheld until you have read them in the window.",
                withheld,
                server=label_for(server),
            )


def _quoted(text: str) -> str:
    return "\n".join(f"│ {line}" for line in visible(text).split("\n"))
