"""Figures that must not depend on what was freed or compiled along the way."""

import shutil

from support.installs import importtrace, write_files
from support.scripted import Script, ask, by_name, show


def test_total_memory_is_net_growth(tmp_path):
    script = Script()
    with script.loading("outer", 1, 1, memory_kb=10_000):
        script.load("big", 1, 1, memory_kb=80_000)
        script.load("small", 2, 1, memory_kb=10_000)
    script.load("other", 2, 1, memory_kb=25_000)
    script.load("sweeper", 3, 1, memory_kb=-5_000)
    report = ask("report", script.save(tmp_path / "t.json"))
    assert report["memory_kb"] == report["processes"][0]["memory_kb"] == 30_000
    assert by_name(report["modules"])["big"]["memory_kb"] == 80_000


def test_a_warm_baseline_passes_on_a_fresh_checkout(each_python, tmp_path):
    write_files(tmp_path, {"shop.py": r'UNIT = "\N{DEGREE SIGN}C"'})

    def check(name, program, *rules):
        each_python.record(name, "-c", program, cwd=tmp_path, env={"PYTHONDONTWRITEBYTECODE": ""})
        return importtrace("check", name, *rules, cwd=tmp_path)

    check("first.json", "import shop", "--write-baseline", "from-cold")
    check("warm.json", "import shop", "--write-baseline", "baseline")
    assert (tmp_path / "from-cold").read_text() == (tmp_path / "baseline").read_text()
    for program, status in (("import shop", 0), ("import shop, unicodedata", 1)):
        shutil.rmtree(tmp_path / "__pycache__")
        result = check("cold.json", program, "--baseline", "baseline")
        assert result.returncode == status
        assert "unicodedata" in result.stdout


def test_a_baseline_judges_registered_modules_only_if_it_could_know_them(python, tmp_path):
    trace = python.trace(tmp_path, "import sys\nsys.modules['extra'] = type(sys)('extra')")
    baseline = tmp_path / "baseline"
    importtrace("check", trace.path, "--write-baseline", baseline)
    baseline.write_text(baseline.read_text().replace("\nextra\n", "\n"))
    assert importtrace("check", trace.path, "--baseline", baseline).returncode == 1
    baseline.write_text(baseline.read_text().replace(", all of sys.modules", ""))
    older = importtrace("check", trace.path, "--baseline", baseline)
    assert (older.returncode, "cannot know: 1." in " ".join(older.stdout.split())) == (0, True)


def test_a_stored_estimate_of_the_recorders_time_is_not_subtracted(tmp_path):
    script = Script()
    script.leaf("module", "plugins", 300, result="loaded", recorder_us=298_000)
    trace = script.save(tmp_path / "trace.json")
    assert "300.0 ms importing" in show("report", trace)
    assert ask("report", trace)["modules"][0]["self_us"] == 300e3
    [rule] = [r for r in ask("check", trace, "--max-ms", "400")["rules"] if r["rule"] == "max-ms"]
    assert rule["message"].startswith("300.0 ms")
