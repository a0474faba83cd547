"""A crash comes before any figure, in every view."""

from pages import shop
from playwright.sync_api import expect

from support.scripted import Script


def crashed(path):
    script = Script(argv=["python", "main.py"])
    script.load("early", 1, 5)
    script.event("M", None, "importtrace_uncaught", error="<b>Boom</b>")
    return script.save(path)


def test_a_clean_run_has_no_banner(report):
    expect(report.page.locator("#banner")).to_be_hidden()


def test_a_crash_stays_above_each_view(open_page, tmp_path):
    report = open_page("report", crashed(tmp_path / "t.json"))
    for title in ("Timeline", "Flame graph"):
        expect(report.page.locator("#banner")).to_contain_text("the program died of <b>Boom</b>")
        report.tab(title)
    assert report.page.title().startswith("Incomplete")


def test_a_diff_shows_no_gain_over_a_crash(open_page, tmp_path):
    report = open_page("diff", shop(tmp_path / "old.json"), crashed(tmp_path / "new.json"))
    expect(report.page.locator("#banner")).to_contain_text("new.json, the program died")
    expect(report.panel.locator("h1")).to_have_text("Not compared")


def test_a_log_that_ends_in_a_traceback_leads_with_the_crash(python, open_page, tmp_path):
    log = tmp_path / "log.txt"
    log.write_text(python.run("-X", "importtime", "-c", "import json, absent").stderr)
    report = open_page("report", log)
    crash = report.banner.locator(".alert").first
    expect(crash).to_contain_text("the program died of ModuleNotFoundError")
    expect(crash).to_contain_text("No module named 'absent'")
    assert report.page.title().startswith("Incomplete")
