"""`run` on interpreters that do not have importtrace installed."""

import shlex
import shutil
from pathlib import Path

import pytest

from support.installs import COMMAND, Python, run, write_files
from support.traces import read_all

SHOW_STATE = """
import sys
print(sys.path, sorted(sys.modules), sorted(sys.path_importer_cache))
print(getattr(sys.modules.get("sitecustomize"), "__file__", None))
import subprocess
subprocess.run([sys.executable, "-c", "import colorsys"], check=True)
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def bare_venv(python):
    python.run("-m", "venv", "--without-pip", "bare")
    return Python("bare/bin/python")


def traced(command, *program, **options):
    result = run(command, "run", "-o", "t/", *program, **options)
    result.summary = " ".join(result.stderr.split())
    return result


def copy_of_command(folder, site, python, *patterns):
    """The command in `folder`, with those files of the install in `site`."""
    Path(folder).mkdir(parents=True)
    shutil.copytree(python.site_packages / "importtrace", Path(site, "importtrace"))
    for pattern in patterns:
        shutil.copy(next(python.site_packages.glob(pattern)), site)
    return shutil.copy(COMMAND, folder)


@pytest.mark.parametrize("customize", [None, "print('customized')", "1 / 0"])
def test_the_program_and_its_sitecustomize_run_as_ever(each_python, customize):
    bare = bare_venv(each_python)
    write_files("own", {"sitecustomize.py": customize} if customize else {"other.py": ""})
    env = {"PYTHONPATH": str(Path("own").absolute())}
    plain = bare.run("-c", SHOW_STATE, env=env)
    command = each_python.executable.with_name("importtrace")
    result = traced(command, bare.executable, "-c", SHOW_STATE, env=env)
    assert (result.returncode, result.stdout) == (0, plain.stdout)
    assert result.stderr.startswith(plain.stderr + "\npython -c")
    assert result.summary.count("does not have importtrace installed") == 1
    traces = read_all("t")
    assert sorted(len(trace.find("module", "colorsys")) for trace in traces) == [0, 1]
    assert not any("importtrace-user" in trace.path.read_text() for trace in traces)
    assert not list(Path().glob("importtrace-user-*/*"))


def test_an_installed_recorder_starts_as_early_as_ever(each_python):
    plain = each_python.run("-c", SHOW_STATE)
    result = traced(COMMAND, "--other-pythons", each_python.executable, "-c", SHOW_STATE)
    assert result.stdout == plain.stdout
    assert "summed over 2 processes" in result.summary
    assert "does not have" not in result.summary


@pytest.mark.parametrize(
    "files, installer",
    [
        ({"importtrace-1.dist-info/INSTALLER": "uv"}, "uv pip install --reinstall --python "),
        ({"../../../pipx_metadata.json": "{}"}, "pipx install --force "),
        ({"../../../bin/pip": ""}, "/tool/bin/pip install --force-reinstall "),
    ],
)
def test_it_says_how_to_add_a_recorder_and_keep_the_others(python, files, installer):
    bare, site = bare_venv(python), "tool/lib/python3.99/site-packages"
    command = copy_of_command("tool/bin", site, python)
    source = {"importtrace-1.dist-info/direct_url.json": '{"url": "file:///my%20checkout"}'}
    write_files(site, {**files, **source, "importtrace/pythons.txt": "/bin/sh:/gone/python"})
    result = traced(command, bare.executable, "-c", "print('ran')")
    assert (result.returncode, result.stdout) == (0, "ran\n")
    assert f"it is another interpreter, Python 3.{bare.version[1]}." in result.summary
    [advice] = (line for line in result.stderr.splitlines() if "IMPORTTRACE_PYTHONS" in line)
    words = shlex.split(advice)
    assert words[0] == f"IMPORTTRACE_PYTHONS={bare.executable}:/bin/sh"
    assert installer in advice
    assert words[-1] == "file:///my%20checkout"


def test_one_install_lends_to_a_child_of_any_version(each_python, python):
    bare = bare_venv(each_python)
    command = copy_of_command("tool/bin", "tool", python)
    for recorder in each_python.site_packages.glob("_importtrace.*.so"):
        shutil.copy(recorder, "tool")
    write_files("own", {"mine.py": ""})
    main = f"""
import os, subprocess, sys
print(os.environ.get("PYTHONPATH"), flush=True)
subprocess.run([sys.executable, "-c", "import os; print(os.environ.get('PYTHONPATH'))"])
child = "import subprocess; subprocess.run(['{bare.executable}', '-c', 'import colorsys'])"
subprocess.run([sys.executable, "-c", child])
subprocess.run("{bare.executable} -c 'import mine'", shell=True,
               env=dict(os.environ, PYTHONPATH="own"), check=True)
"""
    result = traced(command, python.executable, "-c", main, env={"PYTHONPATH": "kept"})
    assert (result.returncode, result.stdout) == (0, "kept\nkept\n")
    for name in "colorsys", "mine":
        assert sum(len(trace.find("module", name)) for trace in read_all("t")) == 1


def test_an_install_without_a_recorder_for_its_python_runs_untraced(python):
    bare = bare_venv(python)
    shutil.copy(python.site_packages / "000-importtrace.pth", bare.site_packages)
    command = copy_of_command("tool/bin", "tool", python)
    result = traced(command, "--other-pythons", bare.executable, "-c", "print('ran')")
    assert (result.returncode, result.stdout) == (0, "ran\n")
    assert "Traceback" not in result.stderr
    assert "IMPORTTRACE_PYTHONS=" in result.stderr


def test_the_layout_of_pip_install_target(python):
    command = copy_of_command("site [1]/bin", "site [1]", python, "_importtrace*.so")
    traced(command, bare_venv(python).executable, "-c", "import colorsys")
    assert read_all("t")[0].one("module", "colorsys")


def test_the_loan_is_never_where_others_could_write(python):
    traced(COMMAND, "true")
    [parent] = Path().glob("importtrace-user-*")
    parent.chmod(0o777)
    result = traced(COMMAND, "touch", "ran")
    assert (result.returncode, Path("ran").exists()) == (2, False)
    assert "is not a private directory of yours" in result.stderr


def test_an_unsupported_python_runs_untraced(python):
    bare = bare_venv(python)
    write_files(bare.site_packages, {"old.pth": "import sys; sys.version_info = (3, 8, 0)"})
    result = traced(COMMAND, bare.executable, "-c", "print('ran')")
    assert (result.returncode, result.stdout) == (0, "ran\n")
    assert "the recorder needs CPython 2.7, or 3.9 to 3.15" in result.summary
