"""Runs a faulty program, asks `doctor` about it, and carries out the advice."""

import ast
from pathlib import Path

from support.installs import importtrace, run, write_files
from support.scripted import ask, show

# Tests say for themselves when bytecode is not to be written.
ENVIRONMENT = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": ""}

# sync.py, with which threads wait for states and not for times.
SYNC = """
import importlib._bootstrap as bootstrap, os, signal, threading, time
entered, finish = threading.Event(), threading.Event()
def until_awaited(name):
    while not bootstrap._module_locks[name]().waiters:
        time.sleep(0.002)
def main_until_awaited(name):
    if threading.current_thread() is threading.main_thread():
        until_awaited(name)
def kill_when_awaited(name, number=signal.SIGKILL):
    until_awaited(name)
    os.kill(os.getpid(), number)
def start(work):
    thread = threading.Thread(target=work, name="worker")
    thread.start()
    return thread
"""


class Patient:
    def __init__(self, python, folder, files, *arguments, cwd=".", env=None, is_slow=False):
        write_files(folder, files)
        self.python, self.folder, self.cwd = python, folder, folder / cwd
        self.is_slow = is_slow
        self.arguments = arguments or ["main.py"]
        self.env = {**ENVIRONMENT, "HOME": str(folder), **(env or {})}
        self.visits = 0
        self.examine()

    def examine(self):
        self.visits += 1
        self.trace = f"{self.folder}/.trace-{self.visits}/"
        self.result = self.python.record(self.trace, *self.arguments, cwd=self.cwd, env=self.env)
        self.everything = ask("doctor", "--all", self.trace)["findings"]
        self.findings = [found for found in self.everything if self._is_its_own(found)]
        return self

    def _is_its_own(self, finding):
        """A machine may stall any module, and Python's own caches may be cold or unwritable."""
        if finding["kind"] == "slow-body":
            return self.is_slow
        if finding["kind"] == "stale-bytecode":
            files = [remark["file"] or "" for remark in finding["evidence"]]
            own = any(file.startswith(str(self.folder)) for file in files)
            if not own or "next start will be faster" in finding["message"]:
                return False
        return finding["severity"] != "benign"

    @property
    def text(self):
        """The report on one line."""
        return " ".join(show("doctor", self.trace).split())

    @property
    def summary(self):
        return [f"{found['severity']} {found['kind']} {found['module']}" for found in self.findings]

    def only(self, summary):
        assert self.summary == [summary], self.text
        return self.findings[0]

    def run_command(self, finding, *values):
        """`values` go where the trace left one out."""
        command = finding["command"]
        for value in values:
            command = command.replace("…", value, 1)
        result = run("sh", "-c", command, cwd=self.cwd, env=self.env)
        assert result.returncode == 0, (finding["command"], result.stderr)
        return result.stdout

    def apply_edits(self, finding):
        assert finding["edits"], self.text
        for edit in sorted(finding["edits"], key=lambda edit: -edit["line"]):
            replace_statement(self.cwd / edit["file"], edit["line"], edit["text"])

    def apply_patch(self):
        """Gives what `doctor --patch` said of it."""
        made = importtrace("doctor", self.trace, "--patch", "-o", ".fix.diff", cwd=self.cwd)
        assert made.returncode == 0 and (self.cwd / ".fix.diff").stat().st_size, made.stderr
        applied = run("patch", "-p1", "--binary", "-i", ".fix.diff", cwd=self.cwd)
        assert applied.returncode == 0, applied.stdout
        return made.stderr

    def assert_cured(self):
        """Runs it again, and gives what it printed."""
        # An edit within the second, and of the same size, would pass for the cached source.
        for cached in self.folder.rglob("*.pyc"):
            cached.unlink()
        self.examine()
        assert (self.result.returncode, self.summary) == (0, []), self.result.stderr
        return self.result.stdout


def replace_statement(path: Path, line, statement):
    source = path.read_text(encoding="utf-8-sig")
    starting = [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.stmt)
        and [*getattr(node, "decorator_list", []), node][0].lineno == line
    ]
    old = next((n for n in starting if isinstance(n, (ast.Import, ast.ImportFrom))), starting[0])
    lines = source.split("\n")
    new = lines[line - 1][: old.col_offset] + statement
    lines[line - 1 : old.end_lineno] = [new + lines[old.end_lineno - 1][old.end_col_offset :]]
    path.write_text("\n".join(lines), encoding="utf-8")


def evidence(finding):
    """Each line as "name.py:3 text", or only its text."""
    return [
        f"{Path(remark['file']).name}:{remark['line']} {remark['text']}"
        if remark["line"]
        else remark["text"]
        for remark in finding["evidence"]
    ]


def edits(finding):
    return [edit["text"] for edit in finding["edits"]]
