"""Searches for edits after which a cycle of imports needs no name before it is bound."""

import ast
import os
from collections.abc import Callable, Iterator
from contextlib import suppress

from .layout import module_name
from .module import Module
from .project import Project
from .rehearsal import Edits, Modules, Rehearsal, Step, Stuck
from .scopes import is_main_block
from .source_file import Json, Refusal, last_line
from .statements import absolute, bindings_of

MOST_TRIES = 60
Option = tuple[Json, Edits]


def _fix(step: Step, action: str, **more: object) -> Json:
    return {"action": action, "file": step.module.file.path, "line": step.node.lineno, **more}


def _from_home(stuck: Stuck, edits: Edits) -> Iterator[Option]:
    """Where the owner only passes the names on, they can be taken from where it takes them."""
    if not stuck.closer:
        return
    wanted = {alias.name for alias in stuck.closer.node.names}
    passed = [b for b in stuck.owner.bindings if b.name in wanted and not b.alias.asname]
    homes = {binding.origin for binding in passed}
    if {binding.name for binding in passed} == wanted and len(homes) == 1 and "" not in homes:
        home, written = homes.pop(), bindings_of(stuck.closer.node)[0].origin
        if home.startswith(".") and stuck.owner.is_package and not home.startswith(".."):
            home = written + home[written.endswith(".") :]
        else:
            name = module_name(stuck.owner.file.path)
            home = absolute(home, name if stuck.owner.is_package else name.rpartition(".")[0])
        redirected = (*edits.redirected, (stuck.closer.node, home))
        if home:
            yield _fix(stuck.closer, "module", to=home), edits._replace(redirected=redirected)


def _last_place(module: Module, step: Step) -> ast.stmt:
    """The lowest statement below which the import is still early enough."""
    uses = (use for binding in bindings_of(step.node) for use in module.uses(binding))
    lines = [use.node.lineno for use in uses if module.runs_at_import(use)]
    lines += [n.lineno for n in module.tree.body if isinstance(n, ast.If) and is_main_block(n)]
    limit = min((line for line in lines if line > step.node.lineno), default=float("inf"))
    return max((node for node in module.tree.body if last_line(node) < limit), key=last_line)


def _below(stuck: Stuck, edits: Edits) -> Iterator[Option]:
    """To just below the name's definition, unless that is a call of what the import binds."""
    module, held = stuck.owner, stuck.steps[0]
    line = module.names.top.bound[stuck.name][0]
    anchor = next(node for node in module.tree.body if last_line(node) >= line)
    if held.node.lineno < line <= last_line(_last_place(module, held)):
        moved = (*(pair for pair in edits.moved if pair[0] is not held.node), (held.node, anchor))
        fix = _fix(held, "below", after=last_line(anchor), name=stuck.name)
        yield fix, edits._replace(moved=moved)


def _options(stuck: Stuck, edits: Edits) -> Iterator[Option]:
    """The smallest change comes first."""
    yield from _from_home(stuck, edits)
    for step in reversed(stuck.steps):
        # Reordering a package's __init__.py is a smaller change than a __getattr__.
        if step.node not in edits.deferred and (step == stuck.closer or not step.module.is_package):
            yield _fix(step, "defer"), edits._replace(deferred=edits.deferred | {step.node})
    if stuck.steps and stuck.steps[0].node in stuck.owner.tree.body:
        yield from _below(stuck, edits)


class Search:
    """`check` raises a Refusal for fixes that cannot be written."""

    def __init__(self, project: Project, fix: Json, check: Callable[[list[Json]], object]) -> None:
        self._modules, self._check = Modules(project, fix["folders"]), check
        self._reported = os.path.realpath(fix["file"]), fix["line"]
        self._tries = 0
        self._reason = ""
        entries = (self._modules.at(os.path.realpath(file)) for file in fix["running"])
        self._entries = list(filter(None, entries))

    def _stuck(self, edits: Edits) -> Stuck | None:
        try:
            rehearsal = Rehearsal(self._modules, edits, self._reported)
            for entry in self._entries:
                rehearsal.load(entry)
        except Stuck as stuck:
            return stuck
        return None

    def _extend(self, fixes: list[Json], edits: Edits) -> list[Json] | None:
        stuck = self._stuck(edits)
        if not stuck:
            return fixes
        for fix, more in _options(stuck, edits):
            self._tries += 1
            if self._tries > MOST_TRIES:
                break
            place = fix["file"], fix["line"]
            longer = [*(old for old in fixes if (old["file"], old["line"]) != place), fix]
            try:
                self._check(longer)
            except Refusal as refusal:
                name = os.path.basename(fix["file"])
                self._reason = (
                    self._reason or f"the import on {name}:{fix['line']} must stay: {refusal}"
                )
                continue
            if found := self._extend(longer, more):
                return found
        return None

    def fixes(self) -> list[Json]:
        with suppress(RecursionError):
            if not self._stuck(Edits()):
                raise Refusal("the project's source does not show this cycle")
            if found := self._extend([], Edits()):
                return found
        raise Refusal(self._reason or "each side needs the other while it loads")
