"""Colours, fonts and measures: the one source for style sheets and for painting."""

from functools import cache
from string import Template
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from host_app.system.paths import RESOURCES

COLUMN = 720
"""The greatest width of the conversation and the composer, in pixels."""
RADIUS = 10
ICON = 16

# These are font sizes, in pixels.
TEXT = 14
SMALL = 12
CODE = 13

_SANS = ["Inter", "Segoe UI", "SF Pro Text"]
_MONO = ["JetBrains Mono", "Cascadia Mono", "SF Mono", "Menlo", "Consolas", "DejaVu Sans Mono", "monospace"]


class Colours(NamedTuple):
    """The colours of one theme. `colour` and the style sheet refer to them by these names."""

    page: str
    panel: str
    raised: str
    """The background of the popup."""
    hover: str
    line: str
    """Dividers and the borders of boxes."""
    edge: str
    """The borders of buttons, and the handles of scroll bars."""
    field: str
    """The borders of input fields."""
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    """Text on a background of the accent colour."""
    tint: str
    """A pale accent, for the background of highlighted rows and text."""
    prompt: str
    """The background of a prompt in the conversation."""
    selection: str
    warning: str
    warning_tint: str
    danger: str
    danger_tint: str
    good: str
    good_tint: str
    keyword: str
    literal: str
    check: str
    """The file name of the check mark icon that suits the accent colour."""


LIGHT = Colours(
    page="#ffffff",
    panel="#f6f6f4",
    raised="#ffffff",
    hover="#e9e9e5",
    line="#e2e2de",
    edge="#c9c9c4",
    field="#909094",
    text="#1c1c1e",
    muted="#636368",
    faint="#a0a0a4",
    accent="#3157d5",
    on_accent="#ffffff",
    tint="#e9edfb",
    prompt="#f2f4fd",
    selection="#dbe4ff",
    warning="#7d4700",
    warning_tint="#fdf0d3",
    danger="#b3261e",
    danger_tint="#fde9e7",
    good="#1b7339",
    good_tint="#e3f5e8",
    keyword="#93278f",
    literal="#0b6e75",
    check="check-light.svg",
)
DARK = Colours(
    page="#1b1c1e",
    panel="#222326",
    raised="#27282c",
    hover="#303236",
    line="#34363a",
    edge="#4b4d52",
    field="#6c6e74",
    text="#ececee",
    muted="#a4a5aa",
    faint="#65676c",
    accent="#8fa5ff",
    on_accent="#14172a",
    tint="#283052",
    prompt="#212539",
    selection="#2b3560",
    warning="#f5c566",
    warning_tint="#3b2f14",
    danger="#ff9a90",
    danger_tint="#3f2322",
    good="#6fd391",
    good_tint="#1c3325",
    keyword="#dd9cf0",
    literal="#6fd0d6",
    check="check-dark.svg",
)


def colours() -> Colours:
    app = QApplication.instance()
    return DARK if app and app.property("dark") else LIGHT


def colour(name: str) -> QColor:
    """Returns the current theme's colour of this name. The object is shared, so do not modify it."""
    return _parsed(getattr(colours(), name))


@cache
def _parsed(code: str) -> QColor:
    return QColor(code)


@cache
def font(size: int = TEXT, *, mono: bool = False, bold: bool = False) -> QFont:
    """The font is cached and shared, so do not modify it."""
    result = QGuiApplication.font()
    if mono:
        result.setFamilies(_MONO)
        result.setStyleHint(QFont.StyleHint.Monospace)
        for ligatures in ("calt", "liga"):  # They would draw `<|` or `!=` as something else.
            result.setFeature(QFont.Tag(ligatures), 0)
    result.setPixelSize(size)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


def apply_theme(scheme: str) -> None:
    """Sets the app's font and palette. `scheme` is `system`, `light` or `dark`."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    is_system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    is_dark = is_system_dark if scheme == "system" else scheme == "dark"
    if app.property("dark") is None:  # No theme has been applied yet.
        base = app.font()
        base.setFamilies([*_SANS, base.family()])
        base.setPixelSize(TEXT)
        app.setFont(base)
    elif app.property("dark") == is_dark:
        return
    app.setProperty("dark", is_dark)
    app.setPalette(_palette())


def style_sheet(name: str = "style") -> str:
    """The main one is for the window. Set on the application, it would restyle each widget once per ancestor."""
    sheet = Template((RESOURCES / f"themes/{name}.qss").read_text(encoding="utf-8"))
    return sheet.substitute(colours()._asdict(), icons=(RESOURCES / "icons").as_posix())


def _palette() -> QPalette:
    roles = QPalette.ColorRole
    roles_by_colour = {
        "page": (roles.Window, roles.Base, roles.Button),
        "text": (roles.WindowText, roles.Text, roles.ButtonText, roles.ToolTipText),
        "muted": (roles.PlaceholderText,),
        "accent": (roles.Highlight, roles.Link, roles.Accent),
        "on_accent": (roles.HighlightedText,),
    }
    palette = QPalette(colour("page"))
    for name, colour_roles in roles_by_colour.items():
        for role in colour_roles:
            palette.setColor(role, colour(name))
    return palette
