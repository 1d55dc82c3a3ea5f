"""Times a running program through the X server: when its pixels change, and how long it leaves a ping unanswered.

It sleeps until the X server has news, since polling would take a processor from what it times.
"""

import math
import multiprocessing
import select
import time

from Xlib import X, display
from Xlib.ext import damage
from Xlib.protocol.event import ClientMessage

from tests.support.desktop import Desktop

_PATIENCE = 30
_BETWEEN_PINGS = 0.003


def since(start, end=None):
    return ((end or time.monotonic()) - start) * 1000


class Stopwatch(Desktop):
    """Its times are those of `time.monotonic`, which the scripted servers' logs share."""

    def __init__(self):
        super().__init__()
        self._x.damage_query_version()
        self._damage = self._root.damage_create(damage.DamageReportNonEmpty)

    def until(self, condition):
        """Tries it again whenever anything is drawn."""
        deadline = time.monotonic() + _PATIENCE
        while not (result := condition()):
            assert self._await_drawing(deadline), "it never appeared"
        return result

    def changes(self, area, action, quiet=0.06, patience=_PATIENCE):
        """Each new look of the area, with its milliseconds since the action, until one stays for `quiet` seconds."""
        look, seen = self.pixels(*area), []
        began = time.monotonic()
        action()
        deadline = began + patience
        while self._await_drawing(deadline):
            now = time.monotonic()
            if look != (look := self.pixels(*area)):
                seen.append((since(began, now), look))
                deadline = now + quiet
        return seen

    def painted(self, area, action, **waits):
        """The last of those times. None if nothing changed."""
        return max((at for at, _ in self.changes(area, action, **waits)), default=None)

    def _await_drawing(self, deadline):
        while not self._x.pending_events():
            if not select.select([self._x], [], [], max(0, deadline - time.monotonic()))[0]:
                return False
        while self._x.pending_events():
            self._x.next_event()
        self._x.damage_subtract(self._damage)
        return True


class Stalls:
    """The longest that a window leaves its events unread, from `watch` until the block ends."""

    def __init__(self, window=None):
        self.longest = None
        self._pipe, theirs = multiprocessing.Pipe()
        self._pinger = multiprocessing.get_context("fork").Process(target=_ping, args=[theirs], daemon=True)
        self._pinger.start()
        self._pipe.recv()
        if window:
            self.watch(window)

    def watch(self, window):
        self._pipe.send(window.id)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._pipe.send(None)
        self.longest = max(self._pipe.recv()) if self._pipe.poll(_PATIENCE) else math.inf
        self._pinger.kill()


def _ping(pipe):
    """As a window manager does. The window's own thread answers, so a gap between answers is a stall."""
    x = display.Display()
    x.screen().root.change_attributes(event_mask=X.StructureNotifyMask)
    protocols, ping = x.intern_atom("WM_PROTOCOLS"), x.intern_atom("_NET_WM_PING")
    pipe.send("ready")
    window, gaps = x.create_resource_object("window", pipe.recv()), []
    last = time.monotonic()
    while not pipe.poll(_BETWEEN_PINGS):
        window.send_event(ClientMessage(window=window, client_type=protocols, data=(32, [ping, 0, window.id, 0, 0])))
        while x.next_event().type != X.ClientMessage:
            pass
        gaps.append(since(last, last := time.monotonic()))
    pipe.send(gaps)
