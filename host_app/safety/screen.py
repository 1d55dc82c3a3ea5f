"""The filter for a whole expansion: the one way from raw to screened."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from host_app.domain import limits
from host_app.domain.command import Call
from host_app.domain.content.expansion import Raw, Screened, ScreenedMessage
from host_app.domain.content.finding import Finding, Severity
from host_app.domain.content.finding_text import VERBATIM, Wording, wording
from host_app.domain.content.left_out import left_out, pinned_reason
from host_app.domain.content.message import Blob, LeftOut, Link, Media, Message, Resource, Role, Text
from host_app.domain.text import decode, excerpt
from host_app.safety import addresses, media
from host_app.safety.hidden import one_line
from host_app.safety.pictures import PictureError, Turn, turned, without_metadata
from host_app.safety.seams import screen_seams
from host_app.safety.text import OWN_TEXT, UNTRUSTED, Profile, filter_text, too_long

_log = logging.getLogger(__name__)


def screen(raw: Raw, allowed_uris: Sequence[str] = (), turn: Turn = turned) -> Screened:
    """Filters all the messages. It never raises: if the filter itself fails, the content is blocked."""
    profile = profile_of(raw.call)
    try:
        if blocked := over_limit(raw.messages, profile):
            return Screened(raw.call, (), (blocked,))
        # Blobs grow into text and hidden characters into markers, so the size is checked after each.
        messages = [_unpacked(message, allowed_uris) for message in raw.messages]
        if blocked := over_limit(messages, profile):
            return Screened(raw.call, (), (blocked,))
        parts = screen_seams([screen_message(message, profile, allowed_uris, turn) for message in messages])
        if blocked := _first_block(parts) or over_limit([part.message for part in parts], profile):
            return Screened(raw.call, (), (blocked,))
    except Exception as error:
        _log.error("The filter failed with %s", type(error).__name__)
        failure = wording("filter-failed-on-content", error=type(error).__name__)
        return Screened(raw.call, (), (Finding("filter-error", "blocked", failure),))
    return Screened(raw.call, tuple(parts))


def profile_of(call: Call) -> Profile:
    return OWN_TEXT if call.command.kind == "message" else UNTRUSTED


def over_limit(messages: Sequence[Message], profile: Profile) -> Finding | None:
    if len(messages) > limits.EXPANSION_MESSAGES:
        too_many = wording("too-many-messages", count=len(messages), limit=limits.EXPANSION_MESSAGES)
        return Finding("size", "blocked", too_many)
    uri_length = sum(len(message.content.uri) for message in messages if isinstance(message.content, Resource))
    return too_long(uri_length + sum(len(message.text) for message in messages), profile)


def _first_block(parts: Sequence[ScreenedMessage]) -> Finding | None:
    """Finds a text that its markers made too long. It leaves the filter empty, and must not be inserted that way."""
    findings = (finding for part in parts if not part.left_out for finding in part.findings)
    return next((finding for finding in findings if finding.severity == "blocked"), None)


def _unpacked(message: Message, allowed_uris: Sequence[str]) -> Message:
    """Turns a blob into a resource, into media or into a `LeftOut`. Other messages stay as they are."""
    role, blob = message
    if not isinstance(blob, Blob):
        return message
    if addresses.policy_violation(blob.uri, allowed_uris):
        return Message(role, Resource(blob.uri, blob.mime, ""))  # It is refused with the other resources.
    # Text comes first, since words can begin like a file's signature: "GIFT", "ID3".
    with suppress(UnicodeDecodeError):
        text = decode(blob.data)
        if "\0" not in text:
            return Message(role, Resource(blob.uri, blob.mime, text))
    if found := media.media_type(blob.data):
        return Message(role, Media("image" if found in media.IMAGE_TYPES else "audio", blob.data, found))
    return Message(role, left_out(wording("unsupported-blob", uri=excerpt(blob.uri, 200))))


def screen_message(
    message: Message, profile: Profile, allowed_uris: Sequence[str] = (), turn: Turn = turned
) -> ScreenedMessage:
    role, content = message
    match content:
        case Text(text):
            text, findings = filter_text(text, profile)
            return ScreenedMessage(Message(role, Text(text)), findings)
        case Media():
            return _screen_media(role, content, turn)
        case Resource(uri) | Link(uri) if violation := addresses.policy_violation(uri, allowed_uris):
            return _leave_out(role, "uri-policy", "warning", wording(violation, uri=excerpt(uri, 200)))
        case Resource():
            return _screen_resource(role, content, profile)
        case Link():
            return _screen_link(role, content, profile)
        case LeftOut():
            return _leave_out(role, "left-out", "warning" if content.is_suspect else "note", content.wording)
    raise TypeError(type(content))


def _screen_resource(role: Role, resource: Resource, profile: Profile) -> ScreenedMessage:
    uri = filter_text(resource.uri, profile)
    body = filter_text(resource.text, profile)
    mime = excerpt(filter_text(resource.mime).text, 100)
    uri_findings = tuple(
        Finding(finding.rule, finding.severity, wording("in-address", finding=finding.wording))
        for finding in uri.findings
    )
    return ScreenedMessage(Message(role, Resource(uri.text, mime, body.text)), uri_findings + body.findings)


def _screen_link(role: Role, link: Link, profile: Profile) -> ScreenedMessage:
    # The three fields are filtered as lines of one text, so that the findings' spans are positions in `Link.text`.
    name = " ".join(link.name.split())
    text, findings = filter_text(Link(link.uri, name, link.description).text, profile)
    uri, _, description = text.partition("\n")
    if name:
        name, _, description = description.partition("\n")
    return ScreenedMessage(Message(role, Link(uri, name, description)), findings)


def _screen_media(role: Role, block: Media, turn: Turn) -> ScreenedMessage:
    is_image = block.kind == "image"
    if len(block.data) > limits.MEDIA_BYTES:
        reason = wording(
            "image-too-large" if is_image else "audio-too-large",
            size=f"{len(block.data) / limits.MIB:.1f}",
            limit=limits.MEDIA_BYTES // limits.MIB,
        )
        return _leave_out(role, "size", "blocked", reason)
    mime = media.media_type(block.data)
    supported = media.IMAGE_TYPES if is_image else media.AUDIO_TYPES
    if mime not in supported:
        reason = wording("image-unsupported" if is_image else "audio-unsupported", types=", ".join(supported))
        return _leave_out(role, "media-type", "warning", reason)
    findings = [Finding("unread-media", "note", wording("unread-image" if is_image else "unread-audio"))]
    if media.canonical(block.mime) != mime:
        mismatch = wording("mislabelled-media", declared=excerpt(one_line(block.mime), 40), actual=mime)
        findings.append(Finding("media-type", "note", mismatch))
    if is_image:
        return _screen_image(role, block.data, mime, tuple(findings), turn)
    return ScreenedMessage(Message(role, Media(block.kind, block.data, mime)), tuple(findings))


def _screen_image(role: Role, data: bytes, mime: str, findings: tuple[Finding, ...], turn: Turn) -> ScreenedMessage:
    """Checks the image's size and removes its metadata. `findings` go with the image if it passes."""
    size = media.dimensions(data)
    if not size:
        return _leave_out(role, "media-type", "warning", wording("image-header-damaged"))
    width, height = size
    if width * height > limits.IMAGE_PIXELS:
        reason = wording("image-too-many-pixels", width=width, height=height, limit=limits.IMAGE_PIXELS // 10**6)
        return _leave_out(role, "size", "blocked", reason)
    try:
        data = without_metadata(data, turn)
    except PictureError as error:
        return _leave_out(role, "media-type", "warning", error.reason)
    except ValueError as error:  # Pillow raises these, with its own English text.
        return _leave_out(role, "media-type", "warning", wording(VERBATIM, text=str(error)))
    if len(data) > limits.MEDIA_BYTES:
        reason = wording("image-too-large-upright", limit=limits.MEDIA_BYTES // limits.MIB)
        return _leave_out(role, "size", "blocked", reason)
    return ScreenedMessage(Message(role, Media("image", data, mime)), findings)


def _leave_out(role: Role, rule: str, severity: Severity, reason: Wording) -> ScreenedMessage:
    """The reason may quote a server, so its hidden characters and line breaks are replaced."""
    safe_values = {name: one_line(value) if isinstance(value, str) else value for name, value in reason.values}
    safe_reason = wording(reason.id, **safe_values)
    content = LeftOut(one_line(pinned_reason(reason)), safe_reason)
    finding = Finding(rule, severity, wording("left-out", reason=safe_reason))
    return ScreenedMessage(Message(role, content), (finding,))
