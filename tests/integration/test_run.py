import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.installs import COMMAND, importtrace, run, write_files
from support.scripted import ask, by_name
from support.traces import read_all

PYTHON = sys.executable


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def flat(text):
    return " ".join(text.split())


def traced(program, *options, **more):
    return importtrace("run", "-o", "t/", *options, "--", PYTHON, "-c", program, **more)


@contextmanager
def started(program):
    """The command prints its pid when it is ready."""
    command = [COMMAND, "run", "-o", "t/", PYTHON, "-uc", program]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        try:
            yield process, int(process.stdout.readline())
        finally:
            process.kill()


def test_streams_and_status_are_the_commands_own():
    program = "import csv, sys; print(input().upper()); print('e', file=sys.stderr); sys.exit(7)"
    result = traced(program, stdin=None, input="in\n")
    assert (result.returncode, result.stdout) == (7, "IN\n")
    assert result.stderr.startswith("e\n")
    assert re.search(r"ms importing \d+ modules", result.stderr)
    assert "csv" in by_name(ask("report", "t")["modules"])


def test_only_the_variable_is_added_to_the_environment():
    program = "import os; print(sorted(os.environ.items()), os.listdir('/proc/self/fd'))"
    plain = run(PYTHON, "-c", program, env={"IMPORTTRACE": f"{Path.cwd()}/t/"})
    assert traced(program).stdout == plain.stdout


def test_descendants_are_traced_wherever_they_go():
    script = f"cd /; {PYTHON} -c 'import csv'; cd /usr; {PYTHON} -c 'import colorsys'"
    result = importtrace("run", "-o", "t/", "sh", "-c", script)
    assert "summed over 2 processes" in result.stderr
    assert {"csv", "colorsys"} <= set(by_name(ask("report", "t")["modules"]))


def test_without_a_path_it_names_a_new_directory():
    result = importtrace("run", PYTHON, "-c", "import csv")
    [trace] = read_all(re.search(r"The trace is in (\S+/)\.", result.stderr)[1])
    assert trace.one("module", "csv")


@pytest.mark.parametrize("path", ["t/", "t.json"])
def test_the_summary_leaves_out_earlier_traces(path):
    importtrace("run", "-o", path, PYTHON, "-c", "import colorsys")
    result = importtrace("run", "-o", path, PYTHON, "-c", "import this")
    assert "import this" in result.stderr
    assert "colorsys" not in result.stderr
    assert ("1 trace from before" in flat(result.stderr)) == (path == "t/")


def test_repeat_shows_progress_and_rereads_a_file_of_input():
    Path("input").write_text("line\n")
    with open("input") as stream:
        result = traced("import csv; print(input())", "--repeat", 3, stdin=stream)
    assert (result.returncode, result.stdout) == (0, "line\n" * 3)
    assert re.findall(r"run (\d) of 3: [\d.]+ ms", result.stderr) == ["1", "2", "3"]
    assert "the median of 3 runs" in flat(result.stderr)
    assert ask("check", "t", "--max-ms", 1e6)["trace"]["runs"] == 3

    assert "earlier runs in t/ are now in t/earlier-1/" in traced("pass", "--repeat", 2).stderr
    assert sorted(os.listdir("t")) == ["earlier-1", "run-1", "run-2"]


def test_repeat_stops_at_a_failure():
    result = traced("raise SystemExit(4)", "--repeat", 3)
    assert result.returncode == 4
    assert "stopped after run 1 of 3, which ended with status 4" in result.stderr
    assert os.listdir("t") == ["run-1"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(number, send):
    # The wake-up descriptor gets a byte for each delivery, where handlers would merge them.
    program = f"""if True:
        import os, signal
        arrivals, end = os.pipe2(os.O_NONBLOCK)
        signal.set_wakeup_fd(end)
        signal.signal({number}, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
        print(os.getpid())
        signal.sigwait([signal.SIGWINCH])
        print(list(os.read(arrivals, 9)))"""
    with started(program) as (process, _):
        send(process.pid, number)
        os.kill(process.pid, signal.SIGWINCH)
        output, summary = process.communicate(timeout=60)
    assert (process.returncode, output) == (0, f"[{number}]\n")
    assert "ms importing" in summary


def test_it_dies_of_the_commands_signal_after_the_summary():
    result = traced("import os; os.kill(os.getpid(), 15)")
    assert result.returncode == -signal.SIGTERM
    assert "The trace is in t/" in result.stderr


def test_killing_it_kills_the_command():
    with started("import os, signal; print(os.getpid()); signal.pause()") as (process, _):
        process.kill()
        assert process.communicate(timeout=60) == ("", "")


def test_a_python_launcher_leaves_no_signal_ignored():
    command = ["grep", "SigIgn", "/proc/self/status"]
    assert run(PYTHON, "-m", "importtrace", "run", *command).stdout == run(*command).stdout


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ([PYTHON, "-S", "-c", "pass"], "runs with -S"),
        ([PYTHON, "-W", "ignore", "-uI", "-c", "pass"], "runs with -I"),
        (["sh", "-c", f"{PYTHON} -E -c pass"], "runs with -E"),
        (["./script"], "runs with -I"),
        ([PYTHON, "-X", "importtrace=x.json", "-c", "pass"], "sends the trace elsewhere"),
        ([PYTHON, "--version"], "ended before the recorder started"),
        (["env", "-i", PYTHON, "-c", "pass"], "a new environment"),
        (["true"], "started no Python"),
    ],
)
def test_it_says_why_there_is_no_trace(command, reason):
    write_files(".", {"script": f"#!{PYTHON} -I\n"})
    Path("script").chmod(0o755)
    result = importtrace("run", *command)
    assert result.returncode == 0
    assert "no trace was written" in result.stderr
    assert reason in flat(result.stderr)
    assert all("-user-" in path.name for path in Path().glob("importtrace-*"))


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["no-such-program"], 127, "cannot run no-such-program"),
        (["app.py"], 127, "try 'python app.py'"),
        (["./app.py"], 126, "put 'python' before it"),
        (["-o", "app.py", "touch", "ran"], 2, "it exists and is not a trace"),
        (["-o", "app.py/t/", "touch", "ran"], 2, "Not a directory"),
        (["--repeat", "0", "touch", "ran"], 2, "--repeat takes a whole number from 1"),
        (["--syscalls", "touch", "ran"], 2, "need --ebpf"),
        ([], 2, "run needs"),
    ],
)
def test_what_cannot_start(arguments, status, message):
    Path("app.py").write_text("pass")
    result = importtrace("run", *arguments)
    assert result.returncode == status
    assert message in result.stderr
    assert "no trace" not in result.stderr
    assert (Path("app.py").read_text(), Path("ran").exists()) == ("pass", False)


def test_ebpf_sees_what_the_recorder_cannot():
    if os.geteuid() or not COMMAND.with_name("importtrace-ebpf").exists():
        pytest.skip("needs root, and an install with eBPF")
    program = "import colorsys; print('out'); raise SystemExit(3)"
    result = importtrace("run", "--ebpf", "--loads-only", "-o", "t/", PYTHON, "-IS", "-c", program)
    assert (result.returncode, result.stdout) == (3, "out\n"), result.stderr
    assert len(re.findall(r"ms importing \d+ modules", result.stderr)) == 1
    [trace] = read_all("t")
    assert (trace.header["recorder"], trace.header["hits"]) == ("ebpf", "none")
    assert trace.one("module", "colorsys")


def test_ebpf_says_what_to_install():
    result = run(shutil.copy(COMMAND, "."), "run", "--ebpf", PYTHON, "-c", "print('ran')")
    assert (result.returncode, result.stdout) == (2, "")
    assert re.fullmatch(r"importtrace: .*eBPF.*\n", result.stderr)
