"""The doctor's source fixes. Each program fails before its fix, and runs after it."""

import pytest

from importtrace._source import source_changes
from importtrace._source.project import Project
from importtrace._source.readers import Readers
from support.sources import Sample

DEFER = {"action": "defer"}
ORDERS = "from app import User\nclass Order: pass\ndef total(): return 1\n"
SHOP = {"shop/__init__.py": "", "shop/cart.py": "N = 1\n", "shop/prices.py": "N = 0\n"}
RELATIVE = (
    "from . import prices\ndef f():\n    from .cart import N\n    return N\nprint(f() + prices.N)\n"
)


def cycle(app):
    return {"app.py": app, "orders.py": ORDERS, "main.py": "import app\nprint(app.User().f())\n"}


def script(source):
    return {"main.py": source}


# The files, the first of which is fixed on line 1, and the fix. The program prints 1.
CHANGED = {
    "two names": (
        cycle(
            "from orders import Order, total\nclass User:\n  def f(self):\n"
            "    return Order() and total()\n"
        ),
        DEFER,
    ),
    "annotation": (
        cycle(
            "from orders import Order\nclass User:\n  def f(self, x: Order = 1):\n    return x\n"
        ),
        DEFER,
    ),
    "module": (
        script("from gone import work  # why\nprint(work())\n"),
        {"action": "module", "to": "lib.slow"},
    ),
    "module of one name": (
        script("from os import sep, work\nprint(work(len(sep)))\n"),
        {"action": "module", "to": "slow", "names": ["work"]},
    ),
    "plain module": (
        script("import os, gone\nprint(gone.work(len(os.sep)))\n"),
        {"action": "module", "module": "gone", "to": "slow"},
    ),
    "into a package": (
        script("import quick\nprint(quick.work())\n"),
        {"action": "module", "to": "lib.quick"},
    ),
    "dotted module": (
        script("import lib.gone\nprint(lib.gone.work())\n"),
        {"action": "module", "to": "lib.slow"},
    ),
    "replace": (
        script("import slow.work as w\nprint(w())\n"),
        {"action": "replace", "to": "from slow import work as w"},
    ),
    "siblings": ({"shop/main.py": RELATIVE, **SHOP}, {"action": "absolute", "package": ""}),
    "package": ({"main.py": RELATIVE, **SHOP}, {"action": "absolute", "package": "shop"}),
}
REFUSED = {
    "one name is needed": (
        "base class",
        cycle("from orders import Order, total\nclass User(Order):\n  def f(self): total()\n"),
        DEFER,
    ),
    "called as it loads": (
        "in f(), which",
        script("from slow import work\ndef f(): work()\nif 1: f()\n"),
        DEFER,
    ),
    "main block": (
        "line 3",
        script("from slow import work\nif __name__ == '__main__':\n  work()\n"),
        DEFER,
    ),
    "route": (
        "routes.py:2 acts on main.app.route",
        {
            "main.py": "from routes import index\napp = None\ndef f(): index()\n",
            "routes.py": "from main import app\n@app.route('/')\ndef index(): pass\n",
        },
        DEFER,
    ),
    "registration": ("for its effect", script("import slow\n"), DEFER),
    "loses a name": (
        "without Base",
        script("from slow import Base, work\nBase\n"),
        {"action": "replace", "to": "from slow import work"},
    ),
    "above the script": ("reaches above", script("from ..cart import N\n"), {"action": "absolute"}),
    "relative sibling": (
        "cart.py has relative imports",
        {"shop/main.py": RELATIVE, **SHOP, "shop/cart.py": "from .prices import N\n"},
        {"action": "absolute"},
    ),
}


def ask(sample, files, fix):
    fix = {"file": str(sample.root / next(iter(files))), "line": 1, **fix}
    project = Project(str(sample.root))
    return source_changes.make_all(project, Readers(project), [fix])


@pytest.mark.parametrize("name", CHANGED)
def test_fix_works(tmp_path, name):
    files, fix = CHANGED[name]
    sample, main = Sample(tmp_path, files), next(f for f in files if f.endswith("main.py"))
    assert "Error" in sample.run(main).stderr
    reply = ask(sample, files, fix)
    assert reply["fixes"][0]["edited"], reply["fixes"]
    sample.write(reply)
    result = sample.run(main)
    assert (result.stdout, result.stderr) == ("1\n", ""), reply["diff"]


@pytest.mark.parametrize("name", REFUSED)
def test_fix_is_refused_whole(tmp_path, name):
    reason, files, fix = REFUSED[name]
    reply = ask(Sample(tmp_path, files), files, fix)
    assert reply["diff"] == ""
    assert reason in reply["fixes"][0]["reason"]
