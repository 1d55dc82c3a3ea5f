"""Asks the worker process to typeset a formula."""

import asyncio
from concurrent.futures import Future
from typing import Any, NamedTuple

from host_app.domain import limits
from host_app.system.worker_process import WorkerProcess


class Typeset(NamedTuple):
    """A formula as a drawing in `currentColor`. Its measures are in units of the font's size."""

    svg: str
    width: float
    ascent: float
    descent: float


class Typesetter:
    """Owns the worker process. `jobs/formulas.py` is the child's side."""

    def __init__(self) -> None:
        self._worker = WorkerProcess()

    def submit(self, tex: str, *, is_display: bool) -> Future[Typeset | None]:
        """The result is None for a formula that cannot be typeset, for whatever reason."""
        typeset: Future[Typeset | None] = Future()
        typeset.set_running_or_notify_cancel()  # Cancelling would end the process, which is slow to start.
        if len(tex) > limits.FORMULA_CHARACTERS:
            typeset.set_result(None)
        else:
            job = self._worker.submit("typeset", [tex, is_display], limits.FORMULA_SECONDS, limits.FORMULA_MEMORY_BYTES)
            job.add_done_callback(lambda job: typeset.set_result(_result_of(job)))
        return typeset

    async def close(self) -> None:
        await asyncio.to_thread(self._worker.close)


def _result_of(job: Future[Any]) -> Typeset | None:
    return None if job.cancelled() or job.exception() or not job.result() else Typeset(*job.result())
