"""Records the README's animation from the real app. Needs Xvfb, ImageMagick and a model endpoint.

OPENAI_BASE_URL=... .venv/bin/python packaging/capture.py MODEL
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.support.desktop import Desktop  # noqa: E402
from tests.support.display import virtual_display  # noqa: E402
from tests.support.waiting import wait  # noqa: E402

WIDTH, HEIGHT = 1000, 680


def record(desktop: Desktop, folder: Path) -> list[str]:
    frames: list[str] = []

    def frame(hundredths: int, after: float = 0.25) -> None:
        time.sleep(after)
        (path := folder / f"{len(frames)}.bgra").write_bytes(desktop.pixels(0, 0, WIDTH, HEIGHT))
        frames.extend(("-delay", str(hundredths), str(path)))

    def type_slowly(text: str, step: int = 1) -> None:
        for at in range(0, len(text), step):
            desktop.type(text[at : at + step])
            frame(12)

    desktop.focus("Slashdesk")
    desktop.resize("Slashdesk", WIDTH, HEIGHT)
    frame(100, after=4)
    desktop.type("/")
    frame(130)
    type_slowly("rev")
    frame(70)
    desktop.press("Tab")
    type_slowly("language=py", 3)
    frame(120)
    desktop.press("Tab")
    type_slowly("def mean(xs): return sum(xs) / len(xs)", 5)
    frame(70)
    desktop.press("Return")
    review = wait(lambda: desktop.find("Review"))  # There is no window manager to place it and give it an edge.
    review.change_attributes(border_pixel=0x8A8A86)
    review.configure(x=270, y=110, border_width=1)
    desktop.focus("Review")
    frame(280, after=0.8)
    desktop.press("ctrl+Return")
    wait(lambda: not desktop.find("Review"))
    for _ in range(6):
        frame(25, after=0.15)
    frame(300, after=0.1)
    return frames


with tempfile.TemporaryDirectory() as scratch, virtual_display(f"{WIDTH}x{HEIGHT}"):
    env = {"HOME": scratch, "SLASHDESK_HOME": scratch, "OPENAI_BASE_URL": os.environ["OPENAI_BASE_URL"]}
    with (desktop := Desktop()).running([sys.executable, "-m", "host_app", "--model", sys.argv[1]], env):
        frames = record(desktop, Path(scratch))
    raw = ("-size", f"{WIDTH}x{HEIGHT}", "-depth", "8")
    output = ROOT / "docs/images/main-job.gif"
    subprocess.run(["convert", *raw, *frames, "-alpha", "off", "+dither", "-layers", "Optimize", output], check=True)
