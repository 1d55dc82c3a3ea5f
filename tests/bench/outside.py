"""The program as a whole process, with real key events and real pixels: start, stalls, memory, rest."""

import os
import statistics
import sys
import time

import psutil

from tests.bench.content import Content
from tests.bench.harness import p95, program_of, scratch_home, scripted_model
from tests.bench.history import fill
from tests.support.desktop import Desktop, wait
from tests.support.home import prompt, text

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
LINE = (360, 655, 700, 30)


def soon(condition):
    return wait(condition, 10, 0.0005)


def since(start):
    return (time.perf_counter() - start) * 1000


def megabytes(process):
    return psutil.Process(process.pid).memory_info().rss / 1e6


def until_changed(desktop, area, action):
    before = desktop.pixels(*area)
    start = time.perf_counter()
    action()
    soon(lambda: desktop.pixels(*area) != before)
    return since(start)


def environment(home, **more):
    return {"PATH": os.environ["PATH"], "HOME": str(home.scratch), "SLASHDESK_HOME": str(home.path), **more}


def empty_window(desktop, home):
    start = time.perf_counter()
    with desktop.running([sys.executable, "-c", EMPTY], environment(home)) as process:
        soon(lambda: any(desktop.pixels(600, 300, 1, 1)[:3]))
        return since(start), megabytes(process)


def launch(desktop, home, program):
    """Until `/` has listed the prompts; then the slowest of the keys that are typed while the servers connect."""
    soon(lambda: not any(desktop.pixels(600, 300, 1, 1)[:3]))
    for leftover in (*home.path.glob("drafts/*"), *home.path.glob("window.json")):
        leftover.unlink()
    start = time.perf_counter()
    with desktop.running(program, environment(home)):
        window = soon(lambda: desktop.find("Slashdesk"))
        window.set_input_focus(0, 0)
        desktop.type("/")
        soon(lambda: HIGHLIGHT in desktop.pixels(*POPUP))
        listed, keys = since(start), []
        while since(start) < 4500:
            keys.append(until_changed(desktop, LINE, lambda: desktop.press("BackSpace" if len(keys) % 2 else "e")))
            time.sleep(0.02)
    soon(lambda: not any(desktop.pixels(600, 300, 1, 1)[:3]))
    return listed, max(keys)


def starts(report, desktop, program, content):
    for servers, prompts in ((3, 10), (30, 30), (20, 500)):
        what = f"{servers} servers with {servers * prompts:,} prompts"
        with scratch_home() as home:
            for number in range(servers):
                home.server(f"server{number}", prompts=content.prompts(prompts))
            fill(home, content, [10] * 200)
            launch(desktop, home, program)
            empty, ours = zip(
                *((empty_window(desktop, home)[0], launch(desktop, home, program)) for _ in range(7)), strict=True
            )
        listed, baseline = statistics.median(listed for listed, _ in ours), statistics.median(empty)
        report.add(
            f"launch to `/` listed, {what}",
            listed / baseline,
            1.5,
            "×",
            f"{listed:.0f} ms; empty window {baseline:.0f} ms",
        )
        report.add(
            f"slowest key during start-up, {what}",
            statistics.median(key for _, key in ours),
            50,
            beside=f"worst of 7 starts {max(key for _, key in ours):.0f} ms",
        )


def at_work(report, desktop, program, content):
    with scratch_home() as home, scripted_model() as model:
        baseline = empty_window(desktop, home)[1]
        server = home.server(prompts=[prompt("p", "a")], replies={"p": [text(content.markdown(10_000))]})
        home.server("other", prompts=content.prompts(20))
        fill(home, content, [10_000])
        with desktop.running(
            [*program, "--model", "mock"], environment(home, OPENAI_BASE_URL=f"{model.url}/v1")
        ) as process:
            desktop.focus("Slashdesk")
            time.sleep(5)
            idle, used = megabytes(process), psutil.Process(process.pid).cpu_times()
            time.sleep(10)
            rest = 10 * (sum(psutil.Process(process.pid).cpu_times()[:2]) - sum(used[:2]))
            report.add(
                "memory, idle, servers connected",
                idle / baseline,
                2.75,
                "×",
                f"{idle:.0f} MB; empty window {baseline:.0f} MB",
            )
            report.add("processor time at rest, with the cursor blinking", rest, 0.5, "% of a core")

            desktop.type("/s:p x")
            times = []
            for _ in range(5):
                time.sleep(0.4)
                until_changed(desktop, (300, 60, 400, 60), lambda: desktop.press("Return"))
                soon(lambda: b"\xd5\x57\x31" in desktop.pixels(700, 560, 230, 60))  # Its main button
                times.append((time.monotonic() - server.got("replying")[-1]["at"]) * 1000)
                desktop.focus("Review")
                desktop.press("Escape")
                wait(lambda: not desktop.find("Review"))
                desktop.focus("Slashdesk")
            report.add(
                "reply to review on screen, 10,000 characters",
                statistics.median(times),
                50,
                beside=f"first {times[0]:.0f} ms",
            )

            desktop.press("ctrl+a", "BackSpace", "ctrl+k", "Down")
            time.sleep(0.5)
            opening = until_changed(desktop, (360, 100, 700, 120), lambda: desktop.press("Return"))
            report.add("key to a chat of 10,000 messages on screen", opening, 100)
            desktop.type("hello")
            desktop.press("Return")
            wait(lambda: model.requests)
            time.sleep(2)
            report.add("memory with that chat open, after a reply", megabytes(process), 200, "MB")

            prompts = content.prompts(10_000)
            home.server("big", prompts=prompts, page=2000)
            time.sleep(5)
            keys = []
            for wanted in content.random.sample(prompts, 12):
                for key in "/" + wanted["name"][:7]:
                    keys.append(until_changed(desktop, LINE, lambda: desktop.type(key)))
                    time.sleep(0.05)
                desktop.press("ctrl+a", "BackSpace")
                time.sleep(0.1)
            report.add("key to command list on screen, 10,000 prompts, p95", p95(keys), 16)


def run(report, options):
    desktop, content = Desktop(), Content(options.seed)
    starts(report, desktop, program_of(options), content)
    at_work(report, desktop, program_of(options), content)
