"""Imports that go wrong between threads, and across a fork, a spawn or an exec."""

import shutil

import pytest

from support.installs import importtrace, write_files
from support.patients import SYNC, Patient, evidence
from support.scripted import ask

WATCH = """
import importlib.util, sys
class Watch:
    def find_spec(self, name, path=None, target=None):
        if name == "shop.data":
            sys.meta_path.remove(self)
            return importlib.util.find_spec(name)
sys.meta_path.insert(0, Watch())
import shop
"""


def threaded(python, folder, files):
    return Patient(python, folder, {"sync.py": SYNC, **files})


def test_module_that_waits_for_its_thread(each_python, tmp_path):
    shop = "import sync\nsync.start(lambda: __import__('shop'))\nsync.kill_when_awaited('shop')"
    patient = threaded(each_python, tmp_path, {"main.py": "import shop", "shop.py": shop})
    finding = patient.only("error deadlock shop")
    assert finding["message"].startswith("A deadlock: ")
    assert "shop.py:2 starts a thread" in evidence(finding)
    assert "move that code into a function" in finding["fix"]


def test_deadlock_through_a_finder(python, tmp_path):
    shop = (
        "import sync\nsync.start(lambda: __import__('shop.data'))\nsync.kill_when_awaited('shop')"
    )
    files = {"main.py": WATCH, "shop/__init__.py": shop, "shop/data.py": ""}
    finding = threaded(python, tmp_path, files).only("error deadlock shop")
    assert "only because the finder Watch imports shop" in finding["message"]


def test_deadlock_that_ctrl_c_ends(python, tmp_path):
    shop = (
        "import sync\nsync.start(lambda: __import__('shop.data'))\n"
        "sync.until_awaited('shop')\nraise KeyboardInterrupt"
    )
    files = {"main.py": WATCH, "shop/__init__.py": shop, "shop/data.py": ""}
    files["shop/__init__.py"] = "import sync\nif sync.entered.is_set():\n    raise SystemExit\n"
    files["shop/__init__.py"] += "sync.entered.set()\n" + shop
    assert "error deadlock shop" in threaded(python, tmp_path, files).summary


def test_pool_that_pickles_a_function_of_the_running_module(python, tmp_path):
    jobs = (
        "import multiprocessing, sync\ndef work(n): return n\n"
        "pool = multiprocessing.get_context('fork').Pool(1)\npool.map_async(work, [1])\n"
        "sync.until_awaited('jobs')\nsync.os.killpg(0, sync.signal.SIGKILL)"
    )
    files = {"main.py": "import os\nos.setpgid(0, 0)\nimport jobs", "jobs.py": jobs}
    patient = threaded(python, tmp_path, files)
    (finding,) = [found for found in patient.findings if found["severity"] != "note"]
    assert finding["kind"] == "deadlock" and "To pickle a function" in finding["message"]


def test_cycle_entered_from_both_ends(each_python, tmp_path):
    main = (
        "import sync\nworker = sync.start(lambda: __import__('right'))\nimport left\nworker.join()"
    )
    files = {
        "main.py": main,
        "left.py": "import sync\nsync.finish.set()\nsync.entered.wait()\nimport right\nNAME = 1",
        "right.py": "import sync\nsync.entered.set()\nsync.finish.wait()\n"
        "if sync.threading.current_thread().name == 'worker':\n    sync.until_awaited('right')\n"
        "    from left import NAME",
    }
    patient = threaded(each_python, tmp_path, files)
    finding = patient.only("error thread-race left")
    assert "the cycle right -> left -> right from opposite ends" in finding["message"]
    assert finding["fix"] == "Import left before the threads start, or break the cycle."
    write_files(tmp_path, {"main.py": f"import sync\nsync.entered.set()\nimport left\n{main}"})
    patient.assert_cured()


def test_importlibs_own_key_error_joins_the_race(python, tmp_path):
    main = (
        "import sync\ndef warm():\n    sync.entered.wait()\n    import filings.reference\n"
        "sync.start(warm)\nimport filings"
    )
    files = {
        "main.py": main,
        "filings/__init__.py": "import sync\nsync.entered.set()\n"
        "sync.main_until_awaited('filings')\n"
        "from filings.reference import describe",
        "filings/reference.py": "import filings\ndef describe(): pass",
    }
    finding = threaded(python, tmp_path, files).only("error thread-race filings.reference")
    assert "KeyError" in finding["message"] and "not at fault" in finding["message"]
    assert finding["fix"].startswith("Import filings before")


def test_submodule_and_its_package_from_two_threads(each_python, tmp_path):
    main = (
        "import sync\ndef warm():\n    sync.entered.wait()\n    import filings.reference\n"
        "sync.start(warm)\nimport filings"
    )
    files = {
        "main.py": main,
        "filings/__init__.py": "import importlib, sync\nsync.entered.set()\n"
        "sync.main_until_awaited('filings')\nimportlib.import_module('filings.reference').describe",
        "filings/reference.py": "import filings\ndef describe(): pass",
    }
    patient = threaded(each_python, tmp_path, files)
    # The newest Pythons lock a package before its submodule, so nothing fails.
    failed = ["error thread-race filings.reference"] * bool(patient.result.returncode)
    assert patient.summary == failed, patient.text


def test_half_initialised_module_used_in_another_thread(each_python, tmp_path):
    main = (
        "import sync, sys\ndef use():\n    sync.entered.wait()\n    sys.modules['slow'].READY\n"
        "worker = sync.start(use)\nimport slow"
    )
    slow = "import sync, __main__\nsync.entered.set()\n__main__.worker.join()\nREADY = 1"
    patient = threaded(each_python, tmp_path, {"main.py": main, "slow.py": slow})
    finding = patient.only("error thread-race slow")
    assert "main.py:4 in use, raises AttributeError" in evidence(finding)


def test_thread_that_dies_of_a_missing_module(each_python, tmp_path):
    main = "import sync\ndef work():\n    import zq_absent\nsync.start(work).join()"
    patient = threaded(each_python, tmp_path, {"main.py": main})
    assert "That ended its thread" in " ".join(evidence(patient.only("error not-found zq_absent")))


def test_threads_that_cope_are_quiet(each_python, tmp_path):
    main = """
import concurrent.futures, contextlib, importlib, sync
def optional():
    try:
        try:
            importlib.import_module("zq_a")
        finally:
            sync.entered.set()
    except (ImportError, OSError):
        pass
    with contextlib.suppress(ImportError):
        import zq_b
    import decimal
for thread in [sync.start(optional) for _ in range(3)]:
    thread.join()
sync.start(lambda: exit()).join()
"""
    patient = threaded(each_python, tmp_path, {"main.py": main})
    assert patient.summary == [] and "No problems found" in patient.text


def test_future_that_carries_the_failure_to_the_main_thread(python, tmp_path):
    main = (
        "from concurrent.futures import ThreadPoolExecutor\ndef work():\n    import zq_absent\n"
        "ThreadPoolExecutor().submit(work).result()"
    )
    assert Patient(python, tmp_path, {"main.py": main}).only("error not-found zq_absent")["fatal"]


def test_fork_while_another_thread_imports(python, tmp_path):
    main = """
import os, sync
worker = sync.start(lambda: __import__("slow"))
sync.entered.wait()
if not (child := os.fork()):
    sync.start(lambda: sync.kill_when_awaited("slow"))
    import slow
os.waitpid(child, 0)
sync.finish.set()
"""
    slow = "import sync\nsync.entered.set()\nsync.finish.wait()"
    patient = threaded(python, tmp_path, {"main.py": main, "slow.py": slow})
    finding = patient.only("error fork-during-import slow")
    assert "thread 'worker' of its parent was importing slow" in finding["message"]


def test_fork_from_a_modules_body(python, tmp_path):
    jobs = (
        "import multiprocessing\ndef work():\n    from jobs import LATER\n"
        "job = multiprocessing.get_context('fork').Process(target=work)\njob.start()\njob.join()\n"
        "LATER = 1"
    )
    patient = Patient(python, tmp_path, {"main.py": "import jobs", "jobs.py": jobs})
    assert patient.summary[0] == "error fork-during-import jobs"


def spawning(python, folder, files):
    return Patient(python, folder, files, env={"IMPORTTRACE": f"{folder}/.trace-1/"})


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_script_without_a_main_guard(python, tmp_path, method):
    main = (
        "import multiprocessing\ndef work(): print('worked')\n"
        f"job = multiprocessing.get_context('{method}').Process(target=work)\n"
        "job.start()\njob.join()\nraise SystemExit(job.exitcode)\n"
    )
    patient = spawning(python, tmp_path, {"main.py": main})
    assert "main.py:4 starts a process" in patient.only("error no-main-guard __main__")["message"]
    patient.apply_patch()
    patient.env.pop("IMPORTTRACE")
    assert patient.assert_cured() == "worked\n"


def test_no_guard_is_added_around_what_a_worker_needs(python, tmp_path):
    main = (
        "import multiprocessing\ndef work(): print(LIMIT)\n"
        "multiprocessing.get_context('spawn').Process(target=work).start()\nLIMIT = 1\n"
    )
    finding = spawning(python, tmp_path, {"main.py": main}).only("error no-main-guard __main__")
    assert not finding["patch"] and "sets LIMIT" in evidence(finding)[-1]


def test_module_that_spawns_as_it_is_imported(python, tmp_path):
    jobs = "import multiprocessing\nmultiprocessing.get_context('spawn').Process().start()"
    patient = spawning(python, tmp_path, {"main.py": "import jobs", "jobs.py": jobs})
    assert [line for line in patient.summary if "note" not in line] == ["error no-main-guard jobs"]


def test_exec_into_an_untraced_python_and_the_advice_for_it(python, tmp_path):
    main = "import os, sys\nos.execv(sys.executable, [sys.executable, '-sE', *sys.argv[1:]])"
    write_files(tmp_path, {"main.py": main})

    def kinds(*options):
        command = python.executable, "main.py", *options, "-c", "import zq_absent"
        shutil.rmtree(tmp_path / "t", ignore_errors=True)
        importtrace("run", "-o", "t/", "--", *command, cwd=tmp_path)
        findings = ask("doctor", tmp_path / "t")["findings"]
        return [found["kind"] for found in findings if found["severity"] != "note"]

    assert kinds() == ["untraced-exec"]
    assert kinds("-X", "importtrace=t/") == ["not-found"]


# apache/paimon#9267
OWN_LOCK = {
    "sync.py": SYNC,
    "main.py": "import sync, lake\nsync.start(lambda: __import__('lake.reader'))\n"
    "sync.entered.wait()\nsync.start(lambda: sync.kill_when_awaited('lake.reader'))\nlake.Reader",
    "lake/__init__.py": """
import importlib, threading
_lock = threading.RLock()
def __getattr__(name):
    if name not in ("Reader", "Schema"):
        raise AttributeError(name)
    with _lock:
        return getattr(importlib.import_module("lake." + name.lower()), name)
""",
    "lake/reader.py": "import sync\nsync.entered.set()\nsync.until_awaited('lake.reader')\n"
    "from lake import Schema\nclass Reader: pass",
    "lake/schema.py": "class Schema: pass",
}
# pytest-dev/pytest#12178
BY_PATH = {
    "main.py": """
import importlib.util, multiprocessing, sys
if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("case_one", "checks/one.py")
    sys.modules["case_one"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    job = multiprocessing.get_context("spawn").Process(target=module.work)
    job.start()
    job.join()
    sys.exit(job.exitcode)
""",
    "checks/one.py": "def work(): pass",
}
# python/cpython#114763
WOKEN_TWICE = {
    "sync.py": SYNC,
    "main.py": """
import importlib.util, sync, sys
spec = importlib.util.find_spec("codes")
sys.modules["codes"] = codes = importlib.util.module_from_spec(spec)
class Lazy(type(sys)):  # As LazyLoader was before it had a lock.
    def __getattr__(self, name):
        self.__class__ = type(sys)
        spec.loader.exec_module(self)
        return getattr(self, name)
codes.__class__ = Lazy
worker = sync.start(lambda: sync.entered.wait() and codes.ACCEPTED)
codes.ACCEPTED
""",
    "codes.py": "import sync, __main__\nsync.entered.set()\n__main__.worker.join()\nACCEPTED = 202",
}
# python/cpython#113060
AT_SHUTDOWN = {
    "main.py": "import threading\ndef upload():\n    threading.main_thread().join()\n"
    "    import concurrent.futures.thread\nthreading.Thread(target=upload).start()"
}


def cure(patient, file, old, new):
    write_files(patient.folder, {file: (patient.folder / file).read_text().replace(old, new)})
    patient.assert_cured()


def test_lock_around_a_lazy_import(python, tmp_path):
    finding = Patient(python, tmp_path, OWN_LOCK).only("error deadlock lake.reader")
    assert "two locks in opposite orders" in finding["message"]
    assert finding["fix"].startswith("Do not hold a lock while importing")


def test_worker_cannot_import_what_its_parent_loaded_by_path(python, tmp_path):
    env = {"IMPORTTRACE": f"{tmp_path}/.trace-1/"}
    finding = Patient(python, tmp_path, BY_PATH, env=env).only("error not-found case_one")
    assert "The parent process has it, from checks/one.py" in finding["message"]
    assert finding["fix"] == "Move work into a module that a plain import finds."


def test_lazy_module_that_two_threads_wake(python, tmp_path):
    finding = Patient(python, tmp_path, WOKEN_TWICE).only("error thread-race codes")
    assert "use one of its names there" in finding["fix"]


def test_first_import_after_the_main_thread_has_ended(python, tmp_path):
    patient = Patient(python, tmp_path, AT_SHUTDOWN)
    finding = patient.only("error wrong-moment concurrent.futures.thread")
    assert "at the top of the script" in finding["fix"]
    cure(patient, "main.py", "import threading", "import threading, concurrent.futures.thread")


def test_module_that_needs_the_main_thread(python, tmp_path):
    files = {
        "main.py": "import threading\nthreading.Thread(target=__import__, args=['hooks']).start()",
        "hooks.py": "import signal\nsignal.signal(signal.SIGUSR1, print)",
    }
    patient = Patient(python, tmp_path, files)
    patient.only("error wrong-moment hooks")
    cure(patient, "main.py", "import threading", "import threading, hooks")


def test_script_without_a_guard_whose_worker_left_no_trace(python, tmp_path):
    main = "import multiprocessing\nmultiprocessing.get_context('spawn').Manager()\n"
    patient = Patient(python, tmp_path, {"main.py": main})
    patient.apply_edits(patient.only("error no-main-guard __main__"))
    patient.assert_cured()
