"""Measures what --lines costs over plain tracing. Prints a Markdown table.

    make bench BENCH=lines

BENCH_ROUNDS sets the number of rounds.
"""

import os
import resource
import statistics
import sys
import tempfile

import recorder_workloads as workloads
from recorder import ROUNDS, execute, instructions, interleaved, row, spread, table, verdict

from support.installs import write_files

PLAIN = ["-X", "importtrace=out/"]
TOOLS = {"plain": PLAIN, "lines": [*PLAIN, "-X", "importtrace_lines"]}
LIMIT = 1.03 if sys.version_info >= (3, 12) else 1.25
PROGRAMS = ("import pandas", "django.setup()")


def cpu_seconds(arguments: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    execute(sys.executable, *arguments)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def main() -> None:
    title = f"--lines on Python {sys.version.split()[0]}, times plain tracing, {ROUNDS} rounds"
    table(title, "program", "CPU time", "instructions", "target")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        execute(sys.executable, "-m", "django", "startproject", "shop", ".")
        for name in PROGRAMS:
            write_files(".", {"main.py": workloads.START_UPS[name]})
            figures = interleaved(cpu_seconds, TOOLS, ["main.py"])
            cpu = [figures["lines"][number] / figures["plain"][number] for number in range(ROUNDS)]
            plain, lines = (instructions([*options, "main.py"]) for options in TOOLS.values())
            worst = max(statistics.median(cpu), lines / plain)
            row(name, spread(cpu), f"{lines / plain:.3f}", verdict(worst, LIMIT))


if __name__ == "__main__":
    main()
