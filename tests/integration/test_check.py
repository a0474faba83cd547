import json
from pathlib import Path

import pytest

from support.installs import ROOT, importtrace
from support.scripted import Script, by_name

BASELINE = ROOT / "tests" / "fixtures" / "format-1.baseline"
HEADER = "# importtrace baseline, format 1\n"


@pytest.fixture(autouse=True)
def trace(tmp_path, monkeypatch):
    """Five modules in 100 ms."""
    monkeypatch.chdir(tmp_path)
    script = Script(preloaded=["sys"], python="3.12.4")
    with script.loading("app", 1, 10):
        script.load("app.models", 2, 10)
        with script.loading("libheavy", 3, 50):
            script.load("libheavy.core", 9, 25)
        script.leaf("module", "optional", result="not_found")
    script.load("libheavyweight", 2, 5)
    script.save("t.json")


def check(*options, trace="t.json"):
    result = importtrace("check", trace, *options, "--json")
    answer = json.loads(result.stdout)
    assert result.returncode == (0 if answer["passed"] else 1)
    return answer


def culprits(*options):
    return [name for rule in check(*options)["rules"] for name in by_name(rule["modules"])]


def text(*options, trace="t.json"):
    return " ".join(importtrace("check", trace, *options).stdout.split())


def refusal(*options):
    result = importtrace("check", "t.json", *options)
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--forbid libheavy", ["libheavy", "libheavy.core"]),
        ("--forbid libheavy.*", ["libheavy.core"]),
        ("--forbid lib?????", ["libheavy", "libheavy.core"]),
        ("--forbid lib* --allow libheavy", ["libheavyweight"]),
        ("--forbid app.models,sys --forbid numpy", ["app.models", "sys"]),
        ("--forbid café --forbid lib --forbid core --forbid optional", []),
    ],
)
def test_forbid(options, names):
    assert culprits(*options.split()) == names
    assert check(*options.split())["passed"] == (not names)


def test_each_failure_has_its_chain():
    chain = "main.py:1 import app app.py:3 import libheavy"
    for rule in ("--forbid=libheavy", f"--baseline={BASELINE}", "--max-modules=4", "--max-ms=99"):
        assert f"libheavy, libheavy.core 75.0 ms {chain}" in text(rule)
    assert "sys: loaded before tracing began" in text("--forbid", "sys")


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("libhaevy", "Nothing imports 'libhaevy', but 'libheavy' loads."),
        ("scikit-learn", "is taken to mean sklearn"),
        ("optional", "would load wherever it is installed"),
    ],
)
def test_a_pass_that_may_mislead_has_a_note(name, note):
    assert note in text("--forbid", name)


def test_limits_are_inclusive():
    assert check("--max-modules", 5, "--max-ms", 100)["passed"]
    assert not check("--max-modules", 4)["passed"]
    assert not check("--max-ms", 99.999)["passed"]


def test_a_budget_takes_the_median_and_knows_the_noise():
    for number, ms in enumerate([900, 95, 100, 105, 90], 1):
        script = Script()
        script.load("app", 1, ms)
        script.save(f"runs/run-{number}/t.json")
    rules = [check("--max-ms", ms, trace="runs")["rules"][0] for ms in (50, 98, 102, 150)]
    assert [(rule["passed"], rule["verdict"]) for rule in rules] == [
        (False, "slower"),
        (False, "noise"),
        (True, "noise"),
        (True, "faster"),
    ]
    assert "2.0 ms over, but within the noise" in text("--max-ms", 98, trace="runs")


def test_format_1_is_written_and_read():
    script = Script(preloaded=["sys"], python="3.12.4")
    for name in ("café #%", "app.models", "app"):
        script.load(name, 1, 1)
    script.leaf("module", "optional", result="not_found")
    script.save("old.json")
    assert importtrace("check", "old.json", "--write-baseline", "b").returncode == 0
    assert Path("b").read_text() == BASELINE.read_text()
    assert check("--baseline", BASELINE, trace="old.json")["passed"]

    newcomers = ["libheavy", "libheavy.core", "libheavyweight"]
    assert culprits("--baseline", BASELINE) == culprits("--baseline", "old.json") == newcomers
    assert culprits("--baseline", BASELINE, "--allow", "libheavy") == ["libheavyweight"]
    assert "no longer load: 1." in text("--baseline", BASELINE)
    assert check("--baseline", "b", "--write-baseline", "b")["passed"]


def test_a_baseline_as_people_save_it():
    lines = ["", HEADER.strip() + ", Python 3.13", "  app\t", "", "app.models # ours", "libheavy"]
    Path("b").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert culprits("--baseline", "b") == ["libheavy.core", "libheavyweight"]
    assert "baseline is of Python 3.13 and the trace of 3.12" in text("--baseline", "b")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("app\n", "nor is it a baseline"),
        (HEADER.replace("1", "2"), "has format 2, newer"),
        (HEADER + "app\n<<<<<<< HEAD\n", "b: line 3: there is a merge conflict"),
        (HEADER + "app sys\n", "b: line 2: there is more than one name"),
        (HEADER + "\033[32mapp\n", "b: line 2: the name holds a control character"),
        (HEADER + "a" * 5_000_000, "longer than 4 MiB"),
    ],
    ids=range(6),
)
def test_a_bad_baseline(content, message):
    Path("b").write_text(content)
    assert message in refusal("--baseline", "b")


def test_a_rules_file():
    Path("ci").mkdir()
    Path("ci/the baseline").write_text(HEADER + "app\napp.models\n")
    lines = [
        "# Rules",
        'forbid = ["libheavy", "numpy"]  # slow',
        "",
        "\t--allow\N{NO-BREAK SPACE}libheavy.core libheavyweight",
        'baseline "the baseline"',
        "MAX_MODULES: 4",
        "max-ms 50 ms ",
    ]
    Path("ci/rules").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    rules = check("--rules", "ci/rules", "--max-ms", 200, "--forbid", "app.models")["rules"]
    assert [(r["rule"], r["value"], r["passed"], *by_name(r["modules"])) for r in rules] == [
        ("forbid", "libheavy", False, "libheavy"),
        ("forbid", "numpy", True),
        ("forbid", "app.models", False, "app.models"),
        ("baseline", "ci/the baseline", False, "libheavy"),
        ("max-modules", "4", False),
        ("max-ms", "200", True),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\nfrobid x", "r: line 2: unknown rule 'frobid'; did you mean forbid?"),
        (b"forbid # nothing", "line 1: forbid takes the name of a module"),
        (b"forbid app/models.py", "names of modules"),
        ("forbid \u201cpandas\u201d".encode(), "names of modules"),
        (b"max-ms 1,500", "a number of milliseconds"),
        (b"max-ms 2 s", "a number of milliseconds"),
        (b"max-modules 1.200", "a whole number"),
        (b"allow-incomplete no", "takes no value"),
        (b"# Only a comment", "there is nothing to check"),
        ("forbid x".encode("utf-16"), "save it as UTF-8"),
        (b"#\n" * 600_000, "larger than 1 MiB"),
        (("x" + "é" * 100).encode(), "unknown rule 'x" + "é" * 79 + "';"),
        (("max-ms x" + "é" * 100).encode(), "not 'x" + "é" * 79 + "'"),
    ],
    ids=range(13),
)
def test_bad_rules(content, message):
    Path("r").write_bytes(content)
    assert message in refusal("--rules", "r")


def test_bad_options():
    assert "there is nothing to check" in refusal()
    assert "--forbid takes the name of a module" in refusal("--forbid", "")
    assert "--max-ms takes a number" in refusal("--max-ms", "nan")
    assert "--write-baseline creates one" in refusal("--baseline", "missing")
    assert "it exists and is not a baseline" in refusal("--write-baseline", "t.json")


@pytest.mark.parametrize(
    ("source", "options", "reason"),
    [
        ("1 / 0", [], "the program died of ZeroDivisionError"),
        ("import os; os.kill(os.getpid(), 9)", [], "the trace ends while importing first"),
        ("import argparse, json", ["-X", "importtrace_max_mb=0.02"], "stopped at the size limit"),
    ],
)
def test_a_trace_that_may_lack_imports_does_not_pass(python, source, options, reason):
    Path("first.py").write_text(source)
    python.record("cut.json", *options, "-c", "import first, colorsys")
    failed = check("--forbid", "colorsys", trace="cut.json")["rules"][0]
    assert (failed["rule"], failed["passed"]) == ("complete", False)
    assert reason in failed["message"]
    assert check("--forbid", "colorsys", "--allow-incomplete", trace="cut.json")["passed"]
    assert importtrace("check", "cut.json", "--write-baseline", "b").returncode == 2
    assert not Path("b").exists()
