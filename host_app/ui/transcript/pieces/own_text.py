"""Cuts the user's own message into pieces. It is shown as it was typed, except that code is drawn as code."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from host_app.ui.transcript.pieces.piece import Piece, gap, plain_pieces

# The backticks come first and the indentation is checked afterwards, because `re` skips ahead only to a literal.
_FENCE = re.compile(r"```(?P<info>[^`\n]{0,100})$\n?", re.MULTILINE)
_MAX_INDENT = 3
_LONGEST_UNCACHED = 200_000
_CODE_GAP = gap(5, "own")
INLINE_CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")


class _Fence(NamedTuple):
    """A line that opens or closes a code block."""

    start: int
    end: int
    info: str


def _fences(text: str) -> Iterator[_Fence]:
    for match in _FENCE.finditer(text):
        indent = text[max(0, match.start() - _MAX_INDENT - 1) : match.start()].rpartition("\n")[2]
        if len(indent) <= _MAX_INDENT and not indent.strip(" "):
            yield _Fence(match.start() - len(indent), match.end(), match["info"].strip())


def own_text_pieces(text: str) -> Iterable[Piece]:
    """Any thread may call it, so that a long text is cut before the window needs it."""
    return _cached_pieces(text) if len(text) > _LONGEST_UNCACHED else _pieces(text)


@lru_cache(maxsize=1)
def _cached_pieces(text: str) -> tuple[Piece, ...]:
    """A message's pieces are built again each time that its state changes, which is three times as it is sent."""
    return tuple(_pieces(text))


def _pieces(text: str) -> Iterator[Piece]:
    start = 0
    fences = _fences(text)
    for opening in fences:
        closing = next((fence for fence in fences if not fence.info), None)
        if not closing:
            break
        yield from plain_pieces(text[start : opening.start], "own", "text")
        yield _CODE_GAP
        yield from plain_pieces(opening.info, "own", "small")
        for piece in plain_pieces(text[opening.end : closing.start], "own", "mono"):
            yield Piece("code", piece.text, "own", "mono", opening.info[:30])
        yield _CODE_GAP
        start = closing.end
    yield from plain_pieces(text[start:], "own", "text")
