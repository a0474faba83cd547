"""`--lines` on real interpreters. Sleeps give lower bounds, which hold on a loaded machine."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

from support.installs import write_files
from support.scripted import ask, by_name

SWITCH = ("-X", "importtrace_lines")
SLOW = "import time\ntime.sleep(0.01)\n"


def report_of(python, folder, main, *options, status=0, waits=False, **modules):
    write_files(folder, {"main.py": main, **{f"{k}.py": v for k, v in modules.items()}})
    result = python.record(f"{folder}/trace/", *SWITCH, *options, "main.py", cwd=folder)
    assert result.returncode == status, result.stderr
    # A wait for a core can overlap a sleep, and taking it out would break the lower bounds.
    for file in [] if waits else (folder / "trace").glob("*.json"):
        text = re.sub(r'"queued_us":[\d.]+', '"queued_us":0', file.read_text())
        file.write_text(re.sub(r'("\d+ \d+ \d+)/\d+', r"\1", text))
    return {**ask("report", folder / "trace"), "stdout": result.stdout}


def times_ms(report, module):
    lines = [line for line in report["lines"] if line["module"] == module]
    return {line["line"]: line["self_us"] / 1000 for line in lines}


def assert_adds_up(report):
    sums = Counter()
    for item in report["lines"] + report["without_lines"]:
        sums[item["module"]] += item["self_us"]
    for module in report["modules"]:
        assert sums[module["name"]] == pytest.approx(module["phases_us"].get("body", 0), abs=0.01)


def top_level_extents(file):
    extents = []
    for node in ast.parse(Path(file).read_bytes()).body:
        first = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
        if extents and extents[-1][1] == first:
            first = extents.pop()[0]
        extents.append((first, node.end_lineno))
    return extents


APP = '''
    """A docstring.
    if this: were code
    """
    import gc, re, time, slow
    from dataclasses import dataclass
    def route(function):
        time.sleep(0.002)
        return function
    class Meta(type):
        def __init__(cls, *arguments):
            time.sleep(0.003)
    @route
    # between
    @route
    def page(): pass
    class Model(metaclass=Meta):
        size = 1
    @dataclass(order=True)
    class Point:
        x: int
    if page:
        time.sleep(0.002)

        time.sleep(0.002)
    else:
        pass
    patterns = [
    re.compile("a'#[(]"), re.compile(f"{'b':#>{2}}{{"),
    ]
    total = 1 + \\
    2
    gc.collect()
    elsewhere = [page() for _ in range(3)]
'''


def test_statements_and_callees(each_python, tmp_path):
    report = report_of(each_python, tmp_path, "import app", app=APP, slow=SLOW)
    lines = [line for line in report["lines"] if line["module"] == "app"]
    extents = sorted((line["line"], line["last_line"]) for line in lines)
    assert extents == top_level_extents(tmp_path / "app.py")
    app = times_ms(report, "app")
    assert (app[12] >= 4, app[16] >= 3, app[21] >= 4) == (True, True, True)
    assert times_ms(report, "slow")[2] >= 10
    callees = by_name(report["callees"])
    counts = {name: callees[name]["count"] for name in ("app.route", "app.Meta", "app.page")}
    assert counts == {"app.route": 2, "app.Meta": 1, "app.page": 3}
    assert (callees["time.sleep"]["count"], callees["time.sleep"]["modules"]) == (3, 2)
    assert callees["time.sleep"]["self_us"] >= 14_000
    assert {"re.compile", "dataclasses.dataclass"} <= callees.keys()
    assert by_name(report["modules"])["app"]["phases_us"]["gc"] > 0
    assert_adds_up(report)
    assert not [note for note in report["notes"] if "lines" in note.lower()]


def test_the_statements_of_real_code_are_the_parsers(python, tmp_path):
    report = report_of(python, tmp_path, "import asyncio, pydoc, flask")
    found = {}
    for line in report["lines"]:
        found.setdefault(line["file"], set()).add((line["line"], line["last_line"]))
    files = [file for file in found if file.endswith(".py") and top_level_extents(file)]
    assert len(files) > 150
    assert [file for file in files if not found[file] <= set(top_level_extents(file))] == []
    assert_adds_up(report)


@pytest.mark.versions(oldest=12)
def test_quotes_nested_in_f_strings(each_python, tmp_path):
    app = """
        d = {"(": 1, "#": 2}
        a = f"{d["("]}" f"{d["#"]:#x}"
        b = f"{
        d["("]
        }"
        c = 3
    """
    report = report_of(each_python, tmp_path, "import app", app=app)
    assert sorted(times_ms(report, "app")) == [1, 2, 3, 6]


def test_a_body_that_raises(each_python, tmp_path):
    app = "import time\ndef fail():\n    time.sleep(0.01)\n    1 / 0\nfail()\nnever = 1\n"
    report = report_of(each_python, tmp_path, "import app", status=1, app=app)
    assert sorted(times_ms(report, "app")) == [1, 2, 5]
    assert by_name(report["callees"])["app.fail"]["self_us"] >= 10_000
    assert_adds_up(report)


def test_threads_keep_their_own_lines(each_python, tmp_path):
    main = """
        import sys, threading
        sys.meeting = threading.Barrier(2)
        thread = threading.Thread(target=__import__, args=["left"])
        thread.start()
        import right
        thread.join()
    """
    body = "import sys, time\nsys.meeting.wait()\n{}time.sleep(0.01)\nsys.meeting.wait()\n"
    report = report_of(each_python, tmp_path, main, left=body.format(""), right=body.format("\n"))
    left, right = times_ms(report, "left"), times_ms(report, "right")
    assert (sorted(left), sorted(right)) == ([1, 2, 3, 4], [1, 2, 4, 5])
    assert min(left[3], right[4]) >= 10
    assert by_name(report["callees"])["time.sleep"]["count"] == 2
    assert_adds_up(report)


def test_a_fork_counts_only_what_follows_it(each_python, tmp_path):
    app = "import os, time\ntime.sleep(0.01)\npid = os.fork()\ntime.sleep(0.01)\nimport slow\n"
    main = "import os, app\nif app.pid:\n    os.wait()\n"
    report = report_of(each_python, tmp_path, main, app=app, slow=SLOW)
    assert_adds_up(report)
    callees = by_name(report["callees"])
    assert callees["time.sleep"]["count"] == 5
    child = next(process["pid"] for process in report["processes"] if process["forked"])
    app = times_ms(ask("report", tmp_path / "trace", "--process", child), "app")
    assert (app.get(2, 0), app[4] >= 10) == (0, True)


def test_a_killed_body_keeps_its_finished_statements(each_python, tmp_path):
    app = SLOW + "import os\nos.kill(os.getpid(), 9)\n"
    report = report_of(each_python, tmp_path, "import app", status=-9, app=app)
    assert times_ms(report, "app")[2] >= 10
    assert any("Lines and callees are missing" in note for note in report["notes"])
    assert_adds_up(report)


def test_waits_for_a_core_come_off_no_sleep(python, tmp_path):
    main = """
        import os
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        parent = os.getpid()
        if not (rival := os.fork()):
            while os.getppid() == parent:
                pass
            os._exit(0)
        import app
        os.kill(rival, 9)
    """
    app = """
        import time
        def spin():
            end = time.thread_time() + 0.003
            while time.thread_time() < end:
                pass
    """
    app += "    spin(), time.sleep(0.003)\n    " * 20
    report = report_of(python, tmp_path, main, waits=True, app=app)
    callees = by_name(report["callees"])
    assert min(callees[name]["self_us"] for name in ("app.spin", "time.sleep")) >= 48_000
    assert_adds_up(report)


def test_a_long_table_is_one_statement(each_python, tmp_path):
    app = "table = {\n" + "".join(f"{n}: '{n}',\n" for n in range(300)) + "}\nsize = len(table)\n"
    report = report_of(each_python, tmp_path, "import app\nprint(app.size)", app=app)
    assert (sorted(times_ms(report, "app")), report["stdout"]) == ([1, 303], "300\n")


def test_a_greenlet_that_switches_back_from_a_call(python, tmp_path):
    app = """
        import greenlet, time
        def back():
            body.switch()
        def other():
            while True:
                back()
        body, second = greenlet.getcurrent(), greenlet.greenlet(other)
        second.switch()
        second.switch()
        time.sleep(0.01)
    """
    report = report_of(python, tmp_path, "import app", app=app)
    assert times_ms(report, "app")[10] >= 10
    assert_adds_up(report)


def test_a_fast_loop_keeps_its_time(each_python, tmp_path):
    app = "for i in range(100_000):\n    abs(i)\nlen('')\n"
    report = report_of(each_python, tmp_path, "import app", app=app)
    assert sorted(times_ms(report, "app")) == [1, 3]
    assert by_name(report["callees"])["len"]["count"] == 1
    assert_adds_up(report)


WATCHED = "import time\ndef work():\n    time.sleep(0.01)\nwork()\nlen('')\n"
NEIGHBOURS = {
    "trace function": """
        import sys
        seen = []
        def trace(frame, event, arg):
            if frame.f_globals["__name__"] == "app":
                seen.append((event, frame.f_lineno))
                return trace
        sys.settrace(trace)
        import app
        print(sys.gettrace() is trace, seen)
    """,
    "debugger": """
        import bdb, os
        class Debugger(bdb.Bdb):
            def user_line(self, frame):
                if frame.f_globals["__name__"] == "app":
                    print(frame.f_lineno)
                self.set_continue()
        debugger = Debugger()
        debugger.set_break(os.path.realpath("app.py"), 3)
        debugger.run("import app")
    """,
    "profiler": """
        import cProfile
        with cProfile.Profile() as profile:
            import app
        profile.create_stats()
        print(sorted((k[2], v[0]) for k, v in profile.stats.items() if k[0].endswith("app.py")))
    """,
}


@pytest.mark.parametrize("tool", NEIGHBOURS)
def test_other_tools_see_the_same(each_python, tmp_path, tool):
    report = report_of(each_python, tmp_path, NEIGHBOURS[tool], app=WATCHED)
    assert report["stdout"] == each_python.run("main.py", cwd=tmp_path).stdout != ""
    if tool == "profiler" or each_python.version >= (3, 12):
        assert times_ms(report, "app")[4] >= 10
    else:
        assert times_ms(report, "app") == {}
        assert any("another tool had it" in note for note in report["notes"])
    assert_adds_up(report)


def test_coverage_measures_the_same(python, tmp_path):
    main = """
        import coverage
        measure = coverage.Coverage(data_file=None, branch=True, include="app.py")
        measure.start()
        import app
        measure.stop()
        print(sorted(measure.get_data().arcs(app.__file__)))
    """
    report = report_of(python, tmp_path, main, app=WATCHED)
    assert report["stdout"] == python.run("main.py", cwd=tmp_path).stdout
    assert "(4, 5)" in report["stdout"]


@pytest.mark.versions(newest=11)
def test_a_trace_function_set_in_mid_body_stays(each_python, tmp_path):
    app = SLOW + "import sys\ntrace = lambda *_: None\nsys.settrace(trace)\ntime.sleep(0.01)\n"
    main = "import sys, app\nprint(sys.gettrace() is app.trace)"
    report = report_of(each_python, tmp_path, main, app=app)
    assert report["stdout"] == "True\n"
    assert times_ms(report, "app")[2] >= 10
    assert report["without_lines"][0]["self_us"] >= 10_000
    assert any("in the body of app" in note for note in report["notes"])


@pytest.mark.versions(oldest=12)
@pytest.mark.parametrize("taken", [[4], [3, 4]])
def test_only_a_free_tool_id_is_taken(each_python, tmp_path, taken):
    main = f"""
        import sys, importtrace
        for tool in {taken}:
            sys.monitoring.use_tool_id(tool, "other")
        importtrace.start("trace/", lines=True)
        import slow
        importtrace.stop()
        print([tool for tool in range(6) if sys.monitoring.get_tool(tool)])
    """
    write_files(tmp_path, {"main.py": main, "slow.py": SLOW})
    assert each_python.run("main.py", cwd=tmp_path).stdout == f"{taken}\n"
    report = ask("report", tmp_path / "trace")
    assert bool(report["lines"]) == (taken == [4])
    assert any("no tool id to spare" in note for note in report["notes"]) == (taken != [4])


CLASSES = """
import time
def checked(function):
    time.sleep(0.01)
    return function
def field():
    time.sleep(0.005)
class Meta(type):
    @classmethod
    def __prepare__(cls, *_):
        return {}
    def __init__(self, *_):
        time.sleep(0.02)
for _ in range(2):
    class Speller(metaclass=Meta):
        size = field()
        import slow
        class Inner:
            @checked
            def one(self): pass
        @checked
        def two(self): pass
try:
    class Broken:
        size = field()
        raise ValueError
except ValueError:
    field()
"""


def test_calls_in_a_class_body_are_callees_and_the_rest_is_the_metaclass(each_python, tmp_path):
    report = report_of(each_python, tmp_path, "import app", app=CLASSES, slow=SLOW)
    callees = by_name(report["callees"])
    for name, count, least_ms in [
        ("app.checked", 4, 40),
        ("app.field", 4, 20),
        ("app.Meta", 2, 40),
    ]:
        assert callees[name]["count"] == count
        assert callees[name]["self_us"] >= least_ms * 1000
    assert not [name for name in callees if "__init__" in name or "__prepare__" in name]
    own = [callee for name, callee in callees.items() if name != "time.sleep"]
    assert sum(callee["self_us"] for callee in own) <= sum(times_ms(report, "app").values()) * 1000
    assert_adds_up(report)
