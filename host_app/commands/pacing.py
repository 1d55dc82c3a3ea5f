"""When a completion request may leave: at once after a pause, late in a burst, never too often."""

from collections import deque

PAUSE = 0.125
PER_SECOND = 8


class Pacer:
    """One for each server. Times are in seconds, on any one clock."""

    def __init__(self) -> None:
        self._sent: deque[float] = deque(maxlen=PER_SECOND)
        self._last_key = float("-inf")
        self._last_place: object = None

    def delay(self, now: float, place: object) -> float:
        """Notes a key in an argument, and returns how long its request waits for the next key."""
        in_burst = place == self._last_place and now - self._last_key < PAUSE
        self._last_key, self._last_place = now, place
        # A little over a second, so that the limit also holds where the requests arrive.
        until_allowed = self._sent[0] + 1.02 - now if len(self._sent) == PER_SECOND else 0.0
        return max(PAUSE if in_burst else 0.0, until_allowed)

    def sent(self, now: float) -> None:
        self._sent.append(now)
