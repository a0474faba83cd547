"""Measures what `--uses` adds to plain tracing. Prints Markdown tables.

    make bench BENCH=uses_cost

Rounds, ratios and instruction counts are as in recorder.py, but the time is CPU time.
"""

import os
import resource
import statistics
import sys
import tempfile

import recorder
import recorder_workloads as workloads

from support.installs import write_files

PLAIN = recorder.TOOLS[recorder.OURS]
TOOLS = {"plain": PLAIN, "uses": [*PLAIN, "-X", "importtrace_uses"]}
LIMIT = 1.1
# Hot code must keep the interpreter's cache of its globals.
GLOBALS_LOOP = workloads.LOOP.format("sys.maxsize + len(json.__name__)")


def cpu_seconds(arguments: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    recorder.execute(sys.executable, *arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(name: str, source: str, *arguments: str, limit: float | None = LIMIT) -> None:
    write_files(".", {"main.py": source})
    program = ["main.py", *arguments]
    figures = recorder.interleaved(cpu_seconds, TOOLS, program)
    ratios = [figures["uses"][number] / plain for number, plain in figures["plain"].items()]
    plain, uses = (recorder.instructions([*options, *program]) for options in TOOLS.values())
    worst = max(statistics.median(ratios), uses / plain)
    judged = recorder.verdict(worst, limit) if limit else ""
    recorder.row(name, recorder.spread(ratios, 2), f"{uses / plain:.3f}", judged)


def main() -> None:
    print(f"--uses on Python {sys.version.split()[0]}, {recorder.ROUNDS} rounds")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        recorder.execute(sys.executable, "-m", "django", "startproject", "shop", ".")
        recorder.table("Times plain tracing", "program", "CPU time", "instructions", "target")
        for name in ("import pandas", "django.setup()"):
            compare(name, workloads.START_UPS[name])
        compare("a loop that only reads globals", GLOBALS_LOOP, "500000", limit=None)


if __name__ == "__main__":
    main()
