"""Turns and scales pictures in a short-lived child process.

A thread would not do: Pillow holds the GIL while it allocates a picture and while it decodes WebP, which freezes the
window for up to half a second.
"""

import json
import subprocess
import sys
from collections.abc import Callable

from host_app.safety import pictures, scaling
from host_app.system.frozen import environment_without_keys, own_command

_JOBS: dict[str, Callable[..., bytes]] = {"turn": pictures.turned, "scale": scaling.scaled_down}
_VALUE_ERROR = 3
"""With this exit status, the child's output is the message of a ValueError from Pillow."""


def turned(picture: bytes, orientation: int, is_lossy: bool) -> bytes:
    """Does what `pictures.turned` does. It blocks, so call it from a thread."""
    return _run("turn", picture, orientation, is_lossy)


def scaled_down(picture: bytes, longest_side: int, max_bytes: int) -> bytes:
    """Does what `scaling.scaled_down` does. It blocks, so call it from a thread."""
    return _run("scale", picture, longest_side, max_bytes)


def _run(job: str, picture: bytes, *arguments: int) -> bytes:
    request = b"\n".join((json.dumps([job, *arguments]).encode(), picture))
    try:
        child = subprocess.run(
            own_command("edit-picture"), input=request, env=environment_without_keys(), capture_output=True, check=False
        )
    except OSError:  # A pause of the window is better than a lost picture.
        return _JOBS[job](picture, *arguments)
    if child.returncode == _VALUE_ERROR:
        raise ValueError(child.stdout.decode(errors="replace"))
    if child.returncode:
        raise pictures.PictureError("picture-unreadable")
    return child.stdout


def edit_input() -> int:
    """The child's main function. Reads a line that names the job, and then the picture. Writes the new picture."""
    job, *arguments = json.loads(sys.stdin.buffer.readline())
    try:
        sys.stdout.buffer.write(_JOBS[job](sys.stdin.buffer.read(), *arguments))
    except pictures.PictureError:
        return 1
    except ValueError as error:
        print(error, end="")
        return _VALUE_ERROR
    return 0
