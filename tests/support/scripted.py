"""Makes traces, real ones or ones with exact times, and asks the commands about them."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

from support.installs import importtrace, write_files


def ask(*arguments):
    """What a command says with --json."""
    result = importtrace(*arguments, "--json")
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def show(*arguments):
    """What a command prints, with runs of spaces made single."""
    result = importtrace(*arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return "\n".join(" ".join(line.split()) for line in result.stdout.splitlines())


def page_data(*arguments, **options):
    """What the page of `report` or `diff` holds."""
    page = importtrace(*arguments, "--format", "html", **options).stdout
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page, re.DOTALL)[1])


def record(python, folder, files, status=0):
    """Writes the files, runs main.py traced, and returns the trace's directory."""
    write_files(folder, files)
    assert python.record(f"{folder}/trace/", "main.py", cwd=folder).returncode == status
    return folder / "trace"


def by_name(items):
    return {item["name"]: item for item in items}


class Script:
    """One process. Time passes only where the test spends it, and is in milliseconds."""

    def __init__(self, pid=7, start=1, **header):
        self.pid, self.now, self.events, self.running = pid, start * 1000, [], ["__main__"]
        defaults = {"format": 1, "recorder": "hook", "audit": True, "stdlib": "/lib", "cwd": "/app"}
        self.event("M", None, "importtrace", **{**defaults, **header})

    def event(self, phase, category, name, **args):
        event = {"ph": phase, "cat": category, "name": name, "ts": self.now, "pid": self.pid}
        self.events.append({**event, "tid": self.pid, "args": args})

    @contextmanager
    def span(self, category, name, ms=0, **args):
        self.event("B", category, name, **args)
        self.now += ms * 1000
        yield
        self.event("E", category, name)

    def leaf(self, category, name, ms=0, **args):
        with self.span(category, name, ms, **args):
            pass

    @staticmethod
    def file_of(module):
        """Modules whose names start with `lib` are installed, and the rest are the user's."""
        folder = "/env/site-packages" if module.startswith("lib") else "/app"
        return f"{folder}/{module.strip('_').replace('.', '/')}.py"

    def statement(self, name, line, result, **args):
        importer = self.running[-1]
        site = {"importer": importer, "file": self.file_of(importer), "line": line}
        return self.span("import", name, **{**site, "via": "statement", "result": result, **args})

    @contextmanager
    def module(self, name, ms, **args):
        args = {"result": "loaded", "origin": self.file_of(name), **args}
        with self.span("module", name, **args), self.span("loader", "body", ms):
            self.running.append(name)
            yield
            self.running.pop()

    @contextmanager
    def loading(self, name, line, ms, **args):
        with self.statement(name, line, "loaded"), self.module(name, ms, **args):
            yield

    def load(self, name, line, ms, **args):
        with self.loading(name, line, ms, **args):
            pass

    def hit(self, name, line, **args):
        with self.statement(name, line, "hit", **args):
            pass

    def save(self, path):
        self.event("M", None, "importtrace_end", reason="exit")
        lines = [json.dumps(event, separators=(",", ":")) for event in self.events]
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text("[" + "\n,".join(lines) + "\n]\n")
        return path
