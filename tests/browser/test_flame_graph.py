"""The flame graph and what every graph shares: pointer, keys, zoom, search and the address."""

import itertools
import math

from pages import shop
from playwright.sync_api import expect


def test_it_opens_on_the_answer(report):
    expect(report.panel.locator("h1")).to_contain_text("100.0 ms importing 4 modules")
    expect(report.panel.locator(".phases li")).to_have_text(["running modules100.0 ms"])
    best = report.panel.locator(".suggestion").first
    expect(best).to_contain_text("\u221270.0 msimport libframe")
    expect(best).to_contain_text("reports.py:4, main.py:2")
    expect(report.page).to_have_title("100.0 ms · python main.py · importtrace")
    report.expect_box(75, 1, "reports")
    expect(report.tooltip).to_contain_text("80.0 ms in total")
    expect(report.tooltip).to_contain_text("10.0 ms self · 50.0 ms retained")
    report.expect_box(75, 2, None)


def test_colours_follow_the_owner_and_the_theme(report):
    boxes = {"user-0": (60, 1), "installed-0": (60, 2), "installed-1": (25, 3), "stdlib-0": (95, 1)}
    for theme in report.themes():
        assert report.colour(95, 3) == {"light": [255, 255, 255], "dark": [22, 26, 34]}[theme]
        for paint, place in boxes.items():
            assert report.colour(*place) == report.paint(paint)


def test_switching_tree_and_measure(report):
    report.button("Retained")
    report.expect_box(65, 1, "libnum")
    expect(report.tooltip).to_contain_text("30.0 ms retained")
    report.expect_box(45, 2, None)
    report.button("Memory")
    report.expect_box(70, 1, "json")
    report.expect_box(99, 1, "libnum")
    report.button("Imported first")
    report.expect_box(99, 1, "reports")


def test_selection_back_and_links(report):
    report.tab("Flame graph")
    report.click(50, 2)
    expect(report.heading).to_have_text("libframe")
    report.click(90, 1)
    expect(report.heading).to_have_text("json")
    report.page.go_back()
    expect(report.heading).to_have_text("libframe")
    report.page.reload()
    expect(report.heading).to_have_text("libframe")
    assert report.choices() == {"view": "flame", "module": "libframe"}
    report.page.go_back()
    expect(report.details).to_be_hidden()


def test_a_stale_link_still_opens(open_page, tmp_path):
    at = "#view=gone&module=gone&span=999&pick=1_2&zoom=9_x&sort=gone&tree=gone"
    report = open_page("report", shop(tmp_path / "shop.json"), at=at)
    report.expect_box(90, 1, "json")
    expect(report.details).to_be_hidden()


def test_double_click_wheel_and_drag(report):
    mouse = report.page.mouse
    report.tab("Flame graph")
    report.double_click(90, 1)
    report.await_address("zoom=80000_100000")
    report.expect_box(2, 1, "json")
    mouse.down()
    mouse.move(*report.point(52, 1), steps=3)
    mouse.up()
    report.expect_box(45, 1, "reports")
    report.expect_box(55, 1, "json")
    report.button("Fit")
    report.hover(1, 1)
    report.page.keyboard.down("Control")
    for _ in range(4):
        mouse.wheel(0, -100)
    report.page.keyboard.up("Control")
    report.await_address("zoom=")
    report.expect_box(99, 3, "libnum")


def test_keys(report):
    report.press("2", "ArrowDown", "ArrowDown")
    expect(report.heading).to_have_text("reports")
    report.press("ArrowRight")
    expect(report.heading).to_have_text("json")
    expect(report.page.locator("#spoken")).to_contain_text("20.0 ms in total")
    report.press("ArrowLeft", "ArrowDown", "ArrowDown", "ArrowUp", "Enter")
    assert report.choices() == {"view": "flame", "module": "libframe", "zoom": "0_70000"}
    report.press("0", "Escape", "+")
    report.await_address("zoom=25000_75000")
    expect(report.details).to_be_hidden()
    report.press("?")
    expect(report.page.get_by_role("dialog")).to_contain_text("Retained")
    report.press("Escape", "4")
    expect(report.names()).to_have_count(4)


def test_back_undoes_each_kind_of_zoom(report):
    report.tab("Flame graph")
    report.hover(50, 1)

    def wheel():
        report.page.keyboard.down("Control")
        report.page.mouse.wheel(0, -100)
        report.page.keyboard.up("Control")

    addresses = []
    for zoom in (wheel, lambda: report.press("+"), lambda: report.button("+")):
        addresses.append(report.page.evaluate("location.hash"))
        zoom()
        report.page.wait_for_function("old => location.hash !== old", arg=addresses[-1])
    report.expect_box(99, 1, "reports")
    for address in reversed(addresses):
        report.page.go_back()
        assert report.page.evaluate("location.hash") == address
    report.expect_box(90, 1, "json")


def test_search_highlights_across_views(report):
    lit = report.colour(60, 1), report.colour(60, 2)
    report.search("LIB")
    expect(report.page.locator("#matches")).to_have_text("2 modules")
    assert report.colour(60, 1) != lit[0]
    assert report.colour(60, 2) == lit[1]
    for key, name in (("Enter", "libframe"), ("Enter", "libnum"), ("Shift+Enter", "libframe")):
        report.press(key)
        expect(report.heading).to_have_text(name)
    report.tab("Table")
    expect(report.names()).to_have_text(["libframe", "libnum"])
    report.tab("Savings")
    expect(report.panel.locator("mark").first).to_have_text("lib")


def test_a_saving_highlights_what_would_go(report):
    report.tab("Savings")
    frame, number = report.colour(60, 2), report.colour(25, 3)
    report.panel.locator("a.saving", has_text="import reports").filter(has_not_text="with").click()
    expect(report.page.locator(".chip")).to_contain_text("2 modules would go")
    assert report.colour(60, 2) == frame
    assert report.colour(25, 3) != number
    report.tab("Table")
    expect(report.names()).to_have_text(["libframe", "reports"])
    report.panel.locator(".chip").click()
    expect(report.names()).to_have_count(4)


# Machado, Oliveira and Fernandes (2009), on linear RGB.
VISIONS = {
    "normal": [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    "protan": [(0.152, 1.053, -0.205), (0.115, 0.786, 0.099), (-0.004, -0.048, 1.052)],
    "deutan": [(0.367, 0.861, -0.228), (0.280, 0.673, 0.047), (-0.012, 0.043, 0.969)],
    "tritan": [(1.256, -0.077, -0.179), (-0.078, 0.931, 0.148), (0.005, 0.691, 0.304)],
}
RELATIVE_XYZ = [(0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0177, 0.1095, 0.8728)]
PHASES = "search read unmarshal compile extension body cached machinery startup gc lock"
MEANINGS = [
    ["user-0", "stdlib-0", "other-0", "failed", *(f"installed-{n}" for n in range(6))],
    [f"trend-{trend}" for trend in ("added", "slower", "same", "faster", "removed")],
    ["use-used", "use-never", "failed", "pause"],
    ["failed", *(f"phase-{phase}" for phase in PHASES.split())],
]


def lab(colour, vision):
    values = [v / 3294 if v < 11 else ((v / 255 + 0.055) / 1.055) ** 2.4 for v in colour]
    for matrix in (vision, RELATIVE_XYZ):
        sums = (sum(a * b for a, b in zip(row, values, strict=True)) for row in matrix)
        values = [min(1, max(0, value)) for value in sums]
    x, y, z = (v ** (1 / 3) if v > 0.008856 else 7.787 * v + 16 / 116 for v in values)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def test_colour_blind_readers_can_tell_the_colours_apart(report):
    for scheme, names in ((theme, names) for theme in report.themes() for names in MEANINGS):
        pairs = itertools.combinations([(name, report.paint(name)) for name in names], 2)
        for ((a, first), (b, second)), vision in itertools.product(pairs, VISIONS):
            distance = math.dist(lab(first, VISIONS[vision]), lab(second, VISIONS[vision]))
            assert distance > 10, (scheme, vision, a, b)
