"""The plan, uses, slow lines and marks."""

import shlex
import sys

import pytest
from pages import microseconds
from playwright.sync_api import expect

from support.installs import importtrace, write_files
from support.scripted import Script, ask, record

FILES = {
    "main.py": "import app\napp.main()",
    "app.py": """
        import charts
        import exports
        from tools import mailer
        import settings

        def main():
            return settings.DEBUG

        def later():
            return charts, exports, mailer
    """,
    "charts.py": "import frames\ndef draw():\n    return frames",
    "exports.py": "import frames\ndef save():\n    return frames",
    "frames.py": "import time\ntime.sleep(0.06)",
    "tools/__init__.py": "",
    "tools/mailer.py": "import time\ntime.sleep(0.03)",
    "settings.py": "import time\nDEBUG = True\ntime.sleep(0.1)  # <b>slow</b>",
}


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("advice")
    write_files(folder, FILES)
    command = ("--uses", "--lines", "-o", "t/", "--", sys.executable, "-B", "main.py")
    assert importtrace("run", *command, cwd=folder).returncode == 0
    return folder / "t"


def joint_saving(report):
    return microseconds(report.panel.locator("#joint h1 b").inner_text())


def test_the_joint_saving_follows_the_ticks(open_page, trace):
    report, plan = open_page("report", trace, at="#view=plan"), ask("savings", trace)["plan"]
    assert plan["saved_us"] == joint_saving(report)
    expect(report.panel.locator("#joint")).to_contain_text(f"{len(plan['modules'])} modules")
    expect(report.panel.locator(".reason")).to_have_text(
        ["deferrablethis run never used it"] * len(plan["statements"])
    )
    report.button("Tick none")
    assert joint_saving(report) == 0
    # The first saves little, since the second still loads what they share.
    ticked = []
    for place in ("app.py:1", "app.py:2", "app.py:3"):
        report.panel.locator(".statement", has_text=place).get_by_role("checkbox").check()
        ticked.append(f"--without={place}")
        assert ask("savings", trace, *ticked)["saved_us"] == joint_saving(report)
    report.page.reload()
    assert ask("savings", trace, *ticked)["saved_us"] == joint_saving(report)
    report.page.go_back()
    expect(report.panel.locator("#joint")).to_contain_text("Deferring 2 of")

    report.button("Tick none")
    for step, box in zip(
        plan["steps"], report.panel.locator(".step > label input").all(), strict=True
    ):
        box.check()
        assert step["total_saved_us"] == joint_saving(report)


def test_only_ticked_statements_put_the_saving_in_doubt(python, open_page, tmp_path):
    app = """
        import charts
        try:
            import settings
        except ImportError:
            settings = None

        def later():
            return charts, settings
    """
    trace = record(python, tmp_path, {**FILES, "main.py": "import app", "app.py": app})
    report = open_page("report", trace, at="#view=plan")
    joint = report.panel.locator("#joint h1")
    expect(joint).to_contain_text("up to")
    report.panel.locator(".statement", has_text="unknown").get_by_role("checkbox").uncheck()
    expect(joint).not_to_contain_text("up to")
    assert joint_saving(report) != 0


def test_the_command_leaves_what_is_not_ticked(open_page, trace):
    report = open_page("report", trace, at="#view=plan")
    report.panel.locator(".statement", has_text="mailer").get_by_role("checkbox").uncheck()
    report.button("Copy")
    words = shlex.split(report.page.evaluate("getSelection().toString()"))
    assert words == [
        *("importtrace", "fix", "--keep", "tools.mailer", "-o", "faster.diff"),
        *("--", sys.executable, "-B", "main.py"),
    ]
    result = importtrace(*words[1:], cwd=trace.parent)
    assert result.returncode == 0, result.stderr
    patch = (trace.parent / "faster.diff").read_text()
    assert "-import" in patch
    assert "-from tools" not in patch


def test_the_command_for_a_server_shows_what_to_fill_in(open_page, tmp_path):
    main = "import os, signal, app\nos.kill(os.getpid(), signal.SIGTERM)"
    write_files(tmp_path, {**FILES, "main.py": main})
    importtrace("run", "-o", "t/", "--", sys.executable, "-B", "main.py", cwd=tmp_path)
    report = open_page("report", tmp_path / "t", at="#view=plan")
    expect(report.panel.locator(".command code")).to_contain_text("fix --until '…' -o")
    expect(report.panel.locator("#joint")).to_contain_text("After --until, put text that it prints")


def test_the_graph_shows_what_was_never_used(open_page, trace):
    report = open_page("report", trace, at="#view=flame&module=app")
    unused = ask("report", trace)["never_used"]
    report.button("By use")
    entry = report.page.locator("#legend .entry", has_text="never used").inner_text()
    assert unused["total_us"] == microseconds(entry)
    for name, paint in (("settings", "use-used"), ("frames", "use-never")):
        report.search(name)
        report.press("Enter", "Escape")
        report.page.locator("#chart").press("Enter")
        row = {"settings": 2, "frames": 3}[name]
        report.expect_box(50, row, name)
        assert report.colour(50, row) == report.paint(paint)


def test_slow_lines_and_callees(open_page, trace):
    report, numbers = open_page("report", trace, at="#module=settings"), ask("report", trace)
    slowest = report.section("Slow lines").locator("li").first
    expect(slowest.locator("code")).to_contain_text("time.sleep(0.1)")
    [line] = [row for row in numbers["lines"] if (row["module"], row["line"]) == ("settings", 3)]
    assert line["self_us"] == microseconds(slowest.locator("b").inner_text())
    report.tab("Table")
    report.button("Slow lines")
    assert numbers["lines"][0]["self_us"] == microseconds(report.cells()[0][2])
    report.button("Callees")
    name, _, time, calls, _ = report.cells()[0]
    callee = numbers["callees"][0]
    assert (callee["name"], callee["self_us"], callee["count"]) == (
        name,
        microseconds(time),
        int(calls),
    )
    report.names().first.click()
    expect(report.section("Slow lines that call it")).to_contain_text("settings, line 3")


def test_what_was_not_recorded_says_how_to_record_it(report):
    report.button("By use")
    expect(report.page.locator("#toolbar code")).to_have_text("importtrace run --uses")
    report.tab("Table")
    for title in ("Slow lines", "Callees"):
        report.button(title)
        expect(report.panel.locator(".empty code")).to_have_text("importtrace run --lines")


def test_marks_and_late_imports_on_the_timeline(open_page, tmp_path):
    script = Script()
    script.load("early", 1, 40)
    script.now += 10_000
    script.event("i", "mark", "ready")
    script.now += 30_000
    script.load("tardy", 2, 20)
    report = open_page("report", script.save(tmp_path / "trace.json"), at="#view=timeline")
    report.expect_box(50, 0, "ready")
    assert report.colour(50, 1) == report.paint("event")
    assert report.colour(67, 1) != report.colour(45, 1) == report.paint("canvas")
    expect(report.page.get_by_label("Step through").locator("option")).to_have_text(
        ["1 late load", "1 mark"]
    )
    report.button("Next")
    expect(report.heading).to_have_text("import tardy")
