"""The dotted names by which one file reaches into other modules."""

import ast
import re
from collections.abc import Callable
from typing import Any

from .scopes import last_name
from .source_file import Refusal, parse
from .statements import absolute, bindings_of, imports_in, is_within, prefixes
from .walk import nodes_in

# For each kind, the line of each name:
#   read      an attribute that is imported, read, set or patched; "*.x" if only the end is known
#   replaced  those of them that may be set or patched
#   implied   a dotted name that is reached as an attribute, and that the file never imports
#   imported  a module that the file imports
#   star      a module from which it imports everything
#   word      where it has `import *`, each name that it mentions
#   searched  a module whose attributes it lists, or looks up by a computed name
#   forwarded those of them that it looks up in a module `__getattr__`, as it is asked
#   hinted    an object whose annotations it reads
#   assigned  an attribute that it sets, or a global of its own that a function sets
References = dict[str, dict[str, int]]
KINDS = ["read", "replaced", "implied", "imported", "star", "word", "searched", "forwarded"]
KINDS += ["hinted", "assigned"]

DOTTED = re.compile(r"\w+(?:[.:]\w+)+")
SEARCHES = "getattr", "getmembers", "dir", "vars"
LOADERS = "import_module", "__import__"
# Stands for a module whose name is computed, or for whatever a function is given.
UNKNOWN = "?"
HINT_READERS = {"get_type_hints", "get_annotations", "signature"}


def references_in_text(text: str) -> References:
    """For configuration, such as entry points, and for source that cannot be parsed."""
    found: References = {kind: {} for kind in KINDS}
    for number, line in enumerate(text.splitlines(), 1):
        for dotted in DOTTED.findall(line):
            found["read"].update(dict.fromkeys(prefixes(dotted.replace(":", ".")), number))
    return found


def references_in(data: bytes, module: str, package: str) -> References:
    try:
        return _Finder(parse(data), module, package).found
    except Refusal:
        text = data.decode(errors="replace")
        found = references_in_text(text)
        found["read"].update({f"*.{word}": 1 for word in re.findall(r"\w+", text)})
        found["replaced"] = found["read"]
        return found


class _Finder:
    """Scopes are ignored: a reader too many costs only a plainer edit."""

    def __init__(self, tree: ast.Module, module: str, package: str) -> None:
        self.found: References = {kind: {} for kind in KINDS}
        self._module = module
        self._aliases: dict[str, set[str]] = {}
        for statement, _ in imports_in(tree):
            self._import(statement, package)
        nodes = nodes_in(tree, ast.Assign, *VISITORS)
        named = (node for node in nodes if type(node) in (ast.Name, ast.Attribute))
        self._patches = any(last_name(node) in ("patch", "setattr") for node in named)
        for node in nodes:
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                self._aliases.setdefault(node.targets[0].id, set()).update(self._named(node.value))
        own = (node for node in tree.body if getattr(node, "name", "") == "__getattr__")
        self._forwarding = {inner for node in own for inner in ast.walk(node)}
        for node in nodes:
            if visit := VISITORS.get(type(node)):
                visit(self, node)

    def _add(self, kind: str, names: list[str], line: int) -> None:
        for name in names:
            self.found[kind][name] = min(line, self.found[kind].get(name, line))

    def _import(self, node: ast.Import | ast.ImportFrom, package: str) -> None:
        for binding in bindings_of(node):
            target = absolute(binding.module, package)
            if binding.name == "*":
                self._add("star", [target], node.lineno)
            elif binding.origin:
                is_own = target == self._module
                target = f"{target}.{binding.alias.name}".lstrip(".")
                self._add("read", [] if is_own else [target], node.lineno)
            self._add("imported", prefixes(target), node.lineno)
            bound = binding.name if binding.binds_parent else target
            self._aliases.setdefault(binding.name, set()).add(bound)

    def _named(self, node: ast.expr) -> list[str]:
        """The dotted names that an expression may stand for."""
        if isinstance(node, ast.Name):
            return sorted(self._aliases.get(node.id, ()))
        if isinstance(node, ast.Attribute):
            return [f"{name}.{node.attr}" for name in self._named(node.value)]
        if isinstance(node, ast.Call) and node.args and "import" in last_name(node.func):
            if last_name(node.func) in LOADERS and not isinstance(node.args[0], ast.Constant):
                return [UNKNOWN]
            node = node.args[0]
        elif isinstance(node, ast.Subscript) and last_name(node.value) == "modules":
            node = node.slice
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return [node.value] if re.fullmatch(r"[\w.]+", node.value) else []
        return self._named(node) if isinstance(node, (ast.Name, ast.Attribute)) else []

    def _visit_attribute(self, node: ast.Attribute) -> None:
        if names := self._named(node):
            self._add("read", names, node.lineno)
            imported = self.found["imported"]
            implied = [n for n in names if n not in imported and not is_within(n, "os.path")]
            self._add("implied", implied, node.lineno)
            if not isinstance(node.ctx, ast.Load):
                self._add("replaced", names, node.lineno)
            if isinstance(node.ctx, ast.Store):
                self._add("assigned", names, node.lineno)
            if kind := {"__annotations__": "hinted", "__dict__": "searched"}.get(node.attr):
                self._add(kind, self._named(node.value), node.lineno)

    def _visit_constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, str) and DOTTED.fullmatch(node.value):
            self._add("read", prefixes(node.value.replace(":", ".")), node.lineno)
            self._add("replaced", [node.value] * self._patches, node.lineno)

    def _visit_joined(self, node: ast.JoinedStr | ast.BinOp) -> None:
        for part in ast.iter_child_nodes(node) if self._patches else ():
            self._visit_ending(part)

    def _visit_global(self, node: ast.Global) -> None:
        self._add("assigned", [f"{self._module}.{name}" for name in node.names], node.lineno)

    def _visit_name(self, node: ast.Name) -> None:
        if self.found["star"]:
            self._add("word", [node.id], node.lineno)

    def _visit_ending(self, node: ast.AST) -> None:
        """As in f"{MODULE}.requests.get". Elsewhere, ".json" is the end of a file's name."""
        text = node.value if isinstance(node, ast.Constant) else None
        if isinstance(text, str) and re.fullmatch(r"(%s|\{\w*\})?(\.\w+)+", text):
            line = getattr(node, "lineno", 1)
            self._add("read", [f"*.{part}" for part in text.split(".")[1:]], line)
            self._add("replaced", [f"*.{text.rpartition('.')[2]}"], line)

    def _visit_call(self, node: ast.Call) -> None:
        """As in patch.object(cart, "requests") and patch.multiple("shop.cart", requests=...)."""
        if not node.args:
            return
        owners, function = self._named(node.args[0]), last_name(node.func)
        if isinstance(node.func, ast.Attribute) and function == "format" and self._patches:
            self._visit_ending(node.func.value)
        if function in HINT_READERS:
            self._add("hinted", owners, node.lineno)
        if function == "get_type_hints" and not owners:
            self._add("hinted", [UNKNOWN], node.lineno)
        if not owners:
            return
        if function in SEARCHES and not any(isinstance(a, ast.Constant) for a in node.args[1:2]):
            forwards = function == "getattr" and node in self._forwarding
            self._add("forwarded" if forwards else "searched", owners, node.lineno)
        values = [*node.args[1:2], *(keyword.value for keyword in node.keywords)]
        words = [value.value for value in values if isinstance(value, ast.Constant)]
        if function == "multiple":
            words += [keyword.arg for keyword in node.keywords]
        names = [f"{owner}.{word}" for owner in owners for word in words if isinstance(word, str)]
        self._add("read", names, node.lineno)
        self._add("replaced", [] if function in ("getattr", "hasattr") else names, node.lineno)


VISITORS: dict[type, Callable[[_Finder, Any], None]] = {
    ast.Attribute: _Finder._visit_attribute,
    ast.Constant: _Finder._visit_constant,
    ast.JoinedStr: _Finder._visit_joined,
    ast.BinOp: _Finder._visit_joined,
    ast.Call: _Finder._visit_call,
    ast.Global: _Finder._visit_global,
    ast.Name: _Finder._visit_name,
}
