"""Cycles, dotted names, and files that run twice."""

import pytest

from support.installs import write_files
from support.patients import Patient, edits, evidence

SHOP = {"shop/__init__.py": "OPEN = True", "shop/cart.py": "class Cart:\n    SIZE = 3"}
HEN = "from egg import hatch\ndef lay(): return 'egg'"


def test_cycle_is_shown_as_its_statements(each_python, tmp_path):
    egg = "from hen import lay\ndef hatch(): return lay()"
    files = {"main.py": "import hen\nprint(hen.hatch())", "hen.py": HEN, "egg.py": egg}
    patient = Patient(each_python, tmp_path, files)
    finding = patient.only("error circular hen")
    assert "hen -> egg -> hen" in finding["message"]
    assert evidence(finding)[:3] == [
        "main.py:1 import hen",
        "hen.py:1 from egg import hatch",
        "egg.py:1 from hen import lay",
    ]
    assert "hen.py:2 lay is bound only here, and line 1 has not finished" in evidence(finding)
    told_to_rename = "consider renaming" in patient.result.stderr
    assert ("Renaming the file" in finding["message"]) == told_to_rename

    assert finding["fix"] == "In egg.py, move `from hen import lay` into hatch()."
    patient.apply_patch()
    assert patient.assert_cured() == "egg\n"


@pytest.mark.parametrize(
    "use",
    ["class Egg(Hen): pass", "def hatch(\n    mother=Hen,\n):\n    pass", "HENS: list = [Hen]"],
)
def test_name_that_is_needed_at_import_has_the_other_side_wait(python, tmp_path, use):
    hen = ["import egg", "class Hen:", "    def lay(self):", "        return egg", "LEGS = 2"]
    files = {
        "main.py": "import hen",
        "hen.py": "\n".join(hen),
        "egg.py": f"from hen import Hen\n{use}",
    }
    patient = Patient(python, tmp_path, files)
    finding = patient.only("error circular hen")
    assert finding["fix"] == "In hen.py, move `import egg` into Hen.lay()."
    patient.apply_patch()
    patient.assert_cured()


def test_no_new_order_is_offered_where_each_needs_the_other(python, tmp_path):
    files = {
        "main.py": "import hen",
        "hen.py": "from egg import Egg\nclass Hen:\n    lays = Egg",
        "egg.py": "from hen import Hen\nclass Egg(Hen): pass",
    }
    finding = Patient(python, tmp_path, files).only("error circular hen")
    assert finding["fix"] == "Move Hen into a module that imports neither side."


def test_name_that_only_annotations_need(python, tmp_path):
    rest = (
        "class Egg:\n    mother: Hen\n    def hatch(self, under: Hen = None) -> Hen:\n        pass"
    )
    files = {"main.py": "import hen", "hen.py": "import egg\nclass Hen: pass"}
    patient = Patient(python, tmp_path, {**files, "egg.py": f"from hen import Hen\n{rest}"})
    assert "if TYPE_CHECKING:" in patient.only("error circular hen")["fix"]
    patient.apply_patch()
    patient.assert_cured()


def test_cycle_of_star_imports(python, tmp_path):
    files = {
        "main.py": "import hen",
        "hen.py": "from egg import *\nX = 1",
        "egg.py": "from hen import *\nX",
    }
    Patient(python, tmp_path, files).only("error circular hen")


@pytest.mark.parametrize("catcher", ["main.py", "egg.py"])
def test_cycle_whose_error_was_swallowed(each_python, tmp_path, catcher):
    files = {"main.py": "import hen", "hen.py": HEN, "egg.py": "from hen import lay"}
    files[catcher] = f"try:\n    {files[catcher]}\nexcept ImportError:\n    hatch = None"
    patient = Patient(each_python, tmp_path, files)
    assert patient.result.returncode == 0
    (finding,) = patient.findings
    assert (finding["kind"], finding["fatal"]) == ("circular", False)
    assert f"It was caught at {catcher}:2." in evidence(finding)


def test_cycle_that_fails_on_an_attribute(each_python, tmp_path):
    files = {"main.py": "import hen", "hen.py": HEN, "egg.py": "import hen\nhatch = hen.lay"}
    finding = Patient(each_python, tmp_path, files).only("error circular hen")
    assert "egg uses hen.lay while hen is still being imported" in finding["message"]
    assert evidence(finding)[2].startswith("egg.py:2 AttributeError")


def test_cycle_through_a_submodule_attribute(each_python, tmp_path):
    files = {
        "main.py": "import farm.hen",
        "farm/__init__.py": "",
        "farm/hen.py": "LEGS = 2\nimport farm.egg",
        "farm/egg.py": "import farm.hen\nfarm.hen.LEGS",
    }
    patient = Patient(each_python, tmp_path, files)
    assert "`from farm import hen`" in patient.only("error circular farm.hen")["fix"]
    write_files(tmp_path, {"farm/egg.py": "from farm import hen\nhen.LEGS"})
    patient.assert_cured()


def test_cycle_through_a_package_that_reexports(each_python, tmp_path):
    files = {
        "main.py": "import farm",
        "farm/__init__.py": "from .egg import Egg\nfrom .hen import (\n    Hen,\n)",
        "farm/egg.py": "from farm import Hen\nclass Egg(Hen): pass",
        "farm/hen.py": "class Hen: pass",
    }
    patient = Patient(each_python, tmp_path, files)
    finding = patient.only("error circular farm")
    assert edits(finding) == ["from farm.hen import Hen"]
    patient.apply_edits(finding)
    patient.assert_cured()


def test_cycle_through_the_script(each_python, tmp_path):
    files = {"hen.py": HEN, "egg.py": "from hen import lay\ndef hatch(): pass"}
    patient = Patient(each_python, tmp_path, files, "hen.py")
    assert patient.summary == ["error circular egg", "warning loaded-twice hen"]


def test_misspelling_is_not_a_cycle_whatever_python_says(each_python, tmp_path):
    files = {"main.py": "import farm", "farm/__init__.py": "from . import hens", "farm/hen.py": ""}
    patient = Patient(each_python, tmp_path, files)
    assert patient.only("error not-found farm")["fix"] == "Did you mean hen?"


def test_optional_submodule_is_not_a_cycle(python, tmp_path):
    files = {
        "main.py": "import farm",
        "farm/__init__.py": "from .hen import *",
        "farm/hen.py": "try:\n    from . import local\nexcept ImportError:\n    pass",
    }
    assert Patient(python, tmp_path, files).summary == []


def test_harmless_cycle_is_benign(each_python, tmp_path):
    files = {"main.py": "import hen", "hen.py": "import egg", "egg.py": "import hen"}
    patient = Patient(each_python, tmp_path, files)
    assert patient.summary == []
    assert any("hen -> egg -> hen" in finding["message"] for finding in patient.everything)


@pytest.mark.parametrize("arguments", [["shop/cli.py"], ["-m", "shop.cli"]], ids=" ".join)
def test_main_file_is_imported_again(each_python, tmp_path, arguments):
    files = {"shop/cli.py": "import shop.plugin", "shop/plugin.py": "import shop.cli"}
    patient = Patient(each_python, tmp_path, files, *arguments, env={"PYTHONPATH": "."})
    assert "as __main__ and as shop.cli" in patient.only("warning loaded-twice shop.cli")["message"]


def test_package_imports_the_module_that_dash_m_then_runs(python, tmp_path):
    files = {"shop/__init__.py": "from . import cli", "shop/cli.py": ""}
    Patient(python, tmp_path, files, "-m", "shop.cli").only("warning loaded-twice shop.cli")


@pytest.mark.parametrize(
    ("outer", "extra", "wanted"),
    [("shop", {"shop/__init__.py": ""}, "shop.db"), ("src", {}, "db")],
)
def test_one_package_under_two_names(each_python, tmp_path, outer, extra, wanted):
    main = f"""
        from {outer}.db.models import Row
        from db.models import Row as Other
        print(Row is Other)
    """
    files = {f"{outer}/db/__init__.py": "", f"{outer}/db/models.py": "class Row: pass", **extra}
    patient = Patient(each_python, tmp_path, {**files, "main.py": main}, env={"PYTHONPATH": outer})
    assert patient.result.stdout == "False\n"
    finding = patient.only("warning loaded-twice db")
    assert finding["fix"] == f"Call it {wanted} everywhere."
    patient.apply_edits(finding)
    assert patient.assert_cured() == "True\n"


def test_one_file_through_a_linked_folder(python, tmp_path):
    write_files(tmp_path, {"shop/cart.py": ""})
    (tmp_path / "store").symlink_to("shop")
    patient = Patient(python, tmp_path, {"main.py": "import shop.cart, store.cart"})
    patient.only("warning loaded-twice store.cart")


def test_reloads_and_workers_are_not_second_copies(each_python, tmp_path):
    main = """
        import importlib, multiprocessing, task
        importlib.reload(task)
        if __name__ == "__main__":
            worker = multiprocessing.get_context("spawn").Process(target=task.work)
            worker.start()
            worker.join()
    """
    patient = Patient(each_python, tmp_path, {"main.py": main, "task.py": "def work(): pass"})
    assert (patient.result.stderr, patient.summary) == ("", [])


@pytest.mark.parametrize(
    ("main", "module", "edit"),
    [
        ("import shop.cart.Cart as C", "shop.cart", "from shop.cart import Cart as C"),
        ("from shop.cart.Cart import SIZE", "shop.cart", "from shop.cart import Cart"),
        ("import shop.cart.py", "shop.cart", "import shop.cart"),
        ("import os.getcwd", "os", "from os import getcwd"),
    ],
)
def test_dotted_name_that_goes_past_a_module(each_python, tmp_path, main, module, edit):
    patient = Patient(each_python, tmp_path, {**SHOP, "main.py": main})
    finding = patient.only(f"error not-a-package {module}")
    assert edits(finding) == [edit]
    patient.apply_edits(finding)
    patient.assert_cured()


def test_script_named_after_its_package(each_python, tmp_path):
    files = {**SHOP, "shop/shop.py": "from shop.cart import Cart\nprint(Cart.SIZE)"}
    patient = Patient(each_python, tmp_path, files, "shop/shop.py")
    assert patient.summary[0] == "error not-a-package shop"
    assert patient.run_command(patient.findings[0]) == "3\n"


def test_file_beside_a_folder_of_the_same_name(python, tmp_path):
    files = {"main.py": "import shop.cart", "shop.py": "", "shop/cart.py": ""}
    patient = Patient(python, tmp_path, files)
    patient.run_command(patient.only("error not-a-package shop"))
    patient.assert_cured()
