"""Text, JSON and the page give the same figures in the same order, for every command.

Each test lists rows from the JSON, and looks for them in the lines of the text and of the page.
"""

import json
import re
import sys

import pytest
from pages import microseconds

from support.installs import importtrace, write_files
from support.scripted import Script, ask, page_data, show

ALL_ROWS = "--top=1000"
TIME = re.compile(r"(?<![\w.])[\d.]+ (?:s|ms|µs|us)\b|(?<= )\u2013(?= )")


def taking(milliseconds):
    return f"import time\ntime.sleep({milliseconds / 1000})\n"


FILES = {
    "main.py": "import kit\nimport charts\nimport mail\nimport noisy\nkit.used()\n"
    "def later(): charts.draw(), mail.send()\n",
    "server.py": """
        import os, importtrace
        import kit
        importtrace.mark("ready")
        for _ in range(3):
            if not os.fork():
                import charts
                import mail
                import noisy
                raise SystemExit
            os.wait()
    """,
    "kit/__init__.py": "import kit.core\n" + taking(4) + "def used(): pass\n",
    "kit/core.py": taking(9),
    "charts/__init__.py": "import charts.axes\nimport fonts\n" + taking(12),
    "charts/axes.py": taking(20),
    "mail.py": "import fonts\n" + taking(15),
    "fonts.py": taking(7),
    "noisy.py": "import colorsys\nimport os\nos.system('true')\n" + taking(3),
    "colorsys.py": "",
}
RECORDINGS = {
    "one process": ("main.py", "--uses"),
    "repeated runs": ("main.py", "--repeat=3"),
    "workers": ("server.py",),
}


@pytest.fixture(scope="module", params=RECORDINGS)
def trace(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    write_files(folder, FILES)
    script, *options = RECORDINGS[request.param]
    command = ("-o", "t/", "--", sys.executable, "-B", script)
    result = importtrace("run", "--lines", *options, *command, cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder / "t"


def row(item, *keys, words=()):
    """The times that these keys have, and their other values as words."""
    times = [abs(item[key]) for key in keys if key.endswith("_us")]
    return times, [*(str(item[key]) for key in keys if not key.endswith("_us")), *words]


def line_has(line, times, words):
    """The times come in this order, to the digits shown. The words may be in any column."""
    shown = iter([microseconds(time.replace("us", "µs")) for time in TIME.findall(f" {line} ")])
    rest = TIME.sub("", line)
    return all(time in shown for time in times) and all(
        re.search(rf"(?<![\w.]){re.escape(word)}(?!\w|\.\w)", rest) for word in words
    )


def assert_shows(rows, **formats):
    assert rows
    for name, lines in formats.items():
        unread = iter(lines.splitlines() if isinstance(lines, str) else lines)
        for times, words in rows:
            found = any(line_has(line, times, words) for line in unread)
            assert found, f"the {name} lacks {times} {words}, or has it too early:\n{lines}"


def lines_of(report, selector):
    """A line for each of these elements, with a space between its parts."""
    return report.page.locator(selector).evaluate_all(
        """elements => elements.map(element => {
            const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), parts = [];
            while (texts.nextNode()) parts.push(texts.currentNode.data.trim());
            return parts.join(" ");
        })"""
    )


def site_of(statement):
    return f"{statement['file'].rpartition('/')[2]}:{statement['line']}"


def saving_rows(savings, *keys):
    return [row(each, *keys, words=[site_of(each["statements"][0])]) for each in savings]


def test_a_wrong_figure_or_order_is_noticed():
    rows = [([2000, 3000], ["kit"]), ([1000], ["kit.core"])]
    assert_shows(rows, text="2.0 ms 3.0 ms kit\n1.0 ms kit.core")
    for wrong in (
        "2.1 ms 3.0 ms kit\n1.0 ms kit.core",
        "3.0 ms 2.0 ms kit\n1.0 ms kit.core",
        "2.0 ms 3.0 ms kit.core\n1.0 ms kit.core",
        "1.0 ms kit.core\n2.0 ms 3.0 ms kit",
    ):
        with pytest.raises(AssertionError, match="lacks"):
            assert_shows(rows, text=wrong)


def test_the_page_holds_the_json_of_the_commands(trace):
    data, report = page_data("report", trace), ask("report", trace)
    for key in ("lines", "callees"):
        report[key] = [item for item in report[key] if item["self_us"] >= 20]
    assert data["report"] == report
    savings = ask("savings", trace)
    del savings["remaining"], savings["subcommands"]  # the page does not show them
    assert data["savings"] == savings
    assert data["doctor"] == ask("doctor", trace, "--all")
    assert page_data("diff", trace, trace)["diff"] == ask("diff", trace, trace)
    assert set(data) == {"version", "report", "savings", "doctor", "drawing"}


def test_report(open_page, trace):
    answer, page, summary = ask("report", trace), open_page("report", trace), show("report", trace)

    def listed(name):
        return show("report", trace, "--show", name, ALL_ROWS)

    totals = [row(answer, "total_us", "module_count", "cpu_us")]
    assert_shows(totals, text=summary, page=lines_of(page, "#panel h1"))
    phases = [([time], []) for time in sorted(answer["phases_us"].values(), reverse=True)]
    assert_shows(phases, text=listed("phases"), page=lines_of(page, "#panel .phases li"))
    best = saving_rows(answer["suggestions"], "saved_us", "saved_modules", "verdict")
    assert_shows(best, text=summary, page=lines_of(page, "a.suggestion"))

    page.tab("Table")
    costs = ("name", "self_us", "total_us", "retained_us")
    # The page lists no line or callee that took next to nothing.
    lines, callees = (
        [i for i in answer[key] if i["self_us"] > 500] for key in ("lines", "callees")
    )
    for name, title, rows in (
        ("modules", "Modules", [row(module, *costs) for module in answer["modules"]]),
        ("packages", "Packages", [row(p, *costs, "module_count") for p in answer["packages"]]),
        ("lines", "Slow lines", [row(line, "self_us", "line") for line in lines]),
        ("callees", "Callees", [row(c, "name", "self_us", "count", "modules") for c in callees]),
    ):
        page.panel.locator(".switcher").get_by_text(title, exact=True).click()
        assert_shows(rows, text=listed(name), page=lines_of(page, "tbody tr"))

    if answer["late"]:
        page.tab("Processes")
        each = [row(process, "pid", "total_us", "module_count") for process in answer["processes"]]
        assert_shows(each, text=listed("processes"), page=lines_of(page, ".role .record"))
        roles = [row(role["per_process"], "p50_us", "count") for role in answer["roles"]]
        assert_shows(roles, text=listed("roles"), page=lines_of(page, ".role h2"))
        late = [row(i["per_process"], "p50_us", words=[site_of(i)]) for i in answer["late"]]
        assert_shows(late, text=listed("late"), page=lines_of(page, ".late .record"))


def test_savings(open_page, trace):
    answer, text = ask("savings", trace), show("savings", trace, ALL_ROWS)
    page = open_page("report", trace, at="#view=savings")
    ranking = saving_rows(
        answer["savings"], "saved_us", "cumulative_us", "saved_modules", "verdict"
    )
    assert_shows(ranking, text=text, page=lines_of(page, "a.saving"))
    if answer["never_used"]:
        page.tab("Overview")
        unused = [row(answer["never_used"], "total_us", "module_count")]
        assert_shows(unused, text=text, page=lines_of(page, "#panel .alert"))

        page.tab("Plan")
        page.button("Tick all")
        steps = saving_rows(answer["plan"]["steps"], "saved_us", "total_saved_us", "saved_modules")
        assert_shows(steps, text=text, page=lines_of(page, ".step"))
        whole = [row(answer["plan"], "saved_us", "saved_modules")]
        assert_shows(whole, text=text, page=lines_of(page, "#joint h1"))


def test_why(open_page, trace):
    answer, text = ask("why", "charts.axes", trace), show("why", "charts.axes", trace)
    page = open_page("report", trace, at="#module=charts.axes")
    costs = [row(answer, "self_us", "total_us", "retained_us")]
    assert_shows(costs, text=text, page=lines_of(page, "#details .figures"))
    chain = [([], [site_of(link)]) for link in answer["chain"]]
    assert_shows(chain, text=text, page=lines_of(page, "#details .chain li"))
    search = [row(finder, "finder", "total_us") for finder in answer["search"]]
    assert_shows(search, text=text, page=lines_of(page, "#details .search li"))


def test_doctor(open_page, trace):
    findings, text = ask("doctor", trace, "--all")["findings"], show("doctor", trace, "--all")
    page = open_page("report", trace, at="#view=findings")
    headings = [row(finding, "severity", "kind") for finding in findings]
    assert_shows(headings, text=text, page=lines_of(page, ".finding h2"))
    evidence = [([], [i["place"]]) for each in findings for i in each["evidence"] if i["place"]]
    assert_shows(evidence, text=text, page=lines_of(page, ".finding details dt"))


def runs_of(folder, **times):
    for run in range(3):
        script = Script()
        for line, (name, milliseconds) in enumerate(times.items(), 1):
            script.load(name, line, milliseconds + run / 10)
        script.save(folder / f"run-{run + 1}" / "importtrace-7.json")
    return folder


def test_diff(open_page, tmp_path):
    old = runs_of(tmp_path / "old", quicker=30, slower=10, legacy=6)
    new = runs_of(tmp_path / "new", quicker=19, slower=35, mail=8, charts=14)
    answer, text, page = ask("diff", old, new), show("diff", old, new), open_page("diff", old, new)
    sides = [row(answer[side], "total_us", "modules") for side in ("old", "new")]
    assert_shows([row(answer["total"], "change_us")], text=text, page=lines_of(page, "#panel h1"))
    assert_shows(sides, text=text)
    assert_shows([(times, []) for times, _ in sides], page=lines_of(page, ".sides b"))
    for key in ("added_by", "removed_by"):
        causes = [row(cause, "self_us", words=cause["modules"]) for cause in answer[key]]
        assert_shows(causes, text=text, page=lines_of(page, "a.cause"))

    page.tab("Changes")
    for key in ("modules", "packages"):
        page.button(key.title())
        moved = [change for change in answer[key] if change["trend"] in ("slower", "faster")]
        for keys in (("name", "old_us", "new_us"), ("name", "change_us")):
            rows = [row(change, *keys) for change in moved]
            assert_shows(rows, text=text, page=lines_of(page, "tbody tr"))


def test_check(open_page, trace):
    command = ("check", trace, "--max-ms=1", "--forbid=charts")
    text = importtrace(*command).stdout
    answer = json.loads(importtrace(*command, "--json").stdout)
    total = [row(answer["trace"], "total_us", "modules")]
    assert_shows(total, text=text, page=lines_of(open_page("report", trace), "#panel h1"))
    causes = [
        row(cause, "self_us", words=cause["modules"][:1])
        for rule in answer["rules"]
        for cause in rule["causes"][:3]
    ]
    assert_shows(causes, text=text)
