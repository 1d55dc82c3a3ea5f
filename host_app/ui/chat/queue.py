"""The strip above the composer that lists the messages that wait for the end of a reply."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_plural
from host_app.safety.hidden import one_line
from host_app.ui.theme import COLUMN
from host_app.ui.widgets.buttons import Button, IconButton
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import centred, clear, column, frame, row

_MAX_ROWS = 4


class QueueStrip(QWidget):
    """Shows the first few queued messages. Each signal but `send_asked` carries a message's text."""

    send_asked = Signal()
    edit_asked = Signal(object)
    remove_asked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Sequence[str], bool] = ((), False)
        self._rows = column(gap=2, margins=(12, 6, 8, 6))
        self.setLayout(centred(frame("card", self._rows), COLUMN, margins=(24, 4, 24, 0)))
        self.setAccessibleName(tr("Queued messages"))
        self.hide()

    def show_queue(self, messages: Sequence[str], *, is_replying: bool) -> None:
        """After a reply that failed or was stopped, the queue waits for the user."""
        if (messages, is_replying) == self._shown:
            return
        self._shown = (messages, is_replying)
        clear(self._rows)
        for position, text in enumerate(messages[:_MAX_ROWS]):
            start = ElidedLabel(one_line(excerpt(text, 200)))
            buttons: list[Button] = [
                IconButton("pencil", tr("Edit"), partial(self.edit_asked.emit, text)),
                IconButton("x", tr("Remove"), partial(self.remove_asked.emit, text)),
            ]
            if position == 0 and not is_replying:
                buttons.insert(0, Button(tr("Send now"), self.send_asked.emit, "link"))
            self._rows.addLayout(row(Label(tr("Queued"), "muted"), 4, start, *buttons, gap=4, grow=start))
        if more := len(messages[_MAX_ROWS:]):
            self._rows.addWidget(Label(tr_plural("and {count:,} more", "and {count:,} more", more), "muted"))
        self.setVisible(bool(messages))
