"""Up and Down walk through earlier lines, and come back to the draft."""

from collections.abc import Callable


class Recall:
    def __init__(self, load: Callable[[], list[str]]) -> None:
        self._load = load
        self._lines = [""]
        self._at = 0

    def step(self, text: str, by: int) -> str | None:
        """The line to show in place of `text`, or None where the key should move the cursor as usual."""
        if not self._at or text != self._lines[self._at]:
            if text or by < 0:
                return None
            self._lines, self._at = ["", *self._load()], 0
        self._at = max(0, min(self._at + by, len(self._lines) - 1))
        return self._lines[self._at]
