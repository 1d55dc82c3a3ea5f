"""Turns and scales pictures. A job returns the new picture, or Pillow's refusal as a text, or None if unreadable."""

from collections.abc import Callable

from host_app.safety import pictures, scaling


def turn(picture: bytes, orientation: int, is_lossy: bool) -> bytes | str | None:
    return _outcome_of(lambda: pictures.turned(picture, orientation, is_lossy))


def scale(picture: bytes, longest_side: int, max_bytes: int) -> bytes | str | None:
    return _outcome_of(lambda: scaling.scaled_down(picture, longest_side, max_bytes))


def _outcome_of(edit: Callable[[], bytes]) -> bytes | str | None:
    try:
        return edit()
    except pictures.PictureError:
        return None
    except ValueError as error:
        return str(error)
