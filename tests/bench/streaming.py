"""What a reply costs while it streams at 200 tokens a second."""

import time
from contextlib import closing

from tests.bench.content import Content
from tests.bench.harness import TRANSCRIPT, busy_share, program_of, ready, scratch_home
from tests.bench.history import fill, open_chat
from tests.bench.stopwatch import Stalls
from tests.support.waiting import wait
from tests.support.web import Model

SECONDS = 6


def paced(head, text, clock):
    """`head` comes at once, and the text at the pace. `clock` gets the time of each token."""

    def pace():
        clock.append(clock[-1] + 0.005 if clock else time.monotonic())
        time.sleep(max(0, clock[-1] - time.monotonic()))

    return [head, *(step for at in range(0, len(text), 4) for step in (pace, text[at : at + 4]))]


def seconds_of_children(process):
    return sum(sum(child.cpu_times()[:2]) for child in process.children())


def run(report, options):
    content = Content(options.seed)
    cases = (
        ("a new chat", 2, "", content.markdown),
        ("after 3,000 lines of the reply", 2, content.markdown(130_000), content.markdown),
        ("a chat of 10,000 messages", 10_000, "", content.markdown),
        ("only formulas and tables", 2, "", content.maths),
    )
    for what, size, head, write in cases:
        with scratch_home() as home, closing(Model()) as model:
            model.turns = [paced(head, write(200 * 4 * (SECONDS + 8)), clock := [])]
            fill(home, content, [size])
            with ready(home, program_of(options), model.url) as (desktop, process):
                open_chat(desktop, 0)
                desktop.type("Go on")
                time.sleep(0.2)
                with Stalls(desktop.find("Slashdesk")) as stalls:
                    desktop.press("Return")
                    wait(lambda clock=clock: len(clock) > 600)
                before = seconds_of_children(process)
                share = busy_share(process, SECONDS)
                worker_share = 100 * (seconds_of_children(process) - before) / SECONDS
                assert desktop.painted(TRANSCRIPT, lambda: None, quiet=0, patience=1), "the reply has stopped"
        report.add(f"streaming, {what}", share, 15, "% of a core", beside=f"and {worker_share:.1f}% in the worker")
        report.add(f"longest stall from Enter into the stream, {what}", stalls.longest, 50)
