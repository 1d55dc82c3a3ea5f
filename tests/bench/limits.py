"""Each stated limit, just under and far over, with the program's memory and time capped."""

import os
import resource
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from host_app.domain import limits
from tests.bench.content import Content
from tests.bench.harness import program_of, scratch_home
from tests.support.home import block, prompt, text
from tests.support.media import b64, png

MEMORY, SECONDS = 1024 * limits.MIB, 20
ENDLESS = {"command": sys.executable, "args": ["-c", "import os\nwhile True: os.write(1, b'x' * 65536)"]}


def replying(*messages, **more):
    def set_up(home):
        home.server(prompts=[prompt("p")], replies={"p": {"messages": list(messages), **more}})
        return ["expand", "/s:p"]

    return set_up


def listing(count):
    def set_up(home):
        home.server(prompts=[{"name": f"p{n}"} for n in range(count)], page=25_000)
        return ["servers"]

    return set_up


def suggesting(count):
    def set_up(home):
        home.server(prompts=[prompt("p", "a")], completions={"a": [f"v{n}" for n in range(count)]})
        return ["complete", "/s:p v", "--json"]

    return set_up


def never_ending(home):
    home.add("s", ENDLESS)
    return ["servers"]


def sized_file(name, size, *arguments):
    def set_up(home):
        path = home.write(name, b"{}".ljust(min(size, limits.TEXT_FILE_BYTES)))
        os.truncate(path, size)
        return [argument or path for argument in arguments]

    return set_up


def image(data):
    return block(type="image", mimeType="image/png", data=b64(data))


def cases(content):
    """What is tried, how it is set up, and the words of the refusal, if there must be one."""
    words = content.words(400_000)[: limits.EXPANSION_CHARACTERS - 10]
    yield "wire message of 31.9 MiB", replying(text("hi"), padding="x" * int(31.9 * limits.MIB)), ""
    yield "wire message without end", never_ending, "32 MiB"
    yield "1,999,990 characters", replying(text(words)), ""
    yield "30 million characters", replying(text(words * 15)), "2,000,000"
    yield "1,000 messages", replying(*[text("hi")] * 1000), ""
    yield "200,000 messages", replying(*[text("hi")] * 200_000), "1,000"
    yield "image of 20 MiB", replying(image(png().ljust(limits.MEDIA_BYTES))), ""
    yield "image of 23.9 MiB", replying(image(png().ljust(int(23.9 * limits.MIB)))), "20 MiB"
    yield "image of 49 megapixels", replying(image(png(7000, 7000))), ""
    yield "image of 4 million megapixels", replying(image(png(2 * 10**6, 2 * 10**6, header_only=True))), "50 megapixels"
    yield "50,000 prompts", listing(50_000), ""
    yield "a million prompts", listing(10**6), "50,000"
    yield "100 suggestions", suggesting(100), ""
    yield "a million suggestions", suggesting(10**6), '"hasMore": true'
    yield "servers.json of 8 MiB", sized_file("servers.json", limits.TEXT_FILE_BYTES, "servers"), ""
    yield "servers.json of 10 GiB", sized_file("servers.json", 10 << 30, "servers"), "8 MiB"
    yield "prompt file of 10 GiB", sized_file("prompts/p.md", 10 << 30, "prompts"), "1 MiB"
    yield "text of 10 GiB to scan", sized_file("text", 10 << 30, "scan", ""), "8 MiB"


def capped(command, home):
    """Its exit code, its output, and the most memory that it held, its servers aside."""
    output, peak, deadline = home.scratch / "output", 0, time.monotonic() + SECONDS
    with output.open("w") as file:
        process = psutil.Popen(
            command,
            env=os.environ | {"SLASHDESK_HOME": str(home.path)},
            stdout=file,
            stderr=subprocess.STDOUT,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
        )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
            if time.monotonic() > deadline:
                process.kill()
        time.sleep(0.005)
    return process.returncode, output.read_text(), peak


def run(report, options):
    for what, set_up, refusal in cases(Content(options.seed)):
        with scratch_home() as home:
            arguments, start = set_up(home), time.perf_counter()
            code, said, peak = capped([*program_of(options), *arguments], home)
        assert "Traceback" not in said, said[-2000:]
        assert refusal in said if refusal else code == 0 and "limit" not in said[-500:], (what, code, said[-500:])
        outcome = "refused" if refusal else "taken"
        report.add(what, time.perf_counter() - start, SECONDS, "s", f"{outcome}; {peak / 1e6:.0f} MB")
