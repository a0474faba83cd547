"""The timeline, and every view on each kind of trace."""

import sys

from pages import ROW, TITLE, WRAPPER
from playwright.sync_api import expect

from support.installs import CASES
from support.probes import needs_probes, under_probes
from support.scripted import Script, ask

# The row of an outermost module in a timeline: below the title and its statement.
FIRST = (TITLE + WRAPPER) / ROW


def record_case(python, name, folder):
    env = {"IMPORTTRACE": f"{folder}/trace/", "PYTHONDONTWRITEBYTECODE": "1"}
    python.run("-X", "utf8", "main.py", cwd=CASES / name, env=env)
    return folder / "trace"


def test_the_timeline_zooms_to_a_single_step(open_page, tmp_path):
    steps = [
        ("finder", "FileFinder", {"role": "entry", "entry": "/app"}, "FileFinder /app"),
        ("loader", "unmarshal", {}, "unmarshal"),
        ("import", "os", {"result": "hit", "via": "statement"}, "import os"),
        ("gc", "gc", {}, "garbage collection"),
        ("lock", "other", {}, "wait for other"),
        ("syscall", "openat", {"path": "/app/x", "result": -2}, "openat /app/x"),
    ]
    script = Script()
    with script.statement("app", 1, "loaded"), script.span("module", "app", 500, result="loaded"):
        for category, name, args, _ in steps:
            script.leaf(category, name, 0.001, **args)
        script.now += 500_000
    report = open_page("report", script.save(tmp_path / "trace.json"), at="#view=timeline")
    report.click(50, FIRST)
    expect(report.heading).to_have_text("app")
    report.press("ArrowDown")
    for *_, title in steps:
        expect(report.heading).to_have_text(title)
        report.press("Enter")
        report.expect_box(3, FIRST + 1, title)
        report.expect_box(97, FIRST + 1, title)
        expect(report.tooltip).to_contain_text("1.0 µs")
        report.press("ArrowRight")


def test_failed_and_unfinished_imports_stand_out(open_page, tmp_path):
    script = Script()
    script.load("fine", 1, 30)
    with script.statement("gone", 2, "failed", error="ModuleNotFoundError"):
        script.leaf("module", "gone", 30, result="not_found")
    with script.loading("stuck", 3, 40):
        script.hit("os", 1)
    del script.events[-3:]
    path = script.save(tmp_path / "trace.json")
    path.write_text("\n".join(path.read_text().splitlines()[:-2]))
    report = open_page("report", path, at="#view=timeline")
    assert report.colour(45, FIRST) == report.paint("failed")
    assert len({tuple(report.colour(25 + step / 5, FIRST)) for step in range(5)}) == 1
    assert len({tuple(report.colour(90 + step / 5, FIRST)) for step in range(5)}) == 2
    report.expect_box(30, 0.5, "import gone")
    expect(report.tooltip).to_contain_text("ModuleNotFoundError")
    report.expect_box(90, FIRST, "stuck")
    expect(report.tooltip).to_contain_text("Still running when the trace ended")


def test_pandas(python, open_page, tmp_path):
    trace = tmp_path / "trace.json"
    python.record(trace, "-c", "import pandas")
    report = open_page("report", trace)
    numbers = ask("report", trace)
    expect(report.panel.locator("h1")).to_contain_text(f"{numbers['module_count']} modules")
    report.expect_box(30, 1, "pandas")
    report.tour()
    report.tab("Table")
    expect(report.names().first).to_have_text(numbers["modules"][0]["name"])


@needs_probes
def test_a_trace_of_the_probes(open_page, tmp_path):
    trace = tmp_path / "trace.json"
    result = under_probes(trace, sys.executable, "-c", "import json", options=["--syscalls"])
    assert result.returncode == 0, result.stderr
    report = open_page("report", trace, at="#module=json.decoder")
    expect(report.panel).to_contain_text("eBPF")
    expect(report.banner).to_contain_text(ask("report", trace)["notes"][0])
    expect(report.section("Importers")).to_contain_text("json/__init__.py:")
    report.tour()


def test_a_killed_process(python, open_page, tmp_path):
    report = open_page("report", record_case(python, "sigkill", tmp_path))
    expect(report.panel).to_contain_text("victim was still being imported")
    expect(report.banner).to_contain_text("The trace has no ending")
    report.panel.get_by_role("link", name="victim", exact=True).click()
    expect(report.details).to_contain_text("Still running when the trace ended")
    report.tour()


def test_each_process_has_a_track(python, open_page, tmp_path):
    trace = record_case(python, "multiprocessing-children", tmp_path)
    processes = ask("report", trace)["processes"]
    processes.sort(key=lambda process: ["master", "worker", "child"].index(process["role"]))
    pids = [f"{process['role']} {process['pid']} " for process in processes]
    report = open_page("report", trace)
    expect(report.whose).to_contain_text(ask("report", trace)["whose"])
    report.tab("Timeline")
    menu = report.page.get_by_label("Track")
    expect(menu.locator("option")).to_contain_text(pids)
    menu.select_option(index=len(pids))
    assert report.page.locator("#chart").evaluate("chart => chart.scrollTop") > 0
    report.tour()


def test_each_thread_has_a_track(python, open_page, tmp_path):
    trace = record_case(python, "threads-contend", tmp_path)
    report = open_page("report", trace, at="#view=timeline")
    expect(report.page.get_by_label("Track")).to_contain_text("9 tracks")
    report.button("By phase")
    expect(report.page.locator("#legend")).to_contain_text("lock")


def test_an_empty_trace(open_page, tmp_path):
    trace = Script().save(tmp_path / "trace.json")
    report = open_page("report", trace)
    expect(report.panel.locator("h1")).to_contain_text("0.0 ms importing 0 modules")
    report.tour()
    expect(report.panel).to_contain_text("No problems found")
    report.tab("Table")
    expect(report.panel).to_contain_text("Nothing was imported while tracing")
    open_page("diff", trace, trace).tour()


def test_an_importtime_log(python, open_page, tmp_path):
    log = tmp_path / "log.txt"
    log.write_text(python.run("-X", "importtime", "-c", "import json").stderr)
    report = open_page("report", log, at="#module=json.decoder")
    expect(report.section("Chain from the entry point")).to_contain_text("→ json.decoder")
    expect(report.panel).to_contain_text("An -X importtime log has no statements")
    report.tour()


def test_the_deepest_trace_that_can_be_read(open_page, tmp_path):
    script, names = Script(), [f"level{index}" for index in range(9990)]
    for name in names:
        script.event("B", "module", name, result="loaded")
    script.now += 1000
    for name in reversed(names):
        script.event("E", "module", name)
    report = open_page("report", script.save(tmp_path / "trace.json"), at=f"#module={names[-1]}")
    expect(report.heading).to_have_text(names[-1])
    assert report.colour(50, 3) != report.paint("canvas")


def test_a_huge_trace_says_what_it_leaves_out(open_page, tmp_path):
    script = Script()
    with script.loading("app", 1, 1):
        for _ in range(300_000):
            script.event("X", "finder", "FileFinder")
    report = open_page("report", script.save(tmp_path / "trace.json"), at="#view=timeline")
    expect(report.page.locator("#toolbar")).to_contain_text("300,000 spans under")
    report.expect_box(50, FIRST, "app")


def test_odd_names_stay_text(python, open_page, tmp_path):
    trace = record_case(python, "odd-names", tmp_path)
    names = ["</script><!--", '<b a="1">&amp;\'', "two\\x0alines\\x09\\%s%n", "模块", "lone\\ud800"]
    report = open_page("diff", Script().save(tmp_path / "empty.json"), trace, at="#view=table")
    for name in names:
        report.names().get_by_text(name, exact=True).click()
        expect(report.heading).to_have_text(name)
    report.names().get_by_text(names[1], exact=True).click()
    report.page.reload()
    expect(report.heading).to_have_text(names[1])
    report.tour()
    expect(report.page.locator("b[a]")).to_have_count(0)
    expect(report.page.locator("script")).to_have_count(3)

    drawing = open_page("report", trace, form="svg").page
    expect(drawing.locator("parsererror, script, b")).to_have_count(0)
    expect(drawing.locator("text").first).to_contain_text("importing")
