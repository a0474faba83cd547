"""`doctor --patch`. Each patch is applied, and the program is run."""

import os
import shutil
import sys

import pytest

from support.installs import importtrace, run
from support.patients import Patient, evidence, replace_statement

ORDER = "class Order:\n    def owner(self):\n        return User()\n"
USER = "class User:\n    def newest(self):\n        return Order()\n"
MAIN = "import orders\nprint(int(bool(orders.Order().owner().newest())))\n"
SHOP = {"shop/__init__.py": "", "shop/cart.py": "N = 1\n", "shop/prices.py": "VAT = 0\n"}

# Each program fails, and prints 1 once it is patched.
PATCHED = {
    "misspelt only in the import": {"main.py": "import jsno\nprint(json.dumps(1))\n"},
    "misspelt in some places": {"main.py": "import jsno\nprint(json.loads(jsno.dumps(1)))\n"},
    "misspelt with a submodule": {"main.py": "import jsno.tool\nprint(json.dumps(1))\n"},
    "wrong case only in the import": {"main.py": "import JSON\nprint(json.dumps(1))\n"},
    "cycle through two names": {
        "main.py": "from shop.orders import Order\nprint(Order().owner().newest())\n",
        "shop/__init__.py": "",
        "shop/orders.py": f"from .users import User\n{ORDER}def total(): return 1\n",
        "shop/users.py": "from .orders import Order, total\n"
        + USER.replace("Order()", "Order() and total()"),
    },
    "cycle for an annotation, with CRLF": {
        "main.py": MAIN,
        "orders.py": f"from users import User\n{ORDER}",
        "users.py": "from orders import Order\r\nclass User:\r\n"
        "    def newest(self, order: Order = 1):\r\n        return order\r\n",
    },
    "second cycle that the first hid": {
        "main.py": MAIN,
        "orders.py": f"from users import User\nimport audit\n{ORDER}",
        "users.py": f"from orders import Order\n{USER}",
        "audit.py": "from orders import Order\ndef log():\n    return Order()\n",
    },
    "base class, so the other side waits": {
        "main.py": MAIN,
        "orders.py": f"from users import User\n{ORDER}",
        "users.py": "from orders import Order\n" + USER.replace("User", "User(Order)"),
    },
    "function that starts with a block": {
        "main.py": "import orders\nprint(orders.count())\n",
        "orders.py": "from users import count\nOPEN = True\n",
        "users.py": "from orders import OPEN\nimport functools\n@functools.cache\n"
        "def count():\n    if OPEN:\n        return 1\n",
    },
    "function of the script": {
        "main.py": "import math\nfrom tools import twice\ndef half():\n    return math.sqrt(0.25)\n"
        "print(int(twice()))\n",
        "tools.py": "from main import half\ndef twice():\n    return 2 * half()\n",
    },
    "attribute": {
        "main.py": MAIN,
        "orders.py": "import users\n" + ORDER.replace("User", "users.User"),
        "users.py": f"import orders\nOrder = orders.Order\n{USER}",
    },
    "route stays registered": {
        "main.py": "import web\nprint(len(web.app))\n",
        "web.py": "import routes\n\napp = []\n",
        "routes.py": "from web import app\n@app.append\ndef index(): pass\n",
    },
    "package that passes a name on": {
        "main.py": "import farm\nprint(farm.Egg.n)\n",
        "farm/__init__.py": "from .egg import Egg\nfrom .hen import Hen\n",
        "farm/egg.py": "from . import Hen\nclass Egg(Hen): pass\n",
        "farm/hen.py": "class Hen: n = 1\n",
    },
    "two relative imports": {
        "shop/main.py": "from .prices import VAT\nfrom .cart import N\nprint(VAT + N)\n",
        **SHOP,
    },
    "one name of two has moved": {
        "main.py": "from collections import Mapping, deque\nprint(len(deque([Mapping])))\n"
    },
    "dotted name past a module": {"main.py": "import shop.cart.N\nprint(shop.cart.N)\n", **SHOP},
    "file under two names": {
        "main.py": "import sys\nsys.path.append('shop')\nimport cart\nimport shop.cart\n"
        "assert cart is shop.cart\nprint(1)\n",
        **SHOP,
    },
}
ROUTES = "from main import app\n@app.append\ndef index(): pass\ndef register(): pass\n"
REFUSED = {
    "script in the cycle": (
        "runs it a second time",
        {"main.py": "from routes import register\napp = []\n", "routes.py": ROUTES},
    ),
    "function that needs the script's state": (
        "half needs the script's SIZE",
        {
            "main.py": "from tools import twice\nSIZE = []\ndef half(): return SIZE\n",
            "tools.py": "from main import half\ndef twice(): pass\n",
        },
    ),
    "method that the other side calls as it loads": (
        "No edit is given",
        {
            "main.py": "import orders\n",
            "orders.py": "from users import User\nFIRST = User().newest()\nclass Order: pass\n",
            "users.py": f"from orders import Order\n{USER}",
        },
    ),
    "guessed name that the file uses too": (
        "shows that json was meant",
        {"main.py": "import jsno\njsno.dumps(1)\n"},
    ),
    "guessed name": ("Did you mean json", {"main.py": "import jsno\n"}),
}


@pytest.mark.parametrize("name", PATCHED)
def test_patch_cures_and_so_do_the_edits(python, tmp_path, name):
    files = PATCHED[name]
    patient = Patient(python, tmp_path, files, next(iter(files)))
    assert patient.result.returncode == 1
    assert "--patch writes" in patient.text
    assert any(finding["patch"] for finding in patient.findings)
    edited = shutil.copytree(tmp_path, tmp_path / ".edited", ignore=lambda *_: ["__pycache__"])
    changes = [edit for finding in patient.findings for edit in finding["edits"]]
    for edit in sorted(changes, key=lambda edit: -edit["line"]):
        replace_statement(
            edited / os.path.relpath(edit["file"], tmp_path), edit["line"], edit["text"]
        )
    assert run(sys.executable, next(iter(files)), cwd=edited).stdout == "1\n", changes

    assert "In the patch" in patient.apply_patch()
    assert patient.assert_cured() == "1\n"


@pytest.mark.parametrize("name", REFUSED)
def test_no_patch_without_evidence(python, tmp_path, name):
    words, files = REFUSED[name]
    patient = Patient(python, tmp_path, files)
    assert words in patient.text
    made = importtrace("doctor", patient.trace, "--patch", cwd=tmp_path)
    assert (made.returncode, made.stdout) == (0, "")
    assert "Left out" in made.stderr and "The patch is empty" in made.stderr


def test_patch_is_for_the_working_directory(python, tmp_path):
    files = PATCHED["two relative imports"]
    patient = Patient(python, tmp_path / "my app", files, "shop/main.py")
    elsewhere = importtrace("doctor", patient.trace, "--patch", cwd=patient.trace)
    assert not elsewhere.stdout and "outside the project" in elsewhere.stderr
    importtrace("doctor", patient.trace, "--patch", "-o", "fix.diff", cwd=tmp_path)
    assert run("git", "apply", "fix.diff", cwd=tmp_path).returncode == 0
    assert patient.assert_cured() == "1\n"


def test_source_that_does_not_parse_gets_words_only(python, tmp_path):
    patient = Patient(python, tmp_path, PATCHED["two relative imports"], "shop/main.py")
    (tmp_path / "shop/main.py").write_text("from .prices import (")
    assert "No edit is given: the source cannot be parsed" in patient.text
    assert "No edit" not in " ".join(evidence(patient.findings[0]))


def test_patch_is_not_json(tmp_path):
    result = importtrace("doctor", tmp_path, "--patch", "--json")
    assert result.returncode == 2 and "exclude each other" in result.stderr
