"""PEP 810 lazy imports load the same modules, and bind the same objects, when traced."""

import pytest

from support.installs import write_files
from support.traces import Trace

pytestmark = pytest.mark.versions(15)

PACKAGE = {
    "pk/__init__.py": "lazy from .same import same",
    "pk/same.py": "def same(): pass",
    "pk/first.py": "import keyword; print('first runs')",
    "pk/second.py": "print('second runs'); import not_installed",
    "pk/deep/__init__.py": "",
    "pk/deep/one.py": "",
    "pk/deep/two.py": "",
    "flat.py": "",
}
SIBLINGS = "lazy import pk.first\nlazy import pk.second\n"
PROGRAMS = {
    "sibling": SIBLINGS + "pk.first",
    "package-alone": SIBLINGS + "pk",
    "package-loaded": "import pk\n" + SIBLINGS + "pk.first",
    "failing-sibling": SIBLINGS + "try: pk.second\nexcept ImportError as e: print(e, e.__cause__)",
    "nested": "lazy import pk.deep.one\nlazy import pk.deep.two\npk.deep.one",
    "alias": "lazy import pk.first as f\nlazy import pk.second\nf, pk",
    "named-as-its-module": "import pk\nprint(type(pk.same), type(pk.same))",
    "not-a-package": "lazy import flat.x\ntry: flat\nexcept ImportError as e: print(e)",
    "listed": "__lazy_modules__ = ['pk.first', 'pk.second']\nimport pk.first, pk.second\npk.first",
    "resolved-by-hand": SIBLINGS + "globals()['pk'].resolve().first",
    "in-a-thread": SIBLINGS
    + "import threading\nt = threading.Thread(target=lambda: pk.first)\nt.start(); t.join()",
    "import-wrapped": SIBLINGS
    + "import builtins\nreal = __import__\nbuiltins.__import__ = lambda *a: real(*a)\n"
    + "try: pk.first\nexcept ImportError as e: print(e)",
}
ENDING = "\nimport sys\nprint(list(sys.modules), sorted(sys.lazy_modules))"


def assert_same_when_traced(python, folder, main, *options):
    write_files(folder, {**PACKAGE, "main.py": main + ENDING})
    untraced = python.run("-B", *options, "main.py", cwd=folder)
    assert untraced.returncode == 0, untraced.stderr
    traced = python.record("trace.json", "-B", *options, "main.py", cwd=folder)
    assert (traced.returncode, traced.stdout) == (0, untraced.stdout), traced.stderr
    return Trace(folder / "trace.json")


@pytest.mark.parametrize("name", PROGRAMS)
def test_same_modules_load(each_python, tmp_path, name):
    assert_same_when_traced(each_python, tmp_path, PROGRAMS[name])


def test_same_modules_load_with_every_import_lazy(each_python, tmp_path):
    main = """
import email.message, http.client, logging.handlers, logging.config, xml.dom.minidom, xml.sax
xml.dom.minidom.parseString("<a/>"), logging.handlers.QueueHandler, email.message.Message()"""
    trace = assert_same_when_traced(each_python, tmp_path, main, "-X", "lazy_imports=all")
    assert trace.find("module", "xml.dom.minidom") and not trace.find("module", "xml.sax")


def test_same_modules_load_after_the_size_limit(each_python, tmp_path):
    options = ("-X", "importtrace_max_mb=0.001")
    trace = assert_same_when_traced(each_python, tmp_path, PROGRAMS["sibling"], *options)
    assert trace.metadata("importtrace_end") == [{"reason": "size-limit"}]


@pytest.mark.parametrize(
    ("before", "results"),
    [("", ["loaded", "loaded"]), ("import pk", ["hit", "loaded"]), ("import pk.first", None)],
)
def test_only_the_used_sibling_counts_as_reified(each_python, tmp_path, before, results):
    main = f"{before}\nlazy import pk.first\npk.first\nlazy import pk.second\npk\nimport os"
    trace = assert_same_when_traced(each_python, tmp_path, "pass\n" + main)
    uses = [(s.name, s["result"], s["declared_line"]) for s in trace.find("import", via="lazy")]
    first = [("pk", results[0], None), ("pk.first", results[1], 3)] if results else []
    assert uses == [*(first or [("pk.first", "hit", 3)]), ("pk", "hit", None)]
    assert trace.one("import", "keyword", importer="pk.first")["via"] == "statement"
    assert trace.one("import", "os", importer="__main__")["result"] == "hit"


@pytest.mark.versions(15)
def test_a_name_of_very_many_parts_fits_a_small_stack(each_python, tmp_path):
    main = """
        import threading, types
        threading.stack_size(256 * 1024)
        endless = types.SimpleNamespace()
        endless.m = endless
        builtins = {"__lazy_import__": __lazy_import__, "__import__": lambda *_: endless}
        names = {"__builtins__": builtins}
        exec("lazy import " + ".".join("m" * 10_000) + " as x", names)
        def resolve():
            try: names["x"].resolve()
            except RecursionError: pass
            import sys
        threading.Thread(target=resolve).start()
    """
    assert each_python.trace(tmp_path, main).one("import", "sys", function="resolve")
