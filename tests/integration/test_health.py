"""A healthy program reads as healthy, a crash as a crash, and a lost trace has its true cause."""

import json
import subprocess
import sys

import pytest

from support.installs import importtrace, write_files


def record(folder, files, python=sys.executable, **env):
    write_files(folder, files)
    result = importtrace("run", "-o", "t/", "--", python, "main.py", cwd=folder, env=env)
    return result.returncode, " ".join(result.stderr.split())


def answer(folder, *command):
    return json.loads(importtrace(*command, "t", "--json", cwd=folder).stdout)


def is_complete(folder):
    check = answer(folder, "check", "--forbid", "absent")
    assert check["trace"]["complete"] == check["evidence"]["complete"] == check["passed"]
    assert answer(folder, "report")["evidence"]["complete"] == check["passed"]
    return check["passed"]


@pytest.mark.parametrize(
    ("tried", "body", "benign"),
    [
        ("zones.win", "from zones.moves import winreg", True),
        ("zones.win", "import winreg", True),
        ("zones.win", "raise ImportError('Windows only')", True),
        ("zones.win", "1 / 0", False),
        ("other", "import winreg", False),
    ],
)
def test_the_summary_and_doctor_agree_on_a_caught_failure(tmp_path, tried, body, benign):
    files = {
        "main.py": "import zones",
        "site-packages/zones/__init__.py": f"try: import {tried}\nexcept Exception: pass",
        "site-packages/zones/moves.py": "def __getattr__(name): raise AttributeError(name)",
        f"site-packages/{tried.replace('.', '/')}.py": body,
    }
    _, summary = record(tmp_path, files, PYTHONPATH="site-packages")
    assert ("Failed imports" not in summary) == benign
    assert ("No problems" in importtrace("doctor", "t", cwd=tmp_path).stdout) == benign


POOL = """
import multiprocessing, os, time
def start():
    try:
        os.mkdir("first")
    except FileExistsError:
        import slow
if __name__ == "__main__":
    with multiprocessing.get_context({!r}).Pool(2, start) as pool:
        while not os.path.exists("loading"):
            time.sleep(0.01)
        pool.map(abs, [-1])
"""
SLOW = "import time\nopen('loading', 'w').close()\ntime.sleep(60)"


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_pool_may_end_a_worker_that_is_importing(each_python, tmp_path, method):
    files = {"main.py": POOL.format(method), "slow.py": SLOW}
    status, summary = record(tmp_path, files, each_python.executable)
    assert status == 0
    for words in ("Warning", "Incomplete", "Still importing", "has no ending"):
        assert words not in summary
    doctor = importtrace("doctor", "t", cwd=tmp_path).stdout
    assert "cleanly" not in doctor
    assert "crashed" not in doctor
    assert is_complete(tmp_path)


CHILD = """
import os, signal, subprocess, sys, time
child = subprocess.Popen([sys.executable, "child.py"], start_new_session=True)
{}
child.wait()
"""
WAIT = "while not os.path.exists('loading'): time.sleep(0.01)\n"
TOO_LATE = "os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT); os.kill(child.pid, 15)"


@pytest.mark.parametrize(
    ("child", "parent", "complete"),
    [
        ("", "", True),
        ("import slow", WAIT + "child.kill()", True),
        ("import slow", WAIT + "os.killpg(child.pid, 15)", True),
        (
            "import signal, sys; signal.signal(15, lambda *_: sys.exit(143)); import slow",
            WAIT + "child.terminate()",
            True,
        ),
        ("1 / 0", "", False),
        ("raise SystemExit(3)", "", False),
        ("import os; os.kill(os.getpid(), 9)", "", False),
        ("import os; os.kill(os.getpid(), 9)", TOO_LATE, False),
    ],
)
def test_a_child_that_failed_is_told_from_one_that_was_ended(tmp_path, child, parent, complete):
    record(tmp_path, {"main.py": CHILD.format(parent), "child.py": child, "slow.py": SLOW})
    assert is_complete(tmp_path) == complete
    assert not complete or not answer(tmp_path, "report")["evidence"]["alerts"]


def test_a_parent_that_gives_up_on_its_child_shows_where_that_was(tmp_path):
    main = CHILD.format(WAIT + "child.kill()") + "raise TimeoutError"
    _, summary = record(tmp_path, {"main.py": main, "child.py": "import slow", "slow.py": SLOW})
    assert "Still importing slow" in summary


def test_a_trace_that_could_not_grow_is_not_a_kill(tmp_path):
    main = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (60000,) * 2)\nimport asyncio"
    )
    status, summary = record(tmp_path, {"main.py": main})
    assert status == 0
    assert "could not be written to its end (File too large)" in summary
    assert "killed" not in summary
    assert "size limit" not in summary
    assert "yours" not in summary
    assert not is_complete(tmp_path)


def test_the_cause_is_kept_where_run_has_no_room_either(tmp_path):
    limited = ["prlimit", "--fsize=60000", sys.executable, "-m", "importtrace"]
    command = [*limited, "run", "-o", "t/", "--", sys.executable, "-c", "import asyncio"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    evidence = answer(tmp_path, "report")["evidence"]
    assert ["File too large" in alert["headline"] for alert in evidence["alerts"]] == [True]
    assert evidence["processes"][0]["status"] == 0
    (path,) = (tmp_path / "t").iterdir()
    assert json.loads(path.read_text())[-1]["args"]["message"] == "File too large"


@pytest.mark.parametrize(
    "main",
    [
        "import shutil; shutil.rmtree('t')",
        "import glob, os; os.remove(*glob.glob('t/*'))",
        "import os; os.rename('t', 'away')",
        "import os, shutil; shutil.rmtree('t'); os.kill(os.getpid(), 9)",
    ],
)
def test_a_deleted_trace_is_not_a_recorder_that_never_started(tmp_path, main):
    _, summary = record(tmp_path, {"main.py": main})
    assert "was deleted" in summary


def test_a_crash_in_an_import_gives_the_fix_and_no_times(each_python, tmp_path):
    files = {"main.py": "import a", "a.py": "from b import y\nx = 1", "b.py": "from a import x"}
    status, summary = record(tmp_path, files, each_python.executable)
    assert status == 1
    for text in (summary, importtrace("report", "t", cwd=tmp_path).stdout):
        assert "the program died of ImportError" in text
        assert "error: circular" in text
        assert "Fix:" in text
        assert " ms" not in text
    assert " ms" in importtrace("report", "t", "--show", "modules", cwd=tmp_path).stdout


def test_a_child_that_crashed_leaves_a_good_run_its_times(tmp_path):
    _, summary = record(tmp_path, {"main.py": CHILD.format(""), "child.py": "import nosuch"})
    assert "a child process died of ModuleNotFoundError" in summary
    assert " ms importing" in summary


@pytest.mark.parametrize("audit", ["1", "0"])
@pytest.mark.parametrize("first", ["", "import traceback"])
def test_printing_the_traceback_is_in_no_figure(each_python, tmp_path, first, audit):
    def loaded(name, last):
        main = f"{first}\nimport atexit\natexit.register(lambda: __import__('colorsys'))\n{last}"
        record(tmp_path / name, {"main.py": main}, each_python.executable, IMPORTTRACE_AUDIT=audit)
        modules = answer(tmp_path / name, "report")["modules"]
        return {module["name"] for module in modules if module["state"] == "loaded"}

    assert "colorsys" in loaded("dies", "print(1 / 0)")
    assert loaded("dies again", "print(1 / 0)") == loaded("ends", "")
