"""The facts beside each failure, and what doctor says where they show no cause."""

import pytest

from support.environments import Environment
from support.installs import importtrace, write_files
from support.patients import Patient, edits


@pytest.fixture
def env(python, tmp_path):
    return Environment(python, tmp_path)


def facts(finding, topic):
    chosen = [fact for fact in finding["facts"] if fact["topic"] == topic]
    return [f"{fact['place']} {fact['text']}".strip() for fact in chosen]


def test_library_that_raises_gets_facts_and_no_guess(env):
    env.install("engine", "2.0", {"engine.py": "raise OSError('no fuel')"})
    env.install("car", "1.0", {"car.py": "import engine"}, "Requires-Dist: engine>=2")
    patient = env.patient("import sys\nimport car")
    finding = patient.only("error raised engine")
    assert finding["fix"].startswith("No cause is known. Start at main.py:2,")
    assert facts(finding, "asked") == ["main.py:2 is the last line of yours that led here"]
    origin = "engine is from engine 2.0, which is required by car 1.0 (engine>=2)."
    assert facts(finding, "distribution") == [origin]
    assert origin in patient.text
    assert [fact["topic"] for fact in finding["facts"]] == ["asked", "distribution"]


FRAMEWORK = {
    "frame/__init__.py": "import importlib\nready = []\n"
    "def setup(app):\n    importlib.import_module(app)\n    ready.append(app)",
    "frame/users.py": "import frame\nif not frame.ready:\n    raise OSError('wait')\nUser = int",
}


def test_import_inside_the_librarys_own_set_up_is_moved(env):
    env.install("frame", "5.0", FRAMEWORK)
    app = {"shop.py": "from frame.users import User\ndef make():\n    return User()"}
    patient = env.patient("import frame\nframe.setup('shop')\nimport shop\nshop.make()", app)
    finding = patient.only("error raised frame.users")
    assert "shop.py:1 wait until frame.setup() has finished" in finding["fix"]
    patient.apply_edits(finding)
    patient.assert_cured()


def test_module_that_was_removed_and_cannot_run_twice(env):
    once = "import sys\nif hasattr(sys, 'ran'):\n    raise ImportError('reinstall me')\nsys.ran = 1"
    env.install("once", "1.0", {"once/__init__.py": "from . import core", "once/core.py": once})
    main = "import sys, unittest.mock as m\nwith m.patch.dict(sys.modules):\n    import once\n"
    patient = env.patient(main + "import once")
    finding = patient.only("error loaded-twice once")
    assert facts(finding, "history") == [
        "main.py:3 once was first loaded",
        "main.py:4 once was then removed from sys.modules, and imported again",
    ]
    write_files(patient.folder, {"main.py": "import once\n" + main + "import once"})
    patient.assert_cured()


def test_warnings_before_a_failure(each_python, tmp_path):
    main = (
        "import os, warnings\nwarnings.warn('late for ' + os.environ['TOKEN'], RuntimeWarning)\n"
        "warnings.warn('ignored', ImportWarning)\nimport json\njson.loads('')"
    )
    patient = Patient(each_python, tmp_path, {"main.py": main}, env={"TOKEN": "hunter2hunter2"})
    finding = patient.only("error unexplained ")
    assert facts(finding, "warning") == ["main.py:2 RuntimeWarning: late for …"]
    assert facts(finding, "history") == ["main.py:4 json was loaded"]
    assert "main.py:2: RuntimeWarning: late for hunter2hunter2" in patient.result.stderr


def test_only_the_first_warnings_are_recorded(python, tmp_path):
    main = "import warnings\nfor n in range(50):\n    warnings.warn(f'n{n}')\nraise OSError"
    finding = Patient(python, tmp_path, {"main.py": main}).only("error unexplained ")
    assert [text.split()[-1] for text in facts(finding, "warning")] == ["n16", "n17", "n18", "n19"]


HOST = """
import importlib.metadata, sys
def main():
    try:
        for point in importlib.metadata.entry_points(group="host.addons"):
            point.load()
    except Exception:
        import textwrap
        return 3
    return 0
"""


@pytest.mark.parametrize("source", ["PYTHONPATH", "sdk.pth"])
def test_entry_point_whose_failure_was_caught_before_the_exit(env, tmp_path, source):
    env.install("host", "9.0", {"host.py": HOST})
    sdk = {
        "hooks.py": "import zq_absent",
        "sdk-3.4.dist-info/METADATA": "Metadata-Version: 2.1\nName: sdk\nVersion: 3.4\n",
        "sdk-3.4.dist-info/RECORD": "hooks.py,,\n",
        "sdk-3.4.dist-info/entry_points.txt": "[host.addons]\nrig = hooks\n",
    }
    write_files(tmp_path / "kit", sdk)
    if source == "PYTHONPATH":
        env.env[source] = str(tmp_path / "kit")
    else:
        write_files(env.site, {source: f"{tmp_path}/kit\n"})
    patient = env.patient("import host, sys\nsys.exit(host.main())")
    finding = patient.only("error not-found zq_absent")
    assert "status 3" in patient.text and "went on" not in patient.text
    assert "which sdk 3.4 declares in host.addons" in facts(finding, "asked")[1]
    (path,) = facts(finding, "path")
    assert path.startswith(f"{tmp_path}/kit is on sys.path through") and source in path


@pytest.mark.parametrize(
    ("rest", "summary"),
    [("import other", ["warning swallowed-error fast"]), ("", ["error raised fast"])],
)
def test_suspect_is_only_a_failure_that_nothing_followed(env, rest, summary):
    env.install("fast", "1.0", {"fast.py": "raise OSError"})
    main = f"import sys\ntry:\n    import fast\nexcept OSError:\n    pass\n{rest}\nsys.exit(1)"
    assert env.patient(main, {"other.py": ""}).summary == summary


def test_optional_import_before_a_failing_exit_is_only_mentioned(python, tmp_path):
    main = "import sys\ntry:\n    import zq_absent\nexcept ImportError:\n    pass\nsys.exit(1)"
    patient = Patient(python, tmp_path, {"main.py": main})
    assert patient.summary == []
    assert "Its last import failed and was caught: `import zq_absent`" in patient.text


CLIPS = {"reel/__init__.py": "", "reel/v2/__init__.py": "", "reel/v2/clips.py": "class Clip: 1"}
EXPORT = {"reel/v2/__init__.py": "from .clips import Clip"}


@pytest.mark.parametrize("more", [{}, {**EXPORT, "reel/audio.py": "Clip = 1"}])
def test_namesake_elsewhere_in_the_package_is_only_a_fact(env, more):
    env.install("reel", "2.3", {**CLIPS, **more})
    finding = env.patient("from reel.studio import Clip").only("error not-found reel.studio")
    assert "has something called Clip" in facts(finding, "elsewhere")[0]
    assert finding["patch"] is None


def test_name_that_moved_out_of_a_dropped_module(env):
    env.install("reel", "2.3", {**CLIPS, **EXPORT})
    patient = env.patient("from reel.studio import Clip")
    finding = patient.only("error not-found reel.studio")
    assert edits(finding) == ["from reel.v2 import Clip"]
    assert facts(finding, "distribution") == ["reel is from reel 2.3."]
    patient.apply_patch()
    patient.assert_cured()


def test_module_of_the_python_behind_pip(python, tmp_path):
    other = tmp_path / "other"
    write_files(other, {"lib/python3.9/site-packages/zq_kit.py": ""})
    write_files(tmp_path, {"tools/pip": f"#!{other}/bin/python3.9\n"})
    patient = Patient(python, tmp_path / "app", {"main.py": "import zq_kit"})
    text = importtrace("doctor", patient.trace, env={"PATH": f"{tmp_path}/tools"}).stdout
    assert "zq_kit is installed for the Python behind `pip` on PATH" in text
    assert "$ ../other/bin/python3.9 main.py" in text


@pytest.mark.parametrize("main", ["from users import delete_user", "import userss"])
def test_guessed_name_is_in_no_edit(python, tmp_path, main):
    patient = Patient(python, tmp_path, {"main.py": main, "users.py": "def delete_users(): 1"})
    (finding,) = patient.findings
    assert finding["fix"].startswith("Did you mean")
    assert (finding["edits"], finding["patch"]) == ([], None)


def test_file_outside_the_project_is_not_offered_for_renaming(python, tmp_path):
    write_files(tmp_path, {"platform/wave.py": ""})
    env = {"PYTHONPATH": f"{tmp_path}/platform"}
    patient = Patient(python, tmp_path / "app", {"main.py": "from wave import open"}, env=env)
    finding = patient.only("error shadowed wave")
    assert finding["command"] is None and "through PYTHONPATH" in finding["fix"]


def test_projects_own_package_is_not_offered_for_renaming(env):
    env.install("near-est", "1.4", {"near/__init__.py": "", "near/built.py": ""})
    files = {
        "near/__init__.py": "import near.built",
        "pyproject.toml": "[project]\nname = 'near_est'",
    }
    finding = env.patient("import near", files).only("error shadowed near")
    assert finding["command"] is None and "Build the source in place" in finding["fix"]


def test_name_that_a_package_only_borrows_is_not_the_missing_module(python, tmp_path):
    files = {"main.py": "from kit.path import url", "kit/__init__.py": "from os import path"}
    finding = Patient(python, tmp_path, files).only("error not-found kit.path")
    assert finding["fix"].startswith("No cause is known") and finding["edits"] == []
