"""The Pythons that `run`'s command starts with no traced parent, or leaves behind."""

import subprocess
import sys

import pytest

from support.installs import COMMAND, importtrace
from support.probes import needs_probes


def test_an_empty_trace_fails_the_check(tmp_path):
    assert (
        importtrace("run", "-o", "t/", sys.executable, "-c", "pass", cwd=tmp_path).returncode == 0
    )
    (tmp_path / "t" / "importtrace-1.json").touch()
    result = importtrace("check", "t/", "--forbid", "decimal", cwd=tmp_path)
    assert result.returncode == 1
    assert "the trace of a process is empty" in " ".join(result.stdout.split())


@needs_probes
@pytest.mark.parametrize(
    ("statement", "is_gap"),
    [
        ("subprocess.Popen([sys.executable, '-c', 'import os; os.read(0, 1)'])", True),
        ("subprocess.Popen(f'read line; {sys.executable} -c pass', shell=True)", True),
        ("os.wait() if os.fork() else os._exit(0) if os.fork() else os.read(0, 1)", True),
        ("subprocess.Popen(['cat'])", False),
        ("p = multiprocessing.get_context('forkserver').Process(); p.start(); p.join()", False),
    ],
)
def test_a_python_that_outlives_the_probes_is_a_gap(tmp_path, statement, is_gap):
    program = f"import multiprocessing, os, subprocess, sys\n{statement}"
    command = [COMMAND, "run", "--ebpf", "-o", "t/", "--", sys.executable, "-c", program]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE) as process:
        assert process.wait() == 0
    result = importtrace("check", "t/", "--forbid", "decimal", cwd=tmp_path)
    assert result.returncode == is_gap, result.stdout
    assert ("outlived the command" in " ".join(result.stdout.split())) == is_gap
