"""Relative imports that fail, and absolute ones that should have been relative."""

import pytest

from support.patients import Patient, edits, evidence

SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": "VAT = 20",
    "shop/tools/__init__.py": "",
    "shop/tools/units.py": "KILO = 1000",
}


def test_script_in_a_package_gets_a_command_and_an_edit(each_python, tmp_path):
    script = "import sys\nfrom .prices import VAT as tax\nprint(tax, sys.argv[1:])"
    files = {**SHOP, "shop/cli.py": script}
    patient = Patient(each_python, tmp_path, files, "-u", "shop/cli.py", "two words")
    finding = patient.only("error relative-in-main __main__")
    assert finding["fatal"] and finding["line"] == 2
    assert "level 1" in finding["message"]
    assert f"sys.path[0] is {tmp_path}/shop" in patient.text
    assert finding["command"] == f"{each_python.executable} -u -m shop.cli '…'"
    assert "Put your own value in place of each …" in patient.text
    assert patient.run_command(finding, "two words") == "20 ['two words']\n"
    patient.apply_edits(finding)
    assert patient.assert_cured() == "20 ['two words']\n"


@pytest.mark.parametrize(
    ("files", "cwd", "script"),
    [
        pytest.param(SHOP, ".", "shop/tools/run.py", id="from-the-root"),
        pytest.param(SHOP, "shop/tools", "run.py", id="from-its-own-folder"),
        pytest.param({**SHOP, "shop/shop.py": ""}, "shop", "tools/run.py", id="namesake-module"),
        pytest.param({"shop/prices.py": "VAT = 20"}, ".", "shop/tools/run.py", id="no-init-files"),
    ],
)
def test_command_works_from_where_the_script_was_run(python, tmp_path, files, cwd, script):
    files = {**files, "shop/tools/run.py": "from ..prices import VAT\nprint(VAT)"}
    patient = Patient(python, tmp_path / "a b'c", files, script, cwd=cwd)
    finding = patient.only("error relative-in-main __main__")
    assert "-m shop.tools.run" in finding["command"]
    assert patient.run_command(finding) == "20\n"


def test_command_keeps_pythonpath_and_the_scripts_neighbours(python, tmp_path):
    files = {f"src/{name}": source for name, source in SHOP.items()}
    files["extra/outside.py"] = ""
    files["src/shop/tools/run.py"] = "import outside\nimport units\nfrom .. import prices"
    env = {"PYTHONPATH": "extra"}
    patient = Patient(python, tmp_path, files, "src/shop/tools/run.py", env=env)
    finding = patient.only("error relative-in-main __main__")
    assert finding["command"].startswith("PYTHONPATH=src:src/shop/tools:extra ")
    patient.run_command(finding)


def test_command_leaves_out_the_tool_that_ran_the_script(python, tmp_path):
    files = {**SHOP, "shop/cli.py": "import sys\nfrom . import prices\nprint(sys.argv[1:])"}
    patient = Patient(python, tmp_path, files, "-m", "cProfile", "-o", "out", "shop/cli.py", "x")
    finding = patient.only("error relative-in-main __main__")
    assert patient.run_command(finding, "x") == "['x']\n"


def test_package_run_as_a_folder(each_python, tmp_path):
    files = {**SHOP, "shop/__main__.py": "from . import prices\nprint(prices.VAT)"}
    patient = Patient(each_python, tmp_path, files, "shop")
    finding = patient.only("error relative-in-main __main__")
    assert finding["command"].endswith(" -m shop")
    assert patient.run_command(finding) == "20\n"


@pytest.mark.parametrize(
    "statement",
    [
        "from .prices import (  # rates\n    VAT as tax,\n)",
        "from .prices import \\\n    VAT as tax",
        "if True: from .prices import VAT as tax; print(end='')",
        "\ufefffrom .prices import VAT as tax\r",
    ],
    ids=["parentheses", "backslash", "one-line", "bom-and-crlf"],
)
def test_edit_keeps_aliases_however_the_statement_is_laid_out(python, tmp_path, statement):
    files = {"main.py": f"{statement}\nprint(tax)", "prices.py": "VAT = 20"}
    patient = Patient(python, tmp_path, files)
    finding = patient.only("error relative-in-main __main__")
    assert edits(finding) == ["from prices import VAT as tax"]
    patient.apply_edits(finding)
    assert patient.assert_cured() == "20\n"


def test_climbing_out_of_the_top_package(each_python, tmp_path):
    files = {
        **SHOP,
        "shop/main.py": "from tools import report",
        "shop/tools/report.py": "from ..prices import VAT\nprint(VAT)",
    }
    patient = Patient(each_python, tmp_path, files, "shop/main.py")
    finding = patient.only("error beyond-top-level tools.report")
    assert "level 2, but the package is tools, which allows only level 1" in finding["message"]
    assert f"sys.path[0] is {tmp_path}/shop, so tools is a top-level package." in evidence(finding)
    patient.apply_edits(finding)
    assert patient.assert_cured() == "20\n"


def test_climbing_out_under_dash_m(each_python, tmp_path):
    files = {**SHOP, "shop/tools/run.py": "from ..prices import VAT\nprint(VAT)"}
    patient = Patient(each_python, tmp_path, files, "-m", "tools.run", cwd="shop")
    finding = patient.only("error beyond-top-level __main__")
    assert patient.run_command(finding) == "20\n"


def test_relative_import_in_a_module_imported_as_top_level(python, tmp_path):
    files = {"main.py": "import cart", "cart.py": "from . import prices", "prices.py": ""}
    patient = Patient(python, tmp_path, files)
    patient.apply_edits(patient.only("error beyond-top-level cart"))
    patient.assert_cured()


def test_target_that_is_not_on_the_path_needs_the_edit_and_the_command(python, tmp_path):
    files = {
        "app/main.py": "import cart",
        "app/cart.py": "from ..common.prices import VAT\nprint(VAT)",
        "common/prices.py": "VAT = 20",
    }
    patient = Patient(python, tmp_path, files, "app/main.py")
    finding = patient.only("error beyond-top-level cart")
    patient.apply_edits(finding)
    assert patient.run_command(finding) == "20\n"


@pytest.mark.parametrize(
    ("statement", "edit"),
    [
        ("import prices", "from . import prices"),
        ("from prices import VAT", "from .prices import VAT"),
        ("import os, prices as p", "import os; from . import prices as p"),
        ("from tools.units import KILO", "from .tools.units import KILO"),
    ],
)
def test_implicit_relative_import(each_python, tmp_path, statement, edit):
    files = {**SHOP, "main.py": "import shop.cart", "shop/cart.py": statement}
    patient = Patient(each_python, tmp_path, files)
    (finding,) = patient.findings
    assert (finding["kind"], edits(finding)) == ("implicit-relative", [edit])
    patient.apply_edits(finding)
    patient.assert_cured()


@pytest.mark.parametrize(
    ("file", "arguments"),
    [("__init__", ["-c", "import shop"]), ("__main__", ["-m", "shop"]), ("cli", ["-mshop.cli"])],
)
def test_implicit_relative_import_in_special_files(python, tmp_path, file, arguments):
    patient = Patient(python, tmp_path, {**SHOP, f"shop/{file}.py": "import prices"}, *arguments)
    patient.apply_edits(patient.only("error implicit-relative prices"))
    patient.assert_cured()


def test_implicit_relative_import_that_reaches_a_standard_module(each_python, tmp_path):
    files = {
        "main.py": "import shop.cart",
        "shop/cart.py": "from types import Money",
        "shop/types.py": "class Money: pass",
    }
    patient = Patient(each_python, tmp_path, files)
    patient.apply_edits(patient.only("error implicit-relative types"))
    patient.assert_cured()


@pytest.mark.parametrize(
    ("first", "second", "arguments"),
    [
        ("from . import prices", "import prices", ["shop/cli.py"]),
        ("from prices import VAT", "from .prices import VAT", ["-m", "shop.cli"]),
    ],
)
def test_trying_both_spellings_is_benign(python, tmp_path, first, second, arguments):
    files = {**SHOP, "shop/cli.py": f"try:\n    {first}\nexcept ImportError:\n    {second}"}
    patient = Patient(python, tmp_path, files, *arguments)
    assert patient.summary == []
    assert any("relative" in finding["kind"] for finding in patient.everything)
