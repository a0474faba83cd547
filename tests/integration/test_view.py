"""`view`, and the HTML and SVG files as files. tests/browser looks inside the page."""

import json
import os
from xml.etree import ElementTree

import pytest

from support.installs import importtrace
from support.scripted import Script

SVG = "{http://www.w3.org/2000/svg}"
NO_DISPLAY = {"BROWSER": "", "DISPLAY": "", "WAYLAND_DISPLAY": ""}


@pytest.fixture
def trace(tmp_path):
    script = Script()
    with script.loading("reports", 1, 25):
        script.load("libnum", 1, 50)
    script.hit("libnum", 2)
    script.load("tool", 3, 25)
    return script.save(tmp_path / "traces" / "start up.json")


def view(folder, *arguments, browser='printf "%s\\n" "$@" > opened', **env):
    """With a stand-in for xdg-open as the only program on PATH."""
    program = folder / "bin" / "xdg-open"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\n{browser}\n")
    program.chmod(0o755)
    env = {**NO_DISPLAY, "PATH": str(program.parent), **env}
    return importtrace("view", *arguments, cwd=folder, env=env)


def test_without_a_display_it_prints_the_path(trace, tmp_path):
    result = view(tmp_path, trace)
    page = tmp_path / "importtrace-start up.html"
    assert (result.returncode, result.stdout, result.stderr) == (0, f"{page}\n", "")
    assert page.read_text() == importtrace("report", trace, "--format", "html").stdout
    assert not (tmp_path / "opened").exists()
    assert view(tmp_path, "traces/").stdout == f"{tmp_path}/importtrace-traces.html\n"


@pytest.mark.parametrize(
    ("env", "before", "after"),
    [
        ({"DISPLAY": ":0"}, [], []),
        ({"WAYLAND_DISPLAY": "wayland-0"}, [], []),
        ({"BROWSER": "xdg-open --new-tab"}, ["--new-tab"], []),
        ({"BROWSER": "xdg-open %s last"}, [], ["last"]),
        ({"BROWSER": "xdg-open '%s'"}, [], []),
    ],
)
def test_it_hands_the_browser_the_path_as_one_word(trace, tmp_path, env, before, after):
    name = 'it\'s $(a) `b` "c"; #.html'
    # The browser runs on until this is read, and view must not wait for it.
    os.mkfifo(tmp_path / "opened")
    result = view(tmp_path, trace, "-o", name, "--json", **env)
    assert json.loads(result.stdout) == {"path": str(tmp_path / name), "opened": True, "notes": []}
    assert (tmp_path / "opened").read_text().splitlines() == [*before, str(tmp_path / name), *after]


def test_no_open(trace, tmp_path):
    result = view(tmp_path, trace, "--no-open", "--json", DISPLAY=":0")
    assert json.loads(result.stdout)["opened"] is False
    assert not (tmp_path / "opened").exists()


def test_a_missing_browser_is_named(trace, tmp_path):
    result = view(tmp_path, trace, BROWSER="no-such-browser")
    assert result.returncode == 0
    assert "no-such-browser: it is not installed" in result.stderr
    assert result.stdout.endswith(".html\n")


def test_bad_input_and_output(trace, tmp_path):
    for arguments, cause in [
        (["absent.json"], "absent.json"),
        ([trace, "-o", "absent/page.html"], "cannot write absent/page.html"),
        ([trace, "-o", trace], "is a trace"),
        ([trace, "-o", "-"], "report --format html"),
        ([trace, "-o", "/dev/full"], "No space left"),
    ]:
        result = view(tmp_path, *arguments, DISPLAY=":0")
        assert (result.returncode, result.stdout) == (2, "")
        assert cause in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"bin", "traces"}


def test_the_page_is_small(trace):
    assert len(importtrace("report", trace, "--format", "html").stdout.encode()) < 200_000


def draw(trace, *options):
    result = importtrace("report", trace, "--format", "svg", *options)
    assert (result.returncode, result.stderr) == (0, "")
    return ElementTree.fromstring(result.stdout)


def boxes_of(drawing):
    """{title: (paint, start, width)}, in percent of the root."""
    groups = drawing.findall(f"{SVG}g")
    spans = [[float(g.find(f"{SVG}rect").get(key)) for key in ("x", "width")] for g in groups]
    left, whole = spans[0]
    return {
        group.findtext(f"{SVG}title"): (
            group.get("class"),
            round(100 * (x - left) / whole),
            round(100 * width / whole),
        )
        for group, (x, width) in zip(groups, spans, strict=True)
    }


def test_svg_draws_either_tree(trace):
    assert boxes_of(draw(trace)) == {
        "all imports: 100.0 ms": ("plain", 0, 100),
        "reports: 75.0 ms": ("user-0", 0, 75),
        "libnum: 50.0 ms": ("installed-0", 0, 50),
        "tool: 25.0 ms": ("user-1", 75, 25),
    }
    assert boxes_of(draw(trace, "--sort", "retained"))["reports: 25.0 ms"] == ("user-0", 50, 25)


def test_svg_follows_memory(tmp_path):
    script = Script()
    script.load("slow", 1, 90, memory_kb=200)
    script.load("large", 2, 10, memory_kb=600)
    script.load("weightless", 3, 10)
    drawing = draw(script.save(tmp_path / "trace.json"), "--sort", "memory")
    assert drawing.findtext(f"{SVG}text") == "800 KB importing 3 modules"
    assert {title: box[1:] for title, box in boxes_of(drawing).items()} == {
        "all imports: 800 KB": (0, 100),
        "large: 600 KB": (0, 75),
        "slow: 200 KB": (75, 25),
    }


def test_svg_has_a_key_for_each_colour(trace, tmp_path):
    script, packages = Script(), [f"lib_with_a_long_name{index}" for index in range(7)]
    for name in packages:
        script.load(name, 1, 10)
    script.load("broken", 2, 10, result="raised")
    with script.loading("app", 3, 10):
        script.leaf("gc", "gc", 10)
    script.event("B", "module", "stuck")
    script.now += 10_000
    drawing = draw(script.save(tmp_path / "trace.json"))
    keys = {key.get("class"): int(key.get("x")) for key in drawing.findall(f"{SVG}rect[@x]")}
    special = ["other-0", "pause", "failed", "plain unfinished"]
    assert list(keys) == ["user-0", *(f"installed-{index}" for index in range(6)), *special]
    assert max(keys.values()) < 900
    words = {"not a module", "failed", "unfinished"}
    assert words < set(drawing.itertext())
    assert not words & set(draw(trace).itertext())


def test_svg_keeps_names_as_text(tmp_path):
    names = {
        "</text><script>&amp;]]>": None,
        "a\x01\uffff": "a\\x01\\uffff",
        "模块" * 300: None,
        "": None,
    }
    script = Script(argv=["<python>", "&"])
    for name in names:
        script.load(name, 1, 10)
    drawing = draw(script.save(tmp_path / "trace.json"))
    assert {f"{shown or name}: 10.0 ms" for name, shown in names.items()} < set(boxes_of(drawing))
    assert "<python>" in "".join(drawing.itertext())


def test_svg_says_what_it_does_not_show(tmp_path):
    script = Script()
    assert "0 modules" in "".join(draw(script.save(tmp_path / "empty.json")).itertext())
    script = Script()
    for index in range(50):
        script.event("B", "module", f"level{index}")
    script.now += 1000
    script.event("M", None, "importtrace_note", kind="lost-events", message="Some were lost.")
    drawing = draw(script.save(tmp_path / "deep.json"))
    assert "level0: 1.0 ms, unfinished" in boxes_of(drawing)
    for note in ("Only the first 32 of 51 levels are drawn.", "Some were lost."):
        assert note in "".join(drawing.itertext())
