"""The recorder can be left on: it slows nothing between imports, and its files stay bounded."""

import json
import sys

import pytest

from support.installs import COMMAND, importtrace, run, write_files
from support.traces import Trace

# Reads the interpreter's list of C hooks.
LISTED = """
    import ctypes

    Hook = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)

    def word(address):
        return ctypes.c_size_t.from_address(address).value

    def add(hook):
        ctypes.pythonapi.PySys_AddAuditHook(hook, None)

    # A C function that returns 0 for any event.
    idle = ctypes.cast(ctypes.CDLL(None).sched_yield, ctypes.c_void_p)
    runtime = ctypes.addressof(ctypes.c_char.in_dll(ctypes.pythonapi, "_PyRuntime"))

    def find_head():
        with open("/proc/self/mem", "rb", 0) as memory:
            for slot in range(runtime, runtime + 32768, 8):
                try:
                    memory.seek(word(slot) + 8)
                    if int.from_bytes(memory.read(8), "little") == idle.value:
                        return slot
                except (OSError, OverflowError, ValueError):
                    pass

    def begin():
        "Finds the list by adding to it. Call it outside any import."
        global head
        add(idle)
        head = find_head()

    def others():
        "How many C hooks there are besides that one."
        count, entry = -1, word(head)
        while entry:
            count, entry = count + 1, word(entry)
        return count
"""
LOOKS = "import hooks\nprint(hooks.others())"


def test_the_audit_hook_is_listed_only_during_an_import(each_python, tmp_path):
    source = """
        import hooks, importtrace, os, sys, threading
        hooks.begin()
        print(hooks.others())
        import looks
        try:
            import fails
        except ZeroDivisionError:
            print(hooks.others())
        inside, go_on = threading.Event(), threading.Event()
        thread = threading.Thread(target=__import__, args=["waits"])
        thread.start()
        inside.wait()
        import colorsys
        print(hooks.others(), flush=True)
        if os.fork() == 0:
            print(hooks.others())
            import looks_again
            print(hooks.others(), flush=True)
            os._exit(0)
        os.wait()
        importtrace.stop()
        print(hooks.others())
        go_on.set()
    """
    waits = "import __main__\n__main__.inside.set()\n__main__.go_on.wait()"
    modules = {"hooks": LISTED, "looks": LOOKS, "looks_again": LOOKS, "fails": "1/0"}
    trace = each_python.trace(tmp_path, source, waits=waits, **modules)
    assert trace.stdout.split() == list("01010100")


def test_other_audit_hooks_see_every_event_once(each_python, tmp_path):
    source = """
        import hooks, importtrace, sys, threading
        seen, kept = [], []
        def add(name):
            kept.append(hooks.Hook(lambda event, *_: event == b"ping" and seen.append(name) or 0))
            hooks.ctypes.pythonapi.Py_IncRef(hooks.ctypes.py_object(kept[-1]))
            hooks.add(kept[-1])
            sys.addaudithook(lambda event, _: event == "ping" and seen.append(name.upper()))
        def ping():
            seen.clear()
            sys.audit("ping")
            print("".join(seen), flush=True)
        add("a")
        importtrace.start("t.json")
        import during
        ping()
        add("c")
        import after
        importtrace.stop()
        ping()
        hooks.ctypes.CDLL(None)._exit(0)  # a callback of ctypes cannot outlive the interpreter
    """
    files = {
        "main.py": source,
        "hooks.py": LISTED,
        "during.py": "import __main__\n__main__.add('b')\n__main__.ping()",
        "after.py": "import __main__\n__main__.ping()\nopen('main.py').close()",
    }
    write_files(tmp_path, files)
    result = each_python.run("main.py", cwd=tmp_path)
    assert result.stdout.split() == ["abAB", "abAB", "abcABC", "abcABC"], result.stderr
    assert Trace(tmp_path / "t.json").one("effect", "open")["target"] == "main.py"


def test_threads_that_import_and_add_hooks_lose_nothing(each_python, tmp_path):
    source = """
        import hooks, sys, threading
        hooks.begin()
        sys.setswitchinterval(1e-5)
        def work(number):
            for each in range(25):
                __import__(f"m{number}_{each}")
                hooks.add(hooks.idle)
        threads = [threading.Thread(target=work, args=[number]) for number in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        print(hooks.others())
    """
    modules = {f"m{i}_{j}": "open('main.py').close()" for i in range(4) for j in range(25)}
    trace = each_python.trace(tmp_path, source, hooks=LISTED, **modules)
    assert trace.stdout == "100\n"
    assert len(trace.find("effect", "open", target="main.py")) == 100


def test_a_refused_audit_hook_is_not_claimed(each_python, tmp_path):
    source = """
        import importtrace, sys
        def refuse(event, _):
            if event == "sys.addaudithook":
                raise RuntimeError
        sys.addaudithook(refuse)
        with importtrace.trace("t.json"):
            import colorsys
    """
    write_files(tmp_path, {"main.py": source})
    assert each_python.run("main.py", cwd=tmp_path).stderr == ""
    assert Trace(tmp_path / "t.json").header["audit"] is False


def test_finalization_while_a_thread_imports(each_python, tmp_path):
    source = """
        import threading
        inside = threading.Event()
        threading.Thread(target=__import__, args=["waits"], daemon=True).start()
        inside.wait()
    """
    waits = "import __main__, time\n__main__.inside.set()\ntime.sleep(600)"
    assert each_python.trace(tmp_path, source, waits=waits).stderr == ""


KILL = "os.kill(os.getpid(), 9)"
KILL_LATER = "threading.Thread(target=lambda: (threading.main_thread().join(), libc.kill(pid, 9)))"


@pytest.mark.parametrize(
    "setup",
    [
        "atexit.register(libc.kill, pid, 9)",
        f"sys.excepthook = lambda *_: {KILL}",
        "sys.excepthook = lambda *all: (sys.__excepthook__(*all), libc.kill(pid, 9))",
        f"sys.excepthook = lambda *_: None; {KILL_LATER}.start()",
    ],
)
def test_the_uncaught_exception_precedes_a_kill(each_python, tmp_path, setup):
    source = f"""
        import atexit, ctypes, os, sys, threading
        libc, pid = ctypes.CDLL(None), os.getpid()
        {setup}
        1/0
    """
    (uncaught,) = each_python.trace(tmp_path, source, status=-9).metadata("importtrace_uncaught")
    assert uncaught["error"] == "ZeroDivisionError"


@pytest.mark.parametrize(
    "body",
    [
        "fail()",
        "try: fail()\nfinally: print()",
        "try: fail()\nexcept KeyError: pass",
        "try: fail()\nexcept Exception: raise",
        "with open('main.py'): fail()",
    ],
)
def test_the_uncaught_exception_is_seen_past_handlers(each_python, tmp_path, body):
    source = f"import sys\nsys.excepthook = lambda *_: None\ndef fail(): 1/0\n{body}"
    (uncaught,) = each_python.trace(tmp_path, source, status=1).metadata("importtrace_uncaught")
    assert uncaught["error"] == "ZeroDivisionError"


def test_an_exception_that_the_program_prints_is_not_uncaught(each_python, tmp_path):
    source = """
        import code, sys
        try:
            1/0
        except ZeroDivisionError:
            sys.last_type, sys.last_value, sys.last_traceback = sys.exc_info()
            sys.excepthook(*sys.exc_info())
        code.InteractiveInterpreter().runsource("1 +* 2")
    """
    assert each_python.trace(tmp_path, source).metadata("importtrace_uncaught") == []


@pytest.mark.parametrize("loads", ["loads", "_loads"])
def test_pickle_names_its_class(each_python, tmp_path, loads):
    source = f"import pickle\npickle.{loads}(b'cshapes\\nCircle\\n.')"
    trace = each_python.trace(tmp_path, source, shapes="class Circle: pass")
    assert trace.one("import", "shapes")["unpickling"] == "Circle"


SERVER = """
    import os, subprocess, sys, threading
    def optional():
        try:
            import not_installed
        except ImportError:
            pass
    def thread():
        thread = threading.Thread(target=optional)
        thread.start()
        thread.join()
    def fork():
        if os.fork() == 0:
            import subprocess
            os._exit(0)
        os.wait()
    def killed():
        child = subprocess.Popen(["sleep", "60"])
        child.kill()
        child.wait()
    def python():
        subprocess.run([sys.executable, "-S", "-c", ""], stderr=subprocess.DEVNULL)
    for _ in range(int(sys.argv[2])):
        globals()[sys.argv[1]]()
"""


@pytest.mark.parametrize("request_", ["thread", "fork", "killed", "python"])
def test_requests_do_not_grow_the_trace(python, tmp_path, request_):
    write_files(tmp_path, {"server.py": SERVER})

    def lines(count):
        result = python.record(f"{count}/", "-B", "server.py", request_, count, cwd=tmp_path)
        assert (result.returncode, result.stderr) == (0, "")
        events = (json.loads(file.read_text()) for file in (tmp_path / str(count)).iterdir())
        return sum(event.get("cat") != "gc" for file in events for event in file)

    few = lines(40)
    assert lines(80) - few < 10


def test_children_beyond_the_quota_still_count_where_they_matter(python, tmp_path):
    source = """
        import os, signal
        def fork(work):
            ready, tell = os.pipe()
            pid = os.fork()
            if pid == 0:
                os.closerange(1, 3)
                work()
                os.write(tell, b".")
                signal.pause()
            os.read(ready, 1)
            return pid
        for work in [int] * 40 + [lambda: __import__("colorsys")]:
            worker = fork(work)
            os.kill(worker, signal.SIGTERM)
            os.wait()
        print(worker, fork(lambda: signal.alarm(5)))
    """
    trace = python.trace(tmp_path, source)
    worker, running = map(int, trace.stdout.split())
    assert trace.metadata("importtrace_child")[-1]["child_pid"] == worker
    *listed, rest = trace.metadata("importtrace_fork")
    assert (listed[-1]["child_pid"], len(listed) + rest["count"]) == (running, 42)


def on_small_disk(folder, free_kb, script, *words):
    """Runs the script where `disk` has 20 MB, of which 5% is 1024 KB."""
    (folder / "disk").mkdir()
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    setup = "mount -t tmpfs -o size=20m tmpfs disk"
    if run(*mount, setup, cwd=folder).returncode:
        pytest.skip("this user may not mount a small file system in a namespace")
    setup += f" && fallocate -l {20 * 1024 - free_kb}k disk/filler"
    return run(*mount, f"{setup} && {script} && cp -r disk/t t", "-", *words, cwd=folder)


def test_it_stops_before_the_disk_is_full(tmp_path):
    program = "for i in range(20000):\n try: __import__(f'm{i}')\n except ImportError: pass"
    words = (sys.executable, "-X", "importtrace=disk/t/", "-c", program)
    result = on_small_disk(tmp_path, 1500, '"$@"', *words)
    assert (result.returncode, result.stderr.count("nearly full")) == (0, 1)
    (file,) = (tmp_path / "t").iterdir()
    assert 400 < file.stat().st_size / 1024 < 500
    checked = importtrace("check", file, "--max-ms", "100000")
    assert checked.returncode and "nearly full" in checked.stdout + checked.stderr


def test_it_makes_no_file_on_a_nearly_full_disk(tmp_path):
    words = (COMMAND, "run", "-o", "disk/t/", "--", sys.executable, "-c", "print('ran')")
    result = on_small_disk(tmp_path, 900, '{ "$@"; true; }', *words)
    assert result.stdout == "ran\n"
    assert "nearly full" in result.stderr and "Free some space" in result.stderr
    assert list((tmp_path / "t").iterdir()) == []


def test_a_master_says_it_once_for_all_its_workers(tmp_path):
    program = (
        "import os\n"
        "with open('disk/log', 'wb') as log: log.write(bytes(1000_000))\n"
        "for _ in range(3):\n"
        "    if os.fork() == 0:\n"
        "        import colorsys; os._exit(0)\n"
        "    os.wait()"
    )
    words = (sys.executable, "-X", "importtrace=disk/t/", "-c", program)
    result = on_small_disk(tmp_path, 1800, '"$@"', *words)
    assert (result.returncode, result.stderr.count("nearly full")) == (0, 1)
    assert len(list((tmp_path / "t").iterdir())) == 1
