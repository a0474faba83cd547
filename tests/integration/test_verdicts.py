"""Whether an import can be deferred, from recorded uses or from the source alone."""

import json
import os
import re
import select
import signal
import subprocess
from pathlib import Path

import pytest

from support.installs import COMMAND, importtrace, write_files
from support.probes import wait_until
from support.scripted import page_data

HEAVY = """
import time
time.sleep(0.04)
class Base: pass
def work(thing=None): return thing
"""
FOUR_WAYS = {
    "main.py": "import app\napp.main()",
    "app.py": """
        import called
        import decorating
        import parent
        import unused
        class Model(parent.Base): pass
        @decorating.work
        def main(): return called.work()
        def export(): return unused.work()
    """,
    **{f"{name}.py": HEAVY for name in ("called", "decorating", "parent", "unused")},
}


# No counter is read in a program that is killed.
KILLED = {**FOUR_WAYS, "main.py": "import app, os\nos.kill(os.getpid(), 9)"}


def record(python, folder, files, *options):
    write_files(folder, files)
    importtrace("run", *options, "-o", "t/", python.executable, "main.py", cwd=folder)
    return folder / "t"


def answer(*arguments):
    return json.loads(importtrace(*arguments, "--json").stdout)


def items(trace):
    """The ranking's single statements, by the module that they import."""
    found = answer("savings", trace)["savings"]
    return {i["statements"][0]["module"]: i for i in found if len(i["statements"]) == 1}


def suggested(trace):
    found = answer("report", trace)["suggestions"]
    return [statement["module"] for item in found for statement in item["statements"]]


@pytest.mark.parametrize("options", [(), ("--uses",)])
def test_only_the_unused_import_is_deferrable(each_python, tmp_path, options):
    trace = record(each_python, tmp_path, FOUR_WAYS, *options)
    found = items(trace)
    assert found["unused"]["verdict"] == "deferrable"
    for name, line in [("parent", 5), ("decorating", 6), ("called", 7)]:
        assert found[name]["verdict"] == "needed"
        assert found[name]["use"] == {"file": str(tmp_path / "app.py"), "line": line}
        assert f"`{name}` is used at app.py:{line}" in found[name]["reason"]
    assert suggested(trace) == ["unused"]


def test_a_killed_program_settles_only_what_module_bodies_used(python, tmp_path):
    found = items(record(python, tmp_path, KILLED))
    assert [found[name]["verdict"] for name in ("called", "unused")] == ["unknown", "unknown"]
    assert found["parent"]["verdict"] == found["decorating"]["verdict"] == "needed"
    assert found["parent"]["use"]["line"] == 5


def test_the_ready_mark_settles_a_program_that_is_killed_later(python, tmp_path):
    main = "import app, importtrace, os\napp.main()\nimporttrace.mark('ready')\n"
    main += "os.kill(os.getpid(), 9)"
    found = items(record(python, tmp_path, {**FOUR_WAYS, "main.py": main}))
    assert [found[name]["verdict"] for name in ("called", "unused")] == ["needed", "deferrable"]


def test_the_summary_of_a_run_suggests_only_what_went_unused(python, tmp_path):
    write_files(tmp_path, FOUR_WAYS)
    summary = importtrace("run", "-o", "t/", python.executable, "main.py", cwd=tmp_path).stderr
    assert set(re.findall(r"app\.py:\d +import (\w+)", summary)) == {"unused"}


def test_source_that_has_changed_settles_nothing(python, tmp_path):
    trace = record(python, tmp_path, WITH_A_LIBRARY)
    library = tmp_path / "site-packages/lib.py"
    later = library.stat().st_mtime + 3600
    os.utime(library, (later, later))
    assert answer("savings", trace, "--without", "lib.py:1")["verdict"] == "unknown"


def test_a_stored_trace_with_an_event_for_each_use_gives_its_verdicts():
    found = items(Path(__file__).parents[1] / "fixtures" / "format-1-uses.json")
    assert [found[name]["verdict"] for name in ("called", "unused")] == ["needed", "deferrable"]
    assert found["called"]["use"] == {"file": "/srv/app/app.py", "line": 3}


@pytest.mark.parametrize(
    "main, lib, verdict",
    [
        ("import lib\nlib.call", "", "deferrable"),
        ("import lib as other\ndef f(): other.heavy\nf()", "", "needed"),
        ("import lib\ndef f(): lib.heavy\nlib.call", "", "deferrable"),
        ("from outer import lib\nlib.heavy.work", "", "needed"),
        ("def f():\n  from lib import heavy\nf()", "", "needed"),
        ("import lib\ngetattr(lib, 'hea' + 'vy')", "", "unknown"),
        ("import lib", "globals()['other'] = 1", "deferrable"),
        ("from lib import *", "", "needed"),
        ("from lib import *", "__all__ = ['call']", "deferrable"),
        ("from lib import *", "__all__ = ('heavy',)", "needed"),
        ("import lib\nlib.__dict__['heavy']", "", "unknown"),
        ("import lib\nlib.get()", "def get(): globals()['heavy']", "unknown"),
        ("import lib\nlib.get()", "def get(): eval('heavy')", "unknown"),
        ("import lib\nlib.get", "def get(): eval('heavy')", "deferrable"),
        ("import lib\nlib.call", "import sys\nsys.modules[__name__].heavy", "unknown"),
        ("import importlib\nimportlib.import_module('lib').call", "", "deferrable"),
        ("import importlib\nimportlib.import_module('bare').heavy", "", "unknown"),
        ("import lib, os\nif not os.fork():\n  lib.call()\nelse:\n  os.wait()", "", "unknown"),
    ],
)
def test_reads_from_outside_and_by_computed_name(python, tmp_path, main, lib, verdict):
    files = {"main.py": main, "lib.py": f"{LIBRARY}\n{lib}", "heavy.py": HEAVY}
    files |= {"outer.py": "import lib", "bare.py": "import heavy"}
    assert items(record(python, tmp_path, files))["heavy"]["verdict"] == verdict


LOCAL_IMPORTS = {
    "import lib_0; lib_0.heavy.work": "unknown",
    "import lib_1 as other; x = 1; print(x, other.heavy)": "unknown",
    "import lib_2; x = 'heavy'; getattr(lib_2, x)": "unknown",
    "import lib_3; return lambda: lib_3.heavy": "unknown",
    "import pack.lib_4; pack.lib_4.heavy": "unknown",
    "import pack.lib_5 as other; other.heavy": "unknown",
    "from pack import lib_6 as other; other.heavy": "unknown",
    "import lib_7; lib_7.call": "deferrable",
    "from pack import lib_8; lib_8.call": "deferrable",
}


def test_reads_through_an_import_in_a_function(each_python, tmp_path):
    files = {"main.py": "", "pack/__init__.py": ""}
    for number, body in enumerate(LOCAL_IMPORTS):
        folder = "pack/" if "pack" in body else ""
        files["main.py"] += f"def f():\n    {body}\nf()\n"
        files[f"{folder}lib_{number}.py"] = f"import heavy_{number} as heavy\ndef call(): heavy"
        files[f"heavy_{number}.py"] = HEAVY
    found = items(record(each_python, tmp_path, files))
    verdicts = {body: found[f"heavy_{i}"]["verdict"] for i, body in enumerate(LOCAL_IMPORTS)}
    assert verdicts == LOCAL_IMPORTS


def test_reads_in_copied_code_and_in_a_function_that_imported_first(each_python, tmp_path):
    lib = """
        def early(again):
            import os
            return again and late.work()
        early(False)
        import copied, idle, late
        def rename(function):
            function.__code__ = function.__code__.replace(co_name="other")
            return function
        @rename
        def call(): return copied.work()
        def never(): return idle.work()
    """
    files = {"main.py": "import lib\nlib.call(), lib.early(True)", "lib.py": lib}
    files |= {f"{name}.py": HEAVY for name in ("copied", "idle", "late")}
    found = items(record(each_python, tmp_path, files))
    verdicts = [found[name]["verdict"] for name in ("copied", "idle", "late")]
    assert verdicts == ["unknown", "deferrable", "needed"]


@pytest.mark.versions(oldest=12)
def test_a_debugger_makes_it_unknown(each_python, tmp_path):
    main = "import sys\ndef trace(*_): return trace\nsys.settrace(trace)\nimport app\napp.main()"
    called = items(record(each_python, tmp_path, {**FOUR_WAYS, "main.py": main}))["called"]
    assert (called["verdict"], "debugger" in called["reason"]) == ("unknown", True)


def test_never_used_in_text_json_and_page(python, tmp_path):
    trace = record(python, tmp_path, FOUR_WAYS, "--uses")
    for command in ("report", "savings"):
        never_used = answer(command, trace)["never_used"]
        assert [module["name"] for module in never_used["modules"]] == ["unused"]
        assert never_used["total_us"] == never_used["modules"][0]["self_us"] >= 40_000
        # The environment's .pth files have unused imports of their own.
        own = [each["source"] for each in never_used["statements"] if each["owner"] == "user"]
        assert own == ["import unused"]
        assert re.search(r"never used.* 1 module\b", importtrace(command, trace).stdout)
    data = page_data("report", trace)["report"]
    assert data["never_used"] == never_used
    assert never_used["module_count"] == 1
    assert [item["verdict"] for item in data["suggestions"]] == ["deferrable"]


LIBRARY = "import heavy\ndef call(): heavy.work()"
PLUGIN = "import lib\nlib.call()"
EXPORT = {"pkg/__init__.py": "from heavy import work\nready = True"}
SUBMODULE = {"heavy/__init__.py": "", "heavy/sub.py": HEAVY}


@pytest.mark.parametrize(
    "main, files, verdict, needs_others",
    [
        ("import lib, plugin\nlib.call", {}, "needed", False),
        ("import lib, plugin\nlib.call()", {}, "needed", False),
        ("import lib, plugin\nlib, plugin", {}, "needed", False),
        ("import pkg\npkg.ready", EXPORT, "deferrable", False),
        ("from pkg import work, ready\nready", EXPORT, "deferrable", True),
        ("from pkg import work\nwork()", EXPORT, "needed", False),
        ("from pkg import *", EXPORT, "needed", False),
        ("try:\n  import heavy\nexcept ImportError:\n  pass", {}, "unknown", False),
        ("from heavy import *", {}, "unknown", False),
        ("def main():\n  import heavy\nmain()", {}, "needed", False),
        ("import heavy\n1 / 0\ndef later(): heavy.work()", {}, "unknown", False),
        ("import heavy, os\nif not os.fork():\n  heavy\nelse:\n  os.wait()", {}, "needed", False),
    ],
)
def test_which_uses_count(python, tmp_path, main, files, verdict, needs_others):
    files = {"main.py": main, "heavy.py": HEAVY, "lib.py": LIBRARY, "plugin.py": PLUGIN, **files}
    trace = record(python, tmp_path, files, "--uses")
    heavy = items(trace)["heavy"]
    assert (heavy["verdict"], heavy["needs_others"]) == (verdict, needs_others)
    if needs_others or verdict == "needed":
        assert "heavy" not in suggested(trace)


def test_a_submodule_that_others_read_without_importing_it(python, tmp_path):
    files = {**SUBMODULE, "lib.py": "import heavy.sub\ndef call(): heavy.sub.work()"}
    main = "import heavy, lib\nlib\nheavy.sub.work()"
    item = items(record(python, tmp_path, {**files, "main.py": main}, "--uses"))["heavy.sub"]
    assert (item["verdict"], item["use"]["line"]) == ("needed", 3)


@pytest.mark.parametrize("used, verdict", [("light", "deferrable"), ("sub", "needed")])
def test_statements_that_bind_one_package(python, tmp_path, used, verdict):
    main = f"import heavy.sub\nimport heavy.light\nheavy.{used}\ndef later(): heavy.sub.work()"
    files = {**SUBMODULE, "heavy/light.py": "", "main.py": main}
    assert items(record(python, tmp_path, files, "--uses"))["heavy.sub"]["verdict"] == verdict


def test_an_import_for_its_effect_is_not_called_deferrable(python, tmp_path):
    files = {
        "main.py": "import registry, plugin\nprint(registry.plugins)",
        "registry.py": "plugins = []",
        "plugin.py": HEAVY + "import registry\nregistry.plugins.append(work)",
    }
    trace = record(python, tmp_path, files, "--uses")
    assert items(trace)["plugin"]["verdict"] == "unknown"
    assert answer("savings", trace)["plan"]["statements"] == []


CORE = "import sys\ntable = []\ndef register(thing): table.append(thing)\nclass Plugin: pass"
SUBCLASS = "import os\nclass Mine(core.Plugin):\n    def go(self): os.getpid()"
LATER = "import core, plugin\n[one().go() for one in core.Plugin.__subclasses__()]\n"


@pytest.mark.parametrize(
    "body, verdict, reason",
    [
        ("@core.register\ndef index(): pass", "unknown", "plugin.py:7 acts on `core.register`"),
        ("core.table = [1]", "unknown", "plugin.py:7 acts on `core.table`"),
        ("import os\nos.environ['A'] = 'b'", "unknown", "plugin.py:8 acts on `os.environ`"),
        (SUBCLASS, "unknown", "its code ran at plugin.py:9"),
        ("class Mine(Base): table = core.table", "deferrable", "never used"),
    ],
)
def test_a_module_whose_names_go_unused_may_still_matter(python, tmp_path, body, verdict, reason):
    plugin = f"{HEAVY.lstrip()}\nimport core\n{body}"
    files = {"main.py": LATER + "def f(): plugin.work()", "core.py": CORE, "plugin.py": plugin}
    trace = record(python, tmp_path, files, "--uses")
    item = items(trace)["plugin"]
    assert item["verdict"] == verdict
    assert reason in item["reason"]
    assert ("plugin" in answer("savings", trace)["plan"]["modules"]) == (verdict == "deferrable")


def test_a_submodule_under_its_own_name_may_be_there_for_its_effect(python, tmp_path):
    files = {
        "main.py": "import pkg\npkg.core.table",
        "pkg/__init__.py": "from . import core\nfrom . import events as events",
        "pkg/core.py": CORE,
        "pkg/events.py": HEAVY + "from .core import Plugin\nclass Mine(Plugin): pass",
    }
    plan = answer("savings", record(python, tmp_path, files, "--uses"))["plan"]
    assert "pkg.events" not in plan["modules"]


@pytest.mark.parametrize(
    "back, verdict",
    [("from b import late", "unknown"), ("import b\nb", "unknown"), ("", "deferrable")],
)
def test_a_cycle_that_works_from_one_end_only(python, tmp_path, back, verdict):
    files = {
        "main.py": "import heavy\nimport b\nb.late\ndef f(): heavy.work()",
        "heavy.py": HEAVY + "import a",
        "a.py": f"early = 1\n{back}",
        "b.py": "from a import early\nlate = early",
    }
    trace = record(python, tmp_path, files, "--uses")
    item = items(trace)["heavy"]
    assert item["verdict"] == verdict
    assert ("would find b half run" in item["reason"]) == (verdict == "unknown")
    assert ("heavy" in answer("savings", trace)["plan"]["modules"]) == (verdict == "deferrable")


def test_a_what_if_has_a_verdict_only_for_statements(python, tmp_path):
    trace = record(python, tmp_path, FOUR_WAYS, "--uses")
    assert answer("savings", trace, "--without", "app.py:4")["verdict"] == "deferrable"
    assert answer("savings", trace, "--without", "unused")["verdict"] is None
    assert "Verdict: needed" in importtrace("savings", trace, "--without", "app.py:1").stdout


def test_the_probes_cannot_record_uses():
    result = importtrace("run", "--uses", "--ebpf", "true")
    assert result.returncode == 2
    assert "not with --ebpf" in result.stderr


WITH_A_LIBRARY = {
    "main.py": "import sys\nsys.path.append('site-packages')\nimport lib",
    "site-packages/lib.py": "import base\nclass Model(base.Base): pass",
    "site-packages/base.py": HEAVY,
}


def test_a_librarys_source_is_read_only_when_asked_about(python, tmp_path):
    trace = record(python, tmp_path, WITH_A_LIBRARY)
    unread = items(trace)["base"]
    assert (unread["verdict"], "in a library" in unread["reason"]) == ("unknown", True)
    assert answer("savings", trace, "--without", "lib.py:1")["verdict"] == "needed"


def test_a_verdict_does_not_depend_on_the_rows_shown(python, tmp_path):
    names = [f"m{number}" for number in range(30)]
    files = {f"{name}.py": "x = 1" for name in names}
    files["main.py"] = "".join(f"import {name}\n{name}.x\n" for name in names)
    trace = record(python, tmp_path, files)
    assert {items(trace)[name]["verdict"] for name in names} == {"needed"}
    for rows in (1, 30):
        text = importtrace("savings", trace, "--top", str(rows)).stdout
        assert len(re.findall(r"needed +main\.py", text)) == rows


@pytest.mark.parametrize("launch", [["-m", "tool"], ["bin/tool"], ['bin/a,"b"']], ids=" ".join)
def test_the_distribution_of_the_entry_point_is_the_users_own(python, tmp_path, launch):
    own = {
        "../bin/tool": "import tool.__main__",
        "tool/__init__.py": "",
        "tool/__main__.py": "import engine",
        "engine.py": "import lib\nlib.base",
    }
    site = {**own, "lib.py": "import base", "base.py": HEAVY}
    site["tool-1.dist-info/RECORD"] = "".join(f"{path},,\n" for path in own)
    site['../bin/a,"b"'] = own["../bin/tool"]
    site["tool-1.dist-info/RECORD"] += '"../bin/a,""b""",,\n'
    site["lib-1.dist-info/RECORD"] = "lib.py,,\nbase.py,,\n"
    write_files(tmp_path, {os.path.normpath(f"site-packages/{p}"): t for p, t in site.items()})
    path = f"PYTHONPATH={tmp_path}/site-packages"
    importtrace("run", "-o", "t/", "env", path, python.executable, *launch, cwd=tmp_path)
    found = items(tmp_path / "t")
    assert (found["lib"]["statements"][0]["owner"], found["lib"]["verdict"]) == ("user", "needed")
    assert found["base"]["statements"][0]["owner"] == "installed"


def test_the_parser_ends_when_the_command_is_killed(python, tmp_path):
    trace = record(python, tmp_path, FOUR_WAYS)
    (tmp_path / "app.py").write_text("print(1)\n" * 300_000)  # keeps the parser at work
    with subprocess.Popen([COMMAND, "savings", trace], stdout=subprocess.DEVNULL) as command:
        children = Path(f"/proc/{command.pid}/task/{command.pid}/children")
        wait_until(children.read_text)
        pid = int(children.read_text())
        parser = os.pidfd_open(pid)
        wait_until(lambda: "_source.main" in Path(f"/proc/{pid}/cmdline").read_text())
        signal.pidfd_send_signal(parser, signal.SIGSTOP)  # so that it cannot just finish
        command.kill()
    ended = select.select([parser], [], [], 30)[0]
    if not ended:
        signal.pidfd_send_signal(parser, signal.SIGKILL)
    os.close(parser)
    assert ended
