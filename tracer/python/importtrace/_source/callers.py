"""Follows calls back from a function, to find a `try` in which it may run.

    try:                       # main.py
        colour.paint(text)     # paint() uses `rich`, which colour.py imports at its top
    except ImportError:
        print(text)

If the import moved into paint(), a missing `rich` would no longer be reported. Calls are matched
by name, in the files that mention the function's module or class.
"""

import ast
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property

from .layout import module_name
from .project import Project
from .readers import TEST, Readers
from .scopes import Function, last_name
from .source_file import Refusal, SourceFile, last_line, read_bytes
from .walk import nodes_in

# How many times the search goes on to another file.
MOST_FILES = 2
# So few files with such blocks are read first, which spares reading most of the others.
FEW_FILES = 50

# Given a file, a line and how many calls lie below it: a phrase for the block that matters, or "".
Judge = Callable[[str, int, int], str]


@cache
def _outline(tree: ast.Module) -> tuple[list[tuple[Function, str]], dict[str, list[int]]]:
    """The outermost functions, each with its class, and the lines that call each name."""
    functions, calls = [], dict[str, list[int]]()
    pending: list[tuple[ast.AST, str]] = [(tree, "")]
    for node, owner in pending:
        if isinstance(node, Function):
            functions.append((node, owner))
        elif not isinstance(node, ast.expr):
            owner = node.name if isinstance(node, ast.ClassDef) else owner
            pending += ((child, owner) for child in ast.iter_child_nodes(node))
    for node in nodes_in(tree, ast.Call):
        calls.setdefault(last_name(node.func), []).append(node.lineno)
    return functions, calls


def _outline_of(path: str) -> tuple[list[tuple[Function, str]], dict[str, list[int]]]:
    try:
        return _outline(SourceFile(path).source.tree)
    except Refusal:
        return [], {}


def _name_called(function: Function, owner: str) -> str:
    return owner if function.name in ("__init__", "__new__") else function.name


class Callers:
    def __init__(
        self, project: Project, readers: Readers, judge: Judge, words: tuple[str, ...]
    ) -> None:
        """A file in which `judge` can find something holds one of the `words`."""
        self._project, self._readers, self._judge, self._words = project, readers, judge, words
        self._is_program = cache(self._is_no_test)
        self._may_lead = cache(self._is_on_the_way)
        self._outline, self.block_around = cache(_outline_of), cache(self._block_around)

    def _is_no_test(self, path: str) -> bool:
        return path.endswith(".py") and not TEST.search(os.path.relpath(path, self._project.root))

    def _calls(self, path: str, line: int, hops: int) -> Iterator[tuple[str, int, int]]:
        """Of the function that holds the line, each with the number of files passed."""
        for function, owner in self._outline(path)[0]:
            if not function.lineno < line <= last_line(function):
                continue
            name = _name_called(function, owner)
            yield from ((path, number, hops) for number in self._outline(path)[1].get(name, ()))
            module = module_name(path)
            homes = {owner, module, module.rpartition(".")[0]} - {""} if hops < MOST_FILES else ()
            files = {file for home in homes for file in self._readers.mentioning(home, f"{name}(")}
            if hops + 1 == MOST_FILES:
                files &= self._judged
            elif hops + 2 == MOST_FILES and len(self._judged) <= FEW_FILES:
                files = set(filter(self._may_lead, files))
            for file in sorted(filter(self._is_program, files - {path})):
                yield from ((file, n, hops + 1) for n in self._outline(file)[1].get(name, ()))

    @cached_property
    def _judged(self) -> set[str]:
        found = (file for word in self._words for file in self._readers.mentioning(word))
        return set(filter(self._is_program, found))

    @cached_property
    def _reached(self) -> set[str]:
        """The names that the judged blocks call, directly or through functions of the same file."""
        reached = set()
        for file in self._judged:
            functions, calls = self._outline(file)
            names = [name for name in calls if any(self._judge(file, n, 0) for n in calls[name])]
            for name in names:
                for function in (f for f, owner in functions if _name_called(f, owner) == name):
                    inside = range(function.lineno + 1, last_line(function) + 1)
                    called = (one for one in calls if any(n in inside for n in calls[one]))
                    names += [one for one in called if one not in names]
            reached.update(names)
        return reached

    def _is_on_the_way(self, path: str) -> bool:
        """Whether the file may hold a judged block, or something that one calls."""
        with suppress(Refusal):
            text = read_bytes(path).decode(errors="replace")
            defined = re.findall(r"(?:def|class)[\s\\]+(\w+)", text)
            return path in self._judged or not self._reached.isdisjoint(defined)
        return False

    def calls_of(self, path: str, line: int) -> list[tuple[str, int]]:
        """Where the function that holds the line is called, by its name alone."""
        holders = (f for f in self._outline(path)[0] if f[0].lineno < line <= last_line(f[0]))
        return [
            (file, number)
            for name in (_name_called(*holder) for holder in holders)
            for file in filter(self._is_program, self._readers.mentioning(name, f"{name}("))
            for number in self._outline(file)[1].get(name, ())
        ]

    def _block_around(self, path: str, start: int) -> tuple[str, str] | None:
        """The place of a call that may lead to the line, and the block that it is in."""
        pending = [(path, start, 0, 0)] if self._judged else []
        seen = {(path, start)}
        for file, line, hops, depth in pending:
            if block := self._judge(file, line, depth):
                return f"{os.path.relpath(file, self._project.root)}:{line}", block
            for call in self._calls(file, line, hops):
                if call[:2] not in seen:
                    seen.add(call[:2])
                    pending.append((*call, depth + 1))
        return None
