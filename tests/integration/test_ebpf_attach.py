"""`importtrace attach` on running processes, as its users run it."""

import json
import shutil
import signal
import socket
import sys
import threading
import urllib.request
from pathlib import Path

import pytest

from support.installs import importtrace, run, write_files
from support.probes import hit_count, needs_probes, notes, under_probes, wait_until
from support.traces import Trace, read_all

pytestmark = needs_probes

APP = {
    "app.py": """
        def handle():
            import os
            import heavy
    """,
    "heavy.py": "import helper",
    "helper.py": "",
}


def test_loads_print_live_and_ctrl_c_finishes_the_trace(each_python, stage):
    write_files(stage.folder, APP)
    target = stage.puppet(each_python.executable)
    target.do("import app")
    tracer = stage.attach(target.pid)
    target.do("for _ in range(50): app.handle()")
    wait_until(lambda: "app.py:3 in handle" in tracer.printed)
    assert tracer.printed.splitlines()[0].split()[1:] == ["ms", "helper", "heavy.py:1"]

    trace = tracer.interrupt()
    assert trace.complete and trace.metadata("importtrace_end") == [{"reason": "detach"}]
    assert (trace.header["recorder"], trace.header["argv"][1]) == ("ebpf", "-B")
    assert {"app", "sys"} <= set(trace.header["preloaded"])
    assert trace.metadata("importtrace_path")[0]["path"][0] == ""
    assert [span.name for span in trace.find("module")] == ["heavy", "helper"]
    assert (hit_count(trace, "os", line=2), hit_count(trace, "heavy", line=3)) == (50, 49)
    hottest = tracer.printed.partition("Hottest cached imports")[2].splitlines()[2]
    assert hottest.split()[:4] == ["50", "app.py:2", "import", "os"]
    target.end()


def test_the_commands_read_the_trace_and_show_the_cost(python, stage):
    write_files(stage.folder, APP)
    target = stage.puppet(python.executable)
    tracer = stage.attach(target.pid, "--quiet")
    target.do("import app; app.handle()")
    target.end()
    trace = tracer.wait()
    assert trace.metadata("importtrace_end") == [{"reason": "exit"}]
    assert tracer.printed == ""

    def ask(*arguments):
        return json.loads(importtrace(*arguments, trace.path, "--json").stdout)

    (cost,) = notes(trace, "probe-cost")
    assert cost["count"] > 20 and cost["cost_us"] > 0
    report = ask("report")
    assert {module["name"] for module in report["modules"]} == {"app", "heavy", "helper"}
    assert cost["message"] in report["notes"]
    assert [(each["importer"], each["line"]) for each in ask("why", "heavy")["importers"]] == [
        ("app", 3)
    ]
    assert sorted(ask("savings", "--without", "app.py:3")["modules"]) == ["heavy", "helper"]


def test_duration_ends_it_and_the_name_is_the_pids(python, stage):
    target = stage.puppet(python.executable)
    result = importtrace("attach", target.pid, "--duration", "0.1", cwd=stage.folder)
    assert result.returncode == 0, result.stderr
    assert Trace(stage.folder / f"importtrace-{target.pid}.json").complete


def test_attaching_in_mid_import(python, stage):
    write_files(stage.folder, {**APP, "slow.py": "print('in', flush=True); input(); import heavy"})
    target = stage.puppet(python.executable)
    target.begin("import slow")
    assert target.process.stdout.readline() == b"in\n"
    tracer = stage.attach(target.pid)
    target.do("")
    trace = tracer.interrupt()
    assert trace.one("import", "heavy", result="loaded")["importer"] == "slow"
    assert all(span.end for span in trace.spans)


def test_syscalls_are_those_of_the_targets_imports(python, stage):
    write_files(stage.folder, {"reader.py": "import os; os.path.exists('settings.ini')"})
    target, bystander = stage.puppet(python.executable), stage.puppet(python.executable)
    tracer = stage.attach(target.pid, "--syscalls")
    bystander.do("import reader")
    target.do("import reader, os; os.path.exists('afterwards')")
    trace = tracer.interrupt()
    calls = [s for s in trace.one("module", "reader").descendants() if s.cat == "syscall"]
    assert calls == trace.find("syscall")
    assert trace.one("syscall", path="settings.ini")["result"] == -2
    assert trace.one("syscall", "openat", path=f"{stage.folder}/reader.py")["result"] >= 0


def test_threads_get_their_own_tracks(each_python, stage):
    write_files(stage.folder, {f"job{n}.py": "import app; app.meeting.wait()" for n in range(4)})
    write_files(stage.folder, {"app.py": "import threading; meeting = threading.Barrier(4)"})
    target = stage.puppet(each_python.executable)
    target.do("import app, threading")
    tracer = stage.attach(target.pid)
    target.do("""
        jobs = [threading.Thread(target=lambda n=n: __import__(f"job{n}")) for n in range(4)]
        [job.start() for job in jobs], [job.join() for job in jobs]
    """)
    threads = [int(word) for word in target.do("print(*(j.native_id for j in jobs))").split()]
    trace = tracer.interrupt()
    assert [trace.one("module", f"job{n}", result="loaded").tid for n in range(4)] == threads


def test_a_stripped_python_whose_file_was_deleted(stage):
    system = Path("/usr/bin/python3")
    if not system.exists() or run(system, "-c", "import sys; sys.orig_argv").returncode:
        pytest.skip("the system has no Python 3.10 or later")
    copy = Path(shutil.copy(system, stage.folder / "python"))
    assert run("strip", copy).returncode == 0
    target = stage.puppet(copy)
    copy.unlink()
    tracer = stage.attach(target.pid)
    target.do("import colorsys\nimport colorsys")
    found = tracer.interrupt().find("import", "colorsys")
    assert [(span["line"], span["result"]) for span in found] == [(1, "loaded"), (2, "hit")]


def children_of(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def test_a_python_that_exists_only_in_its_container(python, stage):
    if run("unshare", "--pid", "--fork", "--mount", "true").returncode:
        pytest.skip("namespaces cannot be made here")
    (stage.folder / "private").mkdir()
    script = 'mount -t tmpfs none private && "$0" -m venv --without-pip --copies private/venv'
    script += ' && echo > private/inner.py && PYTHONPATH=private exec private/venv/bin/python "$@"'
    container = ("unshare", "--pid", "--kill-child", "--mount-proc", "sh", "-c", script)
    target = stage.puppet(*container, python.executable)
    assert target.do("import os; print(os.getpid())") == "1"
    (pid,) = children_of(target.pid)
    tracer = stage.attach(pid)
    target.do("import inner")
    assert tracer.interrupt().one("module", "inner", result="loaded").tid == pid


def test_a_tracer_in_a_pid_namespace_of_its_own(python, tmp_path):
    container = ("unshare", "--pid", "--fork", "--mount-proc")
    if run(*container, "true").returncode:
        pytest.skip("namespaces cannot be made here")
    tracer = (python.executable.with_name("importtrace"), "run", "--ebpf", "-o", "trace.json")
    run(*container, *tracer, "--", python.executable, "-c", "import colorsys", cwd=tmp_path)
    trace = Trace(tmp_path / "trace.json")
    assert trace.one("module", "colorsys").tid == trace.events[0]["pid"] < 100


def has_probes(stage, pid, count=1):
    return len(list(stage.folder.glob(f"out/importtrace-{pid}*.json"))) >= count


def test_probes_may_arrive_while_importlib_makes_its_own_imports(python, stage):
    """As they can just after an exec."""
    target = stage.puppet(python.executable)
    target.do("code = compile('import sys;' * 5, '<frozen importlib._bootstrap_external>', 'exec')")
    tracer = stage.attach(target.pid)
    target.do("exec(code)")
    target.do("import colorsys")
    assert tracer.interrupt().one("module", "colorsys")["result"] == "loaded"


def test_follow_covers_present_and_future_children_and_exec(python, stage):
    write_files(stage.folder, {f"{name}.py": "" for name in ("old", "new", "reborn")})
    target = stage.puppet(python.executable)
    worker = """
        import os
        {0}_out, {0}_in = os.pipe()
        pid = os.fork()
        if not pid:
            os.read({0}_out, 1); import {0}; os._exit(0)
        print(pid)
    """
    old = int(target.do(worker.format("old")))
    tracer = stage.attach(target.pid, "--follow", name="out/")
    new = int(target.do(worker.format("new")))
    wait_until(lambda: has_probes(stage, new))
    target.do("os.write(old_in, b'x'), os.write(new_in, b'x'), os.wait(), os.wait()")
    program = "print('done', flush=True); input(); import reborn"
    target.do(f"os.execv(sys.executable, [sys.executable, '-B', '-c', {program!r}])")
    wait_until(lambda: has_probes(stage, target.pid, 2))
    target.begin("")
    tracer.wait()

    traces = read_all(stage.folder / "out")
    loader = {s.name: t for t in traces for s in t.find("module")}
    pids = [loader[name].events[0]["pid"] for name in ("old", "new", "reborn")]
    assert pids == [old, new, target.pid]
    reasons = [trace.metadata("importtrace_end")[0]["reason"] for trace in traces]
    assert sorted(reasons) == ["exec", "exit", "exit", "exit"]


def test_a_tracer_that_is_slow_to_see_an_exec_does_not_refuse_the_build(python, stage):
    target = stage.puppet(python.executable)
    tracer = stage.attach(target.pid)
    tracer.process.send_signal(signal.SIGSTOP)
    program = "import json; print('done', flush=True); input()"
    try:
        target.do(
            f"import os, sys; os.execv(sys.executable, [sys.executable, '-B', '-c', {program!r}])"
        )
    finally:
        tracer.process.send_signal(signal.SIGCONT)
    tracer.wait()
    assert "layout" not in tracer.farewell


def test_exec_ends_a_trace_that_does_not_follow(python, stage):
    target = stage.puppet(python.executable)
    tracer = stage.attach(target.pid)
    target.begin("import os; os.execvp('sleep', ['sleep', '60'])")
    assert tracer.wait().metadata("importtrace_end") == [{"reason": "exec"}]
    assert "--follow would go on" in tracer.farewell


SITE = {
    "web.py": """
        import os

        def application(request, respond):
            if request["PATH_INFO"] == "/invoice":
                import invoices
            respond("200 OK", [])
            return [b"%d" % os.getpid()]
    """,
    "invoices.py": "import fractions",
}


def test_gunicorn_reveals_the_import_in_a_handler_and_fails_no_request(stage):
    write_files(stage.folder, SITE)
    listener = stage.enter_context(socket.create_server(("127.0.0.1", 0)))
    command = (sys.executable, "-m", "gunicorn", "-w", "2", "-b", f"fd://{listener.fileno()}")
    env = {"HOME": str(stage.folder), "XDG_RUNTIME_DIR": str(stage.folder)}
    server = stage.start(*command, "web", pass_fds=[listener.fileno()], env=env)
    stage.callback(lambda: (server.terminate(), server.wait(60)))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    answers, failures, path, finished = [], [], ["/"], threading.Event()

    def keep_asking():
        while not finished.is_set():
            asked, port = path[0], listener.getsockname()[1]
            try:
                with opener.open(f"http://127.0.0.1:{port}{asked}", timeout=60) as reply:
                    answers.append((asked, int(reply.read())))
            except Exception as error:
                failures.append(error)
            finished.wait(0.005)

    def workers_that_served(asked):
        return {pid for each, pid in list(answers) if each == asked}

    clients = [threading.Thread(target=keep_asking) for _ in range(3)]
    stage.callback(lambda: (finished.set(), [client.join() for client in clients]))
    for client in clients:
        client.start()
    wait_until(lambda: len(workers_that_served("/")) == 2)
    tracer = stage.attach(server.pid, "--follow", name="out/")
    server.send_signal(signal.SIGTTIN)
    wait_until(lambda: len(workers_that_served("/")) == 3)
    wait_until(lambda: all(has_probes(stage, pid) for pid in workers_that_served("/")))
    path[0] = "/invoice"
    wait_until(lambda: len(workers_that_served("/invoice")) == 3)
    tracer.interrupt()
    served = len(answers)
    wait_until(lambda: len(answers) > served + 20)

    assert failures == []
    found = [s for t in read_all(stage.folder / "out") for s in t.find("module", "invoices")]
    assert {span.tid for span in found} == workers_that_served("/invoice")
    assert {(span.parent["line"], span.parent["function"]) for span in found} == {
        (5, "application")
    }
    assert "web.py:5 in application" in tracer.printed
    assert "web.py:5" in importtrace("why", "fractions", stage.folder / "out").stdout


def test_kernels_that_take_one_probe_at_a_time(python, tmp_path):
    command = (python.executable, "-c", "import colorsys")
    under_probes(tmp_path / "trace.json", *command, env={"IMPORTTRACE_EBPF_NO_BATCH": "1"})
    assert Trace(tmp_path / "trace.json").one("import", "colorsys")["result"] == "loaded"


def test_run_follows_a_script_into_an_isolated_python(python, tmp_path):
    script = f"{python.executable} -I -S -c 'import colorsys'; exit 7"
    result = importtrace("run", "--ebpf", "-o", "out/", "--", "sh", "-c", script, cwd=tmp_path)
    assert result.returncode == 7
    (trace,) = read_all(tmp_path / "out")
    assert trace.one("module", "colorsys") and trace.one("module", "encodings")
    assert "colorsys" in result.stderr
