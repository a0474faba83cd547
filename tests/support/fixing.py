"""Small projects for `importtrace fix`."""

import json
import sys

from support.installs import run, write_files

SLOW = """
    import time

    time.sleep(0.04)

    class Base:
        pass

    def work(thing=None):
        return thing or 1
"""


def user_of(*modules):
    """A module that needs these only in a function."""
    imports = "".join(f"import {module}\n" for module in modules)
    calls = " + ".join(f"{module}.work()" for module in modules)
    return f"{imports}\n\ndef total():\n    return {calls}\n"


class Project:
    """In folder/project, with slow libraries outside it. main.py imports app."""

    def __init__(self, folder, files, libraries=("slow",), python=sys.executable):
        self.root, self.site, self.python = folder / "project", folder / "site-packages", python
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.env = {"PYTHONPATH": str(self.site), "TMPDIR": str(self.temporary)}
        self.env["PYTHONDONTWRITEBYTECODE"] = "1"
        write_files(self.site, {f"{name}.py": SLOW for name in libraries})
        write_files(self.root, {"main.py": "import app\n", **files})

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def words(self, *options, command=("main.py",)):
        importtrace = str(self.python).rpartition("/")[0] + "/importtrace"
        return [importtrace, "fix", *options, "--", self.python, *command]

    def run(self, *words):
        return run(*words, cwd=self.root, env=self.env)

    def fix(self, *options, status=0, **command):
        result = self.run(*self.words("--json", *options, **command))
        assert result.returncode == status, result.stderr
        return json.loads(result.stdout)

    def output(self, program):
        result = self.run(self.python, "-c", program)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def loaded(self):
        return set(self.output("import main, sys; print(*sys.modules)").split())


def deferred(result):
    return {edit["module"] for edit in result["edits"]}


def reasons(result):
    return {left["module"]: left["reason"] for left in result["left"]}


def checks(result):
    return {check["name"]: check["result"] for check in result["checks"]}
