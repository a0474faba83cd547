"""Finds what a module's body plainly does to the modules that it imports from."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from .layout import package_of
from .scopes import Function, dotted_name, is_main_block, is_type_checking
from .source_file import Refusal, SourceFile
from .statements import absolute, bindings_of

REGISTERS = re.compile(r"regist|route|receiver|connect|listen|hook|handler|command|task|plugin")
# These only mark or wrap what they decorate.
MARKS = re.compile(r"(^|\.)(hookimpl|hookspec)$|^(click\.)?command$")
LOGS = {"debug", "info", "warn", "warning", "error"}


class Effect(NamedTuple):
    line: int
    target: str  # the full dotted name of what is called or set


def _acted_on(node: ast.AST) -> Iterator[ast.expr]:
    """What is called for no result, is stored into, or registers what it decorates."""
    if isinstance(node, Function | ast.ClassDef):
        for decorator in node.decorator_list:
            head = decorator.func if isinstance(decorator, ast.Call) else decorator
            name = dotted_name(head)
            if REGISTERS.search(name.rpartition(".")[2]) and not MARKS.search(name):
                yield head
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        if dotted_name(node.value.func).rpartition(".")[2] not in LOGS:
            yield node.value.func
    elif isinstance(node, ast.Assign | ast.AugAssign):
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            if isinstance(target, ast.Attribute | ast.Subscript):
                yield target if isinstance(target, ast.Attribute) else target.value
    elif not (isinstance(node, ast.If) and (is_main_block(node) or is_type_checking(node))):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                yield from _acted_on(child)


def effects_of(path: str) -> list[Effect]:
    try:
        tree = SourceFile(path).source.tree
    except Refusal:
        return []
    imported = {}
    for binding in (binding for node in tree.body for binding in bindings_of(node)):
        name = binding.name if binding.binds_parent else binding.alias.name
        imported[binding.name] = f"{absolute(binding.origin, package_of(path))}.{name}".lstrip(".")
    effects = []
    for node in _acted_on(tree):
        name, dot, rest = dotted_name(node).partition(".")
        if name in imported:
            effects.append(Effect(node.lineno, imported[name] + dot + rest))
    return effects
