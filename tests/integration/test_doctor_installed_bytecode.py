"""Bytecode that is stale, damaged or from another version. Each fix is carried out."""

import os
import py_compile

import pytest

from support.environments import cure
from support.installs import write_files
from support.patients import Patient


def test_bytecode_of_another_version_hides_a_module(python, tmp_path):
    (tmp_path / "colorsys.pyc").write_bytes(b"\x55\x0d\r\n" + bytes(40))
    patient = Patient(python, tmp_path, {"main.py": "import colorsys"})
    cure(patient, "error bad-bytecode colorsys", "for Python 3.8")


def test_bytecode_whose_source_was_deleted(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": "import part", "part.py": ""})
    (tmp_path / "part.py").unlink()
    patient.run_command(patient.examine().only("error bad-bytecode part"))
    assert patient.examine().result.returncode == 0


def test_damaged_cache(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": "import part", "part.py": "A = 1"})
    os.truncate(next(tmp_path.glob("__pycache__/part*")), 24)
    patient.run_command(patient.examine().only("error bad-bytecode part"))
    assert patient.examine().result.returncode == 0


def test_unchecked_cache_of_older_source(python, tmp_path):
    write_files(tmp_path, {"part.py": ""})
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(tmp_path / "part.py", invalidation_mode=unchecked)
    patient = Patient(python, tmp_path, {"main.py": "from part import A", "part.py": "A = 1"})
    patient.run_command(patient.only("error bad-bytecode part"))
    assert patient.examine().result.returncode == 0


def test_file_times_reset_after_compiling(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": "import part", "part.py": "A = 1"})
    os.utime(tmp_path / "part.py", (0, 0))
    patient.arguments = ["-B", "main.py"]
    finding = patient.examine().only("note stale-bytecode part")
    assert "same size but another time" in finding["message"]
    patient.run_command(finding)
    os.utime(tmp_path / "part.py", (9, 9))
    assert patient.examine().summary == []


def test_edit_that_keeps_the_size_and_time(python, tmp_path):
    patient = Patient(python, tmp_path, {"main.py": "from part import B", "part.py": "A = 1"})
    before = (tmp_path / "part.py").stat()
    write_files(tmp_path, {"part.py": "B = 1"})
    os.utime(tmp_path / "part.py", (before.st_atime, before.st_mtime))
    patient.run_command(patient.examine().only("error bad-bytecode part"))
    assert patient.examine().result.returncode == 0


@pytest.mark.parametrize("source", ["B = 1\ndel B", "B: int", '"""\nB = 1\n"""'])
def test_fresh_cache_is_not_blamed(python, tmp_path, source):
    patient = Patient(python, tmp_path, {"main.py": "from part import B", "part.py": source})
    patient.examine().only("error not-found part")


@pytest.mark.parametrize("arguments", [["app.pyc"], ["-m", "app"]])
def test_program_compiled_by_another_python(python, tmp_path, arguments):
    (tmp_path / "app.pyc").write_bytes(b"\x55\x0d\r\n" + bytes(20))
    finding = Patient(python, tmp_path, {}, *arguments).only("error bad-bytecode __main__")
    assert "bytecode for Python 3.8" in finding["message"]


def test_cache_is_not_blamed_for_a_missing_submodule(python, tmp_path):
    write_files(tmp_path, {"kit/__init__.py": "saw = 1"})
    source = tmp_path / "kit/__init__.py"
    os.utime(source, (1000, 1000))
    os.utime(py_compile.compile(str(source)), (2000, 2000))
    Patient(python, tmp_path, {"main.py": "import kit.saw"}).only("error not-found kit.saw")
