"""What the benchmarks share: the report, the real window, and a clock that stops at the paint."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest import mock

from tests.support.home import Home
from tests.support.web import Model


class Report:
    def __init__(self):
        self.missed = 0
        print("| What | Goal | Measured | Holds |\n|---|---|---|---|")

    def add(self, what, measured, goal=None, unit="ms", beside=""):
        holds = "" if goal is None else "yes" if measured <= goal else "**no**"
        self.missed += holds == "**no**"
        figure = f"{measured:,.0f}" if measured >= 20 else f"{measured:.3g}"
        limit = "" if goal is None else f"{goal:g} {unit}"
        print(f"| {what} | {limit} | {figure} {unit}{f' ({beside})' if beside else ''} | {holds} |", flush=True)


def program_of(options):
    return [options.app] if options.app else [sys.executable, "-m", "host_app"]


def p95(samples):
    return sorted(samples)[round(0.95 * (len(samples) - 1))]


@contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory() as folder:
        yield Home(Path(folder))


@contextmanager
def scripted_model():
    model = Model()
    try:
        with mock.patch.dict(os.environ, OPENAI_BASE_URL=f"{model.url}/v1", OPENAI_API_KEY=""):
            yield model
    finally:
        model.close()


@cache
def application():
    from host_app.store.paths import Paths
    from host_app.ui.launch import SWITCH_INTERVAL, _application
    from host_app.ui.theme import apply_theme

    with scratch_home() as home:
        app = _application(Paths.inside(home.path))
    apply_theme("light")
    sys.setswitchinterval(SWITCH_INTERVAL)
    return app


@contextmanager
def window(home, model=None, **options):
    from tests.support.driver import Driver, qt_as_asyncio, spin

    application()
    with qt_as_asyncio():
        driver = Driver(home, model, **options)
        spin(1.5 if options.get("connect", True) else 0)
        try:
            yield driver
        finally:
            driver.close()


def until_painted(action, is_there=lambda: True):
    """Milliseconds from the action until the wanted state is drawn and sent to the X server."""
    from PySide6.QtCore import QEventLoop

    app = application()
    start = time.perf_counter()
    action()
    while not is_there():
        assert time.perf_counter() - start < 30, "it never appeared"
        app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    app.processEvents()
    app.processEvents()
    return (time.perf_counter() - start) * 1000


@contextmanager
def stalls():
    """Collects, in milliseconds, each gap between two turns of the window's event loop."""
    from PySide6.QtCore import Qt, QTimer

    gaps, last = [], [time.perf_counter()]

    def tick():
        gaps.append((time.perf_counter() - last[0]) * 1000)
        last[0] = time.perf_counter()

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    yield gaps
    timer.stop()
