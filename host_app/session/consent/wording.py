"""Words a review for the window and the terminal. Its texts depend on what is reviewed and where it goes."""

import time
from collections.abc import Sequence

from host_app.domain.command import Kind
from host_app.domain.content.finding import Finding, severity_label
from host_app.domain.content.message import LeftOut, Link, Media, Message, Resource, estimate_tokens
from host_app.domain.endpoint import Endpoint
from host_app.domain.server import ServerState
from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_plural
from host_app.session.chat.chat import BEGIN, CONTINUE
from host_app.session.consent.review import LocalOrigin, Review, ReviewContext, ReviewItem

APPROVE_LABELS: dict[Kind, str] = {
    "prompt": tr("Insert"),
    "resource": tr("Attach"),
    "file": tr("Attach"),
    "tool": tr("Send to the model"),
    "import": tr("Send"),
    "message": tr("Use this text"),
    "summary": tr("Use this summary"),
}


def title(review: Review) -> str:
    match review.context.origin:
        case "message":
            return tr("Review your message")
        case "system-prompt":
            return tr("Review your system prompt")
        case "imported-system-prompt":
            return tr("Review the imported system prompt")
        case "imported-conversation":
            return tr("Review the imported conversation")
        case "summary":
            return tr("Review the summary")
        case _:
            return tr("Review {name}", name=excerpt(review.screened.call.command.word, 200))


def route(context: ReviewContext) -> str:
    """Returns the line that says where the content comes from and which model gets it."""
    if isinstance(context.origin, ServerState):
        return _route_from_server(context.origin, context.endpoint)
    if context.endpoint:
        return _local_route(context.origin, context.endpoint)
    return _local_route_without_model(context.origin)


def _route_from_server(server: ServerState, endpoint: Endpoint | None) -> str:
    source = excerpt(server.source, 400)
    if endpoint:
        return tr("From {server} ({source}) · goes to {model}", server=server.label, source=source, model=endpoint)
    return tr(
        "From {server} ({source}) · no model is connected, so nothing is sent", server=server.label, source=source
    )


def _local_route(origin: LocalOrigin, endpoint: Endpoint) -> str:
    match origin:
        case "message" | "system-prompt":
            return tr("From you (typed or pasted) · goes to {model}", model=endpoint)
        case "file":
            return tr("From you (a file on this computer) · goes to {model}", model=endpoint)
        case "imported-system-prompt" | "imported-conversation":
            return tr("From an import (a file) · goes to {model}", model=endpoint)
        case "summary":
            return tr("Written by {model}", model=endpoint)


def _local_route_without_model(origin: LocalOrigin) -> str:
    match origin:
        case "message" | "system-prompt":
            return tr("From you (typed or pasted) · no model is connected, so nothing is sent")
        case "file":
            return tr("From you (a file on this computer) · no model is connected, so nothing is sent")
        case _:
            return tr("From an import (a file) · no model is connected, so nothing is sent")


def legend(review: Review, *, sends: bool) -> str:
    """Returns the explanation under the messages. `sends` is whether approving starts the model's turn."""
    kind = review.screened.call.command.kind
    if kind == "message":
        return tr("The model gets the text as it stands here.")
    if kind == "summary":
        return tr(
            "It takes the place of the older messages, on a new branch. The latest messages and the original stay."
        )
    if kind != "prompt":
        return "" if review.context.is_fixed else tr("Text reaches the model between labels that mark it as data.")
    if review.has_own_words:
        sentences = [tr("Highlighted text is yours. The server wrote the rest.")]
    else:
        sentences = [tr("The server wrote all of this.")]
    messages = review.messages
    if messages and messages[0].role == "assistant" and review.context.opens_chat:
        sentences.append(tr("It starts in the assistant's turn, so “{text}” is put before it as yours.", text=BEGIN))
    if messages and messages[-1].role == "assistant" and sends:
        sentences.append(tr("It ends in the assistant's turn, so sending adds “{text}” as yours.", text=CONTINUE))
    return " ".join(sentences)


def caution(review: Review) -> str:
    """Returns what the user should know besides the findings, above all that the content would not fit."""
    return " ".join(filter(None, (review.context.caution, _overflow(review))))


def _overflow(review: Review) -> str:
    endpoint = review.context.endpoint
    if not endpoint or not endpoint.context or review.tokens_after <= endpoint.context:
        return ""
    return tr(
        "With this, the chat has about {tokens:,} tokens, and {model} holds {limit:,}."
        " Shorten it, compact the chat or pick a larger model.",
        tokens=review.tokens_after,
        model=endpoint.label,
        limit=endpoint.context,
    )


def chips(review: Review) -> list[tuple[str, str]]:
    """Returns the short facts under the title, each as its text and the name of its colour."""
    if not review.items:
        return []
    messages = review.messages
    facts = [
        (tr_plural("{count:,} message", "{count:,} messages", len(messages)), "muted"),
        (_size_of(messages), "muted"),
    ]
    if not review.warnings:
        notes = len(review.findings)
        facts.append((tr_plural("{count:,} note", "{count:,} notes", notes) if notes else tr("No findings"), "muted"))
    tools = review.context.tools
    if tools and tools.on & tools.by_server.keys():
        facts.append((tr_plural("Offers {count:,} tool", "Offers {count:,} tools", len(tools.offered())), "text"))
    changes = review.context.changes
    if changes.diff:
        date = time.localtime(changes.since)
        facts.append((tr("Changed since {day} {month}", day=date.tm_mday, month=time.strftime("%b", date)), "warning"))
    elif review.screened.call.command.kind == "prompt":
        facts.append((tr("Server text as last approved") if changes.since else tr("Not approved before"), "muted"))
    return facts


def _size_of(messages: Sequence[Message]) -> str:
    """Lists two measures. They are separate texts because each has its own plural."""
    characters = sum(len(message.text) for message in messages)
    tokens = sum(estimate_tokens(message.text) for message in messages)
    length = tr_plural("{count:,} character", "{count:,} characters", characters)
    if any(isinstance(message.content, Media) for message in messages):
        cost = tr_plural("about {count:,} token, plus media", "about {count:,} tokens, plus media", tokens)
    else:
        cost = tr_plural("about {count:,} token", "about {count:,} tokens", tokens)
    return ", ".join((length, cost))


def describe_finding(finding: Finding, line: int | None = None) -> str:
    severity = severity_label(finding.severity)
    if line:
        return tr("{severity}, line {line:,}: {message}", severity=severity, line=line, message=finding.message)
    return tr("{severity}: {message}", severity=severity, message=finding.message)


def heading(item: ReviewItem) -> str:
    role, content = item.part.message
    if isinstance(content, LeftOut):
        return tr("Left out")
    labels = [
        tr("User message") if role == "user" else tr("Assistant message: the model will take these words for its own")
    ]
    match content:
        case Resource():
            labels.append(tr("Resource, marked as data"))
        case Link():
            labels.append(tr("Link, not fetched"))
        case Media():
            labels.append(tr("Image") if content.kind == "image" else tr("Audio"))
    return " · ".join(labels)
