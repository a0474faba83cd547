"""Whatever its commands do, `fix` loses nothing, spreads no edit, and claims only what it saw."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest

from support.fixing import Project, checks, deferred, reasons, user_of

NEEDS_OTHER = "import app, sys\n\nassert 'other' in sys.modules\n"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, {"app.py": user_of("slow"), "kit/tool.py": "TOOL = 1\n"})


@contextmanager
def paused_in_the_test(project, first):
    """Gives fix while its test command waits, having run `first`. Later runs do nothing."""
    pipe = project.site / "pipe"
    os.mkfifo(pipe)
    test = f"if [ -p {pipe} ]; then {first}; cat {pipe}; rm {pipe}; fi"
    words, env = project.words("--json", "--write", "--test", test), {**os.environ, **project.env}
    fix = subprocess.Popen(
        words,
        cwd=project.root,
        env=env,
        stdout=subprocess.PIPE,
        # A suite that a script starts in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open(pipe, "w"):
        yield fix


def test_every_import_sees_the_users_arguments_environment_and_folder(each_python, tmp_path):
    log = tmp_path / "log"
    act = f"""
import os, sys
with open({str(log)!r}, "a") as log:
    print(sys.argv[1:], os.environ.get("DRY"), os.path.basename(os.getcwd()), file=log)
"""
    main = "import app, os, sys\n\ndel sys.argv[1:], os.environ['DRY']\nos.chdir('/')\n"
    files = {"main.py": main, "app.py": user_of("slow") + act, "work/file": ""}
    project = Project(tmp_path, files, python=each_python.executable)
    with (project.site / "slow.py").open("a") as slow:
        slow.write(act)
    command = f"cd work && DRY=1 {project.python} ../main.py --dry-run"
    result = json.loads(project.run(*project.words("--json")[:-2], "sh", "-c", command).stdout)
    assert checks(result)["imports"] == checks(result)["effects"] == "passed"
    assert set(log.read_text().splitlines()) == {"['--dry-run'] 1 work"}


@pytest.mark.parametrize(
    "test",
    [
        "echo '# tidied' | tee -a app.py kit/tool.py",
        "sed -i 's/slow/slow /' app.py",
        "rm -r kit",
        "mv kit moved && rm -r moved",
    ],
)
def test_sources_are_put_back(project, test):
    files = project.files()
    result = project.fix("--test", test)
    assert deferred(result) == {"slow"}
    assert "put back" in str(result["notes"])
    assert project.files() == files


def test_an_interrupt_puts_sources_back(project):
    files = project.files()
    with paused_in_the_test(project, "echo > app.py") as fix:
        fix.send_signal(signal.SIGINT)
        fix.communicate()
    assert fix.returncode == -signal.SIGINT
    assert project.files() == files


def test_what_the_user_saves_meanwhile_stays(project):
    mine = user_of("slow") + "# mine\n"
    with paused_in_the_test(project, "echo > kit/tool.py") as fix:
        (project.root / "app.py").write_text(mine)
    assert "app.py changed while fix was running" in json.loads(fix.communicate()[0])["error"]
    assert (project.root / "app.py").read_text() == mine
    assert (project.root / "kit/tool.py").read_text() == "TOOL = 1\n"


def test_what_the_user_saves_over_a_commands_change_stays(project):
    with paused_in_the_test(project, "echo > kit/tool.py; sleep 0.6") as fix:
        (project.root / "kit/tool.py").write_text("MINE = 1\n")
    fix.communicate()
    assert {path.read_text() for path in project.root.glob("kit/*")} == {"MINE = 1\n", "TOOL = 1\n"}
    assert (project.root / "kit/tool.py").read_text() == "MINE = 1\n"


def test_a_save_that_is_taken_for_the_commands_is_not_lost(project):
    result = project.fix("--test", "echo 'MINE = 1' > kit/tool.py")
    (copy,) = project.temporary.glob("*/kit/tool.py.*")
    assert copy.read_text() == "MINE = 1\n"
    assert str(copy.parents[1]) in str(result["notes"])


def test_a_build_copies_the_users_own_text(project):
    build = "import shutil; shutil.make_archive('../built', 'tar', '.')"
    result = project.fix("--test", f'{project.python} -c "{build}"')
    assert checks(result)["test"] == "not checked"
    assert user_of("slow").encode() in (project.root.parent / "built.tar").read_bytes()


def test_copies_of_edited_text_are_undone_or_named(project):
    (project.root / "build.py").write_text(
        "import app\ntext = open('app.py').read()\n"
        "open('../copy.py', 'w').write(text)\nopen('bundle.txt', 'w').write('#' + text)\n"
    )
    result = project.fix("--test", f"{project.python} build.py")
    assert (project.root.parent / "copy.py").read_text() == user_of("slow")
    (note,) = result["notes"]
    assert "bundle.txt" in note


def test_tests_see_the_edits_in_an_installed_copy_behind_a_runner(each_python, tmp_path):
    runner = """
        import subprocess, sys

        words = [sys.executable, "tests/check.py"]
        sys.exit(subprocess.call(words, env={"PYTHONPATH": sys.argv[1]}))
    """
    files = {"app.py": user_of("slow", "other"), "runner.py": runner, "tests/check.py": NEEDS_OTHER}
    project = Project(tmp_path, files, ["slow", "other"], each_python.executable)
    shutil.copy(project.root / "app.py", project.site)
    result = project.fix("--test", f"{project.python} runner.py {project.site}")
    assert (deferred(result), checks(result)["test"]) == ({"slow"}, "passed")
    assert "AssertionError" in reasons(result)["other"]
    assert (project.site / "app.py").read_text() == files["app.py"]


def test_files_that_the_tests_did_not_load_are_named(tmp_path):
    files = {"app.py": "import one, two\n", "one.py": user_of("slow"), "two.py": user_of("slow")}
    project = Project(tmp_path, files)
    result = project.fix("--test", f"{project.python} -c 'import one'")
    details = {check["name"]: check["detail"] for check in result["checks"]}
    assert "1 of the 2" in details["test"]
    assert "edits of two.py," in details["untested files"]


def test_a_daemon_that_a_command_leaves_can_still_write(project):
    pipe = project.site / "pipe"
    os.mkfifo(pipe)
    (project.root / "daemon.py").write_text(
        "import subprocess\n"
        f"subprocess.Popen('cat {pipe}; echo alive > {pipe}', shell=True, start_new_session=True)\n"
        "raise SystemExit(1)\n"
    )
    project.fix("--test", f"{project.python} daemon.py >/dev/null 2>&1")
    pipe.write_text("")
    assert pipe.read_text() == "alive\n"


def test_writing_keeps_hard_links_and_extended_attributes(project, tmp_path):
    app = project.root / "app.py"
    os.link(app, tmp_path / "link.py")
    os.setxattr(app, "user.origin", b"here")
    assert project.fix("--write")["written"]
    assert (tmp_path / "link.py").read_text() == app.read_text() != user_of("slow")
    assert os.getxattr(app, "user.origin") == b"here"
