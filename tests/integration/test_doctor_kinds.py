"""Causes from several families, met in a thread or a worker, or wrapped in another error."""

import pytest

from support.patients import SYNC, Patient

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
