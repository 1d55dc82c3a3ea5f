"""Small conversions of text that several packages need."""

import json
import re
from collections.abc import Iterable

from host_app.domain.steps import STEP, slices

MASK = "••••••••"
_SURROGATE = re.compile("[\ud800-\udfff]")


def decode(data: bytes) -> str:
    """Reads UTF-8, UTF-16 or UTF-32, with or without a byte-order mark; raises UnicodeDecodeError."""
    return data.decode(json.detect_encoding(data))


def splice(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Applies edits of the form (start, end, new text). They must be in order and must not overlap."""
    pieces: list[str] = []
    done = 0
    for start, end, new in edits:
        pieces += (text[done:start], new)
        done = end
    return "".join((*pieces, text[done:]))


def digest(*texts: str) -> str:
    import hashlib  # Loading OpenSSL would delay the first paint by 2 ms.

    return hashlib.sha256(ascii_bytes(texts)).hexdigest()


def ascii_bytes(value: object) -> bytes:
    """Returns `ascii(value).encode()`. The texts in plain tuples and lists are escaped in steps."""
    if isinstance(value, str) and len(value) > STEP:
        escaped = [part.encode("unicode_escape") for part in slices(value)]
        if "'" in value and '"' not in value:
            return b"".join([b'"', *escaped, b'"'])
        return b"".join([b"'", *(part.replace(b"'", rb"\'") for part in escaped), b"'"])
    if type(value) is list:
        return b"".join((b"[", b", ".join(map(ascii_bytes, value)), b"]"))
    if type(value) is tuple:
        return b"".join((b"(", b", ".join(map(ascii_bytes, value)), b",)" if len(value) == 1 else b")"))
    return ascii(value).encode()


def join_surrogates(text: str) -> str:
    """Joins the halves of a character that came in two events of a stream, and replaces a half that stayed alone."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if _SURROGATE.search(text) else text


def excerpt(text: str, length: int) -> str:
    """Returns the start of the text on one line, with an ellipsis if it was cut."""
    line = " ".join(text[: length * 4].split())
    if len(line) <= length and len(text) <= length * 4:
        return line
    return line[: length - 1].rstrip() + "…"
