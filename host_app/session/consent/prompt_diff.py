"""Pins what a server wrote when a prompt was approved, and shows how its present text differs from that.

The results of `definition_of`, `frame_of` and `text_of` are stored, hashed and compared, so they are not translated.
"""

import difflib
import hashlib
import time
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from host_app.domain.approval import PinnedMessage, PinnedText, PromptPin
from host_app.domain.command import Command
from host_app.domain.content.expansion import Screened, ScreenedMessage
from host_app.domain.content.message import LeftOut, Media, Resource
from host_app.domain.text import digest
from host_app.domain.translation import tr
from host_app.safety.secrets import holds_secret
from host_app.safety.slots import Template, as_filtered, fill, template_of

_MAX_WORD_LENGTH = 24
_MAX_DIFFED_LINES = 2000
_DIFF_HEADER_LINES = 3
"""A unified diff starts with two file names and the first hunk's range."""


class PromptDiff(NamedTuple):
    """How a prompt differs from its last approval."""

    since: float | None = None
    """The time of the last approval, or None if there was none."""
    diff: str = ""
    messages: frozenset[int] = frozenset()
    """The indexes of the messages that changed."""


def definition_of(command: Command) -> str:
    lines = [f"title: {command.title}", f"description: {command.description}"]
    for argument in command.arguments:
        name = f"{argument.word} (required)" if argument.required else argument.word
        lines.append(f"{name}: {argument.description} {' '.join(argument.choices)}".strip())
    return "\n".join(lines)


def frame_of(part: ScreenedMessage) -> str:
    """Describes everything in a message except its text: the role, the kind of content, and a hash of any media."""
    role, content = part.message
    if isinstance(content, Media):
        return f"{role} {content.mime} {hashlib.sha256(content.data).hexdigest()}"
    return f"{role} {type(content).__name__.lower()}"


def text_of(part: ScreenedMessage) -> str:
    content = part.message.content
    if isinstance(content, LeftOut):
        return content.reason
    return f"{content.uri}\n{content.text}" if isinstance(content, Resource) else part.message.text


def argument_names(template: Template) -> Sequence[str]:
    """A template alternates between the server's text and the name of an argument."""
    return template[1::2]


def pin_of(screened: Screened, unedited_flags: Sequence[bool]) -> PromptPin:
    """If a message was edited, was left out or holds a secret, the pin keeps only its hash."""
    values = as_filtered(screened.call.values)
    messages: list[PinnedMessage] = []
    templates: list[Template | None] = []
    for part, is_whole in zip(screened.parts, unedited_flags, strict=True):
        template = template_of(text_of(part), values)
        messages.append(PinnedMessage(frame_of(part), digest(*template)))
        has_secret = any(finding.rule == "secret" for finding in part.findings)
        templates.append(template if is_whole and not has_secret else None)
    used = {name for template in templates if template for name in argument_names(template)}
    words = {
        name: value
        for name, value in values.items()
        if name in used and len(value) <= _MAX_WORD_LENGTH and not holds_secret(name, value)
    }
    text = PinnedText(tuple(templates), words)
    return PromptPin(time.time(), definition_of(screened.call.command), tuple(messages), text)


def compare(pin: PromptPin | None, screened: Screened) -> PromptDiff:
    if not pin:
        return PromptDiff()
    values = as_filtered(screened.call.values)
    templates, words = pin.text or PinnedText((), {})
    sections = [_diff(tr("Definition"), pin.definition, definition_of(screened.call.command))]
    changed = set()
    for index, (pinned, template, part) in enumerate(zip_longest(pin.messages, templates, screened.parts)):
        if pinned and part and _is_unchanged(pinned, template, part, values, words):
            continue
        changed.add(index)
        old_text = fill(template, {**words, **values}) if template else tr("(its text was not kept)")
        before = f"[{pinned.frame}]\n{old_text}" if pinned else ""
        after = f"[{frame_of(part)}]\n{text_of(part)}" if part else ""
        title = tr("Message {number}", number=index + 1)
        sections.append(_diff(title, before, after) or "\n".join((title, tr("It uses other arguments."))))
    return PromptDiff(pin.approved_at, "\n\n".join(filter(None, sections)), frozenset(changed))


def _is_unchanged(
    pinned: PinnedMessage,
    template: Template | None,
    part: ScreenedMessage,
    values: Mapping[str, str],
    words: Mapping[str, str],
) -> bool:
    if pinned.frame != frame_of(part):
        return False
    text = text_of(part)
    if template and _matches_template(template, text, values, words):
        return True
    return digest(*template_of(text, values)) == pinned.template_hash


def _matches_template(template: Template, text: str, values: Mapping[str, str], words: Mapping[str, str]) -> bool:
    """A slot may hold the new value or the old one, since the old value may have equalled a word of the server's."""
    offsets = {0}
    for index, piece in enumerate(template):
        is_slot = index % 2 == 1
        options = {known[piece] for known in (values, words) if piece in known} if is_slot else {piece}
        offsets = {offset + len(option) for offset in offsets for option in options if text.startswith(option, offset)}
    return len(text) in offsets


def _diff(title: str, before: str, after: str) -> str:
    """Returns the changed lines under the title, or an empty string if no line changed."""
    old, new = before.splitlines(), after.splitlines()
    if len(old) + len(new) <= _MAX_DIFFED_LINES:
        unified = list(difflib.unified_diff(old, new, n=1, lineterm=""))
        lines = ["…" if line.startswith("@@") else line for line in unified[_DIFF_HEADER_LINES:]]
    else:  # difflib is quadratic, so long texts show only the lines that were removed or added.
        in_old, in_new = set(old), set(new)
        lines = [f"-{line}" for line in old if line not in in_new] + [f"+{line}" for line in new if line not in in_old]
        if not lines and old != new:
            lines = [tr("Its lines stand in another order.")]
    return "\n".join((title, *lines)) if lines else ""
