"""Workers, execs and endings all leave their mark."""

import json
import os
import shutil

import pytest

from support.installs import importtrace, run, write_files
from support.traces import Trace

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")

WORKERS = """
    import os, sys
    os.chdir(sys.path[0])
    sys.path[0] = ""
    {before}
    for number in range(4):
        if os.fork() == 0:
            {in_worker}
            for each in range(20):
                try:
                    __import__(f"absent_{{number}}_{{each}}")
                except ImportError:
                    pass
            import _symtable
            os._exit(0)
    for _ in range(4):
        os.wait()
"""


def report(path):
    return json.loads(importtrace("report", path, "--json").stdout)


@as_root
@pytest.mark.parametrize(
    ("before", "in_worker"),
    [
        ("", "os.setuid(65534)"),
        ("os.setuid(65534)", ""),
        ("", "os.closerange(3, 2000); os.setuid(65534)"),
    ],
)
def test_workers_without_root_join_their_parents_file(each_python, tmp_path, before, in_worker):
    write_files(tmp_path, {"app.py": WORKERS.format(before=before, in_worker=in_worker)})
    assert each_python.record(f"{tmp_path}/t/", "app.py", cwd=tmp_path).stderr == ""
    (file,) = (tmp_path / "t").iterdir()
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    events = json.loads(file.read_text())
    forked = {e["args"]["child_pid"] for e in events if e["name"] == "importtrace_fork"}
    assert len(forked) == 4
    assert forked == {e["pid"] for e in events if e["name"] == "_symtable"}
    assert [p["end"] for p in report(file)["processes"]] == ["exit"] * 5
    assert importtrace("check", file, "--forbid", "_symtable").returncode == 1


@as_root
def test_worker_that_can_write_nowhere_makes_the_run_incomplete(python, tmp_path):
    source = WORKERS.format(before="", in_worker="os.setuid(65534); os.closerange(3, 2000)")
    trace = python.trace(tmp_path, source)
    notes = [note for note in trace.metadata("importtrace_note") if note["kind"] == "lost-child"]
    assert sum(note["count"] for note in notes) == 4
    assert not report(trace.path)["evidence"]["complete"]


def test_child_that_imports_nothing_is_only_a_fork(python, tmp_path):
    trace = python.trace(tmp_path, "import os\nos.fork() or os._exit(0)\nprint(os.wait()[0])")
    assert [fork["child_pid"] for fork in trace.metadata("importtrace_fork")] == [int(trace.stdout)]
    assert list(tmp_path.glob("*.json")) == [trace.path]


@as_root
def test_new_run_with_the_same_pid_takes_the_name(each_python, tmp_path):
    command = [each_python.executable, "-X", f"importtrace={tmp_path}/t.json", "-c"]
    for isolation, module in (["--mount-proc"], "csv"), ([], "colorsys"):
        result = run("unshare", "-pf", *isolation, *command, f"import {module}")
        if result.stderr.startswith("unshare:"):
            pytest.skip("pid namespaces are not allowed here")
    new, old = Trace(tmp_path / "t.json"), Trace(tmp_path / "t-1.json")
    assert new.find("module", "colorsys") and old.find("module", "csv")
    assert new.header["identity"] != old.header["identity"]
    assert new.header["namespace_pid"] == 1 < new.header["host_pid"]


def test_workers_have_their_names(python, tmp_path):
    source = """
        import multiprocessing
        worker = multiprocessing.get_context("fork").Process(
            target=__import__, args=["colorsys"], name="mailer")
        worker.start()
        worker.join()
        open("/proc/self/comm", "w").write("boss")
    """
    python.trace(tmp_path, source)
    assert [process["name"] for process in report(tmp_path)["processes"]] == ["boss", "mailer"]


@pytest.mark.parametrize(
    ("command", "runs_python"),
    [
        ("sys.executable, '-c', ''", True),
        (f"{shutil.which('env')!r}, 'A=1', sys.executable, '-c', ''", True),
        (f"{shutil.which('true')!r},", None),
    ],
)
def test_exec_in_mid_import_says_what_it_runs(python, tmp_path, command, runs_python):
    step = f"import os, sys\nc = [{command}]\nprint(c[0], flush=True)\nos.execv(c[0], c)"
    trace = python.trace(tmp_path, "import step", step=step)
    (end,) = trace.metadata("importtrace_end")
    assert (end["target"], end.get("runs_python")) == (trace.stdout.strip(), runs_python)


@pytest.mark.parametrize("audit", ["0", "1"])
def test_uncaught_exception_has_its_message(each_python, tmp_path, audit):
    source = """
        import atexit, sys
        atexit._clear()
        print(atexit._ncallbacks())
        sys.excepthook = lambda *_: None
        {}["colour"]
    """
    trace = each_python.trace(tmp_path, source, status=1, env={"IMPORTTRACE_AUDIT": audit})
    (uncaught,) = trace.metadata("importtrace_uncaught")
    assert (uncaught["error"], uncaught["message"], trace.stdout) == ("KeyError", "'colour'", "0\n")


def test_exception_that_a_console_caught_is_not_uncaught(each_python, tmp_path):
    source = "import code\ncode.InteractiveInterpreter().runsource('1/0')"
    trace = each_python.trace(tmp_path, source, env={"IMPORTTRACE_AUDIT": "0"})
    assert trace.metadata("importtrace_uncaught") == []


def test_endless_wait_for_the_global_lock_names_its_holder(each_python, tmp_path):
    source = """
        import _imp, os, threading, time
        _imp.acquire_lock()
        threading.Thread(target=__import__, args=["colorsys"]).start()
        while '"cat":"lock"' not in open("trace.json").read():
            time.sleep(0.01)
        print(os.getpid(), flush=True)
        os._exit(0)
    """
    trace = each_python.trace(tmp_path, source)
    wait = trace.one("lock", "")
    assert (wait.end, wait["holder"]) == (None, int(trace.stdout))
