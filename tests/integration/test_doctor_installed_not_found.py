"""Modules and names that are not there, and errors that were swallowed."""

import pytest

from support.installs import write_files
from support.patients import Patient, edits, evidence

SHOP = {"shop/__init__.py": "OPEN = True", "shop/cart.py": "class Cart:\n    SIZE = 3"}


def test_not_found_lists_the_places_searched(each_python, tmp_path):
    main = "import sys\nsys.path += ['~/lib', 'nowhere']\nimport helper"
    patient = Patient(each_python, tmp_path, {"main.py": main, "helper.py": "import zq_absent"})
    finding = patient.only("error not-found zq_absent")
    lines = evidence(finding)
    assert lines[:2] == ["main.py:3 import helper", "helper.py:1 import zq_absent"]
    assert f"searched {tmp_path}" in lines
    assert f"searched {each_python.site_packages}" in lines
    assert "searched ~/lib  (no such folder: Python does not expand ~)" in lines
    assert f"searched nowhere  (no such folder in {tmp_path})" in lines
    assert finding["command"] is None


@pytest.mark.parametrize(
    ("package", "script", "cwd", "path"),
    [
        ("shop", "scripts/run.py", ".", "."),
        ("shop", "run.py", "scripts", ".."),
        ("src/shop", "scripts/run.py", ".", "src"),
        ("vendor/shop", "scripts/run.py", ".", "vendor"),
    ],
)
def test_project_that_is_not_on_the_path(python, tmp_path, package, script, cwd, path):
    files = {f"{package}/cart.py": "SIZE = 3", "scripts/run.py": "from shop.cart import SIZE"}
    patient = Patient(python, tmp_path, files, script, cwd=cwd)
    finding = patient.only("error not-found shop")
    assert finding["command"].startswith(f"PYTHONPATH={path} ")
    patient.run_command(finding)


@pytest.mark.parametrize(
    ("main", "module", "edit"),
    [
        ("from Shop.cart import Cart", "Shop", "from shop.cart import Cart"),
        ("from shop.carts import Cart", "shop.carts", "from shop.cart import Cart"),
        ("from cart import Cart", "cart", "from shop.cart import Cart"),
        ("import ConfigParser", "ConfigParser", "import configparser as ConfigParser"),
        ("import shop.OPEN", "shop.OPEN", "from shop import OPEN"),
        ("from shop import Cart", "shop", "from shop.cart import Cart"),
        ("from collections import Mapping", "collections", "from collections.abc import Mapping"),
    ],
)
def test_wrong_name_gets_the_right_one(python, tmp_path, main, module, edit):
    patient = Patient(python, tmp_path, {**SHOP, "main.py": main})
    finding = patient.only(f"error not-found {module}")
    assert edits(finding) == [edit]
    patient.apply_edits(finding)
    patient.assert_cured()


def test_relative_import_stays_relative(python, tmp_path):
    files = {**SHOP, "main.py": "import shop.till", "shop/till.py": "from .carts import Cart"}
    finding = Patient(python, tmp_path, files).only("error not-found shop.carts")
    assert edits(finding) == ["from .cart import Cart"]


@pytest.mark.parametrize(
    ("main", "files", "advice"),
    [
        ("import cv2", {}, "-m pip install opencv-python"),
        ("import my_tool", {"my-tool.py": ""}, "Rename my-tool to my_tool"),
        ("import fast", {"fast.cpython-39-x86_64-linux-gnu.so": ""}, "built for Python 3.9"),
        ("import fast", {"fast.pyx": ""}, "Compile fast.pyx"),
        ("import jsno", {}, "Did you mean json?"),
        ("from shop import OPEN, carts", SHOP, "Did you mean cart?"),
        ("from shop.cart import cart", SHOP, "Did you mean Cart?"),
        ("import winreg", {}, "a standard module that this Python lacks"),
        ("import sys; sys.modules['a'] = None; import a", {}, "was set to None"),
        ("from a import b", {"a.py": "if __name__ == '__main__':\n  b = 1"}, "Bind b at the top"),
        ("from a import b", {"a/notes.txt": ""}, "only the folder a, which has no __init__.py"),
        ("import xml\nxml.dom", {}, "Add `import xml.dom`"),
        ("import a", {"a.py": "import xml\nxml.dom"}, "Add `import xml.dom`"),
    ],
)
def test_advice_fits_the_cause(python, tmp_path, main, files, advice):
    patient = Patient(python, tmp_path, {**files, "main.py": main})
    assert [(found["kind"], found["fatal"]) for found in patient.findings] == [("not-found", True)]
    assert advice in patient.text


def test_module_that_this_version_lacks(each_python, tmp_path):
    old = each_python.version < (3, 14)
    name, advice = ("annotationlib", "new in Python 3.14") if old else ("imp", "3.12 removed it")
    patient = Patient(each_python, tmp_path, {"main.py": f"import {name}"})
    assert advice in patient.only(f"error not-found {name}")["message"]


def test_environment_that_was_not_activated(python, tmp_path):
    write_files(python.copy_into(tmp_path / ".venv").site_packages, {"zq_tool.py": "print('hi')"})
    patient = Patient(python, tmp_path, {"main.py": "import zq_tool"})
    finding = patient.only("error not-found zq_tool")
    assert finding["command"] == ".venv/bin/python main.py"
    assert patient.run_command(finding) == "hi\n"


@pytest.mark.parametrize(
    ("given", "summary"),
    [
        ("shop.carts", "error not-found shop.carts"),
        ("shops.cart", "error not-found shops"),
        ("shop.cart.py", "error not-a-package shop.cart"),
        ("shop/cart.py", "error not-found shop/cart"),
    ],
)
def test_mistake_after_dash_m(each_python, tmp_path, given, summary):
    patient = Patient(each_python, tmp_path, SHOP, "-m", given)
    finding = patient.only(summary)
    assert finding["command"].endswith(" -m shop.cart")
    patient.run_command(finding)


def test_package_without_a_main_file(each_python, tmp_path):
    patient = Patient(each_python, tmp_path, SHOP, "-m", "shop")
    assert "Add a __main__.py" in patient.only("error not-found shop.__main__")["fix"]


def guarded(statement, handler="pass"):
    return f"try:\n    {statement}\nexcept Exception:\n    {handler}\n"


@pytest.mark.parametrize("statement", ["import zq_absent", "from os import zq_absent"])
def test_optional_dependency_is_benign(each_python, tmp_path, statement):
    patient = Patient(each_python, tmp_path, {"main.py": guarded(statement)})
    assert patient.summary == []
    assert any("zq_absent" in finding["message"] for finding in patient.everything)


@pytest.mark.parametrize("handler", ["raise ImportError('get it')", "sys.exit('get it')"])
@pytest.mark.parametrize("file", ["main.py", "helper.py"])
def test_handler_that_gives_up_does_not_hide_the_cause(python, tmp_path, file, handler):
    files = {
        "main.py": "import helper",
        file: "import sys\n" + guarded("import zq_absent", handler),
    }
    assert Patient(python, tmp_path, files).only("error not-found zq_absent")["fatal"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("import zq_absent", "No module named zq_absent"),
        ("from os import zq_gone", "os has nothing called zq_gone"),
        ("print 'old'", "does not compile"),
        ("\n1 / 0", "ZeroDivisionError"),
    ],
)
def test_installed_module_whose_error_was_swallowed(each_python, tmp_path, body, cause):
    files = {
        "main.py": "import framework",
        "site-packages/framework.py": guarded("import speedups"),
        "site-packages/speedups/__init__.py": body,
    }
    patient = Patient(each_python, tmp_path, files, env={"PYTHONPATH": "site-packages"})
    finding = patient.only("warning swallowed-error speedups")
    assert cause in finding["message"]
    assert "It was caught at framework.py:2." in evidence(finding)


@pytest.mark.parametrize(
    ("folder", "beside", "summary"),
    [
        ("site-packages", "README", []),
        ("vendor", "framework-1.0.dist-info/METADATA", []),
        ("src", "README", ["warning swallowed-error framework.socks"]),
    ],
)
def test_optional_part_is_benign_only_in_a_library(python, tmp_path, folder, beside, summary):
    files = {
        "main.py": guarded("import framework.socks"),
        f"{folder}/framework/socks.py": "import zq_absent",
        f"{folder}/{beside}": "",
    }
    assert Patient(python, tmp_path, files, env={"PYTHONPATH": folder}).summary == summary


def test_error_that_a_test_runner_caught_is_not_called_swallowed(python, tmp_path):
    files = {"src/shop/__init__.py": "", "tests/test_shop.py": "import shop\ndef test(): pass"}
    arguments = ["-m", "pytest", "-q", "-p", "no:cacheprovider"]
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    patient = Patient(python, tmp_path, files, *arguments, env=env)
    assert "1 passed" in patient.run_command(patient.only("error not-found shop"), arguments[-1])


@pytest.mark.parametrize(
    ("body", "line"),
    [("\ndef f(:", "SyntaxError"), ("\n{}['secret']", "KeyError"), ("\nexit(3)", "SystemExit")],
)
def test_module_that_raises(each_python, tmp_path, body, line):
    patient = Patient(each_python, tmp_path, {"main.py": "import a", "a.py": "#" + body})
    finding = patient.only("error raised a")
    assert finding["fatal"]
    assert evidence(finding)[1].startswith(f"a.py:2 {line}")


def test_path_without_the_standard_library(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": "import sys\ndel sys.path[1:]\nimport wave"})
    assert "is not on sys.path" in patient.only("error not-found wave")["fix"]
