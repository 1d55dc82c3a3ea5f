"""From a key to the painted command list."""

from functools import partial

from tests.bench.content import Content
from tests.bench.harness import p95, program_of, ready, scratch_home

LIST_AND_LINE = (360, 300, 700, 385)
LIST_BYTES = 700 * 345 * 4


def timed(desktop, key):
    """Every key changes the line, where the cursor also blinks. The first paint with the finished list counts."""
    seen = desktop.changes(LIST_AND_LINE, key)
    return next(at for at, look in seen if look[:LIST_BYTES] == seen[-1][1][:LIST_BYTES])


def run(report, options):
    for count, goal in ((100, 16), (10_000, 16), (50_000, None)):
        content = Content(count + options.seed)
        prompts = content.prompts(count)
        with scratch_home() as home:
            home.server("big", prompts=prompts, page=2000)
            with ready(home, program_of(options)) as (desktop, _):
                times = []
                for prompt in content.random.sample(prompts, 6):
                    for query in (prompt["name"][:8], prompt["name"][::3], f"big:{prompt['name'][:4]}", "zqzq"):
                        keys = [partial(desktop.type, key) for key in f"/{query}"]
                        keys += [partial(desktop.press, "BackSpace")] * 3
                        times += (timed(desktop, key) for key in keys)
                        desktop.painted(LIST_AND_LINE, lambda: desktop.press("ctrl+a", "BackSpace"))
        report.add(
            f"key to command list, {count:,} prompts, p95", p95(times), goal, beside=f"worst {max(times):.0f} ms"
        )
