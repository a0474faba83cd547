"""A trace's path may lead anywhere. Links, pipes and the program's own output are left alone."""

import os
import select

import pytest

from support.installs import run
from support.traces import Trace, read_all

PROGRAM = "import csv; print('hello')"


def shell(python, folder, script):
    env = {"PYTHON": str(python.executable), "PROGRAM": PROGRAM}
    return run("bash", "-ec", script, cwd=folder, env=env)


@pytest.mark.parametrize(
    ("path", "redirection"),
    [
        ("link", ">>log"),
        ("/proc/self/fd/1", ">>log"),
        ("log", ">>log"),
        ("/dev/fd/7", "7>>log >&7"),
        ("log", "7>>log >/dev/null; echo hello >>log"),
    ],
)
def test_programs_own_output_is_refused(each_python, tmp_path, path, redirection):
    (tmp_path / "link").symlink_to("/proc/self/fd/1")
    script = f'for _ in 1 2; do IMPORTTRACE={path} "$PYTHON" -c "$PROGRAM" {redirection}; done'
    result = shell(each_python, tmp_path, script)
    assert result.stderr.count("it is the program's own input or output") == 2
    assert (tmp_path / "log").read_text() == "hello\nhello\n"
    assert (tmp_path / "link").is_symlink() and sorted(os.listdir(tmp_path)) == ["link", "log"]


def test_child_leaves_its_parents_output_alone(each_python, tmp_path):
    script = 'exec >log; text=$(IMPORTTRACE=log "$PYTHON" -c "$PROGRAM"); echo "$text"'
    assert "own input or output" in shell(each_python, tmp_path, script).stderr
    assert (tmp_path / "log").read_text() == "hello\n"


def test_fifo_is_not_even_opened(each_python, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    reader = os.open(tmp_path / "fifo", os.O_RDONLY | os.O_NONBLOCK)
    result = each_python.record("fifo", "-c", PROGRAM, cwd=tmp_path)
    assert result.stdout == "hello\n" and "not a regular file" in result.stderr
    assert select.select([reader], [], [], 0)[0] == [] and (tmp_path / "fifo").is_fifo()
    os.close(reader)


def test_link_to_a_trace_stays_and_leads_to_the_latest(each_python, tmp_path):
    (tmp_path / "kept").mkdir()
    (tmp_path / "link.json").symlink_to("kept/trace.json")
    for program in ("import os", "import sys"):
        assert each_python.record("link.json", "-c", program, cwd=tmp_path).stderr == ""
    assert (tmp_path / "link.json").is_symlink()
    assert Trace(tmp_path / "link.json").header["argv"][-1] == "import sys"
    assert len(read_all(tmp_path / "kept")) == 2


def test_temporary_file_that_the_program_made_for_the_trace_is_used(each_python):
    program = """if True:
        import importtrace, json, tempfile
        with tempfile.NamedTemporaryFile() as file:
            with importtrace.trace(file.name):
                import colorsys
            print("colorsys" in [event["name"] for event in json.load(file)])
    """
    assert each_python.run("-c", program).stdout == "True\n"
