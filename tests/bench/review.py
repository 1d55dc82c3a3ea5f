"""From a server's reply to the painted review."""

import statistics
import time

from host_app.ui.review.dialog import ReviewDialog
from tests.bench.content import Content
from tests.bench.harness import scratch_home, until_painted, window
from tests.support.home import prompt, text


def run(report, options):
    content = Content(options.seed)
    cases = {
        "10,000 characters": ([text(content.markdown(10_000))], 50),
        "300,000 characters": ([text(content.markdown(300_000))], 200),
        "300,000 characters on one line": ([text(content.words(80_000, "")[:300_000])], 200),
        "1,900,000 characters": ([text(content.markdown(1_900_000))], None),
        "1,000 messages": ([text(content.words(20)) for _ in range(1000)], None),
    }
    with scratch_home() as home:
        server = home.server(prompts=[prompt("p", "topic")])
        with window(home) as app:
            app.type("/s:p something")
            for name, (messages, goal) in cases.items():
                server.change(replies={"p": messages})
                times = []
                for _ in range(5):
                    until_painted(
                        lambda: app.press("Return"),
                        lambda: any(dialog.windowHandle().isExposed() for dialog in app.dialogs(ReviewDialog)),
                    )
                    times.append((time.monotonic() - server.got("replying")[-1]["at"]) * 1000)
                    app.dialog()
                    app.reject()
                report.add(
                    f"reply to painted review, {name}, median",
                    statistics.median(times),
                    goal,
                    beside=f"first {times[0]:.0f} ms",
                )
