"""The recorder beside other tools that hook imports."""

import sys
import sysconfig

import pytest

from support.installs import run, write_files
from support.traces import Trace


def trace_same_as_untraced(python, folder, *arguments):
    untraced = python.run("-B", *arguments, cwd=folder)
    traced = python.record(folder / "trace.json", "-B", *arguments, cwd=folder)
    assert untraced.returncode == 0, untraced.stdout + untraced.stderr
    assert (traced.returncode, traced.stdout, traced.stderr) == (
        0,
        untraced.stdout,
        untraced.stderr,
    )
    trace = Trace(folder / "trace.json")
    trace.stdout = traced.stdout
    return trace


def run_main(python, folder, files):
    write_files(folder, files)
    return trace_same_as_untraced(python, folder, "main.py")


def winning_finder(module):
    return next(span.name for span in module.children if span.cat == "finder" and span["found"])


def test_pytest_still_rewrites_assertions(python, tmp_path):
    test = """
        def test_rewritten():
            try:
                assert len("four") == 5
            except AssertionError as error:
                print(error)
    """
    write_files(tmp_path, {"test_it.py": test})
    options = ("-qqs", "-p", "no:cacheprovider", "-p", "no:xdist")
    trace = trace_same_as_untraced(python, tmp_path, "-m", "pytest", *options)
    assert "assert 4 == 5" in trace.stdout
    module = trace.one("module", "test_it")
    assert (module["kind"], winning_finder(module)) == ("custom", "AssertionRewritingHook")
    assert "body" in [span.name for span in module.descendants()]


def test_coverage_measures_the_same_lines(python, tmp_path):
    main = """
        import coverage
        measure = coverage.Coverage(data_file=None, branch=True, include=["half.py"])
        measure.start()
        import half
        measure.stop()
        print(measure.analysis("half.py")[1:3])
    """
    half = "import os\nif not os.sep:\n    import json"
    trace = run_main(python, tmp_path, {"main.py": main, "half.py": half})
    assert trace.stdout == "([1, 2, 3], [3])\n"
    assert trace.one("import", "os", importer="half")["result"] == "hit"


def test_distutils_shim(python, tmp_path):
    main = "import setuptools, distutils.core; print('setuptools' in distutils.core.__file__)"
    trace = run_main(python, tmp_path, {"main.py": main})
    assert trace.stdout == "True\n"
    shimmed = trace.find("module", "distutils", result="loaded")[0]
    assert winning_finder(shimmed) == "DistutilsMetaFinder"


def test_six_moves(python, tmp_path):
    main = "from six.moves.urllib.parse import quote; print(quote('a b'))"
    trace = run_main(python, tmp_path, {"main.py": main})
    assert trace.stdout == "a%20b\n"
    assert winning_finder(trace.one("module", "six.moves.urllib.parse")) == "_SixMetaPathImporter"


def test_wrapt_post_import_hook(python, tmp_path):
    main = """
        import wrapt
        wrapt.register_post_import_hook(lambda module: print("patched", module.value), "watched")
        import watched
        print(type(watched.__loader__).__name__)
    """
    trace = run_main(python, tmp_path, {"main.py": main, "watched.py": "value = 1"})
    assert trace.stdout == "patched 1\nSourceFileLoader\n"
    assert winning_finder(trace.one("module", "watched")) == "ImportHookFinder"


def test_beartype_import_hook(python, tmp_path):
    main = """
        from beartype.claw import beartype_package
        beartype_package("checked")
        import checked
        try:
            checked.double("text")
        except Exception as error:
            print(type(error).__name__)
    """
    checked = "def double(number: int):\n    return number * 2"
    trace = run_main(python, tmp_path, {"main.py": main, "checked.py": checked})
    assert trace.stdout == "BeartypeCallHintParamViolation\n"
    assert trace.one("module", "checked", result="loaded")["loader"] == "BeartypeSourceFileLoader"


def test_editable_install_finder(python, tmp_path):
    setup = "import setuptools; setuptools.setup(packages=['moved'], package_dir={'moved': 'away'})"
    write_files(tmp_path / "project", {"setup.py": setup, "away/__init__.py": "print('here')"})
    venv = python.copy_into(tmp_path / "venv")
    build = "import setuptools.build_meta as backend; backend.build_editable('.')"
    assert python.run("-c", build, cwd=tmp_path / "project").returncode == 0
    python.run("-m", "zipfile", "-e", next(tmp_path.glob("project/*.whl")), venv.site_packages)
    trace = run_main(venv, tmp_path, {"main.py": "import moved"})
    assert trace.stdout == "here\n"
    assert winning_finder(trace.one("module", "moved")) == "_EditableFinder"


@pytest.mark.unsanitized
def test_gevent_switching_in_mid_import(python, tmp_path):
    main = """
        from gevent import monkey; monkey.patch_all()
        import gevent
        importers = [gevent.spawn(__import__, name) for name in ("one", "two")]
        gevent.joinall(importers, raise_error=True)
    """
    body = (
        "import time; print(__name__); time.sleep(0); import {}_inner; time.sleep(0); print('end')"
    )
    files = {f"{name}.py": body.format(name) for name in ("one", "two")}
    files |= {f"{name}_inner.py": "import time; time.sleep(0)" for name in ("one", "two")}
    trace = run_main(python, tmp_path, {"main.py": main, **files})
    assert trace.stdout.split() == ["one", "two", "end", "end"]
    one, two = trace.one("module", "one"), trace.one("module", "two")
    assert one.tid != two.tid and two.start < one.end
    for outer in (one, two):
        inside = [span.name for span in outer.descendants() if span.cat == "module"]
        assert inside == [f"{outer.name}_inner"]


def test_cython_modules_in_one_library_behind_a_custom_finder(python, tmp_path):
    main = """
        import importlib.machinery, importlib.util, os, sys
        class BundleFinder:
            def find_spec(self, name, path, target=None):
                if name in ("first", "second"):
                    library = os.path.abspath("all.so")
                    loader = importlib.machinery.ExtensionFileLoader(name, library)
                    return importlib.util.spec_from_loader(name, loader)
        sys.meta_path.append(BundleFinder())
        import first
        print(first.value)
    """
    sources = {"first.pyx": "import second\nvalue = second.value + 1", "second.pyx": "value = 41"}
    write_files(tmp_path, sources)
    assert run(sys.executable, "-m", "cython", "-3", *sources, cwd=tmp_path).returncode == 0
    compiler = ("cc", "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}", "-o", "all.so")
    assert run(*compiler, "first.c", "second.c", cwd=tmp_path).returncode == 0
    trace = run_main(python, tmp_path, {"main.py": main})
    assert trace.stdout == "42\n"
    first, second = (trace.one("module", name, kind="extension") for name in ("first", "second"))
    assert first["origin"] == second["origin"] == str(tmp_path / "all.so")
    assert second in first.descendants() and winning_finder(second) == "BundleFinder"
    assert trace.one("import", "second")["importer"] == "first"
