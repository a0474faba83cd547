"""The Pythons that `run`'s command starts with no traced parent, or leaves behind."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.installs import COMMAND, importtrace, write_files
from support.probes import needs_probes

FILES = {
    "job.py": "import wave",
    "steps.sh": '#!/bin/sh\npython -c pass\npython "$1" job.py\n',
    "Makefile": (
        "PYTHON ?= python\nFLAGS := -B\nFLAGS += -I\n.PHONY: all\n"
        "all: plain \\\n  isolated\n"
        "plain:\n\t@$(PYTHON) -c pass\n"
        "isolated: plain\n\tcd . && ${PYTHON} $(FLAGS) job.py\n"
    ),
}
UV = (Path(sys.executable).with_name("uv"), "run", "--offline", "--no-project")


def check_after(folder, *command):
    write_files(folder, FILES)
    (folder / "steps.sh").chmod(0o755)
    (folder / "bin").symlink_to(Path(sys.executable).parent)
    env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "MAKEFLAGS": ""}
    env["UV_CACHE_DIR"] = str(folder / "cache")
    result = importtrace("run", "-o", "t/", "--", *command, cwd=folder, env=env)
    assert result.returncode == 0, result.stderr
    return importtrace("check", "t/", "--forbid", "decimal", cwd=folder)


@pytest.mark.parametrize(
    "command",
    [
        ("sh", "-c", "python -c pass; python -I job.py"),
        ("sh", "-c", "python -S job.py; exec python -c pass"),
        ("timeout", "60", "sh", "-c", "python -c pass; env -u IMPORTTRACE python job.py"),
        ("./steps.sh", "-E"),
        ("make",),
        ("make", "-j", "2", "-C", ".", "isolated", "FLAGS=-S"),
        (*UV, "./steps.sh", "-I"),
    ],
)
def test_a_python_that_no_python_started_is_a_gap(tmp_path, command):
    result = check_after(tmp_path, *command)
    assert result.returncode == 1
    assert "left no trace here" in result.stdout
    assert "job.py" in result.stdout


@pytest.mark.parametrize(
    "command",
    [
        ("sh", "-c", "python -c pass; ./bin/python job.py; python -I --version"),
        ("env", "python", "job.py"),
        ("./steps.sh", "-B"),
        ("make", "plain"),
        ("make", "FLAGS=-B"),
        (*UV, "./steps.sh", "-B"),
    ],
)
def test_a_command_whose_pythons_were_all_traced_passes(tmp_path, command):
    result = check_after(tmp_path, *command)
    assert result.returncode == 0, result.stdout


def test_an_empty_trace_fails_the_check(tmp_path):
    assert check_after(tmp_path, "python", "job.py").returncode == 0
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
