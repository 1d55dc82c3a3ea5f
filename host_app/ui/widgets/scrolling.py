"""A scroll area that is as tall as its content if it can be, and long texts that scroll with it."""

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QWidget

from host_app.ui.widgets.layout import column, frame
from host_app.ui.widgets.source_view import SourceView

MAX_TRAVEL = 380_000
"""The long texts of one area share this much height. Qt's layouts end at 524,287 pixels."""


class ScrollArea(QScrollArea):
    """Scrolls a layout up and down. Its size hint is the height of the content at the present width."""

    content_resized = Signal()
    resized = Signal()

    def __init__(self, layout: QLayout, name: str = "") -> None:
        """Only an area with a name is reached by Tab, which suits one that has text to read besides its fields."""
        super().__init__()
        self._content = layout
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName(name)
        if not name:
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        page = frame("page", layout)
        page.setMinimumWidth(1)  # Otherwise one wide row would widen the page and cut off the other lines.
        self.setWidget(page)

    def sizeHint(self) -> QSize:
        content = self._content
        height = content.heightForWidth(self.width()) if content.hasHeightForWidth() else content.sizeHint().height()
        return QSize(1, height)

    def minimumSizeHint(self) -> QSize:
        return QSize(1, min(40, self.sizeHint().height()))

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
            self.content_resized.emit()
        return is_handled

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()
        self.resized.emit()


class FlowingText(QWidget):
    """Makes a text of any length scroll with the ScrollArea around it, so that it needs no scroll bar of its own.

    Laying out all of a long text would freeze the window. So this widget only takes the text's room, while the view in
    it stays one screen tall, keeps to the visible part, and scrolls to the lines that belong there.
    """

    def __init__(self, view: SourceView, max_travel: int = MAX_TRAVEL // 10) -> None:
        """`max_travel` limits the height that is added to the view's. A text that needs more scrolls faster."""
        super().__init__()
        self.view = view
        self._max_travel = max_travel
        self._travel = 0
        self._area: ScrollArea | None = None
        self._is_following = False
        view.has_own_scroll_bar = False
        view.setParent(self)
        self.setFocusProxy(view)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        view.textChanged.connect(self._take_room)
        view.verticalScrollBar().rangeChanged.connect(self._take_room)
        view.verticalScrollBar().valueChanged.connect(self._lead_area)
        view.cursorPositionChanged.connect(self._show_cursor)
        self._take_room()

    def showEvent(self, event: QShowEvent) -> None:
        if not self._area:
            ancestor = self.parentWidget()
            while ancestor and not isinstance(ancestor, ScrollArea):
                ancestor = ancestor.parentWidget()
            assert isinstance(ancestor, ScrollArea)
            self._area = ancestor
            ancestor.verticalScrollBar().valueChanged.connect(self._follow_area)
            ancestor.resized.connect(self._fit_view)
        self._fit_view()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.view.resize(self.width(), self.view.height())
        self._take_room()

    def moveEvent(self, event: QEvent) -> None:
        self._follow_area()

    def _fit_view(self) -> None:
        assert self._area
        self.view.set_tallest(self._area.window().height())
        self._take_room()

    def _take_room(self) -> None:
        """Qt counts a paragraph as one line until it has been drawn, so the room grows as the user reads on."""
        hidden_lines = self.view.verticalScrollBar().maximum()
        self._travel = min(hidden_lines * self.view.fontMetrics().height(), self._max_travel)
        self.setFixedHeight(self.view.height() + self._travel)
        self._place_view()

    def _place_view(self) -> None:
        bar = self.view.verticalScrollBar()
        self.view.move(0, bar.value() * self._travel // max(bar.maximum(), 1))

    def _scrolled_past(self) -> int:
        """Returns how many of this widget's pixels lie above the visible part."""
        assert self._area
        return -self.mapTo(self._area.viewport(), self.rect().topLeft()).y()

    def _follow_area(self) -> None:
        if self._area and self._travel and not self._is_following:
            bar = self.view.verticalScrollBar()
            self._is_following = True
            bar.setValue(self._scrolled_past() * bar.maximum() // self._travel)
            self._is_following = False

    def _lead_area(self) -> None:
        """The view scrolls by itself when its text cursor moves out of sight."""
        self._place_view()
        if self._area and not self._is_following:
            bar = self._area.verticalScrollBar()
            self._is_following = True
            bar.setValue(bar.value() + self.view.y() - self._scrolled_past())
            self._is_following = False

    def _show_cursor(self) -> None:
        page = self._area.widget() if self._area else None
        if self._area and page and self.view.hasFocus():
            cursor = self.view.viewport().mapTo(page, self.view.cursorRect().center())
            self._area.ensureVisible(0, cursor.y(), 0, self.view.fontMetrics().height())


def text_card(view: SourceView) -> QFrame:
    """Returns a box around a text that scrolls with the ScrollArea in which the box is put."""
    return frame("card", column(FlowingText(view), margins=8))
