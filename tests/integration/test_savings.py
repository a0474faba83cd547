"""The graph, retained time and `savings`, on traces whose times are exact."""

import pytest

from support.installs import importtrace
from support.scripted import Script, ask, by_name, record, show


@pytest.fixture
def shared(tmp_path):
    """libfirst is charged for libshared, which libsecond needs too."""
    script = Script()
    with script.loading("libfirst", 1, 10, memory_kb=900):
        script.load("libshared", 1, 100, memory_kb=500)
        with script.loading("libprivate", 2, 20, memory_kb=300):
            script.event("i", "effect", "subprocess.Popen", kind="subprocess", target="git")
    with script.loading("libsecond", 2, 5):
        script.hit("libshared", 1)
    return script.save(tmp_path / "trace.json")


def without(trace, *what):
    answer = ask("savings", trace, *(f"--without={item}" for item in what))
    return answer["saved_us"] / 1000, set(answer["modules"])


def sites(saving):
    return [f"{item['file'].split('/')[-1]}:{item['line']}" for item in saving["statements"]]


def test_a_module_retains_only_what_nothing_else_needs(shared):
    modules = by_name(ask("report", shared)["modules"])
    first = modules["libfirst"]
    assert (first["self_us"], first["total_us"], first["retained_us"]) == (10000, 130000, 30000)
    assert (first["memory_kb"], first["retained_memory_kb"]) == (100, 400)
    assert modules["libprivate"]["retained_by"] == "libfirst"
    assert modules["libshared"]["retained_by"] is None


def test_savings_do_not_add_up(shared):
    assert without(shared, "main.py:1") == (30, {"libfirst", "libprivate"})
    assert without(shared, "main.py:2") == (5, {"libsecond"})
    assert without(shared, "main.py:1", "libsecond")[0] == 135
    assert without(shared, "libshared") == (100, {"libshared"})
    assert without(shared, "libfirst.py:1") == (0, set())
    assert "libshared would still load" in show("savings", shared, "--without", "libfirst.py:1")


def test_top_gives_the_same_rows_in_text_and_json(shared):
    ranking = ask("savings", shared, "--top=1")["savings"]
    assert [saving["own"] for saving in ranking] == [True, False]
    own, libraries = show("savings", shared, "--top=1").split("In libraries")
    assert all(site in own for site in sites(ranking[0]))
    assert all(site in libraries for site in sites(ranking[1]))


def test_the_ranking_has_own_code_first_and_finds_groups(shared):
    ranking = ask("savings", shared)["savings"]
    assert [(sites(item), item["saved_us"] / 1000) for item in ranking] == [
        (["main.py:1", "main.py:2"], 135),
        (["main.py:1"], 30),
        (["main.py:2"], 5),
        (["libfirst.py:1", "libsecond.py:1"], 100),
        (["libfirst.py:2"], 20),
    ]
    assert ranking[1]["cumulative_us"] == 130000
    assert [effect["target"] for effect in ranking[1]["effects"]] == ["git"]
    assert ranking[2]["effects"] == []
    assert (
        "30.0 ms 2 400 KB 130.0 ms unknown main.py:1 import libfirst [side effect: subprocess]"
        in show("savings", shared)
    )


@pytest.mark.parametrize("file", ["main.py", "./main.py", "app/main.py", "/app/main.py"])
def test_a_file_can_be_named_by_any_ending(shared, file):
    assert without(shared, f"{file}:2") == (5, {"libsecond"})


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("libfrist", "did you mean libfirst?"),
        ("main.py:7", "the nearest starts on line 2"),
        ("ain.py:1", "no import ran in a file named 'ain.py'"),
    ],
)
def test_a_what_if_that_matches_nothing_is_refused(shared, what, message):
    result = importtrace("savings", shared, "--without", what)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_ambiguous_file_is_refused(tmp_path):
    script = Script()
    for line, name in enumerate(["liba.util", "libb.util"], 1):
        with script.loading(name, line, 1):
            script.hit("os", 1)
    result = importtrace("savings", script.save(tmp_path / "t.json"), "--without", "util.py:1")
    assert result.returncode == 2
    assert "liba/util.py or /env/site-packages/libb/util.py" in result.stderr


def test_parents_and_fromlist_submodules_are_needed(tmp_path):
    script = Script()
    with script.loading("lib", 1, 1):
        script.load("lib.a", 1, 2)
        script.load("lib.b", 2, 4)
        script.load("lib.c", 3, 8)
    script.hit("lib.a", 2)
    script.hit("lib", 3, fromlist=["b", "value"], submodules=["b"])
    trace = script.save(tmp_path / "t.json")
    assert without(trace, "main.py:1", "main.py:3") == (0, set())
    assert without(trace, "lib.py:1", "lib.py:2", "lib.py:3") == (8, {"lib.c"})
    assert without(trace, "lib") == (15, {"lib", "lib.a", "lib.b", "lib.c"})


def test_an_import_counts_against_the_running_module_not_the_file(tmp_path):
    script = Script()
    script.load("helper", 1, 1)
    site = {"importer": "helper", "file": "/app/helper.py", "function": "setup"}
    with (
        script.loading("caller", 2, 2),
        script.statement("libheavy", 9, "loaded", **site),
        script.module("libheavy", 50),
    ):
        pass
    trace = script.save(tmp_path / "t.json")
    assert without(trace, "main.py:2") == (52, {"caller", "libheavy"})
    assert without(trace, "main.py:1") == (51, {"helper", "libheavy"})
    assert "helper.py:9 import libheavy [in setup]" in show("savings", trace)
    assert all("helper.py:9" not in sites(item) for item in ask("report", trace)["suggestions"])


def test_an_import_made_by_getattr_goes_with_the_statement_that_set_it_off(tmp_path):
    script = Script()
    script.load("lib", 1, 1)
    site = {"importer": "lib", "file": script.file_of("lib"), "via": "import_module"}
    with (
        script.statement("lib", 2, "loaded", fromlist=["Thing"]),
        script.statement("lib.things", 30, "loaded", **site),
        script.module("lib.things", 40),
    ):
        pass
    assert without(script.save(tmp_path / "t.json"), "main.py:2") == (40, {"lib.things"})


def test_a_name_that_getattr_kept_is_needed_by_whoever_asks_next(python, tmp_path):
    files = {
        "main.py": "import first\nimport second\nimport third\n",
        "first.py": "from kit import Drill\n",
        "second.py": "from kit import Drill\n",
        "third.py": "from kit import NAILS\n",
        "kit/drill.py": "Drill = 1\n",
        "kit/__init__.py": """
            NAILS = 1
            def __getattr__(name):
                global Drill
                from kit.drill import Drill
                return Drill
        """,
    }
    trace = record(python, tmp_path, files)
    assert without(trace, "main.py:1")[1] == {"first"}
    assert without(trace, "main.py:1", "main.py:2")[1] == {"first", "second", "kit.drill"}
    assert without(trace, "kit/__init__.py:4")[1] == {"kit.drill"}


def test_an_extension_keeps_what_it_refers_to(tmp_path):
    script = Script()
    script.load("libbase", 1, 10)
    script.load("libnative", 2, 1, kind="extension", references=["libbase"])
    assert without(script.save(tmp_path / "t.json"), "main.py:1") == (0, set())


def test_a_failed_search_is_saved_but_is_no_module(tmp_path):
    script = Script()
    with script.loading("lib", 1, 1), script.statement("absent", 1, "failed"):
        script.leaf("module", "absent", 3, result="not_found")
    assert without(script.save(tmp_path / "t.json"), "main.py:1") == (4, {"lib"})


@pytest.mark.parametrize(("forked", "saved"), [(True, 0), (False, 10)])
def test_only_a_fork_shares_its_parents_modules(tmp_path, forked, saved):
    parent = Script()
    parent.load("lib", 1, 10)
    parent.save(tmp_path / "parent.json")
    child = Script(pid=8, start=100, parent_pid=7, forked=forked)
    if forked:
        child.hit("lib", 2)
    else:
        child.load("lib", 2, 30)
    child.save(tmp_path / "child.json")
    assert without(tmp_path, "main.py:1")[0] == saved


def test_suggestions_skip_the_entry_point_and_do_not_repeat(tmp_path):
    script = Script()
    with script.loading("cli", 1, 1):
        with script.loading("plots", 1, 1):
            script.load("libdraw", 1, 40)
        script.load("libnet", 2, 30)
        script.load("libdb", 3, 20)
        script.load("libsmall", 4, 10)
    suggestions = ask("report", script.save(tmp_path / "t.json"))["suggestions"]
    assert [sites(item) for item in suggestions] == [["cli.py:1"], ["cli.py:2"], ["cli.py:3"]]


def test_the_places_where_own_code_imports_a_library_are_a_group(tmp_path):
    script = Script()
    with script.loading("cli", 1, 1):
        with script.loading("plots", 1, 1):
            script.load("libmath", 7, 40)
        with script.loading("tables", 2, 1):
            script.hit("libmath", 8)
    trace = script.save(tmp_path / "t.json")
    assert sites(ask("report", trace)["suggestions"][0]) == ["plots.py:7", "tables.py:8"]
    answer = ask("why", "libmath", trace)
    assert sites({"statements": answer["cut"]}) == ["plots.py:7", "tables.py:8"]


@pytest.mark.parametrize(
    ("shared_ms", "first"), [(10, ["main.py:1"]), (16, ["main.py:1", "main.py:2"])]
)
def test_a_group_that_gains_little_does_not_crowd_out_its_members(tmp_path, shared_ms, first):
    script = Script()
    with script.loading("libone", 1, 40):
        script.load("libshared", 1, shared_ms)
    with script.loading("libtwo", 2, 30):
        script.hit("libshared", 1)
    trace = script.save(tmp_path / "t.json")
    assert sites(ask("savings", trace)["savings"][0]) == first
    suggestions = ask("report", trace)["suggestions"]
    assert [sites(item) for item in suggestions[:2]] == [["main.py:1"], ["main.py:2"]]


def test_a_librarys_own_entry_point_is_no_suggestion(tmp_path):
    script = Script(executable="/env/bin/python")
    with (
        script.statement("lib", 5, "loaded", file="/env/bin/tool"),
        script.module("lib", 1),
        script.loading("lib.main", 1, 1),
    ):
        script.load("libheavy", 2, 40)
    suggestions = ask("report", script.save(tmp_path / "t.json"))["suggestions"]
    assert [item["statements"][0]["module"] for item in suggestions] == ["libheavy"]


def test_suggestions_are_in_files_that_someone_can_edit(tmp_path):
    script = Script()
    with script.statement("lib", 1, "loaded", file="<string>"), script.module("lib", 1):
        with (
            script.loading("email", 1, 10, origin="/lib/email.py"),
            script.statement("socket", 1, "loaded", file="/lib/email.py"),
            script.module("socket", 5),
        ):
            pass
        script.load("libsmall", 2, 2)
    suggestions = ask("report", script.save(tmp_path / "t.json"))["suggestions"]
    assert [sites(item) for item in suggestions] == [["lib.py:1"], ["lib.py:2"]]


def test_without_hits_the_figures_are_called_upper_bounds(tmp_path):
    script = Script(hits="none")
    script.load("lib", 1, 10)
    assert "upper bounds" in ask("savings", script.save(tmp_path / "t.json"))["notes"][0]
