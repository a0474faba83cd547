"""`fix` says why it cannot work, and then no file has changed."""

import os
import re
import signal
import subprocess

import pytest

from support.fixing import Project, user_of

COMMANDS = {
    "fails": ("raise ValueError('no shop')", [], "fails untraced.*ValueError: no shop"),
    "never exits": ("import signal; signal.pause()", ["--timeout", "0.5"], "not exit.*--until"),
    "reads": ("import sys; sys.stdin.read()", [], "reads standard input"),
    "asks": ("input('Go on?')", [], "reads standard input"),
    "never ready": ("print('bye')", ["--until", "Listening"], "never prints 'Listening'"),
}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, {"app.py": user_of("slow")})


@pytest.mark.parametrize("name", COMMANDS)
def test_commands_that_cannot_be_worked_with(project, name):
    program, options, pattern = COMMANDS[name]
    files = project.files()
    result = project.fix("--write", *options, command=["-c", f"import app; {program}"], status=1)
    assert not result["verified"]
    assert re.search(pattern, result["error"])
    assert project.files() == files


@pytest.mark.parametrize(
    ("command", "words"), [("true", "true is not Python"), ("./absent", "cannot be run")]
)
def test_a_command_that_is_not_python(project, command, words):
    result = project.run(*project.words()[:-2], command)
    assert (result.returncode, result.stdout) == (1, "")
    assert words in result.stderr


def test_an_isolated_python(project):
    assert "runs with -I" in project.fix(command=["-I", "-c", ""], status=1)["error"]


@pytest.mark.parametrize("options", [["--style", "eager"], ["--until", ""], ["-o", "no/such.diff"]])
def test_bad_usage(project, options):
    result = project.run(*project.words(*options))
    assert result.returncode == 2
    assert "will be run" not in result.stderr


def test_the_patch_never_replaces_a_trace(project):
    project.run(project.python, "-X", "importtrace=trace.json", "main.py")
    files = project.files()
    assert project.run(*project.words("-o", "trace.json")).returncode == 2
    assert project.files() == files


def test_writing_keeps_the_mode_and_leaves_nothing_behind(project):
    (project.root / "app.py").chmod(0o750)
    names = set(project.files())
    assert project.fix("--write")["written"]
    assert set(project.files()) == names
    assert (project.root / "app.py").stat().st_mode & 0o777 == 0o750


def test_an_interrupt_ends_the_command_and_changes_nothing(project, tmp_path):
    files = project.files()
    os.mkfifo(tmp_path / "alive")
    words = project.words("--write", "--test", f"exec sleep 100 > {tmp_path}/alive")
    env = {**os.environ, **project.env}
    with subprocess.Popen(words, cwd=project.root, env=env, stderr=subprocess.PIPE) as fix:
        with open(tmp_path / "alive") as alive:
            fix.send_signal(signal.SIGTERM)
            assert alive.read() == ""
        assert b"no file was changed" in fix.communicate()[1]
    assert fix.returncode == -signal.SIGTERM
    assert project.files() == files
    assert not list(project.temporary.glob("*/*"))
