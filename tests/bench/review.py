"""From a server's reply to the painted review."""

import statistics
import time

from tests.bench.content import Content
from tests.bench.harness import program_of, ready, scratch_home
from tests.bench.stopwatch import since
from tests.support.home import prompt, text

READING = (250, 50, 400, 500)
"""The review's heading and text, short of its scroll bars and of the buttons, which wake later."""


def review_once(desktop, server):
    pressed = []
    shown = desktop.painted(READING, lambda: (pressed.append(time.monotonic()), desktop.press("Return")), quiet=0.6)
    desktop.focus("Review")
    desktop.press("Escape")
    desktop.until(lambda: not desktop.find("Review"))
    desktop.focus("Slashdesk")
    time.sleep(0.3)
    return shown - since(pressed[0], server.got("replying")[-1]["at"])


def run(report, options):
    content = Content(options.seed)
    cases = {
        "10,000 characters": ([text(content.markdown(10_000))], 50),
        "10,000 characters in 20 messages": ([text(content.markdown(500)[:500]) for _ in range(20)], 50),
        "300,000 characters": ([text(content.markdown(300_000))], 200),
        "300,000 characters on one line": ([text(content.words(80_000, "")[:300_000])], 200),
        "1,900,000 characters": ([text(content.markdown(1_900_000))], None),
        "1,000 messages": ([text(content.words(20)) for _ in range(1000)], None),
    }
    with scratch_home() as home:
        server = home.server(prompts=[prompt("p", "topic")])
        for name, (messages, goal) in cases.items():
            server.change(replies={"p": messages})
            with ready(home, program_of(options)) as (desktop, _):
                desktop.type("/s:p something")
                time.sleep(0.5)
                times = [review_once(desktop, server) for _ in range(7)]
            beside = f"first {times[0]:.0f} ms; worst {max(times):.0f} ms"
            report.add(f"server's reply to review, {name}, median", statistics.median(times), goal, beside=beside)
