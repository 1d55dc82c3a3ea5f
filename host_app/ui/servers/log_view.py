"""Shows the end of a server's log as it grows."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent, QTextCursor
from PySide6.QtWidgets import QFrame

from host_app.domain.translation import tr
from host_app.ui.tasks import Tasks
from host_app.ui.widgets.source_view import SourceView

_CHARACTERS_SHOWN = 30_000
_PADDING = 8


class LogView(QFrame):
    """Reads the log twice a second while it is visible."""

    def __init__(self, read_log: Callable[[str], Awaitable[str]], report: Callable[[str], object]) -> None:
        super().__init__()
        self.view = SourceView(tr("Log"))
        self.view.setPlaceholderText(tr("The log is empty."))
        self.view.setParent(self)
        self._read_log = read_log
        self._server = ""
        self._shown = ""
        self._tasks = Tasks(self, report)
        self._timer = QTimer(self, interval=500)
        self._timer.timeout.connect(lambda: self._tasks.start(self._read()))
        self.setObjectName("card")
        self.setMinimumHeight(70)

    def follow(self, server: str) -> None:
        if server != self._server:
            self._server = server
            self._shown = ""
            self.view.show_text("")
            self._tasks.start(self._read())

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.view.setGeometry(_PADDING, _PADDING, self.width() - 2 * _PADDING, self.view.height())
        self.view.set_tallest(self.height() - 2 * _PADDING)

    async def _read(self) -> None:
        """The view stays as it is if the user has scrolled up or selected some of it."""
        server = self._server
        text = (await self._read_log(server)).rstrip("\n")[-_CHARACTERS_SHOWN:]
        scroll_bar = self.view.verticalScrollBar()
        is_being_read = scroll_bar.value() < scroll_bar.maximum() or self.view.textCursor().hasSelection()
        if server == self._server and text != self._shown and not is_being_read:
            self._shown = text
            self.view.show_text(text)
            self.view.moveCursor(QTextCursor.MoveOperation.End)
            scroll_bar.setValue(scroll_bar.maximum())
