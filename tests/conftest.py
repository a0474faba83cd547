import os
import sys
from pathlib import Path

import pytest

from support.installs import Python

# `make matrix` lists the virtual environments of the other Python versions here.
VENVS = [Path(sys.prefix), *map(Path, os.environ.get("MATRIX_VENVS", "").split())]


@pytest.fixture(scope="session")
def python():
    """The interpreter that runs the tests, which has the real programs installed too."""
    return Python(sys.executable)


@pytest.fixture(scope="session", params=VENVS, ids=lambda venv: venv.name)
def each_python(request):
    """Every interpreter under test. These have only importtrace installed."""
    return Python(request.param / "bin" / "python")
