"""Starts processes to trace, and the eBPF recorder on them."""

import functools
import os
import select
import signal
import subprocess
import tempfile
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.installs import COMMAND, run
from support.traces import Trace

PROGRAM = COMMAND.with_name("importtrace-ebpf")
PATIENCE = 90

# Runs each line of its input. It never waits long, so that an injected script gets its turn.
PUPPET = """
import select, sys
print("ready", flush=True)
while True:
    if select.select([0], [], [], 0.02)[0]:
        exec(compile(eval(sys.stdin.readline() or "'sys.exit()'"), "order", "exec"))
        print("done", flush=True)
"""


@functools.cache
def obstacle():
    """What keeps this machine from loading probes, or None. A fault of ours is no obstacle."""
    if not PROGRAM.exists():
        return (
            "the probes need x86-64 or aarch64, clang, bpftool, libelf and libbpf 1.0 to be built"
        )
    if not Path("/sys/bus/event_source/devices/uprobe").exists():
        return "the kernel has no uprobes"
    with tempfile.TemporaryDirectory() as folder:
        error = run(PROGRAM, "run", "-o", folder, "--", "true").stderr.strip()
    causes = ("not permitted to set", "has no BTF", "need Linux")
    return error if any(cause in error for cause in causes) else None


needs_probes = pytest.mark.skipif(obstacle() is not None, reason=str(obstacle()))


def under_probes(destination, *command, options=(), **settings):
    return run(PROGRAM, "run", "-o", destination, *options, "--", *command, **settings)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def read_line(stream):
    assert select.select([stream], [], [], PATIENCE)[0], "no line came"
    return stream.readline().decode()


def notes(trace, kind):
    return [note for note in trace.metadata("importtrace_note") if note["kind"] == kind]


def hit_count(trace, name, **site):
    counted = sum(span["count"] for span in trace.find("repeat", name, **site))
    return len(trace.find("import", name, result="hit", **site)) + counted


class Puppet:
    """A Python process that runs what it is told to."""

    def __init__(self, process):
        self.process, self.pid = process, process.pid
        assert read_line(process.stdout) == "ready\n"

    def begin(self, source):
        self.process.stdin.write(f"{textwrap.dedent(source).strip()!r}\n".encode())

    def do(self, source):
        self.begin(source)
        return self.await_output()

    def await_output(self):
        lines = []
        while (line := read_line(self.process.stdout)) != "done\n":
            assert line, f"it ended with status {self.process.wait()}"
            lines.append(line)
        return "".join(lines).strip()

    def end(self):
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0


class Tracer:
    """`importtrace attach`, from the moment that it records."""

    def __init__(self, process, output, destination):
        self.process, self.output, self.destination = process, output, destination
        self.greeting = read_line(process.stderr)
        assert "Ctrl-C ends it" in self.greeting, self.greeting

    @property
    def printed(self):
        return self.output.read_text(encoding="utf-8")

    def wait(self):
        self.farewell = self.process.communicate(timeout=PATIENCE)[1].decode()
        assert self.process.returncode == 0, self.farewell
        return None if self.destination.is_dir() else Trace(self.destination)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.wait()


class Stage(ExitStack):
    """Starts processes in one folder, and leaves none behind."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def start(self, *command, env=None, **options):
        process = subprocess.Popen(
            [str(part) for part in command],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            bufsize=0,
            **options,
        )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def puppet(self, *python, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return Puppet(self.start(*python, "-B", "-c", PUPPET, **pipes, **options))

    def attach(self, pid, *arguments, name="trace.json", **options):
        command = (COMMAND, "attach", pid, "-o", name, *arguments)
        output = self.folder / "printed.txt"
        with output.open("w") as file:
            process = self.start(*command, stdout=file, stderr=subprocess.PIPE, **options)
        return Tracer(process, output, self.folder / name)
