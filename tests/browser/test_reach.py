"""Finding things, and reaching them: search, thin spans, small windows and the keyboard."""

import pytest
from pages import repeated
from playwright.sync_api import expect

from support.scripted import Script


def test_search_lists_the_exact_name_first(open_page, tmp_path):
    script = Script()
    for line, (name, time) in enumerate(
        {"more": 40, "regex": 30, "typing.re": 20, "re": 1}.items()
    ):
        script.load(name, line + 1, time)
    report = open_page("report", script.save(tmp_path / "trace.json"), at="#view=table")
    report.search("re")
    options = report.page.locator("#results").get_by_role("option")
    expect(options.locator(".name")).to_have_text(["re", "typing.re", "regex", "more"])
    expect(report.names()).to_have_text(["re", "more", "regex", "typing.re"])
    report.press("ArrowDown", "Enter")
    expect(report.heading).to_have_text("typing.re")
    report.press("ArrowDown")
    options.last.click()
    expect(report.heading).to_have_text("more")
    report.page.fill("#search", "absent")
    expect(report.panel).to_contain_text("No row matches the search for “absent”")


def test_search_reads_the_evidence_and_fixes_of_findings(python, open_page, tmp_path):
    modules = {
        "hen": "from egg import lay\nHEN = 1",
        "egg": "from hen import HEN\ndef lay():\n    return HEN",
    }
    report = open_page("report", python.trace(tmp_path, "import hen", status=1, **modules).path)
    for text in ("from egg import lay", "into lay()"):
        report.page.fill("#search", text)
        expect(report.page.locator("#matches")).to_have_text("1 finding")
    report.press("Enter")
    fix = report.panel.locator(".finding[aria-current=true] .fix p")
    expect(fix.locator("mark")).to_have_text("into lay()")
    expect(fix.locator("code")).to_have_text("from hen import HEN")
    expect(fix).not_to_contain_text("`")


def test_level_resolutions_are_easy_to_reach(python, open_page, tmp_path):
    files = {
        "kit/__init__": "from . import saw",
        "kit/saw": "from .blade import T",
        "kit/blade": "T=1",
    }
    report = open_page(
        "report", python.trace(tmp_path, "import kit", **files).path, at="#view=table"
    )
    report.button("Level resolutions")
    report.names().filter(has_text="from .blade import T → kit.blade").click()
    expect(report.section("Level resolution")).to_contain_text("level 1 from kit")
    report.tab("Timeline")
    for step, title in (("Previous", "resolve ."), ("Next", "resolve .blade")):
        report.button(step)
        expect(report.heading).to_have_text(title)
    report.page.locator("#chart").press("Enter")
    report.expect_box(0.2, 0.5, "resolve .blade")


# What reaches past the window or its box.
CUT_OFF = """() => [...document.querySelectorAll("body *")].filter(element => {
    const box = element.getBoundingClientRect();
    if (!box.width || !element.checkVisibility() || element.closest("#spoken, .split"))
        return false;
    for (let outer = element.parentElement; outer; outer = outer.parentElement) {
        const edge = outer.getBoundingClientRect();
        if (getComputedStyle(outer).overflowX !== "visible") return box.right > edge.right + 1;
        if (outer.id === "graph" && box.bottom > edge.bottom + 1) return true;
    }
    return box.left < -1 || box.right > innerWidth + 1;
}).map(element => element.outerHTML.slice(0, 80))"""


# A laptop at 200% zoom, a phone, and a window that is only low.
@pytest.mark.parametrize("size", [(640, 360), (360, 640), (1000, 500)], ids=str)
def test_nothing_is_cut_off_in_a_small_window(open_page, tmp_path, size):
    old = repeated(tmp_path / "old", 40, 40, 40)
    report = open_page("diff", old, repeated(tmp_path / "new", 60, 60, 60, last="csv"))
    report.page.set_viewport_size({"width": size[0], "height": size[1]})
    report.search("libframe")
    report.press("Enter")
    report.page.fill("#search", "")
    report.press("Escape")
    for number in range(1, 10):
        report.press(str(number))
        assert report.page.evaluate(CUT_OFF) == []
        assert report.page.evaluate("graph.hidden || chart.clientHeight >= 180")
    expect(report.heading).to_be_in_viewport()


def test_a_full_window_does_not_scroll(report):
    report.click(50, 2)
    for key in "1234567":
        report.press(key)
        root = report.page.locator("html")
        assert root.evaluate("root => [root.scrollWidth, root.scrollHeight]") == [1280, 720]


def test_the_focus_shows_and_survives_a_redraw(report):
    def activate(control):
        control.focus()
        report.press("Shift+Tab", "Tab", "Enter")

    def expect_focus_on(control):
        expect(control).to_be_focused()
        expect(control).to_have_css("outline-style", "solid")

    page = report.page
    suggestion = report.panel.locator(".suggestion").first
    for control in (page.locator("#tree-retained"), suggestion, page.locator("#tab-table")):
        activate(control)
        expect_focus_on(control)
    activate(report.panel.locator(".chip"))
    expect_focus_on(report.panel)
    activate(page.locator("#sort-total"))
    expect_focus_on(page.locator("#sort-total"))
    activate(report.names().first)
    activate(report.details.get_by_role("link", name="Flame graph"))
    expect_focus_on(report.details.get_by_role("link", name="Flame graph"))
    activate(report.details.get_by_role("link", name="Close"))
    expect_focus_on(page.locator("#chart"))


def test_a_gap_is_at_the_top_of_every_tab(open_page, tmp_path):
    script = Script(hits="none")
    script.load("app", 1, 5)
    report = open_page("report", script.save(tmp_path / "trace.json"))
    for key in "1234567":
        report.press(key)
        expect(report.banner).to_contain_text("Cached imports were not recorded")
