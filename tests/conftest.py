import os
import sys
from pathlib import Path

import pytest

from support.installs import Python

# `make matrix` lists a virtual environment for each Python version here.
VENVS = [Path(venv) for venv in os.environ.get("MATRIX_VENVS", "").split() or [sys.prefix]]


@pytest.fixture(scope="session")
def python():
    """The interpreter that runs the tests, which has the real programs installed too."""
    return Python(sys.executable)


@pytest.fixture(scope="session", params=VENVS, ids=lambda venv: venv.name)
def each_python(request):
    """Every interpreter under test. Count on nothing but importtrace being installed in it."""
    return Python(request.param / "bin" / "python")


def pytest_itemcollected(item):
    if "each_python" in item.fixturenames:
        item.add_marker("matrix")
