"""Tells the imports that work wherever the project is installed from those that may fail."""

import ast
import os
import re
import sys
from contextlib import suppress
from functools import cache, cached_property
from glob import escape, glob

from .configuration import read_ini, read_toml, table_at, value_at
from .effects import statements_run
from .layout import library_file, package_of
from .project import Project
from .source_file import Refusal, SourceFile, parse, read_bytes
from .statements import Binding, absolute, bindings_of, prefixes

# The parts of the standard library that some systems, builds or supported versions lack.
NOT_EVERYWHERE = re.compile(
    r"_(?!_future__).*|annotationlib|bz2|compression|ctypes|curses|dbm|fcntl|grp|lzma|msvcrt|nt"
    r"|posix|pty|pwd|readline|resource|syslog|termios|tkinter|tomllib|tty|turtle|winreg|winsound"
    r"|aifc|asynchat|asyncore|audioop|cgi(tb)?|crypt|distutils|imghdr|imp|pipes|telnetlib"
)
SYSTEM = re.compile(r"version_info|platform|os\.name")


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _in_setup_script(path: str) -> list[object]:
    with suppress(Refusal):
        for node in ast.walk(parse(read_bytes(path))):
            if isinstance(node, ast.keyword) and node.arg == "install_requires":
                return [getattr(item, "value", None) for item in getattr(node.value, "elts", [])]
    return []


def _lines_of(path: str) -> list[str]:
    with suppress(Refusal):
        return read_bytes(path).decode(errors="replace").splitlines()
    return []


class Requirements:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._is_required = cache(self._find_required)

    @cached_property
    def _names(self) -> set[str]:
        """The distributions that the project needs everywhere, and not for an extra."""
        root = self._project.root
        pyproject = read_toml(f"{root}/pyproject.toml")
        poetry = table_at(pyproject, "tool", "poetry", "dependencies")
        texts = (
            value_at(pyproject, "project", "dependencies")
            or [name for name, version in poetry.items() if isinstance(version, str)]
            or str(
                value_at(read_ini(f"{root}/setup.cfg"), "options", "install_requires") or ""
            ).splitlines()
            or _in_setup_script(f"{root}/setup.py")
            or _lines_of(f"{root}/requirements.txt")
        )
        names, by_version = set(), list[str]()
        for text in texts if isinstance(texts, list) else ():
            if found := re.match(r"\s*(\w[\w.-]*)[^;]*(;.*)?", str(text or "")):
                if not found[2]:
                    names.add(_normal(found[1]))
                elif re.match(r";\s*python_", found[2]):
                    by_version.append(_normal(found[1]))
        # One that has a line for each range of Pythons is needed on all.
        return names | {name for name in by_version if by_version.count(name) > 1}

    @cached_property
    def _own_name(self) -> str:
        pyproject = read_toml(f"{self._project.root}/pyproject.toml")
        name = value_at(pyproject, "project", "name")
        return _normal(str(name or value_at(pyproject, "tool", "poetry", "name") or ""))

    def _find_required(self, top: str) -> bool:
        if top in sys.stdlib_module_names:
            return not NOT_EVERYWHERE.fullmatch(top)
        if _normal(top) in self._names:
            return True
        file = library_file(top)
        folder = os.path.dirname(file.removesuffix("/__init__.py"))
        for record in glob(f"{escape(folder)}/*.dist-info/RECORD") if file else ():
            if _normal(record.split("/")[-2].partition("-")[0]) in self._names:
                listed = os.path.relpath(file, folder) + ","
                if any(line.startswith(listed) for line in _lines_of(record)):
                    return True
        return False

    def are_met(self, binding: Binding, path: str) -> bool:
        """Whether the import, in that file, leads only to its own package and to requirements."""
        tops, seen = (package_of(path).partition(".")[0], self._own_name), {path}
        pending = [(binding, path)]
        for each, holder in pending:
            module = absolute(each.module, package_of(holder))
            if module.partition(".")[0] not in tops or not self._project.find_module(module, path):
                if not self._is_required(module.partition(".")[0]):
                    return False
                continue
            names = prefixes(f"{module}.{each.alias.name}" if each.origin else module)
            for file in {self._project.find_module(name, path) for name in names} - {"", *seen}:
                seen.add(file)
                try:
                    tree = SourceFile(file).source.tree
                except Refusal:
                    return False
                if any(isinstance(node, ast.Raise) for node in statements_run(tree.body)):
                    return False
                pending += [(item, file) for item in _unguarded(tree)]
        return True


@cache
def _unguarded(tree: ast.Module) -> list[Binding]:
    """The imports that a module runs as it loads, and whose failure would be its own."""
    running = set(statements_run(tree.body))
    tried = {inner for node in running if isinstance(node, ast.Try) for inner in node.body}
    # Such a block imports what that platform or version has.
    forks = (n for n in running if isinstance(n, ast.If) and SYSTEM.search(ast.unparse(n.test)))
    tried |= {inner for node in forks for inner in statements_run([node])}
    return [binding for node in running - tried for binding in bindings_of(node)]
