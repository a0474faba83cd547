"""Retakes the pictures in docs/images, from the application in demo/. See `make screenshots`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import ViewportSize, sync_playwright

ROOT = Path(__file__).parents[1]
WINDOW: ViewportSize = {"width": 1280, "height": 760}

# The demo has no server of its own.
SERVER = """\
import os
import importtrace
import shop.orders
importtrace.mark("ready")
if os.fork() == 0:
    import shop.reports
else:
    os.wait()
"""

# The name of each picture, the command that it shows, and the address within the page.
PICTURES = [
    ("viewer", "python -m shop orders", ""),
    ("plan", "python -m shop orders", "view=plan"),
    ("timeline", "python server.py", "view=timeline&pins=late"),
]


def run(command: str, folder: Path) -> None:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    subprocess.run(
        command.split(), cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL
    )


def make_pages(folder: Path) -> dict[str, Path]:
    """The page of each command."""
    shutil.copytree(ROOT / "demo", folder)
    (folder / "server.py").write_text(SERVER)
    pages = {}
    for number, command in enumerate(dict.fromkeys(command for _, command, _ in PICTURES)):
        # Once untraced, so that the trace shows no compiling and no cold disk.
        run(command, folder)
        run(f"importtrace run -o trace-{number}/ -- {command}", folder)
        run(f"importtrace view trace-{number}/ -o {number}.html --no-open", folder)
        pages[command] = folder / f"{number}.html"
    return pages


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("take_screenshots: chromium is not on PATH")
    with tempfile.TemporaryDirectory(prefix="demo-") as scratch, sync_playwright() as playwright:
        pages = make_pages(Path(scratch, "shop"))
        browser = playwright.chromium.launch(executable_path=chromium)
        for name, command, address in PICTURES:
            page = browser.new_page(viewport=WINDOW, color_scheme="light", device_scale_factor=1.5)
            page.goto(f"{pages[command].as_uri()}#{address}")
            page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")


if __name__ == "__main__":
    main()
