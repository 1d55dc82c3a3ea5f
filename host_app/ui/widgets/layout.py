"""Rows, columns and frames, written as expressions."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

_DIRECT_CHILDREN = Qt.FindChildOption.FindDirectChildrenOnly

STRETCH = None
Item = QWidget | QLayout | int | None
"""An item of a row or column. A number adds that many pixels of space, and `STRETCH` adds flexible space."""
Margins = int | tuple[int, int, int, int]
"""One margin for all sides, or the left, top, right and bottom margins."""


def row(*items: Item, gap: int = 8, margins: Margins = 0, grow: QWidget | QLayout | None = None) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margins, grow)


def column(*items: Item, gap: int = 8, margins: Margins = 0, grow: QWidget | QLayout | None = None) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margins, grow)


def frame(name: str, layout: QLayout) -> QFrame:
    """`name` selects its look in the style sheet."""
    widget = QFrame()
    widget.setObjectName(name)
    widget.setLayout(layout)
    return widget


def centred(widget: QWidget, width: int, margins: Margins = 0) -> QBoxLayout:
    """Gives the widget this width, or as much as there is, with equal space on both sides."""
    widget.setMaximumWidth(width)
    layout = row(widget, gap=0, margins=margins, grow=widget)
    layout.insertStretch(0)
    layout.addStretch()
    return layout


def natural_height(widget: QWidget) -> int:
    """Returns the height that the widget's layout wants at the widget's present width."""
    layout = widget.layout()
    assert layout
    layout.activate()
    return layout.totalHeightForWidth(widget.width()) if layout.hasHeightForWidth() else layout.totalSizeHint().height()


def order_by_position(root: QWidget) -> None:
    """Makes Tab go through the widgets in the order of their layouts, not in the order of their creation."""
    for first, second in pairwise(_tab_stops_in(root)):
        QWidget.setTabOrder(first, second)


def _tab_stops_in(parent: QWidget) -> Iterator[QWidget]:
    if layout := parent.layout():
        children = parent.findChildren(QWidget, options=_DIRECT_CHILDREN)
        for widget in _in_order(layout, list(children)):
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
                yield widget
            inner = widget.widget() if isinstance(widget, QScrollArea) else widget
            if inner:
                yield from _tab_stops_in(inner)


def _in_order(layout: QLayout, widgets: list[QWidget]) -> Iterator[QWidget]:
    """It avoids `itemAt`: PySide keeps its wrapper of an item after Qt has deleted that, and later crashes on it."""
    inner_layouts = layout.findChildren(QLayout, options=_DIRECT_CHILDREN)
    members: dict[int, QWidget | QLayout] = {layout.indexOf(widget): widget for widget in widgets}
    members |= {layout.indexOf(inner): inner for inner in inner_layouts}
    for position, member in sorted(members.items()):
        if isinstance(member, QLayout):
            yield from _in_order(member, widgets)
        elif position >= 0:
            yield member


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
            inner.deleteLater()


def _filled(box: QBoxLayout, items: tuple[Item, ...], gap: int, margins: Margins, grow: object) -> QBoxLayout:
    box.setSpacing(gap)
    if isinstance(margins, int):
        margins = (margins, margins, margins, margins)
    box.setContentsMargins(*margins)
    for item in items:
        stretch = 1 if item is grow else 0
        if item is None:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box
