"""Drives a report as a reader would, and the trace that most tests read."""

import os
import re
from contextlib import ExitStack
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from support.scripted import Script

IN_FIREFOX = os.environ.get("BROWSER_UNDER_TEST") == "firefox"
WINDOW = {"width": 1280, "height": 720}
PHONE = {"width": 390, "height": 780}
SETTLE = "await new Promise(requestAnimationFrame); await new Promise(requestAnimationFrame);"
RULER, TITLE, ROW, WRAPPER = 22, 26, 21, 3

# In one call, since a round trip for each key is most of what a tour would cost.
TOUR_STEP = f"""async number => {{
    const tab = () => document.querySelectorAll("#tabs a")[number - 1];
    tab().click();
    if (tab().ariaCurrent !== "page") throw Error(`${{tab().text}} did not open`);
    if (graph.hidden) return;
    const press = key =>
        chart.dispatchEvent(new KeyboardEvent("keydown", {{ key, bubbles: true }}));
    ["ArrowDown", "ArrowDown", "ArrowRight", "Enter"].forEach(press);
    {SETTLE}
    press("Escape");
}}"""


def shop(path, frame_ms=40, last="json"):
    """100 ms. Imported first, and retained:

    reports 80 ------------- json 20      reports 50 --- libnum 30  json 20
    libframe 70 ---------                 libframe 40
    libnum 30
    """
    script = Script(argv=["python", "main.py"], python="3.12.4", stdlib_modules=["json", "csv"])
    with (
        script.loading("reports", 1, 10, memory_kb=1000),
        script.loading("libframe", 4, frame_ms, memory_kb=900),
    ):
        script.load("libnum", 7, 30, memory_kb=100)
    script.hit("libnum", 2)
    script.load(last, 3, 20, memory_kb=3000, origin=f"/lib/{last}.py")
    return script.save(path)


def server(folder):
    """A master and three workers, whose tracks are each higher than the window."""
    master = Script(7, argv=["python", "serve.py"])
    master.load("app", 1, 10)
    for pid, time in ((8, 10), (9, 20), (10, 30)):
        worker = Script(pid, start=20, argv=["python", "serve.py"], forked=True, parent_pid=7)
        with ExitStack() as stack:
            for depth in range(30):
                stack.enter_context(worker.loading(f"deep{depth}", 2, time / 30))
        if pid == 10:
            worker.load("rare", 3, 1)
        worker.save(folder / f"importtrace-{pid}.json")
    master.event("i", "mark", "ready")
    master.now += 1000
    master.load("tardy", 4, 2)
    master.save(folder / "importtrace-7.json")
    return folder


def many_modules(path, count=300):
    """libbig.part0 is the slowest, and each later one is quicker."""
    script = Script()
    for index in range(count):
        script.load(f"libbig.part{index}", index + 1, count - index)
    return script.save(path)


def repeated(folder, *frame_times, **changes):
    for run, time in enumerate(frame_times, 1):
        shop(folder / f"run-{run}" / "importtrace-7.json", frame_ms=time, **changes)
    return folder


def microseconds(text):
    """What a time in the page stands for, as closely as its digits tell."""
    if text == "\u2013":
        return 0
    number, unit = re.search(r"([\d.]+) (s|ms|µs)", text).groups()
    scale = {"s": 1e6, "ms": 1e3, "µs": 1}[unit]
    step = scale / 10 ** len(number.partition(".")[2])
    return pytest.approx(float(number) * scale, abs=step / 2 + 0.001)


class Report:
    def __init__(self, page):
        self.page = page
        self.panel, self.details = page.locator("#panel"), page.locator("#details")
        self.banner = page.locator("#banner")
        self.whose, self.legend = page.locator("#whose"), page.locator("#legend")
        self.heading = self.details.locator("h2")
        self.tooltip, self.canvas = page.locator("#tooltip"), page.locator("#canvas")

    def tab(self, title):
        self.page.get_by_role("navigation").get_by_role("link", name=title).click()

    def button(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def search(self, text):
        self.press("/")
        self.page.keyboard.insert_text(text)

    def section(self, title):
        return self.details.locator(f"section:has(> h3:text-is('{title}'))")

    def names(self):
        return self.panel.locator("tbody .name")

    def figures(self):
        """Of the details, by label."""
        pairs = self.details.locator(".figures div").all_inner_texts()
        return {label: value for value, label in (pair.split("\n") for pair in pairs)}

    def cells(self, rows="tbody tr"):
        return self.panel.locator(rows).evaluate_all(
            "rows => rows.map(row => [...row.children].map(cell => cell.textContent))"
        )

    def scrolled(self, selector):
        self.settle()
        return self.page.locator(selector).evaluate("element => Math.round(element.scrollTop)")

    def expect_uncovered(self, element):
        """It is in the window, and nothing lies over it."""
        self.settle()
        assert element.evaluate(
            """element => {
                const { left, top, height } = element.getBoundingClientRect();
                return element.contains(document.elementFromPoint(left + 4, top + height / 2));
            }"""
        )

    def choices(self):
        return dict(parse_qsl(self.page.evaluate("location.hash")[1:]))

    def await_address(self, part):
        self.page.wait_for_function("part => location.hash.includes(part)", arg=part)

    def themes(self):
        """Sets each that this browser can be given."""
        for theme in ("dark",) if IN_FIREFOX else ("dark", "light"):
            if not IN_FIREFOX:
                self.page.emulate_media(color_scheme=theme)
            yield theme

    def settle(self):
        self.page.evaluate(f"async () => {{ {SETTLE} }}")

    def point(self, percent, row):
        """In the window. `row` counts from the top of the graph, in rows of a flame graph."""
        box = self.page.evaluate(
            f"async () => {{ {SETTLE} return canvas.getBoundingClientRect().toJSON() }}"
        )
        return box["x"] + box["width"] * percent / 100, box["y"] + RULER + (row + 0.5) * ROW

    def hover(self, percent, row):
        self.page.mouse.move(*self.point(percent, row))

    def click(self, percent, row):
        self.page.mouse.click(*self.point(percent, row))

    def double_click(self, percent, row):
        if not IN_FIREFOX:
            return self.page.mouse.dblclick(*self.point(percent, row), delay=20)
        # Driven from outside, Firefox takes the two for single clicks.
        self.click(percent, row)
        return self.page.dispatch_event("main", "click", {"detail": 2})

    def expect_box(self, percent, row, name):
        self.hover(percent, row)
        if name is None:
            expect(self.tooltip).to_be_hidden()
        else:
            expect(self.tooltip).to_be_visible()
            expect(self.tooltip.locator("b")).to_have_text(name)

    def colour(self, percent, row):
        """Just below the label."""
        self.settle()
        return self.canvas.evaluate(
            """(canvas, [part, y]) =>
                [...canvas.getContext("2d").getImageData(canvas.width * part, y, 1, 1).data]""",
            [percent / 100, RULER + int((row + 1) * ROW) - 3],
        )[:3]

    def paint(self, name):
        """The colour of a class of the palette."""
        return self.page.evaluate(
            """name => {
                const probe = document.body.appendChild(document.createElement("i"));
                probe.className = name;
                const { fill } = getComputedStyle(probe);
                probe.remove();
                return fill.match(/\\d+/g).map(Number);
            }""",
            name,
        )

    def tour(self):
        """Visits each view, and walks through its graph with the keys."""
        for number in range(1, self.page.locator("#tabs a").count() + 1):
            self.page.evaluate(TOUR_STEP, number)
