"""Times `report` and `export` over 100 and 1,000 traces of a small Flask application, and
measures the memory of the commands that judge a run over 1,000 smaller ones.

    build/venv/bin/python tests/bench/fleet.py

Fifty starts are recorded, and copied under other pids to make up the numbers. The time is CPU time,
and it and the memory are measured by GNU time. Prints Markdown tables.
"""

import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

COMMAND = Path(sys.executable).with_name("importtrace")
PROGRAM = "import flask, importtrace; importtrace.mark('ready'); import csv, fractions"
SMALL_PROGRAM = (
    "import argparse, json, logging, subprocess, tempfile, csv, decimal, datetime, pathlib, "
    "socket, typing"
)
MOST_MB = 100
RECORDED = 50
RUNS = 3
MOST_GROWTH = 10
FORMATS = ("ndjson", "csv", "pprof", "otlp", "chrome")
COMMANDS = [["report"], *(["export", "--format", name] for name in FORMATS)]


def record(program: str, folder: Path) -> list[bytes]:
    for _ in range(RECORDED):
        start = [sys.executable, "-X", f"importtrace={folder}/", "-c", program]
        subprocess.run(start, check=True, stderr=subprocess.DEVNULL)
    return [path.read_bytes() for path in folder.iterdir()]


def write_fleet(traces: list[bytes], count: int, folder: Path) -> int:
    """Returns the number of bytes written."""
    folder.mkdir()
    size = 0
    for number in range(count):
        text, pid = traces[number % len(traces)], b"%d" % (10_000_000 + number)
        [old] = set(re.findall(rb'"pid":(\d+)', text[:200]))
        for key in (b'"pid":', b'"tid":'):
            text = text.replace(key + old + b",", key + pid + b",")
        text = text.replace(b'"identity":"', b'"identity":"' + pid, 1)
        size += (folder / f"{number}.json").write_bytes(text)
    return size


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    usage, seconds = folder.with_suffix(".usage"), []
    for _ in range(RUNS):
        timed = ["time", "-f", "%U %S %M", "-o", str(usage), str(COMMAND), *command, str(folder)]
        subprocess.run(timed, stdout=subprocess.DEVNULL, check=True)
        user, system, kilobytes = map(float, usage.read_text().split())
        seconds.append(user + system)
    return statistics.median(seconds), kilobytes / 1024


def measure_memory(scratch: Path) -> None:
    folder = scratch / "small"
    size = write_fleet(record(SMALL_PROGRAM, scratch / "small-recorded"), 1000, folder)
    print(f"\n| 1,000 traces of {size / 1000 / 1024:.0f} KB | time | memory | {MOST_MB} MB |")
    print("| --- | --: | --: | --- |")
    for command in (["report"], ["doctor"], ["diff", str(folder)], ["check", "--forbid", "numpy"]):
        seconds, megabytes = measure(command, folder)
        verdict = "met" if megabytes <= MOST_MB else "missed"
        print(f"| `{command[0]}` | {seconds:.2f} s | {megabytes:,.0f} MB | {verdict} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        traces = record(PROGRAM, Path(scratch, "recorded"))
        folders = {count: Path(scratch, str(count)) for count in (1, 100, 1000)}
        sizes = [write_fleet(traces, count, folder) for count, folder in folders.items()]
        print(f"One trace has {sizes[0] / 2**20:.1f} MB.\n")
        print("| command | 1 trace | 100 traces | 1,000 traces | growth of time |")
        print("| --- | --: | --: | --: | --: |")
        for command in COMMANDS:
            figures = [measure(command, folder) for folder in folders.values()]
            cells = " | ".join(f"{seconds:.2f} s, {size:,.0f} MB" for seconds, size in figures)
            growth = figures[2][0] / figures[1][0]
            verdict = "met" if growth <= MOST_GROWTH else "missed"
            print(f"| `{' '.join(command)}` | {cells} | {growth:.1f} ({verdict}) |")
        measure_memory(Path(scratch))


if __name__ == "__main__":
    main()
