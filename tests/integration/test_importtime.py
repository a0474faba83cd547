import json
import re

import pytest

from support.installs import importtrace, write_files
from support.scripted import ask, by_name, show

HEADER = "import time: self [us] | cumulative | imported package"
LINES = [
    HEADER,
    "import time:       100 |        100 |     leaf",
    "import time:       200 |        300 |   pkg.left",
    "import time:      4000 |       4000 |   pkg.right",
    "import time:        50 |       4350 | pkg",
    "import time:         7 |          7 | last",
]
TIMES = {
    "leaf": (100, 100),
    "pkg.left": (200, 300),
    "pkg.right": (4000, 4000),
    "pkg": (50, 4350),
    "last": (7, 7),
}


@pytest.fixture
def log(tmp_path):
    def save(lines, ending="\n"):
        (tmp_path / "log").write_bytes("".join(line + ending for line in lines).encode())
        return tmp_path / "log"

    return save


def read(path):
    report = ask("report", path)
    times = {m["name"]: (m["self_us"], m["total_us"]) for m in report["modules"]}
    return times, " ".join(report["notes"])


@pytest.mark.parametrize(
    ("lines", "ending"),
    [
        (LINES, "\n"),
        (LINES, "  \r\n\r\n"),
        (LINES, "\r"),
        (["\ufeff" + LINES[1], *LINES[2:]], "\n"),
        (LINES, '\n{"level": "info"} \0 | other | output\n'),
        ([f"[12:00:01] web | \033[31m{line}\033[0m" for line in LINES], "\n"),
        ([json.dumps({"log": line + "\n", "stream": "stderr"}) for line in LINES], "\n"),
        ([line.replace("  ", " \xa0") for line in LINES], "\n"),
        (["\n".join(LINES)], ""),
    ],
    ids=["clean", "crlf", "cr", "bom", "mixed", "prefixed", "docker", "pasted", "unended"],
)
def test_logs_as_people_have_them(log, lines, ending):
    assert read(log(lines, ending)) == (TIMES, read(log(LINES))[1])


def test_cut_short(log):
    times, notes = read(log([*LINES[:4], "import time:        50 |     "]))
    assert times == {name: TIMES[name] for name in ("leaf", "pkg.left", "pkg.right")}
    assert "as in a log that is cut short: 2." in notes
    assert "Damaged lines left out: 1." in notes


def test_the_time_on_a_damaged_line_counts_for_nothing(log):
    times, notes = read(log([*LINES, f"import time: {'2' * 30} | 1 | huge"]))
    assert times == TIMES and "Damaged lines left out: 1." in notes


def test_missing_lines_do_not_become_self_time(log):
    times, notes = read(log(LINES[3:]))
    assert times["pkg"] == (50, 4050)
    assert "does not match the lines under them" in notes


def test_negative_times(log):
    times, notes = read(log([LINES[3], "import time:      -900 |       3100 | pkg"]))
    assert times["pkg"] == (0, 4000)
    assert "Negative times, which threads cause, counted as zero: 1." in notes


def test_several_processes(log):
    assert read(log(LINES * 2))[0]["pkg"] == (50, 4350)
    assert "the median of 2 like processes" in show("report", log(LINES * 2))


def test_every_command_says_what_a_log_cannot_tell(log):
    path = log(LINES)
    commands = ["report"], ["why", "leaf"], ["savings"], ["doctor"], ["diff", path]
    for command in (*commands, ["check", "--allow-incomplete", "--max-ms", 9]):
        assert "log has no files, lines, phases or outcomes" in show(*command, path)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([HEADER], "this -X importtime log lists no imports"),
        (["the import time: too long"], "not a trace"),
        ([HEADER, "x" * 5_000_000], "line 2: the line is longer than 4 MiB"),
        ([f"import time: {10**13} | 1 | a"] * 4, "line 4: the times add up to more than a year"),
    ],
    ids=range(4),
)
def test_refusals(log, lines, message):
    result = importtrace("report", log(lines))
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_real_log_through_a_pipe(each_python):
    text = each_python.run("-X", "importtime", "-c", "import json, csv").stderr
    rows = re.findall(r"(\d+) \| +(\d+) \| +(\S+)", text)
    result = importtrace("report", "-", "--json", stdin=None, input=text)
    modules = by_name(json.loads(result.stdout)["modules"])
    assert {"json", "csv"} < set(modules) == {name for _, _, name in rows}
    for self_us, cumulative_us, name in rows:
        assert modules[name]["total_us"] == pytest.approx(int(cumulative_us), abs=10)
        assert modules[name]["self_us"] == pytest.approx(int(self_us), abs=20)


@pytest.mark.versions(oldest=14)
def test_cached_imports_find_their_importers(each_python, tmp_path, log):
    shared = "a_name_too_long_to_show_its_depth"
    files = {"first": shared, "second": "inner", "inner": f"{shared}, s", "s": "sys", shared: "s"}
    write_files(tmp_path, {f"{name}.py": f"import {targets}" for name, targets in files.items()})
    program = f"import first, second, {shared}"
    path = log([each_python.run("-X", "importtime=2", "-c", program, cwd=tmp_path).stderr])
    for name, importers in {shared: {"first", "inner", None}, "s": {shared, "inner"}}.items():
        assert {edge["during"] for edge in ask("why", name, path)["importers"]} == importers
    first = by_name(ask("report", path)["modules"])["first"]
    assert first["retained_us"] == first["self_us"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_log_that_powershell_redirected(tmp_path, log, encoding):
    noise = ["At line:1 char:1", "+ python -X importtime app.py 2> log", "    + CategoryInfo : é€"]
    text = "\r\n".join([f"\ufeffpython : {HEADER}", *noise, *LINES[1:]])
    (tmp_path / "wide").write_bytes(text.encode(encoding))
    assert read(tmp_path / "wide") == read(log(LINES))


@pytest.mark.parametrize("width", [24, 32, 38])
def test_log_that_a_console_wrapped(log, width):
    lines = [part for line in LINES for part in (line[:width], line[width:])]
    result = importtrace("report", log(lines))
    assert result.returncode == 2 and "are wrapped" in result.stderr and "cmd /c" in result.stderr


def test_line_that_encloses_its_namesake_is_one_load(python, tmp_path, log):
    write_files(tmp_path, {"kit/__init__.py": "import kit.saw", "kit/saw.py": ""})
    text = python.run("-X", "importtime", "-c", "import kit.saw", cwd=tmp_path).stderr
    assert text.count(" kit.saw") == 2
    assert "2 times" not in show("report", log([text]), "--show", "modules", "-n", 200)


THREAD = "import threading\nthreading.Thread(target=lambda: 1 / 0).start()"
CAUGHT = "import traceback\ntry:\n    1 / 0\nexcept Exception:\n    traceback.print_exc()\n"
ENDINGS = {
    "import absent": "ModuleNotFoundError",
    "try:\n    {}[1]\nexcept KeyError:\n    raise OSError('one\\ntwo')": "OSError",
    "import json\njson.loads('')": "JSONDecodeError",
    "import atexit\natexit.register(__import__, 'colorsys')\n1 / 0": "ZeroDivisionError",
    "try:\n    1 / 0\nexcept Exception as e:\n    raise ExceptionGroup('', [e]) from None": (
        "ExceptionGroup"
    ),
    THREAD: None,
    CAUGHT + "import asyncio": None,
}


@pytest.mark.parametrize("main", ENDINGS)
def test_a_log_that_ends_in_a_traceback_is_a_crash(python, log, tmp_path, main):
    write_files(tmp_path, {"main.py": main})
    lines = python.run("-X", "importtime", "main.py", cwd=tmp_path).stderr.splitlines()
    error = ENDINGS[main]
    if lines[-1].startswith("NameError"):  # before 3.11
        error = "NameError"
    for form in ("{}", "12:00:01 web | {}", "\033[35m{}\033[0m"):
        shown = [line if "import time:" in line else form.format(line) for line in lines]
        alerts = ask("report", log(shown))["evidence"]["alerts"]
        expected = [f"Incomplete: the program died of {error}."] if error else []
        assert [alert["headline"] for alert in alerts] == expected


def test_a_log_gives_away_no_message_but_one_about_an_import(log):
    frames = ["Traceback (most recent call last):", '  File "app.py", line 3, in <module>']
    assert "app.py:3: No module named 'db'" in show(
        "report", log([*LINES, *frames, "ModuleNotFoundError: No module named 'db'"])
    )
    text = show("report", log([*LINES, *frames, "KeyError: 'hunter2hunter2'"]))
    assert "died of KeyError" in text
    assert "hunter2" not in text


def test_doctor_claims_no_checks_on_the_crash_in_a_log(log):
    frames = ["Traceback (most recent call last):", '  File "app.py", line 3, in <module>']
    [finding] = ask("doctor", log([*LINES, *frames, "KeyError: 1"]))["findings"]
    assert finding["message"] == "The log ends in a traceback: KeyError"
    assert finding["evidence"] == []
