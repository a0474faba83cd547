"""Times the commands: in every format on two real programs, and then on ever larger traces.

    make bench BENCH=commands

Each round calls every command once, so that a drift in the machine's speed touches them all alike.
The figures are medians, except for `fix`, which runs once.

A larger trace is one process that imports renamed copies of everything that pandas loads, so its
modules, statements and strings all grow with its events. One row is many processes that each import
pandas, and one is a generated project, whose source is parsed. CPU time includes that of the
Python which parses. Memory is measured by GNU time. Prints Markdown tables.
"""

import json
import math
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import commands_programs as real

from support.rows import Unpacker, unpack

COMMAND = Path(sys.executable).with_name("importtrace")
COMMANDS = [["report"], ["savings"], ["view", "-o", os.devnull], ["why", "json"], ["doctor"]]
ADVISING = 3  # the first commands, which have targets
PACKAGES, MODULES_IN_EACH = 400, 49
MILLION = 1_000_000
COPY = "@copy@"  # stands for the prefix of each copy's names
MOST_GROWTH = 13  # for 10 times the events: linear, but for the processor's caches
# The columns of each kind of row that hold a text, by their keys. The first column is number 3.
ROW_TEXTS = {
    0: "",
    1: "module importer file - via",
    2: "written importer file - via - package source module",
    3: "name role module entry",
    4: "name module loader",
    5: "name path",
    6: "module",
    7: "written - - package source module",
    8: "name folder rest",
}

Event = dict[str, Any]


class Usage(NamedTuple):
    ms: float
    mb: float
    elapsed_ms: float


class Marker:
    """Puts COPY before each module name and file name that a copy must not share."""

    def __init__(self, shared: set[str]) -> None:
        self.shared, self.unpacker = shared, Unpacker()
        self.numbers: dict[str, int] = {}

    def value(self, key: str, value: Any) -> Any:
        if key == "references":
            return [self.value("module", name) for name in value]
        if not value or not isinstance(value, str):
            return value
        if key in ("module", "importer", "during", "package"):
            return value if value.partition(".")[0] in self.shared else COPY + value
        folder, slash, name = value.rpartition("/")
        is_file = key == "rest" or (folder and key in ("file", "origin", "path"))
        return f"{folder}{slash}{COPY}{name}" if is_file else value

    def args(self, args: Event) -> Event:
        return {key: self.value(key, value) for key, value in args.items()}

    def row(self, row: list[Any]) -> list[Any]:
        row = [self.args(item) if isinstance(item, dict) else item for item in row]
        for column, key in enumerate(ROW_TEXTS[row[0]].split(), 3):
            if key == "-" or not row[column]:
                continue
            text = self.value(key, self.unpacker.text(0, row[column]))
            is_new = text not in self.numbers
            number = self.numbers.setdefault(text, len(self.numbers) + 1)
            row[column] = [number, text] if is_new else number
        return row

    def event(self, event: Event) -> Event:
        if event["name"] == "importtrace_rows":
            return {**event, "args": {"rows": list(map(self.row, event["args"]["rows"]))}}
        if event["ph"] == "M":
            return event
        key = "module" if event["cat"] in ("import", "module", "repeat") else "name"
        return {**event, "name": self.value(key, event["name"]), "args": self.args(event["args"])}


def line_of(event: Event) -> str:
    """The event as the recorder lays it out, with a slot for its time."""
    slots = {key: f"@{key}@" for key in ("ts", "dur") if key in event}
    text = json.dumps(event | slots, separators=(",", ":"))
    text = text.replace('"@dur@"', f"{event.get('dur', 0):.3f}")
    return text.replace("%", "%%").replace('"@ts@"', "%.3f") + "\n"


def write_copies(events: list[Event], copies: int, path: Path) -> int:
    """Returns the number of events written, counting those in rows."""
    header, *middle, ending = events
    shared = {name.partition(".")[0] for name in header["args"]["preloaded"]} | {"__main__"}
    marker = Marker(shared)
    lines = [(line_of(marker.event(event)), event["ts"]) for event in middle]
    period = ending["ts"] - header["ts"]
    with path.open("w", encoding="utf-8") as file:
        file.write("[" + line_of(header) % header["ts"])
        for copy in range(copies):
            text = "".join("," + line % (start + copy * period) for line, start in lines)
            file.write(text.replace(COPY, f"copy{copy}_" if copy else ""))
        file.write("," + line_of(ending) % (header["ts"] + copies * period) + "]\n")
    return 2 + copies * (len(unpack(events)) - 2)


def write_project(folder: Path) -> None:
    """A script that imports each package of `app`, whose modules import an earlier package's."""
    names = [f"m{number}" for number in range(MODULES_IN_EACH)]
    for number in range(PACKAGES):
        package = folder / "app" / f"p{number}"
        package.mkdir(parents=True)
        (package / "__init__.py").write_text("".join(f"from . import {name}\n" for name in names))
        for name in names:
            earlier = f"from app.p{number // 2} import {name}\n" if number else ""
            (package / f"{name}.py").write_text(f"import json\n{earlier}def f(): return json\n")
    (folder / "app" / "__init__.py").touch()
    imports = (f"import app.p{number}\n" for number in range(PACKAGES))
    functions = (f"def f{number}(): return app.p{number}.m0.f()\n" for number in range(PACKAGES))
    (folder / "main.py").write_text("".join([*imports, *functions]))


def record(trace: Path, *arguments: str) -> list[Event]:
    subprocess.run([sys.executable, "-B", "-X", f"importtrace={trace}", *arguments], check=True)
    events: list[Event] = json.loads(trace.read_bytes())
    return events


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_once(command: list[Any], **options: Any) -> Usage:
    with tempfile.NamedTemporaryFile("r") as report:
        cpu, clock = children_seconds(), time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", "-o", report.name, *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            **options,
        )
        cpu, clock = children_seconds() - cpu, time.perf_counter() - clock
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr.decode()}")
        return Usage(cpu * 1000, int(report.read()) / 1024, clock * 1000)


def median(usages: list[Usage]) -> Usage:
    return Usage(*map(statistics.median, zip(*usages, strict=True)))


def measure(command: list[str], trace: Path, runs: int) -> Usage:
    return median([measure_once([COMMAND, *command, trace]) for _ in range(runs)])


def measure_program(program: real.Program) -> dict[str, Usage]:
    project, environment = real.install(program)

    def once(line: str) -> Usage:
        return measure_once(real.words(line, program), cwd=project, env=environment)

    lines = real.RECORDING | {
        f"`{line.format(library='LIBRARY')}`": f"importtrace {line}" for line in real.READING
    }
    rounds = []
    for _ in range(program.runs):
        for trace in project.glob("*.json"):
            trace.unlink()
        rounds.append({label: once(line) for label, line in lines.items()})
    events = unpack(json.loads((project / "trace.json").read_bytes()))
    loads = sum(event.get("cat") == "module" and event["ph"] != "E" for event in events)
    print(f"{program.name} {program.version}: {loads:,} modules, {len(events):,} events")
    medians = {label: median([usages[label] for usages in rounds]) for label in lines}
    return medians | {"`fix`": once(real.FIX)}


def real_programs() -> None:
    columns = [measure_program(program) for program in real.PROGRAMS]
    headings = (f"{program.name}: elapsed | CPU | memory" for program in real.PROGRAMS)
    print(f"\n| command | {' | '.join(headings)} |")
    print("| --- |" + " --: |" * 3 * len(columns))
    for label in columns[0]:
        usages = [column[label] for column in columns]
        cells = (f"{u.elapsed_ms:,.0f} ms | {u.ms:,.0f} ms | {u.mb:.0f} MB" for u in usages)
        print(f"| {label} | {' | '.join(cells)} |")
    print(flush=True)


def measure_row(label: str, trace: Path, event_count: int, runs: int) -> list[Usage]:
    usages = [measure(command, trace, runs) for command in COMMANDS]
    cells = [label, f"{event_count:,}", *(f"{u.ms:,.0f} ms, {u.mb:.0f} MB" for u in usages)]
    print(f"| {' | '.join(cells)} |", flush=True)
    return usages


def print_verdict(what: str, figure: float, most: float) -> None:
    print(f"| {what} | {most:,g} | {figure:,.1f} | {'met' if figure <= most else 'missed'} |")


def write_children(pandas: Path, copies: int, folder: Path) -> None:
    folder.mkdir()
    for copy in range(copies):
        (folder / f"{copy}.json").symlink_to(pandas)


def larger_traces() -> None:
    names = " | ".join(f"`{command[0]}`" for command in COMMANDS)
    print(f"| trace | events | {names} |")
    print("| --- | --: |" + " --: |" * len(COMMANDS))
    with tempfile.TemporaryDirectory() as folder:
        pandas, larger, many = (Path(folder, name) for name in ("pandas", "larger", "many"))
        events = record(pandas, "-c", "import pandas")
        count = len(unpack(events))
        for_a_million = math.ceil(MILLION / (count - 2))
        once = measure_row("`import pandas`", pandas, count, runs=21)
        ten, million, hundred = (
            measure_row(f"{copies} times", larger, write_copies(events, copies, larger), runs=3)
            for copies in (10, for_a_million, 100)
        )
        write_children(pandas, for_a_million, many)
        million += measure_row(f"{for_a_million} processes", many, for_a_million * count, 3)
        write_project(Path(folder))
        count = len(unpack(record(larger, f"{folder}/main.py")))
        project = measure_row(f"{PACKAGES * (MODULES_IN_EACH + 1):,} modules", larger, count, 3)

    print("\n| worst command | target | measured | |\n| --- | --: | --: | --- |")
    for name, usages, most in [("pandas", once, 90), ("the project", project, 2000)]:
        slowest = max(usage.ms for usage in usages[:ADVISING])
        print_verdict(f"ms for `report`, `savings` or `view` on {name}", slowest, most)
    print_verdict("ms for `report` on a million events", million[0].ms, 800)
    print_verdict("MB for `report` on a million events", million[0].mb, 150)
    for field, name in enumerate(["time", "memory"]):
        growth = max(big[field] / small[field] for small, big in zip(ten, hundred, strict=True))
        print_verdict(f"growth in {name} from 10 to 100 times", growth, MOST_GROWTH)


if __name__ == "__main__":
    real_programs()
    larger_traces()
