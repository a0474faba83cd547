"""Failures of the kinds that people have reported in public, rebuilt in small."""

import shutil

import pytest
from test_doctor_binaries import extension, library, runtime

from support.environments import Environment
from support.installs import write_files
from support.patients import Patient


def test_one_distributions_package_hides_anothers_module(python, tmp_path):
    env = Environment(python, tmp_path)
    env.install("parts", "1.1", {"parts.py": "def parse(): pass"})
    env.install("python-parts", "0.9", {"parts/__init__.py": ""})
    patient = env.patient("from parts import parse")
    finding = patient.only("error shared-files parts")
    assert "python-parts 0.9" in finding["message"] and "parts 1.1" in finding["message"]
    patient.run_command(finding)
    patient.assert_cured()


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


def test_script_of_one_install_runs_another(python, tmp_path):
    env = Environment(python, tmp_path)
    env.install("tool", "9.0", {"tool/__init__.py": "def main(): pass"})
    metadata = "Name: tool\nVersion: 18.0"
    newer = {"tool-18.0.dist-info/METADATA": metadata, "tool/__init__.py": ""}
    newer["tool-18.0.dist-info/RECORD"] = "tool/__init__.py,,"
    write_files(tmp_path / "user/site-packages", newer)
    env.env["PYTHONPATH"] = str(tmp_path / "user/site-packages")
    patient = env.patient("from tool import main")
    finding = patient.only("error version-mismatch tool")
    assert "tool 18.0" in finding["message"] and "tool 9.0" in finding["message"]
    patient.env["PYTHONPATH"] = ""
    patient.assert_cured()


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


def test_backport_before_the_standard_library(python, tmp_path):
    env = Environment(python, tmp_path)
    env.install("enum34", "1.1", {"enum.py": "class Enum: pass"})
    patient = Patient(
        env.python, tmp_path, {"main.py": "import re"}, env={"PYTHONPATH": str(env.site)}
    )
    assert "Uninstall enum34 1.1" in patient.only("error shadowed enum")["fix"]
    env.uv("uninstall", "enum34")
    patient.assert_cured()


def test_handler_that_calls_a_broken_module_missing(python, tmp_path):
    extension(tmp_path, "fast", "work()", *runtime(tmp_path / "gone", "work"))
    shutil.rmtree(tmp_path / "gone")
    lib = "try:\n    import fast\nexcept ImportError:\n    raise ImportError('install fast')"
    patient = Patient(python, tmp_path, {"main.py": "import lib", "lib.py": lib})
    assert "libwork.so" in patient.only("error missing-library fast")["fix"]
    runtime(tmp_path / "gone", "work")
    patient.assert_cured()


def test_checkout_without_the_extension_of_its_installed_copy(python, tmp_path):
    env = Environment(python, tmp_path)
    ops = "try:\n    from serve import _C\nexcept ImportError:\n    pass\ndef run(): return _C"
    source = {"serve/__init__.py": "from .ops import run", "serve/ops.py": ops}
    env.install("serve", "0.4", {**source, "serve/_C.so": extension(tmp_path, "_C").read_bytes()})
    patient = env.patient("import serve\nserve.run()", {**source, "setup.py": ""})
    assert "Only the installed copy has serve._C" in patient.only("error shadowed serve")["message"]
    shutil.copy(patient.folder / "main.py", tmp_path)
    patient.cwd = tmp_path
    patient.assert_cured()
