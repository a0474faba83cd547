"""The probes tell the same story as the in-process recorder, on every version."""

import re
from collections import Counter

import pytest

from support.installs import CASES, all_cases, read_case, write_files
from support.probes import needs_probes, notes, under_probes
from support.traces import Trace, read_all

pytestmark = needs_probes

SITE = ("importer", "file", "line", "function", "via")
KEYS = {
    "import": (*SITE, "written", "level", "fromlist", "result", "error", "partial", "inherited"),
    "resolve": ("level", "package", "source", "base", "result", "reason"),
    "module": ("step", "result", "origin", "loader", "kind", "package", "inherited"),
    "finder": ("module", "found", "error"),
}
# In these the recorders differ, for the reason given. Their loads must still be the same.
DIFFERENT = {
    "atexit-and-del": "a search with no finders has no span",
    "meta-path-mutation": "a search with no finders has no span",
    "bad-arguments": "__import__ refuses some calls before the probed function",
    "reload": "a reload that fails before its search is not seen",
    "import-module": "import_module is seen only if it searches",
    "import-replaced": "the probes see past a wrapper of __import__ to the statement",
    "namespace-package": "a namespace package gets its loader after the search",
    "sys-modules-entries": "from 3.15 a module that removes itself looks loaded",
    "threads-contend": "which thread loads the module is a race",
    "startup-isolated": "the in-process recorder is off under -I",
    "subprocess-children": "the in-process recorder is off under -I",
    "subinterpreters": "the probes see each interpreter from before site",
}


def program_spans(trace):
    """Those from the program's first import on: the probes also see Python start."""
    if trace.header.get("forked"):
        return trace.spans
    first = next((s for s in trace.spans if s["importer"] in ("__main__", "runpy")), None)
    return trace.spans[trace.spans.index(first) :] if first else []


def read_awaited(folder):
    """multiprocessing's resource tracker outlives the command, and the probes end with that."""
    return [t for t in read_all(folder) if "resource_tracker" not in " ".join(t.header["argv"])]


def describe(span, keys):
    text = " ".join(f"{key}={span[key]}" for key in keys if span[key])
    return re.sub(r"/tmp\w{8}/", "/temporary/", f"{span.cat} {span.name[:200]} {text}")[:400]


def is_hit(span):
    return span.cat == "repeat" or (span.cat == "import" and span["result"] == "hit")


def outline(trace):
    """Everything but the hits, nested and in order."""
    depths, lines = {None: 0}, []
    for span in program_spans(trace):
        shown = span.cat in KEYS and span["role"] in (None, "meta") and not is_hit(span)
        shown = shown and not (span.cat == "resolve" and is_hit(span.parent))
        depths[span] = depths.get(span.parent, 0) + shown
        if shown:
            lines.append(f"{depths[span]} {describe(span, KEYS[span.cat])}")
    return lines


def hits(trace):
    """How often each site hit. C code can reach sys.modules in ways that only one recorder sees."""
    counts = Counter()
    for span in filter(is_hit, program_spans(trace)):
        if span["via"] in ("statement", "__import__") and not span["file"].startswith("<"):
            site = describe(span, SITE).removeprefix(span.cat)
            # Counts are written late, so those of Python's own start may be among the program's.
            if span.cat == "import" or site in counts:
                counts[site] += span["count"] or 1
    return counts


@pytest.mark.parametrize("name", all_cases())
def test_case(each_python, name, tmp_path):
    case = read_case(name)
    env = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"}
    hook_env = {**env, "IMPORTTRACE": "" if name in DIFFERENT else f"{tmp_path}/hook/"}
    command = (each_python.executable, *case["args"])
    expected = each_python.run(*case["args"], cwd=CASES / name, env=hook_env)
    probed = under_probes(f"{tmp_path}/probes/", *command, cwd=CASES / name, env=env)

    assert probed.returncode == case["exit"]
    if name != "startup-state":  # It prints its environment.
        assert (probed.stdout, probed.stderr) == (expected.stdout, expected.stderr)
    traces = read_awaited(tmp_path / "probes")
    assert all(trace.complete and not notes(trace, "lost-events") for trace in traces)
    spans = [span for trace in traces for span in trace.spans if not span["inherited"]]
    ran = Counter(s.name for s in spans if s.cat == "module" and s["result"] != "not_found")
    assert Counter(n for n in case["loads"] if 0 < len(n) < 200 and n.isprintable()) <= ran
    if name not in DIFFERENT:
        references = read_awaited(tmp_path / "hook")
        assert sorted(map(outline, traces)) == sorted(map(outline, references))
        assert sum(map(hits, traces), Counter()) == sum(map(hits, references), Counter())


SHOP = {
    "main.py": """
        import importlib
        import asyncio, decimal, email.mime.text
        import shop.cart
        importlib.import_module(".plugin", "shop")
        for _ in range(300):
            shop.cart.total()
        try:
            import absent
        except ImportError:
            pass
    """,
    "shop/__init__.py": "from . import prices",
    "shop/prices.py": "".join(f"name_{n} = {n}.5\n" for n in range(3000)) + "import colorsys",
    "shop/plugin.py": "from .prices import name_1",
    "shop/cart.py": """
        def total():
            import os.path
            from .prices import name_2
    """,
}


def test_a_real_program(each_python, tmp_path):
    write_files(tmp_path, SHOP)
    each_python.record("hook.json", "-B", "main.py", cwd=tmp_path)
    under_probes("probes.json", each_python.executable, "-B", "main.py", cwd=tmp_path)
    reference, trace = Trace(tmp_path / "hook.json"), Trace(tmp_path / "probes.json")

    assert len(outline(trace)) > 500
    assert outline(trace) == outline(reference)
    assert hits(trace) == hits(reference)
    assert sorted(hits(trace).values())[-1] >= 299
    assert trace.one("import", "colorsys")["line"] == 3001
    assert trace.one("import", "absent")["message"] == "No module named 'absent'"
    for key in ("python", "free_threaded", "stdlib", "cwd"):
        assert trace.header.get(key) == reference.header.get(key)
    assert set(trace.header["stdlib_modules"]) == set(reference.header["stdlib_modules"])

    steps = [s.name for s in trace.one("module", "shop.cart").descendants() if s.cat == "loader"]
    assert steps == ["exec_module", "read", "read", "compile", "body"]
    before_site = trace.spans[: trace.spans.index(trace.one("module", "site"))]
    assert "encodings" in {span.name for span in before_site if span.cat == "module"}
    assert {span.tid for span in trace.find("module")} == {trace.events[0]["pid"]}


def test_loads_only_sees_the_same_loads_and_their_causes(each_python, tmp_path):
    write_files(tmp_path, SHOP)
    each_python.record("hook.json", "-B", "main.py", cwd=tmp_path)
    command = (each_python.executable, "-B", "main.py")
    under_probes("probes.json", *command, options=["--loads-only"], cwd=tmp_path)
    reference, trace = Trace(tmp_path / "hook.json"), Trace(tmp_path / "probes.json")

    def loads(trace):
        return [
            (span.name, span["result"], span.parent.name, span.parent["line"])
            for span in program_spans(trace)
            if span.cat == "module" and span.parent["via"] == "statement"
        ]

    assert loads(trace) == loads(reference)
    assert trace.header["hits"] == "none"
    assert not hits(trace)


def test_sub_interpreters_are_told_apart(each_python, tmp_path):
    command = (each_python.executable, "-B", "main.py")
    under_probes(tmp_path / "trace.json", *command, cwd=CASES / "subinterpreters")
    residents = Trace(tmp_path / "trace.json").find("module", "resident")
    assert [span["interpreter"] for span in residents] == [None, 1, 2]
