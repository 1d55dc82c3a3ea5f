"""From the launch until `/` has listed the prompts, and the stalls while the servers connect."""

import itertools
import statistics
import sys
import time
from contextlib import ExitStack

from host_app.store.database import Database
from host_app.store.habits import Habits
from tests.bench.content import Content
from tests.bench.harness import is_drawn, megabytes, program_of, ready, running, scratch_home
from tests.bench.history import fill
from tests.bench.stopwatch import Stopwatch, since

EMPTY = """
from PySide6.QtWidgets import QApplication, QMainWindow
app = QApplication([])
window = QMainWindow(windowTitle="Empty Slashdesk")
window.resize(1180, 760)
window.show()
app.exec()
"""
HIGHLIGHT = b"\xfb\xed\xe9"  # The light theme's tint, as the X server holds it
POPUP = (700, 250, 1, 380)
STARTS = 11


def empty_window(desktop, home):
    """Its milliseconds and its megabytes."""
    start = time.monotonic()
    with running(desktop, home, [sys.executable, "-c", EMPTY]) as process:
        desktop.until(lambda: is_drawn(desktop))
        return since(start), megabytes(process)


def launch(desktop, home, program):
    """The time to the list, and the longest stall from when the window shows. The user types on all the while."""
    with ExitStack() as program_runs, desktop.stalls() as watch:
        start = time.monotonic()
        program_runs.enter_context(running(desktop, home, program))
        window = desktop.until(lambda: desktop.find("Slashdesk"))
        window.set_input_focus(0, 0)
        desktop.type("/")
        gaps = watch(window)
        desktop.until(lambda: HIGHLIGHT in desktop.pixels(*POPUP))
        listed, keys = since(start), itertools.cycle(("e", "BackSpace"))
        while since(start) < 4500:
            time.sleep(0.06)
            desktop.press(next(keys))
    return listed, max(gaps)


def furnished(home, content, servers, prompts):
    """As a user has it who has chatted and run prompts before."""
    database = Database(home.path / "history.db")
    for number in range(servers):
        listed = content.prompts(prompts)
        home.server(f"server{number}", prompts=listed, page=2000)
        Habits(database).note_run(f"/server{number}:{listed[-1]['name']}", {}, None)
    database.close()
    fill(home, content, [10] * 200)


def run(report, options):
    content, program = Content(options.seed), program_of(options)
    for servers, prompts in ((3, 10), (30, 30), (20, 500), (1, 10_000)):
        with scratch_home() as home:
            furnished(home, content, servers, prompts)
            with ready(home, program):
                pass
            desktop = Stopwatch()
            starts = [(empty_window(desktop, home)[0], *launch(desktop, home, program)) for _ in range(STARTS)]
        what = f"{servers * prompts:,} prompts on {servers}"
        baseline, listed, stall = map(statistics.median, zip(*starts, strict=True))
        beside = f"{listed:.0f} ms; empty window {baseline:.0f} ms"
        report.add(f"launch to `/` listed, {what}, median", listed / baseline, 1.5, "×", beside)
        worst = max(longest for *_, longest in starts)
        report.add(f"longest stall in {STARTS} starts, {what}", worst, 50, beside=f"median start {stall:.0f} ms")
