"""Modules that no import loads, things that are no module, and failures that repeat."""

import json
import sysconfig

import pytest

from support.installs import importtrace, run, write_files

EXTENSION = """
    #include <Python.h>
    static PyModuleDef entry = {PyModuleDef_HEAD_INIT, "entry", NULL, -1};
    static PyModuleDef engine = {PyModuleDef_HEAD_INIT, "engine", NULL, -1};
    PyMODINIT_FUNC PyInit_entry(void)
    {
        PyDict_SetItemString(PyImport_GetModuleDict(), "engine", PyModule_Create(&engine));
        return PyModule_Create(&entry);
    }
"""

HANDLER = """
    import importlib.util, sys
    def handle():
        for statement in (absent, absent_name, broken):
            try:
                statement()
            except ImportError:
                pass
        importlib.util.find_spec("absent_plugin")
    def absent():
        import absent_speedup
    def absent_name():
        from html import nothing
    def broken():
        import wrapper
    for _ in range({}):
        handle()
"""


def report(trace):
    return json.loads(importtrace("report", trace.path, "--json").stdout)


def test_sibling_that_an_extension_registers(python, tmp_path):
    write_files(tmp_path, {"entry.c": EXTENSION})
    include = f"-I{sysconfig.get_path('include')}"
    run("cc", "-shared", "-fPIC", include, "entry.c", "-o", "entry.so", cwd=tmp_path, check=True)
    trace = python.trace(tmp_path, "import entry")
    assert importtrace("check", trace.path, "--forbid", "engine").returncode == 1
    assert "put in sys.modules by entry" in importtrace("why", "engine", trace.path).stdout


def test_all_of_sys_modules_is_known(each_python, tmp_path):
    source = """
        import sys, maker
        sys.modules["blocked"] = None
        sys.modules["last"] = type(sys)("last")
        print(*(name for name, module in sys.modules.items() if module))
    """
    maker = "import sys\nsys.modules['other_name'] = sys\nimport colorsys"
    trace = each_python.trace(tmp_path, source, maker=maker)
    assert {span.name: span.args for span in trace.find("registered")} == {
        "other_name": {"registered_by": "maker", "alias_of": "sys"},
        "last": {},
    }
    known = {span.name for span in trace.spans if span.cat in ("module", "registered")}
    assert set(trace.stdout.split()) <= known | set(trace.header["preloaded"])


def test_function_named_load_module_is_no_loader(each_python, tmp_path):
    source = """
        def load_module(namespace):
            exec("pass", namespace)
        for namespace in {}, {"__name__": "plugin"}, globals():
            load_module(namespace)
        def exec_module(module):
            exec("pass", vars(module))
        exec_module(type(__builtins__)("plugin"))
    """
    modules = each_python.trace(tmp_path, source).find("module", result="loaded")
    assert not {module.name for module in modules} & {"", "plugin", "__main__"}


@pytest.mark.versions(oldest=15)
def test_entry_point_of_a_start_file_is_start_up(each_python, tmp_path):
    python = each_python.copy_into(tmp_path / "env")
    files = {"zz.start": "startme:go", "startme.py": "def go(): import colorsys"}
    write_files(python.site_packages, files)
    inside = python.trace(tmp_path, "").one("startup", "zz.start").descendants()
    assert {"startme", "colorsys"} <= {span.name for span in inside}


@pytest.mark.versions(oldest=15)
@pytest.mark.parametrize("statement", ["lazy import m", "lazy from m import m"])
def test_the_lazy_declaration_that_was_used(each_python, tmp_path, statement):
    source = "import one, two\none.m"
    trace = each_python.trace(tmp_path, source, one=statement, two=statement, m="m = 1")
    assert trace.one("import", "m")["declared_importer"] == "one"


def test_repeated_failures_are_counted(each_python, tmp_path):
    few, many = (
        each_python.trace(tmp_path / str(n), HANDLER.format(n), wrapper="import absent_library")
        for n in (5, 500)
    )
    assert len(many.events) == len(few.events)
    counted = {span.name: span["count"] for span in many.find("repeat") if span["total_us"]}
    assert counted["absent_plugin"] == counted["absent_speedup"] == 499
    counts = {failure["module"]: failure["count"] for failure in report(many)["failures"]}
    assert [counts[name] for name in ("absent_speedup", "html", "absent_library")] == [500] * 3


def test_import_that_succeeds_after_failing_is_listed_whole(each_python, tmp_path):
    source = """
        import importlib
        for attempt in range(4):
            if attempt == 3:
                open("late.py", "w").close()
                importlib.invalidate_caches()
            try:
                import late
            except ImportError:
                pass
    """
    late = each_python.trace(tmp_path, source).one("module", "late", result="loaded")
    assert late.parent["result"] == "loaded"
    assert any(child["found"] for child in late.children)


def test_imports_of_the_compiler_are_marked(each_python, tmp_path):
    trace = each_python.trace(tmp_path, "import shop", shop='"\\N{EURO SIGN}"')
    assert [span.name for span in trace.find("import", for_compiler=True)] == ["unicodedata"]
