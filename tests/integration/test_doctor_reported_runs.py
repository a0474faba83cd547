"""Failures of threads, workers and lazy imports, rebuilt from public reports."""

from support.installs import write_files
from support.patients import SYNC, Patient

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


def test_inspection_sets_off_an_import_for_another_system(python, tmp_path):
    patient = Patient(python, tmp_path, INSPECTED)
    assert "Use vars()" in patient.only("error woken-by-inspection winreg")["fix"]
    cure(patient, "main.py", "inspect.getmembers", "vars")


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
