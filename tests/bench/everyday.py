"""The longest stall in each of the other things that users do, the first time that they do it."""

import io
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, closing

from PIL import Image

from tests.bench.content import Content
from tests.bench.harness import come_to_rest, program_of, ready, scratch_home
from tests.bench.history import fill, open_chat
from tests.bench.stopwatch import Stalls
from tests.support.home import block, prompt, text
from tests.support.media import b64, photo_exif, png
from tests.support.web import Model, calls

WINDOW = (0, 0, 1180, 760)
LAUNCHES = 3
COPIER = """
import sys
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
app, copied = QGuiApplication([]), QMimeData()
copied.setData(sys.argv[1], sys.stdin.buffer.read())
app.clipboard().setMimeData(copied)
print(flush=True)
app.exec()
"""


def tools(content, count):
    def schema():
        return {"type": "string", "description": content.words(12)}

    return [
        {
            "name": f"tool{number}",
            "description": content.words(60),
            "inputSchema": {"type": "object", "properties": {content.words(2, "_"): schema() for _ in range(8)}},
        }
        for number in range(count)
    ]


def large_photo(content):
    """It has 12 megapixels and about 6 MB, and has to be turned as one from a phone does."""
    noise = Image.frombytes("RGB", (1400, 1050), content.random.randbytes(1400 * 1050 * 3))
    file = io.BytesIO()
    noise.resize((4000, 3000)).save(file, "JPEG", quality=85, exif=photo_exif(orientation=6))
    return file.getvalue()


def furnish(home, content):
    picture = block(type="image", mimeType="image/jpeg", data=b64(large_photo(content)))
    answer = [{"type": "text", "text": content.markdown(20_000)}]
    for number in range(10):
        home.server(
            f"s{number}",
            capabilities={"prompts": {}, "tools": {}},
            prompts=[prompt("p", *"abcdef"), prompt("picture"), *content.prompts(30)],
            tools=tools(content, 100 if number == 0 else 15),
            replies={"p": [text(content.markdown(3000))], "picture": [picture] * (number == 1), "tool0": answer},
        )
    varied = "".join(chr(content.random.randrange(0x4E00, 0x9FA5)) for _ in range(1_900_000))
    home.server(
        "long",
        capabilities={"prompts": {}, "tools": {}},
        prompts=[prompt("p")],
        tools=tools(content, 1),
        replies={"p": [text("Read it.")], "tool0": [{"type": "text", "text": varied}]},
    )
    fill(home, content, [2] * 5000 + [10_000])


def steps(desktop, content, other_programs):
    def copy(kind, data):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        copier = other_programs.enter_context(desktop.running([sys.executable, "-c", COPIER, kind], {}, **pipes))
        copier.stdin.write(data)
        copier.stdin.close()
        copier.stdout.readline()

    def keys(*chords):
        return lambda: desktop.press(*chords)

    def line(words):
        def enter():
            for character in words:
                desktop.type(character)
                time.sleep(0.03)
            desktop.press("Return")

        return enter

    def answering(title, key="Escape"):
        def answer():
            desktop.focus(title)
            time.sleep(0.5)
            desktop.press(key)
            desktop.until(lambda: not desktop.find(title))
            desktop.focus("Slashdesk")

        return answer

    def resize():
        for width in (*range(1170, 800, -10), *range(800, 1190, 10)):
            desktop.resize("Slashdesk", width, 760)
            time.sleep(0.03)

    yield "help", keys("F1"), keys("Escape")
    # It passes over the Models section, which would look for the runtimes of whoever runs this.
    yield "settings", keys("ctrl+comma"), keys("Up"), keys("Up"), keys("ctrl+Home"), keys("Escape")
    yield "the Servers page", keys("ctrl+shift+m"), keys("Down"), keys("Escape")
    yield "the Prompts page", keys("ctrl+shift+p"), lambda: desktop.type("s1"), keys("Down"), keys("Escape")
    yield "searching the chats", keys("ctrl+k"), lambda: desktop.type("return"), keys("Escape")
    yield "the sidebar", keys("ctrl+b"), keys("ctrl+b")
    yield "choosing tools", line("/tools"), keys("Escape")
    yield "system prompt", line("/system"), keys("Escape")
    yield "searching 400 models", keys("ctrl+l"), lambda: desktop.type("model 3"), keys("Escape")
    yield "saving a prompt", keys("ctrl+shift+s"), keys("Escape"), keys("Escape")
    yield "file dialog", keys("ctrl+o"), answering("Attach")
    yield "dark theme", line("/dark")
    yield "light theme", line("/light")
    yield "zoom", keys("ctrl+equal"), keys("ctrl+0")
    yield "resizing", resize
    yield "find in the chat", keys("ctrl+f"), line("return ba"), keys("Return"), keys("Escape")
    yield "copying the chat", keys("ctrl+shift+c")
    yield "argument form", lambda: desktop.type("/s1:p "), keys("ctrl+e"), keys("Escape", "ctrl+a", "BackSpace")
    yield "new chat", keys("ctrl+n")
    yield "a picture of 12 megapixels and 6 MB", line("/s1:picture "), answering("Review", "ctrl+Return")
    yield "a review with 100 tools", line("/s0:p x"), answering("Review", "ctrl+Return")
    yield "a tool call", line("Go on"), answering("Allow", "ctrl+Return")
    copy("image/png", png(2560, 1440))
    yield "pasting a screenshot", keys("ctrl+v"), answering("Review", "ctrl+Return")
    copy("text/plain", content.markdown(9000).encode())
    yield "pasting and sending 9,000 characters", keys("ctrl+v"), line("What is this?")
    copy("text/plain", content.markdown(100_000).encode())
    yield "pasting and sending 100,000 characters", keys("ctrl+v"), line("And this?")
    copy("text/plain", content.markdown(2_000_000).encode())
    yield "pasting and sending 2,000,000 characters", keys("ctrl+v"), line("And this?")
    prompted = (keys("ctrl+n"), line("/long:p "), answering("Review", "ctrl+Return"))
    yield "a tool result of 1,900,000 Chinese characters", *prompted, answering("Allow", "ctrl+Return")
    yield "opening the chat with the 2,000,000 characters again", lambda: desktop.click(100, 239)
    yield "opening the chat with that result again", lambda: desktop.click(100, 205)
    yield "compacting that chat", line("/compact"), answering("Review", "ctrl+Return")
    yield "deleting and erasing that chat", line("/delete"), lambda: time.sleep(10.5)


def one_launch(options):
    content = Content(options.seed)
    with scratch_home() as home, closing(Model()) as model, ExitStack() as other_programs:
        furnish(home, content)
        model.listed = [{"id": f"maker/model-{number}", "context_length": 128_000} for number in range(400)]
        model.turns = [["Seen."], [content.markdown(2000)], calls(("s0__tool0", {}))]
        model.turns += [["Seen."]] * 4 + [calls(("long__tool0", {}))]
        with ready(home, program_of(options), model.url) as (desktop, process):
            open_chat(desktop, 0)
            for what, *actions in steps(desktop, content, other_programs):
                with Stalls(desktop.find("Slashdesk")) as stalls:
                    assert all(desktop.painted(WINDOW, action, quiet=0.3, patience=5) for action in actions), what
                    come_to_rest(process)
                yield what, stalls.longest


def run(report, options):
    launches = [dict(one_launch(options)) for _ in range(LAUNCHES)]
    for what in launches[0]:
        stalls = [launch[what] for launch in launches]
        beside = f"median launch {statistics.median(stalls):.0f} ms"
        report.add(f"longest stall in {LAUNCHES} launches, {what}", max(stalls), 50, beside=beside)
