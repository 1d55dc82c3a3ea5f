import asyncio
import json
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from host_app.domain.limits import MIB
from host_app.servers.client.output_schemas import check_result
from host_app.system import picture_editing, worker_process
from host_app.system.worker_process import WorkerFailed, WorkerProcess, WorkerTimedOut
from tests.servers.client.test_connection import is_gone
from tests.support.media import png
from tests.support.waiting import wait

MEMORY = 1024 * MIB
FITS = ("check-schema", [b"{}", b"1"], 60, MEMORY)
ENDLESS_SCHEMA = '{"pattern": "^(a+)+$"}'
ENDLESS_VALUE = "a" * 80 + "!"
ENDLESS = ("check-schema", [ENDLESS_SCHEMA.encode(), json.dumps(ENDLESS_VALUE).encode()], 600, MEMORY)


@pytest.fixture
def worker():
    worker = WorkerProcess()
    yield worker
    worker.close()


@pytest.fixture
def children():
    """Lists the workers that this test has started, and that are still alive."""
    earlier = psutil.Process().children()
    return lambda: [child for child in workers_of(psutil.Process()) if child not in earlier]


def workers_of(parent):
    found = []
    for child in parent.children():
        with suppress(psutil.NoSuchProcess):
            if "worker" in child.cmdline():
                found.append(child)
    return found


def wait_until_busy(child):
    before = child.cpu_times().user
    wait(lambda: child.cpu_times().user > before + 0.05)


def test_the_worker_is_kept_and_started_again_after_a_job_runs_out_of_time(worker, children):
    worker.submit("typeset", ["x", False], 60, MEMORY).result()
    (first,) = children()
    worker.submit("typeset", ["y", False], 60, MEMORY).result()
    assert children() == [first]
    with pytest.raises(WorkerTimedOut):
        worker.submit("typeset", ["x+" * 200_000, False], 0.001, MEMORY).result()
    assert worker.submit("typeset", ["x", False], 60, MEMORY).result()
    worker.close()
    assert children() == []


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit.")
def test_each_job_has_its_own_limit_on_memory(worker):
    large = [png(4000, 4000), 100, MIB]
    assert worker.submit("scale-picture", [png(40, 20), 10, MIB], 60, 100 * MIB).result()
    assert worker.submit("scale-picture", large, 60, MEMORY).result()
    with pytest.raises(WorkerFailed):
        worker.submit("scale-picture", large, 60, 100 * MIB).result()


def test_an_idle_worker_ends_and_is_started_again(worker, children, monkeypatch):
    monkeypatch.setattr(worker_process, "_IDLE_SECONDS", 0.05)
    assert worker.submit(*FITS).result() == ""
    wait(lambda: not children())
    assert worker.submit(*FITS).result() == ""


def test_cancelling_ends_the_job_under_way_and_no_other(worker, children):
    worker.submit(*FITS).result()
    (child,) = children()
    running, waiting, last = (worker.submit(*job) for job in (ENDLESS, ENDLESS, FITS))
    wait_until_busy(child)
    waiting.cancel()
    wait_until_busy(child)
    running.cancel()
    assert last.result() == ""
    assert is_gone(child.pid)


def test_closing_cancels_every_job(worker, children):
    jobs = [worker.submit(*ENDLESS), worker.submit(*FITS)]
    worker.close()
    assert all(job.cancelled() for job in jobs)
    assert children() == []


def test_a_slow_check_holds_up_no_picture_and_ends_when_it_is_cancelled(worker, children, monkeypatch):
    monkeypatch.setattr("host_app.servers.client.output_schemas._worker", worker)
    monkeypatch.setattr("host_app.domain.limits.SCHEMA_SECONDS", 600)

    async def cancel_a_check():
        await check_result("{}", {"structuredContent": 1})
        (child,) = children()
        check = asyncio.create_task(check_result(ENDLESS_SCHEMA, {"structuredContent": ENDLESS_VALUE}))
        await asyncio.to_thread(wait_until_busy, child)
        assert await asyncio.to_thread(picture_editing.turned, png(40, 20), 6, False)
        check.cancel()
        return child

    child = asyncio.run(cancel_a_check())
    wait(lambda: is_gone(child.pid))


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_busy_worker_ends_with_the_app(is_killed):
    if is_killed and sys.platform == "win32":
        pytest.skip("On Windows, it goes on until the job's time limit.")
    script = (
        "import sys; from host_app.system.worker_process import WorkerProcess; worker = WorkerProcess();"
        f"worker.submit(*{FITS}).result(); worker.submit(*{ENDLESS}); print(flush=True); sys.stdin.read()"
    )
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", script], stdin=pipe, stdout=pipe, stderr=pipe) as app:
        app.stdout.readline()
        family = psutil.Process(app.pid).children()
        wait_until_busy(*workers_of(psutil.Process(app.pid)))
        if is_killed:
            app.kill()
        _, errors = app.communicate()
    assert errors == b""
    assert is_killed or app.returncode == 0
    wait(lambda: all(is_gone(child.pid) for child in family))
