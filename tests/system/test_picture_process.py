import sys

import pytest

from host_app.safety import pictures, scaling
from host_app.system import picture_process
from tests.support.media import png

PICTURE = png(40, 20)


def run_instead(monkeypatch, *command):
    monkeypatch.setattr(picture_process, "own_command", lambda _: list(command))


def test_the_child_turns_a_picture_as_this_process_would():
    assert picture_process.turned(PICTURE, 6, False) == pictures.turned(PICTURE, 6, False)


def test_the_child_scales_a_picture_as_this_process_would():
    assert picture_process.scaled_down(PICTURE, 10, 5000) == scaling.scaled_down(PICTURE, 10, 5000)


def test_unreadable_pixels_are_reported_as_such():
    with pytest.raises(pictures.PictureError, match="pixels cannot be read"):
        picture_process.turned(PICTURE[:45], 6, False)


def test_pillows_own_refusal_keeps_its_words():
    short_header = PICTURE[:8] + (5).to_bytes(4) + PICTURE[12:]
    with pytest.raises(ValueError, match="IHDR"):
        picture_process.turned(short_header, 6, False)


def test_a_child_that_dies_leaves_no_half_picture(monkeypatch):
    run_instead(monkeypatch, sys.executable, "-c", "import os; os.write(1, b'half'); os._exit(9)")
    with pytest.raises(pictures.PictureError):
        picture_process.turned(PICTURE, 6, False)


def test_the_picture_is_turned_here_if_no_child_can_start(monkeypatch, tmp_path):
    run_instead(monkeypatch, str(tmp_path / "missing"))
    assert picture_process.turned(PICTURE, 6, False) == pictures.turned(PICTURE, 6, False)
