"""Writes and reads JSON as the `json` module does, but in steps, so that a long text does not freeze the window."""

import io
import json
import re
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from host_app.domain.steps import STEP, slices

_DEEPEST_WALK = 32
"""Anything deeper is written in one call, since `json` takes deeper nesting than Python's recursion does."""
_UP_TO_OPEN_STRING = re.compile(r'(?:[^"]++|"(?:[^"\\]++|\\.)*+")*+', re.DOTALL)
_COLON = re.compile(r"\s*+:")
_LONGEST_ESCAPE = len(r"\u0000")
_DECODER = json.JSONDecoder()


class SelfEncoding(ABC):
    """A value that writes its own JSON."""

    @abstractmethod
    def json_pieces(self) -> Iterator[bytes]: ...


def dumps(value: object) -> bytes:
    """Returns what `json.dumps` does, as bytes."""
    written = io.BytesIO()  # `join` would hold all the small pieces at once, which takes megabytes for a long chat.
    written.writelines(_pieces(value, _DEEPEST_WALK))
    return written.getvalue()


def _pieces(value: object, depth: int) -> Iterator[bytes]:
    if isinstance(value, SelfEncoding):
        yield from value.json_pieces()
    elif isinstance(value, str) and len(value) > STEP:
        yield b'"'
        yield from (json.dumps(part)[1:-1].encode() for part in slices(value))
        yield b'"'
    elif isinstance(value, list | tuple) and depth:
        yield b"["
        for number, inner in enumerate(value):
            if number:
                yield b", "
            yield from _pieces(inner, depth - 1)
        yield b"]"
    elif isinstance(value, dict) and depth and all(isinstance(key, str) for key in value):
        yield b"{"
        for number, (key, inner) in enumerate(value.items()):
            yield f"{', ' if number else ''}{json.dumps(key)}: ".encode()
            yield from _pieces(inner, depth - 1)
        yield b"}"
    else:
        yield json.dumps(value).encode()


def loads(text: str) -> Any:
    """Returns what `json.loads` does. The position in an error's message may be wrong."""
    if len(text) <= STEP:
        return json.loads(text)
    rest, strings = _without_long_strings(text)
    # Each call of a hook in Python lets other threads have the GIL, which cuts a long list into steps.
    return json.loads(
        rest,
        object_hook=lambda members: members,
        parse_int=lambda digits: strings[digits] if digits in strings else int(digits),
        parse_float=lambda digits: float(digits),
    )


def _without_long_strings(text: str) -> tuple[str, dict[str, str]]:
    """Puts a random number in place of each long string. Also returns the strings, by the digits of their numbers."""
    strings: dict[str, str] = {}
    kept: list[str] = []
    done = position = 0
    while position < len(text):
        skipped = _UP_TO_OPEN_STRING.match(text, position, position + STEP)
        assert skipped
        if skipped[0]:
            position = skipped.end()
            continue
        string, position = _read_string(text, position + 1)
        if not _COLON.match(text, position):  # A key cannot be a number.
            digits = str(secrets.randbits(128))
            strings[digits] = string
            kept += (text[done : skipped.start()], f" {digits} ")
            done = position
    return "".join((*kept, text[done:])), strings


def _read_string(text: str, position: int) -> tuple[str, int]:
    """Reads from just after an opening quote. Returns the string, and the position after its closing quote."""
    parts: list[str] = []
    while source := _without_cut_escape(text[position : position + STEP]):
        part, end = _DECODER.raw_decode(f'"{source}"')
        if end - 1 <= len(source):
            return "".join((*parts, part)), position + end - 1
        position += len(source)
        if len(part) > 1 and "\ud800" <= part[-1] <= "\udbff" and part[-1] != source[-1]:
            # This escape may be the first half of a pair, so it is read again with the next step.
            part = part[:-1]
            position -= _LONGEST_ESCAPE
        parts.append(part)
    raise json.JSONDecodeError("Unterminated string", text, position)


def _without_cut_escape(source: str) -> str:
    """Shortens a whole step so that it ends between two escapes. A shorter source is the end of the text."""
    last = source.rfind("\\", 1 - _LONGEST_ESCAPE)
    if len(source) < STEP or last < 0:
        return source
    backslashes_before = last - len(source[:last].rstrip("\\"))
    return source if backslashes_before % 2 else source[:last]
