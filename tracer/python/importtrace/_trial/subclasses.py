"""Finds the classes whose `__subclasses__` some code may ask for."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress

ASK = "__subclasses__"
TESTS = "isinstance", "issubclass"
FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef


def _name(node: object) -> str:
    return str(getattr(node, "id", getattr(node, "attr", "")))


def _asks(node: ast.AST) -> bool:
    return any(_name(inner) == ASK for inner in ast.walk(node))


def _values(tree: ast.AST) -> Iterator[str]:
    """The names that are handed on, not just called, read, inherited, tested for or annotated."""
    pending = [tree]
    for node in pending:
        yield _name(node)
        skipped = [getattr(node, "annotation", None), getattr(node, "returns", None)]
        skipped += getattr(node, "bases", [])
        if isinstance(node, ast.Call):
            skipped += node.args if _name(node.func) in TESTS else []
            skipped += [node.func] if isinstance(node.func, ast.Name) else []
        elif isinstance(node, ast.Attribute) and node.attr != ASK:
            skipped += [node.value] if isinstance(node.value, ast.Name) else []
        elif _is_alias(node):
            continue  # it counts only if the new name does
        pending += (child for child in ast.iter_child_nodes(node) if child not in skipped)


def _is_alias(node: ast.AST) -> bool:
    pair = [*getattr(node, "targets", []), getattr(node, "value", None)]
    return isinstance(node, ast.Assign) and all(isinstance(one, ast.Name) for one in pair)


def _asked_in(tree: ast.AST) -> set[str]:
    nodes = list(ast.walk(tree))
    askers = {node.name for node in nodes if isinstance(node, ast.ClassDef) and _asks(node)}
    names = {*_values(tree), *askers}
    for node in reversed(nodes):
        if isinstance(node, ast.Assign) and _is_alias(node) and _name(node.targets[0]) in names:
            names.add(_name(node.value))
        elif isinstance(node, ast.alias) and node.asname in names:
            names.add(node.name)
        elif isinstance(node, ast.ClassDef) and any(
            _name(k.value) in askers for k in node.keywords
        ):
            names.add(node.name)  # through its metaclass
    return names


class Askers:
    def __init__(self, files: Iterable[str]) -> None:
        texts = []
        for path in files:
            with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
                texts.append(file.read())
        trees = [_parsed(text) for text in texts if ASK in text]
        self._names = {name for tree in trees for name in _asked_in(tree)}
        self._direct = {
            _name(node.value)
            for tree in trees
            for node in ast.walk(tree)
            if isinstance(node, ast.Attribute) and node.attr == ASK
        }
        # As in `all_subclasses(Rule)`, where another file defines that function.
        helpers = {
            n.name
            for t in trees
            for n in getattr(t, "body", [])
            if isinstance(n, FUNCTIONS) and _asks(n)
        }
        for text in (text for text in texts if any(f"{name}(" in text for name in helpers)):
            calls = (node for node in ast.walk(_parsed(text)) if isinstance(node, ast.Call))
            self._direct |= {_name(a) for c in calls if _name(c.func) in helpers for a in c.args}

    def may_ask(self, name: str, is_standard: bool) -> bool:
        """Nearly every file mentions some standard class, so it must be asked by name."""
        return name in self._direct or (not is_standard and name in self._names)


def _parsed(text: str) -> ast.AST:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.parse("")
