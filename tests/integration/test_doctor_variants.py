"""Known causes in less direct forms: wrapped, or in a caller, a thread or a worker."""

import pytest

from support.environments import Environment
from support.patients import SYNC, Patient

BROKEN = {"fast.py": "import zq_absent\n"}
LOAD = "import sys\ndef load():\n    import fast\ndef slow():\n    import zq_slow\n"
TRY_LOAD = LOAD + "def main():\n    try:\n        load()\n    except Exception:\n        {}\n"
FLAG = "try:\n    import fast\n    FOUND = True\nexcept ImportError:\n    FOUND = False\n"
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
    "flag": {"main.py": FLAG + "def go():\n    if not FOUND:\n        raise OSError\ngo()"},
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
    Patient(python, tmp_path, {"main.py": FLAG + rest}).only("error unexplained ")


SPAWN = """
import multiprocessing
multiprocessing.set_start_method("spawn")
if __name__ == "__main__":
    multiprocessing.Process(target=print).start()
"""
FUTURE = """
import concurrent.futures, sys
pool = concurrent.futures.ThreadPoolExecutor()
def peek():
    return sys.modules["slow"].LIMIT
import slow
slow.job.result()
"""
TIMEOUT = """
import threading
thread = threading.Thread(target=__import__, args=["boot"], daemon=True)
thread.start()
import sync
sync.until_awaited("boot")
thread.join(1.1)
raise RuntimeError("not started")
"""
KINDS = {
    "no-main-guard __main__": {"main.py": SPAWN},
    "thread-race slow": {
        "main.py": FUTURE,
        "slow.py": "from __main__ import pool, peek\njob = pool.submit(peek)\njob.exception()",
    },
    "deadlock boot": {"main.py": "import boot", "boot.py": TIMEOUT},
    "module-getattr kit": {
        "main.py": "import kit\nhasattr(kit, 'version')",
        "kit/__init__.py": "def __getattr__(name):\n    return __import__('kit.' + name)",
    },
    "pickle zoo": {
        "main.py": "import pickle\ntry:\n    pickle.loads(b'czoo\\nNet\\n.')\n"
        "except AttributeError:\n    raise OSError",
        "zoo.py": "",
    },
    "already-imported conf": {
        "main.py": "import sys\nsys.modules['conf'] = type(sys)('conf')\nimport conf\nconf.URL",
        "conf.py": "URL = 1",
    },
}


@pytest.mark.parametrize("summary", KINDS)
def test_kind(python, tmp_path, summary):
    # Before 3.13, only the variable reaches a spawned worker.
    env = {"IMPORTTRACE": f"{tmp_path}/.trace-1/"}
    Patient(python, tmp_path, {"sync.py": SYNC, **KINDS[summary]}, env=env).only(f"error {summary}")


def test_script_without_a_guard_whose_worker_left_no_trace(python, tmp_path):
    main = "import multiprocessing\nmultiprocessing.get_context('spawn').Manager()\n"
    patient = Patient(python, tmp_path, {"main.py": main})
    patient.apply_edits(patient.only("error no-main-guard __main__"))
    patient.assert_cured()


def test_hidden_submodule_in_a_test(python, tmp_path):
    files = {"kit/__init__.py": "from .saw import saw", "kit/saw.py": "def saw(): 1\nTEETH = 1"}
    files["test_saw.py"] = "import kit.saw as tool\nCOUNT = tool.TEETH"
    Patient(python, tmp_path, files, "-m", "unittest").only("error hidden-submodule kit.saw")


def test_thread_that_uses_a_mixed_package(python, tmp_path):
    env = Environment(python, tmp_path)
    env.install("magic-one", "1.0", {"magic/__init__.py": "def guess(): pass"})
    env.install("magic-two", "2.0", {"magic/__init__.py": ""})
    main = "import magic, threading\nthreading.Thread(target=lambda: magic.guess()).start()"
    assert not env.patient(main).only("error shared-files magic")["fatal"]


@pytest.mark.parametrize("arguments", [["app.pyc"], ["-m", "app"]])
def test_program_compiled_by_another_python(python, tmp_path, arguments):
    (tmp_path / "app.pyc").write_bytes(b"\x55\x0d\r\n" + bytes(20))
    finding = Patient(python, tmp_path, {}, *arguments).only("error bad-bytecode __main__")
    assert "bytecode for Python 3.8" in finding["message"]


def test_path_without_the_standard_library(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": "import sys\ndel sys.path[1:]\nimport wave"})
    assert "is not on sys.path" in patient.only("error not-found wave")["fix"]
