"""What `uses` records, and that the program behaves as it would without."""

import json

import pytest

from support.installs import write_files
from support.traces import read_all

USES = ("-X", "importtrace_uses")


def uses_in(*traces):
    """{(file of the statement, its line, name, line of the use, running module)}"""
    statements, found = {}, set()
    for trace in traces:
        for span in trace.find("import"):
            for i in range(len(span["fromlist"] or "a") if span["binding"] else 0):
                statements[span["binding"] + i] = span["file"].rpartition("/")[2], span["line"]
    for trace in traces:
        for event in trace.events:
            use = event["args"]
            if event["name"] == "importtrace_use" and "binding" in use:
                file, line = statements[use["binding"]]
                if (trace.path.parent / file).exists():
                    found.add((file, line, use["name"], use.get("line"), use.get("during")))
    return found


def test_every_way_to_read_a_name(each_python, tmp_path):
    main = """
        import lib
        lib.call()
        lib.b
        vars(lib)["c"]
        [getattr(lib, name) for name in dir(lib) if name.startswith("d")]
        sorted(dir(lib)), list(vars(lib).items())
    """
    lib = """
        import m as a, m as b, m as c, m as d
        import m as unread
        def call():
            return a
    """
    trace = each_python.trace(tmp_path, main, *USES, lib=lib, m="")
    assert {use for use in uses_in(trace) if use[0] == "lib.py"} == {
        ("lib.py", 1, "a", 4, None),
        ("lib.py", 1, "b", 3, None),
        ("lib.py", 1, "c", 4, None),
        ("lib.py", 1, "d", 5, None),
    }


def test_a_use_is_recorded_for_each_running_module_even_in_hot_code(each_python, tmp_path):
    lib = "import m\ndef call():\n    return m"
    warm = "import lib\nfor _ in range(5000):\n    lib.call()"
    main = "import warm\nimport lib\nlib.call()\nlib.call()\nimport late"
    trace = each_python.trace(tmp_path, main, *USES, lib=lib, warm=warm, late=warm, m="")
    assert {use[4] for use in uses_in(trace) if use[0] == "lib.py"} == {"warm", None}
    names = [event["args"].get("name") for event in trace.events if event["ph"] == "M"]
    assert names.count("m") == 2


def test_rebinding_and_shared_names(each_python, tmp_path):
    write_files(tmp_path, {"p/__init__.py": "", "p/a.py": "", "p/b.py": ""})
    main = """
        import p.a
        import p.b
        from m import x
        from n import x
        import m as rebound
        import m as deleted
        rebound = 1
        del deleted
        print(p.a.__name__, x, rebound, "deleted" in globals())
    """
    trace = each_python.trace(tmp_path, main, *USES, m="x = 1", n="x = 2")
    assert trace.stdout == "p.a 2 1 False\n"
    assert {use[1:3] for use in uses_in(trace)} == {(1, "p"), (2, "p"), (4, "x")}


def test_guarded_and_starred_names_are_not_watched(each_python, tmp_path):
    main = """
        try:
            from m import missing
        except ImportError:
            print("missing" in dir())
        from m import *
        import m
    """
    trace = each_python.trace(tmp_path, main, *USES, m="x = 1")
    assert trace.stdout == "False\n"
    found = [(bool(s["guarded"]), bool(s["binding"])) for s in trace.find("import", "m")]
    assert found == [(True, False), (False, False), (False, True)]


def test_a_name_is_unbound_until_its_import_stores_it(each_python, tmp_path):
    lazy = """
        import sys
        def __getattr__(name):
            if name != "x":
                raise AttributeError(name)
            importer = sys.modules["__main__"]
            print(hasattr(importer, "x"))
            importer.x = "early"
            return "late"
    """
    main = "from lazy import x\nprint(x, list(globals()).count('x'))"
    assert each_python.trace(tmp_path, main, *USES, lazy=lazy).stdout == "False\nlate 1\n"


def test_namespaces_keep_their_order_and_pickle_as_plain_strings(each_python, tmp_path):
    main = """
        import copy, json, pickle, lib
        names = [name for name in vars(lib) if not name.startswith("_")]
        print(json.dumps(names), b"importtrace" in pickle.dumps(names))
        print({type(name) for name in copy.deepcopy(names) + [str(name) for name in names]})
    """
    lib = "m = None\nz = 1\nimport m\nimport n"
    trace = each_python.trace(tmp_path, main, *USES, lib=lib, m="", n="")
    assert trace.stdout == """["m", "z", "n"] False\n{<class 'str'>}\n"""


def test_threads_and_forks_that_never_flush(each_python, tmp_path):
    main = """
        import m as in_thread, m as in_fork
        import os, threading
        if not os.fork():
            in_fork
            os._exit(0)
        os.wait()
        threads = [threading.Thread(target=lambda: in_thread) for _ in range(8)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        os._exit(0)
    """
    write_files(tmp_path, {"main.py": main, "m.py": ""})
    assert each_python.record(f"{tmp_path}/", *USES, "main.py", cwd=tmp_path).returncode == 0
    assert {use[2] for use in uses_in(*read_all(tmp_path)) if use[1] == 1} == {
        "in_thread",
        "in_fork",
    }


def test_stop_puts_the_plain_keys_back(each_python, tmp_path):
    main = """
        import importtrace
        with importtrace.trace("trace.json", uses=True):
            import lib
            print(all(type(name) is str for name in vars(lib)))
        print(all(type(name) is str for name in vars(lib)), lib.m.__name__)
    """
    write_files(tmp_path, {"main.py": main, "lib.py": "import m", "m.py": ""})
    assert each_python.run("main.py", cwd=tmp_path).stdout == "False\nTrue m\n"
    assert json.loads((tmp_path / "trace.json").read_text())[0]["args"]["uses"]


@pytest.mark.parametrize("value", ["", "0"])
def test_it_is_off_unless_asked_for(python, tmp_path, value):
    main = "import json\nprint({type(name) for name in vars(json)})"
    trace = python.trace(tmp_path, main, env={"IMPORTTRACE_USES": value})
    assert trace.stdout == "{<class 'str'>}\n"
    assert not [event for event in trace.events if event["name"] == "importtrace_use"]
