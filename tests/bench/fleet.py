"""Times `report` over 100 and 1,000 traces, each from a real start of a small Flask application.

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
RECORDED = 50
RUNS = 3
MOST_GROWTH = 10


def record(folder: Path) -> list[bytes]:
    for _ in range(RECORDED):
        start = [sys.executable, "-X", f"importtrace={folder}/", "-c", PROGRAM]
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


def measure(folder: Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    usage, seconds = folder.with_suffix(".usage"), []
    for _ in range(RUNS):
        timed = ["time", "-f", "%U %S %M", "-o", str(usage), str(COMMAND), "report", str(folder)]
        subprocess.run(timed, stdout=subprocess.DEVNULL, check=True)
        user, system, kilobytes = map(float, usage.read_text().split())
        seconds.append(user + system)
    return statistics.median(seconds), kilobytes / 1024


def main() -> None:
    print("| traces | size | `report` | peak memory |\n| --: | --: | --: | --: |")
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        traces = record(Path(scratch, "recorded"))
        for count in (100, 1000):
            folder = Path(scratch, str(count))
            size = write_fleet(traces, count, folder)
            seconds, megabytes = measure(folder)
            times.append(seconds)
            print(f"| {count:,} | {size / 2**20:,.0f} MB | {seconds:.2f} s | {megabytes:,.0f} MB |")
    growth = times[1] / times[0]
    verdict = "met" if growth <= MOST_GROWTH else "missed"
    print(
        f"\nTime grows {growth:.1f}-fold for 10 times the input, against {MOST_GROWTH}: {verdict}"
    )


if __name__ == "__main__":
    main()
