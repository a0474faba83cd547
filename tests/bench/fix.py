"""Measures `importtrace fix` on real projects, on Python 3.12.

    make bench BENCH=fix [BENCH_OPTIONS="--quick llm pgcli"]

It edits copies of the projects' source releases, prints Markdown tables, and fails below a target.
The patches, the reports and the tests' logs stay in build/bench/fix.
"""

import argparse
import json
import re
import resource
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fix_projects import COMMANDS, OTHERS, UNSEEN, VENV, Project
from fix_quality import mypy_findings, passing_tests, ruff_findings

ROUNDS, QUICK_ROUNDS = 20, 5
LEAST_SAVED, LEAST_SAVED_WITH_FAST_EXIT, MOST_ERROR = 0.35, 0.5, 0.2
IMPORTTRACE = VENV / "bin/importtrace"


@dataclass
class Result:
    project: Project
    fix: Any  # its JSON
    seconds: float
    predicted_ms: float
    times_ms: dict[str, float]  # by tree

    def saved_ms(self, tree: str) -> float:
        return self.times_ms["original"] - self.times_ms[tree]

    def saved(self, tree: str) -> float:
        return self.saved_ms(tree) / self.times_ms["original"]

    @property
    def error(self) -> float:
        """Of the prediction. An empty patch gains nothing, whatever the noise says."""
        if not self.fix["files"] or self.saved_ms("fix") <= 0:
            return float(self.predicted_ms > 0)
        return abs(self.predicted_ms / self.saved_ms("fix") - 1)


def run(project: Project, tree: Path, words: list[Any], check: bool = True) -> bytes:
    env = project.settings(tree)
    done = subprocess.run(words, cwd=tree, env=env, capture_output=True, check=False)
    if check and done.returncode:
        sys.exit(f"{project.name} fails in {tree}: {done.stderr.decode(errors='replace')}")
    return done.stdout


def fresh_tree(project: Project, name: str) -> Path:
    tree = project.unpack(name)
    run(project, tree, project.command)  # as in a checkout that is in use, the bytecode is there
    return tree


def run_fix(project: Project, name: str, *options: str) -> tuple[Any, float]:
    tree = fresh_tree(project, name)
    words = [IMPORTTRACE, "fix", "--json", "--write", "-o", f"../{name}.diff", *options]
    start = time.monotonic()
    answer = run(project, tree, [*words, "--", *project.command], check=False)
    seconds = time.monotonic() - start
    tree.with_suffix(".json").write_bytes(answer)
    result = json.loads(answer)
    if not result["verified"]:
        sys.exit(f"{project.name}: {result['error']}")
    return result, seconds


def cpu_ms(project: Project, tree: str, words: list[Any]) -> float:
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(project, project.folder / tree, words)
    return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start) * 1000


def predict(project: Project, trace: Path) -> float:
    """What the plan of `savings` promises for the project's own files."""
    answer = run(project, project.folder / "original", [IMPORTTRACE, "savings", "--json", trace])
    steps = json.loads(answer)["plan"]["steps"]
    return sum(step["saved_us"] for step in steps if step["own"]) / 1000


def measure(project: Project, trees: list[str], rounds: int) -> tuple[dict[str, float], Path]:
    """The least CPU time in each tree, from rounds in which each runs once. The first compiles.

    Each round also takes a plain trace of the original, since the machine's speed drifts. It gives
    the one that took least, which is to the prediction what the least time is to the gain.
    """
    times: dict[str, list[float]] = {tree: [] for tree in trees}
    traces: dict[Path, float] = {}
    shutil.rmtree(project.folder / "traces", ignore_errors=True)
    for number in range(rounds + 1):
        for tree in trees:
            times[tree].append(cpu_ms(project, tree, project.command))
        trace = project.folder / "traces" / str(number)
        words = [IMPORTTRACE, "run", "-o", f"{trace}/", "--", *project.command]
        traces[trace] = cpu_ms(project, "original", words)
    return {tree: min(times[tree]) for tree in trees}, min(traces, key=traces.__getitem__)


def row(*cells: object) -> None:
    words = (f"{cell:.0f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(words), "|", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    row("---", *["--:"] * (len(names) - 1))


def patch_size(patch: str) -> str:
    added, removed = (len(re.findall(rf"(?m)^[{sign}](?![{sign}]{{2}} )", patch)) for sign in "+-")
    return f"+{added} -{removed}"


def speed_up(project: Project, rounds: int, fast_exit: bool) -> Result:
    fresh_tree(project, "original")
    fix, seconds = run_fix(project, "fix")
    trees = ["original", "fix"]
    if fast_exit:
        run_fix(project, "fast-exit", "--fast-exit")
        trees.append("fast-exit")
    times_ms, trace = measure(project, trees, rounds)
    predicted = predict(project, trace)
    result = Result(project, fix, seconds, predicted, times_ms)
    shares = [f"{result.saved(tree):.0%}" if tree in trees else "" for tree in ("fix", "fast-exit")]
    gains = result.saved_ms("fix"), predicted
    size = len(fix["files"]), patch_size((project.folder / "fix.diff").read_text())
    row(project.name, result.times_ms["original"], *shares, *gains, *size, seconds)
    return result


def check_quality(result: Result, quick: bool) -> int:
    """Of the tree with the most edits. Returns how many failures and ruff findings are new."""
    project, name = result.project, list(result.times_ms)[-1]
    before, after = project.folder / "original", project.folder / name
    files = json.loads(after.with_suffix(".json").read_text())["files"]
    new: dict[str, list[str]] = {}
    passed = None
    if files:
        new["ruff"] = list((ruff_findings(after, files) - ruff_findings(before, files)).elements())
    if files and not quick:
        try:
            old = mypy_findings(project, before, files)
        except RuntimeError as error:  # as for pgcli, which imports `.__init__`
            print(f"Unedited, {error}", file=sys.stderr)
        else:
            new["mypy"] = list((mypy_findings(project, after, files) - old).elements())
    if files and not quick and project.tests:
        passed = passing_tests(project, before)
        if not passed:
            sys.exit(f"{project.name}: no test passes unedited; see {before}.log")
        new["tests"] = sorted(passed - passing_tests(project, after))
    counts = (len(new[kind]) if kind in new else "not run" for kind in ("tests", "ruff", "mypy"))
    row(project.name, len(passed) if passed else "not run", *counts)
    print(*(f"  {item}\n" for kind in new for item in new[kind]), sep="", end="", file=sys.stderr)
    return len(new.get("tests", [])) + len(new.get("ruff", []))


def meets_targets(results: list[Result], new_faults: int) -> bool:
    error = statistics.median(result.error for result in results)
    print(f"\nThe prediction is off by {error:.0%} at the median; the target is {MOST_ERROR:.0%}.")
    print(f"New test failures and ruff findings: {new_faults}; the target is none.")
    met = error <= MOST_ERROR and not new_faults
    for tree, least in ("fix", LEAST_SAVED), ("fast-exit", LEAST_SAVED_WITH_FAST_EXIT):
        shares = [r.saved(tree) for r in results if r.project in COMMANDS and tree in r.times_ms]
        if shares:
            saved = statistics.median(shares)
            print(f"{tree}: {len(shares)} commands save a median of {saved:.0%}", end="")
            print(f"; the target is {least:.0%}.")
            met &= saved >= least
    return met


def main() -> int:
    projects = {project.name: project for project in COMMANDS + OTHERS + UNSEEN}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROJECT", help="by default, all but UNSEEN")
    parser.add_argument("--quick", action="store_true", help="few rounds, no tests and no mypy")
    parser.add_argument("--no-fast-exit", action="store_true", help="try only the default edits")
    options = parser.parse_args()
    if unknown := set(options.names) - set(projects):
        parser.error(f"no such project: {', '.join(sorted(unknown))}")
    rounds = QUICK_ROUNDS if options.quick else ROUNDS

    gains = "`fix` saves", "with `--fast-exit`", "saved, ms", "predicted, ms"
    heading("project", "CPU, ms", *gains, "files", "lines", "takes, s")
    results = [
        speed_up(projects[name], rounds, not options.no_fast_exit)
        for name in options.names or [project.name for project in COMMANDS + OTHERS]
    ]
    heading("project", "tests that passed", "now fail", "new in ruff", "new in mypy")
    new_faults = sum(check_quality(result, options.quick) for result in results)
    return 0 if meets_targets(results, new_faults) else 1


if __name__ == "__main__":
    sys.exit(main())
