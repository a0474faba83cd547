"""Failures whose cause is earlier than the error that the program shows."""

import shutil

import pytest
from test_doctor_binaries import extension, runtime

from support.installs import write_files
from support.patients import Patient

SOUND = "try:\n    import audioop\nexcept ImportError:\n    import old_audioop as audioop"


@pytest.mark.versions(oldest=13)
def test_removed_module_before_a_fallback_that_fails(each_python, tmp_path):
    patient = Patient(each_python, tmp_path, {"main.py": "import noise", "noise.py": SOUND})
    finding = patient.only("error not-found audioop")
    assert finding["command"].endswith("install audioop-lts") and "old_audioop" in patient.text


@pytest.mark.parametrize(
    ("handler", "use"),
    [("import zq_slow as fast", ""), ("pass", "fast.go()"), ("fast = None", "fast.go()")],
)
def test_first_cause_of_a_later_error(python, tmp_path, handler, use):
    main = f"try:\n    import fast\nexcept ImportError:\n    {handler}\n{use}"
    files = {"main.py": main, "fast.py": "import zq_absent\ndef go(): pass"}
    patient = Patient(python, tmp_path, files)
    assert patient.only("error not-found zq_absent")["fatal"]
    write_files(tmp_path, {"zq_absent.py": ""})
    patient.assert_cured()


@pytest.mark.parametrize(
    ("use", "fixed"),
    [
        ("import kit.saw as tool\ntool.oil()", "from kit.saw import oil"),
        (
            "import kit, unittest.mock as m\nm.patch.object(kit.saw, 'oil').start()",
            "from kit.saw import oil",
        ),
    ],
    ids=["alias", "patch"],
)
def test_function_that_hides_its_submodule(python, tmp_path, use, fixed):
    files = {"kit/__init__.py": "from .saw import saw", "kit/saw.py": "def saw(): 1\ndef oil(): 1"}
    patient = Patient(python, tmp_path, {"main.py": use, **files})
    assert fixed in patient.only("error hidden-submodule kit.saw")["fix"]
    write_files(tmp_path, {"main.py": fixed})
    patient.assert_cured()


LOOP = """
import importlib
for name in ("fast", "zq_slow"):
    try:
        importlib.import_module(name)
        break
    except ImportError:
        pass
else:
    raise ImportError("no backend")
"""
FLAG = """
try:
    import fast
except ImportError:
    fast = None
if not fast:
    raise RuntimeError("{}")
"""
CATCH = "error = None\ntry:\n    import fast\nexcept ImportError as caught:\n"
LONG = CATCH + "    advice = '''\nRead our guide.\n'''\n    raise ImportError(advice)"
QUOTE = CATCH + "    error = caught\nif error:\n    raise OSError(f'no engine: {error}')"


@pytest.mark.parametrize(
    "source",
    [LOOP, FLAG.format("install fast"), LONG, QUOTE],
    ids=["loop", "flag", "long", "quote"],
)
def test_complaint_about_a_module_that_is_there(python, tmp_path, source):
    files = {"main.py": "import lib", "lib.py": source, "fast.py": "import zq_absent"}
    patient = Patient(python, tmp_path, files)
    assert patient.only("error not-found zq_absent")["fatal"]
    write_files(tmp_path, {"zq_absent.py": ""})
    patient.assert_cured()


def test_complaint_about_something_else(python, tmp_path):
    source = FLAG.format("no disk").replace("if not fast:", "if __name__:")
    files = {"main.py": "import lib", "lib.py": source, "fast.py": "import zq_gone"}
    summary = Patient(python, tmp_path, files).summary
    assert summary == ["error raised lib", "warning swallowed-error fast"]


COLLECT = """
import importlib, sys
for folder in ("a", "b"):
    sys.path.insert(0, folder)
    importlib.import_module("test_x")
"""
IN_TURN = """
import sys
sys.path.insert(0, "a")
import test_x
sys.path[0] = "b"
import test_x
"""


@pytest.mark.parametrize("source", [COLLECT, IN_TURN], ids=["call", "statement"])
def test_hit_that_gives_another_folders_file(python, tmp_path, source):
    files = {"main.py": "import lib", "lib.py": source, "a/test_x.py": "", "b/test_x.py": ""}
    message = Patient(python, tmp_path, files).only("warning already-imported test_x")["message"]
    assert "leads to b/test_x.py, but the import got a/test_x.py" in message


def test_stand_in_left_in_sys_modules(python, tmp_path):
    main = "import sys\nsys.modules['kit'] = type(sys)('kit')\nfrom kit import saw"
    patient = Patient(python, tmp_path, {"main.py": main, "kit.py": "saw = 1"})
    assert "kit.py would supply kit.saw" in patient.only("error already-imported kit")["message"]


def test_handler_that_calls_a_broken_module_missing(python, tmp_path):
    extension(tmp_path, "fast", "work()", *runtime(tmp_path / "gone", "work"))
    shutil.rmtree(tmp_path / "gone")
    lib = "try:\n    import fast\nexcept ImportError:\n    raise ImportError('install fast')"
    patient = Patient(python, tmp_path, {"main.py": "import lib", "lib.py": lib})
    assert "libwork.so" in patient.only("error missing-library fast")["fix"]
    runtime(tmp_path / "gone", "work")
    patient.assert_cured()


BROKEN = {"fast.py": "import zq_absent\n"}
LOAD = "import sys\ndef load():\n    import fast\ndef slow():\n    import zq_slow\n"
TRY_LOAD = LOAD + "def main():\n    try:\n        load()\n    except Exception:\n        {}\n"
OPTIONAL = "try:\n    import fast\n    FOUND = True\nexcept ImportError:\n    FOUND = False\n"
GETATTR = """
import importlib
def __getattr__(name):
    try:
        return importlib.import_module("{}")
    except ImportError:
        raise AttributeError(name)
"""
FIRST_CAUSES = {
    "caller wraps it": {"main.py": TRY_LOAD.format("raise OSError") + "main()"},
    "caller exits": {"main.py": TRY_LOAD.format("sys.exit(3)") + "main()"},
    "caller falls back": {"main.py": TRY_LOAD.format("slow()") + "main()"},
    "flag": {"main.py": OPTIONAL + "def go():\n    if not FOUND:\n        raise OSError\ngo()"},
    "None that is passed on": {
        "main.py": "from compat import fast\nfast.go()",
        "compat.py": "try:\n    import fast\nexcept ImportError:\n    fast = None",
    },
    "loop in the script": {
        "main.py": "for name in ['fast', 'zq_slow']:\n    try:\n        __import__(name)\n"
        "    except ImportError:\n        pass\nraise OSError"
    },
    "wrapped twice": {
        "main.py": "import logging.config as c\n"
        "c.dictConfig({'version': 1, 'formatters': {'a': {'()': 'fast.Json'}}})"
    },
    "name of a submodule, as for mock.patch": {
        "main.py": "import pkgutil\npkgutil.resolve_name('kit.part.go')",
        "kit/__init__.py": "",
        "kit/part.py": "import fast",
    },
    "__getattr__": {"main.py": "from kit import tool", "kit/__init__.py": GETATTR.format("fast")},
}


@pytest.mark.parametrize("name", FIRST_CAUSES)
def test_first_cause_comes_alone(python, tmp_path, name):
    patient = Patient(python, tmp_path, {**BROKEN, **FIRST_CAUSES[name]})
    assert patient.only("error not-found zq_absent")["fatal"]


@pytest.mark.parametrize("rest", ["raise OSError", "if FOUND or __name__:\n    raise OSError"])
def test_optional_import_is_not_blamed_for_a_later_error(python, tmp_path, rest):
    Patient(python, tmp_path, {"main.py": OPTIONAL + rest}).only("error unexplained ")


CUT_SHORT = {
    "kit/__init__.py": "try:\n    from .base import Base\n    from .saw import Saw, Blade as Edge\n"
    "    SIZE = 1\nexcept ImportError:\n    pass",
    "kit/base.py": "import zq_absent\nclass Base: pass",
    "kit/saw.py": "class Saw: pass\nclass Blade: pass",
}


@pytest.mark.parametrize("name", ["Base", "Saw", "Edge", "SIZE"])
@pytest.mark.parametrize("use", ["from kit import {}", "import kit\nkit.{}"])
def test_name_that_a_caught_error_kept_a_module_from_binding(python, tmp_path, name, use):
    patient = Patient(python, tmp_path, {**CUT_SHORT, "main.py": use.format(name)})
    assert patient.only("error not-found zq_absent")["fatal"]
    write_files(tmp_path, {"zq_absent.py": ""})
    patient.assert_cured()


@pytest.mark.parametrize("name", ["Drill", "Blade"])
def test_caught_error_is_not_blamed_for_a_name_that_is_never_bound(python, tmp_path, name):
    patient = Patient(python, tmp_path, {**CUT_SHORT, "main.py": f"from kit import {name}"})
    assert patient.summary[0] == "error not-found kit"


def test_hidden_submodule_in_a_test(python, tmp_path):
    files = {"kit/__init__.py": "from .saw import saw", "kit/saw.py": "def saw(): 1\nTEETH = 1"}
    files["test_saw.py"] = "import kit.saw as tool\nCOUNT = tool.TEETH"
    Patient(python, tmp_path, files, "-m", "unittest").only("error hidden-submodule kit.saw")
