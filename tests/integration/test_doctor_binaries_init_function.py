"""Shared libraries that lack the function that initialises a module."""

import pytest

from support.installs import run, write_files
from support.patients import Patient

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
