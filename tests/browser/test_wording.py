"""Each figure, colour and place says what it stands for."""

import pytest
from pages import ROW, TITLE, WRAPPER, repeated, server
from playwright.sync_api import expect

from support.installs import write_files
from support.scripted import Script, ask, record

PROFILE_TABS = ("Overview", "Flame graph", "Table", "Savings", "Plan")


def test_each_tab_says_whose_figures_it_shows(open_page, tmp_path):
    whose = "master 7 plus worker 9 (the median of 3)"
    report = open_page("report", server(tmp_path / "t"), at="#package=app")
    expect(report.details).to_contain_text(f"Figures of {whose}")
    for title in PROFILE_TABS:
        report.tab(title)
        expect(report.whose).to_contain_text(whose)
    report.tab("Timeline")
    expect(report.whose).to_contain_text("each of 4 processes")

    report = open_page("report", tmp_path / "t", "--process", 8)
    expect(report.whose).to_contain_text("worker 8 alone")


def test_each_tab_says_which_run_it_shows(open_page, tmp_path):
    runs = repeated(tmp_path / "runs", 60, 20, 40)
    report = open_page("report", runs)
    for title in (*PROFILE_TABS, "Timeline"):
        report.tab(title)
        expect(report.whose).to_contain_text("run-3, the median of 3 runs")
    expect(report.banner).to_be_hidden()
    report = open_page("diff", repeated(tmp_path / "old", 40), runs, at="#view=table")
    expect(report.whose).to_contain_text(f"the new trace ({runs}), the median of 3 runs")


def test_late_imports_name_who_paid(open_page, tmp_path):
    report = open_page("report", server(tmp_path / "t"), at="#view=processes")
    assert {row[4]: row[3] for row in report.cells(".late .record:not(.heading)")} == {
        "import deep0": "all 3 workers",
        "import tardy": "master 7",
        "import rare": "worker 10 (1 of 3)",
    }


def test_a_saving_says_why_it_exceeds_the_modules_time(open_page, tmp_path):
    script = Script()
    with script.loading("libframe", 1, 40):
        script.leaf("gc", "gc", 20)
    report = open_page("report", script.save(tmp_path / "t.json"))
    for title in ("Overview", "Savings"):
        report.tab(title)
        expect(report.panel).to_contain_text("A saving includes the garbage collection")


def test_the_timeline_has_one_meaning_for_a_colour(open_page, tmp_path):
    script = Script()
    script.load("libframe", 1, 40)
    report = open_page("report", script.save(tmp_path / "t.json"), at="#view=timeline")
    module = (TITLE + WRAPPER) / ROW
    for choice, paints, legend in (
        ("By phase", ["plain", "phase-body"], ["module", "running modules"]),
        ("By package", ["installed-0", "pause"], ["libframe", "not a module"]),
    ):
        report.button(choice)
        colours = [report.colour(90, module), report.colour(90, module + 1)]
        assert colours == [report.paint(paint) for paint in paints]
        expect(report.legend.locator(".entry")).to_have_text(legend)


def test_use_is_told_in_the_chosen_measure_and_only_of_what_loaded(python, open_page, tmp_path):
    write_files(
        tmp_path,
        {
            "main.py": "import idle\ntry:\n    import broken\nexcept OSError:\n    pass",
            "idle.py": "BLOCK = b'x' * 8_000_000",
            "broken.py": "raise OSError",
        },
    )
    python.run("main.py", cwd=tmp_path, env={"IMPORTTRACE": "t/", "IMPORTTRACE_USES": "1"})
    report = open_page("report", tmp_path / "t", at="#colour=use&measure=memory&module=broken")
    expect(report.details).to_contain_text("Hits")
    expect(report.details).not_to_contain_text("Used")
    memory = ask("report", tmp_path / "t")["never_used"]["memory_kb"]
    size = f"{memory / 1024:.1f} MB" if memory >= 1000 else f"{memory} KB"
    expect(report.legend).to_contain_text(f"never used: {size}")


CUT_PLACES = """() => [...document.querySelectorAll("#panel *, #details *")]
    .filter(each => /\\.py:\\d/.test(each.textContent))
    .filter(each => each.clientWidth && each.scrollWidth > each.clientWidth + 1)
    .map(each => each.textContent)"""


@pytest.mark.parametrize("width", [1280, 390])
def test_no_place_is_cut_short(open_page, tmp_path, width):
    name = "shop.reports.quarterly_figures.by_region.and_by_product"
    for side in ("old", "new"):
        script = Script()
        with script.loading(name, 1, 1):
            script.load(f"lib{side}", 1234, 50)
        script.save(tmp_path / f"{side}.json")
    report = open_page("diff", tmp_path / "old.json", tmp_path / "new.json", at="#module=libnew")
    report.page.set_viewport_size({"width": width, "height": 720})
    for title in ("Diff", "Changes", "Overview", "Savings"):
        report.tab(title)
        expect(report.panel).to_contain_text("and_by_product.py:1234")
        assert report.page.evaluate(CUT_PLACES) == []


def test_the_edit_for_a_misspelt_import_is_the_one_that_works(python, open_page, tmp_path):
    good = record(python, tmp_path / "good", {"main.py": "import json\njson.dumps(1)"})
    bad = record(python, tmp_path / "bad", {"main.py": "import jsno\njson.dumps(1)"}, status=1)
    report = open_page("diff", good, bad, at="#view=findings")
    expect(report.panel.locator(".fix dd")).to_have_text("import json")
    report.search("json.decoder")
    expect(report.page.locator("#results [role=option]")).to_have_text(
        ["json.decoderseen only before"]
    )
