"""Times the HTML report in headless Chromium, on `import pandas` and on ten times its events.

    PYTHONPATH=tests build/venv/bin/python tests/bench/viewer.py

"Draws" runs from the start of navigation until the frame that first shows the graph is over.
A zoom frame is one step of Ctrl + wheel, in and out again over the whole run, and includes turning
the canvas into pixels. The window is 1366 by 768, with no GPU. Prints a Markdown table.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from commands import COMMAND, write_copies
from playwright.sync_api import Browser, Page, sync_playwright

OPENINGS = 5
ZOOM_STEPS = 25
FRAME_TARGET_MS = 16
CODE_TARGET_KB = 150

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


def open_page(browser: Browser, report: Path, view: str) -> tuple[Page, float]:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(STOPWATCH)
    page.goto(f"{report.as_uri()}#view={view}", timeout=120_000)
    return page, page.evaluate("drawn")


def opening_ms(browser: Browser, report: Path, view: str) -> float:
    times = []
    for _ in range(OPENINGS):
        page, time = open_page(browser, report, view)
        times.append(time)
        page.close()
    return statistics.median(times)


def zoom_frame_ms(browser: Browser, report: Path, view: str) -> float:
    """The 95th percentile."""
    page, _ = open_page(browser, report, view)
    page.mouse.move(500, 200)
    page.evaluate("new Promise(nextFrame).then(() => frameTimes.length = 0)")
    page.keyboard.down("Control")
    for delta in [-30] * ZOOM_STEPS + [30] * ZOOM_STEPS:
        page.mouse.wheel(0, delta)
        page.evaluate("new Promise(nextFrame)")
    times: list[float] = page.evaluate("frameTimes")
    page.close()
    return statistics.quantiles(times, n=20)[-1]


def print_row(what: str, value: float, target: float, unit: str) -> None:
    verdict = "met" if value < target else "missed"
    print(f"| {what} | {value:,.1f} {unit} | {target:,} {unit} | {verdict} |", flush=True)


def measure(browser: Browser, label: str, trace: Path, target_ms: int) -> Path:
    report = trace.with_suffix(".html")
    subprocess.run([COMMAND, "report", trace, "--format", "html", "-o", report], check=True)
    label += f" ({report.stat().st_size / 2**20:.1f} MB)"
    for view in ("overview", "timeline"):
        print_row(f"{label}: {view} draws", opening_ms(browser, report, view), target_ms, "ms")
    for view in ("flame", "timeline"):
        time = zoom_frame_ms(browser, report, view)
        print_row(f"{label}: {view} zoom frame, 95th percentile", time, FRAME_TARGET_MS, "ms")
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
