"""The transcript's character formats, at one zoom and in one theme."""

from typing import Literal, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextCharFormat, QTextFormat

from host_app.ui.theme import CODE, SMALL, TEXT, colour, font

IS_SPOKEN_LABEL = QTextFormat.Property.UserProperty.value + 24
"""The property of the transcript's own invisible text, which is neither found nor copied."""

BACKDROP = QTextFormat.Property.UserProperty.value + 25
"""The name of the colour of a rounded box behind the text. Qt's own background is square, and as tall as the line."""

StyleName = Literal[
    "text",
    "strong",
    "muted",
    "disabled",
    "small",
    "link",
    "good",
    "danger",
    "chip",
    "warning",
    "command",
    "mono",
    "inline",
    "keyword",
    "literal",
    "comment",
    "name",
    "added",
    "removed",
    "h1",
    "h2",
    "h3",
    "tiny",
]


class _Style(NamedTuple):
    """How a style looks before zooming. The size is in pixels, and the colours are names in the theme."""

    size: int
    foreground: str
    background: str = ""
    is_mono: bool = False
    is_bold: bool = False


_STYLES: dict[StyleName, _Style] = {
    "text": _Style(TEXT, "text"),
    "strong": _Style(TEXT, "text", is_bold=True),
    "muted": _Style(TEXT, "muted"),
    "disabled": _Style(SMALL, "faint"),
    "small": _Style(SMALL, "muted"),
    "link": _Style(SMALL, "accent"),
    "good": _Style(SMALL, "good"),
    "danger": _Style(SMALL, "danger"),
    "chip": _Style(SMALL, "text", background="page"),
    "warning": _Style(CODE, "warning"),
    "command": _Style(CODE, "accent", is_mono=True),
    "mono": _Style(CODE, "text", is_mono=True),
    "inline": _Style(CODE, "text", background="hover", is_mono=True),
    "keyword": _Style(CODE, "keyword", is_mono=True),
    "literal": _Style(CODE, "literal", is_mono=True),
    "comment": _Style(CODE, "muted", is_mono=True),
    "name": _Style(CODE, "accent", is_mono=True),
    "added": _Style(CODE, "good", is_mono=True),
    "removed": _Style(CODE, "danger", is_mono=True),
    "h1": _Style(20, "text", is_bold=True),
    "h2": _Style(17, "text", is_bold=True),
    "h3": _Style(15, "text", is_bold=True),
    "tiny": _Style(1, "text"),
}


class Styles(dict[StyleName, QTextCharFormat]):
    """Maps a style's name to its format, which is built on first use. A new zoom or theme needs a new instance."""

    def __init__(self, zoom: float = 1.0) -> None:
        super().__init__()
        self.zoom = zoom

    def __missing__(self, name: StyleName) -> QTextCharFormat:
        style = _STYLES[name]
        char_format = QTextCharFormat()
        char_format.setFont(font(max(1, round(style.size * self.zoom)), mono=style.is_mono, bold=style.is_bold))
        char_format.setForeground(colour(style.foreground))
        if style.background:
            char_format.setProperty(BACKDROP, style.background)
        self[name] = char_format
        return char_format


def linked(style: QTextCharFormat, target: str) -> QTextCharFormat:
    """Returns a copy of the format that links to the target."""
    anchor = QTextCharFormat(style)
    anchor.setAnchor(True)
    anchor.setAnchorHref(target)
    return anchor


def ink_of(name: StyleName) -> str:
    """Returns the name of the style's colour in the theme."""
    return _STYLES[name].foreground


def spoken_only(style: QTextCharFormat, mark: int = IS_SPOKEN_LABEL) -> QTextCharFormat:
    """Returns a copy of the format that takes no room and draws nothing, for text that only a screen reader gets."""
    spoken = QTextCharFormat(style)
    tiny_font = style.font()
    tiny_font.setPixelSize(1)
    tiny_font.setLetterSpacing(QFont.SpacingType.PercentageSpacing, 1)
    spoken.setFont(tiny_font)
    spoken.setForeground(Qt.GlobalColor.transparent)
    spoken.setProperty(mark, True)
    spoken.clearProperty(BACKDROP)
    return spoken
