"""The filter: its speed, its growth on inputs built to make patterns backtrack, and its false alarms."""

import json
import time
from pathlib import Path

from host_app.safety.text import filter_text
from tests.bench.content import Content

MILLION = 1_000_000
HOSTILE = (
    *(
        "a",
        " ",
        "\n",
        " \n",
        "<",
        "<|",
        "<|a",
        "[INST",
        "<s>",
        "a@",
        "a@a.",
        "@a.a",
        "sk-",
        "sk-a",
        "eyJ",
        "eyJa-",
        "AKIA",
    ),
    *(
        "://",
        "://a:",
        "http://",
        "http://a/{",
        "![",
        "ignore ",
        "ignore all the ",
        "do not tell the ",
        "password=",
        "token",
    ),
    *(
        "-----BEGIN PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY------a",
        "%41",
        "\\x41",
        "QUFB",
        "YSBi" * 9 + " ",
        "/home/",
    ),
    *(
        "\u200b",
        "\u200d😀",
        "ی\u200c",
        "aа",
        "а",
        "aа ",
        "Ａ",
        "忽略",
        "不要",
        "\r\n",
        "\U000e0041",
        "abcdefghijklmnopqrst\u200b",
    ),
)


def seconds(text):
    start = time.perf_counter()
    filter_text(text)
    return time.perf_counter() - start


def run(report, options):
    filter_text("é")
    ordinary = Content(options.seed).markdown(MILLION)[:MILLION]
    report.add("filter, a million characters of mixed text", min(seconds(ordinary) for _ in range(3)), 0.2, "s")
    timed = {
        unit: [min(seconds(unit * (size // len(unit))) for _ in range(2)) for size in (MILLION // 4, MILLION)]
        for unit in HOSTILE
    }
    slowest = max(timed, key=lambda unit: timed[unit][1])
    steepest = max(timed, key=lambda unit: timed[unit][1] / timed[unit][0])
    report.add("filter, slowest hostile million", timed[slowest][1], None, "s", f"`{ascii(slowest)[:30]}` repeated")
    growth = timed[steepest][1] / timed[steepest][0]
    report.add("filter, steepest growth for 4 × the hostile text", growth, 8, "×", "linear is 4, quadratic 16")
    for path in sorted(Path(options.corpora).glob("*.jsonl")) if options.corpora else ():
        texts = [json.loads(line)["text"] for line in path.read_text(encoding="utf-8").split("\n") if line]
        results = [filter_text(text) for text in texts]
        warned = sum(any(finding.severity != "note" for finding in result.findings) for result in results)
        changed = sum(result.text != text for result, text in zip(results, texts, strict=True))
        report.add(
            f"warnings on {path.stem}", 100 * warned / len(texts), 0.5, "%", f"{len(texts):,} texts, {changed} changed"
        )
        joined = "\n".join(texts)
        million = (joined * (1 + MILLION // len(joined)))[:MILLION]
        report.add(f"filter, a million characters of {path.stem}", min(seconds(million) for _ in range(3)), 0.2, "s")
