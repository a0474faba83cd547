"""The target survives the probes, and what they drop is said."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support.installs import COMMAND, importtrace, write_files
from support.probes import PATIENCE, hit_count, needs_probes, notes, under_probes, wait_until
from support.traces import Trace

pytestmark = needs_probes

# Imports without pause on a thread, and checks that each import gives what it should.
LOAD = """
    import threading
    def work():
        global rounds
        while True:
            sys.modules.pop("fresh", None)
            import fresh, os
            assert fresh.VALUE == 7 and os is sys.modules["os"]
            rounds += 1
            select.select([], [], [], 0.002)
    rounds = 0
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
"""


def under_load(stage, python):
    write_files(stage.folder, {"fresh.py": "VALUE = 7"})
    target = stage.puppet(python.executable)
    target.do(LOAD)
    return target


def assert_at_work(target):
    before = int(target.do("print(rounds)"))
    wait_until(lambda: int(target.do("assert worker.is_alive(); print(rounds)")) > before + 1)


def interpreter_code(pid):
    """The machine code of Python as the process has it now. Probes are breakpoints in it."""
    code = b""
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            if " r-xp " in line and "python3" in Path(line).name:
                start, end = (int(part, 16) for part in line.split()[0].split("-"))
                memory.seek(start)
                code += memory.read(end - start)
    return hash(code)


def report_notes(trace):
    return json.loads(importtrace("report", trace.path, "--json").stdout)["notes"]


def test_killing_the_tracer_removes_the_probes(python, stage):
    target = under_load(stage, python)
    untouched = interpreter_code(target.pid)
    tracer = stage.attach(target.pid)
    assert interpreter_code(target.pid) != untouched
    wait_until(lambda: tracer.destination.read_text().count('"module","name":"fresh"') >= 2)
    tracer.process.kill()
    wait_until(lambda: interpreter_code(target.pid) == untouched)
    assert_at_work(target)
    assert "fresh" in importtrace("report", tracer.destination).stdout


def test_a_hundred_attachments_under_load(python, stage):
    target = under_load(stage, python)
    untouched = interpreter_code(target.pid)
    for _ in range(25):
        # Four at a time, which also sets and removes probes where others are.
        command = (COMMAND, "attach", target.pid, "-q", "-o", "out/", "--duration", "0.03")
        tracers = [stage.start(*command, stderr=subprocess.DEVNULL) for _ in range(4)]
        assert [tracer.wait(PATIENCE) for tracer in tracers] == [0] * 4
    assert_at_work(target)
    wait_until(lambda: interpreter_code(target.pid) == untouched)
    traces = [Trace(path) for path in stage.folder.glob("out/*.json")]
    assert len(traces) == 100 and all(trace.complete for trace in traces)
    assert any(trace.find("module", "fresh", result="loaded") for trace in traces)


def test_a_command_outlives_the_tracer_that_started_it(python, stage):
    tracer = (COMMAND.with_name("importtrace-ebpf"), "run", "-o", "trace.json", "--")
    target = stage.puppet(*tracer, python.executable)
    target.process.kill()
    target.process.wait()
    assert target.do("import colorsys; print(colorsys.__name__)") == "colorsys"


def test_gevent_switches_in_mid_import(python, stage):
    pause = "import gevent\ngevent.sleep(0)\nimport inner{0}\ngevent.sleep(0)"
    write_files(stage.folder, {f"outer{n}.py": pause.format(n) for n in range(8)})
    write_files(stage.folder, {f"inner{n}.py": "import gevent; gevent.sleep(0)" for n in range(8)})
    target = stage.puppet(python.executable)
    target.do("import gevent; gevent.sleep(0)")
    tracer = stage.attach(target.pid)
    target.do("""
        def load(n):
            __import__(f"outer{n}")
        gevent.joinall([gevent.spawn(load, n) for n in range(8)], raise_error=True)
    """)
    trace = tracer.interrupt()
    for n in range(8):
        outer = trace.one("module", f"outer{n}", result="loaded")
        inside = [span for span in outer.descendants() if span.cat == "module"]
        assert [(span.name, span["result"]) for span in inside] == [(f"inner{n}", "loaded")]
    assert len({span.tid for span in trace.find("module")}) == 8
    assert not notes(trace, "lost-events")
    target.end()


def test_a_chain_of_150_imports(each_python, tmp_path):
    write_files(tmp_path, {f"link{n}.py": f"import link{n + 1}" for n in range(150)})
    write_files(tmp_path, {"link150.py": ""})
    program = "import sys; sys.setrecursionlimit(5000); import link0"
    result = under_probes("trace.json", each_python.executable, "-Bc", program, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    span, chain = Trace(tmp_path / "trace.json").one("module", "link150"), []
    while span:
        chain += [(span.name, span["result"])] * (span.cat == "module")
        span = span.parent
    assert chain == [(f"link{n}", "loaded") for n in range(150, -1, -1)]


def storm(target, statement):
    """Repeats it until the next order."""
    target.do(f"""
        def storm():
            while not select.select([0], [], [], 0)[0]:
                for _ in range(100):
                    {statement}
    """)
    target.begin("print('done', flush=True); storm()")
    target.await_output()


def calm(target):
    target.do("")
    target.await_output()


@pytest.mark.parametrize(
    ("statement", "cause"), [("import os", "cached imports"), ("exec(code)", "calls of exec")]
)
def test_the_governor_ends_a_storm_and_loads_go_on(python, stage, statement, cause):
    target = stage.puppet(python.executable)
    target.do("code = compile('', '', 'exec')")
    tracer = stage.attach(target.pid)
    storm(target, statement)
    wait_until(lambda: '"governor"' in tracer.destination.read_text())
    calm(target)
    target.do("\n\nimport colorsys")
    trace = tracer.interrupt()
    (note,) = notes(trace, "governor")
    assert cause in note["message"] and note["message"] in report_notes(trace)
    assert trace.one("module", "colorsys", result="loaded").parent["line"] == 1
    if statement == "import os":
        assert hit_count(trace, "os") > 100


def test_the_governor_detaches_from_a_storm_of_failures(python, stage):
    target = stage.puppet(python.executable)
    target.do("""
        sys.path.clear()
        def attempt():
            try: import absent
            except ImportError: pass
    """)
    tracer = stage.attach(target.pid, "--quiet")
    storm(target, "attempt()")
    tracer.process.wait(PATIENCE)
    calm(target)
    target.end()
    trace = Trace(tracer.destination)
    assert "the governor removed all the probes" in notes(trace, "governor")[-1]["message"]
    assert trace.complete


def test_the_governor_lets_pandas_start(python, tmp_path):
    under_probes(tmp_path / "trace.json", python.executable, "-c", "import pandas")
    trace = Trace(tmp_path / "trace.json")
    assert len(trace.find("import", result="hit")) > 2000
    assert notes(trace, "governor") + notes(trace, "lost-events") == []


def test_loads_only_sets_no_probe_on_hits(python, stage):
    target = stage.puppet(python.executable)
    tracer = stage.attach(target.pid, "--loads-only")
    target.do("for _ in range(100_000): import os")
    (cost,) = notes(tracer.interrupt(), "probe-cost")
    assert cost["count"] < 20  # The puppet's own calls of compile and exec.


def test_lost_events_are_counted_and_recording_recovers(python, stage):
    target = stage.puppet(python.executable)
    tracer = stage.attach(target.pid)
    tracer.process.send_signal(signal.SIGSTOP)
    target.do("for _ in range(40_000): import os")
    tracer.process.send_signal(signal.SIGCONT)
    wait_until(lambda: '"repeat"' in tracer.destination.read_text())
    target.do("import colorsys")
    trace = tracer.interrupt()
    (note,) = notes(trace, "lost-events")
    assert note["message"] in report_notes(trace)
    assert hit_count(trace, "os") < 40_000 <= hit_count(trace, "os") + note["count"]
    assert trace.find("module", "colorsys", result="loaded")


def test_control_characters_do_not_reach_the_terminal(python, stage):
    write_files(stage.folder, {"a\x1b[2Jb.py": ""})
    target = stage.puppet(python.executable)
    tracer = stage.attach(target.pid)
    target.do("__import__('a\\x1b[2Jb')")
    tracer.interrupt()
    assert "a\\x1b[2Jb" in tracer.printed and "\x1b" not in tracer.printed


def test_detaching_from_many_processes_takes_few_threads(python, stage):
    target = stage.puppet(python.executable)
    target.do("import os; r, w = os.pipe(); os.fork() or (os.close(w), os.read(r, 1), os._exit(0))")
    tracer = stage.attach(target.pid, "-qf", name="out/", env={"IMPORTTRACE_EBPF_NO_BATCH": "1"})
    proc = f"/proc/{tracer.process.pid}"
    assert len(os.listdir(f"{proc}/fd")) > 40
    tracer.process.terminate()
    threads = []
    wait_until(
        lambda: threads.append(len(os.listdir(f"{proc}/task"))) or tracer.process.poll() is not None
    )
    assert max(threads) <= 1 + 8
    tracer.wait()
