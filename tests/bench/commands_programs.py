"""The real programs on which the commands are timed, and each way to call a command."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from support.installs import Python

FOLDER = Path("build/bench/commands").absolute()


class Program(NamedTuple):
    name: str
    version: str
    main: str  # the module that starts it
    library: str  # one that it loads
    runs: int


PROGRAMS = [
    Program("yamllint", "1.38.0", "yamllint", "yaml", runs=11),
    Program("checkov", "3.4.5", "checkov.main", "networkx", runs=3),
]

START = "python -m {main} --version"
# After the mark every module is late, which gives `preload` the most work.
API = (
    "import importtrace, runpy; importtrace.start('late.json'); importtrace.mark('ready'); "
    "runpy.run_module('{main}', run_name='__main__', alter_sys=True)"
)
RECORDING = {
    "untraced": START,
    "`-X importtime`": "python -X importtime -m {main} --version",
    "`-X importtrace`": "python -X importtrace=old.json -m {main} --version",
    "`importtrace.start()`": f'python -c "{API}" --version',
    "`run`, with its summary": f"importtrace run -o trace.json -- {START}",
}
READING = [
    *(f"report -f {name} trace.json" for name in ("text", "json", "html", "tree", "folded", "svg")),
    "report --show all trace.json",
    "report importtime.log",
    *(
        f"{command}{option} trace.json"
        for command in ("why {library}", "savings", "doctor", "check --baseline old.json")
        for option in ("", " --json")
    ),
    "savings --without {library} trace.json",
    *(f"diff -f {name} old.json trace.json" for name in ("text", "json", "html")),
    "preload late.json",
    *(f"export -f {name} trace.json" for name in ("ndjson", "csv", "pprof", "otlp", "chrome")),
    "view --no-open -o page.html trace.json",
]
FIX = f"importtrace fix -- {START}"


def words(line: str, program: Program) -> list[str]:
    return shlex.split(line.format(**program._asdict()))


def install(program: Program) -> tuple[Path, dict[str, str]]:
    """Gives a folder in which the program's package is the user's own code, and its environment."""
    home = FOLDER / program.name
    venv, project = home / "venv", home / "project"
    ours, theirs = Python(sys.executable), Python(sys.executable).copy_into(venv)
    shutil.copytree(
        ours.site_packages / "importtrace", theirs.site_packages / "importtrace", dirs_exist_ok=True
    )
    tools = ours.executable.parent
    uv = [sys.executable, "-m", "uv", "--quiet", "pip", "install", "--python", str(venv)]
    release = f"{program.name}=={program.version}"
    subprocess.run([*uv, "--reinstall-package", program.name, release], check=True)
    shutil.rmtree(project, ignore_errors=True)
    # Copied, since uv's files are links to its cache. Left installed, it would be shadowed.
    shutil.copytree(theirs.site_packages / program.name, project / program.name)
    shutil.rmtree(theirs.site_packages / program.name)
    environment = {
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "PATH": f"{venv}/bin:{tools}:{os.defpath}",
        # Otherwise checkov asks PyPI for its latest version as it starts.
        "CKV_SKIP_PACKAGE_UPDATE_CHECK": "true",
    }
    # The first run writes the bytecode.
    for _ in range(2):
        with (project / "importtime.log").open("w") as log:
            subprocess.run(
                words(RECORDING["`-X importtime`"], program),
                cwd=project,
                env=environment,
                stdout=subprocess.DEVNULL,
                stderr=log,
                check=True,
            )
    return project, environment
