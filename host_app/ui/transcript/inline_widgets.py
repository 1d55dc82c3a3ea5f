"""Widgets that stand in the transcript in place of an entry, such as the editor of a message."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from host_app.ui.widgets.layout import natural_height


class InlineWidgets(QObject):
    """Holds each widget under its entry's id, so that it keeps its text while another chat or branch is shown."""

    def __init__(self, viewport: QWidget, on_resized: Callable[[], None]) -> None:
        super().__init__(viewport)
        self.heights: dict[int, int] = {}
        """The room that the outline leaves for each widget."""
        self._widgets: dict[int, QWidget] = {}
        self._viewport = viewport
        self._on_resized = on_resized

    def add(self, entry_id: int, widget: QWidget) -> None:
        self._widgets[entry_id] = widget
        widget.setParent(self._viewport)
        widget.resize(self._viewport.width(), widget.height())
        widget.show()
        widget.installEventFilter(self)
        self._measure()

    def remove(self, entry_id: int) -> None:
        if widget := self._widgets.pop(entry_id, None):
            widget.hide()
            widget.deleteLater()
            self._measure()

    def place(self, tops: Mapping[int, int]) -> None:
        """Shows the widgets whose entries are in `tops` at those y coordinates, and hides the others."""
        for entry_id, widget in self._widgets.items():
            if entry_id in tops:
                widget.setGeometry(0, tops[entry_id], self._viewport.width(), self.heights[entry_id])
            widget.setVisible(entry_id in tops)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            QTimer.singleShot(0, self, self._measure)
        return False

    def _measure(self) -> None:
        heights = {entry_id: natural_height(widget) for entry_id, widget in self._widgets.items()}
        if heights != self.heights:
            self.heights.clear()
            self.heights.update(heights)
            self._on_resized()
