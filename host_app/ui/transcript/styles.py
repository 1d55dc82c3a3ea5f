"""The transcript's character formats, at one zoom and in one theme."""

from PySide6.QtGui import QTextCharFormat

from host_app.ui.theme import CODE, SMALL, TEXT, colour, font

# Size, whether monospaced, ink, paper.
_STYLES = {
    "text": (TEXT, False, "text", ""),
    "muted": (TEXT, False, "muted", ""),
    "small": (SMALL, False, "muted", ""),
    "link": (SMALL, False, "accent", ""),
    "chip": (SMALL, False, "text", "hover"),
    "warning": (CODE, False, "warning", ""),
    "command": (CODE, True, "accent", ""),
    "mono": (CODE, True, "text", ""),
    "inline": (CODE, True, "text", "hover"),
    "keyword": (CODE, True, "keyword", ""),
    "literal": (CODE, True, "literal", ""),
    "comment": (CODE, True, "muted", ""),
    "name": (CODE, True, "accent", ""),
    "added": (CODE, True, "good", ""),
    "removed": (CODE, True, "danger", ""),
    "h1": (20, False, "text", ""),
    "h2": (17, False, "text", ""),
    "h3": (15, False, "text", ""),
    "tiny": (1, False, "text", ""),
}


class Styles(dict[str, QTextCharFormat]):
    def __init__(self, zoom: float = 1.0) -> None:
        super().__init__()
        self.zoom = zoom

    def __missing__(self, name: str) -> QTextCharFormat:
        size, is_mono, ink, paper = _STYLES[name]
        style = self[name] = QTextCharFormat()
        style.setFont(font(max(1, round(size * self.zoom)), mono=is_mono, bold=name[0] == "h"))
        style.setForeground(colour(ink))
        if paper:
            style.setBackground(colour(paper))
        return style


def linked(style: QTextCharFormat, target: str) -> QTextCharFormat:
    anchor = QTextCharFormat(style)
    anchor.setAnchor(True)
    anchor.setAnchorHref(target)
    return anchor
