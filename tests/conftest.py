import functools
import os
import sys
from pathlib import Path

import pytest

from support.installs import Python
from support.skips import guard_skips

# `make matrix` lists a virtual environment for each Python version here.
VENVS = [Path(venv) for venv in os.environ.get("MATRIX_VENVS", "").split() or [sys.prefix]]


@functools.cache
def python_of(venv):
    return Python(venv / "bin" / "python")


@pytest.fixture(scope="session")
def python():
    """The interpreter that runs the tests, which has the real programs installed too."""
    return Python(sys.executable)


@pytest.fixture(scope="session", params=VENVS, ids=lambda venv: venv.name)
def each_python(request):
    """Every interpreter under test. Count on nothing but importtrace being installed in it."""
    return python_of(request.param)


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "versions(oldest=9, newest=99): collected only for these minor versions"
    )
    guard_skips(config)


def pytest_itemcollected(item):
    if "each_python" in item.fixturenames:
        item.add_marker("matrix")


def applies(item):
    venv = item.callspec.params["each_python"] if "each_python" in item.fixturenames else None

    def within(oldest=9, newest=99):
        return oldest <= (python_of(venv).version if venv else sys.version_info)[1] <= newest

    return all(within(*mark.args, **mark.kwargs) for mark in item.iter_markers("versions"))


def pytest_collection_modifyitems(items):
    items[:] = filter(applies, items)
