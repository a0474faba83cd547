import shutil

import pytest
from pages import Report, shop
from playwright.sync_api import expect, sync_playwright

from support.installs import importtrace

PATIENCE_MS = 60_000


@pytest.fixture(scope="package")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("neither chromium nor google-chrome is on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens what a command prints. Any error, dialog or request fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    faults, files = [], []
    context.on("weberror", lambda error: faults.append(error.error.stack))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("request", lambda request: request.url in files or faults.append(request.url))
    # Reading pixels back, as the tests do, draws a warning about speed.
    context.on("console", lambda note: "willRead" in note.text or faults.append(note.text))

    def open_page(*command, form="html", at=""):
        path = tmp_path / f"page-{len(files)}.{form}"
        result = importtrace(*command, "--format", form, "-o", path)
        assert (result.returncode, result.stderr) == (0, "")
        files.append(path.as_uri())
        page = context.new_page()
        page.goto(path.as_uri() + at)
        return Report(page)

    yield open_page
    context.close()
    assert not faults


@pytest.fixture
def report(open_page, tmp_path):
    return open_page("report", shop(tmp_path / "shop.json"))
