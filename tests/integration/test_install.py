"""The sdist, and a wheel built from it that carries its libraries."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from support.installs import COMMAND, ROOT, Python, run, write_files
from support.wheels import LICENCES, licences_of

PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")
UV = (Path(sys.executable).with_name("uv"), "--offline", "--no-cache", "pip")
BUILD_WHEEL = (*PIP, "wheel", "--no-index", "--no-build-isolation", "--no-cache-dir")
# The Makefile keeps the build dependencies beside the test environment.
BACKEND = Path(sys.prefix).with_name("backend")
PLAIN_MAKE = {"MAKEFLAGS": "", "CFLAGS": "-O0", "PYTHONPATH": str(BACKEND)}


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    built = run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, cwd=ROOT)
    assert built.returncode == 0, built.stderr
    return next(folder.iterdir())


def libraries_in(program):
    found = re.findall(r"(lib\w+)\S* => (\S+)", run("ldd", program).stdout)
    return {name: Path(path) for name, path in found if name not in ("libc", "libm", "libz")}


@pytest.fixture(scope="module")
def plain(sdist):
    built = run(*BUILD_WHEEL, sdist, cwd=sdist.parent, env=PLAIN_MAKE, timeout=600)
    assert built.returncode == 0, built.stderr
    return next(sdist.parent.glob("*.whl"))


@pytest.fixture(scope="module")
def bundled(plain, tmp_path_factory):
    """With this system's libraries, in place of those that `make wheels` takes minutes to build."""
    folder = tmp_path_factory.mktemp("bundled")
    (folder / "lib").mkdir()
    for program in COMMAND.parent.glob("importtrace*"):
        for name, path in libraries_in(program).items():
            shutil.copy(path, folder / "lib")
            write_files(folder, {f"licences/{name}/COPYING": f"The terms of {name}"})
    env = {"PATH": f"{COMMAND.parent}:{os.environ['PATH']}"}
    made = run(sys.executable, ROOT / "tools/bundle_libraries.py", plain, folder, folder, env=env)
    assert made.returncode == 0, made.stderr
    return next(folder.glob("*.whl"))


def files_in(folder):
    return {path for path in folder.rglob("*") if not path.is_dir() or "importtrace" in path.name}


def check_install(venv, folder):
    command = venv.executable.with_name("importtrace")
    assert venv.run("-X", "importtrace", "-c", "import json", cwd=folder).returncode == 0
    (trace,) = folder.glob("importtrace-*.json")
    report = run(command, "report", trace, "--json")
    assert "json.decoder" in report.stdout
    assert venv.run("-m", "importtrace", "report", trace, "--json").stdout == report.stdout

    assert (venv.site_packages / "importtrace/_source/carried/tomli/LICENSE").exists()
    assert venv.run("-c", "import tomli").returncode == 1

    bundle = venv.site_packages.resolve() / "importtrace" / "libraries"
    for executable in command.parent.glob("importtrace*"):
        assert {path.resolve().parent for path in libraries_in(executable).values()} == {bundle}
    assert (bundle / "libcjson.so.1").exists()


# One test, so that parallel workers do not each build the wheel.
def test_wheel_declares_and_runs_on_its_own_libraries_and_uninstalls_whole(
    plain, bundled, tmp_path
):
    assert licences_of(plain) == ({"MIT"}, {"LICENSE"}, set())
    terms, files, libraries = licences_of(bundled)
    assert "libcjson" in libraries
    assert terms == {"MIT"} | {LICENCES[name] for name in libraries}
    assert files == {"LICENSE"} | {f"{name}/COPYING" for name in libraries}

    for name in ("pip", "uv"):
        folder = tmp_path / name
        run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
        venv = Python(folder / "venv" / "bin" / "python")
        target = ("--python", venv.executable)
        install, uninstall = {
            "pip": ((*PIP, *target, "install", "--no-index"), (*PIP, *target, "uninstall", "-y")),
            "uv": ((*UV, "install", *target), (*UV, "uninstall", *target)),
        }[name]
        before = files_in(folder / "venv")
        assert run(*install, bundled).returncode == 0
        check_install(venv, folder)
        assert run(*uninstall, "importtrace").returncode == 0
        assert files_in(folder / "venv") - {folder / "venv" / ".lock"} == before


def test_missing_build_dependency_is_named_with_its_package(sdist, tmp_path):
    (tmp_path / "cjson").mkdir()
    (tmp_path / "cjson" / "cJSON.h").write_text("#error as good as absent\n")
    built = run(*BUILD_WHEEL, sdist, cwd=tmp_path, env={**PLAIN_MAKE, "CPPFLAGS": f"-I{tmp_path}"})
    assert built.returncode == 1
    assert "apt install libcjson-dev" in built.stderr
