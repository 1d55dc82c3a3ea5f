"""The piece, which is the transcript's unit of drawing. Each is so small that drawing it never freezes the window."""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import Literal, NamedTuple

from host_app.ui.transcript.styles import StyleName

PIECE_LINES = 24
PIECE_CHARACTERS = 1500
"""A piece ends with the line at which it reaches this many characters, or `PIECE_LINES` lines."""
_LONGEST_LINE = 3000

Box = Literal["", "prompt", "card", "own", "thought", "code", "error"]
"""A card holds a file, a tool's result or a summary, and "own" is the bubble of a typed message. "" is no box."""


class Action(IntEnum):
    """What one of the transcript's own links does, as opposed to a link that a model wrote."""

    FOLD = auto()
    COPY = auto()
    COPY_CODE = auto()
    EDIT = auto()
    RUN_AGAIN = auto()
    SEND = auto()
    REGENERATE = auto()
    SWITCH_VERSION = auto()
    CONNECT_MODEL = auto()
    REGENERATE_WITH = auto()
    LEAVE_OUT = auto()
    PUT_BACK = auto()
    COMPACT = auto()
    SEND_ANYWAY = auto()
    CHOOSE_TOOLS = auto()
    SEND_WITHOUT_TOOLS = auto()
    SEND_WITHOUT_TUNING = auto()


class Run(NamedTuple):
    """A stretch of text in one style, or an icon. With an action, it is a link or a button."""

    text: str
    style: StyleName = "small"
    action: Action | None = None
    argument: int = 0
    """For COPY_CODE, this is the offset of the code block in the reply. For SWITCH_VERSION, it is -1 or 1."""
    icon: str = ""
    """If this names an icon, that is drawn in the style's colour, and the text is its tooltip and its spoken name."""
    shows_on_hover: bool = False
    """Whether the icon is drawn only while its entry has the mouse or the keyboard focus."""


class Piece(NamedTuple):
    """A small part of an entry, as plain data. Its kind decides which of the other fields apply."""

    kind: Literal["gap", "line", "text", "code", "markdown", "image"]
    text: str = ""
    """The content of a text, code or Markdown piece."""
    box: Box = ""
    """Neighbouring pieces with the same value are painted as one box."""
    style: StyleName = "text"
    """The style of a text piece."""
    language: str = ""
    """The language of a code piece."""
    is_cut_mid_line: bool = False
    """Whether a code piece ends without a line feed, so that the next piece continues its last line."""
    list_depth: int = 0
    """How many lists that began in earlier pieces a Markdown piece, or a piece of a code block, stands in."""
    first_number: int | None = None
    """The number of the item that a Markdown piece starts with, if that item's list began in an earlier piece."""
    is_inside_list: bool = False
    """Whether a list goes on after a Markdown piece."""
    is_one_paragraph: bool = False
    """Whether a Markdown piece is a formula over several lines, none of which may start a list or a heading."""
    left: tuple[Run, ...] = ()
    right: tuple[Run, ...] = ()
    """A line has runs at its left and at its right edge. A gap's runs are only spoken, by a screen reader."""
    is_whole_message: bool = False
    """Whether a text piece is all of a typed message, so that the bubble can be as narrow as the piece."""
    height: int = 0
    """The height of a gap, in pixels."""
    margin_below: int = 0
    """The space below a gap, outside its box. It merges with the margin above a heading."""
    has_divider: bool = False
    """Whether a horizontal line is painted through a gap."""
    data: bytes = b""
    """The encoded bytes of an image."""

    @property
    def may_depend_on_width(self) -> bool:
        """Tables and formulas are fitted to the width when they are written."""
        return self.kind == "markdown" and any(sign in self.text for sign in "|$\\")

    @property
    def may_have_backdrops(self) -> bool:
        if self.kind == "line":
            return any(run.style == "chip" for run in self.left)
        return self.kind != "code" and "`" in self.text

    @property
    def is_label(self) -> bool:
        """Whether it is the transcript's own, and none of the chat's text."""
        return self.kind in ("line", "gap")

    @property
    def weight(self) -> float:
        """The estimated height, in lines."""
        if self.kind in ("gap", "image"):
            return 10 if self.data else 0.4
        return 1 + self.text.count("\n") + len(self.text) / 150


def gap(height: int, box: Box = "") -> Piece:
    return Piece("gap", box=box, height=height)


def divider(box: Box) -> Piece:
    return Piece("gap", box=box, height=15, has_divider=True)


def line(*left: Run, right: tuple[Run, ...] = (), box: Box = "") -> Piece:
    return Piece("line", box=box, left=left, right=right)


def line_end(text: str, start: int) -> int:
    """Returns the offset after the line that begins at `start`. A very long line is cut, at a space if possible."""
    limit = start + _LONGEST_LINE
    line_feed = text.find("\n", start, limit)
    if line_feed >= 0:
        return line_feed + 1
    if len(text) <= limit:
        return len(text)
    space = text.rfind(" ", start + _LONGEST_LINE // 2, limit)
    return space + 1 if space >= 0 else limit


def plain_pieces(text: str, box: Box, style: StyleName) -> Iterator[Piece]:
    """Cuts plain text into pieces."""
    start = end = lines = 0
    while end < len(text):
        end = line_end(text, end)
        lines += 1
        if lines == PIECE_LINES or end - start >= PIECE_CHARACTERS or end == len(text):
            yield Piece("text", text[start:end].removesuffix("\n"), box, style)
            start = end
            lines = 0
