"""Opening a long chat, scrolling it, and searching all of them."""

import statistics
import time

from host_app.domain.conversation import Options, Reply, Typed
from host_app.store.database import Database
from host_app.store.history import History, insert_entry
from tests.bench.content import Content
from tests.bench.harness import p95, scratch_home, stalls, until_painted, window
from tests.support.driver import finish, spin


def fill(home, content, sizes, last=None):
    """One conversation of each size. Returns their ids."""
    database = Database(home.path / "history.db")
    history, ids = History(database), []
    for size in sizes:
        conversation, node = history.append(None, content.words(4), Options(), None, Typed(content.words(12)))
        with database.transaction() as db:
            for number in range(1, size):
                words = (
                    last
                    if last and number == size - 1
                    else content.markdown(content.random.choice((50, 50, 300, 1200)))
                )
                entry = (
                    Reply(words, "model", "complete")
                    if number % 2
                    else Typed(content.words(content.random.randint(3, 40)))
                )
                node = insert_entry(db, conversation, node.id, time.time(), entry)
        history.change(conversation, leaf=node.id)
        ids.append(conversation)
    database.close()
    return ids


def opening(app, conversation):
    times = []
    for _ in range(5):
        app.window.open_chat(None)
        app.desk.chats._open.clear()  # So that it is read from disk again.
        spin(0.05)
        times.append(until_painted(lambda: app.window.open_chat(conversation)))
        assert len(app.shown) > 200
        spin(0.3)
    return times


def run(report, options):
    content = Content(options.seed)
    with scratch_home() as home:
        sizes = (1000, 10_000, 100_000)
        ids = fill(home, content, (*sizes, *[20] * 500))
        long_reply = content.markdown(60_000) + f"\n\n```python\n{content.code(1950)}\n```"
        (lengthy,) = fill(home, content, [2], long_reply)
        with window(home) as app:
            for size, conversation in zip(sizes, ids, strict=False):
                times = opening(app, conversation)
                beside = f"first {times[0]:.0f} ms"
                report.add(
                    f"open a chat of {size:,} messages, median",
                    statistics.median(times),
                    100 if size <= 10_000 else None,
                    beside=beside,
                )
            lines = long_reply.count("\n")
            report.add(f"open one reply of {lines:,} lines, median", statistics.median(opening(app, lengthy)), 100)

            app.window.open_chat(ids[1])
            bar = app.pane.transcript.verticalScrollBar()
            steps = [until_painted(lambda: bar.setValue(bar.value() - 150)) for _ in range(300)]
            report.add(
                "scroll back through it, longest step",
                max(steps),
                50,
                beside=f"median {statistics.median(steps):.0f} ms",
            )

            common, rare = content.vocabulary[:4], content.random.sample(content.vocabulary[2000:], 12)
            queries = [
                *common,
                *rare,
                *(f"{a} {b}" for a, b in zip(common, rare, strict=False)),
                *(w[1:5] for w in rare),
            ]
            queries += [content.chinese(2)[:2] for _ in range(8)] + ["zzzzzz", '"a" OR (', "def"]
            times, field, rows = [], app.window.sidebar.chats.search, app.window.sidebar.chats.list
            for query in queries:
                field.clear()
                times.append(until_painted(lambda: field.setText(query), lambda: rows.row_at(0).text != "Today"))
            total = sum(sizes) + 10_000
            report.add(
                f"search {total:,} messages, to the painted list, p95",
                p95(times),
                50,
                beside=f"median {statistics.median(times):.0f} ms",
            )

            field.clear()
            with stalls() as gaps:
                finish(app.desk.chats.delete(ids[0]))
                started = time.perf_counter()
                finish(app.desk.chats.erase())
            report.add(
                "longest stall while a chat is erased from all those",
                max(gaps),
                50,
                beside=f"erased in {time.perf_counter() - started:.0f} s",
            )
