"""Times the HTML report in headless Chromium, on `import pandas` and on ten times its events.

    PYTHONPATH=tests build/venv/bin/python tests/bench/viewer.py

"Draws" runs from the start of navigation until the frame that first shows the graph is over.
A zoom frame is one step of Ctrl + wheel, in and out again over the whole run, and includes turning
the canvas into pixels. Each is also given as CPU time of the page's main thread, which holds on a
busy machine. The window is 1366 by 768, with no GPU. Prints a Markdown table.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from commands import COMMAND, write_copies
from playwright.sync_api import Browser, Page, sync_playwright

OPENINGS = 5
ZOOM_STEPS = 25
FRAME_TARGET_MS = 16
CODE_TARGET_KB = 200
UNITS = ("ms", "ms of CPU")

STOPWATCH = """
const fillText = CanvasRenderingContext2D.prototype.fillText;
window.drawn = new Promise((resolve) => {
  CanvasRenderingContext2D.prototype.fillText = function (...values) {
    CanvasRenderingContext2D.prototype.fillText = fillText;
    fillText.apply(this, values);
    setTimeout(() => resolve(performance.now()));
  };
});
window.frameTimes = [];
window.nextFrame = requestAnimationFrame.bind(window);
window.requestAnimationFrame = (draw) => nextFrame(() => {
  const start = performance.now();
  draw();
  document.querySelector("canvas").getContext("2d").getImageData(0, 0, 1, 1);
  frameTimes.push(performance.now() - start);
});
"""


def cpu_clock(page: Page) -> Callable[[], float]:
    """Milliseconds that the page's main thread has run."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def read() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    return read


def open_page(browser: Browser, report: Path, view: str) -> tuple[Page, float, float]:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(STOPWATCH)
    clock = cpu_clock(page)
    page.goto(f"{report.as_uri()}#view={view}", timeout=120_000)
    return page, page.evaluate("drawn"), clock()


def opening_ms(browser: Browser, report: Path, view: str) -> tuple[float, float]:
    """The medians of wall time and of CPU time."""
    times = []
    for _ in range(OPENINGS):
        page, *both = open_page(browser, report, view)
        times.append(both)
        page.close()
    wall, cpu = map(statistics.median, zip(*times, strict=True))
    return wall, cpu


def zoom_frame_ms(browser: Browser, report: Path, view: str) -> tuple[float, float]:
    """The 95th percentiles of wall time and of CPU time."""
    page, *_ = open_page(browser, report, view)
    page.mouse.move(500, 200)
    page.evaluate("new Promise(nextFrame).then(() => frameTimes.length = 0)")
    page.keyboard.down("Control")
    clock = cpu_clock(page)
    readings = [clock()]
    for delta in [-30] * ZOOM_STEPS + [30] * ZOOM_STEPS:
        page.mouse.wheel(0, delta)
        page.evaluate("new Promise(nextFrame)")
        readings.append(clock())
    both = page.evaluate("frameTimes"), [after - before for before, after in pairwise(readings)]
    page.close()
    wall, cpu = (statistics.quantiles(times, n=20)[-1] for times in both)
    return wall, cpu


def print_row(what: str, value: float, target: float, unit: str) -> None:
    verdict = "met" if value < target else "missed"
    print(f"| {what} | {value:,.1f} {unit} | {target:,} {unit} | {verdict} |", flush=True)


def measure(browser: Browser, label: str, trace: Path, target_ms: int) -> Path:
    report = trace.with_suffix(".html")
    subprocess.run([COMMAND, "report", trace, "--format", "html", "-o", report], check=True)
    label += f" ({report.stat().st_size / 2**20:.1f} MB)"
    for view in ("overview", "timeline"):
        for unit, time in zip(UNITS, opening_ms(browser, report, view), strict=True):
            print_row(f"{label}: {view} draws", time, target_ms, unit)
    for view in ("flame", "timeline"):
        for unit, time in zip(UNITS, zoom_frame_ms(browser, report, view), strict=True):
            print_row(f"{label}: {view} zoom frame, 95th percentile", time, FRAME_TARGET_MS, unit)
    return report


def main() -> None:
    print("| viewer | measured | target | |\n| --- | --: | --: | --- |")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        pandas, larger = Path(folder, "pandas.json"), Path(folder, "larger.json")
        record = [sys.executable, "-X", f"importtrace={pandas}", "-c", "import pandas"]
        subprocess.run(record, check=True)
        write_copies(json.loads(pandas.read_bytes()), 10, larger)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        report = measure(browser, "`import pandas`", pandas, 500)
        measure(browser, "10 times", larger, 2000)
        lines = report.read_bytes().splitlines()
        code = report.stat().st_size - max(map(len, lines))
        print_row("the page without its data", code / 1000, CODE_TARGET_KB, "KB")


if __name__ == "__main__":
    main()
