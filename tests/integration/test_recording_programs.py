"""Real programs: nothing that the import system loads is missed, and times are the modules' own."""

import json

import pytest

from support.installs import importtrace, write_files
from support.traces import Trace

SETTINGS = """
    SECRET_KEY = "test"
    INSTALLED_APPS = [f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes")]
    INSTALLED_APPS.append("shop")
"""
DJANGO = """
import os, django
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
django.setup()
"""
# An independent witness: _load_unlocked is on the way of every load but a direct exec_module.
WITNESS = """
import sys, _frozen_importlib as bootstrap
loaded, load = [], bootstrap._load_unlocked
def witness(spec):
    module = load(spec)
    loaded.append(spec.name)
    return module
bootstrap._load_unlocked = witness
{}
print(*loaded)
"""


@pytest.mark.parametrize(
    ("program", "sample"),
    [
        ("import pandas", "pandas._libs.lib"),
        ("import scipy.stats", "scipy.special._ufuncs"),
        (DJANGO, "shop.models"),
    ],
    ids=["pandas", "scipy", "django"],
)
def test_every_loaded_module_has_its_span(python, tmp_path, program, sample):
    write_files(tmp_path, {"settings.py": SETTINGS, "shop/__init__.py": "", "shop/models.py": ""})
    witnessed = set(python.run("-c", WITNESS.format(program), cwd=tmp_path).stdout.split())
    assert sample in witnessed

    path = tmp_path / "trace.json"
    assert python.record(path, "-c", program, cwd=tmp_path).returncode == 0
    assert witnessed <= {span.name for span in Trace(path).find("module", result="loaded")}
    modules = json.loads(importtrace("report", path, "--json").stdout)["modules"]
    assert witnessed <= {module["name"] for module in modules}
    assert min(module["self_us"] for module in modules) >= 0


def test_sleep_is_the_sleepers_self_time(python, tmp_path):
    sleeper = """
        import time
        start = time.monotonic(); time.sleep(0.1); print((time.monotonic() - start) * 1e6)
    """
    trace = python.trace(tmp_path, "import outer", outer="import sleeper", sleeper=sleeper)
    modules = json.loads(importtrace("report", trace.path, "--json").stdout)["modules"]
    times = {module["name"]: module for module in modules}
    slept_us = float(trace.stdout)
    queued_us = times["sleeper"]["queued_us"]
    assert times["sleeper"]["self_us"] + queued_us >= slept_us >= 100_000
    assert times["outer"]["self_us"] <= times["outer"]["total_us"] + queued_us - slept_us
