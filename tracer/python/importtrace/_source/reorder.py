"""Changes when a module's statements run: an import moves down, or code goes under a main guard."""

import ast

from .module import Module
from .placement import is_docstring
from .scopes import Function, is_main_block
from .source_file import Change, Json, Refusal, first_line, last_line
from .statements import Import, bindings_of, find_statement
from .style import Style


def _lift(module: Module, fix: Json) -> tuple[Import, list[str], Change]:
    """The import, its lines, and the change that removes them."""
    source = module.source
    found, around = find_statement(module.tree, fix)
    node = found[0].node
    if around or not (source.starts_line(node) and source.ends_line(node)):
        raise Refusal(f"the import on line {node.lineno} cannot move by itself")
    lines = [source.line(number) for number in range(node.lineno, last_line(node) + 1)]
    after = last_line(node) + 1
    while (node.lineno == 1 or source.is_blank(node.lineno - 1)) and source.is_blank(after):
        after += 1
    return node, lines, source.replace_lines(node.lineno, after, [])


def move_below(module: Module, fix: Json, style: Style) -> list[Change]:
    _, lines, removal = _lift(module, fix)
    anchor = next(other for other in module.tree.body if last_line(other) == fix["after"])
    if not isinstance(anchor, Import):
        gap = [""] * (2 if isinstance(anchor, Function | ast.ClassDef) else 1)
        lines = [*gap, f"# Below {fix['name']}, which this import needs.", *lines]
    return [removal, module.source.insert_lines(fix["after"] + 1, lines)]


def move_later(module: Module, fix: Json, style: Style) -> list[Change]:
    """To just above the first top-level statement that mentions one of its names."""
    node, lines, removal = _lift(module, fix)
    names = [binding.name for binding in bindings_of(node)]
    uses = [use.node.lineno for name in names for use in module.names.global_uses(name)]
    rebound = [line for name in names for line in module.names.top.bound.get(name, [])]
    limit = min((line for line in uses + rebound if line > last_line(node)), default=None)
    below = module.tree.body[module.tree.body.index(node) + 1 :]
    passed = [other for other in below if limit is None or last_line(other) < limit]
    if "*" in names or not passed or not module.source.ends_line(passed[-1]):
        raise Refusal(f"the import on line {node.lineno} cannot move further down")
    gap = [""] * (2 if isinstance(passed[-1], Function | ast.ClassDef) else 1)
    lines = [*gap, "# This import must come after the code above.", *lines]
    return [removal, module.source.insert_lines(last_line(passed[-1]) + 1, lines)]


def import_first(module: Module, fix: Json, style: Style) -> list[Change]:
    """Puts an import of the module named `to` above all that may follow `from __future__`."""
    body, wanted = module.tree.body, fix["to"]
    first = next(
        node
        for node in body
        if not is_docstring(node) and getattr(node, "module", "") != "__future__"
    )
    if any(binding.module == wanted for binding in bindings_of(first)):
        raise Refusal(f"{wanted} is imported first already")
    if not module.source.starts_line(first) or not all(map(str.isidentifier, wanted.split("."))):
        raise Refusal(f"an import of {wanted} cannot be written above line {first.lineno}")
    lines = ["# This import must come before the others.", f"import {wanted}  # noqa: F401", ""]
    return [module.source.insert_lines(first_line(first), lines)]


def _check_unneeded(module: Module, tail: list[ast.stmt]) -> None:
    """A worker process runs only what stays outside the guard."""
    start = tail[0].lineno
    for node in tail:
        if isinstance(node, Function | ast.ClassDef):
            raise Refusal(f"line {node.lineno} defines {node.name}, which a worker may need")
        for inner in ast.walk(node):
            if isinstance(inner, ast.Constant | ast.JoinedStr) and last_line(inner) > inner.lineno:
                raise Refusal(f"indenting would change the string on line {inner.lineno}")
    for name, lines in module.names.top.bound.items():
        uses = [use for use in module.names.global_uses(name) if use.node.lineno < start]
        if max(lines) >= start and any(use.context.scope.runs_later for use in uses):
            raise Refusal(f"line {max(lines)} sets {name}, which a function in a worker may read")


def guard_main(module: Module, fix: Json, style: Style) -> list[Change]:
    """Guards the statement at that line, and the rest of the script."""
    source = module.source
    tail = [node for node in module.tree.body if last_line(node) >= fix["line"]]
    if not tail or not source.starts_line(tail[0]):
        raise Refusal(f"line {fix['line']} starts no statement")
    if any(isinstance(node, ast.If) and is_main_block(node) for node in tail):
        raise Refusal("the script has a guard further down, into which the code should move")
    _check_unneeded(module, tail)
    before = module.tree.body[: -len(tail)]
    first, after = source.top_line(tail[0], before[-1] if before else None), last_line(tail[-1]) + 1
    lines = [source.line(n) and style.indent + source.line(n) for n in range(first, after)]
    return [
        source.replace_lines(
            first, after, [f"if __name__ == {style.quote}__main__{style.quote}:", *lines]
        )
    ]
