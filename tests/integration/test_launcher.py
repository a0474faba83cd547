"""`python -m importtrace` among files that shadow the standard library."""

import pytest

from support.installs import write_files


def test_doctor_starts_beside_the_shadow_that_it_is_to_find(each_python, tmp_path):
    each_python.trace(tmp_path, "import tempfile", status=1, random="colour = 'red'")
    result = each_python.run("-m", "importtrace", "doctor", "trace.json", cwd=tmp_path)
    assert "shadowed" in result.stdout, result.stderr


@pytest.mark.parametrize("on_pythonpath", [False, True])
def test_it_needs_no_module_that_python_itself_does_not(each_python, tmp_path, on_pythonpath):
    env = {"PYTHONPATH": str(tmp_path)} if on_pythonpath else {}
    # Frozen and built-in modules cannot be shadowed, so their names stay in.
    program = """
        import sys
        files = {
            name.partition(".")[0]
            for name, module in sys.modules.items()
            if module.__spec__ and module.__spec__.has_location
        }
        print(*sys.stdlib_module_names - files)
    """
    write_files(tmp_path, {"names.py": program})
    names = each_python.run("-m", "names", cwd=tmp_path).stdout.split()
    assert {"random", "signal", "csv"} <= set(names)
    write_files(tmp_path, {f"{name}.py": f"raise SystemExit('{name} ran')" for name in names})
    result = each_python.run("-m", "importtrace", "--version", cwd=tmp_path, env=env)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("importtrace ")
