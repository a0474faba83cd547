"""What the commands make of `lines` and `callees`, on traces with exact times."""

import json
import os
import re
import time

import pytest

from support.installs import importtrace
from support.scripted import Script, ask, by_name, show

MS = 1_000_000
SOURCE = """\
import web
try:
    setup()
    load_certificates()
finally:
    done()

@dataclass(order=True)
class Point:
    x: int
PASSWORD = "hunter2"
"""
PARTS = [(1, 1, 1), (2, 2, 0), (3, 3, 2), (4, 4, 40), (6, 6, 3), (8, 9, 10), (11, 11, 0)]
CALLS = [
    (3, 1, 2, "web.setup"),
    (4, 1, 39, "web.load_certificates"),
    (6, 1, 3, "web.done"),
    (8, 1, 1, "dataclasses.dataclass"),
    (8, 1, 8, "dataclasses.dataclass.<locals>.wrap"),
]


def lists(file, parts, calls):
    return {
        "file": str(file),
        "lines": [f"{first} {last} {ms * MS}" for first, last, ms in parts],
        "callees": [f"{line} {count} {ms * MS} {name}" for line, count, ms, name in calls],
    }


def run_body(script, name, file, parts, calls, inside=lambda: None):
    with (
        script.span("module", name, result="loaded", origin=str(file)),
        script.span("loader", "body", sum(p[2] for p in parts), **lists(file, parts, calls)),
    ):
        inside()


def save(folder, name="trace.json", parts=PARTS, calls=CALLS):
    script = Script(lines=True, cwd=str(folder), start_time=time.time() + 1)

    def inside():
        run_body(script, "web", folder / "web.py", [(1, 1, 7)], [(1, 2, 6, "web.setup")])
        script.leaf("gc", "gc", 100)

    run_body(script, "app", folder / "app.py", parts, calls, inside)
    return script.save(folder / name)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "app.py").write_text(SOURCE)
    (tmp_path / "web.py").write_text("setup(); setup()\n")
    return tmp_path


def places(answer, module="app"):
    lines = [line for line in answer["lines"] if line["module"] == module]
    return [(line["line"], line["last_line"], line["self_us"] / 1000) for line in lines]


@pytest.mark.parametrize(("bom", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_block_is_one_statement(project, bom, ending):
    (project / "app.py").write_bytes((bom + SOURCE.replace("\n", ending)).encode())
    report = ask("report", save(project))
    assert places(report) == [(2, 6, 45), (8, 10, 10), (1, 1, 1), (11, 11, 0)]
    assert by_name(report["modules"])["app"]["phases_us"]["body"] == 56_000
    assert [line["source"] for line in report["lines"]] == [
        "try: ... load_certificates()",
        "@dataclass(order=True) ... class Point:",
        "setup(); setup()",
        "import web",
        None,
    ]
    assert (report["notes"], report["without_lines"], report["lines_hint"]) == ([], [], None)


def test_callees_are_summed_over_modules(project):
    callees = ask("report", save(project))["callees"]
    assert [(c["name"], c["self_us"], c["count"], c["modules"]) for c in callees] == [
        ("web.load_certificates", 39_000, 1, 1),
        ("dataclasses.dataclass", 9_000, 1, 1),
        ("web.setup", 8_000, 3, 2),
        ("web.done", 3_000, 1, 1),
    ]


def test_report_and_why_show_them(project):
    trace = save(project)
    for text in (show("report", trace), show("why", "app", trace)):
        assert "45.0 ms app.py:2 try: ... load_certificates()" in text
        assert re.search("39.0 ms 1 (1 )?web.load_certificates", text)
    assert "8.0 ms 3 2 web.setup" in show("report", trace, "--show", "callees")
    why = ask("why", "web", trace)
    assert (len(why["lines"]), places(why, "web")) == (1, [(1, 1, 7)])
    assert [(c["name"], c["self_us"], c["count"]) for c in why["callees"]] == [
        ("web.setup", 6000, 2)
    ]


def test_the_page_has_the_source_of_slow_statements_only(project):
    page = importtrace("report", save(project), "--format", "html").stdout
    assert "try: ... load_certificates()" in page
    assert "hunter2" not in page


def test_folded_has_their_frames_and_the_same_total(project):
    folded = show("report", save(project), "--format", "folded")
    stacks = {line.rpartition(" ")[0]: int(line.split()[-1]) for line in folded.splitlines()}
    assert stacks["app;app.py:2 (try: ... load_certificates());web.load_certificates"] == 39_000
    assert stacks["app;app.py:2 (try: ... load_certificates())"] == 1_000
    assert stacks["app;web;web.py:1 (setup(): setup());web.setup"] == 6_000
    assert (stacks["app;[gc]"], sum(stacks.values())) == (100_000, 163_000)


@pytest.mark.parametrize(
    ("spoil", "note"),
    [
        (os.remove, "cannot be read"),
        (lambda path: os.utime(path, (0, time.time() + 60)), "has changed since the trace"),
        (lambda path: path.write_text("import web\n"), "has changed since the trace"),
    ],
)
def test_other_source_than_what_ran_is_not_quoted(project, spoil, note):
    spoil(project / "app.py")
    trace = save(project)
    report = ask("report", trace)
    assert sorted(places(report)) == PARTS
    assert f"The source of app {note}" in report["notes"][0]
    assert "app.py:4 (mostly in web.load_certificates)" in show("report", trace)


def test_diff_follows_statements_that_an_edit_moved(project):
    old = save(project, "old.json")
    (project / "app.py").write_text(SOURCE.replace("import web\n", "import web\nwarm_up()\n"))
    parts = [PARTS[0], (2, 2, 20), *((a + 1, b + 1, ms) for a, b, ms in PARTS[1:])]
    calls = [(2, 1, 20, "web.warm_up"), *((line + 1, *rest) for line, *rest in CALLS)]
    parts[4], calls[2] = (5, 5, 10), (5, 1, 9, "web.load_certificates")
    new = save(project, "new.json", parts, calls)
    diff = ask("diff", old, new)
    changed = [line for line in diff["lines"] if line["change_us"]]
    assert [(c["old_line"] is None, c["line"], c["old_us"], c["new_us"]) for c in changed] == [
        (False, 3, 45_000, 15_000),
        (True, 2, 0, 20_000),
    ]
    text = show("diff", old, new)
    assert "+20.0 ms none 20.0 ms app.py:2 warm_up()" in text
    assert "-30.0 ms 39.0 ms 9.0 ms web.load_certificates" in text
    assert "-20.0 ms 20.0 ms gone app.py:2 warm_up()" in show("diff", new, old)


def plain(path, *bodies_ms, **header):
    script = Script(**header)
    for number, ms in enumerate(bodies_ms):
        script.load(f"m{number}" if number else "app", number + 1, ms)
    return script.save(path)


def test_diff_takes_no_missing_lines_for_a_saving(project):
    old = save(project)
    diff = ask("diff", old, plain(project / "plain.json", 56))
    assert (diff["lines"], diff["callees"]) == ([], [])
    assert any(f"Only {old} was recorded with --lines" in note for note in diff["notes"])
    diff = ask("diff", old, plain(project / "lost.json", 56, lines=True))
    assert (places_of(diff), diff["callees"]) == (["web"], [])


def places_of(diff):
    return [line["module"] for line in diff["lines"]]


def test_the_switch_is_named_where_one_body_dominates(tmp_path):
    trace = plain(tmp_path / "one.json", 180, 20, 20)
    hint = "The body of app takes 180.0 ms: 'importtrace run --lines' splits it by statement."
    report = ask("report", trace)
    assert (report["lines"], report["callees"], report["lines_hint"]) == ([], [], hint)
    assert hint in show("report", trace).replace("\n", " ")
    assert "--lines" in show("why", "app", trace)
    assert "--lines" not in show("why", "m1", trace)
    assert "--lines" not in show("report", plain(tmp_path / "even.json", *[20] * 10))


def test_damaged_items_get_no_more_than_the_body(project):
    trace = save(project)
    events = json.loads(trace.read_text())
    body = next(event["args"] for event in events if event["name"] == "body")
    body["lines"] = ["", "x", "0 0 5", "4 2 5", "-1 1 1", f"1 1 {10**30}", f"{10**12} 3 1"]
    body["callees"] = ["1 1", "99 1 5 nowhere", f"1 1 {10**30} huge"]
    trace.write_text(json.dumps(events))
    report = ask("report", trace)
    assert places(report) == [(1, 1, 56)]
    assert by_name(report["callees"]).keys() == {"huge", "web.setup"}
    assert by_name(report["callees"])["huge"]["self_us"] <= 56_000


def test_a_wait_for_a_core_comes_off_the_statement_that_waited(project):
    script, file = Script(lines=True), project / "app.py"
    last = {"file": str(file), "lines": [f"8 9 {12 * MS}/{4 * MS}"]}
    with (
        script.span("module", "app", result="loaded", queued_us=45_000, cpu_us=10_000),
        script.span("loader", "body", **last),
    ):
        script.load("web", 1, 6, queued_us=5_000)
        script.now += 148_000
        lines = [f"1 1 {100 * MS}", f"3 3 {48 * MS}/{36 * MS}"]
        callees = [f"3 1 {10 * MS} web.setup", f"3 1 {37 * MS}/{36 * MS} web.done"]
        script.event("i", "lines", "lines", file=str(file), lines=lines, callees=callees)
        script.now += 12_000
    report = ask("report", script.save(project / "trace.json"))
    assert [round(ms) for _, _, ms in places(report)] == [100, 12, 8]
    assert [callee["self_us"] for callee in report["callees"]] == [10_000, 1_000]
    assert by_name(report["modules"])["app"]["phases_us"]["body"] == 120_000


def test_one_short_wait_makes_no_statement_slow(project):
    script, file = Script(lines=True), project / "app.py"
    lines = [f"1 1 {100 * MS}", f"11 11 {5 * MS}/{4 * MS}"]
    with (
        script.span("module", "app", result="loaded", queued_us=4_000),
        script.span("loader", "body", 105, file=str(file), lines=lines),
    ):
        pass
    report = ask("report", script.save(project / "trace.json"))
    assert places(report) == [(1, 1, 100), (11, 11, 1)]
    app = by_name(report["modules"])["app"]
    assert (app["phases_us"]["body"], app["queued_us"]) == (101_000, 4_000)


def test_a_wait_before_the_body_comes_off_none_of_its_statements(project):
    script, file = Script(lines=True), project / "app.py"
    with script.span("module", "app", result="loaded", queued_us=30_000, cpu_us=2_000):
        script.leaf("loader", "compile", 32)
        with script.span("loader", "body", **lists(file, [(11, 11, 0)], [])):
            script.now += 100_000
            script.event("i", "lines", "lines", **lists(file, [(1, 1, 100)], []))
    report = ask("report", script.save(project / "trace.json"))
    assert places(report)[0] == (1, 1, 100)
    assert by_name(report["modules"])["app"]["phases_us"]["compile"] == pytest.approx(2000, abs=1)
