import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.interop, pytest.mark.timeout(400)]


@pytest.mark.parametrize("revision", ["2026-07-28", "2025-11-25"])
def test_every_required_client_scenario_passes(installed, tmp_path, revision):
    client = f"{sys.executable} {Path(__file__).with_name('conformance_client.py')}"
    suite = [installed("node_modules/.bin/conformance"), "client", "--command", client, "--requirements", revision]
    done = subprocess.run([*suite, "--timeout", "240000"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]
