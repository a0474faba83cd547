"""Runs the installed product as a user would."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from support.traces import Trace

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"
COMMAND = Path(sys.executable).with_name("importtrace")


def run(*command, env=None, timeout=120, **options):
    return subprocess.run(
        [str(part) for part in command],
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=timeout,
        **{"stdin": subprocess.DEVNULL, **options},
    )


def importtrace(*arguments, **options):
    return run(COMMAND, *arguments, **options)


def read_case(name):
    return json.loads((CASES / name / "case.json").read_text(encoding="utf-8"))


def case_versions(name):
    """The mark that keeps a test to the versions on which this case runs."""
    case = read_case(name)
    return pytest.mark.versions(int(case.get("min", "3.9")[2:]), int(case.get("max", "3.99")[2:]))


def all_cases():
    names = sorted(path.parent.name for path in CASES.glob("*/case.json"))
    return [pytest.param(name, marks=case_versions(name)) for name in names]


def write_files(folder, files):
    """Creates {relative path: source} under folder."""
    for name, source in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")


class Python:
    """An interpreter with importtrace installed."""

    def __init__(self, executable):
        self.executable = Path(executable).absolute()
        self.version = (3, int(self.run("-c", "import sys; print(sys.version_info[1])").stdout))

    def run(self, *arguments, **options):
        return run(self.executable, *arguments, **options)

    @property
    def site_packages(self):
        program = "import sysconfig; print(sysconfig.get_path('platlib'))"
        return Path(self.run("-c", program).stdout.strip())

    def copy_into(self, folder):
        """A new venv of this interpreter with only the recorder, for tests that add to it."""
        self.run("-m", "venv", "--without-pip", folder)
        copy = Python(folder / "bin" / "python")
        for pattern in ("*importtrace.pth", "_importtrace*.so"):
            shutil.copy(next(self.site_packages.glob(pattern)), copy.site_packages)
        return copy

    def trace(self, folder, main, *options, status=0, env=None, **modules):
        """Writes main.py and NAME.py for each module, runs them traced and reads the trace."""
        files = {f"{name}.py": source for name, source in modules.items()}
        write_files(folder, {"main.py": main, **files})
        result = self.record(folder / "trace.json", *options, "main.py", cwd=folder, env=env)
        assert result.returncode == status, result.stderr
        trace = Trace(folder / "trace.json")
        trace.stdout, trace.stderr = result.stdout, result.stderr
        return trace

    def record(self, trace, *arguments, **options):
        """Runs traced into the file or directory `trace`."""
        return self.run("-X", f"importtrace={trace}", *arguments, **options)
