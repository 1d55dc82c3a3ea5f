"""The worker process's main function. `system/worker_process.py` is the app's side."""

import faulthandler
import pkgutil
import sys
from contextlib import suppress

from host_app.system.worker_process import encode_values, read_values

# A module is imported at its first job, since mathra, jsonschema and Pillow each cost time and memory to load.
_JOBS = {
    "typeset": "host_app.system.jobs.formulas:typeset",
    "check-schema": "host_app.system.jobs.schemas:find_problem",
    "turn-picture": "host_app.system.jobs.pictures:turn",
    "scale-picture": "host_app.system.jobs.pictures:scale",
}


def serve() -> int:
    """Does one job after another until its input closes. An exception in a job ends the process."""
    with suppress(EOFError):
        while True:
            _do_next_job()
    return 0


def _do_next_job() -> None:
    name, seconds, memory_bytes, *arguments = read_values(sys.stdin.buffer)
    _limit_memory(memory_bytes)
    job = pkgutil.resolve_name(_JOBS[name])
    # This timer fires even while native code holds the GIL. Its report takes the place of the reply.
    faulthandler.dump_traceback_later(seconds, exit=True, file=sys.stdout)
    result = job(*arguments)
    faulthandler.cancel_dump_traceback_later()
    sys.stdout.buffer.writelines(encode_values([result]))
    sys.stdout.buffer.flush()


def _limit_memory(memory_bytes: int) -> None:
    """Sets only the soft limit, so that the next job can have a higher one."""
    if sys.platform == "linux":
        import resource  # Windows does not have this module, and macOS does not enforce this limit.

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        soft = memory_bytes if hard == resource.RLIM_INFINITY else min(memory_bytes, hard)
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
