"""What a reply costs while it streams at 200 tokens a second."""

import multiprocessing
import os
import time
from unittest import mock

from tests.bench.content import Content
from tests.bench.harness import scratch_home, stalls, window
from tests.bench.history import fill
from tests.support.driver import spin, until
from tests.support.web import Model

SECONDS = 6


def endpoint(pipe, head, seed):
    """In a process of its own, so that its work is not counted. `head` comes at once, the rest at the pace."""
    text = Content(seed).markdown(200 * 4 * (SECONDS + 3))
    model, clock = Model(), []

    def pace():
        clock.append(clock[-1] + 0.005 if clock else time.monotonic())
        time.sleep(max(0, clock[-1] - time.monotonic()))

    model.turns = [[head, *(step for at in range(0, len(text), 4) for step in (pace, text[at : at + 4]))]]
    pipe.send(model.url)
    pipe.recv()


def run(report, options):
    content = Content(options.seed)
    cases = (
        ("a new chat", 2, ""),
        ("after 3,000 lines of the reply", 2, content.markdown(130_000)),
        ("a chat of 10,000 messages", 10_000, ""),
    )
    for what, size, head in cases:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(
            target=endpoint, args=(theirs, head, options.seed), daemon=True
        )
        process.start()
        with (
            scratch_home() as home,
            mock.patch.dict(os.environ, OPENAI_BASE_URL=f"{ours.recv()}/v1", OPENAI_API_KEY=""),
        ):
            (conversation,) = fill(home, content, [size])
            with window(home, "mock") as app:
                app.window.open_chat(conversation)
                spin(0.5)
                app.type("Go on")
                with stalls() as gaps:
                    app.press("Return")
                    until(lambda: len(getattr(app.pane.chat.entries[-1], "text", "")) > len(head) + 800)
                cpu = time.process_time()
                spin(SECONDS)
                share = (time.process_time() - cpu) / SECONDS
                assert app.pane.chat.is_replying
        process.kill()
        report.add(f"streaming, {what}", 100 * share, 15, "% of a core")
        report.add(f"longest stall from Enter into the stream, {what}", max(gaps), 50)
