"""Finds the commands that start the same program as the one that was traced.

`python -m shop` runs `shop/__main__.py`, which calls `shop.cli.main`. If the project declares the
script `shop = "shop.cli:main"`, that is the same program, though it never runs that file.
"""

import ast
import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from .configuration import read_toml, table_at
from .layout import import_root, module_file, module_name
from .project import Project
from .scopes import dotted_name
from .source_file import Json, Refusal, parse, read_bytes
from .statements import absolute, bindings_of, imports_in, is_within

# Without sys.orig_argv, a package that is loading cannot tell what -m or -c was given.
KEEPS_ARGUMENTS = sys.version_info >= (3, 10)
# As in setup.cfg and setup.py. Those of a group other than the scripts match no program's start.
DECLARATION = re.compile(r"""(?m)(?:^|["'])\s*([\w.-]+)\s*=\s*([\w.]+:[\w.]+)""")


class Launches(NamedTuple):
    entry: str  # the first file of the project's that all of them run
    package: str  # that holds it; "" if there is none, or if it is run by its path
    scripts: tuple[str, ...] = ()  # the names of installed scripts
    main: str = ""  # the file that may run as __main__
    module: str = ""  # after -m, if that is how it does
    code: str = ""  # after -c

    def commands(self, project: Project) -> list[str]:
        options = [["-m", self.module]] * bool(self.module) + [["-c", self.code]] * bool(self.code)
        options += [[project.own_path(self.main)]] if self.main and not self.module else []
        return [*self.scripts, *(shlex.join(["python", *words]) for words in options)]


def _program(words: list[str]) -> tuple[str, str]:
    """What a Python's command line has it run: "-m", "-c" or "" for a path, and the value."""
    rest = iter(words[1:])
    for word in rest:
        if option := re.fullmatch(r"(?s)-[a-zA-Z]*?([cmWX])(.*)", word):
            value = option[2] or next(rest, "")
            if option[1] in "cm":
                return f"-{option[1]}", value
        elif not word.startswith("-"):
            return "", word
    return "", ""


def _texts_after_c(command: list[str]) -> Iterator[str]:
    """Those of a shell's command too, as in `sh -c "python -c CODE"`."""
    for before, text in pairwise(command):
        if before == "-c":
            yield text
            with suppress(ValueError):
                yield from _texts_after_c(shlex.split(text))


def _imported(tree: ast.Module, package: str = "") -> dict[str, str]:
    """The dotted name that each name is bound to, but for those of the standard library."""
    found = {}
    for binding in (b for node, _ in imports_in(tree) for b in bindings_of(node)):
        module = absolute(binding.module, package)
        if module.partition(".")[0] not in sys.stdlib_module_names:
            name = binding.module if binding.binds_parent else binding.name
            found[name] = f"{module}.{binding.alias.name}" if binding.origin else module
    return found


def _launched(code: str | bytes) -> str:
    """The function, if the code is a launcher: it imports one, and calls it with no arguments."""
    with suppress(Refusal):
        tree = parse(code)
        imported = _imported(tree)
        calls = [
            (imported[name] + dotted_name(node.func).removeprefix(name), node)
            for node in ast.walk(tree)
            for name in imported
            if isinstance(node, ast.Call) and is_within(dotted_name(node.func), name)
        ]
        if len(imported) == len(calls) == 1:
            function, call = calls[0]
            # A program that keeps the result, or goes on, has work of its own.
            ending = tree.body[-1].body[-1] if isinstance(tree.body[-1], ast.If) else tree.body[-1]
            value = getattr(ending, "value", getattr(ending, "exc", None))
            exits = re.fullmatch(
                r"(sys\.)?exit|SystemExit", dotted_name(getattr(value, "func", tree))
            )
            is_last = value is call or (exits and getattr(value, "args", []) == [call])
            is_class = function.rpartition(".")[2][0].isupper()
            if is_last and not (call.args or call.keywords or is_class):
                return function
    return ""


def _declared_scripts(project: Project) -> dict[str, str]:
    """The dotted name of the function that each calls."""
    found: Json = {}
    for name in "setup.py", "setup.cfg":
        with suppress(Refusal):
            text = read_bytes(f"{project.root}/{name}").decode(errors="replace")
            found.update(DECLARATION.findall(text))
    pyproject = read_toml(f"{project.root}/pyproject.toml")
    for keys in "tool.poetry.scripts", "project.gui-scripts", "project.scripts":
        found |= table_at(pyproject, *keys.split("."))
    targets = {name: re.match(r"[\w.]+:[\w.]+", str(value)) for name, value in found.items()}
    return {name: target[0].replace(":", ".") for name, target in targets.items() if target}


class Finder:
    def __init__(self, project: Project, loaded: list[str]) -> None:
        """`loaded` are the user's files that the program imported."""
        self._project, self._declared = project, _declared_scripts(project)
        roots = *map(import_root, loaded), project.root, f"{project.root}/src"
        self._roots = list(dict.fromkeys(roots))

    def _file(self, module: str) -> str:
        files = (module_file(os.path.join(root, *module.split("."))) for root in self._roots)
        file = next(filter(None, files), "")
        return file if file and self._project.is_own(file) else ""

    def _holder(self, function: str) -> str:
        """The project's module in which a dotted name ends, or ""."""
        while function and not self._file(function):
            function = function.rpartition(".")[0]
        return function

    def _package(self, module: str) -> str:
        return module if self._file(module).endswith("/__init__.py") else module.rpartition(".")[0]

    def _runs(self, main: str, name: str, function: str) -> bool:
        """Whether the file that runs as __main__, with that name, defines or imports a function."""
        imported = _imported(parse(read_bytes(main)), name.rpartition(".")[0])
        return any(is_within(function, other) for other in (name, *imported.values()))

    def _from_main(self, main: str, name: str, module: str = "") -> Launches:
        """A script joins it if one file can serve both: `main` itself, or one of its package's."""
        top = name.partition(".")[0] if module and KEEPS_ARGUMENTS else None
        holders = {
            script: holder
            for script, function in self._declared.items()
            if self._runs(main, name, function) and (holder := self._holder(function))
            if holder == name or self._package(holder).partition(".")[0] == top
        }
        entry = next(iter(holders.values()), name)
        scripts = (*(script for script in holders if holders[script] == entry),)
        file = main if entry == name else self._file(entry)
        return Launches(file, self._package(entry) if module else "", scripts, main, module)

    def _from_function(self, function: str, script: str = "", code: str = "") -> Launches:
        entry, top = self._holder(function), function.partition(".")[0]
        names = [script, *(name for name, other in self._declared.items() if other == function)]
        scripts = (*dict.fromkeys(filter(None, names)),)
        launches = Launches(self._file(entry), self._package(entry), scripts, code=code)
        main = self._file(f"{top}.__main__") if KEEPS_ARGUMENTS else ""
        is_same = main and self._runs(main, f"{top}.__main__", function)
        return launches._replace(main=main, module=top) if is_same else launches

    def find(self, words: list[str], folder: str, command: list[str]) -> Launches:
        """`words` is the Python's command line as traced, without the code that `command` shows."""
        option, value = _program(words)
        name = value
        if option and option not in words:
            raise Refusal(
                f"the edit cannot tell the program when {option} is joined to another word"
            )
        if option == "-m":
            for module in filter(self._file, [f"{value}.__main__", value]):
                return self._from_main(self._file(module), module, value)
        elif option == "-c":
            name = "the code after -c"
            for code in _texts_after_c(command):
                if self._holder(function := _launched(code)):
                    if not KEEPS_ARGUMENTS:
                        raise Refusal("before Python 3.10, a module cannot see the code after -c")
                    return self._from_function(function, code=code)
        elif value:
            path, name = os.path.join(folder, value), os.path.basename(value)
            path = f"{path}/__main__.py" if os.path.isdir(path) else path
            if self._project.is_own(path):
                return self._from_main(path, module_name(path))
            if self._holder(function := self._declared.get(name) or _launched(read_bytes(path))):
                return self._from_function(function, script=name)
        raise Refusal(
            f"the program is {name or 'in no file'}, and your code is a library to it. An edit "
            "there would change the garbage collector of the programs that import it. If the "
            "project has a script or a __main__.py of its own, give that as the command"
        )
