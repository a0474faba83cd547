"""What is installed, and what was left of it. Each fix is carried out."""

import os
import py_compile
import shutil

import pytest

from support.environments import Environment, cure
from support.installs import write_files
from support.patients import Patient


@pytest.fixture
def env(python, tmp_path):
    return Environment(python, tmp_path)


@pytest.mark.parametrize("main", ["import seal\nseal.stamp()", "from seal import stamp"])
def test_two_distributions_in_one_folder(env, main):
    files = {"seal/__init__.py": "from .ink import stamp", "seal/ink.py": "def stamp(): pass"}
    env.install("PySeal", "2.0", files)
    env.install("seal", "0.3", {"seal/__init__.py": "WAX = 1"})
    patient = env.patient(main)
    finding = patient.only("error shared-files seal")
    assert "PySeal 2.0" in finding["message"] and "the one from seal 0.3" in finding["message"]
    patient.run_command(finding)
    env.uv("install", "PySeal")
    patient.assert_cured()


def test_uninstall_that_took_shared_files(env):
    for name in ("lens", "lens-headless"):
        env.install(name, "4.0", {"lens/__init__.py": "focus = 1", f"lens/{name}.txt": ""})
    env.uv("uninstall", "lens")
    cure(env.patient("import lens\nlens.focus"), "error damaged-install lens", "lens-headless 4.0")


def test_installed_file_that_was_emptied(env):
    env.install("lens", "4.0", {"lens.py": "focus = 1"})
    (env.site / "lens.py").write_text("")
    cure(env.patient("from lens import focus"), "error damaged-install lens", "has 0 bytes")


@pytest.mark.parametrize("left", ["lens/__pycache__/old.pyc", "~ens/__init__.py"])
def test_leftovers_of_an_uninstall(env, left):
    write_files(env.site, {left: ""})
    patient = env.patient("from lens import focus")
    patient.only("error leftovers lens")
    shutil.rmtree(env.site / left.split("/")[0])
    env.install("lens", "4.0", {"lens.py": "focus = 1"})
    patient.assert_cured()


def test_old_package_before_the_new_module(env):
    env.install("lens", "4.0", {"lens.py": "focus = 1"})
    write_files(env.site, {"lens/__init__.py": ""})
    cure(env.patient("from lens import focus"), "error leftovers lens", "from lens 4.0")


def test_stray_init_file_in_a_namespace(env, tmp_path):
    env.install("corp-pay", "1.0", {"corp/__init__.py": "", "corp/pay.py": ""})
    write_files(tmp_path, {"other/corp/mail/__init__.py": ""})
    write_files(env.site, {"mail.pth": f"{tmp_path}/other"})
    cure(env.patient("import corp.pay, corp.mail"), "error split-namespace corp", "corp-pay 1.0")


FINDER = """
import importlib.machinery, os, sys
MAPPING: dict[str, str] = {mapping}
class Finder:
    def find_spec(name, *rest):
        if name in MAPPING:
            return importlib.machinery.PathFinder.find_spec(name, [os.path.dirname(MAPPING[name])])
sys.meta_path.append(Finder)
"""


def install_editable(env, source, finder):
    files = {"__editable__.widget-1.pth": f"{source}\n"}
    if finder:
        files["__editable__.widget-1.pth"] = "import __editable___widget_1_finder\n"
        mapping = {"widget": f"{source}/widget"}
        files["__editable___widget_1_finder.py"] = FINDER.format(mapping=mapping)
    write_files(source, {"widget/__init__.py": "SIZE = 1"})
    env.install("widget", "1", files)


@pytest.mark.parametrize("finder", [False, True], ids=["pth", "finder"])
def test_editable_install_that_moved(env, tmp_path, finder):
    install_editable(env, tmp_path / "before", finder)
    (tmp_path / "before").rename(tmp_path / "after")
    patient = env.patient("import widget")
    assert f"{tmp_path}/before" in patient.only("error editable widget")["message"]
    env.uv("uninstall", "widget")
    install_editable(env, tmp_path / "after", finder)
    patient.assert_cured()


def test_editable_install_hidden_by_a_folder(env, tmp_path):
    install_editable(env, tmp_path / "source", finder=True)
    patient = env.patient("from widget import SIZE\nprint(SIZE)", {"widget/README": ""})
    assert patient.run_command(patient.only("error editable widget")) == "1\n"


def test_editable_install_hidden_by_an_old_copy(env, tmp_path):
    install_editable(env, tmp_path / "source", finder=False)
    write_files(env.site, {"widget/__init__.py": ""})
    cure(env.patient("from widget import SIZE"), "error editable widget", "is found first")


def test_name_of_a_project_used_for_its_module(env):
    env.install("fancy-colours", "3.1", {"hues/__init__.py": "RED = 1"})
    patient = env.patient("from fancy_colours import RED")
    patient.apply_edits(patient.only("error project-name fancy_colours"))
    patient.assert_cured()


def test_requirement_that_is_not_met(env):
    env.publish("base", "2.1", {"base.py": "NEW = 1"})
    env.install("base", "1.10", {"base.py": ""})
    env.install("top", "1", {"top.py": "from base import NEW"}, "Requires-Dist: base (<3,>=2.0)")
    cure(env.patient("import top"), "error version-mismatch base", "top 1 requires", "base 1.10")


def test_name_that_a_newer_version_dropped(env):
    env.install("base", "3.0", {"base.py": ""})
    env.install("top", "1", {"top.py": "import base\nbase.OLD"}, "Requires-Dist: base>=2")
    finding = env.patient("import top").only("error version-mismatch base")
    assert finding["message"] == "top 1 needs base.OLD, which base 3.0 does not have."
    assert finding["command"] is None


def test_extra_that_is_not_installed(env):
    env.publish("base", "2.1", {"base.py": ""})
    env.install("top", "1", {"top.py": "import base"}, "Requires-Dist: base; extra == 'more'")
    cure(env.patient("import top"), "error missing-requirement base", "top[more]")


SOUND = "try:\n    import audioop\nexcept ImportError:\n    import old_audioop as audioop"


@pytest.mark.versions(oldest=13)
def test_removed_module_before_a_fallback_that_fails(each_python, tmp_path):
    patient = Patient(each_python, tmp_path, {"main.py": "import noise", "noise.py": SOUND})
    finding = patient.only("error not-found audioop")
    assert finding["command"].endswith("install audioop-lts") and "old_audioop" in patient.text


def test_bytecode_whose_source_was_deleted(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": "import part", "part.py": ""})
    (tmp_path / "part.py").unlink()
    patient.run_command(patient.examine().only("error bad-bytecode part"))
    assert patient.examine().result.returncode == 0


def test_damaged_cache(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": "import part", "part.py": "A = 1"})
    os.truncate(next(tmp_path.glob("__pycache__/part*")), 24)
    patient.run_command(patient.examine().only("error bad-bytecode part"))
    assert patient.examine().result.returncode == 0


def test_unchecked_cache_of_older_source(python, tmp_path):
    write_files(tmp_path, {"part.py": ""})
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(tmp_path / "part.py", invalidation_mode=unchecked)
    patient = Patient(python, tmp_path, {"main.py": "from part import A", "part.py": "A = 1"})
    patient.run_command(patient.only("error bad-bytecode part"))
    assert patient.examine().result.returncode == 0


def test_file_times_reset_after_compiling(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": "import part", "part.py": "A = 1"})
    os.utime(tmp_path / "part.py", (0, 0))
    patient.arguments = ["-B", "main.py"]
    finding = patient.examine().only("note stale-bytecode part")
    assert "same size but another time" in finding["message"]
    patient.run_command(finding)
    os.utime(tmp_path / "part.py", (9, 9))
    assert patient.examine().summary == []
