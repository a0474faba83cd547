"""Shared libraries, and finders and loaders of the old kind."""

import pytest

from support.installs import run, write_files
from support.patients import Patient, evidence

EXTENSION = """
    #include <Python.h>
    static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "fast"};
    PyMODINIT_FUNC PyInit_fast(void) { return PyModuleDef_Init(&definition); }
"""


def build(folder, name, source, *options):
    write_files(folder, {"library.c": source})
    result = run("cc", "-shared", "-fPIC", "library.c", *options, "-o", name, cwd=folder)
    assert result.returncode == 0, result.stderr


def test_library_under_the_wrong_name(each_python, tmp_path):
    headers = each_python.run("-c", "import sysconfig; print(sysconfig.get_path('include'))")
    build(tmp_path, "quick.so", EXTENSION, "-I", headers.stdout.strip())
    patient = Patient(each_python, tmp_path, {"main.py": "import quick\nprint(quick.__name__)"})
    finding = patient.only("error missing-init-function quick")
    assert "must export PyInit_quick. It exports PyInit_fast." in finding["message"]
    patient.run_command(finding)
    patient.apply_edits(finding)
    assert patient.assert_cured() == "fast\n"


@pytest.mark.parametrize(
    ("functions", "advice"),
    [
        (["add"], "load it with ctypes"),
        (["_Z11PyInit_fastv"], 'extern "C"'),
        (["PyInit_a", "PyInit_b"], "It exports PyInit_a and PyInit_b."),
    ],
)
def test_advice_fits_what_the_library_exports(python, tmp_path, functions, advice):
    build(tmp_path, "fast.so", "".join(f"void {name}(void) {{}}" for name in functions), "-s")
    patient = Patient(python, tmp_path, {"main.py": "import fast"})
    patient.only("error missing-init-function fast")
    assert advice in patient.text
    (tmp_path / "fast.so").write_bytes((tmp_path / "fast.so").read_bytes()[:200])
    assert "cannot be read now" in patient.text


def test_plain_library_that_hides_its_wrapper(python, tmp_path):
    build(tmp_path, "fast.so", "void add(void) {}")
    patient = Patient(python, tmp_path, {"main.py": "import fast", "fast.py": ""})
    patient.run_command(patient.only("error missing-init-function fast"))
    patient.assert_cured()


def test_library_that_needs_another(python, tmp_path):
    build(tmp_path, "libgone.so", "void gone(void) {}")
    source = "void gone(void); void PyInit_fast(void) { gone(); }"
    build(tmp_path, "fast.so", source, "-L.", "-lgone")
    (tmp_path / "libgone.so").unlink()
    main = "try:\n    import fast\nexcept ImportError:\n    pass"
    finding = Patient(python, tmp_path, {"main.py": main}).only("warning swallowed-error fast")
    assert "Install the system library libgone.so" in finding["fix"]


HOOKS = """
    import importlib.util, sys, types
    class Old:
        def find_module(self, name, path=None):
            return self if name == "relic" else None
        def load_module(self, name):
            return sys.modules.setdefault(name, types.ModuleType(name))
    def find_spec(self, name, *rest):
        return importlib.util.spec_from_loader(name, self) if name == "relic" else None
    def hook(entry):
        if entry != "museum:":
            raise ImportError
        return Old()
"""
ON_META_PATH = "sys.meta_path.append(Old())"
ON_PATH = "sys.path_hooks.insert(0, hook); sys.path.append('museum:')"
FIND_SPEC = "Old.find_spec = find_spec"
EXEC_MODULE = "Old.create_module = Old.exec_module = lambda self, argument: None"


def program(*lines):
    return {
        "hooks.py": HOOKS,
        "main.py": "\n".join(["from hooks import *", *lines, "import relic"]),
    }


@pytest.mark.parametrize(
    ("install", "from_3_12"),
    [
        (ON_META_PATH, ["error not-found relic", "warning legacy-finder Old"]),
        (ON_PATH, ["error legacy-finder Old"]),
    ],
    ids=["meta-path", "path-entry"],
)
def test_finder_with_only_find_module(each_python, tmp_path, install, from_3_12):
    patient = Patient(each_python, tmp_path, program(install))
    works = each_python.version < (3, 12)
    assert patient.summary == (["note legacy-finder Old"] if works else from_3_12)
    assert "hooks.py:2 Old is defined here" in evidence(patient.findings[-1])
    write_files(tmp_path, program(install, FIND_SPEC, EXEC_MODULE))
    patient.assert_cured()


def test_loader_with_only_load_module(each_python, tmp_path):
    patient = Patient(each_python, tmp_path, program(ON_META_PATH, FIND_SPEC))
    severity = "note" if each_python.version < (3, 15) else "error"
    assert "no exec_module" in patient.only(f"{severity} legacy-finder Old")["message"]
