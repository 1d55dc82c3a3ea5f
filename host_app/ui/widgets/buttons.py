"""Buttons and check boxes that show their text literally, without reading `&` as a mnemonic."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QPushButton

from host_app.domain.translation import tr
from host_app.ui.theme import ICON, SMALL, TEXT, colour, font
from host_app.ui.widgets.icons import draw_icon
from host_app.ui.widgets.keys import ENTER, is_ctrl_enter
from host_app.ui.widgets.labels import tooltip
from host_app.ui.widgets.painting import draw_box

Kind = Literal["plain", "primary", "link", "quiet", "chip", "row", "navigation", "icon"]
_GAP = 7


class _Look(NamedTuple):
    """How one kind of button is drawn. Measures are in pixels, and colours are names in the theme."""

    height: int
    padding: int
    font_size: int = TEXT
    ink: str = "text"
    background: str = ""
    border: str = ""


_LOOKS: dict[Kind, _Look] = {
    "plain": _Look(32, 13, background="page", border="edge"),
    "primary": _Look(32, 13, ink="on_accent", background="accent"),
    "link": _Look(24, 6, SMALL, ink="accent"),
    "quiet": _Look(24, 6, SMALL, ink="muted"),
    "chip": _Look(26, 8, SMALL, border="line"),
    "row": _Look(36, 12, border="line"),
    "navigation": _Look(34, 10),
    "icon": _Look(28, 6, ink="muted"),
}


def without_mnemonics(text: str) -> str:
    return text.replace("&", "&&")


class Button(QPushButton):
    """A push button that is never a dialog's default. `hint` is small text at its right, such as a shortcut."""

    def __init__(
        self,
        text: str,
        on_click: Callable[[], object] | None = None,
        kind: Kind = "plain",
        hint: str = "",
        *,
        icon: str = "",
        opens_list: bool = False,
    ) -> None:
        super().__init__(without_mnemonics(text))
        self.hint = hint
        self._label = text
        self._kind = kind
        self.icon_name = icon
        self._opens_list = opens_list
        self._hint_ink = "muted"
        self._is_current = False
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click does not take the keyboard focus.
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def relabel(self, text: str, hint: str = "", hint_ink: str = "muted") -> None:
        if (text, hint, hint_ink) != (self._label, self.hint, self._hint_ink):
            self._label = text
            self.hint = hint
            self._hint_ink = hint_ink
            self.setText(without_mnemonics(text))
            self.setAccessibleDescription(hint)
            self.updateGeometry()
            self.update()

    def set_kind(self, kind: Kind) -> None:
        self._kind = kind
        self.update()

    def set_current(self, is_current: bool) -> None:
        """Highlights a button whose page is open, or whose option is in use."""
        self._is_current = is_current
        self.update()

    def sizeHint(self) -> QSize:
        look = _LOOKS[self._kind]
        widths = [
            self._icon_size if self.icon_name else 0,
            QFontMetrics(font(look.font_size)).horizontalAdvance(self._label) + 1 if self._label else 0,
            self._hint_width,
            self._icon_size if self._opens_list else 0,
        ]
        parts = [width for width in widths if width]
        return QSize(sum(parts) + _GAP * (len(parts) - 1) + 2 * look.padding, look.height)

    def minimumSizeHint(self) -> QSize:
        """The text of these kinds is shortened if there is no room for it."""
        may_shrink = self._kind in ("chip", "row", "navigation")
        return self.sizeHint().boundedTo(QSize(90, 100)) if may_shrink else self.sizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter presses the button as Space does, except in a dialog, where a stray Enter must not give consent."""
        is_enter = event.key() in ENTER and not is_ctrl_enter(event) and not event.isAutoRepeat()
        if is_enter and not self.window().isModal():
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_box(painter)
            self._paint_content(painter)

    @property
    def _icon_size(self) -> int:
        return ICON if _LOOKS[self._kind].font_size == TEXT else ICON - 2

    @property
    def _hint_width(self) -> int:
        return QFontMetrics(font(SMALL)).horizontalAdvance(self.hint) if self.hint else 0

    def _paint_box(self, painter: QPainter) -> None:
        look = _LOOKS[self._kind]
        box = QRectF(self.rect())
        radius = 8 if look.height > 30 else 6
        if not self.isEnabled():
            draw_box(painter, box, "", "line" if look.background or look.border else "", radius)
            return
        is_lit = self._is_current or self.underMouse()
        draw_box(painter, box, "hover" if is_lit and self._kind != "primary" else look.background, look.border, radius)
        if self.hasFocus():
            ring = "text" if self._kind == "primary" else "accent"
            draw_box(painter, box, "", ring, radius)
            draw_box(painter, box.adjusted(1, 1, -1, -1), "", ring, radius - 1)

    def _paint_content(self, painter: QPainter) -> None:
        look = _LOOKS[self._kind]
        ink = look.ink if self.isEnabled() else "faint"
        side_ink = "muted" if ink == "text" else ink
        size = self._icon_size
        room = QRectF(self.rect()).adjusted(look.padding, 0, -look.padding, 0)
        if self.icon_name:
            draw_icon(painter, QRectF(room.left(), 0, size, room.height()), self.icon_name, side_ink, size)
            room.setLeft(room.left() + size + _GAP + (3 if self._kind in ("navigation", "row") else 0))
        if self._opens_list:
            draw_icon(painter, QRectF(room.right() - size, 0, size, room.height()), "chevron-down", side_ink, size)
            room.setRight(room.right() - size - _GAP)
        if self.hint:
            painter.setPen(colour(self._hint_ink if ink == "text" else ink))
            painter.setFont(font(SMALL))
            painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, self.hint)
            room.setRight(room.right() - self._hint_width - _GAP)
        painter.setPen(colour(ink))
        painter.setFont(font(look.font_size))
        label = painter.fontMetrics().elidedText(self._label, Qt.TextElideMode.ElideRight, int(room.width()) + 4)
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, label)


class IconButton(Button):
    """A button that shows only an icon. `name` is its tooltip and what a screen reader says."""

    def __init__(self, icon: str, name: str, on_click: Callable[[], object], keys: str = "") -> None:
        super().__init__("", on_click, "icon", icon=icon)
        self._dot = ""
        self.setFixedSize(self.sizeHint())
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tr("{action} ({keys})", action=name, keys=keys) if keys else name))

    def show_dot(self, ink: str, meaning: str) -> None:
        """Draws a dot in the corner, in this colour of the theme. An empty name removes it."""
        self._dot = ink
        self.setAccessibleDescription(meaning)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._dot:
            with QPainter(self) as painter:
                draw_box(painter, QRectF(self.width() - 11, 2, 9, 9), self._dot, "page", 4.5)


def checkbox(text: str, checked: bool, kind: str = "") -> QCheckBox:
    box = QCheckBox(without_mnemonics(text))
    box.setChecked(checked)
    box.setProperty("kind", kind)
    return box
