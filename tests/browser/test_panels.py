"""The table, the details, the findings and the diff."""

import json
from pathlib import Path

from pages import many_modules, repeated
from playwright.sync_api import expect

from support.installs import importtrace, write_files
from support.scripted import Script


def test_the_table_sorts(report):
    report.tab("Table")
    expect(report.names()).to_have_text(["libframe", "libnum", "json", "reports"])
    cells = ["libframe", "installed", "40.00 ms", "70.00 ms", "40.00 ms", "1", "800 KB", "\u2013"]
    expect(report.panel.locator("tbody tr").first.locator("td")).to_have_text(cells)
    for column, first in [
        ("total", "reports"),
        ("total", "json"),
        ("retained", "reports"),
        ("memory", "json"),
        ("hits", "libnum"),
        ("name", "json"),
    ]:
        report.page.click(f"#sort-{column}")
        expect(report.names().first).to_have_text(first)
    report.names().first.click()
    report.press("ArrowDown")
    expect(report.heading).to_have_text("libframe")


def test_a_long_table_grows_and_packages_add_up(open_page, tmp_path):
    report = open_page("report", many_modules(tmp_path / "trace.json"), at="#view=table")
    for count in (120, 240):
        expect(report.names()).to_have_count(count)
        report.names().last.scroll_into_view_if_needed()
    expect(report.names().last).to_have_text("libbig.part299")
    report.button("Packages")
    expect(report.panel.locator("tbody tr")).to_contain_text(["45150.00 ms"])


def test_details_of_a_module(python, open_page, tmp_path):
    files = {
        "kit/__init__.py": "from . import saw",
        "kit/saw.py": "import os\nfrom .blade import TEETH\nos.system('true')",
        "kit/blade.py": "TEETH = 1",
    }
    write_files(tmp_path, files)
    trace = python.trace(tmp_path, "import kit\nimport kit.saw")
    report = open_page("report", trace.path, at="#module=kit.saw")
    expect(report.details).to_contain_text(str(tmp_path / "kit" / "saw.py"))
    expect(report.section("Phases")).to_contain_text("compiling")
    expect(report.section("Chain from the entry point").locator("li")).to_contain_text(
        ["main.py:1import kit", "kit/__init__.py:1from . import saw"]
    )
    for site in ("kit/__init__.py:1", "main.py:2"):
        expect(report.section("Importers")).to_contain_text(site)
    expect(report.section("Search").locator("li").last).to_contain_text(f"{tmp_path}/kitfound")
    expect(report.section("Level resolutions")).to_contain_text(".blade → kit.blade")
    expect(report.section("Side effects")).to_contain_text("kit/saw.py:3")

    report.section("Search").get_by_role("link").last.click()
    expect(report.heading).to_have_text(f"FileFinder {tmp_path}/kit")
    assert report.choices()["view"] == "timeline"


def test_the_details_agree_with_why(python, open_page, tmp_path):
    write_files(tmp_path, {"late.py": "import keyword"})
    trace = python.trace(tmp_path, "import dataclasses, late, keyword")
    why = json.loads(importtrace("why", "keyword", trace.path, "--json").stdout)
    report = open_page("report", trace.path, at="#module=keyword")
    places = [f"{Path(item['file']).name}:{item['line']}" for item in why["importers"]]
    assert places[:2] == ["late.py:1", "main.py:1"]
    expect(report.section("Importers").locator("li")).to_contain_text(places)


def test_the_history_of_lazy_imports(open_page, tmp_path):
    script = Script()
    script.load("cli", 1, 1)
    for line, name in enumerate(("used", "idle"), 1):
        site = {"importer": "cli", "file": "/app/cli.py", "line": line}
        script.event("i", "lazy", name, written=name, **site)
    declared = {"declared_importer": "cli", "declared_file": "/app/cli.py", "declared_line": 1}
    with script.statement("used", 9, "loaded", via="lazy", **declared), script.module("used", 5):
        pass
    report = open_page("report", script.save(tmp_path / "trace.json"), at="#module=cli")
    expect(report.section("Lazy imports").locator("li")).to_contain_text(
        ["first used at main.py:9, which took 5.0 ms", "never used"]
    )


def test_an_error_leads_to_its_fix_and_its_place(python, open_page, tmp_path):
    modules = {"hen": "from egg import EGG\nHEN = 1", "egg": "from hen import HEN\nEGG = 1"}
    trace = python.trace(tmp_path, "import hen", status=1, **modules)
    report = open_page("report", trace.path)
    expect(report.panel.locator(".alert.error")).to_contain_text("hen -> egg -> hen")
    report.panel.get_by_role("link", name="See the fix").click()
    finding = report.panel.locator(".finding[aria-current=true]")
    expect(finding.locator("h2")).to_contain_text("errorcircular hen")
    expect(finding.locator(".fix")).to_contain_text("-from egg import EGG")
    expect(report.heading).to_have_text("from hen import HEN")
    report.details.locator("p", has_text="Module").get_by_role("link").click()
    expect(report.section("Findings")).to_contain_text("circular")
    report.search("nothing like it")
    expect(report.panel).to_contain_text("No finding matches")


def test_a_diff_colours_growth_and_shrinkage(open_page, tmp_path):
    old = repeated(tmp_path / "old", 40, 40, 40)
    new = repeated(tmp_path / "new", 60, 60, 60, last="csv")
    report = open_page("diff", old, new)
    expect(report.panel.locator("h1")).to_have_text("+20.0 ms 20% more")
    expect(report.panel.locator(".cause")).to_contain_text(
        ["+20.0 msimport csvmain.py:3", "\u221220.0 msimport jsonmain.py:3"]
    )
    boxes = {"removed": (43, 1), "same": (30, 1), "slower": (80, 2), "added": (99, 1)}
    for trend, place in boxes.items():
        assert report.colour(*place) == report.paint(f"trend-{trend}")
    report.expect_box(80, 2, "libframe")
    expect(report.tooltip).to_contain_text("from 40.0 ms to 60.0 ms")
    report.panel.locator(".cause").first.click()
    assert report.colour(99, 1) == report.paint("trend-added")
    assert report.colour(43, 1) != report.paint("trend-removed")
    report.press("Escape")
    report.click(43, 1)
    expect(report.details).to_contain_text("Removed, with 20.0 ms of its own")
    report.tab("Changes")
    expect(report.names()).to_have_text(["csv", "json", "libframe", "libnum", "reports"])
    report.tour()

    report = open_page("diff", new, old)
    assert report.colour(90, 2) != report.colour(30, 2) == report.paint("trend-faster")


def test_a_diff_leaves_noise_grey(open_page, tmp_path):
    old, new = repeated(tmp_path / "old", 20, 40, 60), repeated(tmp_path / "new", 25, 45, 65)
    report = open_page("diff", old, new)
    each = "median of 3 runs: 80.0 ms, 100.0 ms, 120.0 ms"
    for text in ("within the noise", each, "Both load the same modules"):
        expect(report.panel).to_contain_text(text)
    report.expect_box(80, 2, "libframe")
    assert report.colour(80, 2) == report.paint("trend-same")
