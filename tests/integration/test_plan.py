"""The plan of `savings`, held to what really stays unloaded when it is followed."""

import itertools

import pytest

from support import fixing
from support.installs import write_files
from support.scripted import ask, page_data, show

SITE = "env/site-packages"
START = f"import sys\nsys.path.append({SITE!r})\nimport app\napp.main()\n"


def sleeper(ms, *lines):
    return "\n".join([*lines, f"__import__('time').sleep({ms / 1000})", "value = 1\n"])


def user_of(*names):
    imports = "".join(f"import {name}\n" for name in names)
    return f"{imports}def main():\n    pass\ndef later():\n    return {', '.join(names)}\n"


def trace_of(python, folder, files, uses=True):
    write_files(folder, {"main.py": START, **files})
    env = {"IMPORTTRACE": f"{folder}/trace/", "IMPORTTRACE_USES": str(int(uses))}
    assert python.run("main.py", cwd=folder, env=env).returncode == 0
    return folder / "trace"


def sites(item):
    return {f"{one['file'].split('/')[-1]}:{one['line']}" for one in item["statements"]}


SHARERS = [f"sharer{number}" for number in range(6)]
FILES = {
    "app.py": user_of(*SHARERS, "small", "needed") + "needed.value\n",
    "small.py": sleeper(20),
    **{f"{name}.py": "import heavy\nheavy.value\n" for name in SHARERS},
    f"{SITE}/heavy.py": sleeper(300),
    f"{SITE}/needed.py": user_of("extra") + "value = 1\n",
    f"{SITE}/extra.py": sleeper(100),
}


@pytest.fixture(scope="module")
def trace(python, tmp_path_factory):
    return trace_of(python, tmp_path_factory.mktemp("plan"), FILES)


def test_a_group_of_any_size_comes_first_and_libraries_last(trace):
    plan = ask("savings", trace)["plan"]
    assert [(sites(step), set(step["modules"]), step["own"]) for step in plan["steps"]] == [
        ({f"app.py:{line}" for line in range(1, 7)}, {"heavy", *SHARERS}, True),
        ({"app.py:7"}, {"small"}, True),
        ({"needed.py:1"}, {"extra"}, False),
    ]
    totals = list(itertools.accumulate(step["saved_us"] for step in plan["steps"]))
    assert [step["total_saved_us"] for step in plan["steps"]] == pytest.approx(totals)
    what_if = ask("savings", trace, *(f"--without={site}" for site in sites(plan)))
    assert (plan["saved_us"], plan["verdict"]) == (what_if["saved_us"], "deferrable")
    text = show("savings", trace)
    assert text.index("The plan, in your code") < text.index("Then in libraries")
    assert "with app.py:6 import sharer5" in text
    assert "Deferring 8 statements saves" in text


def test_the_page_can_value_any_part_of_the_plan(trace):
    data = page_data("report", trace)
    graph, links = data["drawing"]["planGraph"], data["drawing"]["links"]
    steps = data["savings"]["plan"]["steps"]

    def saving(ticked):
        loads, before = {0}, None
        while loads != before:
            before = set(loads)
            for source, also, target, *statements in graph["arcs"]:
                if {source, also} <= loads and not ticked & set(statements):
                    loads.add(target)
        gone = [node for index, node in enumerate(graph["nodes"]) if index not in loads]
        return pytest.approx(sum(time for _, time, _ in gone))

    group, _, library = ({*map(links["plan"].index, spans)} for spans in links["steps"])
    assert saving(group) == steps[0]["saved_us"]
    assert saving(library) == steps[2]["saved_us"]
    all_but_one = ask("savings", trace, *(f"--without=app.py:{line}" for line in range(1, 6)))
    assert saving(group - {max(group)}) == all_but_one["saved_us"]


def test_a_name_that_is_passed_on_needs_both_statements(python, tmp_path):
    files = {
        "app.py": "import kit\nfrom kit import value\nkit.NAILS\n"
        "def main():\n    pass\ndef later():\n    return value\n",
        "kit/__init__.py": "from kit.drill import value\nNAILS = 1\n",
        "kit/drill.py": sleeper(20),
    }
    steps = ask("savings", trace_of(python, tmp_path, files))["plan"]["steps"]
    assert [(sites(step), step["modules"]) for step in steps] == [
        ({"app.py:2", "__init__.py:1"}, ["kit.drill"])
    ]


def test_a_function_that_ran_keeps_its_import_whoever_called_it(python, tmp_path):
    files = {
        "app.py": "import tools\nimport caller\ntools.main()\n"
        "def main():\n    pass\ndef later():\n    return caller\n",
        "tools.py": user_of("heavy"),
        "caller.py": sleeper(50) + "\nimport tools\nvalue = tools.later()\n",
        "heavy.py": sleeper(200),
    }
    assert sites(ask("savings", trace_of(python, tmp_path, files))["plan"]) == {"app.py:2"}


@pytest.mark.parametrize(
    "package, reader",
    [
        ("from .part import *\npart", "import shared"),
        ("", "import shared.part\nshared.part"),
        ("", "import shared, between\nbetween, shared.part"),
    ],
)
def test_a_step_of_yours_does_not_wait_for_a_library_that_shares_a_submodule(
    python, tmp_path, package, reader
):
    files = {
        "app.py": user_of("heavy", "needed") + "needed.main()\n",
        f"{SITE}/heavy.py": sleeper(100, "import shared.part", "shared.part"),
        f"{SITE}/needed.py": user_of("reader"),
        f"{SITE}/reader.py": reader,
        f"{SITE}/between.py": "import shared.part\nshared.part",
        f"{SITE}/shared/__init__.py": package,
        f"{SITE}/shared/part.py": "",
    }
    step = ask("savings", trace_of(python, tmp_path, files))["plan"]["steps"][0]
    assert (sites(step), step["own"], step["modules"][0]) == ({"app.py:1"}, True, "heavy")


def test_the_running_total_sums_the_steps(trace):
    steps = ask("savings", trace)["plan"]["steps"]
    total = sum(step["saved_us"] for step in steps)
    assert steps[-1]["total_saved_us"] == pytest.approx(total, abs=1)


def test_a_plain_trace_settles_the_users_own_statements(python, tmp_path):
    trace = trace_of(python, tmp_path, FILES, uses=False)
    plan = ask("savings", trace)["plan"]
    assert plan["verdict"] == "deferrable"
    assert {site for site in sites(plan) if site.startswith(("app", "main"))} == {
        f"app.py:{line}" for line in range(1, 8)
    }


def test_a_long_group_is_counted_in_the_summary_and_whole_in_savings(python, tmp_path):
    files = {f"{name}.py": user_of("heavy") for name in SHARERS}
    files |= {"app.py": user_of(*SHARERS, "small") + "".join(f"{name}.main\n" for name in SHARERS)}
    trace = trace_of(python, tmp_path, {**files, "heavy.py": sleeper(50), "small.py": sleeper(90)})
    assert "along with 5 more" in show("report", trace)
    assert show("savings", trace).count("along with sharer") == 5


def test_a_statement_can_keep_the_names_that_start_up_reads(python, tmp_path):
    files = {
        "app.py": "from kit import near, far\ndef main():\n    near\ndef later():\n    far\n",
        "kit/__init__.py": "",
        "kit/near.py": sleeper(20),
        "kit/far.py": sleeper(20),
    }
    trace = trace_of(python, tmp_path, files, uses=False)
    plan = ask("savings", trace)["plan"]
    assert (plan["modules"], plan["verdict"]) == (["kit.far"], "deferrable")
    assert [statement["names"] for statement in plan["statements"]] == [["far"]]
    assert "[only far]" in show("savings", trace)


def test_a_saving_includes_the_clean_up_at_exit(python, tmp_path):
    files = {"app.py": user_of("many"), "many.py": "table = [[n] for n in range(200_000)]\n"}
    plan = ask("savings", trace_of(python, tmp_path, files, uses=False))["plan"]
    assert plan["saved_us"] > plan["self_us"] > 0


def test_fix_defers_what_the_plan_offers_or_says_what_its_trial_found(tmp_path):
    files = {
        "app.py": "import one, two, noisy\nfrom kit import near, far\n\n"
        "near(), one.total, two.total\n\n\ndef total():\n    return far(), noisy.work()\n",
        "one.py": fixing.user_of("slow"),
        "two.py": fixing.user_of("slow"),
        "kit/__init__.py": "from .a import near\nfrom .b import far\n",
        "kit/a.py": "def near():\n    pass\n",
        "kit/b.py": "import other\n\nfar = other.work\n",
    }
    project = fixing.Project(tmp_path, files, ["slow", "other", "noisy"])
    with next(tmp_path.rglob("noisy.py")).open("a") as noisy:
        noisy.write("\nprint('loaded')\n")
    project.run(project.python, "-X", f"importtrace={tmp_path}/trace/", "main.py")
    plan = ask("savings", tmp_path / "trace")["plan"]
    assert set(plan["modules"]) == {"slow", "other", "kit.b", "noisy"}
    result = project.fix("--write")
    assert set(plan["modules"]) & project.loaded() == {"noisy"}
    assert "when it is deferred" in fixing.reasons(result)["noisy"]


LATER = "\n\ndef total():\n    return {}\n"
EDITS = {
    "optional import": (
        {"app.py": "try:\n    import slow\nexcept ImportError:\n    slow = None\n"},
        "slow",
        "its `try` block",
    ),
    "object": (
        {"app.py": "import slow\n\nUNITS = dict(work=slow.work)\n"},
        "UNITS",
        "what is built from it",
    ),
    "annotation": (
        {"app.py": "import slow\n\n\ndef show(what: slow.work):\n    pass\n"},
        "slow",
        None,
    ),
    "effect below": (
        {
            "app.py": "import middle\n",
            "middle.py": "import setting\nimport slow\n\nwork = slow.work\n",
            "setting.py": "import os\n\nos.environ['MODE'] = 'fast'\n",
        },
        "middle",
        "`import setting` in its place",
    ),
}


def plan_of(project, folder):
    project.run(project.python, "-X", f"importtrace={folder}/trace/", "main.py")
    return ask("savings", folder / "trace")["plan"]


@pytest.mark.parametrize("kind", EDITS)
def test_the_plan_has_each_edit_that_fix_makes(tmp_path, kind):
    files, used, also = EDITS[kind]
    files = {**files, "app.py": files["app.py"] + LATER.format(used)}
    project = fixing.Project(tmp_path, files, ["slow"])
    plan, before = plan_of(project, tmp_path), project.loaded()
    assert "slow" in plan["modules"]
    assert [statement["with"] for statement in plan["statements"]] == [also]
    assert (f"[with {also}]" in show("savings", tmp_path / "trace")) == bool(also)
    project.fix("--write")
    assert before - project.loaded() == set(plan["modules"])


def test_the_plan_leaves_out_what_the_editor_refuses(tmp_path):
    app = "import other\nimport slow\n\n\n"
    app += "class Handle:\n    def __del__(self):\n        slow.work()\n"
    project = fixing.Project(tmp_path, {"app.py": app + LATER.format("other")}, ["slow", "other"])
    assert plan_of(project, tmp_path)["modules"] == ["other"]
    assert "__del__ uses slow" in ask("savings", tmp_path / "trace")["remaining"][0]["reason"]


def test_the_editor_finds_libraries_where_the_program_did(python, tmp_path):
    files = {
        "app.py": "import other\nfrom lib.errors import value\n"
        "def main():\n    pass\ndef later():\n    return value, other.lib\n",
        "other.py": "import lib\nlib.errors.value\n",
        f"{SITE}/lib/__init__.py": "from . import errors\n",
        f"{SITE}/lib/errors.py": sleeper(100),
    }
    plan = ask("savings", trace_of(python, tmp_path, files, uses=False))["plan"]
    assert "lib.errors" in plan["modules"]


def test_the_libraries_beside_an_installed_program_are_not_its_own(python, tmp_path):
    site = {
        "tool/__init__.py": "",
        "tool/__main__.py": user_of("heavy"),
        "heavy.py": sleeper(100, "import warnings", "warnings.simplefilter('ignore')"),
        "tool-1.dist-info/RECORD": "tool/__init__.py,,\ntool/__main__.py,,\n",
    }
    write_files(tmp_path / SITE, site)
    env = {"IMPORTTRACE": f"{tmp_path}/trace/", "PYTHONPATH": str(tmp_path / SITE)}
    assert python.run("-m", "tool", cwd=tmp_path, env=env).returncode == 0
    assert "heavy" in ask("savings", tmp_path / "trace")["plan"]["modules"]


def test_without_its_source_the_trace_alone_makes_the_plan(python, tmp_path):
    files = {"app.py": user_of("heavy"), f"{SITE}/heavy.py": sleeper(100)}
    trace = trace_of(python, tmp_path, files, uses=False)
    (tmp_path / "app.py").unlink()
    assert "heavy" in ask("savings", trace)["plan"]["modules"]


def test_an_importers_try_does_not_hold_an_import_that_cannot_fail(python, tmp_path):
    app = "try:\n    import plugin\nexcept ImportError:\n    plugin = None\n"
    app += "def main():\n    plugin.main()\n"
    files = {"app.py": app, "plugin.py": user_of("mine"), "mine.py": sleeper(100)}
    answer = ask("savings", trace_of(python, tmp_path, files, uses=False))
    (row,) = (item for item in answer["savings"] if sites(item) == {"plugin.py:1"})
    assert row["verdict"] == "deferrable"


def test_a_name_whose_module_loads_anyway_does_not_hold_the_others(python, tmp_path):
    app = "import pkg.near\nfrom pkg import far, near\n"
    app += "def main():\n    return near, pkg.near\ndef later():\n    return far\n"
    files = {"app.py": app, "pkg/__init__.py": "", "pkg/near.py": "", "pkg/far.py": sleeper(100)}
    answer = ask("savings", trace_of(python, tmp_path, files, uses=False))
    (row,) = (item for item in answer["savings"] if sites(item) == {"app.py:2"})
    assert (row["verdict"], row["modules"]) == ("deferrable", ["pkg.far"])
    assert "`near` is used" in row["reason"]


@pytest.mark.parametrize(("also_used", "goes"), [("", True), ("hooks.table\n", False)])
def test_a_registration_matters_only_if_its_registry_stays(python, tmp_path, also_used, goes):
    files = {
        "app.py": user_of("plugin", "hooks") + also_used,
        f"{SITE}/hooks.py": "import atexit\ntable = {}\nadd = atexit.register\n",
        "plugin.py": sleeper(100, "import hooks, os", "@hooks.add", "def bye():\n    os.sep"),
    }
    plan = ask("savings", trace_of(python, tmp_path, files, uses=False))["plan"]
    assert ("plugin" in plan["modules"]) == goes


def test_a_function_that_ran_for_no_known_reason_keeps_its_module(python, tmp_path):
    files = {
        "app.py": user_of("plugin"),
        f"{SITE}/finder.py": "import sys\ndef call(name):\n    sys.modules[name].bye()\n",
        "plugin.py": "import heavy, os\ndef bye():\n    os.sep\ndef later():\n    heavy.value\n",
        f"{SITE}/heavy.py": sleeper(100),
    }
    files["main.py"] = START.replace("app.main()", "import finder\nfinder.call('plugin')")
    plan = ask("savings", trace_of(python, tmp_path, files, uses=False))["plan"]
    assert "plugin" not in plan["modules"]


def test_an_import_under_an_importers_try_is_not_offered(python, tmp_path):
    app = "try:\n    import plugin\nexcept ImportError:\n    plugin = None\n"
    app += "def main():\n    return plugin\n"
    files = {"app.py": app, "plugin.py": user_of("heavy"), f"{SITE}/heavy.py": sleeper(100)}
    answer = ask("savings", trace_of(python, tmp_path, files, uses=False))
    (row,) = (item for item in answer["savings"] if sites(item) == {"plugin.py:1"})
    assert row["verdict"] == "unknown"
    assert row["reason"].startswith("app.py:2 loads this module inside")
    assert not answer["plan"] or "plugin.py:1" not in sites(answer["plan"])


def test_what_the_plan_leaves_is_listed_with_its_line(python, tmp_path):
    files = {f"{SITE}/base.py": sleeper(80, "class Base: pass"), f"{SITE}/heavy.py": sleeper(100)}
    files["app.py"] = user_of("heavy", "base") + "class Mine(base.Base):\n    pass\n"
    trace = trace_of(python, tmp_path, files, uses=False)
    costs = {cost["name"]: cost for cost in ask("savings", trace)["remaining"]}
    assert "heavy" not in costs
    assert (costs["base"]["file"], costs["base"]["line"]) == ("app.py", 2)
    assert "as a base class" in costs["base"]["reason"]
    assert "base at app.py:2" in show("savings", trace).partition("What remains")[2]


def test_an_edit_that_cannot_be_written_is_not_planned(python, tmp_path):
    """Only the rewriting finds that this function has no room for an import."""
    app = user_of("small") + "import heavy\ndef crowded(): 'Words.'; return heavy\n"
    files = {"app.py": app, "small.py": sleeper(20), f"{SITE}/heavy.py": sleeper(100)}
    assert sites(ask("savings", trace_of(python, tmp_path, files))["plan"]) == {"app.py:1"}
