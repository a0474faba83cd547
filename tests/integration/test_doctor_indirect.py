"""Imports made for someone else, and failures that no diagnosis explains."""

import re

import pytest
from test_doctor_processes import cure

from support.installs import importtrace, write_files
from support.patients import Patient, evidence
from support.scripted import ask, show

LOAD = "import pickle\nwith open('m.pkl', 'rb') as file:\n    print(pickle.load(file).__name__)\n"
NET = {"zoo/__init__.py": "", "zoo/models.py": "class Net: pass"}
KERNEL = """
import sys, traceback
for number, cell in enumerate(sys.argv[1:]):
    try:
        exec(compile(cell, f"cells/ipykernel_1/{number}.py", "exec"), {"__name__": "__main__"})
    except Exception:
        sys.last_type, sys.last_value, sys.last_traceback = sys.exc_info()
"""
LAZY = """
import importlib.util, inspect, sys
spec = importlib.util.find_spec("heavy")
spec.loader = importlib.util.LazyLoader(spec.loader)
sys.modules["heavy"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["heavy"])
inspect.getmodule(sys._getframe())
"""
COMPUTED = (
    "import importlib\ndef __getattr__(name):\n    if name != 'plots':\n"
    "        raise AttributeError(name)\n    return importlib.import_module('.plots', __name__)\n"
)


def pickled(module, name="Net"):
    return {"m.pkl": f"c{module}\n{name}\n."}


@pytest.mark.parametrize(
    ("module", "summary"),
    [
        ("models", "error not-found models"),
        ("old.models", "error not-found old"),
        ("__main__", "error pickle __main__"),
        ("zoo", "error pickle zoo"),
    ],
)
def test_pickled_class_that_moved(python, tmp_path, module, summary):
    patient = Patient(python, tmp_path, {"main.py": LOAD, **NET, **pickled(module)})
    finding = patient.only(summary)
    assert finding["fatal"] and finding["line"] == 3
    assert "models.py:1 Net is defined here" in evidence(finding)
    write_files(tmp_path, {"main.py": re.search("`(.*)`", finding["fix"])[1] + f"\n{LOAD}"})
    assert patient.assert_cured() == "Net\n"


@pytest.mark.parametrize("module", ["json.gone", "json"])
def test_pickle_from_another_version_of_a_library(each_python, tmp_path, module):
    (finding,) = Patient(each_python, tmp_path, {"main.py": LOAD, **pickled(module)}).findings
    assert "another version of json" in finding["fix"]


def test_pickle_that_loads_is_named_as_the_asker(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": LOAD, **NET, **pickled("zoo.models")})
    assert patient.summary == []
    assert "a pickle, which holds zoo.models.Net" in show("why", "zoo.models", patient.trace)


def test_function_that_a_spawned_worker_does_not_have(python, tmp_path):
    main = (
        "import multiprocessing\nif __name__ == '__main__':\n    def work(): pass\n"
        "    multiprocessing.get_context('spawn').Process(target=work).start()"
    )
    env = {"IMPORTTRACE": f"{tmp_path}/.trace-1/"}
    finding = Patient(python, tmp_path, {"main.py": main}, env=env).only("error pickle __main__")
    assert "outside its guard" in finding["fix"]


def test_cell_has_no_try_of_its_own(each_python, tmp_path):
    cells = "try:\n    import zq_optional\nexcept ImportError:\n    pass", "import zq_absent"
    patient = Patient(each_python, tmp_path, {"kernel.py": KERNEL}, "kernel.py", *cells)
    finding = patient.only("error not-found zq_absent")
    assert "That ended the cell" in patient.text
    assert f"{each_python.executable} -m pip install" in finding["fix"]


def test_cell_whose_library_raises_an_error_of_its_own(python, tmp_path):
    library = (
        "def read():\n    try:\n        import zq_sheets\n    except ImportError:\n"
        "        raise ImportError('Missing optional dependency') from None"
    )
    files = {"kernel.py": KERNEL, "tables.py": library}
    patient = Patient(python, tmp_path, files, "kernel.py", "import tables\ntables.read()")
    assert "Its handler raised" in " ".join(evidence(patient.only("error not-found zq_sheets")))


def test_pytest_is_not_the_users_try(python, tmp_path):
    files = {
        "test_top.py": "import zq_top",
        "test_skipped.py": "import pytest\npytest.importorskip('zq_skipped')",
        "test_inner.py": "import pytest\ndef test_a():\n    import zq_inner\n"
        "def test_c():\n    pytest.raises(ImportError, __import__, 'zq_expected')\n"
        "def test_b():\n    with pytest.raises(ImportError):\n        import zq_expected\n",
    }
    arguments = "-m", "pytest", "--continue-on-collection-errors"
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    patient = Patient(python, tmp_path, files, *arguments, env=env)
    serious = [line for line in patient.summary if not line.startswith("note")]
    assert serious == ["error not-found zq_top", "error not-found zq_inner"]
    assert "failed the collection" in patient.text and "failed the test" in patient.text


def test_who_woke_a_lazy_module(each_python, tmp_path):
    patient = Patient(each_python, tmp_path, {"main.py": LAZY.lstrip(), "heavy.py": ""})
    assert "asked for at main.py:6, through inspect.getmodule" in show(
        "why", "heavy", patient.trace
    )


def test_lazy_module_that_fails_when_woken(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": LAZY.lstrip(), "heavy.py": "import zq_absent"})
    assert patient.only("error woken-by-inspection heavy")["fatal"]
    assert "through inspect.getmodule" in patient.text


def test_who_read_a_computed_attribute(python, tmp_path):
    files = {
        "main.py": "import kit\n\nkit.plots",
        "kit/__init__.py": COMPUTED,
        "kit/plots.py": "import zq_absent",
    }
    patient = Patient(python, tmp_path, files)
    finding = patient.only("error not-found zq_absent")
    assert "  asked for at main.py:3, through kit.__getattr__" in evidence(finding)
    assert ask("why", "kit.plots", patient.trace)["chain"][0]["asked_by"]["line"] == 3


def test_getattr_that_calls_itself(each_python, tmp_path):
    kit = COMPUTED.replace("return importlib", "from . import plots\n    return plots  #")
    files = {"main.py": "import kit\nprint(kit.plots.N)", "kit/__init__.py": kit}
    patient = Patient(each_python, tmp_path, {**files, "kit/plots.py": "N = 1"})
    patient.only("error module-getattr kit")
    patient.apply_patch()
    assert patient.assert_cured() == "1\n"


def test_attribute_error_that_passes_for_a_missing_name(each_python, tmp_path):
    files = {
        "main.py": "from kit import Table",
        "kit/__init__.py": COMPUTED.replace("'plots'", "'Table'"),
        "kit/plots.py": "import os\nos.nothing",
    }
    finding = Patient(each_python, tmp_path, files).only("error module-getattr kit.plots")
    assert evidence(finding)[-1].startswith("plots.py:2 AttributeError") and not finding["patch"]


def test_exception_that_no_diagnosis_explains(each_python, tmp_path):
    files = {"main.py": "import cart\ncart.total()", "cart.py": "def total():\n    int('secret')"}
    patient = Patient(each_python, tmp_path, files)
    finding = patient.only("error unexplained ")
    assert "ValueError: invalid literal for int() with base 10: 'secret'" in finding["message"]
    lines = evidence(finding)
    assert lines[:2] == ["main.py:2 in <module>", "cart.py:2 in total, raises ValueError"]
    assert lines[-1].startswith("Checked: ")
    assert finding["fix"].startswith("No cause is known. Start at cart.py:2,")


@pytest.mark.parametrize(
    "main",
    [
        "raise SystemExit(3)",
        "import threading\nthreading.Thread(target=lambda: 1 / 0).start()",
        "import multiprocessing\nmultiprocessing.get_context('fork').Process("
        "target=__import__, args=['zq_absent']).start()",
    ],
    ids=["status", "thread", "worker"],
)
def test_failure_is_never_no_problems(python, tmp_path, main):
    write_files(tmp_path, {"main.py": main})
    importtrace("run", "-o", "t/", "--", python.executable, "main.py", cwd=tmp_path)
    text = show("doctor", tmp_path / "t")
    assert "No problems found" not in text
    assert "Checked: " in text or "That ended the worker process" in text


# benjaminp/six#99
INSPECTED = {
    "main.py": "import inspect, compat\ninspect.getmembers(compat.moves)",
    "compat.py": """
class Moved:
    def __get__(self, instance, owner):
        return __import__("winreg")
class Moves:
    registry = Moved()
moves = Moves()
""",
}


def test_inspection_sets_off_an_import_for_another_system(python, tmp_path):
    patient = Patient(python, tmp_path, INSPECTED)
    assert "Use vars()" in patient.only("error woken-by-inspection winreg")["fix"]
    cure(patient, "main.py", "inspect.getmembers", "vars")
