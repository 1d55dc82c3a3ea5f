"""Checks a tool's result against the output schema that its server listed."""

from typing import Any

import anyio

from host_app.domain import limits
from host_app.domain.errors import ResultRefused
from host_app.domain.translation import tr
from host_app.system import json_steps
from host_app.system.frozen import environment_without_keys, own_command


async def check_result(schema: str, reply: dict[str, Any]) -> None:
    """Raises ResultRefused unless the result is known to fit. An error that the tool reports need not fit."""
    if not schema or reply.get("isError") is True:
        return
    if "structuredContent" not in reply:
        raise ResultRefused(
            tr("The tool ran, but its result lacks the structured content that its output schema promises.")
        )
    if problem := await _check_in_child_process(schema, reply["structuredContent"]):
        raise ResultRefused(problem)


async def _check_in_child_process(schema: str, value: object) -> str:
    """Returns a sentence that says what is wrong, or "" if the value fits. `schema_process` is the child's side.

    A thread would not do: a pattern can hold the GIL for ever, and the validator would stay in memory.
    """
    seconds = limits.SCHEMA_SECONDS
    job = b"".join((f"{seconds}\n{schema}\n".encode(), json_steps.dumps(value), b"\n"))
    env = environment_without_keys()
    command = own_command("check-result")
    try:
        # The child has a session of its own, so that Ctrl+Z does not suspend it while its time runs out.
        process = await anyio.run_process(command, input=job, env=env, check=False, start_new_session=True)
    except OSError, anyio.BrokenResourceError:
        return tr("The tool ran, but the check of its result could not be started.")
    if process.returncode == 0:
        return process.stdout.decode(errors="replace")
    if b"Timeout (" in process.stderr:  # `faulthandler` writes this when it ends the child.
        return tr(
            "The tool ran, but checking its result against its output schema passed the limit of {seconds:g} s.",
            seconds=seconds,
        )
    return tr("The tool ran, but its result could not be checked against its output schema.")
