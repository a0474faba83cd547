"""`check` passes only on what it saw."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from support.installs import importtrace, write_files

PYTHON = sys.executable


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*command, to=("t/",)):
    return importtrace("run", "-o", *to, "--", *command)


def check(*options, trace="t"):
    result = importtrace("check", trace, *options)
    return result.returncode, " ".join((result.stdout + result.stderr).split())


def assert_incomplete(reason, trace="t"):
    status, text = check("--forbid", "decimal", trace=trace)
    assert status == 1
    assert "FAILED complete" in text
    assert reason in text
    assert check("--write-baseline", "b", trace=trace)[0] == 2
    assert not Path("b").exists()
    assert check("--forbid", "decimal", "--allow-incomplete", trace=trace)[0] == 0


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("raise SystemExit('install it first')", "exited with status 1"),
        ("import os; os._exit(3)", "exited with status 3"),
        ("raise KeyboardInterrupt", "interrupted"),
        ("import os; os.kill(os.getpid(), 15)", "killed"),
    ],
)
def test_a_failing_end_is_seen_without_run(each_python, source, reason):
    each_python.run("-X", "importtrace=t/", "-c", source)
    assert_incomplete(reason)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ('exec "$0" -c "raise SystemExit(4)"', "the command exited with status 4"),
        ('"$0" -c "raise SystemExit(4)"; "$0" -c pass', "the program exited with status 4"),
        ('"$0" -c pass; exit 4', "the command exited with status 4"),
        ('exec "$0" -c "import os; os.kill(os.getpid(), 15)"', "status 143"),
    ],
)
def test_a_failing_status_under_run(script, reason):
    run("sh", "-c", script, PYTHON)
    assert_incomplete(reason)


def test_a_child_that_gave_up_makes_the_run_incomplete():
    run(PYTHON, "-c", "import subprocess, sys; subprocess.run([sys.executable, '-c', 'exit(1)'])")
    assert check("--forbid", "decimal")[0] == 1


def test_a_failed_run_is_no_baseline():
    run(PYTHON, "-c", "raise SystemExit(1)", to=["old/"])
    run(PYTHON, "-c", "pass")
    status, text = check("--baseline", "old")
    assert (status, "it is no baseline" in text) == (2, True)
    assert check("--baseline", "old", "--allow-incomplete")[0] == 0


@pytest.mark.parametrize(("last", "status"), [("exit()", 0), ("exit(2)", 1), ("1 / 0", 1)])
def test_a_traced_block_that_fails(python, last, status):
    python.run("-c", f"import importtrace\nwith importtrace.trace('t/'): {last}")
    assert check("--forbid", "decimal")[0] == status


def test_a_log_proves_no_absence(python):
    Path("t").write_text(python.run("-X", "importtime", "-c", "pass").stderr)
    assert_incomplete("importtime log")


def test_one_file_of_several():
    run("sh", "-c", '"$0" -m decimal; "$0" -c pass', PYTHON, to=["t"])
    assert_incomplete("one of the run's 2 files")


def test_a_forked_workers_file_is_beside_the_one_checked(python):
    python.record("t.json", "-c", "import os\nif os.fork(): os.wait()\nelse: import decimal")
    assert_incomplete("a child's trace is in t-", trace="t.json")
    python.record("t.json", "-c", "pass")
    assert check("--forbid", "decimal", trace="t.json")[0] == 0


@pytest.mark.versions(oldest=14)
@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ("start(); create().close(); stop()", 1),
        ("start(audit=False); create().close()", 1),
        ("other = create(); start(); stop(); other.close()", 1),
        ("create().close(); start(); stop()", 0),
    ],
)
def test_a_sub_interpreter_under_the_api(each_python, steps, status):
    imports = "from concurrent.interpreters import create; from importtrace import start, stop"
    assert each_python.run("-c", f"{imports}; {steps}").returncode == 0
    found, text = check("--forbid", "decimal", trace=".")
    assert (found, "A sub-interpreter ran" in text) == (status, bool(status))


@pytest.mark.versions(oldest=14)
def test_a_sub_interpreter_that_was_traced_is_no_gap(each_python):
    each_python.record("t/", "-c", "from concurrent.interpreters import create; create().close()")
    assert check("--forbid", "decimal")[0] == 0


def test_a_baseline_covers_what_loaded_before_the_start(python):
    start = "import importtrace; importtrace.start('{}/')"
    python.run("-c", start.format("old"))
    python.run("-c", "import colorsys; " + start.format("t"))
    status, text = check("--baseline", "old")
    assert (status, "colorsys: loaded before tracing began" in text) == (1, True)


@pytest.mark.parametrize("second", [[PYTHON, "-I", "-c", "pass"], ["no-such-command"]])
@pytest.mark.parametrize(
    ("first_to", "second_to"),
    [("t/", "t/"), ("t", "t"), ("t --repeat 2", "t/"), ("t/", "t --repeat 2")],
)
def test_an_earlier_run_is_kept_but_not_judged(tmp_path, first_to, second_to, second):
    def contents():
        return sorted(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    run(PYTHON, "-c", "pass", to=first_to.split())
    before = contents()
    assert check("--forbid", "decimal")[0] == 0
    run(*second, to=second_to.split())
    assert check("--forbid", "decimal")[0] == 2
    assert contents() == before


def test_a_repeat_that_loses_its_trace():
    script = 'test -e once && exec "$0" -I -c pass; touch once; exec "$0" -c pass'
    run("sh", "-c", script, PYTHON, to=["t", "--repeat", "3"])
    status, text = check("--forbid", "decimal")
    assert (status, "run-2" in text) == (2, True)


@pytest.mark.parametrize("rule", ["--forbid-late", "--max-late-ms=1000"])
def test_late_rules_need_an_end_of_start_up_in_every_run(python, rule):
    python.record("t/run-1/", "-c", "import importtrace; importtrace.mark('ready')")
    assert check(rule)[0] == 0
    python.record("t/run-2/", "-c", "pass")
    status, text = check(rule, "--allow-incomplete")
    assert (status, "cannot be judged" in text) == (1, True)


@pytest.fixture
def projects(python):
    files = {
        "PyThing-1.dist-info/RECORD": "thing/__init__.py,,\ntests/__init__.py,,\n",
        "cloud_store-1.dist-info/RECORD": "space/store/__init__.py,,\n",
        "cloud_queue-1.dist-info/RECORD": "space/queue/__init__.py,,\n",
        "Old_Style.egg-info/top_level.txt": "legacy\n",
        "edited-1.dist-info/RECORD": "_edited.pth,,\n",
        "_edited.pth": os.path.abspath("src"),
        "attrs-1.dist-info/RECORD": "attr/__init__.py,,\nattrs/__init__.py,,\n",
        "legacy.py": "",
    }
    for package in ("thing", "tests", "space/store", "space/queue", "sklearn", "attr", "attrs"):
        files[f"{package}/__init__.py"] = ""
    write_files(Path("site"), files)
    write_files(Path("src"), {"mine.py": ""})
    modules = "thing, tests, space.store, legacy, mine, sklearn, attr, importlib.resources"
    python.record("t/", "-c", f"import sys; sys.path += ['site', 'src']; import {modules}")


@pytest.mark.usefixtures("projects")
def test_a_projects_name_stands_for_its_modules():
    meant = {"pything": "thing", "Cloud-Store": "space.store", "old-style": "legacy"}
    for name, module in {**meant, "edited": "mine", "attrs": "attr"}.items():
        status, text = check("--forbid", name)
        assert (status, f"'{name}' is taken to mean {module}." in text) == (1, True)
    assert check("--forbid", "cloud-queue,not_installed,importlib_resources")[0] == 0
    Path("rules").write_text("forbid thing\nallow PyThing\n")
    assert check("--rules", "rules")[0] == 0


@pytest.mark.usefixtures("projects")
def test_names_on_a_machine_without_the_metadata():
    shutil.rmtree("site")
    for name in ("THING", "Thi*", "space-store", "scikit-learn"):
        assert check("--forbid", name)[0] == 1
    assert check("--forbid", "Pillow,python-dateutil")[0] == 0
    for name in ("cloud-store", "importlib-resources"):
        status, text = check("--forbid", name)
        assert (status, "Give the name that is imported" in text) == (2, True)
