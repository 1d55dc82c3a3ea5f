"""Asks a worker process to turn or scale a picture. `jobs/pictures.py` is the child's side.

A thread would not do: Pillow holds the GIL while it allocates a picture and while it decodes WebP, which freezes the
window for up to half a second.
"""

from host_app.domain import limits
from host_app.safety.pictures import PictureError
from host_app.system.worker_process import WorkerFailed, WorkerNotStarted, WorkerProcess

_worker = WorkerProcess()


def turned(picture: bytes, orientation: int, is_lossy: bool) -> bytes:
    """Does what `pictures.turned` does. It blocks, so call it from a thread."""
    return _run("turn-picture", picture, orientation, is_lossy)


def scaled_down(picture: bytes, longest_side: int, max_bytes: int) -> bytes:
    """Does what `scaling.scaled_down` does. It blocks, so call it from a thread."""
    return _run("scale-picture", picture, longest_side, max_bytes)


def _run(job: str, *arguments: object) -> bytes:
    try:
        outcome = _worker.submit(job, arguments, limits.PICTURE_SECONDS, limits.PICTURE_MEMORY_BYTES).result()
    except WorkerNotStarted as error:
        raise PictureError("picture-worker-not-started") from error
    except WorkerFailed as error:
        raise PictureError("picture-worker-failed") from error
    match outcome:
        case bytes():
            return outcome
        case str():
            raise ValueError(outcome)
    raise PictureError("picture-unreadable")
