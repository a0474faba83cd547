"""What a project's own tests, ruff and mypy say of a tree."""

import json
import re
import shlex
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from fix_projects import Project, tool

# A network namespace with nothing but loopback.
OFFLINE = ["unshare", "-rn", "sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up; exec "$@"', "sh"]


def passing_tests(project: Project, tree: Path) -> set[str]:
    report = tree.with_suffix(".xml")
    report.unlink(missing_ok=True)
    # httpie's tests leave settings there that fail the next run.
    shutil.rmtree(project.folder / "home", ignore_errors=True)
    pytest = [project.python("tests"), "-m", "pytest", "-q", "--continue-on-collection-errors"]
    with tree.with_suffix(".log").open("w") as log:
        subprocess.run(
            [*OFFLINE, *pytest, f"--junitxml={report}", *shlex.split(project.tests)],
            cwd=tree,
            env=project.settings(tree),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            check=False,
        )
    return {
        f"{case.get('classname')}.{case.get('name')}".replace(str(tree), "")
        for case in ElementTree.parse(report).iter("testcase")
        if not {child.tag for child in case} & {"failure", "error", "skipped"}
    }


def _output(tree: Path, *words: str | Path) -> str:
    done = subprocess.run(words, cwd=tree, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise RuntimeError(f"{words[0]} could not check {tree}: {done.stderr}{done.stdout}")
    return done.stdout


def _existing(tree: Path, files: list[str]) -> list[str]:
    """A patch may add a file, which the unedited tree lacks."""
    return [file for file in files if (tree / file).exists()]


def ruff_findings(tree: Path, files: list[str]) -> Counter[str]:
    files = _existing(tree, files)
    ruff = [tool("ruff"), "--quiet"]
    lines = []
    # Under the project's settings, and under ruff's defaults. The defaults would call a `noqa`
    # needless that a project which forbids imports in functions asks for.
    for settings in [], ["--isolated", "--config", "lint.external = ['PLC0415']"]:
        check = [*ruff, "check", *settings, "--no-fix", "--output-format=json"]
        found = json.loads(_output(tree, *check, *files))
        lines += [f"{Path(item['filename']).relative_to(tree)}: {item['code']}" for item in found]
    changes = _output(tree, *ruff, "format", "--diff", *files)
    return Counter(lines + [f"{file}: format" for file in re.findall(r"(?m)^--- (\S+)$", changes)])


def mypy_findings(project: Project, tree: Path, files: list[str]) -> Counter[str]:
    options = ["--python-version", "3.12"]
    options += ["--cache-dir", str(project.folder / "mypy"), "--no-pretty"]
    text = _output(tree, project.python("tests"), "-m", "mypy", *options, *_existing(tree, files))
    return Counter(re.sub(r":\d+|line \d+", "", line) for line in re.findall(".*: error: .*", text))
