"""Each terminal command as a whole process."""

import os
import statistics
import subprocess
import time

from tests.bench.content import Content
from tests.bench.harness import program_of, scratch_home
from tests.bench.history import fill


def run(report, options):
    content = Content(options.seed)
    with scratch_home() as home:
        home.server("big", prompts=content.prompts(10_000), page=2000)
        fill(home, content, [10_000])
        small, large = (
            home.write("small.md", content.markdown(2000)),
            home.write("large.md", content.markdown(1_000_000)),
        )
        medians = {}
        for what, arguments in {
            "`--help`": ["--help"],
            "`scan`, 2,000 characters": ["scan", small],
            "`scan`, a million characters": ["scan", large],
            "`servers`, 10,000 prompts": ["servers"],
            "`prompts --json`, 10,000 prompts": ["prompts", "--json"],
            "`complete`": ["complete", "/library:code_review language=py"],
            "`expand`": ["expand", "/library:tech_qa why?"],
            "`export --json`, 10,000 messages": ["export", "--json"],
        }.items():
            times = []
            for _ in range(5):
                start = time.perf_counter()
                env = os.environ | {"SLASHDESK_HOME": str(home.path)}
                subprocess.run([*program_of(options), *arguments], env=env, stdout=subprocess.DEVNULL, check=True)
                times.append((time.perf_counter() - start) * 1000)
            medians[what] = statistics.median(times)
            report.add(what, medians[what])
    filtering = medians["`scan`, a million characters"] - medians["`scan`, 2,000 characters"]
    report.add("filter, a million characters: the difference of the two scans", filtering / 1000, 0.2, "s")
