"""The sdist, and a wheel built from it that carries its libraries."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from support.installs import ROOT, Python, run

PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")
UV = (Path(sys.executable).with_name("uv"), "--offline", "--no-cache", "pip")
BUILD_WHEEL = (*PIP, "wheel", "--no-index", "--no-build-isolation", "--no-cache-dir")
PLAIN_MAKE = {"MAKEFLAGS": "", "CFLAGS": "-O0"}


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    built = run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, cwd=ROOT)
    assert built.returncode == 0, built.stderr
    return next(folder.iterdir())


def files_in(folder):
    return {path for path in folder.rglob("*") if not path.is_dir() or "importtrace" in path.name}


def check_install(venv, folder):
    command = venv.executable.with_name("importtrace")
    assert venv.run("-X", "importtrace", "-c", "import json", cwd=folder).returncode == 0
    (trace,) = folder.glob("importtrace-*.json")
    report = run(command, "report", trace, "--json")
    assert "json.decoder" in report.stdout
    assert venv.run("-m", "importtrace", "report", trace, "--json").stdout == report.stdout

    bundle = venv.site_packages.resolve() / "importtrace" / "libraries"
    for executable in command.parent.glob("importtrace*"):
        for name, path in re.findall(r"(lib\w+)\S* => (\S+)", run("ldd", executable).stdout):
            if name not in ("libc", "libm", "libz"):
                assert Path(path).resolve().parent == bundle
                assert "Copyright" in (bundle / "licences" / f"{name}.txt").read_text()
    assert (bundle / "libcjson.so.1").exists()


def test_wheel_runs_on_its_own_libraries_and_uninstalls_whole(sdist, tmp_path):
    if not shutil.which("dpkg-query"):
        pytest.skip("the libraries' licences are taken from Debian's packages")
    env = {**PLAIN_MAKE, "BUNDLE": "yes"}
    built = run(*BUILD_WHEEL, sdist, cwd=tmp_path, env=env, timeout=600)
    assert built.returncode == 0, built.stderr
    (wheel,) = tmp_path.glob("*.whl")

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
        assert run(*install, wheel).returncode == 0
        check_install(venv, folder)
        assert run(*uninstall, "importtrace").returncode == 0
        assert files_in(folder / "venv") - {folder / "venv" / ".lock"} == before


def test_missing_build_dependency_is_named_with_its_package(sdist, tmp_path):
    (tmp_path / "cjson").mkdir()
    (tmp_path / "cjson" / "cJSON.h").write_text("#error as good as absent\n")
    built = run(*BUILD_WHEEL, sdist, cwd=tmp_path, env={**PLAIN_MAKE, "CPPFLAGS": f"-I{tmp_path}"})
    assert built.returncode == 1
    assert "apt install libcjson-dev" in built.stderr
