"""Follows the project's imports on paper, to the first name that a cycle leaves unbound."""

import ast
import os
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .layout import module_file
from .module import Module
from .project import Project
from .scopes import Function, Use, is_main_block, is_type_checking
from .source_file import Refusal, first_line, last_line
from .statements import Binding, Import, bindings_of, imports_in


class Step(NamedTuple):
    module: Module
    node: Import


class Stuck(Exception):
    """`owner` has not bound `name` yet. `steps` lead from it to the code that needs the name."""

    def __init__(self, owner: Module, name: str, steps: list[Step], closer: Step | None) -> None:
        self.owner, self.name, self.steps, self.closer = owner, name, steps, closer


class Modules:
    """The project's modules, each parsed once."""

    def __init__(self, project: Project, folders: list[str]) -> None:
        self._project, self._folders = project, folders
        self.at = cache(self._read)
        self.uses = cache(self._uses)

    def _read(self, path: str) -> Module | None:
        try:
            self._project.own_path(path)
            return Module(path)
        except Refusal:
            return None

    def _uses(self, module: Module) -> list[Use]:
        uses = (use for name in module.names.uses for use in module.names.global_uses(name))
        return sorted((u for u in uses if u.context.evaluated), key=lambda use: use.node.lineno)

    def _at_stem(self, stem: str) -> Module | None:
        return self.at(os.path.realpath(module_file(stem))) if module_file(stem) else None

    def child(self, package: Module, name: str) -> Module | None:
        folder = os.path.dirname(package.file.path)
        return self._at_stem(f"{folder}/{name}") if package.is_package else None

    def along(self, importer: Module, written: str) -> list[Module | None]:
        """The module for each part of a name, outermost first."""
        parts = [part for part in written.split(".") if part]
        if level := len(written) - len(written.lstrip(".")):
            base = os.path.normpath(importer.file.path + "/.." * level)
            counts = range(len(parts) + 1)
        else:
            stems = ((folder, f"{folder}/{parts[0]}") for folder in self._folders)
            base = next((f for f, stem in stems if module_file(stem) or os.path.isdir(stem)), "")
            counts = range(1, len(parts) + 1)
        return [self._at_stem(os.path.join(base, *parts[:n])) if base else None for n in counts]


def _imports_run_by(node: ast.stmt) -> Iterator[tuple[Import, bool]]:
    """Each with whether a `try` holds it."""
    for found, around in imports_in(ast.Module([node], [])):
        skipped = (
            isinstance(holder, Function)
            or (isinstance(holder, ast.If) and (is_type_checking(holder) or is_main_block(holder)))
            for holder in around
        )
        if not any(skipped):
            yield found, any(isinstance(holder, ast.Try) for holder in around)


class Edits(NamedTuple):
    deferred: frozenset[Import] = frozenset()
    moved: tuple[tuple[Import, ast.stmt], ...] = ()  # each to below a statement
    redirected: tuple[tuple[Import, str], ...] = ()  # each to another module


class Rehearsal:
    """`reported` is the file and line of the failure, which counts even inside a `try`."""

    def __init__(self, modules: Modules, edits: Edits, reported: tuple[str, int]) -> None:
        self._modules, self._edits, self._reported = modules, edits, reported
        self._running: dict[Module, set[str]] = {}
        self._loaded: set[Module] = set()
        self._steps: list[Step] = []
        self._called: set[ast.AST] = set()

    def load(self, module: Module | None) -> None:
        if not module or module in self._loaded:
            return
        self._loaded.add(module)
        bound = self._running[module] = set()
        body = list(module.tree.body)
        for node, anchor in self._edits.moved:
            if node in body:
                body.remove(node)
                body.insert(body.index(anchor) + 1, node)
        try:
            for statement in body:
                self._run(module, statement, bound)
        finally:
            del self._running[module]

    def _uses_in(self, module: Module, node: ast.stmt) -> list[Use]:
        first, last = first_line(node), last_line(node)
        return [use for use in self._modules.uses(module) if first <= use.node.lineno <= last]

    def _run(self, module: Module, statement: ast.stmt, bound: set[str]) -> None:
        if statement in self._edits.deferred:
            return
        for node, is_tried in _imports_run_by(statement):
            try:
                self._import(module, node)
            except Stuck:
                if not is_tried or (module.file.path, node.lineno) == self._reported:
                    raise
        for use in self._uses_in(module, statement):
            is_deferred = any(b.node in self._edits.deferred for b in _binders(module, use.dotted))
            if module.runs_at_import(use) and not (is_deferred and use.context.annotation):
                self._read(module, use.dotted, use.called)
        lines = range(first_line(statement), last_line(statement) + 1)
        for name, places in module.names.top.bound.items():
            if any(place in lines for place in places):
                bound.add(name)
        bound.update(binding.name for binding in bindings_of(statement))

    def _along(self, module: Module, binding: Binding) -> list[Module | None]:
        written = dict(self._edits.redirected).get(binding.node, binding.module)
        return self._modules.along(module, written)

    def _import(self, module: Module, node: Import) -> None:
        self._steps.append(Step(module, node))
        try:
            for binding in bindings_of(node):
                along = self._along(module, binding)
                for each in along:
                    self.load(each)
                if binding.origin and (owner := along[-1]):
                    self._take(owner, binding.alias.name, self._steps[-1])
        finally:
            self._steps.pop()

    def _take(self, owner: Module, name: str, closer: Step | None) -> None:
        bound = self._running.get(owner, owner.names.top.bound)
        if name in bound or name == "*":
            return
        if child := self._modules.child(owner, name):
            self.load(child if closer else None)
        elif owner in self._running and name in owner.names.top.bound:
            starts = (n for n, step in enumerate(self._steps) if step.module is owner)
            raise Stuck(owner, name, self._steps[next(starts, len(self._steps)) :], closer)

    def _read(self, module: Module, dotted: str, called: bool) -> None:
        """Follows a name into the modules that it comes from, and into its code if that runs."""
        head, *rest = dotted.split(".")
        for binding in _binders(module, dotted):
            if binding.node in self._edits.deferred:
                self._import(module, binding.node)
            along = self._along(module, binding)
            owner = along[0] if binding.binds_parent else along[-1]
            names = [binding.alias.name, *rest] if binding.origin else rest
            while owner and names and (child := self._modules.child(owner, names[0])):
                owner, names = child, names[1:]
            if owner and names and owner is not module and binding.node not in self._called:
                self._take(owner, names[0], None)
                # Two modules may take one name from each other.
                self._called.add(binding.node)
                self._read(owner, ".".join(names), called)
                self._called.remove(binding.node)
        for node in module.tree.body if called else []:
            if head in _defined_by(node) and node not in self._called:
                self._called.add(node)
                for use in self._uses_in(module, node):
                    self._read(module, use.dotted, True)


def _binders(module: Module, dotted: str) -> list[Binding]:
    return [binding for binding in module.bindings if binding.name == dotted.partition(".")[0]]


def _defined_by(node: ast.stmt) -> list[str]:
    """An assignment counts, since it may hold an instance or a lambda."""
    if isinstance(node, ast.Assign):
        return [target.id for target in node.targets if isinstance(target, ast.Name)]
    return [node.name] if isinstance(node, Function | ast.ClassDef) else []
