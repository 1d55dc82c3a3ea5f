"""Saves the window's appearance. It is read before the first paint, so the file is plain JSON."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from host_app.domain.errors import FileError
from host_app.system.files import write_bytes

_MIN_ZOOM = 0.5
_MAX_ZOOM = 3


class WindowState(NamedTuple):
    """The window's appearance, which is restored at the next start."""

    geometry: str = ""
    theme: str = "system"
    zoom: float = 1.0
    shows_sidebar: bool = True


def load_state(path: Path) -> WindowState:
    """Returns the defaults if the file is missing or malformed."""
    with suppress(OSError, ValueError):
        saved = json.loads(path.read_bytes())
        match saved:
            case {"geometry": str(geometry), "theme": "system" | "light" | "dark" as theme, "zoom": float(zoom)}:
                shows_sidebar = saved.get("shows_sidebar") is not False
                return WindowState(geometry, theme, min(max(zoom, _MIN_ZOOM), _MAX_ZOOM), shows_sidebar)
    return WindowState()


def save_state(path: Path, state: WindowState) -> None:
    with suppress(FileError):
        write_bytes(path, json.dumps(state._asdict()).encode(), durable=False)
