import pytest

from support.installs import importtrace, write_files
from support.scripted import Script, ask, by_name, show


def record(path, **times):
    script = Script()
    for line, (name, ms) in enumerate(times.items(), 1):
        script.load(name, line, ms)
    return script.save(path)


def repeat(folder, times, **others):
    for number, ms in enumerate(times, 1):
        record(folder / f"run-{number}" / "trace.json", app=ms, **others)
    return folder


def test_added_and_removed_modules_with_their_chains(tmp_path):
    old = record(tmp_path / "old.json", app=10, libgone=4)
    script = Script()
    with script.loading("app", 1, 13), script.loading("libbig", 7, 20):
        script.load("libbig.part", 2, 5)
        script.load("libdependency", 3, 1)
    script.leaf("module", "absent", result="not_found")
    new = script.save(tmp_path / "new.json")

    diff = ask("diff", old, new)
    assert [(m["name"], m["self_us"]) for m in diff["added"]] == [
        ("libbig", 20000),
        ("libbig.part", 5000),
        ("libdependency", 1000),
    ]
    assert list(by_name(diff["removed"])) == ["libgone"]
    [cause] = diff["added_by"]
    assert [(link["file"], link["line"]) for link in cause["chain"]] == [
        ("/app/main.py", 1),
        ("/app/app.py", 7),
    ]
    assert (diff["total"]["change_us"], diff["total"]["verdict"]) == (25000, "unknown")
    assert by_name(diff["modules"])["app"]["change_us"] == 3000
    assert by_name(diff["packages"])["libgone"]["change_us"] == -4000

    text = show("diff", old, new)
    assert "+25.0 ms (+179%), which may be noise" in text
    assert (
        "Added: 3 modules, 26.0 ms\nlibbig, libbig.part, libdependency 26.0 ms\n"
        "main.py:1 import app\napp.py:7 import libbig\n"
    ) in text
    assert "Removed: 1 module, 4.0 ms" in text
    assert "libdependency" in show("diff", old, new, "--format", "html")


@pytest.mark.parametrize(
    ("new", "verdict", "words"),
    [
        ([96, 104, 106, 112, 900], "noise", "+6.0 ms (+6%), which is within the noise"),
        ([150, 152, 155, 160, 90], "slower", "+52.0 ms (+52%): slower, by more than the noise"),
        ([50, 51, 52], "faster", "-49.0 ms (-49%): faster"),
        ([500, 500], "unknown", "may be noise"),
    ],
)
def test_medians_and_noise(tmp_path, new, verdict, words):
    sides = repeat(tmp_path / "old", [90, 130, 95, 100, 105]), repeat(tmp_path / "new", new)
    diff = ask("diff", *sides)
    assert (diff["total"]["old_us"], diff["total"]["verdict"]) == (100000, verdict)
    text = show("diff", *sides)
    assert words in text
    assert "The same modules load in both." in text
    assert ("self time of module" in text) == (verdict != "noise")


def test_a_module_of_one_run_counts(tmp_path):
    old, new = repeat(tmp_path / "old", [1, 2, 3]), repeat(tmp_path / "new", [1, 2, 3])
    record(new / "run-3" / "trace.json", app=3, sometimes=1)
    assert "in 1 of 3 runs\nmain.py:2 import sometimes" in show("diff", old, new)


def test_a_preloaded_module_is_not_a_difference(tmp_path):
    old = record(tmp_path / "old.json", re=1)
    new = Script(preloaded=["re"], python="3.13.0").save(tmp_path / "new.json")
    assert ask("diff", old, new)["removed"] == ask("diff", new, old)["added"] == []


def test_it_names_a_change_of_python(tmp_path):
    old, new = (Script(python=v).save(tmp_path / v) for v in ("3.12.1", "3.13.0"))
    assert "The version of Python differs (3.12.1, then 3.13.0)" in show("diff", old, new)


def test_a_log_against_a_trace_of_the_same_program(tmp_path, python):
    main = "import csv\ntry:\n    import absent.inner\nexcept ImportError:\n    pass"
    trace = python.trace(tmp_path, main)
    write_files(tmp_path, {"log": python.run("-X", "importtime", "main.py", cwd=tmp_path).stderr})
    diff = ask("diff", tmp_path / "log", trace.path)
    assert (diff["added"], diff["removed"]) == ([], [])
    assert "csv" in by_name(diff["modules"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.json", "missing"], "missing: No such file"),
        (["-", "-"], "only one of OLD and NEW"),
        (["a.json", "a.json", "-o", "a.json"], "a.json is a trace"),
        (["a.json", "a.json", "--json", "-f", "html"], "exclude each other"),
    ],
)
def test_refusals(tmp_path, arguments, message):
    before = record(tmp_path / "a.json", app=1).read_text()
    result = importtrace("diff", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert (tmp_path / "a.json").read_text() == before
