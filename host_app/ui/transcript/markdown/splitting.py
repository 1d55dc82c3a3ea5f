"""Cuts a reply's Markdown into pieces without parsing it.

The text is cut in steps, each of which takes a few lines of prose or of code. As the reply grows, only the last steps
are repeated.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from host_app.domain import limits
from host_app.domain.translation import tr, tr_in
from host_app.ui.transcript.markdown.syntax import ENVIRONMENT, closer_of
from host_app.ui.transcript.markdown.writer import BLOCK_GAP, BOX_GAP
from host_app.ui.transcript.pieces.piece import (
    PIECE_CHARACTERS,
    PIECE_LINES,
    Action,
    Piece,
    Run,
    divider,
    gap,
    line,
    line_end,
)

_OPENING_FENCE = re.compile(r"(?P<indent> *+)(?P<marker>`{3,}+(?!.*`)|~{3,}+)[ \t]*+(?P<info>(?P<language>\S*).*)")
_OPENING_FORMULA = re.compile(r" *+(?:\$\$(?!.*\$\$)|\\\[(?!.*\]))")
_FORMULA_SIGN = re.compile(r"`[^`]*+`|\$\$|\\.")
_LIST_ITEM = re.compile(r"(?P<indent> *+)(?:[-*+]|(?P<number>\d{1,9})[.)])(?: {1,4}(?! )| |(?=\n))")
_RULE = re.compile(r"\s*+(?:(?:-\s*+){3,}|(?:\*\s*+){3,})")
_TABLE_DELIMITER = re.compile(r"(?=.*\|)[ |:-]*-[ |:-]*\n")


class _Fence(NamedTuple):
    """The line that opened a code block. Its marker is its backticks or tildes."""

    indent: int
    marker: str
    language: str
    info: str


class _OpenList(NamedTuple):
    """A list that the text is inside of."""

    content_indent: int
    number: int | None
    """The number of its latest item, or None if it has bullets."""


class _State(NamedTuple):
    """All that is needed to go on cutting from an offset."""

    offset: int = 0
    fence: _Fence | None = None
    """This is set inside a code block."""
    table_header: str = ""
    """Inside a table, this is its header, which each piece repeats so that it parses as a table by itself."""
    lists: tuple[_OpenList, ...] = ()


class _Checkpoint(NamedTuple):
    """The state before a step, and how many pieces there were by then."""

    state: _State
    piece_count: int


class Splitter:
    """Cuts one reply, and remembers its steps so that it can resume when more text has streamed in."""

    def __init__(self) -> None:
        self._text = ""
        self._pieces: list[Piece] = []
        self._checkpoints: list[_Checkpoint] = []

    def pieces(self, text: str) -> list[Piece]:
        if text != self._text:
            # The last step is unfinished, and its first line may yet turn out to belong to the step before.
            kept_steps = max(0, len(self._checkpoints) - 2) if text.startswith(self._text) else 0
            resume = self._checkpoints[kept_steps] if self._checkpoints else _Checkpoint(_State(), 0)
            del self._checkpoints[kept_steps:]
            del self._pieces[resume.piece_count :]
            for state, pieces in _steps(text, resume.state):
                self._checkpoints.append(_Checkpoint(state, len(self._pieces)))
                self._pieces += pieces
            self._text = text
        return self._pieces


def code_from(text: str, offset: int) -> str:
    """Returns all the code of the block whose fence opens at this offset."""
    indent = _indent_of(text[offset : line_end(text, offset)])
    steps = _steps(text, _State(offset, lists=(_OpenList(indent, None),)))
    next(steps)  # The first step is the opening fence.
    code: list[str] = []
    for state, pieces in steps:
        if not state.fence:
            break
        for piece in pieces:
            if piece.kind == "code":
                code.append(piece.text if piece.is_cut_mid_line else piece.text + "\n")
    return "".join(code).removesuffix("\n")


def _steps(text: str, state: _State) -> Iterator[tuple[_State, list[Piece]]]:
    """Yields the state before each step, with the pieces that the step made."""
    while state.offset < len(text):
        next_state, pieces = _cut_code(text, state, state.fence) if state.fence else _cut_prose(text, state)
        yield state, pieces
        state = next_state


def _cut_code(text: str, state: _State, fence: _Fence) -> tuple[_State, list[Piece]]:
    start = offset = state.offset
    is_closed = False
    rows: list[str] = []
    while offset < len(text) and len(rows) < PIECE_LINES and offset - start < PIECE_CHARACTERS and not is_closed:
        end = line_end(text, offset)
        row = text[offset:end]
        offset = end
        stripped = row.strip()
        indent = len(row) - len(row.lstrip(" "))
        is_closed = (
            stripped.startswith(fence.marker) and not stripped.strip(fence.marker[0]) and indent < fence.indent + 4
        )
        if not is_closed:
            rows.append(row[min(indent, fence.indent) :])
    pieces = []
    if rows:
        code = "".join(rows)
        is_cut = not code.endswith("\n")
        pieces.append(
            Piece("code", code.removesuffix("\n"), box="code", language=fence.language, is_cut_mid_line=is_cut)
        )
    if is_closed or offset == len(text):
        pieces.append(gap(9, "code")._replace(margin_below=BOX_GAP))
    return _State(offset, None if is_closed else fence, lists=state.lists), _indented(pieces, state.lists)


def _cut_prose(text: str, state: _State) -> tuple[_State, list[Piece]]:
    """Takes one piece of Markdown, ending between two blocks if it can, or else what opens a code block or formula."""
    start = offset = state.offset
    first_row = text[start : line_end(text, start)]
    outer = _lists_around(state.lists, first_row)
    if fence := _fence_in(first_row, outer):
        return _State(start + len(first_row), fence, lists=outer), _code_opening(fence, start, outer)
    inner = _lists_after(state.lists, first_row, is_after_text=False)
    first_number = inner[-1].number if len(inner) > len(outer) else None
    if fence := _fence_after_bullet(first_row, state.lists):
        bullet = first_row[: fence.indent].strip()
        item = Piece("markdown", bullet, list_depth=len(outer), first_number=first_number, is_inside_list=True)
        return _State(start + len(first_row), fence, lists=inner), [item, *_code_opening(fence, start, inner)]
    if closer := _closer_of_opening(first_row):
        return _cut_formula(text, start, closer, outer)
    margin = _margin_of(outer)
    lists = state.lists
    rows: list[str] = []
    while offset < len(text):
        row = text[offset : line_end(text, offset)]
        longest = PIECE_CHARACTERS + limits.FORMULA_CHARACTERS if closer else PIECE_CHARACTERS
        if rows and (offset - start >= longest or _starts_next_piece(row, rows, margin, lists, closer)):
            break
        closer = _closer_after(row, closer)
        lists = _lists_after(lists, row, is_after_text=bool(rows and rows[-1].strip()))
        rows.append(row[min(margin, _indent_of(row)) :])
        offset += len(row)
    source = state.table_header + "".join(rows)
    next_row = text[offset : line_end(text, offset)]
    piece = Piece(
        "markdown",
        source,
        list_depth=len(outer),
        first_number=first_number,
        is_inside_list=bool(next_row.strip() and _lists_after(lists, next_row, is_after_text=False)),
    )
    header = _continued_table_header(source, text, offset)
    return _State(offset, table_header=header, lists=lists), [piece] if source.strip() else []


def _starts_next_piece(row: str, rows: list[str], margin: int, lists: tuple[_OpenList, ...], closer: str) -> bool:
    """`rows` are those of the present piece, which stand `margin` spaces in. `closer` is what they leave to close."""
    if len(rows) >= 3 * PIECE_LINES:
        return True
    if not row.strip():
        return False
    opens_code = _fence_in(row, _lists_around(lists, row)) or _fence_after_bullet(row, lists)
    if opens_code or _indent_of(row) < margin:
        return True
    if closer:
        return False
    if _OPENING_FORMULA.match(row):
        return True
    is_after_blank = not rows[-1].strip() and not _LIST_ITEM.match(row)
    return not row[0].isspace() and (is_after_blank or len(rows) >= PIECE_LINES)


def _closer_of_opening(row: str) -> str:
    """Returns what closes the formula that the row starts with, or an empty text if no formula goes on below it."""
    if _OPENING_FORMULA.match(row):
        return "$$" if row.lstrip().startswith("$") else "\\]"
    environment = ENVIRONMENT.match(row.lstrip(" "))
    return closer_of(environment) if environment and closer_of(environment) not in row else ""


def _closer_after(row: str, closer: str) -> str:
    """Follows a display formula that opens after other text, so that its closing row does not open another one."""
    for sign in _FORMULA_SIGN.findall(row):
        if sign == closer:
            closer = ""
        elif not closer:
            closer = {"$$": "$$", "\\[": "\\]"}.get(sign, "")
    return closer if row.strip() else ""


def _cut_formula(text: str, start: int, closer: str, lists: tuple[_OpenList, ...]) -> tuple[_State, list[Piece]]:
    """Takes the rows up to the one that closes the formula. As in TeX, a blank row ends it too."""
    offset = line_end(text, start)
    while offset < len(text) and offset - start < limits.FORMULA_CHARACTERS:
        row = text[offset : line_end(text, offset)]
        if not row.strip() or _OPENING_FENCE.match(row):
            break
        offset += len(row)
        if closer in row:
            break
    piece = Piece("markdown", text[start:offset], list_depth=len(lists), is_one_paragraph=True)
    return _State(offset, lists=lists), [piece]


def _fence_in(row: str, lists: tuple[_OpenList, ...]) -> _Fence | None:
    opening = _OPENING_FENCE.match(row)
    if not opening or len(opening["indent"]) >= _margin_of(lists) + 4:  # Further in, it is indented code.
        return None
    return _Fence(len(opening["indent"]), opening["marker"], opening["language"][:30], opening["info"].strip())


def _fence_after_bullet(row: str, lists: tuple[_OpenList, ...]) -> _Fence | None:
    """Finds the fence of a list's item that starts with code."""
    item = _LIST_ITEM.match(row)
    if not item or _indent_of(row) >= _margin_of(_lists_around(lists, row)) + 4:
        return None
    return _fence_in(" " * item.end() + row[item.end() :], _lists_after(lists, row, is_after_text=False))


def _indent_of(row: str) -> int:
    return len(row) - len(row.lstrip(" "))


def _margin_of(lists: tuple[_OpenList, ...]) -> int:
    return lists[-1].content_indent if lists else 0


def _lists_around(lists: tuple[_OpenList, ...], row: str) -> tuple[_OpenList, ...]:
    """Returns the lists whose latest item the row is indented into."""
    return tuple(one for one in lists if not row.strip() or one.content_indent <= _indent_of(row))


def _lists_after(lists: tuple[_OpenList, ...], row: str, *, is_after_text: bool) -> tuple[_OpenList, ...]:
    """A list counts up from its first number, whatever numbers its later items were written with."""
    outer = _lists_around(lists, row)
    item = _LIST_ITEM.match(row)
    if not item or _RULE.fullmatch(row) or _indent_of(row) >= _margin_of(outer) + 4:
        continues_paragraph = is_after_text and not row.lstrip().startswith(("#", ">")) and not _RULE.fullmatch(row)
        return lists if continues_paragraph else outer
    number = int(item["number"]) if item["number"] else None
    previous = lists[len(outer)].number if len(lists) > len(outer) else None
    if number is not None and previous is not None:
        number = previous + 1
    return (*outer, _OpenList(item.end(), number))


def _indented(pieces: list[Piece], lists: tuple[_OpenList, ...]) -> list[Piece]:
    return [piece._replace(list_depth=len(lists)) for piece in pieces]


def _code_opening(fence: _Fence, offset: int, lists: tuple[_OpenList, ...]) -> list[Piece]:
    """The gap keeps the box out of the margin of what is above it."""
    header = _indented(_code_header(fence, offset), lists)
    return [gap(BLOCK_GAP), *header] if offset else header


def _code_header(fence: _Fence, offset: int) -> list[Piece]:
    language = Run(fence.info or tr_in("code without a language", "text"))
    copy_link = Run(tr("Copy code"), action=Action.COPY_CODE, argument=offset, icon="copy")
    return [gap(5, "code"), line(language, right=(copy_link,), box="code"), divider("code")]


def _continued_table_header(source: str, text: str, offset: int) -> str:
    """Returns the header of the table in `source` if that table goes on at the offset, and otherwise an empty text."""
    rows = source.splitlines(keepends=True)
    for index in range(1, len(rows)):
        if _TABLE_DELIMITER.fullmatch(rows[index]):
            continues = rows[-1].strip() and "|" in text[offset : line_end(text, offset)]
            return rows[index - 1] + rows[index] if continues else ""
    return ""
