"""Checks a tool's result against the output schema that its server listed.

`system/jobs/schemas.py` is the child's side.
"""

import asyncio
from typing import Any

from host_app.domain import limits
from host_app.domain.errors import ResultRefused
from host_app.domain.translation import tr
from host_app.system import json_steps
from host_app.system.worker_process import WorkerFailed, WorkerNotStarted, WorkerProcess, WorkerTimedOut

_worker = WorkerProcess()


async def check_result(schema: str, reply: dict[str, Any]) -> None:
    """Raises ResultRefused unless the result is known to fit. An error that the tool reports need not fit."""
    if not schema or reply.get("isError") is True:
        return
    if "structuredContent" not in reply:
        raise ResultRefused(
            tr("The tool ran, but its result lacks the structured content that its output schema promises.")
        )
    if problem := await _check_in_worker(schema, reply["structuredContent"]):
        raise ResultRefused(problem)


async def _check_in_worker(schema: str, value: object) -> str:
    """Returns a sentence that says what is wrong, or "" if the value fits.

    A thread would not do: a pattern can hold the GIL for ever, and the validator would stay in memory.
    """
    seconds = limits.SCHEMA_SECONDS
    job = _worker.submit(
        "check-schema", [schema.encode(), json_steps.dumps(value)], seconds, limits.SCHEMA_MEMORY_BYTES
    )
    try:
        return str(await asyncio.wrap_future(job))
    except WorkerNotStarted:
        return tr("The tool ran, but the check of its result could not be started.")
    except WorkerTimedOut:
        return tr(
            "The tool ran, but checking its result against its output schema passed the limit of {seconds:g} s.",
            seconds=seconds,
        )
    except WorkerFailed:
        return tr("The tool ran, but its result could not be checked against its output schema.")
