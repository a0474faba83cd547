"""The programs of savings_accuracy.py, each with a copy of its own packages that can be edited."""

import copy
import json
import os
import re
import resource
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# It comes first, so it runs last. Aliases such as requests.packages.urllib3 are entries of
# sys.modules, but not modules.
PRELUDE = """\
import atexit, os, sys
@atexit.register
def _report(modules=sys.modules, path=os.environ["OUTCOME"]):
    names = []
    for key, module in list(modules.items()):
        if issubclass(type(module), type(sys)):
            spec = object.__getattribute__(module, "__dict__").get("__spec__")
            names += [key] if getattr(spec, "name", None) == key else []
    with open(path, "w") as file:
        print(*names, file=file)
"""


def command(entry: str, *arguments: str) -> str:
    module, function = entry.split(":")
    argv = [module.partition(".")[0], *arguments]
    return f"sys.argv = {argv}\nfrom {module} import {function}\nsys.exit({function}())\n"


DJANGO = """\
import django
from django.conf import settings
apps = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
settings.configure(INSTALLED_APPS=["django.contrib." + app for app in apps])
from django.core.wsgi import get_wsgi_application
print(type(get_wsgi_application()))
"""
FLASK = """\
from flask import Flask
app = Flask("shop")
app.route("/")(lambda: {"ok": True})
environ = {"REQUEST_METHOD": "GET", "SERVER_NAME": "localhost", "SERVER_PORT": "80"}
print(*app({**environ, "wsgi.url_scheme": "http"}, lambda status, headers: print(status)))
"""
SQLALCHEMY = """\
import sqlalchemy
with sqlalchemy.create_engine("sqlite://").connect() as connection:
    print(connection.scalar(sqlalchemy.select(1)))
"""
# The packages that count as the program's own code, and its source.
PROGRAMS = {
    "cookiecutter --help": (["cookiecutter"], command("cookiecutter.cli:main", "--help")),
    "http --version": (["httpie"], command("httpie.__main__:main", "--version")),
    "mkdocs --help": (["mkdocs"], command("mkdocs.__main__:cli", "--help")),
    "pylint --version": (["pylint"], command("pylint:run_pylint", "--version")),
    "pytest --version": (["pytest", "_pytest"], command("pytest:console_main", "--version")),
    "sphinx-build --version": (["sphinx"], command("sphinx.cmd.build:main", "--version")),
    "Django, a WSGI application": (["django"], DJANGO),
    "Flask, one request": (["flask"], FLASK),
    "rich, one line": (["rich"], "import rich.console\nrich.console.Console().print('[b]hi')\n"),
    "requests, a session": (
        ["requests"],
        "import requests\nprint(len(requests.Session().auth or ''))\n",
    ),
    "boto3, a session": (
        ["boto3", "botocore"],
        "import boto3\nprint(boto3.Session().profile_name)\n",
    ),
    "SQLAlchemy, one query": (["sqlalchemy"], SQLALCHEMY),
    "networkx, one graph": (["networkx"], "import networkx\nprint(networkx.path_graph(3))\n"),
    "numpy, one sum": (["numpy", "numpy.libs"], "import numpy\nprint(numpy.arange(4).sum())\n"),
    "pandas, one sum": (["pandas"], "import pandas\nprint(pandas.Series([1, 2]).sum())\n"),
}


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (usage.ru_utime + usage.ru_stime)


@dataclass
class Outcome:
    behaviour: tuple[int, str]
    stderr: str
    cpu_ms: float
    modules: set[str]


class Program:
    def __init__(self, python: Path, libraries: Path, folder: Path, name: str) -> None:
        self.python, self.libraries, self.name = python, libraries, name
        self.folder = folder.resolve()
        packages, source = PROGRAMS[name]
        self.folder.mkdir()
        (self.folder / "main.py").write_text(PRELUDE + source)
        self.run()  # so that the copies have bytecode
        for package in packages:
            ignored = shutil.ignore_patterns("*.po", "tests")
            shutil.copytree(libraries / package, self.folder / package, ignore=ignored)

    def call(self, *words: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        settings = {"PYTHONPATH": str(self.libraries), "OUTCOME": "outcome", "HOME": "home"}
        # Idle BLAS threads spin, which would count as CPU time.
        settings["OPENBLAS_NUM_THREADS"] = "1"
        return subprocess.run(
            words,
            cwd=self.folder,
            env={"PATH": os.environ["PATH"], "AWS_EC2_METADATA_DISABLED": "true", **settings},
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )

    def run(self, *options: str) -> Outcome:
        report = self.folder / "outcome"
        report.write_text("")
        before = children_cpu_ms()
        result = self.call(self.python, *options, "main.py")
        cpu_ms, modules = children_cpu_ms() - before, report.read_text().split()
        behaviour = result.returncode, result.stdout
        return Outcome(behaviour, result.stderr, cpu_ms, set(modules))

    def trace(self, folder: str) -> None:
        result = self.call(self.python, f"-Ximporttrace={folder}/", "main.py")
        result.check_returncode()

    def savings(self, folder: str) -> Any:
        tool = self.python.with_name("importtrace")
        return json.loads(self.call(tool, "savings", "--json", folder).stdout)

    def copy(self, name: str) -> "Program":
        other = copy.copy(self)
        ignored = shutil.ignore_patterns("trace")
        other.folder = shutil.copytree(self.folder, self.folder.with_name(name), ignore=ignored)
        return other

    def make_lazy(self, statements: list[Any], origin: Path) -> None:
        """Writes `lazy` before each statement that was traced in `origin`, with no help from us."""
        for statement in statements:
            path = self.folder / Path(statement["file"]).relative_to(origin)
            lines, index = path.read_bytes().split(b"\n"), statement["line"] - 1
            indent, text = re.split(rb"(?=\S)", lines[index], maxsplit=1)
            lines[index] = indent + b"lazy " + text.removeprefix(b"lazy ")
            path.write_bytes(b"\n".join(lines))

    def fix(self) -> None:
        tool = self.python.with_name("importtrace")
        self.call(tool, "fix", "--write", "--", self.python, "main.py").check_returncode()
