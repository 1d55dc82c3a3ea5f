"""The app's icons, in the theme's colours. An icon's name is that of its file in `resources/icons/lucide`."""

from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from host_app.system.paths import RESOURCES
from host_app.ui.theme import colour


def icon_image(name: str, ink: str, size: int, pixel_ratio: float) -> QImage:
    """`ink` is the name of a colour in the theme. The image is shared, so do not modify it."""
    return _rendered(name, colour(ink).name(), size, pixel_ratio)


def draw_icon(painter: QPainter, area: QRectF, name: str, ink: str, size: int) -> None:
    """Draws the icon in the middle of the area, on whole pixels."""
    corner = QPointF(round(area.center().x() - size / 2), round(area.center().y() - size / 2))
    painter.drawImage(corner, icon_image(name, ink, size, painter.device().devicePixelRatioF()))


@lru_cache(maxsize=300)
def _rendered(name: str, colour_code: str, size: int, pixel_ratio: float) -> QImage:
    pixels = round(size * pixel_ratio)
    svg = (RESOURCES / f"icons/lucide/{name}.svg").read_text(encoding="utf-8")
    svg = svg.replace("currentColor", colour_code).replace('stroke-width="2"', 'stroke-width="1.75"')
    svg = svg.replace('width="24"', f'width="{pixels}"').replace('height="24"', f'height="{pixels}"')
    image = QImage.fromData(svg.encode())
    image.setDevicePixelRatio(pixel_ratio)
    return image
