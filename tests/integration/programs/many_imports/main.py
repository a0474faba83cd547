"""Prints how many references 1,000 rounds of every kind of import leave behind."""

import contextlib
import gc
import importlib
import sys


def one_round():
    for name in ("pkg", "pkg.leaf", "_stat"):
        sys.modules.pop(name, None)
    __import__("pkg", fromlist=["leaf"])
    importlib.reload(importlib.import_module(".leaf", "pkg"))
    __import__("_stat")
    with contextlib.suppress(ImportError):
        __import__("pkg.absent")
    with contextlib.suppress(ImportError):
        __import__("above", {"__package__": "pkg"}, level=3)
    for _ in range(45):
        __import__("os.path")
        importlib.import_module("sys")


def references_after(rounds):
    for _ in range(rounds):
        one_round()
    sys._clear_type_cache()
    gc.collect()
    return sys.gettotalrefcount()


warm = references_after(20)
print(references_after(1000) - warm)
