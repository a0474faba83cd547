"""Checks `importtrace savings` against reality: remove a statement, run again, and compare.

    build/venv/bin/python tests/bench/savings_accuracy.py

For each program it goes through the statements with the most cumulative time, which are the ones
that -X importtime points at, and keeps the first few that the program can start without. What
really vanishes is read from sys.modules in untraced runs. Edits go to a tree of symbolic links,
never to the installed files. Prints a Markdown table, and fails below the target.
"""

import ast
import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TARGET = 0.97
LEAST_STATEMENTS = 20
MOST_TRIED = 40
TIMED_RUNS = 5
COMMAND = Path(sys.executable).with_name("importtrace")

LIBRARIES = ["numpy", "requests", "pandas", "boto3", "flask", "sqlalchemy"]
DJANGO = """\
import django
from django.conf import settings
apps = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
settings.configure(INSTALLED_APPS=["django.contrib." + app for app in apps])
django.setup()
"""
# Each program's source, and how many of its statements to check.
PROGRAMS = {
    "all six": ("".join(f"import {name}\n" for name in LIBRARIES), 6),
    **{name: (f"import {name}\n", 4) for name in LIBRARIES},
    "Django": (DJANGO, 4),
}

# Aliases such as requests.packages.urllib3 are entries of sys.modules, but not modules.
LIST_MODULES = """
import sys
for key, module in list(sys.modules.items()):
    if getattr(getattr(module, "__dict__", {}).get("__spec__"), "name", None) == key:
        print(key)
"""


@dataclass
class Result:
    program: str
    site: str
    source: str
    importtime_ms: float
    importtime_modules: int
    saved_ms: float
    predicted: set[str]
    vanished: set[str]

    @property
    def overlap(self) -> float:
        either = self.predicted | self.vanished
        return len(self.predicted & self.vanished) / len(either) if either else 1.0


class Program:
    def __init__(self, folder: Path, source: str) -> None:
        self.folder = folder
        self.script = folder / "main.py"
        self.script.write_text(source + LIST_MODULES)
        self.traces = Path(tempfile.mkdtemp(dir=folder))
        self.modules = set(self.run().stdout.split())
        self.logs = []
        for number in range(1, TIMED_RUNS + 1):
            self.run("-X", f"importtrace={self.traces}/run-{number}/")
            self.logs.append(self.run("-X", "importtime").stderr)

    def run(self, *options: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, "-B", *options, self.script],
            env={**os.environ, "PYTHONPATH": str(self.folder / "site-packages")},
            capture_output=True,
            text=True,
            check=check,
        )

    def ask(self, *arguments: str) -> Any:
        return json.loads(subprocess.check_output([COMMAND, *arguments, self.traces, "--json"]))

    def importtime(self, statement: dict[str, Any], names: list[str]) -> tuple[float, int]:
        """The cumulative milliseconds and modules that the logs put under the statement."""
        wanted = [statement["module"], *(f"{statement['module']}.{name}" for name in names)]
        loaded_here = {name for name in wanted if self.is_loaded_by(name, statement)}
        figures = [cumulative(log, loaded_here) for log in self.logs]
        return statistics.median(time for time, _ in figures), figures[0][1]

    def is_loaded_by(self, name: str, statement: dict[str, Any]) -> bool:
        chain = self.ask("why", name)["chain"] if name in self.modules else []
        return bool(chain) and all(chain[-1][key] == statement[key] for key in ("file", "line"))


def cumulative(log: str, names: set[str]) -> tuple[float, int]:
    """A log lists each module after the ones nested in it, so read it backwards."""
    time, modules, depth = 0, 0, None
    for line in reversed(log.splitlines()[1:]):
        _, total, indented = line.split("|")
        indent = len(indented) - len(indented.lstrip())
        if depth is None or indent <= depth:
            depth = indent if indented.strip() in names else None
            time += 0 if depth is None else int(total)
        modules += depth is not None
    return time / 1000, modules


@contextmanager
def statement_removed(file: Path, line: int) -> Iterator[list[str]]:
    """Puts `pass` in its place, and yields the names that it imported."""
    source = file.read_text(encoding="utf-8")
    node = next(
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Import | ast.ImportFrom) and node.lineno == line
    )
    lines = source.split("\n")
    lines[line - 1 : node.end_lineno] = [lines[line - 1][: node.col_offset] + "pass"]
    kept = file.rename(file.with_suffix(".kept"))
    try:
        file.write_text("\n".join(lines), encoding="utf-8")
        yield [alias.name for alias in node.names]
    finally:
        kept.replace(file)


def candidates(program: Program, own: bool) -> list[dict[str, Any]]:
    savings = sorted(program.ask("savings")["savings"], key=lambda item: -item["cumulative_us"])
    return [
        statement
        for statement, *others in (saving["statements"] for saving in savings)
        if not others
        and statement["owner"] == ("user" if own else "installed")
        and statement["file"].startswith(str(program.folder))
        and statement["file"].endswith(".py")
        and statement["source"].startswith(("import ", "from "))
    ][:MOST_TRIED]


def check_program(folder: Path, name: str, source: str, wanted: int) -> Iterator[Result]:
    program = Program(folder, source)
    for statement in candidates(program, own=name == "all six"):
        file, line = Path(statement["file"]), statement["line"]
        site = f"{str(file.relative_to(folder)).removeprefix('site-packages/')}:{line}"
        with statement_removed(file, line) as names:
            after = program.run(check=False)
        if after.returncode != 0:
            print(f"{name} cannot start without {site}", file=sys.stderr)
            continue
        prediction = program.ask("savings", "--without", f"{file}:{line}")
        yield Result(
            name,
            site,
            statement["source"],
            *program.importtime(statement, names),
            prediction["saved_us"] / 1000,
            set(prediction["modules"]),
            program.modules - set(after.stdout.split()),
        )
        wanted -= 1
        if not wanted:
            return


def print_row(result: Result) -> None:
    print(
        f"| {result.program} | `{result.site}` | `{result.source}` "
        f"| {result.importtime_ms:.1f} ms, {result.importtime_modules} "
        f"| {result.saved_ms:.1f} ms, {len(result.predicted)} "
        f"| {len(result.vanished)} | {result.overlap:.1%} |",
        flush=True,
    )
    if result.overlap < 1:
        print("  stayed:", *sorted(result.predicted - result.vanished), file=sys.stderr)
        print("  also went:", *sorted(result.vanished - result.predicted), file=sys.stderr)


def main() -> int:
    print("| program | where | statement | `-X importtime` | `savings` | vanished | overlap |")
    print("| --- | --- | --- | --: | --: | --: | --: |")
    results = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        installed = sysconfig.get_path("purelib")
        shutil.copytree(installed, folder / "site-packages", copy_function=os.symlink)
        for name, (source, wanted) in PROGRAMS.items():
            for result in check_program(folder, name, source, wanted):
                print_row(result)
                results.append(result)
    both = sum(len(result.predicted & result.vanished) for result in results)
    either = sum(len(result.predicted | result.vanished) for result in results)
    exact = sum(result.overlap == 1 for result in results)
    print(
        f"\n{len(results)} statements, {exact} exact. {both} of {either} modules are in both sets: "
        f"{both / either:.1%}, against a target of {TARGET:.0%}."
    )
    return 0 if len(results) >= LEAST_STATEMENTS and both / either >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
