"""Chooses where, in a function, an import goes.

The top of the function reads best. But a function that runs at start-up gains only if the import
stands after its early exits, and inside the branch that needs it.
"""

import ast
import re
from functools import cache
from typing import NamedTuple

from .scopes import Function, Use, last_name
from .source_file import Source, first_line, last_line
from .statements import Import

# What takes an import: a function, or the `if __name__ == "__main__":` block.
Holder = Function | ast.If

ENTRY_POINT = re.compile(r"^(main|cli)($|_)|_(main|cli)$")
MAY_EXIT = re.compile(r"exit|abort|parse_(known_|intermixed_)?args|docopt")
# More imports than this in one function, other than an entry point, become one.
MOST_PLACES = 2


class Place(NamedTuple):
    before: ast.stmt
    block: tuple[ast.stmt, ...]


def is_docstring(node: ast.stmt) -> bool:
    value = node.value if isinstance(node, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)


def holders_of(use: Use) -> list[Holder]:
    """Outermost first."""
    context = use.context
    if context.scope.functions:
        return [*context.scope.functions]
    return [context.main_block] if context.main_block else []


def _holds(node: ast.stmt, use: ast.expr | ast.stmt) -> bool:
    start = first_line(node), node.col_offset
    return start <= (use.lineno, use.col_offset) < (last_line(node), node.end_col_offset or 0)


def _is_entry_point(function: Function) -> bool:
    """A private method is none, whatever else its name says."""
    is_method = function.col_offset and function.args.args and function.args.args[0].arg == "self"
    is_private = is_method and function.name.startswith("_")
    return not is_private and bool(ENTRY_POINT.search(function.name))


@cache
def _may_leave(node: ast.stmt, by_any_call: bool) -> bool:
    pending: list[ast.AST] = [node]
    for inner in pending:
        if isinstance(inner, ast.Return | ast.Continue):
            return True
        if isinstance(inner, ast.Call) and (by_any_call or MAY_EXIT.search(last_name(inner.func))):
            return True
        if not isinstance(inner, Function | ast.Lambda | ast.ClassDef):
            pending += ast.iter_child_nodes(inner)
    return False


class Placer:
    def __init__(self, source: Source, holder: Holder) -> None:
        self._source, self._holder = source, holder
        self._is_entry = isinstance(holder, ast.If) or _is_entry_point(holder)
        # The blocks that always run. In an entry point's, any call may show --help and exit.
        blocks = [holder.body]
        for block in blocks:
            blocks += [node.body for node in block if isinstance(node, ast.Try | ast.With)]
        self._main_line = set(map(id, blocks))

    def top(self) -> Place:
        body = self._holder.body
        return Place(body[is_docstring(body[0])], (*body,))

    def places(self, uses: list[ast.expr]) -> list[Place]:
        """Every path to a use passes one of them."""
        if not self._source.starts_line(self._holder.body[0]):
            return [self.top()]
        places = self._in_block(self._holder.body, uses, descend=True)
        if len(places) > MOST_PLACES and not self._is_entry:
            return self._in_block(self._holder.body, uses, descend=False)
        return places

    def _in_block(self, block: list[ast.stmt], uses: list[ast.expr], descend: bool) -> list[Place]:
        settled: list[Place] = []
        pending: list[Place] = []
        start = int(block is self._holder.body and is_docstring(block[0]))
        while isinstance(block[start], ast.Global | ast.Nonlocal):
            start += 1
        for index, node in enumerate(block[start:], start):
            inside = [use for use in uses if _holds(node, use)]
            inner = self._in_statement(node, inside) if descend and inside else None
            if inside and inner is None:
                return [*settled, Place(block[start], (*block,))]
            pending += inner or []
            if not any(use.lineno >= last_line(node) for use in uses):
                break
            following = block[index + 1 : index + 2]
            leaves = _may_leave(node, self._is_entry and id(block) in self._main_line)
            if leaves and following and self._source.starts_line(following[0]):
                settled, pending, start = settled + pending, [], index + 1
        return settled + pending

    def _in_statement(self, node: ast.stmt, uses: list[ast.expr]) -> list[Place] | None:
        """None if the import must come before the statement."""
        is_loop = isinstance(node, ast.For | ast.While)
        if not isinstance(node, ast.If | ast.Try | ast.With | ast.Match) and not (
            is_loop and self._is_entry
        ):
            return None
        parts = [node, *getattr(node, "handlers", []), *getattr(node, "cases", [])]
        blocks = [getattr(p, name, []) for p in parts for name in ("body", "orelse", "finalbody")]
        places, unplaced = [], set(uses)
        for block in blocks:
            inside = [use for use in uses if any(_holds(statement, use) for statement in block)]
            if not inside:
                continue
            unplaced -= set(inside)
            is_elif = self._source.text.startswith("elif", self._source.span(block[0])[0])
            if is_elif and isinstance(block[0], ast.If):
                inner = self._in_statement(block[0], inside)
            elif self._source.starts_line(block[0]):
                inner = self._in_block(block, inside, descend=True)
            else:
                inner = None
            if inner is None:
                return None
            places += inner
        first = [place.before for place in places if place.before is place.block[0]]
        if isinstance(node, ast.If):
            always = node.orelse and node.body[0] in first and node.orelse[0] in first
        else:
            certain = [*getattr(node, "body", [])[:1], *getattr(node, "finalbody", [])[:1]]
            always = any(statement in first for statement in certain)
        return None if unplaced or always else places


def after_imports(place: Place) -> Place:
    """For a statement that is no import, and so should follow those that stand there."""
    rest = place.block[place.block.index(place.before) :]
    return Place(next(node for node in rest if not isinstance(node, Import)), place.block)


def comes_before(first: Place, second: Place) -> bool:
    """Whether every path to the second place passes the first."""
    rest = first.block[first.block.index(first.before) :]
    return first != second and any(_holds(node, second.before) for node in rest)
