"""The address holds all of a view, so Back, a copy of it and a change of tab lose nothing."""

import pytest
from pages import many_modules, repeated, server
from playwright.sync_api import expect


def by_tabs(report, title):
    report.tab("Overview")
    report.tab("Table" if title != "Table" else "Savings")
    report.tab(title)


def by_back(report, _):
    report.tab("Overview")
    report.page.go_back()


def by_a_copy(report, _):
    address = report.page.url
    report.page.goto(address.partition("#")[0] + "#view=overview")
    report.page.reload()
    report.page.goto(address)


ways_back = pytest.mark.parametrize("come_back", [by_tabs, by_back, by_a_copy])


@ways_back
def test_the_timeline_keeps_its_zoom_and_its_track(open_page, tmp_path, come_back):
    report = open_page("report", server(tmp_path / "t"), at="#view=timeline")
    menu = report.page.get_by_label("Track")
    menu.select_option(index=3)
    report.button("+")
    place = report.scrolled("#chart"), report.choices()["timeline-zoom"], report.colour(20, 3)
    assert place[0] > 700
    come_back(report, "Timeline")
    assert place[0] == report.scrolled("#chart")
    assert place[1:] == (report.choices()["timeline-zoom"], report.colour(20, 3))
    expect(menu.locator("option:checked")).to_contain_text("worker 9")


@ways_back
def test_the_flame_graph_keeps_its_zoom_away_from_the_selection(report, come_back):
    report.tab("Flame graph")
    report.double_click(90, 1)
    report.await_address("zoom=80000_100000")
    report.press(*"a" * 40)
    report.await_address("zoom=0_20000")
    come_back(report, "Flame graph")
    report.expect_box(90, 3, "libnum")
    assert report.choices()["zoom"] == "0_20000"


@ways_back
def test_a_table_keeps_its_place(open_page, tmp_path, come_back):
    report = open_page("report", many_modules(tmp_path / "t.json"), at="#view=table")
    for count in (120, 240):
        expect(report.names()).to_have_count(count)
        report.names().last.scroll_into_view_if_needed()
    top = report.scrolled("#panel")
    report.await_address(f"table-list.{top}")
    come_back(report, "Table")
    assert report.scrolled("#panel") == top


def test_each_table_has_its_own_rows_and_order(open_page, tmp_path):
    old, new = repeated(tmp_path / "old", 40), repeated(tmp_path / "new", 40, last="csv")
    report = open_page("diff", old, new, at="#view=table")
    for kind in ("Slow lines", "Callees", "Level resolutions"):
        report.button(kind)
        report.tab("Changes")
        expect(report.names()).to_have_count(5)
        report.tab("Table")
        expect(report.panel.locator("[aria-pressed=true]")).to_have_text(kind)
    report = open_page("diff", old, new, at="#view=changes&changes=lines")
    expect(report.names()).to_have_count(5)
