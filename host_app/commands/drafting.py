"""Prepares the composer's text to be saved as a draft: exactly as it was typed, but with secrets redacted."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from host_app.commands.catalogue import Catalogue, is_command
from host_app.commands.editing import Edit, line_for, password_fields
from host_app.commands.folding import Folds
from host_app.commands.syntax import Line, parse, word_end
from host_app.domain.command import Command
from host_app.domain.content.finding import Span
from host_app.safety.secrets import is_secret_name, redact

_NAMED_VALUE = re.compile(r'(?<!\S)([^\s=]{1,100})=("[^"]*"?|\S+)')


class SavedDraft(NamedTuple):
    """A draft in the form that is written to disk."""

    text: str
    lacks_secret: bool
    """Whether a secret was redacted from the text."""


def draft_to_save(text: str, catalogue: Catalogue, folds: Folds, used: Iterable[Command]) -> SavedDraft:
    """`used` are the commands that were typed earlier, which may have left the catalogue since."""
    without_passwords = redact(text, _password_spans(text, catalogue, used))
    unfolded = _unfolded(without_passwords, catalogue.read(without_passwords), folds)
    saved = redact(unfolded)
    return SavedDraft(saved, lacks_secret=without_passwords != text or saved != unfolded)


def _password_spans(text: str, catalogue: Catalogue, used: Iterable[Command]) -> Iterator[Span]:
    """Yields the span of each value whose argument is named like a password."""
    if line := catalogue.read(text):
        yield from password_fields(line)
        return
    for command in used:
        if (start := text.find(f"{command.word} ")) >= 0:
            yield from password_fields(parse(command, text, start))
    if is_command(text):
        for command in catalogue.meanings(text[: word_end(text)]):  # A short name may be on several servers.
            yield from password_fields(parse(command, text))
        yield from (match.span(2) for match in _NAMED_VALUE.finditer(text) if is_secret_name(match[1]))


def _unfolded(text: str, line: Line | None, folds: Folds) -> str:
    """Expands the fold tokens. A command's line is rewritten, because a full value may need quotes."""
    if line and not line.problem:
        values = {name: folds.unfold(value) for name, value in line.values.items()}
        if values != line.values:
            text = Edit(line.start, len(line.text), line_for(line.command, values)).apply(text)
    return folds.unfold(text)
