"""Every ending and gap, crossed with every command and the page."""

import gzip
import json
import re
import sys
from dataclasses import dataclass

import pytest

from support.installs import importtrace, write_files
from support.scripted import Script, ask, page_data

DEADLOCK = """
import importlib, os, pathlib, threading, time
def wait(): {wait}
threading.Thread(target=wait, daemon=True).start()
trace = next(pathlib.Path("t").iterdir())
while '"cat":"lock"' not in trace.read_text():
    time.sleep(0.01)
os.kill(os.getpid(), 9)
"""


def ran(body, **env):
    """Records a program that imports `step`, which has this body."""

    def record(folder):
        write_files(folder, {"main.py": "import step", "step.py": body})
        importtrace("run", "-o", "t/", "--", sys.executable, "main.py", cwd=folder, env=env)

    return record


def scripted(kind=None, message="Something is amiss.", pack=None):
    def record(folder):
        script = Script()
        script.load("step", 1, 5)
        if kind:
            script.event("M", None, "importtrace_note", kind=kind, message=message)
        path = script.save(folder / "t" / "trace.json")
        if pack:
            path.write_bytes(pack(path.read_bytes()))
        return path

    return record


def global_lock(folder):
    script = Script()
    script.load("step", 1, 5)
    script.event("B", "lock", "")
    path = script.save(folder / "t" / "trace.json")
    path.write_text(re.sub(".*importtrace_end.*\n]", "", path.read_text()))


def unseen_kill(folder):
    ran("import os; os.kill(os.getpid(), 9)")(folder)
    (path,) = (folder / "t").iterdir()
    path.write_text(re.sub(".*importtrace_run.*\n", "", path.read_text()))


@dataclass
class Case:
    record: object
    ending: str
    lead: str | None = None  # what must come first
    note: str | None = None


LATER = "import atexit, os; atexit.register(os.kill, os.getpid(), {})"
UNTRACED = "import os, sys; os.execl(sys.executable, sys.executable, '-I', '-c', '')"
CANNOT_WRITE = """
import os, subprocess, sys
os.rename("t", "away")
open("t", "w").close()
subprocess.run([sys.executable, "-c", "import csv"])
os.remove("t")
os.rename("away", "t")
"""
GOVERNED = "So the governor removed all the probes. The trace stops there."
CASES = {
    "finished": Case(ran(""), "finished"),
    "status": Case(
        ran("import os; os._exit(3)"), "finished", "Warning: the command exited with status 3"
    ),
    "failed import": Case(
        ran("import nosuch"), "exception", "Incomplete: the program died of ModuleNotFoundError"
    ),
    "no audit hook": Case(
        ran("import nosuch", IMPORTTRACE_AUDIT="0"),
        "exception",
        "Incomplete: the program died of ModuleNotFoundError",
    ),
    "exception": Case(ran("1 / 0"), "exception", "Incomplete: the program died of ZeroDivisionE"),
    "killed importing": Case(
        ran("import os; os.kill(os.getpid(), 15)"),
        "interrupted",
        "Incomplete: the program died of SIGTERM while importing step",
    ),
    "killed later": Case(ran(LATER.format(9)), "signal", "Incomplete: the program died of SIGKILL"),
    "stopped later": Case(ran(LATER.format(15)), "interrupted", note="was interrupted"),
    "interrupted": Case(
        ran("raise KeyboardInterrupt"),
        "interrupted",
        "Incomplete: the program was interrupted while importing step",
    ),
    "killed unseen": Case(unseen_kill, "unknown", "Incomplete: the trace ends while importing"),
    "child died": Case(
        ran("import subprocess, sys; subprocess.run([sys.executable, '-c', '1 / 0'])"),
        "finished",
        "Warning: a child process died of ZeroDivisionError",
    ),
    "module lock": Case(
        ran(DEADLOCK.format(wait="import step")),
        "signal",
        "Incomplete: a wait for the lock of step never ended",
    ),
    "global lock": Case(global_lock, "unknown", "Incomplete: a wait for the global import lock"),
    "exec untraced": Case(ran(UNTRACED), "exec-untraced", "Incomplete: the program became /"),
    "child's exec untraced": Case(
        ran(f"import os\nif os.fork(): os.wait()\nelse: {UNTRACED}"),
        "finished",
        "Incomplete: a child process became /",
    ),
    "child cannot write": Case(
        ran(CANNOT_WRITE), "finished", "Incomplete: a child process could not"
    ),
    "exec traced": Case(
        ran("import atexit, os, sys; atexit.register(os.execl, *[sys.executable] * 2, '-c', '')"),
        "exec",
    ),
    "exec other": Case(
        ran("import atexit, os; atexit.register(os.execlp, 'true', 'true')"),
        "exec-other",
        note="with exec",
    ),
    "size limit": Case(
        ran("import unittest.mock, asyncio", IMPORTTRACE_MAX_MB="0.1"),
        "cut-short",
        "Incomplete: recording stopped at the size limit",
    ),
    "governor": Case(scripted("governor", GOVERNED), "cut-short", "Incomplete: the governor ended"),
    "probes dropped": Case(scripted("governor"), "finished", note="amiss"),
    "lost events": Case(scripted("lost-events"), "finished", "Incomplete: part of the recording"),
    "lost child": Case(scripted("lost-child"), "finished", "Incomplete: a child process could not"),
    "cut gzip": Case(
        scripted(pack=lambda text: gzip.compress(text)[:-4]),
        "finished",
        "Incomplete: part of the recording",
    ),
}
COMMANDS = [
    ("report", "t"),
    ("savings", "t"),
    ("savings", "t", "--without", "step"),
    ("why", "step", "t"),
    ("doctor", "t"),
    ("check", "t", "--forbid", "absent"),
    ("diff", "../good/t", "t"),
]


@pytest.mark.parametrize("name", CASES)
def test_every_answer_leads_with_the_ending(name, tmp_path):
    case, folder = CASES[name], tmp_path / "case"
    scripted()(tmp_path / "good")
    case.record(folder)
    complete = not case.lead and case.ending != "interrupted"

    def check(evidence):
        assert evidence["complete"] == complete
        assert evidence["processes"][0]["ending"] == case.ending
        assert bool(evidence["alerts"]) == bool(case.lead)
        assert not case.lead or evidence["alerts"][0]["headline"].startswith(case.lead)

    for command in COMMANDS:
        result = importtrace(*command, cwd=folder)
        assert result.returncode == (command[0] == "check" and not complete), result.stderr
        text = " ".join(result.stdout.replace(": in t, ", ": ").split())
        if case.lead:
            assert text.startswith(case.lead), command
            assert not re.search(r"No problems found|Removed|faster|\(-\d+%\)", text), command
        else:
            assert not text.startswith(("Incomplete", "Warning")), command
        assert not case.note or case.note in text, command
        answer = json.loads(importtrace(*command, "--json", cwd=folder).stdout)
        check(answer["evidence"].get("new", answer["evidence"]))
        assert answer.get("comparable", not case.lead) == (not case.lead)

    check(page_data("report", "t", cwd=folder)["report"]["evidence"])
    diff = page_data(*COMMANDS[-1], cwd=folder)["diff"]
    assert (diff["comparable"], bool(diff["alerts"])) == (not case.lead, bool(case.lead))


def failures_in(folder):
    report = json.loads(importtrace("report", "t", "--json", cwd=folder).stdout)
    return {item["module"]: (item["kind"], item["caught_by"]) for item in report["failures"]}


def test_diff_names_the_first_cause(tmp_path):
    ran("import nosuch")(tmp_path)
    assert (
        "At step.py:1, import nosuch raised" in importtrace("diff", "t", "t", cwd=tmp_path).stdout
    )


def test_dash_m_that_finds_nothing_is_incomplete(tmp_path):
    write_files(tmp_path, {"leaves.py": "raise SystemExit(1)"})
    for name, kind in (("nosuch", "crash"), ("nosuch.inner", "crash"), ("leaves", "status")):
        importtrace("run", "-o", "t", "--", sys.executable, "-m", name, cwd=tmp_path)
        report = json.loads(importtrace("report", "t", "--json", cwd=tmp_path).stdout)
        assert report["evidence"]["alerts"][0]["kind"] == kind


def test_a_worker_stopped_in_mid_import_spoils_no_comparison(tmp_path):
    scripted()(tmp_path / "good")
    scripted()(tmp_path)
    worker = Script(pid=8, start=2, parent_pid=7)
    worker.event("B", "module", "late")
    path = worker.save(tmp_path / "t" / "worker.json")
    path.write_text(re.sub(".*importtrace_end.*\n]", "", path.read_text()))
    diff = json.loads(importtrace("diff", "good/t", "t", "--json", cwd=tmp_path).stdout)
    assert (diff["comparable"], diff["alerts"][0]["kind"]) == (True, "unfinished")


def test_who_caught_each_failure(tmp_path):
    ran("try: import spare\nexcept ImportError: import needed")(tmp_path)
    failures = failures_in(tmp_path)
    assert failures["spare"] == ("probe", "importer")
    assert failures["needed"] == ("uncaught", "nobody")


def test_a_test_collector_is_not_the_importer_coping(tmp_path):
    write_files(tmp_path, {"test_it.py": "import nosuch"})
    importtrace("run", "-o", "t/", "--", sys.executable, "-m", "unittest", cwd=tmp_path)
    assert failures_in(tmp_path)["nosuch"] == ("error", "runner")
    assert importtrace("doctor", "t", "--fail-on", "error", cwd=tmp_path).returncode == 1


def test_a_death_without_the_audit_hook_is_not_optional(each_python, tmp_path):
    write_files(tmp_path, {"app.py": "import missing_library"})
    command = ("run", "-o", "t/", "--", each_python.executable, "app.py")
    importtrace(*command, cwd=tmp_path, env={"IMPORTTRACE_AUDIT": "0"})
    assert failures_in(tmp_path)["missing_library"] == ("uncaught", "nobody")


def test_printing_the_traceback_makes_no_optional_imports(each_python, tmp_path):
    def optional_imports(name, source, status):
        each_python.trace(tmp_path / name, source, status=status)
        report = importtrace("report", tmp_path / name / "trace.json").stdout
        return re.findall(r"\d+ optional import", report)

    # Debian's sitecustomize makes one of its own.
    assert optional_imports("fails", "import missing_library", 1) == optional_imports("ends", "", 0)


def test_a_library_that_breaks_the_users_module_is_not_optional(tmp_path):
    write_files(tmp_path, {"site-packages/lib.py": "import needed", "web.py": "import lib"})
    ran("try: import web\nexcept ImportError: pass", PYTHONPATH="site-packages")(tmp_path)
    assert failures_in(tmp_path)["needed"][0] == "error"


def test_a_long_message_leads_with_its_first_line(tmp_path):
    ran(r"raise ImportError('\n\nRead this.\nAnd this.')")(tmp_path)
    (alert,) = ask("report", tmp_path / "t")["evidence"]["alerts"]
    assert alert["detail"].endswith("raised ImportError: Read this. ...")
