import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from host_app.safety import pictures, scaling
from host_app.system import picture_editing, worker_process
from tests.support.media import png

PICTURE = png(40, 20)


def run_instead(monkeypatch, *command):
    monkeypatch.setattr(picture_editing, "_worker", worker_process.WorkerProcess())
    monkeypatch.setattr(worker_process, "own_command", lambda _: list(command))


def test_the_child_turns_a_picture_as_this_process_would():
    assert picture_editing.turned(PICTURE, 6, False) == pictures.turned(PICTURE, 6, False)


def test_the_child_scales_a_picture_as_this_process_would():
    assert picture_editing.scaled_down(PICTURE, 10, 5000) == scaling.scaled_down(PICTURE, 10, 5000)


def test_unreadable_pixels_are_reported_as_such():
    with pytest.raises(pictures.PictureError, match="pixels cannot be read"):
        picture_editing.turned(PICTURE[:45], 6, False)


def test_pillows_own_refusal_keeps_its_words():
    short_header = PICTURE[:8] + (5).to_bytes(4) + PICTURE[12:]
    with pytest.raises(ValueError, match="IHDR"):
        picture_editing.turned(short_header, 6, False)


def test_a_child_that_dies_leaves_no_half_picture(monkeypatch):
    half = b'[{"bytes": 8}]\nhalf'
    run_instead(monkeypatch, sys.executable, "-c", f"import os; os.read(0, 1); os.write(1, {half}); os._exit(9)")
    with pytest.raises(pictures.PictureError, match="crashed"):
        picture_editing.turned(PICTURE, 6, False)


def test_a_child_that_cannot_start_is_reported(monkeypatch, tmp_path):
    run_instead(monkeypatch, str(tmp_path / "missing"))
    with pytest.raises(pictures.PictureError, match="could not be started"):
        picture_editing.turned(PICTURE, 6, False)


def test_each_thread_gets_its_own_picture():
    originals = [png(width, 20) for width in range(30, 46)]
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(lambda picture: picture_editing.turned(picture, 6, False), originals))
    assert results == [pictures.turned(picture, 6, False) for picture in originals]
