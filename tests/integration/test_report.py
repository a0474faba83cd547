"""`report`, on real traces: its figures, formats and failures."""

import json
import re
import shutil

import pytest

from support.installs import CASES, importtrace
from support.scripted import ask, by_name, record, show
from support.traces import Trace


@pytest.fixture(scope="module")
def pandas(python, tmp_path_factory):
    path = tmp_path_factory.mktemp("pandas") / "t.json"
    assert python.record(path, "-c", "import pandas").returncode == 0
    return path


def test_a_sleep_is_the_self_time_of_the_module_that_slept(python, tmp_path):
    files = {
        "main.py": "import outer\n",
        "outer.py": "import sleeper\n",
        "sleeper.py": """
            import time
            start = time.monotonic()
            time.sleep(0.1)
            open("slept", "w").write(str(time.monotonic() - start))
        """,
    }
    modules = by_name(ask("report", record(python, tmp_path, files))["modules"])
    outer, sleeper = modules["outer"], modules["sleeper"]
    slept_us = float((tmp_path / "slept").read_text()) * 1e6
    assert slept_us <= sleeper["self_us"] + sleeper["queued_us"]
    assert sleeper["self_us"] >= 90_000
    assert outer["self_us"] + sleeper["self_us"] <= outer["total_us"] + 0.002
    assert outer["retained_us"] >= sleeper["self_us"]
    assert sleeper["cpu_us"] < 50000


def test_the_figures_for_pandas_add_up(pandas):
    report, trace = ask("report", pandas), Trace(pandas)
    outermost = sum(span.end - span.start for span in trace.spans if not span.parent)
    assert report["total_us"] + report["queued_us"] == pytest.approx(outermost, abs=1)
    assert sum(report["phases_us"].values()) == pytest.approx(report["total_us"], abs=0.01)
    ran = {span.name for span in trace.find("module") if span["result"] != "not_found"}
    ran |= {span.name for span in trace.find("registered")}
    assert set(by_name(report["modules"])) == ran
    for module in report["modules"]:
        assert 0 <= module["self_us"] <= min(module["total_us"], module["retained_us"])
        assert min(module["cpu_us"], module["memory_kb"]) >= 0
    owners = {name: package["owner"] for name, package in by_name(report["packages"]).items()}
    assert (owners["numpy"], owners["json"]) == ("installed", "stdlib")
    assert "user" not in owners.values()


def test_the_summary_for_pandas_fits_a_screen(pandas):
    text = show("report", pandas)
    assert len(text.splitlines()) <= 45
    assert "Best imports to defer" in text
    assert re.search(r"optional imports? found nothing", text)
    assert not re.search("Failed imports|summed over|--show threads|sitecustomize", text)


def test_folded_stacks_add_up_to_the_total(pandas):
    folded = importtrace("report", pandas, "-f", "folded").stdout
    stacks = [line.rsplit(" ", 1) for line in folded.splitlines()]
    assert sum(int(weight) for _, weight in stacks) == int(ask("report", pandas)["total_us"])
    assert any(stack.startswith("pandas;numpy;") for stack, _ in stacks)


def test_lists_follow_sort_and_top(pandas):
    lines = show("report", pandas, "--show", "modules", "--sort", "retained", "-n3").splitlines()
    rows = lines[lines.index("Modules") + 2 :]
    assert rows[0].endswith(" pandas")
    assert re.fullmatch(r"and \d+ more", rows[3])


def test_the_tree_nests_and_has_a_threshold(python, tmp_path):
    files = {"main.py": "import outer\n", "outer.py": "pass\nimport inner\n", "inner.py": ""}
    trace = record(python, tmp_path, files)
    tree = importtrace("report", trace, "--format", "tree", "--min-ms", "0").stdout
    assert re.search(r"ms  outer +main.py:1\n.*ms    inner +outer.py:2\n", tree)
    empty = show("report", trace, "--format", "tree", "--min-ms", "1e6")
    assert "outer" not in empty
    assert "Not shown" in empty


def test_a_failure_is_shown_where_it_began(python, tmp_path):
    files = {
        "main.py": """
            for name in ("optional", "broken"):
                try:
                    __import__(name)
                except Exception:
                    pass
            import outer
        """,
        "broken.py": "1 / 0\n",
        "outer.py": "import inner\n",
        "inner.py": "import required\n",
    }
    trace = record(python, tmp_path, files, status=1)
    failures = [item for item in ask("report", trace)["failures"] if str(tmp_path) in item["file"]]
    assert [(item["module"], item["kind"], item["error"]) for item in failures] == [
        ("required", "uncaught", "ModuleNotFoundError"),
        ("broken", "error", "ZeroDivisionError"),
        ("optional", "probe", "ModuleNotFoundError"),
    ]
    assert "At inner.py:1, import required raised ModuleNotFoundError" in show("report", trace)


def test_only_the_failure_that_ended_the_program_is_uncaught(each_python, tmp_path):
    files = {
        "main.py": """
            try:
                import garbled
            except SyntaxError:
                pass
            import garbled
        """,
        "garbled.py": "pass\n1 +\n",
    }
    failures = ask("report", record(each_python, tmp_path, files, status=1))["failures"]
    assert [(item["line"], item["kind"]) for item in failures if item["module"] == "garbled"] == [
        (5, "uncaught"),
        (2, "error"),
    ]


def test_a_probe_for_a_submodule_is_no_circular_import(python, tmp_path):
    def attempt(statement):
        return f"try:\n    {statement}\nexcept ImportError:\n    pass\n"

    files = {
        "main.py": "import sys\nsys.path.append('site-packages')\nimport mine, theirs\n",
        "mine/__init__.py": attempt("from . import _fast") + "from . import part\nLATE = 1\n",
        "mine/part.py": attempt("from . import LATE"),
        "site-packages/theirs/__init__.py": "from . import part\n",
        "site-packages/theirs/part.py": attempt("from . import _local"),
    }
    failures = ask("report", record(python, tmp_path, files))["failures"]
    assert [(*f["missing"], f["kind"], f["circular"]) for f in failures if f["missing"]] == [
        ("LATE", "error", True),
        ("_fast", "probe", False),
        ("_local", "probe", False),
    ]


def test_odd_names_never_reach_the_terminal_raw(python, tmp_path):
    folder = shutil.copytree(CASES / "odd-names", tmp_path / "case")
    with open(folder / "main.py", "a") as main:
        main.write("VIRTUAL.append('a\\x1b[31m\\x9b\\x7f\\u202e;'); __import__(VIRTUAL[-1])\n")
    trace = tmp_path / "t.json"
    assert python.record(trace, "-X", "utf8", "main.py", cwd=folder).returncode == 0
    # On a busy machine, a wait for a core may be all of a tiny module's time.
    trace.write_bytes(re.sub(rb',"queued_us":[\d.]+', b"", trace.read_bytes()))
    odd = "a\x1b[31m\x9b\x7f\u202e;"
    for command in (
        ["report", "--show=all", "--top=999"],
        ["report", "--format=tree", "--min-ms=0"],
        ["report", "--format=folded"],
        ["savings", "--top=999"],
        ["why", odd],
    ):
        text = importtrace(*command, trace).stdout
        assert r"a\x1b[31m\x9b\x7f\u202e" in text
        assert text.replace("\n", "").isprintable()
    text = importtrace("report", trace, "--json").stdout
    assert not re.search("[\0-\t\v-\x1f\x7f-\x9f]", text)
    assert {odd, "größe", "two\nlines\t\\%s%n"} <= set(by_name(json.loads(text)["modules"]))
