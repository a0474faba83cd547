"""Measures `importtrace fix` on real projects, beside importcost and flake8-lazy.

    make bench BENCH=fix

Arguments select projects by name. Each tool edits a copy of the source release. Prints Markdown
tables, and fails below a target. The patches and the tests' logs stay in build/bench/fix.
"""

import filecmp
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fix_projects import FOLDER, PROJECTS, VENVS, Project, tool
from fix_quality import mypy_findings, passing_tests, ruff_findings

ROUNDS = 19
PEERS = {"flake8-lazy": "0.10.1", "importcost": "0.1.1"}
PEER_SECONDS = 600
LEAST_SHARE, MOST_FILES, MOST_SECONDS = 0.8, 0.25, 60


@dataclass
class Result:
    name: str
    fix: Any  # its JSON
    seconds: float
    files: dict[str, int | None]  # None where a peer failed
    times: dict[str, float | None]  # in ms; None where the program fails

    def saved(self, side: str) -> float | None:
        before, after = self.times["3.12" if side == "fix" else "3.15"], self.times[side]
        return before - after if before and after else None

    @property
    def share(self) -> float | None:
        ours, lazy = self.saved("fix"), self.saved("lazy")
        return ours / lazy if ours is not None and lazy else None


def run(project: Project, tree: Path, words: list[Any], **options: Any) -> Any:
    env = project.settings(tree)
    return subprocess.run(words, cwd=tree, env=env, capture_output=True, check=False, **options)


def run_fix(project: Project, again: bool = False) -> tuple[Any, float]:
    tree, command = (
        project.folder / "fix" if again else project.unpack("fix"),
        project.command("3.12"),
    )
    options = ["-o", "../again.diff"] if again else ["-o", "../fix.diff", "--write"]
    words = [VENVS["3.12"] / "bin/importtrace", "fix", "--json", *options, "--", *command]
    run(project, tree, command)  # as in a checkout that is in use, the bytecode is there
    start = time.monotonic()
    result = json.loads(run(project, tree, words).stdout)
    if not result["verified"]:
        sys.exit(f"{project.name}: {result['error']}")
    return result, time.monotonic() - start


def changed_files(project: Project, name: str) -> int:
    original = project.folder / "original"
    files = [path.relative_to(original) for path in (original / project.package).rglob("*.py")]
    return len(filecmp.cmpfiles(original, project.folder / name, files, shallow=False)[1])


def run_peer(project: Project, name: str) -> int | None:
    """importcost runs the program, on 3.15. flake8-lazy only reads it."""
    tree = project.unpack(name)
    if name == "importcost" and not project.runs_on_3_15:
        return None
    python = project.python("3.15" if project.runs_on_3_15 else "tests")
    install = [tool("uv"), "--quiet", "--no-config", "pip", "install", "--python", python]
    subprocess.run([*install, f"{name}=={PEERS[name]}"], check=True)
    options = {
        "flake8-lazy": ["--apply", "list"],
        "importcost": ["apply", "--write", "--style", "lazy-modules", "--target", project.code],
    }[name]
    words = [shutil.which("timeout"), str(PEER_SECONDS), python.with_name(name), *options]
    done = run(project, tree, [*words, project.package])
    tree.with_suffix(".log").write_bytes(done.stdout + done.stderr)
    return changed_files(project, name) or (None if done.returncode else 0)


def measure(project: Project) -> dict[str, float | None]:
    """The least CPU time of each side, from rounds in which each runs once."""
    sides = {
        "3.12": ("original", project.command("3.12")),
        "fix": ("fix", project.command("3.12")),
    }
    if project.runs_on_3_15:
        sides["3.15"] = "original", project.command("3.15")
        sides["lazy"] = "original", project.command("3.15", "-X", "lazy_imports=all")
        sides |= {name: (name, project.command("3.15")) for name in PEERS}
    times: dict[str, list[float]] = {side: [] for side in [*sides, "3.15", "lazy", *PEERS]}
    for _ in range(ROUNDS + 1):
        for side, (tree, words) in list(sides.items()):
            start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            if run(project, project.folder / tree, words).returncode:
                del sides[side]
            times[side].append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)
    return {side: min(times[side]) * 1000 if side in sides else None for side in times}


def check_quality(project: Project, files: list[str]) -> tuple[int, list[list[str]]]:
    """How many tests passed before, and what is new among failures, ruff's and mypy's findings."""
    before, after = project.folder / "original", project.folder / "fix"
    ruff = mypy = []
    if files:
        ruff = list((ruff_findings(after, files) - ruff_findings(before, files)).elements())
        old = mypy_findings(project, before, files)
        mypy = list((mypy_findings(project, after, files) - old).elements())
    passed = passing_tests(project, before)
    if not passed:
        sys.exit(f"{project.name}: no test passes unedited; see {before}.log")
    return len(passed), [sorted(passed - passing_tests(project, after)), ruff, mypy]


def row(*cells: object) -> None:
    words = ("fails" if c is None else f"{c:.0f}" if isinstance(c, float) else c for c in cells)
    print("|", " | ".join(map(str, words)), "|", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    row("---", *["--:"] * (len(names) - 1))


def compare(project: Project) -> Result:
    project.unpack("original")
    fix, seconds = run_fix(project)
    files = {"fix": len(fix["files"]), **{name: run_peer(project, name) for name in PEERS}}
    result = Result(project.name, fix, seconds, files, measure(project))
    share = "" if result.share is None else f"{result.share:.0%}"
    tools = [cell for name in PEERS for cell in (result.saved(name), files[name])]
    ours = result.times["3.12"], result.saved("fix"), files["fix"], seconds
    row(project.name, *ours, result.times["3.15"], result.saved("lazy"), share, *tools)
    return result


def main() -> int:
    projects = [project for project in PROJECTS if project.name in (sys.argv[1:] or [project.name])]
    os.makedirs(FOLDER, exist_ok=True)
    ours = "3.12, ms", "`fix` saves", "files", "takes, s"
    peers = (cell for name in PEERS for cell in (f"{name} saves", "files"))
    heading("project", *ours, "3.15, ms", "all lazy saves", "share", *peers)
    results = [compare(project) for project in projects]

    heading("project", "tests that passed", "now fail", "new in ruff", "new in mypy", "edits again")
    failures = 0
    for project, result in zip(projects, results, strict=True):
        count, new = check_quality(project, result.fix["files"])
        row(project.name, count, *map(len, new), len(run_fix(project, again=True)[0]["edits"]))
        print(*(f"  {item}\n" for items in new for item in items), sep="", end="", file=sys.stderr)
        failures += len(new[0])

    share = statistics.median(result.share for result in results if result.share is not None)
    files = [sum(r.files[name] or 0 for r in results) for name in ("fix", "flake8-lazy")]
    seconds = next((result.seconds for result in results if result.name == "cookiecutter"), 0)
    print(
        f"\nThe median share is {share:.0%}, against a target of {LEAST_SHARE:.0%}. fix changed "
        f"{files[0]} files and flake8-lazy {files[1]}: {files[0] / files[1]:.0%}, against "
        f"{MOST_FILES:.0%}. {failures} tests newly fail."
    )
    is_small = files[0] <= files[1] * MOST_FILES
    return 0 if share >= LEAST_SHARE and is_small and seconds < MOST_SECONDS and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
