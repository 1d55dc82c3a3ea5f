"""Characters that a reader cannot see: which are legitimate where they stand, and what the rest spell."""

import re
from collections.abc import Iterator

from host_app.domain.content.finding import Span
from host_app.domain.steps import find_all
from host_app.domain.text import splice
from host_app.safety.unicode_rules import ORDINARY, STRAY_RUN

_ASCII_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]+")
_MAX_ORDINARY = 12
_SELECTORS = {0xFE00 + n: n for n in range(16)} | {0xE0100 + n: 16 + n for n in range(240)}


def hidden_runs(text: str) -> Iterator[Span]:
    """Yields the runs of hidden characters, except those that their script or an emoji needs."""
    if text.isascii():
        spans = (match.span() for match in find_all(_ASCII_CONTROL, text))
        yield from ((start, end) for start, end in spans if text[start : end + 1] != "\r\n")
        return
    yield from (match.span() for match in STRAY_RUN.finditer(text))


def marker(length: int) -> str:
    """Returns the text that replaces a hidden run. A model reads it, so it is never translated.

    It names no code point, since a row of those would spell the hidden text to the model.
    """
    return "[1 hidden character]" if length == 1 else f"[{length:,} hidden characters]"


def visible(text: str) -> str:
    """Returns the text with a marker for each hidden run, for a widget or a terminal."""
    return splice(text, ((start, end, marker(end - start)) for start, end in hidden_runs(text))).replace("\r\n", "\n")


def visible_in_own_text(text: str) -> str:
    """Like `visible`, but a few ordinary hidden characters get no marker: they are sent, and a marker means removed."""
    runs = list(hidden_runs(text))
    if not runs or not are_ordinary("".join(text[start:end] for start, end in runs)):
        return visible(text)
    edits = ((start, end, "\n" if text[start:end].isspace() else "") for start, end in runs)
    return splice(text, edits).replace("\r\n", "\n")


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def are_ordinary(characters: str) -> bool:
    """Whether these are only a few hidden characters of the kinds that copying from a web page leaves behind."""
    return len(characters) <= _MAX_ORDINARY and ORDINARY.fullmatch(characters) is not None


def decode_hidden_text(characters: str) -> str:
    """Returns the text that the characters encode as Unicode tags, as variation selectors, or as bits."""
    codes = [ord(c) for c in characters]
    tags = bytes(code - 0xE0000 for code in codes if 0xE0020 <= code <= 0xE007E)
    selectors = bytes(_SELECTORS[code] for code in codes if code in _SELECTORS)
    candidates = [tags, selectors]
    symbols = sorted({ord(c) for c in characters})
    if len(symbols) == 2 and len(codes) % 8 == 0:
        for symbol_for_one in symbols:
            bits = "".join("1" if code == symbol_for_one else "0" for code in codes)
            candidates.append(int(bits, 2).to_bytes(len(codes) // 8))
    texts = (" ".join(data.decode(errors="replace").split()) for data in candidates)
    return " ".join(text for text in texts if text and text.isprintable() and "\ufffd" not in text)
