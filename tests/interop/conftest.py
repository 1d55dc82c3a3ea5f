"""These tests run third-party programs. `tests/interop/install.sh` puts them in `.interop`."""

import os
from pathlib import Path

import pytest

INSTALLED = Path(__file__).parents[2] / ".interop"


@pytest.fixture
def installed(monkeypatch):
    monkeypatch.setenv("PATH", f"{INSTALLED / 'tools/bin'}{os.pathsep}{os.environ['PATH']}")

    def find(relative):
        path = INSTALLED / relative
        assert path.exists(), f"{path} is missing: run tests/interop/install.sh"
        return str(path)

    return find


@pytest.fixture
def fastmcp(installed):
    """The entry that starts `fastmcp_prompts.py`."""
    script = str(Path(__file__).with_name("fastmcp_prompts.py"))
    return {"command": installed("fastmcp/bin/python"), "args": [script], "env": {"FASTMCP_CHECK_FOR_UPDATES": "off"}}
