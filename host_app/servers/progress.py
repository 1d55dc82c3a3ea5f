"""Progress of the user's requests: reported at a readable pace, and it keeps a request from timing out."""

import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import mcp_types as types

from host_app.servers.definitions import shown

Report = Callable[[str], None]
_PACE = 0.1


class Watched:
    def __init__(self, token: str, report: Report) -> None:
        self.token = token
        self.report = report
        self.heard = time.monotonic()
        self.reported = 0.0


class Progress:
    def __init__(self) -> None:
        self._watched: dict[object, Watched] = {}
        self._numbers = itertools.count()

    @contextmanager
    def watching(self, report: Report) -> Iterator[Watched]:
        watched = Watched(f"progress-{next(self._numbers)}", report)
        self._watched[watched.token] = watched
        try:
            yield watched
        finally:
            del self._watched[watched.token]

    def on_message(self, message: object) -> None:
        if isinstance(message, types.ProgressNotification) and (
            watched := self._watched.get(message.params.progress_token)
        ):
            step = message.params
            watched.heard = time.monotonic()
            if watched.heard - watched.reported >= _PACE:
                watched.reported = watched.heard
                share = f"{step.progress / step.total:.0%}" if step.total else f"step {step.progress:g}"
                watched.report(f"{share} {shown(step.message, 200)}".strip())
