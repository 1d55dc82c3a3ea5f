"""Child processes that end with the app, together with everything that they started."""

import asyncio
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

import anyio
from anyio.abc import Process
from anyio.lowlevel import RunVar

from host_app.system.process_watchdog import WATCHDOG_ENVIRONMENT, watchdog_command

_GRACE = 1.0
_START_SLOT_SECONDS = 0.04
_start_slots = RunVar[anyio.Semaphore]("start_slots")
"""Limits how many servers start at once, which leaves a processor for the window."""


@asynccontextmanager
async def running(command: Sequence[str], env: Mapping[str, str], cwd: str | None) -> AsyncIterator[Process]:
    """Runs the command with pipes for stdin, stdout and stderr.

    When the block ends, its stdin is closed. It has a moment to exit, and then its whole process tree is ended.
    """
    slots = _start_slots.get(None) or anyio.Semaphore(max(1, (os.cpu_count() or 1) - 1))
    _start_slots.set(slots)
    await slots.acquire()
    try:
        with anyio.CancelScope(shield=True):
            process, watchdog = await _start(command, env, cwd)
    finally:
        asyncio.get_running_loop().call_later(_START_SLOT_SECONDS, slots.release)
    try:
        yield process
    finally:
        with anyio.CancelScope(shield=True):
            assert process.stdin
            with anyio.move_on_after(_GRACE), suppress(OSError, anyio.BrokenResourceError):
                await process.stdin.aclose()
                await process.wait()
            await _end_tree(process)
            if watchdog:
                watchdog.kill()
                await watchdog.aclose()
            with anyio.move_on_after(_GRACE):
                await process.aclose()


if sys.platform == "win32":
    from mcp.os.win32.utilities import create_windows_process, terminate_windows_process_tree

    async def _start(command: Sequence[str], env: Mapping[str, str], cwd: str | None) -> tuple[Process, Process | None]:
        # No watchdog is needed: the SDK uses a job object, which Windows ends when the app's handle closes.
        process = await create_windows_process(
            command[0], list(command[1:]), dict(env), cast(Any, subprocess.PIPE), cwd
        )
        return cast(Process, process), None

    async def _end_tree(process: Process) -> None:
        await terminate_windows_process_tree(process)

else:
    from mcp.os.posix.utilities import terminate_posix_process_tree

    async def _start(command: Sequence[str], env: Mapping[str, str], cwd: str | None) -> tuple[Process, Process | None]:
        process = await anyio.open_process(command, env=env, cwd=cwd, start_new_session=True)
        watchdog = await anyio.open_process(
            watchdog_command(process.pid),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=WATCHDOG_ENVIRONMENT,
            start_new_session=True,
        )
        return process, watchdog

    async def _end_tree(process: Process) -> None:
        await terminate_posix_process_tree(process, _GRACE)
