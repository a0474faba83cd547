"""What is installed, and what was left of it. Each fix is carried out."""

import shutil
import zipapp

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
    assert finding["message"] == (
        "top 1 needs base.OLD, which base 3.0 does not have. "
        "It requires base>=2, which that version meets."
    )
    assert finding["command"] is None


def test_extra_that_is_not_installed(env):
    env.publish("base", "2.1", {"base.py": ""})
    env.install("top", "1", {"top.py": "import base"}, "Requires-Dist: base; extra == 'more'")
    cure(env.patient("import top"), "error missing-requirement base", "top[more]")


@pytest.mark.parametrize("source", ["", "import exceptions"], ids=["other", "python-2"])
def test_project_installed_for_its_name(env, source):
    env.publish("python-docx", "1.1", {"docx/__init__.py": "Document = 1"})
    env.install("docx", "0.2", {"docx.py": source})
    cure(env.patient("import docx\ndocx.Document"), "error project-name docx", "python-docx")


@pytest.mark.parametrize(
    ("source", "summary", "words"),
    [
        ("print 'hi'", "version-mismatch kit", "written for Python 2"),
        ("from .saw import cut", "not-found kit.saw", "was built without it"),
        ("import importlib.metadata as m\nm.version('zq')", "missing-metadata kit", "project zq"),
    ],
)
def test_release_that_cannot_work(env, source, summary, words):
    env.install("kit", "1", {"kit/__init__.py": source})
    assert words in env.patient("import kit").only(f"error {summary}")["message"]


def test_mixed_package_that_fails_when_called(env):
    env.install("PySeal", "2.0", {"seal.py": "def stamp(ink): pass"})
    env.install("seal", "0.3", {"seal.py": "def stamp(): pass"})
    patient = env.patient("import seal\nseal.stamp(1)")
    assert "warning shared-files seal" in patient.summary
    write_files(patient.folder, {"main.py": "import seal\nseal.stamp()"})
    patient.assert_cured()


def test_file_left_from_another_version(env):
    env.install("kit", "2", {"kit/__init__.py": ""})
    write_files(env.site, {"kit/old.py": "from kit import GONE"})
    assert "kit 2" in env.patient("import kit.old").only("error leftovers kit.old")["message"]


@pytest.mark.parametrize("words", ["starts with zeros", "cannot be read"])
def test_installed_file_that_is_unusable(env, words):
    env.install("lens", "4.0", {"lens.py": "focus = 1"})
    if "zeros" in words:
        (env.site / "lens.py").write_bytes(bytes(9))
    else:
        (env.site / "lens.py").unlink()
        (env.site / "lens.py").symlink_to("gone.py")
    cure(env.patient("import lens"), "error damaged-install lens", words)


def test_project_whose_module_is_in_a_namespace(env):
    env.install("corp-cloud-pay", "1", {"corp/cloud/pay/__init__.py": "FEE = 1"})
    patient = env.patient("from corp_cloud_pay import FEE")
    patient.apply_edits(patient.only("error project-name corp_cloud_pay"))
    patient.assert_cured()


def test_develop_install_that_moved(env, tmp_path):
    gone = f"{tmp_path}/gone/src"
    write_files(env.site, {"easy-install.pth": gone, "widget.egg-link": f"{gone}\n../"})
    assert gone in env.patient("import widget").only("error editable widget")["message"]


def test_moved_editable_install_that_does_not_name_its_modules(env, tmp_path):
    env.install("shop", "1", {"_shop.pth": f"{tmp_path}/gone/src"})
    assert "part of shop 1" in env.patient("import zq").only("error not-found zq")["fix"]


def test_archive_that_brings_its_own_copy(env, tmp_path):
    env.install("lens", "4.0", {"lens.py": ""})
    write_files(tmp_path, {"source/__main__.py": "import lens", "source/lens.py": ""})
    zipapp.create_archive(tmp_path / "source", tmp_path / "app.pyz")
    assert (
        Patient(env.python, tmp_path, {}, "app.pyz").only("note shadowed lens")["command"] is None
    )


def test_library_that_tries_its_module_for_another_system(env):
    tries = "try:\n    from .win import zone\nexcept ImportError:\n    zone = None"
    files = {"dates/__init__.py": tries, "dates/win.py": "from moves import winreg", "moves.py": ""}
    env.install("dates", "2.9", files)
    assert env.patient("import dates").summary == []


def test_copy_installed_with_target_is_no_mistake(env, tmp_path):
    env.install("lens", "4.0", {"lens.py": ""})
    env.uv("install", "--target", tmp_path / "app", "lens")
    assert env.patient("import lens").summary == []


def test_one_distributions_package_hides_anothers_module(python, tmp_path):
    env = Environment(python, tmp_path)
    env.install("parts", "1.1", {"parts.py": "def parse(): pass"})
    env.install("python-parts", "0.9", {"parts/__init__.py": ""})
    patient = env.patient("from parts import parse")
    finding = patient.only("error shared-files parts")
    assert "python-parts 0.9" in finding["message"] and "parts 1.1" in finding["message"]
    patient.run_command(finding)
    patient.assert_cured()


def test_script_of_one_install_runs_another(python, tmp_path):
    env = Environment(python, tmp_path)
    env.install("tool", "9.0", {"tool/__init__.py": "def main(): pass"})
    metadata = "Name: tool\nVersion: 18.0"
    newer = {"tool-18.0.dist-info/METADATA": metadata, "tool/__init__.py": ""}
    newer["tool-18.0.dist-info/RECORD"] = "tool/__init__.py,,"
    write_files(tmp_path / "user/site-packages", newer)
    env.env["PYTHONPATH"] = str(tmp_path / "user/site-packages")
    patient = env.patient("from tool import main")
    finding = patient.only("error version-mismatch tool")
    assert "tool 18.0" in finding["message"] and "tool 9.0" in finding["message"]
    patient.env["PYTHONPATH"] = ""
    patient.assert_cured()


def test_thread_that_uses_a_mixed_package(python, tmp_path):
    env = Environment(python, tmp_path)
    env.install("magic-one", "1.0", {"magic/__init__.py": "def guess(): pass"})
    env.install("magic-two", "2.0", {"magic/__init__.py": ""})
    main = "import magic, threading\nthreading.Thread(target=lambda: magic.guess()).start()"
    assert not env.patient(main).only("error shared-files magic")["fatal"]
