"""Runs the installed product as a user would."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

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

    def record(self, trace, *arguments, **options):
        """Runs traced into the file or directory `trace`."""
        return self.run("-X", f"importtrace={trace}", *arguments, **options)
