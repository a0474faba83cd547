"""Slow lines and callees: finding them, picking one, and what the lists leave out."""

import sys

import pytest
from pages import PHONE
from playwright.sync_api import expect

from support.installs import importtrace, write_files
from support.scripted import ask

FILES = {
    "main.py": "import shop.frame\nimport quick\nimport noisy",
    "shop/__init__.py": "",
    "shop/frame.py": "import time\n" + "".join(f"time.sleep(0.0{n})\n" for n in range(40, 10, -1)),
    "quick.py": "import time\nSIZE = 1",
    "noisy.py": "try:\n    import absent\nexcept ImportError:\n    pass",
}


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines")
    write_files(folder, FILES)
    command = ("--lines", "-o", "t/", "--", sys.executable, "-B", "main.py")
    assert importtrace("run", *command, cwd=folder).returncode == 0
    return folder / "t"


def test_picking_a_line_marks_and_shows_that_line(open_page, trace):
    report = open_page("report", trace, at="#view=table&rows=lines")
    report.names().filter(has_text="sleep(0.012)").click()
    report.page.reload()
    expect(report.panel.locator("[aria-current=true]")).to_contain_text(["shop.frame:30"])
    expect(report.panel.locator("[aria-current=true]")).to_have_count(1)
    picked = report.section("Selected line").locator("code")
    expect(picked).to_have_text("time.sleep(0.012)")
    report.expect_uncovered(picked)


def test_lists_say_what_they_leave_out(open_page, trace):
    report = open_page("report", trace, at="#view=table&rows=lines&callee=time.sleep")
    callers = report.section("Slow lines that call it")
    callers.get_by_role("button", name="and 25 more").click()
    expect(callers.locator("li")).to_have_count(30)
    quick = [line for line in ask("report", trace)["lines"] if line["self_us"] < 20]
    expect(report.panel.locator(".controls")).to_contain_text(
        f"leaves out {len(quick)} quicker line"
    )


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("frame.py", "shop.frame"),
        ("time.sleep", "time.sleep"),
        ("sleep(0.012", "shop.frame"),
        ("frame:30", "shop.frame"),
        ("noisy.py:2", None),
    ],
)
def test_each_match_shows_where_it_is(open_page, trace, text, heading):
    report = open_page("report", trace, at="#view=table")
    report.search(text)
    options = report.page.locator("#results").get_by_role("option")
    expect(options.first).to_be_visible()
    expect(options.filter(has_not=report.page.locator("mark"))).to_have_count(0)
    (options.first if heading else options.last).click()
    mark = report.panel.locator("[aria-current=true] mark").first
    expect(mark).to_have_text(text)
    report.expect_uncovered(mark)
    if heading:
        expect(report.heading).to_have_text(heading)


def test_times_are_on_the_screen_of_a_phone(open_page, trace):
    report = open_page("report", trace, at="#view=table&rows=lines")
    report.page.set_viewport_size(PHONE)
    row = report.panel.locator("tbody tr").first
    expect(row.locator(".number")).to_be_in_viewport(ratio=1)
    assert row.bounding_box()["height"] < 60
