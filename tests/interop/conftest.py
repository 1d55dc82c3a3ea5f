"""These tests run third-party servers. `tests/interop/install.sh` puts them in `.interop`."""

from pathlib import Path

import pytest

INSTALLED = Path(__file__).parents[2] / ".interop"


@pytest.fixture
def installed():
    def find(relative):
        path = INSTALLED / relative
        assert path.exists(), f"{path} is missing: run tests/interop/install.sh"
        return str(path)

    return find
