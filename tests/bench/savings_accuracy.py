"""Checks `importtrace savings` against reality: remove a statement, run again, and compare.

    make bench BENCH=savings_accuracy

For each program it goes through the statements with the most cumulative time, which are the ones
that -X importtime points at, and tests those that the program can start without. `savings` has no
say in the choice. What really vanishes is read from sys.modules in untraced runs. Edits go to a
tree of symbolic links, never to the installed files. Prints a Markdown table, and fails below the
target.
"""

import ast
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.traces import Span, read_all

TARGET = 0.97
LEAST_STATEMENTS = 20
TIMED_RUNS = 5
COMMAND = Path(sys.executable).with_name("importtrace")

OWN = "all six"  # the program whose own lines are removed, rather than its libraries' lines
LIBRARIES = ["numpy", "requests", "pandas", "boto3", "flask", "sqlalchemy"]
DJANGO = """\
import django
from django.conf import settings
apps = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
settings.configure(INSTALLED_APPS=["django.contrib." + app for app in apps])
django.setup()
"""
# Each program's source, and how many rows it gets.
PROGRAMS = {
    OWN: ("".join(f"import {name}\n" for name in LIBRARIES), 6),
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
        self.traces = [Path(tempfile.mkdtemp(dir=folder)) for _ in range(TIMED_RUNS)]
        self.modules = set(self.run().stdout.split())
        self.logs = []
        for trace in self.traces:
            self.run("-X", f"importtrace={trace}")
            self.logs.append(self.run("-X", "importtime").stderr)

    def run(self, *options: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, "-B", *options, self.script],
            env={**os.environ, "PYTHONPATH": str(self.folder / "site-packages")},
            capture_output=True,
            text=True,
            check=check,
        )

    def statements(self, below: Path) -> list[Span]:
        """Those at module level that loaded something, the longest first."""
        found = [
            span
            for span in read_all(self.traces[0])[0].find("import", via="statement", result="loaded")
            if Path(span["file"]).is_relative_to(below)
            and span["file"].endswith(".py")
            and not span["function"]
        ]
        return sorted(found, key=lambda span: span.start - span.end)

    def predict(self, statement: Span) -> Any:
        command = [COMMAND, "savings", "--json", "--without={file}:{line}".format(**statement.args)]
        answers = [json.loads(subprocess.check_output([*command, path])) for path in self.traces]
        return min(answers, key=lambda answer: answer["saved_us"])

    def importtime(self, statement: Span) -> tuple[float, int]:
        names = {child.name for child in statement.children if child.cat == "module"}
        return min(cumulative(log, names) for log in self.logs)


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
def statement_removed(file: Path, line: int) -> Iterator[None]:
    """Puts `pass` in its place."""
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
        yield
    finally:
        kept.replace(file)


def check_program(folder: Path, name: str, source: str, tried: set[str]) -> Iterator[Result]:
    program = Program(folder, source)
    for statement in program.statements(
        program.script if name == OWN else folder / "site-packages"
    ):
        file, line = Path(statement["file"]), statement["line"]
        site = f"{str(file.relative_to(folder)).removeprefix('site-packages/')}:{line}"
        if site in tried:
            continue
        tried.add(site)
        with statement_removed(file, line):
            after = program.run(check=False)
        if after.returncode != 0:
            continue
        prediction = program.predict(statement)
        yield Result(
            name,
            site,
            prediction["statements"][0]["source"],
            *program.importtime(statement),
            prediction["saved_us"] / 1000,
            set(prediction["modules"]),
            program.modules - set(after.stdout.split()),
        )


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
    results, tried, idle = [], set(), 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        installed = sysconfig.get_path("purelib")
        shutil.copytree(installed, folder / "site-packages", copy_function=os.symlink)
        for name, (source, rows) in PROGRAMS.items():
            for result in check_program(folder, name, source, tried):
                if name != OWN and not result.predicted | result.vanished:
                    idle += 1
                    continue
                print_row(result)
                results.append(result)
                if not (rows := rows - 1):
                    break
    both = sum(len(result.predicted & result.vanished) for result in results)
    either = sum(len(result.predicted | result.vanished) for result in results)
    exact = sum(result.overlap == 1 for result in results)
    print(
        f"\n{len(results)} statements, {exact} exact. {both} of {either} modules are in both sets: "
        f"{both / either:.1%}, against a target of {TARGET:.0%}. The worst row has "
        f"{min(result.overlap for result in results):.1%}. For {idle} more, not listed, no module "
        f"was predicted to vanish and none did. The programs cannot start without the other "
        f"{len(tried) - len(results) - idle} that were tried."
    )
    return 0 if len(results) >= LEAST_STATEMENTS and both / either >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
