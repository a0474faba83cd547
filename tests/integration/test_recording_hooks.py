"""Hooks in a program that has changed the import system, or that inspects it."""

import pytest

from support.installs import importtrace, write_files
from support.traces import Trace


def notes(trace):
    return [note["message"] for note in trace.metadata("importtrace_note")]


def test_every_function_of_a_stock_interpreter_is_hooked(each_python, tmp_path):
    trace = each_python.trace(tmp_path, "import importlib, zipimport")
    assert trace.stderr == "" and not any("hooked" in note for note in notes(trace))


@pytest.mark.parametrize(
    "wrapped", ["__import__", pytest.param("__lazy_import__", marks=pytest.mark.versions(15))]
)
def test_start_under_a_wrapped_import(each_python, tmp_path, wrapped):
    main = f"""
        import builtins, gc, importtrace
        real = builtins.{wrapped}
        builtins.{wrapped} = eval("lambda *arguments: real(*arguments)", {{"real": real}})
        importtrace.start("trace.json")
        import first
        builtins.{wrapped} = real
        import first
    """
    write_files(tmp_path, {"main.py": main, "first.py": "import gc; gc.collect()"})
    result = each_python.run("main.py", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    trace = Trace(tmp_path / "trace.json")
    imports = [(s["line"], s["via"], s["result"]) for s in trace.find("import", "first")]
    assert imports == [(5, "statement", "loaded"), (7, "statement", "hit")]
    assert bool(trace.find("gc")) != any("Garbage collections" in note for note in notes(trace))


def test_function_that_cannot_be_hooked_is_named_once(each_python, tmp_path):
    main = """
        import _frozen_importlib as bootstrap, functools, importtrace, os
        bootstrap._find_spec = functools.partial(bootstrap._find_spec)
        importtrace.start("traces/")
        import importlib, zipimport
        if os.fork():
            os.wait()
        import colorsys
    """
    write_files(tmp_path, {"main.py": main})
    result = each_python.run("main.py", cwd=tmp_path)
    [warning] = result.stderr.splitlines()
    assert result.returncode == 0 and "cannot hook _frozen_importlib._find_spec," in warning
    parent, child = (tmp_path / "traces").iterdir()
    for path in (parent, child):
        assert sum("_find_spec" in note for note in notes(Trace(path))) == 1
        assert Trace(path).one("module", "colorsys")["result"] == "loaded"
    assert "_frozen_importlib._find_spec" in importtrace("report", parent).stdout


@pytest.mark.parametrize("pickler", ["pickle", "dill", "cloudpickle"])
def test_hooked_functions_pickle_and_copy_as_before(python, tmp_path, pickler):
    program = f"""if True:
        import copy, importlib.machinery, sys, {pickler} as pickler
        finder = importlib.machinery.PathFinder
        for function in (sys.path_hooks[-1], importlib.import_module, finder._get_spec.__func__):
            print(copy.copy(function) is copy.deepcopy(function) is function)
            try:
                back = pickler.loads(pickler.dumps(function))
                print(back is function, back.__name__, back.__module__, back.__doc__)
            except Exception as error:
                print(type(error))
    """
    untraced = python.run("-c", program)
    assert untraced.returncode == 0, untraced.stderr
    assert python.record(tmp_path, "-c", program).stdout == untraced.stdout
