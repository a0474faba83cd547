"""Switching the recorder on and off: options, variables and the API."""

import re

import pytest

from support.installs import run, write_files
from support.traces import Trace, read_all


@pytest.mark.parametrize(
    ("options", "env"), [(["-X", "importtrace"], {}), ([], {"IMPORTTRACE": "1"})]
)
def test_default_name_is_announced_at_exit(each_python, tmp_path, options, env):
    program = "import os; print(os.getpid()); os.chdir('/')"
    result = each_python.run(*options, "-c", program, cwd=tmp_path, env=env)
    path = tmp_path / f"importtrace-{result.stdout.strip()}.json"
    assert result.stderr == f"importtrace: wrote {path}\n"
    header = Trace(path).header
    assert header["format"] == 2 and header["recorder"] == "hook"
    assert header["python"].startswith(f"3.{each_python.version[1]}.")
    assert header["argv"][-1] == "import os; …" and "site" in header["preloaded"]


@pytest.mark.parametrize(
    ("options", "value"), [([], ""), ([], "0"), (["-E"], "1"), (["-I"], "1"), (["-S"], "1")]
)
def test_stays_off(each_python, tmp_path, options, value):
    result = each_python.run(*options, "-c", "", cwd=tmp_path, env={"IMPORTTRACE": value})
    assert (result.stderr, list(tmp_path.iterdir())) == ("", [])


def test_nothing_of_ours_is_loaded_when_off_or_visible_when_on(each_python, tmp_path):
    program = "import sys; print(list(sys.modules))\n"
    program += "print('_importtrace' in open('/proc/self/maps').read())"
    modules, mapped = each_python.run("-c", program).stdout.splitlines()
    assert mapped == "False"
    assert each_python.record(tmp_path, "-c", program).stdout.splitlines() == [modules, "True"]


def test_second_run_takes_the_name_and_keeps_the_first_trace(each_python, tmp_path):
    for program in ("import os", "import sys"):
        assert each_python.record("trace.json", "-c", program, cwd=tmp_path).stderr == ""
    names = {trace.header["argv"][-1]: trace.path.name for trace in read_all(tmp_path)}
    assert names["import sys"] == "trace.json"
    assert re.fullmatch(r"trace-\d+\.json", names["import os"])


def test_bad_setting_is_named_and_tracing_goes_on(each_python, tmp_path):
    trace = each_python.trace(tmp_path, "", env={"IMPORTTRACE_MAX_MB": "lots"})
    assert "IMPORTTRACE_MAX_MB" in trace.stderr and trace.complete


def run_program(python, folder, main, **modules):
    write_files(folder, {"main.py": main, **{f"{name}.py": text for name, text in modules.items()}})
    result = python.run("main.py", cwd=folder)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def loaded(path):
    return [span.name for span in Trace(path).find("module")]


def test_api_works_repeatedly_and_from_any_thread(each_python, tmp_path):
    main = """
        import importtrace, threading
        with importtrace.trace("one.json") as tracing:
            import a
        import b
        for action in (lambda: importtrace.start("two.json"), importtrace.stop):
            thread = threading.Thread(target=action)
            thread.start()
            thread.join()
            __import__("c")
        import d
        print(tracing.path, importtrace.stop())
    """
    stdout = run_program(each_python, tmp_path, main, a="", b="", c="", d="")
    assert stdout == f"{tmp_path}/one.json None\n"
    assert (loaded(tmp_path / "one.json"), loaded(tmp_path / "two.json")) == (["a"], ["c"])
    assert Trace(tmp_path / "two.json").metadata("importtrace_end") == [{"reason": "stop"}]


def test_api_works_in_mid_import(each_python, tmp_path):
    run_program(
        each_python,
        tmp_path,
        "import importtrace, starts, restarts, last",
        starts="import importtrace; importtrace.start('one.json'); import a",
        restarts="import importtrace; importtrace.stop(); importtrace.start('two.json'); import b",
        a="",
        b="",
        last="",
    )
    assert loaded(tmp_path / "one.json") == ["a", "restarts"]
    assert loaded(tmp_path / "two.json") == ["restarts", "b", "last"]
    assert Trace(tmp_path / "two.json").one("module", "restarts")["inherited"]


def test_stop_restores_the_hooks(each_python, tmp_path):
    main = """
        import builtins, ctypes, importlib, importtrace, marshal
        functions = [builtins.__import__, exec, marshal.loads, importlib.import_module,
                     importlib._bootstrap._find_spec]
        TP_VECTORCALL_OFFSET = object.__basicsize__ + 5 * ctypes.sizeof(ctypes.c_void_p)
        def word(owner, offset):
            return ctypes.c_ssize_t.from_address(id(owner) + offset).value
        def snapshot():
            return [(type(f), word(f, word(type(f), TP_VECTORCALL_OFFSET))) for f in functions]
        before = snapshot()
        with importtrace.trace("trace.json"):
            during = snapshot()
        print(all(a != b for a, b in zip(before, during)), snapshot() == before)
    """
    assert run_program(each_python, tmp_path, main) == "True True\n"


def test_api_refuses_misuse_and_survives_a_bad_path(each_python, tmp_path):
    main = """
import importtrace
for arguments in [{"hits": "some"}, {"max_mb": -1}, {"path": 5}, {"path": "absent/t.json"}, {}, {}]:
    try:
        print(bool(importtrace.start(**arguments)))
    except Exception as error:
        print(type(error).__name__)
"""
    result = each_python.run("-c", main, cwd=tmp_path)
    expected = ["ValueError", "ValueError", "TypeError", "False", "True", "RuntimeError"]
    assert result.stdout.split() == expected
    assert "absent/t.json: No such file" in result.stderr


def test_api_is_typed(python, tmp_path):
    source = "import importtrace\nimporttrace.start('t.json', hits='all')\nimporttrace.start(5)"
    result = run(python.executable, "-m", "mypy", "--strict", "-c", source, cwd=tmp_path)
    errors = [line for line in result.stdout.splitlines() if ": error:" in line]
    assert len(errors) == 1 and errors[0].startswith("<string>:3:")
