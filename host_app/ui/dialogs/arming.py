"""The short delay that keeps a key or a click, meant for something else, from giving consent."""

import time
from collections.abc import Callable

ARMING = 0.3
"""A question accepts no agreement for this many seconds after it appears."""


class Arming:
    """Knows whether a question has been on screen for long enough."""

    def __init__(self) -> None:
        self._armed_at = float("inf")

    @property
    def is_armed(self) -> bool:
        return time.monotonic() >= self._armed_at

    def restart(self) -> None:
        self._armed_at = time.monotonic() + ARMING

    def agree_if_armed(self, agree: Callable[[], object]) -> None:
        """An attempt during the delay restarts it."""
        if self.is_armed:
            agree()
        else:
            self.restart()
