"""Extensions that cannot be found, linked or initialised. Each fix is carried out."""

import sysconfig
import zipapp

import pytest

from support.environments import Environment, cure
from support.installs import importtrace, run, write_files
from support.patients import Patient
from support.scripted import ask

SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
MACHINE = SUFFIX.split("-")[2]


def library(path, source, *options):
    write_files(path.parent, {"source.c": source})
    result = run("cc", "-shared", "-fPIC", path.parent / "source.c", *options, "-o", path)
    assert result.returncode == 0, result.stderr
    return path


def extension(folder, name, body="", *options):
    source = f"""
        #include <Python.h>
        static struct PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "{name}"}};
        void work(void), more_work(void), _PyGone(void);
        PyMODINIT_FUNC PyInit_{name}(void) {{ {body}; return PyModuleDef_Init(&definition); }}
    """
    return library(folder / f"{name}.so", source, "-I", sysconfig.get_path("include"), *options)


def runtime(folder, *functions, versioned=True):
    """libwork.so, with a version of its own for each function. Gives the options to link it."""
    script = "".join(f"WORK_{n} {{ global: {name}; }};" for n, name in enumerate(functions, 1))
    write_files(folder, {"versions": script})
    options = [f"-Wl,--version-script={folder}/versions"] * versioned
    source = "".join(f"void {name}(void) {{}}" for name in functions)
    path = library(folder / "libwork.so", source, "-Wl,-soname,libwork.so", *options)
    return path, f"-Wl,-rpath,{folder}"


@pytest.mark.parametrize(
    ("suffix", "target"),
    [
        (SUFFIX.replace(MACHINE, "s390x"), "on s390x Linux"),
        (SUFFIX.replace("gnu", "musl"), "Linux with musl"),
        (".cpython-39-darwin.so", "Python 3.9 on macOS"),
        (".cp312-win_amd64.pyd", "Windows"),
    ],
)
def test_extension_named_for_something_else(python, tmp_path, suffix, target):
    files = {"main.py": "import kit", "kit/__init__.py": "from . import fast"}
    patient = Patient(python, tmp_path, {**files, f"kit/fast{suffix}": ""})
    built, own = patient.only("error not-found kit.fast")["message"].split("This is")
    assert target in built and MACHINE in own


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[:18] + b"\x16" + data[19:], "built for s390x"),
        (lambda data: b"\xcf\xfa\xed\xfe" + data[4:], "built for macOS"),
        (lambda data: data[:300], "has 300 bytes"),
    ],
    ids=["machine", "system", "cut"],
)
def test_extension_that_is_something_else_inside(python, tmp_path, damage, words):
    env, data = Environment(python, tmp_path), extension(tmp_path, "fast").read_bytes()
    env.install("fast", "1.0", {"fast.so": data})
    (env.site / "fast.so").write_bytes(damage(data))
    kind = "foreign-extension" if "built" in words else "damaged-install"
    cure(env.patient("import fast"), f"error {kind} fast", words)


def test_extension_in_a_zipapp(python, tmp_path):
    files = {"__main__.py": "import kit.fast\nprint(1)", "kit/__init__.py": ""}
    write_files(tmp_path / "app", files)
    extension(tmp_path / "app/kit", "fast")
    zipapp.create_archive(tmp_path / "app", interpreter="python3")
    patient = Patient(python, tmp_path, {}, "app.pyz")
    assert patient.run_command(patient.only("error zipped-extension kit.fast")) == "1\n"


def test_library_where_the_linker_does_not_look(python, tmp_path):
    extension(tmp_path, "fast", "work()", runtime(tmp_path / "lib", "work")[0])
    patient = Patient(python, tmp_path, {"main.py": "import fast\nprint(1)"})
    assert patient.run_command(patient.only("error missing-library fast")) == "1\n"


@pytest.mark.parametrize("versioned", [True, False], ids=["version", "symbol"])
def test_older_library_loaded_first(python, tmp_path, versioned):
    extension(tmp_path, "early", "work()", *runtime(tmp_path / "old", "work", versioned=versioned))
    newer = runtime(tmp_path / "new", "work", "more_work", versioned=versioned)
    extension(tmp_path, "late", "more_work()", *newer)
    patient = Patient(python, tmp_path, {"main.py": "import early, late\nprint(1)"})
    finding = patient.only("error library-order late")
    assert "Import late before early" in finding["fix"] and "old/libwork.so" in finding["message"]
    assert patient.run_command(finding) == "1\n"
    write_files(tmp_path, {"main.py": "import late, early"})
    patient.assert_cured()


def test_library_older_than_the_build(python, tmp_path):
    extension(tmp_path, "fast", "more_work()", *runtime(tmp_path / "lib", "work", "more_work"))
    runtime(tmp_path / "lib", "work")
    patient = Patient(python, tmp_path, {"main.py": "import fast"})
    assert "goes up to WORK_1" in patient.only("error old-library fast")["message"]
    runtime(tmp_path / "lib", "work", "more_work")
    patient.assert_cured()


@pytest.mark.parametrize(("call", "words"), [("_PyGone()", "C API"), ("work()", "linked to the")])
def test_undefined_symbol(python, tmp_path, call, words):
    extension(tmp_path, "fast", call)
    patient = Patient(python, tmp_path, {"main.py": "import fast"})
    patient.only("error undefined-symbol fast")
    assert words in patient.text


@pytest.mark.parametrize(
    ("error", "message"),
    [
        ("ValueError", "numpy.dtype size changed, may indicate binary incompatibility."),
        ("ImportError", "numpy.core.multiarray failed to import"),
    ],
)
def test_extension_built_for_numpy_1(python, tmp_path, error, message):
    body = f"""if (PyObject_HasAttrString(PyImport_ImportModule("numpy"), "NEW"))
        return PyErr_Format(PyExc_{error}, "{message}")"""
    env = Environment(python, tmp_path)
    env.publish("numpy", "1.26", {"numpy.py": ""})
    env.install("numpy", "2.0", {"numpy.py": "NEW = 1"})
    env.install("tables", "0.5", {"fast.so": extension(tmp_path, "fast", body).read_bytes()})
    cure(env.patient("import fast"), "error abi-mismatch fast", "tables 0.5", "numpy 2.0")


@pytest.mark.parametrize(
    ("module", "body", "words"),
    [
        ("fast", "raise(SIGILL)", "SIGILL while the extension"),
        ("fast", "raise(SIGSEGV)", "SIGSEGV while the extension"),
        ("fast", "exit(3)", "exited with status 3"),
        ("wrap", "", "SIGSEGV, in native code"),
    ],
)
def test_crash_while_initialising(python, tmp_path, module, body, words):
    extension(tmp_path, "fast", body, "-include", "signal.h")
    write_files(tmp_path, {"wrap.py": "import ctypes\nctypes.string_at(0)"})
    importtrace("run", "-o", "t/", "--", python.executable, "-c", f"import {module}", cwd=tmp_path)
    (finding,) = [f for f in ask("doctor", tmp_path / "t")["findings"] if f["severity"] == "error"]
    assert (finding["kind"], finding["module"], finding["fatal"]) == ("crash", module, True)
    assert words in finding["message"]


def test_crash_whose_signal_nobody_saw(python, tmp_path):
    extension(tmp_path / "kit", "fast", "raise(SIGSEGV)", "-include", "signal.h")
    files = {"main.py": "import kit", "kit/__init__.py": "from . import fast"}
    assert "stops while" in Patient(python, tmp_path, files).only("error crash kit.fast")["message"]
    wrapped = f"{python.executable} main.py; exit $?"
    importtrace("run", "-o", "t/", "--", "sh", "-c", wrapped, cwd=tmp_path)
    assert "SIGSEGV while the extension" in ask("doctor", tmp_path / "t")["findings"][0]["message"]


def test_mismatch_that_the_package_wraps(python, tmp_path):
    said = "zq_array.Grid size changed, may indicate binary incompatibility. Expected 96"
    extension(tmp_path, "fast", f'return PyErr_Format(PyExc_ValueError, "{said}")')
    main = "import zq_array\ntry:\n    import fast\nexcept Exception:\n    raise OSError"
    Patient(python, tmp_path, {"main.py": main, "zq_array.py": ""}).only("error abi-mismatch fast")


def test_extension_that_checks_its_python(python, tmp_path):
    said = "Python version mismatch: module was compiled for Python 3.9, but the interpreter is not"
    extension(tmp_path, "fast", f'return PyErr_Format(PyExc_ImportError, "{said}")')
    patient = Patient(python, tmp_path, {"main.py": "import fast"})
    assert "built for Python 3.9," in patient.only("error foreign-extension fast")["message"]


@pytest.mark.parametrize(
    ("contents", "words"),
    [(b"\xcf\xfa\xed\xfe" * 40, "built for macOS"), (b"/* GNU ld script */" * 9, "libwork.so.6")],
    ids=["macos", "linker-script"],
)
def test_ctypes_opens_what_is_no_library(python, tmp_path, contents, words):
    (tmp_path / "libwork.so").write_bytes(contents)
    files = {"main.py": "import wrap", "wrap.py": "import ctypes\nctypes.CDLL('./libwork.so')"}
    patient = Patient(python, tmp_path, {**files, "libwork.so.6": ""})
    patient.only("error foreign-extension wrap")
    assert words in patient.text


def test_library_of_the_other_word_size_on_the_search_path(python, tmp_path):
    path, _ = runtime(tmp_path / "elsewhere", "work")
    extension(tmp_path, "fast", "work()", path)
    path.write_bytes(b"\x7fELF\x01" + path.read_bytes()[5:])
    env = {"LD_LIBRARY_PATH": str(path.parent)}
    patient = Patient(python, tmp_path, {"main.py": "import fast"}, env=env)
    assert "libwork.so" in patient.only("error refused-library fast")["message"]
    assert "32-bit" in patient.text


def test_plugin_built_for_another_release_of_its_host(python, tmp_path):
    env = Environment(python, tmp_path)
    loads = "import ctypes\nctypes.CDLL(__path__[0] + '/{}')"
    for version, functions in (("1.8.0", ["work", "more_work"]), ("1.8.1", ["work"])):
        path, _ = runtime(tmp_path / version, *functions, versioned=False)
        files = {
            "host/__init__.py": loads.format("libwork.so"),
            "host/libwork.so": path.read_bytes(),
        }
        env.install("host", version, files)
    source = "void more_work(void); void go(void) { more_work(); }"
    plugin = library(tmp_path / "grid.so", source, tmp_path / "1.8.0/libwork.so").read_bytes()
    init = "import host\n" + loads.format("grid.so")
    env.install("grid", "1.5", {"grid/__init__.py": init, "grid/grid.so": plugin})
    patient = env.patient("import grid")
    fix = patient.only("error undefined-symbol grid")["fix"]
    assert "host 1.8.1" in fix and "grid 1.5" in fix
    env.uv("install", "host==1.8.0")
    patient.assert_cured()


def test_extension_imported_before_its_host(python, tmp_path):
    env, (path, _) = Environment(python, tmp_path), runtime(tmp_path, "work", versioned=False)
    init = "import ctypes\nctypes.CDLL(__path__[0] + '/libwork.so', ctypes.RTLD_GLOBAL)"
    env.install("host", "0.4", {"host/__init__.py": init, "host/libwork.so": path.read_bytes()})
    extension(tmp_path / "app", "cell", "work()")
    patient = env.patient("import cell, host\nprint(1)")
    finding = patient.only("error undefined-symbol cell")
    assert "Importing host first" in finding["fix"] and patient.run_command(finding) == "1\n"
    write_files(patient.folder, {"main.py": "import host, cell"})
    patient.assert_cured()
