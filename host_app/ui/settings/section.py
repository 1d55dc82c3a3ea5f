"""The base class of the sections of the Settings page."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from host_app.ui.tasks import Tasks
from host_app.ui.theme import COLUMN
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import Item, clear, column, frame, order_by_position, row
from host_app.ui.widgets.scrolling import ScrollArea


class Section(QWidget):
    """A scrolling column with a title and an error line. A change in it takes effect at once.

    It is filled each time that it is shown, since what it shows may have been changed elsewhere.
    """

    title = ""
    icon = ""

    def __init__(self) -> None:
        super().__init__()
        self.error = Label(kind="error", wrap=True)
        self.tasks = Tasks(self, self.error.show_text)
        self.has_unsaved_text = False
        """While this is set, the section is not filled again."""
        self._body = column(gap=12)
        content = self._content = frame(
            "", column(Label(self.title, "title"), self.error, self._body, gap=12, grow=self._body)
        )
        content.setMaximumWidth(COLUMN)
        layout = row(content, margins=(24, 18, 24, 20), grow=content)
        layout.addStretch()
        self.setLayout(column(ScrollArea(layout, self.title)))
        self.error.hide()

    def fill(self) -> None:
        raise NotImplementedError

    def add(self, *items: Item) -> None:
        """Appends widgets, layouts or spacing, one below another."""
        self._body.addLayout(column(*items, gap=10))

    def add_filling(self, widget: QWidget) -> None:
        """Appends a widget that takes all the height that is left."""
        self._body.addWidget(widget, 1000)  # This outweighs the empty space at the end.

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous() and not self.has_unsaved_text:
            self.error.hide()
            self._content.hide()  # Widgets that join a visible layout appear only after a flicker.
            clear(self._body)
            with self.tasks.reporting():
                self.fill()
            self._body.addStretch(1)
            self._content.show()
            order_by_position(self)
