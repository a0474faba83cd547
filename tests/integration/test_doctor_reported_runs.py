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
importlib.util.LazyLoader(spec.loader).exec_module(codes)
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
