"""Measures what the probes cost the traced process. Prints Markdown tables. It needs root.

    make bench BENCH=ebpf

Each program times itself, so loading the probes is left out, as it is for a running process.
"""

import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

from recorder import ROUNDS, execute, row, spread, table, verdict

from support.installs import COMMAND
from support.probes import obstacle
from support.traces import read_all

PROBES = [COMMAND.with_name("importtrace-ebpf"), "run", "-o", "out/"]
SETTINGS = {
    "default": (PROBES, 1.6),
    "--loads-only": ([*PROBES, "--loads-only"], 1.25),
    "--syscalls": ([*PROBES, "--syscalls"], None),
}
TIMED = """
import os, time
def cached():
    import os
wall, cpu = time.perf_counter(), time.process_time()
{}
print(time.perf_counter() - wall, time.process_time() - cpu)
"""
HITS = 5000


def seconds(prefix, statement):
    output = execute(*prefix, sys.executable, "-c", TIMED.format(statement))[1]
    return [float(word) for word in output.split()]


def notes(kind):
    (trace,) = read_all("out")
    return [note for note in trace.metadata("importtrace_note") if note["kind"] == kind]


def start_up():
    ratios = {name: [] for name in SETTINGS}
    estimated = {name: [] for name in SETTINGS}
    seconds([], "import pandas")
    for number in range(ROUNDS):
        plain = seconds([], "import pandas")
        for name in random.Random(number).sample(list(SETTINGS), len(SETTINGS)):
            traced = seconds(SETTINGS[name][0], "import pandas")
            assert not notes("governor") + notes("lost-events"), Path("out/stderr").read_text()
            ratios[name].append([one / other for one, other in zip(traced, plain, strict=True)])
            estimated[name].append(1 + notes("probe-cost")[0]["cost_us"] / 1e6 / plain[0])
    columns = ("probes", "wall time", "CPU time", "the trace's own estimate", "target")
    table("`import pandas`, times untraced", *columns)
    for name, (_, limit) in SETTINGS.items():
        wall, cpu = zip(*ratios[name], strict=True)
        judged = verdict(statistics.median(wall), limit) if limit else ""
        row(name, spread(wall, 2), spread(cpu, 2), spread(estimated[name], 2), judged)


def cached_import():
    table("A cached import in a function", "probes", "microseconds")
    for name, prefix in ("none", []), *((name, each[0]) for name, each in SETTINGS.items()):
        runs = [seconds(prefix, f"for _ in range({HITS}): cached()")[0] for _ in range(9)]
        row(name, spread([run / HITS * 1e6 for run in runs], 2))


def storm():
    table("A storm of cached imports", "seconds until the governor acts", "target")
    delays = []
    for _ in range(5):
        seconds(PROBES, "while time.perf_counter() < wall + 1.5: cached()")
        delays.append(float(notes("governor")[0]["message"].split()[1]))
    row(spread(delays, 1), verdict(max(delays), 1))


if __name__ == "__main__":
    if obstacle():
        print(f"The probes were not measured: {obstacle()}")
        sys.exit()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        start_up()
        cached_import()
        storm()
