"""Hooks cost the program no recursion depth, and leave it its C stack."""

import pytest

from support.installs import importtrace, write_files
from support.traces import Trace

DEPTH = """
import importlib, marshal, sys, types
def dive():
    global depth
    depth += 1
    {step}
module = sys.modules["holder"] = types.ModuleType("holder")
module.__path__, module.__getattr__ = [], lambda name: dive()
class Finder:
    def find_spec(name, path, target=None):
        dive()
sys.meta_path.insert(0, Finder)
for _ in range(3):
    depth = 0
    try:
        dive()
    except RecursionError:
        print(depth)
"""


def compare(python, folder, main):
    write_files(folder, {"main.py": main})
    untraced = python.run("-B", "main.py", cwd=folder)
    traced = python.record("trace.json", "-B", "main.py", cwd=folder)
    assert untraced.returncode == 0 and untraced.stdout, untraced.stderr
    assert (traced.returncode, traced.stdout, traced.stderr) == (0, untraced.stdout, "")
    return Trace(folder / "trace.json")


@pytest.mark.parametrize(
    "step",
    [
        "exec('dive()')",
        "exec(*['dive()'])",
        "eval(compile('dive()', '', 'eval'))",
        "marshal.loads(b'N'); dive()",
        "from holder import name",
        "__import__('holder', fromlist=['name'])",
        "importlib.__import__('holder', fromlist=['name'])",
        "importlib.import_module(f'm{depth}')",
    ],
)
def test_recursion_reaches_the_same_depth(each_python, tmp_path, step):
    compare(each_python, tmp_path, DEPTH.format(step=step))


def write_chain(folder, length):
    write_files(folder, {f"m{n}.py": f"import m{n + 1}" for n in range(length)})
    write_files(folder, {f"m{length}.py": "", "after.py": ""})


@pytest.mark.unsanitized
@pytest.mark.versions(12, 13)
def test_chain_too_deep_for_a_raised_limit_ends_in_the_same_error(each_python, tmp_path):
    write_chain(tmp_path, 4000)
    main = """
        import sys
        sys.setrecursionlimit(100000)
        try:
            import m0
        except RecursionError:
            print("too deep")
    """
    compare(each_python, tmp_path, main)


@pytest.mark.unsanitized
def test_small_stack_is_left_to_the_program_and_the_gap_is_noted(each_python, tmp_path):
    write_chain(tmp_path, 95)
    main = """
        import sys, threading
        def work():
            import m0, after
            print("m95" in sys.modules)
        threading.stack_size(512 * 1024)
        threading.Thread(target=work).start()
    """
    trace = compare(each_python, tmp_path, main)
    assert (
        trace.one("module", "m10")["result"] == trace.one("module", "after")["result"] == "loaded"
    )
    assert not trace.find("module", "m95") and not trace.find("import", "m95")
    assert "nested too deeply" in importtrace("report", trace.path).stdout
