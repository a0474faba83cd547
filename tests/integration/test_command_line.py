"""The manners that all commands share."""

import os
import pty
import re
import shutil
import signal
import subprocess

import pytest

from support.installs import COMMAND, ROOT, importtrace
from support.scripted import Script

TRACE = ROOT / "tests" / "fixtures" / "format-1.json"


def command_names():
    listing = importtrace("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_the_version_is_the_packages():
    version = re.search(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.M)[1]
    assert importtrace("--version").stdout == f"importtrace {version}\n"


def test_every_command_has_help_with_examples():
    assert {"report", "savings", "why"} <= set(command_names())
    for name in command_names():
        result = importtrace(name, "--help")
        assert result.returncode == 0
        assert f"importtrace {name}" in result.stdout.split("Examples:")[1]
        assert importtrace("help", name).stdout == result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Usage:"),
        (["reprot"], "did you mean 'report'?"),
        (["--bogus"], "unknown option '--bogus'"),
        (["report"], "report needs TRACE"),
        (["why", TRACE], "why needs MODULE TRACE"),
        (["report", TRACE, "extra"], "unexpected argument 'extra'"),
        (["report", TRACE, "--fromat=tree"], "did you mean --format?"),
        (["report", TRACE, "-z"], "unknown option -z"),
        (["report", TRACE, "--format"], "--format needs a value"),
        (["report", TRACE, "--format", "pdf"], "tree, not 'pdf'"),
        (["report", TRACE, "--json=yes"], "--json takes no value"),
        (["report", TRACE, "--json", "--format=tree"], "exclude each other"),
        (["report", TRACE, "--top", "0"], "--top takes a whole number"),
        (["report", TRACE, "--format=tree", "--min-ms=nan"], "--min-ms takes a number"),
        (["report", TRACE, "--process", "8"], "no process '8'"),
        (["report", TRACE, "-o", "/absent/out"], "cannot write /absent/out: No such file"),
        (["report", "\x1b[2J"], r"\x1b[2J: No such file"),
    ],
)
def test_bad_usage_exits_with_2_and_the_cause(arguments, message):
    result = importtrace(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_output_goes_to_a_file_but_never_over_the_trace(tmp_path):
    trace = shutil.copy(TRACE, tmp_path / "t.json")
    assert importtrace("report", trace, "-o", tmp_path / "out").stdout == ""
    assert (tmp_path / "out").read_text() == importtrace("report", trace).stdout
    assert importtrace("report", tmp_path, "-o", trace).returncode == 2
    assert trace.read_bytes() == TRACE.read_bytes()


def test_columns_line_up_whatever_the_names(tmp_path):
    script = Script()
    for line, name in enumerate(["plain", "\u65e5\u672c", "e\u0301", "\x1b"], 1):
        script.load(name, line, 1, kind="extension")
    text = importtrace("report", script.save(tmp_path / "t.json"), "--show=modules").stdout
    for row in ["plain  ", "\u65e5\u672c   ", "e\u0301      ", r"\x1b   "]:
        assert f"  {row} extension\n" in text


def test_a_full_disk_is_reported():
    result = importtrace("report", TRACE, "-o", "/dev/full")
    assert result.returncode == 2
    assert "No space left" in result.stderr


@pytest.mark.parametrize(("ignored", "status"), [(False, -signal.SIGPIPE), (True, 0)])
def test_a_closed_pipe_is_quiet(ignored, status):
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = subprocess.run(
        [COMMAND, "report", TRACE],
        stdout=write_end,
        stderr=subprocess.PIPE,
        restore_signals=not ignored,
    )
    os.close(write_end)
    assert (result.returncode, result.stderr) == (status, b"")


@pytest.mark.parametrize(
    ("settings", "coloured"),
    [({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
)
def test_colour_needs_a_terminal_and_consent(settings, coloured):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "NO_COLOR": "", "TERM": "xterm", **settings}
    subprocess.run([COMMAND, "why", "os", TRACE], stdout=theirs, env=environment, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured
    os.close(ours)
    os.close(theirs)
    assert "\x1b" not in importtrace("why", "os", TRACE, env=environment).stdout
