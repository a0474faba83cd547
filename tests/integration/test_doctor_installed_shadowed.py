"""Files that hide a standard or installed module, or are hidden by one."""

import shutil

import pytest
from test_doctor_binaries import extension

from support.environments import Environment
from support.installs import write_files
from support.patients import Patient, evidence


@pytest.mark.parametrize(
    ("main", "files", "summary"),
    [
        ("import random\nrandom.seed(1)", {"random.py": ""}, "error shadowed random"),
        ("import tempfile", {"random.py": ""}, "error shadowed random"),
        ("import email.errors", {"email.py": ""}, "error shadowed email"),
        ("import shlex", {"shlex/__init__.py": ""}, "warning shadowed shlex"),
        ("import lib\nlib.get", {"lib.py": "", "site-packages/lib.py": "get = 1"}, None),
    ],
)
def test_local_file_hides_a_module(each_python, tmp_path, main, files, summary):
    env = {"PYTHONPATH": "site-packages"}
    patient = Patient(each_python, tmp_path, {**files, "main.py": main}, env=env)
    finding = patient.only(summary or "error shadowed lib")
    assert f"is found first, through sys.path[0], {tmp_path}" in evidence(finding)
    patient.run_command(finding)
    patient.assert_cured()


def test_local_file_silently_turns_off_an_accelerator(each_python, tmp_path):
    if each_python.run("-c", "import _json; _json.__file__").returncode:
        pytest.skip("_json is built into this Python, so no file can hide it")
    main = "import json\nprint(bool(json.scanner.c_make_scanner))"
    patient = Patient(each_python, tmp_path, {"main.py": main, "_json.py": ""})
    assert patient.result.stdout == "False\n"
    patient.run_command(patient.only("warning shadowed _json"))
    assert patient.assert_cured() == "True\n"


def test_script_that_hides_what_it_imports(each_python, tmp_path):
    files = {"random.py": "import random\nrandom.seed(1)"}
    Patient(each_python, tmp_path, files, "random.py").only("error shadowed random")


@pytest.mark.parametrize(
    ("main", "files", "reason"),
    [
        ("from time import mine", {"time.py": "mine = 1"}, "before the program began"),
        ("from errno import mine", {"errno.py": "mine = 1"}, "is never imported"),
        ("import email.mine", {"email/mine.py": ""}, "without __init__.py gives way"),
    ],
)
def test_local_file_that_is_never_reached(each_python, tmp_path, main, files, reason):
    patient = Patient(each_python, tmp_path, {**files, "main.py": main})
    (finding,) = patient.findings
    assert finding["kind"] == "shadowed" and reason in finding["message"]
    patient.run_command(finding)
    write_files(tmp_path, {"main.py": main.replace(" ", " my_", 1)})
    patient.assert_cured()


def test_standard_name_inside_a_package_hides_nothing(python, tmp_path):
    files = {"main.py": "import shop.json", "shop/json.py": "import json", "random.py": ""}
    assert Patient(python, tmp_path, files).summary == []


def test_stand_in_for_a_module_of_another_system_hides_nothing(python, tmp_path):
    assert Patient(python, tmp_path, {"main.py": "import winreg", "winreg.py": ""}).summary == []


def test_checkout_before_its_installed_copy_is_only_a_note(python, tmp_path):
    files = {"main.py": "import shop", "pyproject.toml": ""}
    for root in (".", "site-packages"):
        files |= {f"{root}/shop/__init__.py": "", f"{root}/shop/cart.py": ""}
    patient = Patient(python, tmp_path, files, env={"PYTHONPATH": "site-packages"})
    patient.only("note shadowed shop")


def test_backport_before_the_standard_library(python, tmp_path):
    env = Environment(python, tmp_path)
    env.install("enum34", "1.1", {"enum.py": "class Enum: pass"})
    patient = Patient(
        env.python, tmp_path, {"main.py": "import re"}, env={"PYTHONPATH": str(env.site)}
    )
    assert "Uninstall enum34 1.1" in patient.only("error shadowed enum")["fix"]
    env.uv("uninstall", "enum34")
    patient.assert_cured()


def test_checkout_without_the_extension_of_its_installed_copy(python, tmp_path):
    env = Environment(python, tmp_path)
    ops = "try:\n    from serve import _C\nexcept ImportError:\n    pass\ndef run(): return _C"
    source = {"serve/__init__.py": "from .ops import run", "serve/ops.py": ops}
    env.install("serve", "0.4", {**source, "serve/_C.so": extension(tmp_path, "_C").read_bytes()})
    patient = env.patient("import serve\nserve.run()", {**source, "setup.py": ""})
    assert "Only the installed copy has serve._C" in patient.only("error shadowed serve")["message"]
    shutil.copy(patient.folder / "main.py", tmp_path)
    patient.cwd = tmp_path
    patient.assert_cured()
