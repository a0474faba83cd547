"""What is selected can be seen, and only that is marked."""

import pytest
from pages import PHONE, ROW, RULER, many_modules, server
from playwright.sync_api import expect

from support.scripted import Script


def test_the_selected_row_stays_in_view(open_page, tmp_path):
    report = open_page("report", many_modules(tmp_path / "t.json"), at="#view=table")
    row = report.panel.locator("tr[aria-current=true]")
    report.names().first.click()
    for column in ("self", "name", "total"):
        report.page.click(f"#sort-{column}")
        expect(row).to_contain_text("libbig.part0")
        report.expect_uncovered(row)
    report = open_page("report", tmp_path / "t.json", at="#view=table&module=libbig.part250")
    report.expect_uncovered(row)


def test_a_search_for_a_large_module_zooms_out_again(open_page, tmp_path):
    script = Script()
    for line, (name, time) in enumerate({"first": 500, "tiny": 0.01, "large": 500}.items()):
        script.load(name, line + 1, time)
    report = open_page("report", script.save(tmp_path / "t.json"), at="#view=flame")
    report.page.fill("#search", "tiny")
    report.press("Enter")
    report.await_address("zoom=")
    report.page.fill("#search", "large")
    report.press("Enter")
    report.expect_box(20, 1, "first")
    report.expect_box(60, 1, "large")


def test_a_selection_made_in_another_tab_is_shown_in_the_graph(open_page, tmp_path):
    report = open_page("report", server(tmp_path / "t"), at="#view=flame")
    report.tab("Table")
    report.names().get_by_text("deep29", exact=True).click()
    report.tab("Flame graph")
    height = report.page.evaluate("chart.clientHeight")
    assert 0 <= 30 * ROW - report.scrolled("#chart") <= height - RULER - ROW


def test_the_details_do_not_cover_a_row_on_a_phone(open_page, tmp_path):
    report = open_page("report", many_modules(tmp_path / "t.json"), at="#view=table")
    report.page.set_viewport_size(PHONE)
    report.names().nth(7).click()
    expect(report.heading).to_be_in_viewport()
    report.expect_uncovered(report.panel.locator("tr[aria-current=true]"))


def test_the_details_do_not_cover_a_box_on_a_phone(open_page, tmp_path):
    report = open_page("report", server(tmp_path / "t"), at="#view=flame")
    report.page.set_viewport_size(PHONE)
    report.click(5, 14)
    expect(report.heading).to_have_text("deep13")
    report.expect_box(5, 14, "deep13")


@pytest.mark.parametrize("title", ["Flame graph", "Timeline", "Table"])
def test_arrow_keys_work_after_a_click_on_a_tab(report, title):
    report.tab(title)
    report.press("ArrowDown", "ArrowDown")
    expect(report.heading).to_have_text("libnum" if title == "Table" else "reports")


def test_arrow_keys_work_after_a_click_on_a_button(report):
    report.button("Memory")
    report.press("ArrowDown", "ArrowDown", "Enter")
    expect(report.heading).to_have_text("json")
    report.expect_box(99, 1, "json")


def test_a_picked_saving_narrows_the_packages(open_page, tmp_path):
    script = Script()
    with script.loading("reports", 1, 10):
        script.load("libkit.charts", 1, 50)
    script.load("libkit.text", 2, 5)
    script.load("mail", 3, 5)
    report = open_page("report", script.save(tmp_path / "t.json"), at="#view=savings")
    report.panel.locator("a.saving", has_text="import reports").click()
    report.tab("Table")
    report.button("Packages")
    expect(report.names()).to_have_text(["libkit", "reports"])
    expect(report.panel.locator("tbody .badge")).to_have_text(["1 of 2 picked"])
