"""The command itself: noise, options, and traces that say little."""

import shutil

import pytest

from support.installs import importtrace
from support.patients import Patient
from support.scripted import Script, ask, show

DJANGO = """
import django.conf
apps = ["django.contrib.contenttypes", "django.contrib.auth"]
django.conf.settings.configure(INSTALLED_APPS=apps)
django.setup()
import django.contrib.admin, django.test
"""


@pytest.mark.parametrize(
    "program",
    ["import pandas, scipy.stats", DJANGO, "import requests, flask, sqlalchemy.orm, boto3, pytest"],
    ids=["science", "django", "web"],
)
def test_healthy_libraries_are_quiet(python, tmp_path, program):
    patient = Patient(python, tmp_path, {"main.py": program})
    assert patient.result.returncode == 0
    assert len(patient.everything) > 5
    assert len(patient.findings) <= 2 and all(line.startswith("note") for line in patient.summary)


def test_standard_library_is_quiet(each_python, tmp_path):
    main = "import asyncio, ctypes.util, decimal, http.server, pydoc, unittest, uuid, zoneinfo"
    patient = Patient(each_python, tmp_path, {"main.py": main})
    assert patient.result.returncode == 0
    assert patient.summary == []


@pytest.fixture(scope="module")
def warned(python, tmp_path_factory):
    files = {"main.py": "import shlex, colorsys", "shlex.py": "", "colorsys.py": ""}
    return Patient(python, tmp_path_factory.mktemp("warned"), files).trace


@pytest.mark.parametrize(
    ("options", "status"),
    [([], 0), (["--fail-on", "error"], 0), (["--fail-on=warning"], 1), (["--fail-on", "note"], 1)],
)
def test_exit_status(warned, options, status):
    assert importtrace("doctor", warned, *options).returncode == status


def test_top_limits_the_text_and_says_so(warned):
    text = show("doctor", warned, "--top", "1")
    assert text.count("warning: shadowed") == 1
    assert "shows them.\n2 warnings" in text


@pytest.mark.parametrize(
    ("files", "summary"),
    [
        ({"main.py": "from . import a", "a.py": ""}, "error relative-in-main __main__"),
        ({"main.py": "import a.B", "a.py": "B = 1"}, "error not-a-package a"),
        ({"main.py": "import shlex", "shlex.py": ""}, "warning shadowed shlex"),
        (
            {"main.py": "import a", "a.py": "import b\nX = 1", "b.py": "from a import X"},
            "error circular a",
        ),
    ],
)
def test_trace_from_another_machine(python, tmp_path, files, summary):
    patient = Patient(python, tmp_path / "there", files)
    shutil.move(patient.trace, tmp_path / "trace")
    shutil.rmtree(tmp_path / "there")
    answer = ask("doctor", tmp_path / "trace")
    assert [f"{f['severity']} {f['kind']} {f['module']}" for f in answer["findings"]] == [summary]
    assert answer["findings"][0]["fix"]
    assert any("program's files" in note for note in answer["notes"])


def test_without_the_audit_hook(python, tmp_path):
    env = {"IMPORTTRACE_AUDIT": "0"}
    patient = Patient(python, tmp_path, {"main.py": "import zq_absent"}, env=env)
    assert patient.only("error not-found zq_absent")["fatal"]
    assert "side effects" in " ".join(ask("doctor", patient.trace)["notes"]).lower()


def test_cycle_in_a_trace_without_exception_messages(tmp_path):
    script = Script(recorder="ebpf", audit=False)
    with (
        script.statement("a", 1, "failed"),
        script.module("a", 1, result="raised"),
        script.statement("b", 1, "failed"),
        script.module("b", 1, result="raised"),
    ):
        script.hit("a", 1, partial=True)
    (finding,) = ask("doctor", script.save(tmp_path / "t.json"))["findings"]
    assert finding["kind"] == "circular" and "a -> b -> a" in finding["message"]


def test_failure_in_a_child_names_its_process(python, tmp_path):
    main = "import subprocess, sys\nsubprocess.run([sys.executable, 'child.py'])"
    files = {"main.py": main, "child.py": "import zq_absent"}
    patient = Patient(python, tmp_path, files, env={"IMPORTTRACE": f"{tmp_path}/.trace-1/"})
    assert f"Seen in process {patient.only('error not-found zq_absent')['pid']}" in patient.text


def test_control_characters_stay_text(python, tmp_path):
    files = {"main.py": "import a", "a.py": r"raise ImportError('\x1b[2J')"}
    text = Patient(python, tmp_path, files).text
    assert "\x1b" not in text and r"\x1b[2J" in text


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({"main.py": "1 / 0"}, "ties to no import: ZeroDivisionError"),
        ({"main.py": "import a", "a.py": "import os; os._exit(1)"}, "ends during the import of a"),
    ],
)
def test_a_bad_end_without_a_finding_is_mentioned(python, tmp_path, files, note):
    assert note in Patient(python, tmp_path, files).text


def test_source_that_changed_since_the_trace(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": "import zq_absent"})
    (tmp_path / "main.py").write_text("pass")
    assert "the source has changed since the trace" in patient.text
