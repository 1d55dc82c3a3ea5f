"""Finds the argument at the cursor, and writes values so that the parser reads them back unchanged."""

from collections.abc import Mapping
from typing import NamedTuple

from host_app.commands.syntax import Field, Line, parse, positional
from host_app.domain.command import Command
from host_app.domain.content.finding import Span
from host_app.safety.secrets import is_secret_name, redact


class Edit(NamedTuple):
    """Replaces the characters from `start` up to `end` with `text`."""

    start: int
    end: int
    text: str

    def apply(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.end :]


def quoted(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def field_at(line: Line, cursor: int) -> Field | None:
    """Returns the field that a character typed at the cursor would join. It may not be in the line yet."""
    if cursor <= line.word_end:
        return None
    for field in line.fields:
        if field.start <= cursor <= field.end:
            return field
    probe = parse(line.command, line.text[:cursor] + "x" + line.text[cursor:], line.start)
    for field in probe.fields:
        if field.start == cursor and field.end == cursor + 1:
            return field._replace(value=None, end=cursor)
        if field.start < cursor < field.end and field.is_free_text:
            # The cursor is in the spaces after free text, which become part of it with the next character.
            known = next((old for old in line.fields if old.start == field.start), None)
            if known and line.text[known.start : known.end] == known.value:
                return known._replace(value=line.text[known.start : cursor], end=cursor)
    return None


def typed_before(line: Line, field: Field, cursor: int) -> str:
    """Returns the part of the field's value that is before the cursor."""
    value = field.value or ""
    if line.text[field.start : field.end] == value:
        return value[: cursor - field.start]
    return value if cursor >= field.end else line.text[field.start + 1 : cursor].replace('""', '"')


def set_field(line: Line, field: Field, value: str) -> Edit:
    """Writes the value without quotes if the parser then reads it back unchanged, and in quotes otherwise."""
    unquoted = Edit(field.start, field.end, value)
    reparsed = parse(line.command, unquoted.apply(line.text), line.start)
    value_end = field.start + len(value)
    has_same_values = reparsed.values == line.values | {field.argument.name: value}
    is_one_field = any(other.start == field.start and other.end == value_end for other in reparsed.fields)
    adds_no_problem = reparsed.problem in ("", line.problem)
    if has_same_values and is_one_field and adds_no_problem:
        return unquoted
    return unquoted._replace(text=quoted(value))


def paste_into(line: Line, cursor: int, pasted: str) -> Edit:
    """Adds pasted text to the value at the cursor, quoted where the parser would take it for syntax."""
    field = field_at(line, cursor)
    if field is None:
        return Edit(cursor, cursor, pasted)
    before = typed_before(line, field, cursor)
    edit = set_field(line, field, before + pasted + (field.value or "")[len(before) :])
    is_unquoted = line.text[field.start : field.end] == (field.value or "")
    if is_unquoted and edit.text == before + pasted + line.text[cursor : field.end]:
        return Edit(cursor, cursor, pasted)
    if field.unclosed:
        return Edit(cursor, cursor, pasted.replace('"', '""'))
    return edit


def line_for(command: Command, values: Mapping[str, str]) -> str:
    """Returns the line for these values: first those that need `name=`, then as many as possible without it."""
    unnamed = []
    for argument in positional(command):
        if argument.name not in values:
            break
        unnamed.append(argument)
    named = [a for a in command.arguments if a.name in values and a not in unnamed]
    words = [command.word, *(f"{a.word}={_as_word(values[a.name], after_name=True)}" for a in named)]
    words += (_as_word(values[a.name], after_name=False) for a in unnamed)
    if unnamed:
        plain = " ".join((*words[:-1], values[unnamed[-1].name]))
        line = parse(command, plain)
        if not line.problem and line.values == values and not line.fields[-1].unclosed:
            return plain
    return " ".join(words)


def password_fields(line: Line) -> list[Span]:
    """Returns the spans of the values whose argument is named like a password."""
    return [(field.start, field.end) for field in line.fields if field.value and is_secret_name(field.argument.name)]


def left_after_running(line: Line, text: str) -> str:
    """Returns the text that stays in the composer after the line has run.

    A resource that is mentioned inside a sentence stays in it, without its server's name and without secrets.
    """
    before, after = text[: line.start], text[len(line.text) :]
    if not before.strip() and not after.strip():
        return ""
    mention = redact(line.text, password_fields(line))[line.start :]
    return before + mention.partition(":")[2] + after


def _as_word(value: str, *, after_name: bool) -> str:
    is_plain = value.split() == [value] and '"' not in value and (after_name or "=" not in value)
    return value if is_plain else quoted(value)
