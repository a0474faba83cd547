"""Reads a library's source, to learn how the rest of it uses a container that has changed."""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import CodeType

from .moment import text_of
from .state import attributes_of

BY_KEY = "get", "setdefault", "pop", "clear", "add", "discard"


@cache
def _tree(path: str) -> ast.Module:
    try:
        with open(path, "rb") as file:
            return ast.parse(file.read())
    except (OSError, SyntaxError, ValueError):
        return ast.parse("")


def _functions_in(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            # Only a function's body has this flag, and not a class's.
            yield from [inner] if inner.co_flags & 1 else []
            yield from _functions_in(inner)


@cache
def functions_beside(path: str) -> list[CodeType]:
    return list(_functions_in(compile(_tree(path), path, "exec", dont_inherit=True)))


def _takes_key(parent: ast.AST, node: ast.AST) -> bool:
    if isinstance(parent, ast.Compare):
        return node is not parent.left and isinstance(parent.ops[0], (ast.In, ast.NotIn))
    if isinstance(parent, ast.Subscript):
        return node is parent.value
    return isinstance(parent, ast.Attribute) and parent.attr in BY_KEY


def _mentions(path: str, name: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return name.encode() in file.read()
    return False


@cache
def is_named_in(label: str, paths: tuple[str, ...]) -> bool:
    """Whether one of the files reaches for the variable through its module or class."""
    owner, name = map(re.escape, label.split(".")[-2:])
    pattern = re.compile(rf"\b{owner}(\.| import (\([^)]*|.*)\b){name}\b")
    return any(name in text and pattern.search(text) for text in map(text_of, paths))


@cache
def is_read_only_by_key(name: str, module: str) -> bool:
    """Whether the loaded files of that package never list the container or hand it out."""
    top = module.partition(".")[0]
    loaded = (each for key, each in list(sys.modules.items()) if key.partition(".")[0] == top)
    paths = {str((attributes_of(each) or {}).get("__file__")) for each in loaded}
    reads = [
        (parent, node)
        for path in paths
        if path.endswith(".py") and _mentions(path, name)
        for parent in ast.walk(_tree(path))
        for node in ast.iter_child_nodes(parent)
        if getattr(node, "id", getattr(node, "attr", "")) == name
        and isinstance(getattr(node, "ctx", None), ast.Load)
    ]
    return bool(reads) and all(_takes_key(*read) for read in reads)
