"""The detail `modules` leaves out finder and loader steps, and changes no answer but theirs."""

import json

import pytest

from support.installs import importtrace, write_files
from support.traces import Trace

MODULES = ("-X", "importtrace_detail=modules")
PROGRAM = {
    "main.py": "import shop.cart, plugins.tax, importlib.util; importlib.util.find_spec('absent')",
    "shop/__init__.py": "try:\n    import absent\nexcept ImportError:\n    pass",
    "shop/cart.py": "from . import prices\nimport zlib, csv\nopen(__file__).close()",
    "shop/prices.py": "import csv, time\ntime.sleep(0.01)\nSIGN = '\\N{EURO SIGN}'",
    "plugins/tax.py": "import shop.prices",
}
COLD = {"PYTHONDONTWRITEBYTECODE": "1"}


def record_both(python, folder):
    write_files(folder, PROGRAM)
    for name, options in ("full.json", ()), ("modules.json", MODULES):
        result = python.record(folder / name, *options, "main.py", cwd=folder, env=COLD)
        assert (result.returncode, result.stderr) == (0, "")
    return folder / "full.json", folder / "modules.json"


@pytest.fixture(scope="module")
def both(python, tmp_path_factory):
    return record_both(python, tmp_path_factory.mktemp("detail"))


def timeless(value):
    """Without what differs between any two runs, and in an order that times do not decide."""
    if isinstance(value, list):
        return sorted(map(timeless, value), key=json.dumps)
    if not isinstance(value, dict):
        return value
    left_out = ("_us", "_kb", "pid", "evidence", "notes", "search", "entry", "trace")
    return {key: timeless(item) for key, item in value.items() if not key.endswith(left_out)}


def answer(*arguments):
    return json.loads(importtrace(*arguments, "--json").stdout)


def test_only_the_steps_are_left_out(each_python, tmp_path):
    full, modules = map(Trace, record_both(each_python, tmp_path))

    def events(trace, *without):
        return [
            (span.cat, span.name, timeless(span.args))
            for span in trace.spans
            if span.cat not in ("gc", "repeat", *without)
        ]

    assert (full.header["detail"], modules.header["detail"]) == ("full", "modules")
    assert events(modules) == events(full, "finder", "loader")
    assert modules.one("module", "plugins")["entry"] == str(tmp_path / "plugins")
    assert modules.one("module", "shop.cart")["compile_us"] > 0


@pytest.mark.parametrize(
    "question",
    [
        ("savings", "--without", "shop.prices"),
        ("why", "csv"),
        ("why", "plugins"),
        ("check", "--forbid", "zlib", "--max-modules", "3"),
    ],
    ids=" ".join,
)
def test_answers_are_the_same(both, question):
    full, modules = (timeless(answer(*question, trace)) for trace in both)
    assert full == modules


def test_savings_are_the_same(both):
    """Times decide whose source is read, and which groups and idle statements are listed."""

    def singles(trace):
        items = answer("savings", trace)["savings"]
        pairs = [[item["statements"], item["modules"]] for item in items]
        return timeless([pair for pair in pairs if len(pair[0]) == 1 and pair[1]])

    full, modules = map(singles, both)
    assert full == modules and len(full) > 3


def test_baseline_and_diff_find_no_change(both):
    written = [trace.with_suffix(".baseline") for trace in both]
    for trace, baseline in zip(both, written, strict=True):
        importtrace("check", trace, "--write-baseline", baseline)
    assert written[0].read_text() == written[1].read_text()
    assert "unicodedata" not in written[1].read_text()
    diff = answer("diff", *both)
    assert (diff["added"], diff["removed"]) == ([], [])


def test_what_is_missing_is_said(both):
    report = answer("report", both[1])
    assert report["evidence"]["processes"][0]["unwatched"] == ["steps"]
    assert any("finder and loader calls were not recorded" in note for note in report["notes"])
    assert {"unsplit", "compile"} <= set(report["phases_us"])
    assert not {"search", "read", "body"} & set(report["phases_us"])


def test_doctor_finds_a_shadow_and_says_what_it_cannot_see(python, tmp_path):
    python.trace(tmp_path, "import random", *MODULES, random="")
    doctor = answer("doctor", tmp_path / "trace.json")
    assert [finding["kind"] for finding in doctor["findings"]] == ["shadowed"]
    assert any("cannot see where a search looked" in note for note in doctor["notes"])


def test_every_switch_sets_it(python, tmp_path):
    python.record(tmp_path / "variable.json", "-c", "", env={"IMPORTTRACE_DETAIL": "modules"})
    run = ("run", "--detail", "modules", "-o", tmp_path / "run.json")
    importtrace(*run, "--", python.executable, "-c", "")
    script = """
import importtrace
with importtrace.trace("start.json", detail="modules"):
    import csv
with importtrace.trace("again.json"):
    import shlex
"""
    python.run("-c", script, cwd=tmp_path)
    for name in "variable", "run", "start":
        assert Trace(tmp_path / f"{name}.json").header["detail"] == "modules"
    assert not Trace(tmp_path / "start.json").find("finder")
    assert Trace(tmp_path / "again.json").find("finder", module="shlex")


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"IMPORTTRACE_DETAIL": "module"}, "must be `full` or `modules`"),
        ({"IMPORTTRACE_DETAIL": "modules", "IMPORTTRACE_LINES": "1"}, "must be `full`;"),
    ],
)
def test_bad_setting_warns_and_records_everything(python, tmp_path, env, cause):
    trace = python.trace(tmp_path, "import csv", env=env)
    assert cause in trace.stderr and trace.find("finder")


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["all"], "full or modules"), (["modules", "--lines"], "needs --detail full")],
)
def test_run_refuses_a_bad_detail(options, cause):
    result = importtrace("run", "--detail", *options, "--", "true")
    assert result.returncode == 2 and cause in result.stderr
