"""Runs untrusted work that could hang or crash in a child process, under limits on time and memory."""

import asyncio
import faulthandler
import json
import subprocess
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from host_app.domain import limits
from host_app.system.frozen import environment_without_keys, own_command

COMMAND = "worker"
_IDLE_SECONDS = 60


class WorkerFailed(Exception):
    """The job passed a limit, or the process crashed or could not start."""


class WorkerProcess:
    """Starts the child at its first use and after it has died, and ends it when it has been idle for a while."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "worker")
        self._process: subprocess.Popen[bytes] | None = None
        self._idle_timer: asyncio.TimerHandle | None = None

    def submit(self, job: str, arguments: list[Any], seconds: float) -> Future[Any]:
        """The arguments and the result are JSON. Jobs run one at a time."""
        self._cancel_idle_timer()
        self._idle_timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._thread.submit, self._stop)
        return self._thread.submit(self._exchange, json.dumps([job, arguments, seconds]))

    async def close(self) -> None:
        self._cancel_idle_timer()
        if process := self._process:
            process.kill()  # This ends a job that is under way.
            await asyncio.wrap_future(self._thread.submit(self._stop))

    def _cancel_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()

    def _exchange(self, request: str) -> Any:
        try:
            if not self._process or self._process.poll() is not None:
                self._stop()
                self._process = _start_child()
            assert self._process.stdin
            assert self._process.stdout
            self._process.stdin.write(f"{request}\n".encode())
            self._process.stdin.flush()
            return json.loads(self._process.stdout.readline())
        except (OSError, ValueError) as error:
            self._stop()
            raise WorkerFailed from error

    def _stop(self) -> None:
        process = self._process
        self._process = None
        if process:
            with suppress(OSError), process:
                process.kill()


def _start_child() -> subprocess.Popen[bytes]:
    env = environment_without_keys()
    pipe = subprocess.PIPE
    # The child has a session of its own, so that Ctrl+Z does not suspend it while its time runs out.
    return subprocess.Popen(
        own_command(COMMAND), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=env, start_new_session=True
    )


def serve_jobs(jobs: Mapping[str, Callable[..., object]]) -> int:
    """The child's main function. Its input closes however the app exits, so it never outlives the app."""
    if sys.platform == "linux":
        import resource  # Windows does not have this module, and macOS does not enforce this limit.

        resource.setrlimit(resource.RLIMIT_DATA, (limits.WORKER_BYTES, limits.WORKER_BYTES))
    for line in sys.stdin.buffer:
        job, arguments, seconds = json.loads(line)
        # This timer fires even while native code holds the GIL.
        faulthandler.dump_traceback_later(seconds, exit=True)
        result = jobs[job](*arguments)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(result), flush=True)
    return 0
