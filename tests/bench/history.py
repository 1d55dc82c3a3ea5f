"""Opening a long chat, scrolling it, and searching all of them."""

import statistics
import time

from host_app.domain.conversation import ChatOptions, Reply, Typed
from host_app.store.db.database import Database
from host_app.store.db.history import History, insert_entry
from host_app.store.db.search_index import index_waiting
from tests.bench.content import Content
from tests.bench.harness import TRANSCRIPT, come_to_rest, p95, program_of, ready, scratch_home
from tests.bench.stopwatch import Stalls

RESULTS = (360, 140, 700, 400)
FIRST_CHAT = (100, 205)
ROW_HEIGHT = 34


def fill(home, content, sizes, last=None):
    """One conversation of each size. Returns their ids."""
    database = Database(home.path / "history.db")
    history, ids = History(database), []
    for size in sizes:
        conversation, node = history.append(None, content.words(4), ChatOptions(), None, Typed(content.words(12)))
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
            db.execute("UPDATE conversations SET leaf = ? WHERE id = ?", (node.id, conversation))
        ids.append(conversation)
    list(index_waiting(database))
    database.close()
    return ids


def open_chat(desktop, place):
    """The times from a click on that place of the sidebar's list, from 0: to the text, and to its colours."""
    x, y = FIRST_CHAT
    seen = desktop.changes(TRANSCRIPT, lambda: desktop.click(x, y + place * ROW_HEIGHT), quiet=0.5)
    inks = [(at, len(look) - look[0::4].count(0xFF) * 4) for at, look in seen]
    return next(at for at, ink in inks if abs(ink / inks[-1][1] - 1) < 0.05), inks[-1][0]


def searches(desktop, content):
    """The time of each key that changed the list, which many do not."""
    common, rare = content.vocabulary[:4], content.random.sample(content.vocabulary[2000:], 12)
    chinese = [content.chinese(2)[:2] for _ in range(8)]
    queries = [*common, *rare, *map(" ".join, zip(common, rare, strict=False)), *(word[1:5] for word in rare)]
    desktop.learn("".join(chinese))
    desktop.press("ctrl+k")
    times = []
    for query in (*queries, *chinese, "zzzzzz", '"a" OR (', "def"):
        times += (desktop.painted(RESULTS, lambda key=key: desktop.type(key), quiet=0.1, patience=1) for key in query)
        desktop.painted(RESULTS, lambda: desktop.press("ctrl+a", "BackSpace"))
    return list(filter(None, times))


def run(report, options):
    content = Content(options.seed)
    long_reply = content.markdown(60_000) + f"\n\n```python\n{content.code(1950)}\n```"
    cases = {  # The sidebar lists the newest first.
        "a chat of 10,000 messages": 100,
        "a chat of 1,000 messages": 100,
        "a chat of 100,000 messages": None,
        f"one reply of {long_reply.count(chr(10)):,} lines": 100,
    }
    with scratch_home() as home:
        fill(home, content, [20] * 500)
        fill(home, content, [2], long_reply)
        fill(home, content, [100_000, 1000, 10_000])
        rounds = []
        for _ in range(5):  # A chat is read from disk only once in a run.
            with ready(home, program_of(options)) as (desktop, _):
                rounds.append([open_chat(desktop, place) for place in range(len(cases))])
        for (what, goal), paints in zip(cases.items(), zip(*rounds, strict=True), strict=True):
            first, last = map(statistics.median, zip(*paints, strict=True))
            report.add(f"open {what}, median", first, goal, beside=f"last paint {last:.0f} ms")

        with ready(home, program_of(options)) as (desktop, process):
            open_chat(desktop, 0)
            with Stalls(desktop.find("Slashdesk")) as stalls:
                for _ in range(600):
                    desktop.wheel(700, 300)
                    time.sleep(0.016)
            report.add("longest stall while scrolling back", stalls.longest, 50)

            times = searches(desktop, content)
            beside = f"median {statistics.median(times):.0f} ms"
            report.add("key to search results, 121,000 messages, p95", p95(times), 50, beside=beside)

            written = (home.path / "history.db").stat().st_mtime_ns
            with Stalls(desktop.find("Slashdesk")) as stalls:
                open_chat(desktop, 1)
                desktop.type("/delete")
                desktop.press("Return")
                time.sleep(10.5)  # The time to undo it
                come_to_rest(process)
            assert (home.path / "history.db").stat().st_mtime_ns > written
            report.add("longest stall while a chat is deleted and erased", stalls.longest, 50)
