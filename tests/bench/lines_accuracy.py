"""Compares the slowest statements and callees of --lines with timing them directly.

    make bench BENCH=lines_accuracy

The direct times come from an untraced run in which each module has a clock around every top-level
statement, call, decorator and class. Both sides take wall time less waits for a core, load cached
bytecode through the program's own import hooks, and run without garbage collection. A figure is the
median of BENCH_ROUNDS runs.

By hand, give it a folder that has the programs installed.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

ROUNDS = int(os.environ.get("BENCH_ROUNDS", "9"))
REQUIREMENTS = ["httpie", "prefect"]
PROGRAMS = {"httpie": "httpie.core", "Prefect's FastAPI server": "prefect.server.api.server"}
ENVIRONMENT = {**os.environ, "PYTHONHASHSEED": "0"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)
Times = dict[str, float]


def output(*command: str | Path) -> Any:
    done = subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout or "null")


def traced(module: str, trace: str) -> tuple[Times, Times]:
    switches = ("-X", f"importtrace={trace}", "-X", "importtrace_lines")
    output(sys.executable, *switches, "-c", f"import gc; gc.set_threshold(0); import {module}")
    report = output(Path(sys.executable).with_name("importtrace"), "report", trace, "--json")
    lines = {f"{line['file']}:{line['line']}": line["self_us"] / 1e3 for line in report["lines"]}
    return lines, {callee["name"]: callee["self_us"] / 1e3 for callee in report["callees"]}


def medians(runs: Iterable[Times]) -> Times:
    first, *others = runs
    return {key: median([ms, *(run.get(key, ms) for run in others)]) for key, ms in first.items()}


def compare(title: str, ours: Times, direct: Times, folder: str) -> None:
    slowest = sorted(ours, key=ours.__getitem__, reverse=True)[:10]
    directly = sorted(direct, key=direct.__getitem__, reverse=True)[:10]
    shared = set(slowest) & set(directly)
    print(f"\n{title}: {len(shared)} of the ten slowest are the same\n")
    print("| | --lines, ms | direct, ms | ratio |\n| --- | --- | --- | --- |")
    for key in dict.fromkeys(slowest + directly):
        ms, own_ms = direct.get(key, float("nan")), ours.get(key, float("nan"))
        name = key.removeprefix(f"{folder}/")
        print(f"| `{name}` | {own_ms:.2f} | {ms:.2f} | {own_ms / ms:.2f} |", flush=True)


def measure(name: str, module: str, folder: str) -> None:
    clocks = Path(__file__).with_name("lines_clocks.py")
    directly = (sys.executable, clocks, f"{folder}/clocked-bytecode", module)
    output(sys.executable, "-c", f"import {module}")
    output(*directly, "compile")
    rounds = [(traced(module, f"{module}-{n}.json"), output(*directly)) for n in range(ROUNDS)]
    for index, kind in enumerate(["statements", "callees"]):
        ours, direct = (medians(each[side][index] for each in rounds) for side in (0, 1))
        compare(f"{name}, {kind}", ours, direct, folder)


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        folder = os.path.abspath(sys.argv[1]) if sys.argv[1:] else f"{work}/site"
        if not sys.argv[1:]:
            output(sys.executable, "-m", "pip", "install", "-q", "--target", folder, *REQUIREMENTS)
        os.chdir(work)
        ENVIRONMENT.update(PYTHONPATH=folder, PREFECT_HOME=work)
        for name, module in PROGRAMS.items():
            measure(name, module, folder)


if __name__ == "__main__":
    main()
