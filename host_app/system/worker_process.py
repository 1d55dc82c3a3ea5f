"""Runs untrusted work that could hang or crash in a child process, under limits on time and memory.

`jobs/serve.py` is the child's side, and lists the jobs.
"""

import atexit
import json
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import ExitStack, suppress
from typing import IO, Any, NamedTuple

from host_app.system.frozen import environment_without_keys, own_command
from host_app.system.process_watchdog import WATCHDOG_ENVIRONMENT, watchdog_command

_IDLE_SECONDS = 60
_MALLOC_SETTINGS = {"MALLOC_MMAP_THRESHOLD_": "1048576"}
"""Without this, glibc keeps half a gigabyte in the idle child after a large picture."""
_TIMEOUT_REPORT = b"Timeout ("
"""`faulthandler` writes this when it ends the child."""


class WorkerFailed(Exception):
    """The job has no result. It passed its limit on memory or crashed, unless a subclass gives another reason."""


class WorkerTimedOut(WorkerFailed):
    """The job passed its time limit."""


class WorkerNotStarted(WorkerFailed):
    """The process could not be started."""


class _Job(NamedTuple):
    request: list[bytes]
    future: Future[Any]


class WorkerProcess:
    """Starts the child at its first use and after it has died, and ends it when it has been idle for a while.

    Any thread may use it. Jobs run one at a time, so each kind of work that must not wait has its own instance.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        """It guards the two fields below."""
        self._jobs: deque[_Job] = deque()
        """The first job is the one under way."""
        self._thread: threading.Thread | None = None

    def submit(self, job: str, arguments: Sequence[object], seconds: float, memory_bytes: int) -> Future[Any]:
        """Each argument, and the result, is either bytes or JSON. Cancelling the future ends even a job under way."""
        future: Future[Any] = Future()
        request = encode_values([job, seconds, memory_bytes, *arguments])
        with self._changed:
            if not self._thread:
                self._jobs = deque()
                # Python would wait for any other kind of thread before it calls `close` at exit.
                self._thread = threading.Thread(target=self._work, args=[self._jobs], name="worker", daemon=True)
                self._thread.start()
                atexit.unregister(self.close)
                atexit.register(self.close)
            self._jobs.append(_Job(request, future))
            self._changed.notify_all()
        return future

    def close(self) -> None:
        """Cancels all jobs, and blocks until the child has ended. A later job starts a new one."""
        with self._changed:
            atexit.unregister(self.close)
            thread = self._thread
            self._thread = None
            jobs = list(self._jobs)
            self._changed.notify_all()
        for job in reversed(jobs):
            job.future.cancel()
        if thread:
            thread.join()

    def _work(self, jobs: deque[_Job]) -> None:
        child = _Child()
        try:
            while self._wait_for_job(jobs):
                child.run(jobs[0])
                with self._changed:
                    jobs.popleft()
        finally:
            child.stop()

    def _wait_for_job(self, jobs: deque[_Job]) -> bool:
        """Returns False if the thread has to end, because it was idle for too long or the worker was closed."""
        thread = threading.current_thread()
        with self._changed:
            if not self._changed.wait_for(lambda: jobs or self._thread is not thread, _IDLE_SECONDS):
                self._thread = None
            return self._thread is thread


class _Child:
    """The process itself, as one thread uses it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._running = ExitStack()

    def run(self, job: _Job) -> None:
        """The future is never marked as running, because then it could not be cancelled."""
        if job.future.cancelled():
            return
        with suppress(InvalidStateError):  # The job was cancelled meanwhile.
            try:
                job.future.set_result(self._exchange(job))
            except WorkerFailed as error:
                self.stop()
                job.future.set_exception(error)
        if job.future.cancelled():
            self.stop()

    def stop(self) -> None:
        self._process = None
        with suppress(OSError):  # Closing the pipe to a dead child fails if a part of a request is still unsent.
            self._running.close()

    def _exchange(self, job: _Job) -> Any:
        process = self._process if self._process and self._process.poll() is None else self._restart()
        job.future.add_done_callback(lambda future: process.kill() if future.cancelled() else None)
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.writelines(job.request)
            process.stdin.flush()
            (result,) = read_values(process.stdout)
        except (OSError, EOFError, ValueError, TypeError, KeyError) as error:
            raise WorkerFailed from error
        return result

    def _restart(self) -> subprocess.Popen[bytes]:
        self.stop()
        env = environment_without_keys() | _MALLOC_SETTINGS
        try:
            self._process = self._start(own_command("worker"), env, subprocess.PIPE)
            # An idle child ends when its input closes, but a busy one would go on until its time limit.
            if sys.platform != "win32":
                self._start(watchdog_command(self._process.pid), WATCHDOG_ENVIRONMENT, subprocess.DEVNULL)
        except OSError as error:
            raise WorkerNotStarted from error
        return self._process

    def _start(self, command: list[str], env: dict[str, str], stdout: int) -> subprocess.Popen[bytes]:
        # The child has a session of its own, so that Ctrl+Z does not suspend it while its time runs out.
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=stdout, stderr=subprocess.DEVNULL, env=env, start_new_session=True
        )
        self._running.enter_context(process)
        self._running.callback(process.kill)
        return process


def encode_values(values: Sequence[object]) -> list[bytes]:
    """Returns a line of JSON, and then the values that are bytes, which are neither copied nor escaped."""
    header = [{"bytes": len(value)} if isinstance(value, bytes) else {"json": value} for value in values]
    return [f"{json.dumps(header)}\n".encode(), *(value for value in values if isinstance(value, bytes))]


def read_values(stream: IO[bytes]) -> list[Any]:
    """Reads what `encode_values` made. Raises EOFError if the stream ends first."""
    header = stream.readline()
    if not header:
        raise EOFError
    if header.startswith(_TIMEOUT_REPORT):
        raise WorkerTimedOut
    return [_read_exactly(stream, one["bytes"]) if "bytes" in one else one["json"] for one in json.loads(header)]


def _read_exactly(stream: IO[bytes], length: int) -> bytes:
    data = stream.read(length)
    if len(data) < length:
        raise EOFError
    return data
