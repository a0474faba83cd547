"""Seen from outside, `run --ebpf` is the command, just as `run` is."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from support.installs import COMMAND
from support.probes import PATIENCE, Stage, needs_probes, read_line
from support.traces import Trace

pytestmark = needs_probes


@pytest.fixture
def start(tmp_path):
    def start(program, **options):
        command = (COMMAND, "run", "--ebpf", "-o", "t.json", "--", sys.executable, "-uSc", program)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return stage.start(*command, start_new_session=True, **pipes, **options)

    with Stage(tmp_path) as stage:
        yield start


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_arrives_once(start, send):
    # Real-time signals queue, so a second delivery would show.
    numbers = [signal.SIGHUP, signal.SIGINT, signal.SIGUSR1, signal.SIGALRM, signal.SIGRTMIN]
    last = signal.SIGRTMAX
    process = start(f"""if True:
        import signal
        numbers = {[int(number) for number in (*numbers, last)]}
        signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
        print("ready")
        for _ in numbers:
            print(int(signal.sigwait(numbers)))""")
    assert read_line(process.stdout) == "ready\n"
    for number in numbers:
        send(process.pid, number)
        assert int(read_line(process.stdout)) == number
    os.kill(process.pid, last)
    assert int(read_line(process.stdout)) == last
    assert process.wait(PATIENCE) == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_it_dies_of_the_commands_signal_with_the_trace_whole(start, tmp_path, number):
    process = start(f"import colorsys, os; os.kill(os.getpid(), {number})")
    assert process.wait(PATIENCE) == -number
    assert Trace(tmp_path / "t.json").one("module", "colorsys")


def test_killing_it_kills_the_command(start):
    process = start("import time; print('ready'); time.sleep(600)")
    assert read_line(process.stdout) == "ready\n"
    process.kill()
    assert read_line(process.stdout) == ""


def test_the_command_can_close_its_output(start):
    process = start("import os; os.close(1); os.read(0, 1)")
    assert read_line(process.stdout) == ""
    assert process.poll() is None


def test_a_failed_write_of_the_trace_sends_the_command_no_signal(start):
    process = start(
        "import signal, os; signal.signal(signal.SIGXFSZ, signal.SIG_DFL); os.read(0, 1)",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert "the trace stops short" in read_line(process.stderr)
    process.communicate(timeout=PATIENCE)
    assert process.returncode == 0
