"""What the recorder reads from the interpreter's counters, and that the program cannot see it."""

import json
import signal

import pytest

from support.installs import write_files
from support.traces import read_all

USES = ("-X", "importtrace_uses")


def events_in(*traces):
    return [e["args"] for t in traces for e in t.events if e["name"] == "importtrace_use"]


def rows_in(file, *traces, key="reads"):
    mine = [event for event in events_in(*traces) if event.get("file", "").endswith(f"/{file}")]
    return {row for event in mine for row in event.get(key, [])}


def names_in(file, *traces, key="reads"):
    return {row.split()[2].partition(".")[0] for row in rows_in(file, *traces, key=key)}


def record_all(python, folder, files, *arguments, status=0):
    write_files(folder, {"m.py": "x = 1", **files})
    assert python.record(f"{folder}/", *arguments, cwd=folder).returncode == status
    return read_all(folder)


def test_reads_have_their_line_function_and_attributes(each_python, tmp_path):
    lib = """
        import m as a, m as b, m as c
        from m import x as unread, x as in_class
        def call():
            return a.x.real
        def idle():
            return unread
        class Kind:
            field = in_class
            def method(self): return [c for _ in "1"]
        b
    """
    main = "import lib\nlib.call(), lib.Kind().method()\nlist(vars(lib).values())"
    trace = each_python.trace(tmp_path, main, lib=lib, m="x = 1")
    rows = {row.replace("<listcomp>", "method") for row in rows_in("lib.py", trace)}
    assert rows == {"4 call a.x.real", "8 <module> in_class", "9 method c", "10 <module> b"}
    assert rows_in("lib.py", trace, key="mentions") == {"a", "c", "unread", "in_class"}
    binds = [span["binds"] for span in trace.find("import", "m")]
    assert binds == [["a"], ["b"], ["c"], ["unread", "in_class"]]


@pytest.mark.versions(oldest=12)
def test_a_branch_that_did_not_run_and_code_that_ran_any_number_of_times(each_python, tmp_path):
    main = "import m as never\n"
    for times in range(1, 140):
        main += f"""
import m as m{times}
def f(): return m{times} if m{times} else never
for i in range({times}):
    f()
    globals()[f"new{times}_{{i}}"] = None
"""
    trace = each_python.trace(tmp_path, main, m="")
    assert names_in("main.py", trace) == {"globals", *(f"m{times}" for times in range(1, 140))}


def test_code_dies_when_it_would_have_and_its_reads_are_kept(each_python, tmp_path):
    main = """
        import gc, lib, sys, weakref
        lib.once()
        print(sys.getrefcount(lib.stays.__code__), {type(name) for name in vars(lib)})
        code = weakref.ref(lib.once.__code__)
        del lib.once
        gc.collect(), gc.collect()
        print(code(), lib.body())
    """
    lib = """
        import m, sys, weakref
        body = weakref.ref(sys._getframe().f_code)
        def once(): m
        def stays(): pass
    """
    trace = each_python.trace(tmp_path, main, *USES, lib=lib, m="")
    assert trace.stdout == each_python.run("main.py", cwd=tmp_path).stdout
    assert trace.stdout.endswith("{<class 'str'>}\nNone None\n")
    assert "3 once m" in rows_in("lib.py", trace)


@pytest.mark.parametrize(
    "end, reason, status",
    [
        ("pass", "exit", 0),
        ("os._exit(0)", "exit", 0),
        ("os.execv('/bin/true', ['true'])", "exit", 0),
        ("importtrace.stop()", "stop", 0),
        ("importtrace.mark('ready'); os.kill(os.getpid(), 9)", "ready", -signal.SIGKILL),
    ],
)
@pytest.mark.parametrize("launch", [["main.py"], ["-m", "main"]])
def test_every_ending(each_python, tmp_path, launch, end, reason, status):
    main = f"import importtrace, m, os\ndef f(): m\nf()\n{end}"
    traces = record_all(each_python, tmp_path, {"main.py": main}, *launch, status=status)
    assert "2 f m" in rows_in("main.py", *traces)
    assert events_in(*traces)[-1] == {"reason": reason}


def test_source_that_runs_over_and_over_is_not_kept_each_time(python, tmp_path):
    trace = python.trace(tmp_path, "for _ in range(500): exec('import m; m.x')", m="x = 1")
    assert [event["reads"] for event in events_in(trace) if "reads" in event] == [
        ["1 <module> m.x"]
    ]


def test_threads_and_forks(each_python, tmp_path):
    main = """
        import m as in_thread, m as in_fork, m as unread
        import os, threading
        def child(): in_fork
        def idle(): unread
        if not os.fork():
            child()
            os._exit(0)
        os.wait()
        threads = [threading.Thread(target=lambda: in_thread) for _ in range(8)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
    """
    traces = record_all(each_python, tmp_path, {"main.py": main}, *USES, "main.py")
    assert names_in("main.py", *traces) == {"in_thread", "in_fork", "os", "threading"}


@pytest.mark.parametrize("switch", [(), USES])
def test_libraries_are_watched_only_when_asked_for(python, tmp_path, switch):
    files = {
        "main.py": "import sys\nsys.path.append('site-packages')\nimport json, lib",
        "site-packages/lib.py": "import m\nm",
    }
    traces = record_all(python, tmp_path, files, *switch, "main.py")
    assert bool(rows_in("lib.py", *traces)) == bool(switch)
    assert bool(rows_in("json/decoder.py", *traces)) == bool(switch)


def test_a_debugger_hides_no_read(each_python, tmp_path):
    main = """
        import m, sys
        def trace(*_): return trace
        def f():
            m
        sys.settrace(trace)
        f()
        sys.settrace(None)
    """
    trace = each_python.trace(tmp_path, main, m="")
    assert "4 f m" in rows_in("main.py", trace) | rows_in("main.py", trace, key="unsure")


# Logs the globals that functions read: by instruction, or before 3.12 by function.
WITNESS = """
import dis, json, runpy, sys
ran = set()
if sys.version_info >= (3, 12):
    def on_instruction(code, offset):
        ran.add((code, code.co_filename, offset))
        return sys.monitoring.DISABLE
    sys.monitoring.use_tool_id(3, "witness")
    sys.monitoring.register_callback(3, sys.monitoring.events.INSTRUCTION, on_instruction)
    sys.monitoring.set_events(3, sys.monitoring.events.INSTRUCTION)
else:
    sys.setprofile(lambda frame, *_: ran.add((frame.f_code, frame.f_code.co_filename, None)))
runpy.run_path("main.py", run_name="__main__")
sys.setprofile(None)
if sys.version_info >= (3, 12):
    sys.monitoring.set_events(3, 0)
reads = {
    (file, each.argval)
    for code, file in {entry[:2] for entry in ran}
    for each in dis.get_instructions(code)
    if each.opname in ("LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS") and code.co_flags & 1
    and {(code, file, each.offset), (code, file, None)} & ran
}
print(json.dumps(sorted(reads)))
"""
REAL_PROGRAMS = """
import asyncio, email.message, io, unittest
message = email.message.EmailMessage()
message["To"] = "Zo\\xeb <zoe@example.org>"
message.set_content("text")
email.message_from_bytes(bytes(message))
asyncio.run(asyncio.wait_for(asyncio.sleep(0), 60))
class Case(unittest.TestCase):
    def test(self): self.assertEqual([1], [2])
unittest.TextTestRunner(io.StringIO()).run(Case("test"))
"""


def test_the_counters_agree_with_a_witness_on_real_code(each_python, tmp_path):
    trace = each_python.trace(tmp_path, REAL_PROGRAMS, *USES, witness=WITNESS)
    imported = {
        (span["file"], name)
        for span in trace.find("import")
        for name in span["binds"] or []
        if any(f"/{package}/" in span["file"] for package in ("asyncio", "email", "unittest"))
    }
    counted = {
        (event["file"], row.split()[-1].partition(".")[0])
        for event in events_in(trace)
        for row in event.get("reads", [])
        if row.split()[1] != "<module>"
    }
    witnessed = set(map(tuple, json.loads(each_python.run("witness.py", cwd=tmp_path).stdout)))
    assert len(counted & imported) > 50
    assert counted & imported == witnessed & imported
