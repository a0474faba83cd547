"""Answers that could mislead, on real traces from both recorders. Figures are held to the JSON."""

import sys

import pytest
from pages import ROW, TITLE, WRAPPER, microseconds, shop
from playwright.sync_api import expect

from support.installs import importtrace, write_files
from support.probes import needs_probes
from support.scripted import Script, ask, by_name

FILES = {
    "kit/__init__.py": "from . import saw, drill",
    "kit/saw.py": "import time\ntime.sleep(0.004)",
    "kit/drill.py": "import time\ntime.sleep(0.002)",
    "heavy/__init__.py": "from . import engine",
    "heavy/engine.py": "FUEL = 1",
    "hen.py": "from egg import EGG\nHEN = 1",
    "egg.py": "from hen import HEN\nEGG = 1",
    "job.py": "import os, time\ntime.sleep(float(os.environ['NAP']))",
    "full.py": "import kit\nimport heavy",
    "lean.py": "import kit",
    "cycle.py": "import hen\nimport kit\nimport heavy",
    "server.py": """
        import os
        import kit
        for nap in ("0.01", "0.06"):
            os.environ["NAP"] = nap
            if not os.fork():
                import job
                raise SystemExit
            os.wait()
    """,
}
COMMANDS = {"full": [], "again": [], "lean": [], "cycle": [], "server": [], "runs": ["--repeat=3"]}


@pytest.fixture(scope="module", params=["hook", pytest.param("probes", marks=needs_probes)])
def traces(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    write_files(folder, FILES)
    recorder = ["--ebpf"] if request.param == "probes" else []
    for name, options in COMMANDS.items():
        script = f"{name}.py" if f"{name}.py" in FILES else "full.py"
        command = ("-o", f"t/{name}/", "--", sys.executable, "-B", script)
        result = importtrace("run", *recorder, *options, *command, cwd=folder)
        assert result.returncode == (name == "cycle"), result.stderr
    return folder / "t"


def test_a_log_says_what_it_cannot_show(python, open_page, tmp_path):
    write_files(tmp_path, FILES)
    log = tmp_path / "log.txt"
    log.write_text(python.run("-X", "importtime", "cycle.py", cwd=tmp_path).stderr)
    report = open_page("report", log, at="#view=findings")
    expect(report.panel).to_contain_text("A log cannot show the cause of a crash, a cycle")
    expect(report.panel.locator(".note code")).to_contain_text("importtrace run -o trace/")
    expect(report.panel).not_to_contain_text("No problems")


def test_single_runs_of_the_same_code_show_no_change(open_page, traces):
    report = open_page("diff", traces / "full", traces / "again", at="#view=changes")
    expect(report.panel.locator("h1")).to_have_text("No change shown")
    expect(report.panel).to_contain_text("one run cannot tell a change in time from noise")
    assert "kit.saw" in report.names().all_inner_texts()
    expect(report.panel.locator("tbody .badge")).to_have_count(0)


def test_not_even_a_large_difference_between_single_runs_is_a_change(open_page, tmp_path):
    old, new = shop(tmp_path / "old.json"), shop(tmp_path / "new.json", frame_ms=60)
    report = open_page("diff", old, new)
    assert report.page.title().startswith("No change shown")
    report.expect_box(80, 2, "libframe")
    expect(report.tooltip).to_contain_text("from 40.0 ms to 60.0 ms: may be noise")
    assert report.colour(80, 2) == report.paint("trend-same")


def test_removed_modules_and_their_statement_come_first(open_page, traces):
    report = open_page("diff", traces / "full", traces / "lean", at="#view=changes")
    expect(report.panel.locator("h1")).to_have_text("2 modules removed")
    expect(report.panel.locator(".cause")).to_contain_text(["import heavyfull.py:2"])
    rows = report.cells()
    assert {(name, why) for name, why, *_ in rows[:2]} == {
        ("heavyremoved", "import heavy at full.py:2"),
        ("heavy.engineremoved", "import heavy at full.py:2"),
    }
    assert len(rows) > 2


def test_a_removal_shows_though_the_number_of_processes_differs(open_page, tmp_path):
    for side, pids, names in (("old", (7, 8), ("app", "heavy")), ("new", (7,), ("app",))):
        for pid in pids:
            script = Script(pid)
            for name in names:
                script.load(name, 1, 10)
            script.save(tmp_path / side / f"importtrace-{pid}.json")
    report = open_page("diff", tmp_path / "old", tmp_path / "new")
    expect(report.panel).to_contain_text("median 20.0 ms in 2 processes → 10.0 ms in 1 process")
    report.tab("Changes")
    assert [row[:2] for row in report.cells()] == [
        ["heavyremoved", "import heavy at main.py:1"],
        ["app", "not compared"],
    ]


def test_a_crash_comes_before_any_gain(open_page, traces):
    report = open_page("diff", traces / "full", traces / "cycle")
    for title in ("Diff", "Changes"):
        report.tab(title)
        expect(report.banner.locator(".alert").first).to_contain_text("the program died of Import")
        expect(report.panel.locator("h1")).to_have_text("Not compared")
        expect(report.page.locator("main")).not_to_contain_text("removed")
        expect(report.panel).not_to_contain_text("\u2212")
    report = open_page("diff", traces / "cycle", traces / "full")
    expect(report.banner).to_contain_text("died")
    report.tab("Overview")
    expect(report.banner).not_to_contain_text("died")


def test_each_run_has_its_figures(open_page, traces):
    report, numbers = open_page("report", traces / "runs"), ask("report", traces / "runs")
    expect(report.whose).to_contain_text("the median of 3 runs")
    report.panel.get_by_role("link", name="3 runs").click()
    rows = report.cells(".runs .record:not(.heading)")
    assert [row[0] for row in rows] == ["run-1", "run-2", "run-3"]
    for (name, time, modules, _, remark), run in zip(rows, numbers["runs"], strict=True):
        alone = ask("report", traces / "runs" / name)
        assert run["total_us"] == alone["total_us"] == microseconds(time)
        assert run["module_count"] == alone["module_count"] == int(modules)
        assert ("median" in remark) == run["median"] == (run["total_us"] == numbers["total_us"])


def test_each_process_has_its_figures(open_page, traces):
    report, numbers = open_page("report", traces / "server"), ask("report", traces / "server")
    report.panel.get_by_role("link", name="3 processes").click()
    expect(report.panel.locator(".role h2")).to_contain_text(["1 master process", "2 worker proc"])
    rows = report.cells(".role .record:not(.heading)")
    for (name, time, modules, *_), process in zip(rows, numbers["processes"], strict=True):
        assert name == f"Process {process['pid']}"
        assert (process["total_us"], process["module_count"]) == (microseconds(time), int(modules))
    workers = report.panel.locator(".role h2 .faint").last.inner_text()
    assert numbers["roles"][1]["per_process"]["p50_us"] == microseconds(workers)

    [[place, time, _, paid_by, source]] = report.cells(".late .record:not(.heading)")
    [late] = numbers["late"]
    assert (place, source, paid_by) == (f"server.py:{late['line']}", "import job", "all 2 workers")
    assert late["per_process"]["p50_us"] == microseconds(time)


def test_a_package_has_its_own_details(open_page, traces):
    report = open_page("report", traces / "full", at="#view=table&rows=packages")
    numbers = ask("report", traces / "full")
    report.names().get_by_text("kit", exact=True).click()
    expect(report.details).to_contain_text("package")
    package, figures = by_name(numbers["packages"])["kit"], report.figures()
    for measure in ("self", "total", "retained"):
        assert package[f"{measure}_us"] == microseconds(figures[measure])
    report.details.get_by_role("link", name="kit", exact=True).click()
    assert by_name(numbers["modules"])["kit"]["self_us"] == microseconds(report.figures()["self"])


def test_one_span_has_its_own_details(open_page, traces):
    report = open_page("report", traces / "server", at="#module=job")
    numbers = ask("report", traces / "server")
    assert by_name(numbers["modules"])["job"]["self_us"] == microseconds(report.figures()["self"])
    expect(report.details).not_to_contain_text("Summed over")
    for pid in (process["pid"] for process in numbers["processes"][1:]):
        report.section("Each load").get_by_role("link", name=f"worker {pid}").click()
        expect(report.details).to_contain_text(f"This loadworker {pid}")
        alone = by_name(ask("report", traces / "server", "--process", pid)["modules"])["job"]
        assert alone["total_us"] == microseconds(report.figures()["total"])
        report.details.locator("dd").get_by_role("link", name="job").click()


def test_the_phases_of_one_span_are_its_own(open_page, tmp_path):
    for pid, time in ((7, 10), (8, 30)):
        script = Script(pid)
        script.load("job", 1, time, memory_kb=time)
        script.save(tmp_path / "t" / f"importtrace-{pid}.json")
    report = open_page("report", tmp_path / "t", at="#view=timeline")
    report.click(10, (TITLE + WRAPPER) / ROW)
    expect(report.details).to_contain_text("Own memory10 KB")
    assert report.figures()["self"] == "10.0 ms"
    expect(report.section("Phases").locator("li")).to_have_text(["running modules10.0 ms"])


def test_memory_comes_first_where_the_graph_shows_it(report):
    report.button("Memory")
    report.expect_box(50, 1, "json")
    expect(report.tooltip.locator("p")).to_have_text(
        [
            "standard library",
            "2.9 MB in total · 75%",
            "2.9 MB self · 2.9 MB retained",
            "20.0 ms in total",
        ]
    )


def test_the_page_and_the_commands_have_the_same_figures(open_page, traces):
    report, numbers = open_page("report", traces / "full"), ask("report", traces / "full")
    assert numbers["total_us"] == microseconds(report.panel.locator("h1 b").inner_text())
    phases = [microseconds(row[2]) for row in report.cells(".phases li")]
    assert sorted(numbers["phases_us"].values(), reverse=True) == phases

    report.tab("Table")
    for kind in ("Modules", "Packages"):
        report.page.click(f"#rows-{'packages' * (kind == 'Packages')}")
        rows = dict(zip(report.names().all_inner_texts(), report.cells(), strict=True))
        assert len(numbers[kind.lower()]) >= 2
        for item in numbers[kind.lower()]:
            times = [item[f"{measure}_us"] for measure in ("self", "total", "retained")]
            assert times == [microseconds(cell) for cell in rows[item["name"]][2:5]]

    report.tab("Savings")
    savings = ask("savings", traces / "full")["savings"]
    rows = report.cells("a.saving")
    assert rows
    for (saved, modules, _, _, _, verdict), item in zip(rows, savings, strict=True):
        assert (item["saved_us"], len(item["modules"])) == (microseconds(saved), int(modules))
        assert verdict.startswith(item["verdict"] + item["reason"].replace("`", ""))

    report = open_page("report", traces / "cycle", at="#view=findings")
    findings = ask("doctor", traces / "cycle")["findings"]
    assert findings[0]["kind"] == "circular"
    for finding in findings:
        expect(report.panel).to_contain_text(finding["message"].replace("`", ""))
