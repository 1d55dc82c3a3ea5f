"""Drawing and restyling in the theme's colours."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from host_app.ui.theme import RADIUS, colour

_SHADOW_ALPHAS = (14, 9, 6, 3)


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Sets a property that the style sheet selects on, and makes Qt apply the style sheet again."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def draw_box(painter: QPainter, rect: QRectF, fill_colour: str, border_colour: str = "", radius: float = 6) -> None:
    """Draws a rounded box. The colours are names in the theme, and an empty name draws nothing."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(colour(border_colour) if border_colour else Qt.PenStyle.NoPen)
    painter.setBrush(colour(fill_colour) if fill_colour else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)


def draw_shadow(painter: QPainter, box: QRectF) -> None:
    """Draws a shadow around a rounded box, as rings, which cost far less than a blur."""
    for spread, alpha in enumerate(_SHADOW_ALPHAS):
        painter.setPen(QColor(0, 0, 0, alpha))
        ring = box.adjusted(-spread - 1, -spread, spread, spread)
        painter.drawRoundedRect(ring, RADIUS + spread, RADIUS + spread)


def fill(painter: QPainter, fill_colour: str, rect: QRectF | None = None) -> None:
    """Fills `rect`, or else the whole widget, with the colour that `fill_colour` names."""
    # `fillRect` would make PySide load its 170 gradient presets, which is slow.
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(fill_colour))
    painter.drawRect(painter.window() if rect is None else rect)
