"""Goes through a whole syntax tree, several times as fast as `ast.walk`."""

import ast
from functools import cache
from typing import Any

# These hold text, a number or an operator in every kind of node that has them.
PLAIN_FIELDS = {"ctx", "op", "ops", "id", "attr", "arg", "asname", "kind", "type_comment"}


@cache
def _fields_of(kind: type) -> tuple[str, ...]:
    fields = () if kind is ast.Constant else getattr(kind, "_fields", ())
    return tuple(field for field in fields if field not in PLAIN_FIELDS)


def nodes_in(tree: ast.AST, *kinds: type) -> list[Any]:
    """Those of the given classes, in the order of `ast.walk`. Operators are never among them."""
    # Stray values, such as a function's name, have no fields and so lead nowhere.
    found: list[Any] = [tree]
    for node in found:
        for field in _fields_of(node.__class__):
            value = getattr(node, field, None)
            if type(value) is list:
                found += value
            elif value:
                found.append(value)
    wanted = set(kinds)
    return [node for node in found if type(node) in wanted]
