"""Many rounds of command, completion, review and reply, among twenty servers of which some misbehave."""

import gc
import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from unittest import mock

import psutil
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from host_app.ui.boot.application import create_application
from host_app.ui.review.dialog import ReviewDialog
from host_app.ui.theme import apply_theme
from tests.bench.content import Content
from tests.bench.harness import scratch_home
from tests.support.driver import Driver, finish, qt_as_asyncio, spin, until
from tests.support.home import prompt, text
from tests.support.web import Model

STEADY, CRASHING, HANGING, CHANGING = range(12), range(12, 15), range(15, 17), range(17, 19)
STEERING = ThreadPoolExecutor(1)
"""Rewriting a server's script waits for the disk, which is not the window's stall."""


@contextmanager
def window(home, model):
    """It runs in this process, where its widgets can be counted."""
    create_application()
    apply_theme("light")
    with (
        mock.patch.dict(os.environ, OPENAI_BASE_URL=f"{model.url}/v1", OPENAI_API_KEY=""),
        qt_as_asyncio(),
        closing(Driver(home, "mock")) as driver,
    ):
        spin(1.5)
        yield driver


@contextmanager
def stalls():
    """Collects, in milliseconds, each gap between two turns of the window's event loop."""
    gaps, last = [], [time.perf_counter()]

    def tick():
        gaps.append((time.perf_counter() - last[0]) * 1000)
        last[0] = time.perf_counter()

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    yield gaps
    timer.stop()


def levels(app):
    """With every server up, since one that waits for its restart holds nothing."""
    for number in CRASHING:
        finish(app.services.servers.reload(restart=f"s{number}"))
    finish(app.services.catalogue.settled())
    spin(1)
    gc.collect()
    process = psutil.Process()
    return {
        "memory, MB": process.memory_info().rss / 1e6,
        "threads": threading.active_count(),
        "widgets": len(QApplication.allWidgets()),
        "open files": process.num_fds(),
        "child processes": len(process.children(recursive=True)),
    }


def type_keys(app, keys):
    """Real keys come one to a turn of the loop."""
    for key in keys:
        spin(0)
        app.type(key)
    spin(0)


def one_round(app, servers, number, chance):
    """Returns the text that was approved, if any."""
    target = chance.randrange(len(servers))
    changing = servers[chance.choice(CHANGING)]
    app.clear()
    type_keys(app, f"/s{target}:p ")
    STEERING.submit(changing.notify, 3, prompts=[prompt("p", "a!"), prompt(f"new{number}")])
    if target in STEADY:
        until(lambda: "alpha" in app.offered)
    type_keys(app, f"<{number}>")
    app.press("Return")
    if target in HANGING:
        spin(0.05)
        app.reject()
        return None
    spin(0)
    until(lambda: app.dialogs(ReviewDialog) or not app.pane.is_busy)
    if not app.dialogs(ReviewDialog):
        assert target not in STEADY, app.notice
        return None
    reviewed = app.dialog(ReviewDialog).cards[0].source.text
    STEERING.submit(changing.notify)
    is_approved = chance.random() < 0.7
    app.approve() if is_approved else app.reject()
    return reviewed if is_approved else None


def run(report, options):
    content, chance = Content(options.seed), random.Random(options.seed)
    script = {
        "prompts": [prompt("p", "a!")],
        "completions": {"a": ["alpha"]},
        "replies": {"p": [text(content.words(80) + " <a>")]},
    }
    faults = {n: {"prompts/get": "crash"} for n in CRASHING}
    faults |= {n: {"prompts/get": "ignore", "completion/complete": "ignore"} for n in HANGING}
    with scratch_home() as home, closing(Model()) as model, mock.patch("host_app.ui.dialogs.arming.ARMING", 0):
        servers = [
            home.server(f"s{n}", modern=n % 2, faults=faults.get(n, {}), flood=20 * (n == 19), **script)
            for n in range(20)
        ]
        with window(home, model) as app:
            approved, unapproved, marks, longest, started = set(), 0, [], [], time.monotonic()
            for number in range(options.rounds):
                if number % 25 == 0:
                    app.press("Ctrl+N")
                model.turns = [[content.markdown(600)]]
                with stalls() as gaps:
                    approved.add(one_round(app, servers, number, chance))
                longest.append(max(gaps, default=0))
                unapproved += sum(
                    m["role"] == "user" and m["content"] not in approved for b in model.bodies for m in b["messages"]
                )
                model.requests.clear()
                if number + 1 in (options.rounds // 4, options.rounds // 2, options.rounds):
                    marks.append(levels(app))
    report.add(
        f"unapproved messages sent in {options.rounds:,} rounds",
        unapproved,
        0,
        "messages",
        f"{len(approved) - 1:,} approved; {time.monotonic() - started:.0f} s",
    )
    over = sum(stall > 50 for stall in longest)
    report.add(
        "longest stall in those rounds",
        max(longest),
        50,
        beside=f"{over} rounds over; median {sorted(longest)[len(longest) // 2]:.0f} ms",
    )
    for name in marks[0]:
        course = " → ".join(f"{mark[name]:.0f}" for mark in marks)
        report.add(f"{name}: growth in the second half", 100 * (marks[2][name] / marks[1][name] - 1), 10, "%", course)
