"""One tab of one browser serves all the tests: Chromium, unless BROWSER_UNDER_TEST is firefox."""

import shutil

import pytest
from pages import IN_FIREFOX, WINDOW, Report, shop
from playwright.sync_api import expect, sync_playwright

from support.installs import importtrace

PATIENCE_MS = 60_000

# A stock Firefox cannot be told these once it runs. It gets the theme that Chromium does not.
FIREFOX_SETTINGS = {
    "ui.prefersReducedMotion": 1,
    "layout.css.prefers-color-scheme.content-override": 0,
    "network.dns.disabled": True,
}


def program_named(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"neither {' nor '.join(names)} is on PATH"
    )


def launch(playwright):
    if not IN_FIREFOX:
        return playwright.chromium.launch(
            executable_path=program_named("chromium", "google-chrome")
        )
    # This channel speaks WebDriver BiDi, and so needs no patched build.
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=program_named("firefox-esr", "firefox"),
        args=["--offline"],
        firefox_user_prefs=FIREFOX_SETTINGS,
    )


class Tab:
    """Notes any error, dialog or request as a fault."""

    def __init__(self, browser):
        self.faults, self.files = [], set()
        motion = {} if IN_FIREFOX else {"reduced_motion": "reduce"}
        self.page = page = browser.new_page(viewport=WINDOW, **motion)
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        page.on("request", self.note_request)
        # Reading pixels back, as the tests do, draws a warning about speed.
        page.on("console", lambda note: "willRead" in note.text or self.faults.append(note.text))

    def note_request(self, request):
        if request.url.split("#")[0] not in self.files and not request.url.startswith("data:"):
            self.faults.append(request.url)

    def visit(self, path, at=""):
        self.files.add(path.as_uri())
        self.page.goto(path.as_uri() + at)
        return self.page


@pytest.fixture(scope="package")
def only_tab():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield Tab(browser)


@pytest.fixture
def tab(only_tab):
    only_tab.faults.clear()
    yield only_tab
    only_tab.page.mouse.move(0, 0)
    if only_tab.page.viewport_size != WINDOW:
        only_tab.page.set_viewport_size(WINDOW)
    assert not only_tab.faults


@pytest.fixture
def open_page(tab, tmp_path):
    """Opens what a command prints, in place of the page before."""

    def open_page(*command, form="html", at=""):
        path = tmp_path / f"page-{len(tab.files)}.{form}"
        result = importtrace(*command, "--format", form, "-o", path)
        assert (result.returncode, result.stderr) == (0, "")
        return Report(tab.visit(path, at))

    return open_page


@pytest.fixture
def report(open_page, tmp_path):
    return open_page("report", shop(tmp_path / "shop.json"))
