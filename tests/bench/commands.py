"""From a key to the painted command list."""

from tests.bench.content import Content
from tests.bench.harness import p95, scratch_home, until_painted, window


def run(report, options):
    for count, goal in ((100, 16), (10_000, 16), (50_000, None)):
        content = Content(count + options.seed)
        prompts = content.prompts(count)
        with scratch_home() as home:
            home.server("big", prompts=prompts, page=2000)
            with window(home) as app:
                times = []
                for prompt in content.random.sample(prompts, 8):
                    for query in (prompt["name"][:8], prompt["name"][::3], f"big:{prompt['name'][:4]}", "zqzq"):
                        times += (until_painted(lambda key=key: app.type(key)) for key in f"/{query}")
                        times += (until_painted(lambda: app.press("Backspace")) for _ in range(3))
                        assert app.popup.isVisible() or len(query) < 3
                        app.clear()
        report.add(f"key to painted command list, {count:,} prompts, p95", p95(times), goal)
