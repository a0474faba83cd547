"""Python 2.7, traced through `importtrace run`. `make python2` installs its recorder."""

import json
import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from support.installs import importtrace, run, write_files
from support.traces import Trace

PYTHON2 = os.environ["PYTHON2"]
PROGRAMS = Path(__file__).with_name("programs")


class Recording:
    """Runs main.py with and without tracing, which must make no difference to it."""

    def __init__(self, folder, *options, status=0, flags=("-B",)):
        self.folder = folder
        command = (PYTHON2, *flags, "main.py")
        plain = run(*command, cwd=folder)
        self.traced = self.command("run", "-o", "trace/", *options, "--", *command, status=status)
        assert (plain.returncode, plain.stdout) == (status, self.traced.stdout), plain.stderr
        assert self.traced.stderr.startswith(plain.stderr)
        self.traces = []
        for number, path in enumerate(sorted((folder / "trace").glob("*.json"))):
            self.command("export", "--format", "chrome", "-o", f"{number}.json", path)
            events = json.loads((folder / f"{number}.json").read_text())
            self.traces.append(Events(Trace(path).header, events))
        self.traces.sort(key=lambda trace: bool(trace.header.get("forked")))
        self.trace = self.traces[0]

    def command(self, *arguments, status=0):
        result = importtrace(*arguments, cwd=self.folder)
        assert status in (None, result.returncode), result.stderr
        return result

    def findings(self, *options):
        result = self.command("doctor", "--json", *options, "trace", status=None)
        return json.loads(result.stdout)["findings"]

    def imports(self, file):
        """(line, module, outcome of the relative attempt, result, searches) for each import."""
        return [
            (
                span["line"],
                span.name,
                span["relative"],
                span["result"],
                [f"{each.name} {each['result']}" for each in span.children if each.cat == "module"],
            )
            for span in self.trace.find("import")
            if (span["file"] or "").endswith(file)
        ]


class Events(Trace):
    """What the command's own reader made of a trace."""

    def __init__(self, header, events):
        self.events = events["traceEvents"] if isinstance(events, dict) else events
        self.header = header
        self.spans = []
        stacks = {}
        for event in self.events:
            stack = stacks.setdefault(event.get("tid"), [])
            if event["ph"] == "M":
                continue
            while stack and stack[-1].end is not None and stack[-1].end <= event["ts"] + 1e-4:
                stack.pop()
            self._add({"args": {}, **event}, stack)
            if event["ph"] == "X":
                stack.append(self.spans[-1])


def sample(name, folder):
    shutil.copytree(PROGRAMS / name, folder, dirs_exist_ok=True)
    return Recording(folder)


def record(folder, main, files=None, *options, **settings):
    write_files(folder, {"main.py": main, **(files or {})})
    return Recording(folder, *options, **settings)


@pytest.fixture(scope="module")
def implicit(tmp_path_factory):
    return sample("implicit-relative", tmp_path_factory.mktemp("implicit"))


def test_both_attempts_of_level_minus_one(implicit):
    nowhere = ("nowhere", "missed", "failed", ["pkg.nowhere not_found", "nowhere not_found"])
    assert implicit.imports("main.py")[1] == (
        (2, "pkg.first", None, "loaded", ["pkg loaded", "pkg.first loaded"])
    )
    assert implicit.imports("first.py") == [
        (1, "pkg.helper", "found", "loaded", ["pkg.helper loaded"]),
        (2, "pkg.string", "found", "loaded", ["pkg.string loaded"]),
        (3, "toplevel", "marked", "loaded", ["pkg.toplevel not_found", "toplevel loaded"]),
        (5, *nowhere),
    ]
    assert implicit.imports("second.py") == [
        (1, "pkg.helper", "found", "hit", []),
        (2, "toplevel", "skipped", "hit", []),
        (4, *nowhere),
    ]
    assert implicit.imports("modern.py")[1:] == [
        (2, "string", None, "loaded", ["string loaded"]),
        (3, "pkg", None, "hit", []),
    ]
    resolve = implicit.trace.one("import", "toplevel", line=3).children[0]
    assert (resolve["level"], resolve["base"], resolve["result"]) == (-1, "pkg", "toplevel")


def test_fromlists_and_failures(tmp_path):
    recording = sample("fromlist-and-failure", tmp_path)
    assert recording.imports("main.py")[1:] == [
        (2, "pkg", None, "loaded", ["pkg loaded", "pkg.one loaded", "pkg.two loaded"]),
        (4, "pkg", None, "hit", ["pkg.absent not_found"]),
        (7, "pkg.sub.deep", None, "loaded", ["pkg.sub loaded", "pkg.sub.deep loaded"]),
    ]
    assert recording.imports("deep.py") == [
        (1, "pkg", None, "loaded", ["pkg.three loaded"]),
        (3, "pkg.sub.broken", "found", "failed", ["pkg.sub.broken raised"]),
        (7, "", None, "failed", []),
    ]
    trace = recording.trace
    assert trace.one("import", "pkg", line=4)["missing"] == ["absent"]
    assert trace.one("module", "pkg.sub.broken")["error"] == "ZeroDivisionError"
    assert trace.one("resolve", "...")["reason"] == "beyond-top-level"
    steps = [trace.one("module", name)["step"] for name in ("pkg", "pkg.sub", "pkg.one")]
    assert steps == ["head", "tail", "fromlist"]


def test_finders_path_hooks_and_ihooks(tmp_path):
    recording = sample("hooks-and-ihooks", tmp_path)

    def calls(name):
        steps = recording.trace.one("module", name).children
        return [(step.name, step["role"], bool(step["found"])) for step in steps]

    assert calls("pkg")[:4] == [
        ("Meta", "meta", False),
        ("Entry", "hook", True),
        ("Entry", "entry", False),
        ("directory", "entry", True),
    ]
    assert calls("virtual") == [("Meta", "meta", True), ("load_module", None, False)]
    assert calls("conjured")[:2] == [("Meta", "meta", False), ("Entry", "entry", True)]
    assert recording.trace.one("module", "conjured")["loader"] == "Entry"
    assert recording.imports("user.py") == [
        (1, "virtual", "marked", "loaded", ["pkg.virtual not_found", "virtual loaded"]),
        (2, "conjured", "marked", "loaded", ["pkg.conjured not_found", "conjured loaded"]),
    ]
    assert recording.imports("hooked.py") == [
        (1, "pkg.sibling", "found", "loaded", ["pkg.sibling loaded"])
    ]


def test_threads_and_forks(tmp_path):
    parent, child = sample("threads-and-fork", tmp_path).traces
    wait, slow = parent.one("lock"), parent.one("module", "slow")
    assert (wait.parent.name, wait.parent["result"], wait["holder"]) == ("sys", "hit", slow.tid)
    assert wait.end > slow.end
    assert not parent.find("module", "child_only")
    assert child.one("module", "child_only")["result"] == "loaded"
    assert child.one("module", "forks")["inherited"]


def test_every_load_and_marker_of_real_modules(tmp_path):
    main = """
        import sys
        before = set(sys.modules)
        import argparse, ctypes, decimal, email.mime.text, json, logging.handlers, unittest
        import multiprocessing.pool, sqlite3, xml.etree.cElementTree
        print sorted((k, v is None) for k, v in sys.modules.items() if k not in before)
    """
    recording = record(tmp_path, main)
    added = re.findall(r"\('([\w.]+)', (\w+)\)", recording.traced.stdout)
    markers = {
        f"{span.children[0]['base']}.{span['written'].split('.')[0]}"
        for span in recording.trace.find("import", relative="marked")
    }
    seen = {span.name for span in recording.trace.spans if span["result"] == "loaded"}
    seen |= {span.name for span in recording.trace.find("registered")}
    expected = {name for name, is_marker in added if is_marker == "True"}
    assert len(expected) > 50
    assert {name for name in markers if not name.startswith("encodings.")} == expected
    assert {name for name, is_marker in added if is_marker == "False"} <= seen


def test_reload_imp_zip_and_calls(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("zipped.py", "import plain")
    main = """
        import imp, importlib, sys
        sys.path.append(u"a.zip")
        importlib.import_module(u"zipped")
        reload(__import__("plain", fromlist=["x"]))
        imp.load_source("other", "plain.py")
        sys.modules[u"made"] = imp.new_module("made")
        import last
    """
    trace = record(tmp_path, main, {"plain.py": "", "last.py": ""}).trace
    call = trace.one("import", "zipped")
    assert (call["via"], call["line"]) == ("import_module", 3)
    assert trace.one("module", "zipped")["kind"] == "zip"
    assert trace.one("import", via="reload").children[0]["result"] == "loaded"
    assert trace.one("module", "other").parent is None
    assert trace.one("module", "last")["kind"] == "source"
    assert [span for span in trace.spans if span.name == "made"]


def test_the_program_sees_nothing(tmp_path):
    main = """
        import __builtin__, sys, traceback
        events = []
        sys.setprofile(lambda frame, event, _: events.append((event, frame.f_code.co_name)))
        import first
        sys.setprofile(None)
        print events, sorted(sys.modules), __import__, __import__.__doc__
        real = __import__
        def wrapper(*arguments):
            print [entry[2] for entry in traceback.extract_stack()]
            return real(*arguments)
        __builtin__.__import__ = wrapper
        import pkg.user
        print __builtin__.__import__ is wrapper
        __builtin__.__import__ = real
        def deep(level):
            try:
                import sys
                return deep(level + 1)
            except RuntimeError:
                return level
        print deep(0)
    """
    files = {"first.py": "len('')", "pkg/__init__.py": "", "pkg/user.py": "import os"}
    assert record(tmp_path, main, files).imports("user.py") == [
        (1, "os", "marked", "hit", ["pkg.os not_found"])
    ]


def test_a_killed_import_is_named_by_its_search(tmp_path):
    files = {"pkg/__init__.py": "import dies", "dies.py": "import os; os.kill(os.getpid(), 9)"}
    write_files(tmp_path, {"main.py": "import pkg", **files})
    importtrace("run", "-o", "trace.json", "--", PYTHON2, "-B", "main.py", cwd=tmp_path)
    answer = json.loads(importtrace("why", "--json", "dies", "trace.json", cwd=tmp_path).stdout)
    assert answer["state"] == "unfinished"
    assert [each["importer"] for each in answer["importers"]] == ["pkg"]


@pytest.mark.parametrize(
    ("main", "files", "kind"),
    [
        ("import pkg", {"pkg/__init__.py": "import nowhere"}, "not-found"),
        ("import a", {"a.py": "import b\nX = 1", "b.py": "from a import X"}, "circular"),
        ("import tempfile", {"random.py": ""}, "shadowed"),
        ("from . import x", {}, "relative-in-main"),
        ("import pkg", {"pkg/__init__.py": "from .. import x"}, "beyond-top-level"),
    ],
)
def test_doctor_explains_a_failure(tmp_path, main, files, kind):
    (finding,) = record(tmp_path, main, files, status=1).findings()
    assert (finding["kind"], finding["fatal"]) == (kind, True)


def test_doctor_sees_a_folder_without_init(tmp_path):
    (finding,) = record(tmp_path, "import pkg.part", {"pkg/part.py": ""}, status=1).findings()
    assert finding["fix"] == "Add an empty pkg/__init__.py."


def test_a_module_that_does_not_compile_has_its_file(tmp_path):
    trace = record(tmp_path, "import bad", {"bad.py": "print 'x"}, status=1).trace
    module = trace.one("module", "bad")
    assert (module["error"], Path(module["origin"]).name) == ("SyntaxError", "bad.py")


def test_doctor_takes_python_2s_loaders_as_they_are(tmp_path):
    assert sample("hooks-and-ihooks", tmp_path).findings() == []


def test_secrets_stay_out(tmp_path):
    write_files(tmp_path, {"main.py": "import sys; raise ValueError(sys.argv[2])"})
    command = (PYTHON2, "main.py", "--token", "hunter2-hunter2")
    importtrace("run", "-o", "trace.json", "--", *command, cwd=tmp_path)
    trace = Trace(tmp_path / "trace.json")
    assert trace.header["argv"][1:] == ["main.py", "--token", "…"]
    assert trace.metadata("importtrace_uncaught")[0]["message"] == "…"


def test_children_are_traced(tmp_path):
    main = "import subprocess, sys; subprocess.call([sys.executable, '-B', '-c', 'import inner'])"
    traces = record(tmp_path, main, {"inner.py": ""}).traces
    assert sum(len(trace.find("module", "inner")) for trace in traces) == 1


def test_why_shows_both_attempts(implicit):
    text = implicit.command("why", "toplevel", "trace").stdout
    assert re.search(r"missed pkg.toplevel in \d+ us, took the top-level toplevel", text)
    answer = json.loads(implicit.command("why", "--json", "pkg.first", "trace").stdout)
    outcomes = [(each["relative"], each["missed_us"] > 0) for each in answer["implicit_imports"]]
    assert outcomes == [("found", False), ("found", False), ("marked", True), ("missed", True)]


def test_the_other_commands_read_it(implicit):
    report = json.loads(implicit.command("report", "--json", "trace").stdout)
    assert "pkg.string" in [module["name"] for module in report["modules"]]
    implicit.command("report", "--format", "html", "-o", "page.html", "trace")
    assert (implicit.folder / "page.html").stat().st_size
    implicit.command("diff", "trace", "trace")
    implicit.command("check", "--forbid", "json", "trace")
    assert "toplevel" in implicit.command("check", "--forbid", "toplevel", "trace", status=1).stdout


def test_doctor_lists_what_a_port_must_change(tmp_path):
    user = """
        import helper as h
        import http
        from shared import x
        import sub.leaf
        import os
        __import__("helper", globals())
    """
    main = "import sys, pkg.user; sys.path.append('pkg/sub'); import leaf"
    empty = ("pkg/__init__", "pkg/helper", "pkg/http", "pkg/sub/__init__", "pkg/sub/leaf", "shared")
    files = {"pkg/user.py": user, "pkg/shared.py": "x = 1", **{f"{name}.py": "" for name in empty}}
    recording = record(tmp_path, main, files)
    assert [each["kind"] for each in recording.findings()] == ["loaded-twice"]
    ports = [each for each in recording.findings("--all") if each["kind"].startswith("port-")]
    assert [(each["kind"], re.findall("`(.*?)`", each["fix"])) for each in ports] == [
        ("port-breaks", ["from . import helper as h"]),
        ("port-changes-module", ["from . import http"]),
        ("port-changes-module", ["from .shared import x"]),
        ("port-breaks", ["from . import sub", "import pkg.sub.leaf"]),
        ("port-breaks", ["importlib.import_module('pkg.helper')"]),
    ]
    assert "the standard library's http" in ports[1]["message"]


@pytest.mark.parametrize("option", ["--uses", "--lines"])
def test_options_that_need_python_3(tmp_path, option):
    recording = record(tmp_path, "import json", None, option)
    assert "--uses and --lines need Python 3" in recording.traced.stderr
    assert not recording.trace.header.get(option[2:])


def test_fix_refuses(tmp_path):
    write_files(tmp_path, {"main.py": "import json"})
    result = importtrace("fix", "--", PYTHON2, "main.py", cwd=tmp_path)
    assert result.returncode
    assert "fix edits only Python 3" in result.stderr
