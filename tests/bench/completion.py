"""From a key to painted suggestions, beside a plain 200 ms debounce with no cache."""

import asyncio
import statistics
from unittest import mock

from host_app.domain.command import Suggestions
from tests.bench.content import Content
from tests.bench.harness import p95, scratch_home, until_painted, window
from tests.support.driver import spin
from tests.support.home import prompt

METHOD = "completion/complete"


def as_plain_debounce(app):
    """The baseline has our window and connection, and only its own way of asking."""

    async def ask(place):
        await asyncio.sleep(0.2)
        return await app.desk.completer._servers.complete(place.command, place.argument.name, place.typed, place.others)

    return mock.patch.multiple(app.desk.completer, at_once=lambda _: (Suggestions(), False), ask=ask)


def measure(app, server, words):
    def answered():
        return app.popup.isVisible() and " from " in app.popup.status.text()

    times = {"first": [], "cached": [], "burst": []}
    repeated = 0
    for word in words:
        app.clear()
        app.type(f"/s:p {word[:2]}")
        until_painted(lambda: None, answered)
        spin(0.3)
        times["first"].append(until_painted(lambda word=word: app.type(word[2]), answered))
        spin(0.15)
        before = len(server.got(METHOD))
        times["cached"] += (until_painted(lambda: app.press("Backspace"), answered),)
        spin(0.15)
        repeated += len(server.got(METHOD)) - before
        for key in word[2:5]:
            app.type(key)
            spin(0.04)
        times["burst"].append(until_painted(lambda word=word: app.type(word[5]), answered))
    return times, repeated


def traffic(app, server, keys, pause):
    app.clear()
    app.type("/s:p ")
    spin(1.1)
    before = len(server.got(METHOD))
    for key in keys:
        app.type(key)
        spin(pause)
    spin(0.6)
    return [request["at"] for request in server.got(METHOD)[before:]]


def run(report, options):
    content = Content(options.seed)
    values = sorted({word for word in content.vocabulary if len(word) > 6})
    words = list({word[:3]: word for word in content.random.sample(values, 40)}.values())[:8]
    for latency in (1, 50, 300):
        with scratch_home() as home:
            server = home.server(
                prompts=[prompt("p", "a!")], completions={"a": values}, delays={METHOD: latency / 1000}
            )
            with window(home) as app:
                ours, repeated = measure(app, server, words)
                with as_plain_debounce(app):
                    plain, _ = measure(app, server, words[:3])
                burst = traffic(app, server, "q" * 30, 0.007)
                steady = [traffic(app, server, letter * 24, pause) for letter, pause in (("j", 0.1), ("y", 0.126))]
        for kind, what, goal in (
            ("cached", "cached", 16),
            ("first", "first key after a pause", latency + 50),
            ("burst", "end of a burst", latency + 150),
        ):
            beside = f"plain debounce: {statistics.median(plain[kind]):.0f} ms"
            report.add(f"key to suggestions, {latency} ms server, {what}, p95", p95(ours[kind]), goal, beside=beside)
        busiest = max(sum(at <= other < at + 1 for other in sent) for sent in steady for at in sent)
        report.add(f"requests for cached values, {latency} ms server", repeated, 0, "requests")
        report.add(f"30 keys in 0.3 s, {latency} ms server", len(burst), 4, "requests")
        report.add(f"busiest second of steady typing, {latency} ms server", busiest, 8, "requests")
