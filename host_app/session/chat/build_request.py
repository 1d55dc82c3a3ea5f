"""Turns a conversation into a request that any provider accepts, even if calls in it were stopped or denied.

The texts in this module are read by the model, so they are not translated.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from host_app.domain.content.message import Media, Message, Role, Text
from host_app.domain.conversation import ChatEntry, ChatOptions, Outcome, Reply, ToolCall, ToolUse, Typed, messages_of
from host_app.domain.endpoint import Endpoint
from host_app.models.manager import takes
from host_app.models.request import RequestItem, Result
from host_app.safety.screen import screen_message
from host_app.safety.seams import without_split_tokens
from host_app.safety.text import CHANGES_ONLY, filter_text, without_hidden_text
from host_app.session.chat.chat import BEGIN
from host_app.session.consent.import_review import filter_imported
from host_app.store.db.history import Node
from host_app.system import picture_editing

# These fixed texts stand in for a missing tool result, so that a server's error never reaches the model unscreened.
_NO_RESULT: dict[Outcome, str] = {
    "done": "The tool returned nothing.",
    "denied": "The user denied this call.",
    "withheld": "The tool ran, but the user withheld its result.",
    "failed": "The call failed: the tool is unknown, or its arguments are wrong.",
    "unfit": "The call failed: its result did not pass the tool's output schema. It may have taken effect.",
    "unanswered": "The server gave no result. The call may or may not have taken effect.",
}
_STOPPED = "The call was stopped. It may or may not have taken effect."
_NOT_RUN = "The call was not run."
_LEFT_OUT = Message("user", Text("The user left this result out of the conversation."))


def arguments_of(call: ToolCall) -> dict[str, Any] | None:
    """Returns the call's arguments, or None if they are not a JSON object that can be sent on."""
    try:
        arguments = json.loads(call.arguments)
        # This raises for NaN and for unpaired surrogates, which Python's parser accepts.
        json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
    except ValueError, RecursionError:
        return None
    return arguments if isinstance(arguments, dict) else None


def system_prompt_of(options: ChatOptions) -> str:
    if options.system_is_imported:
        return filter_text(options.system, CHANGES_ONLY).text
    return without_hidden_text(options.system)


def as_sent(path: Iterable[Node], entries: Iterable[ChatEntry], left_out: Collection[int]) -> Iterator[ChatEntry]:
    """Yields one entry for each node, as the model may get it. Stored text is never changed.

    Imported and typed entries were stored unfiltered, so they are filtered here.
    """
    is_reply_left_out = False
    for node, entry in zip(path, entries, strict=True):
        if node.origin == "import":
            entry, _ = filter_imported(entry)
        elif isinstance(entry, Typed):
            entry = replace(entry, text=without_hidden_text(entry.text))
        if not isinstance(entry, ToolUse):
            is_reply_left_out = isinstance(entry, Reply) and node.id in left_out
        yield _emptied(entry) if node.id in left_out or is_reply_left_out else entry


def _emptied(entry: ChatEntry) -> ChatEntry:
    """A call needs a result, so that gets a note. The results of a reply that is left out go with it."""
    if isinstance(entry, ToolUse):
        return replace(entry, messages=(_LEFT_OUT,))
    return Reply(text="", model="", ending="complete")


def request_items(entries: Iterable[ChatEntry], endpoint: Endpoint) -> tuple[list[RequestItem], list[Media]]:
    """Returns the request's items, and the media that the model cannot take, which placeholders stand in for."""
    unsupported: list[Media] = []

    def sendable(entry: ChatEntry) -> Iterator[Message]:
        for message in messages_of(entry):
            media = message.content
            if not isinstance(media, Media):
                yield message
            elif takes(endpoint, message.role, media) and (stripped := _without_metadata(message)):
                yield stripped
            else:
                unsupported.append(media)
                yield Message(message.role, Text(f"[{media.kind} left out]"))

    items: list[RequestItem] = []
    # Providers require a result for every call, so each call gets a "not run" result until its real one is found.
    pending_results: dict[str, int] = {}  # Maps a call's id to the index of its result in `items`.
    for entry in entries:
        if isinstance(entry, ToolUse):
            index = pending_results.pop(entry.call.id, None)
            if index is not None:
                messages = tuple(sendable(entry)) or _host_note(_NO_RESULT.get(entry.outcome, _STOPPED))
                items[index] = Result(entry.call.id, messages, is_error=entry.outcome != "done")
        elif isinstance(entry, Reply) and entry.calls:
            calls = tuple(_with_valid_arguments(call) for call in entry.calls)
            items.append(replace(entry, calls=calls))
            pending_results = {call.id: len(items) + number for number, call in enumerate(calls)}
            items += (Result(call.id, _host_note(_NOT_RUN), is_error=True) for call in calls)
        else:
            pending_results = {}
            if isinstance(entry, Reply) and entry.text and entry.echo:
                items.append(entry)
            else:
                items += sendable(entry)
    if _starts_in_own_turn(items):  # The user has left the first message out.
        items.insert(0, Message("user", Text(BEGIN)))
    # Each entry was screened alone, but the halves of a control token may lie in two of them.
    cleaned = iter(without_split_tokens([item for item in items if isinstance(item, Message)]))
    return [next(cleaned) if isinstance(item, Message) else item for item in items], unsupported


def _host_note(text: str) -> tuple[Message]:
    """Returns the messages of a tool result that Slashdesk writes itself."""
    return (Message("user", Text(text)),)


def _with_valid_arguments(call: ToolCall) -> ToolCall:
    return call if arguments_of(call) is not None else replace(call, arguments="{}")


def _without_metadata(message: Message) -> Message | None:
    """Strips any metadata that an image was stored with. Returns None if it is unreadable, as after a repair."""
    part = screen_message(message, CHANGES_ONLY, turn=picture_editing.turned)
    return None if part.left_out else part.message


def ends_in_own_turn(items: list[RequestItem]) -> bool:
    """Returns whether the model spoke last, or nobody has."""
    return _first_speaker(reversed(items)) != "user"


def _starts_in_own_turn(items: list[RequestItem]) -> bool:
    return _first_speaker(items) == "assistant"


def _first_speaker(items: Iterable[RequestItem]) -> Role | None:
    """Blank messages do not count, since one API drops them."""
    for item in items:
        if not isinstance(item, Message):
            return "assistant" if isinstance(item, Reply) else "user"
        if item.text.strip() or isinstance(item.content, Media):
            return item.role
    return None
