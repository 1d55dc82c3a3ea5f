"""Paces the drawing of a streaming reply."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

_BUSY_SHARE = 0.11
"""Frames come only so often that the window's thread takes this share of a core."""
_SHORTEST_PERIOD = 0.05
_LONGEST_PERIOD = 0.16
_SHORTEST_DELAY = 0.02
"""What arrives within this many seconds is drawn together."""


class FrameTimer(QObject):
    """Calls `draw` soon after each request, and less often while frames are costly."""

    def __init__(self, parent: QObject, draw: Callable[[], None]) -> None:
        super().__init__(parent)
        self._draw = draw
        self._next_frame_at = 0.0
        self._busy_until_last_frame = 0.0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._draw_frame)

    def request(self) -> None:
        if not self._timer.isActive():
            delay = max(_SHORTEST_DELAY, self._next_frame_at - time.monotonic())
            self._timer.start(round(delay * 1000))

    def _draw_frame(self) -> None:
        busy = time.thread_time()
        period = (busy - self._busy_until_last_frame) / _BUSY_SHARE
        self._busy_until_last_frame = busy
        self._next_frame_at = time.monotonic() + min(max(period, _SHORTEST_PERIOD), _LONGEST_PERIOD)
        self._draw()
