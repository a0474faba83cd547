"""Finds the statements that a module runs, as it loads, only for what they do to something else."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .layout import package_of
from .scopes import Function, dotted_name, is_main_block, is_type_checking, last_name
from .source_file import Refusal, SourceFile, read_bytes
from .statements import absolute, bindings_of

REGISTERS = re.compile(r"regist|route|receiver|connect|listen|hook|handler|command|task|plugin")
# These only mark or wrap what they decorate.
MARKS = re.compile(r"(^|\.)(hookimpl|hookspec)$|^(click\.)?command$")
# Only code that has the class can tell that it was registered with one of these.
ABSTRACT = re.compile(r"(collections\.abc|io|numbers)\.\w+\.register")
# They leave nothing behind, and the check of the output sees what they print.
PASSING = {"debug", "info", "warn", "warning", "error", "print", "sleep"}
# The built-in functions that reach beyond their arguments.
REACHING = {"open", "exec", "eval", "__import__", "getattr"}
# Loading one of these gives line editing to every input() in the process.
LINE_EDITORS = {"readline", "rlcompleter", "gnureadline"}
# A file without these holds only imports and definitions, and need not be parsed.
OTHER_STATEMENT = re.compile(rb"\n(?![ \t\n#)]|(?:import|from|def|async def|class) |\Z)")
OTHER_SIGNS = b";", b"\r", *map(str.encode, LINE_EDITORS)


class Effect(NamedTuple):
    line: int
    target: str  # what is called or set: its full dotted name, if it was imported
    kind: str  # "call", "store", "decorator" or "import"


def _blocks_of(node: ast.stmt) -> list[list[ast.stmt]]:
    """In the order of the source."""
    if not hasattr(node, "body") and not hasattr(node, "cases"):
        return []
    parts = getattr(node, "handlers", None) or getattr(node, "cases", [])
    last = (getattr(node, name, []) for name in ("orelse", "finalbody"))
    return [getattr(node, "body", []), *(part.body for part in parts), *last]


def statements_run(body: list[ast.stmt], as_main: bool = False) -> Iterator[ast.stmt]:
    """Those that may run when a module or function does, however deep in its blocks."""
    for node in body:
        if isinstance(node, ast.If) and (
            is_type_checking(node) or (is_main_block(node) and not as_main)
        ):
            yield from statements_run(node.orelse, as_main)
            continue
        yield node
        if isinstance(node, Function | ast.ClassDef):
            continue
        for block in _blocks_of(node):
            yield from statements_run(block, as_main)


def stores_of(node: ast.stmt) -> list[ast.expr]:
    """The attributes and items that a statement sets or deletes."""
    targets: list[ast.expr] = []
    if isinstance(node, ast.Assign | ast.Delete):
        targets = node.targets
    elif isinstance(node, ast.AugAssign | ast.AnnAssign):
        targets = [node.target]
    flat = (item for target in targets for item in getattr(target, "elts", [target]))
    return [item for item in flat if isinstance(item, ast.Attribute | ast.Subscript)]


def chain_of(node: ast.AST) -> str:
    """`a.b.c`, of `a.b()[0].c`. It starts with a dot if the start is no name."""
    if isinstance(node, ast.Attribute):
        return f"{chain_of(node.value)}.{node.attr}"
    if isinstance(node, ast.Call | ast.Subscript):
        return chain_of(node.func if isinstance(node, ast.Call) else node.value)
    return dotted_name(node)


class Body:
    """Follows a module or one of its functions, knowing which names hold what others can see."""

    def __init__(self, tree: ast.Module, package: str) -> None:
        self._package = package
        self._functions: dict[str, Function] = {}
        self._classes = {node.name for node in tree.body if isinstance(node, ast.ClassDef)}
        for node in statements_run(tree.body):
            members = node.body if isinstance(node, ast.ClassDef) else [node]
            self._functions |= {item.name: item for item in members if isinstance(item, Function)}

    def _is_shared(self, node: ast.AST, shared: dict[str, str]) -> bool:
        """Whether the value may be one that the module did not make for itself."""
        if isinstance(node, ast.BinOp):
            return self._is_shared(node.left, shared)
        if isinstance(node, ast.Call):
            name, full = last_name(node.func), self._full_name(node.func, shared)
            # A new object, such as a parser or the module's own logger. A path stands for a file.
            is_new = name[:1].isupper() and not full.startswith("pathlib.")
            is_new |= name in ("copy", "deepcopy")
            is_named = any(dotted_name(argument) == "__name__" for argument in node.args)
            if is_new or is_named or full.startswith("collections."):
                return False
        if isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
            return self._is_shared(node.func if isinstance(node, ast.Call) else node.value, shared)
        return isinstance(node, ast.Name) and (node.id in shared or node.id in REACHING)

    def _full_name(self, node: ast.AST, shared: dict[str, str]) -> str:
        name, dot, rest = chain_of(node).partition(".")
        return (shared.get(name, name) + dot + rest).lstrip(".")

    def _bind(self, node: ast.stmt, shared: dict[str, str]) -> None:
        for binding in bindings_of(node):
            name = binding.name if binding.binds_parent else binding.alias.name
            shared[binding.name] = f"{absolute(binding.origin, self._package)}.{name}".lstrip(".")
        pairs: list[tuple[ast.expr | None, ast.expr | None]] = []
        if isinstance(node, ast.Assign):
            pairs = [(target, node.value) for target in node.targets]
        elif isinstance(node, ast.AnnAssign | ast.For):
            pairs = [(node.target, node.iter if isinstance(node, ast.For) else node.value)]
        elif isinstance(node, ast.With):
            pairs = [(item.optional_vars, item.context_expr) for item in node.items]
        for target, value in pairs:
            if isinstance(target, ast.Name) and value and self._is_shared(value, shared):
                shared[target.id] = self._full_name(value, shared) or target.id

    def _of_call(
        self, call: ast.Call, shared: dict[str, str], callers: tuple[Function, ...]
    ) -> Iterator[Effect]:
        name = last_name(call.func)
        if self._is_shared(call.func, shared) or chain_of(call.func).partition(".")[0] in shared:
            is_own_class = bool(call.args) and dotted_name(call.args[0]) in self._classes
            is_about_it = is_own_class and ABSTRACT.fullmatch(self._full_name(call.func, shared))
            if name not in PASSING and not is_about_it:
                yield Effect(call.lineno, self._full_name(call.func, shared), "call")
        elif name in ("setattr", "delattr") and call.args:
            if self._is_shared(call.args[0], shared):
                yield Effect(call.lineno, self._full_name(call.args[0], shared), "store")
        elif (function := self._functions.get(name)) and function not in callers:
            given = [*call.args, *(keyword.value for keyword in call.keywords)]
            outside = [self._full_name(v, shared) for v in given if self._is_shared(v, shared)]
            names = [item.arg for item in ast.walk(function.args) if isinstance(item, ast.arg)]
            inner = {key: value for key, value in shared.items() if key not in names}
            inner |= dict.fromkeys(set(names) - {"self", "cls"}, outside[0]) if outside else {}
            yield from self.effects(function.body, inner, (*callers, function))

    def effects(
        self, body: list[ast.stmt], shared: dict[str, str], callers: tuple[Function, ...] = ()
    ) -> Iterator[Effect]:
        """`shared` gives the full name of each variable that holds something of another's."""
        for node in statements_run(body):
            self._bind(node, shared)
            for binding in bindings_of(node):
                if binding.module in LINE_EDITORS:
                    yield Effect(node.lineno, binding.module, "import")
            for head in getattr(node, "decorator_list", []):
                name = chain_of(head)
                registers = REGISTERS.search(name.rpartition(".")[2]) and not MARKS.search(name)
                if registers and name.partition(".")[0] in shared:
                    yield Effect(head.lineno, self._full_name(head, shared), "decorator")
            for target in stores_of(node):
                if self._is_shared(target, shared):
                    yield Effect(node.lineno, self._full_name(target, shared), "store")
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                yield from self._of_call(node.value, shared, callers)


@cache
def effects_of(path: str) -> list[Effect]:
    try:
        data = b"\n" + read_bytes(path)
        if not OTHER_STATEMENT.search(data) and not any(sign in data for sign in OTHER_SIGNS):
            return []
        tree = SourceFile(path).source.tree
    except Refusal:
        return []
    return list(Body(tree, package_of(path)).effects(tree.body, {}))
