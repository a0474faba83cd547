"""Finds the module-level statements, other than plain imports, that can wait for a first use.

There are two kinds: an optional import with its flags, and an object that is built from an import.
"""

import ast
import re
from functools import lru_cache
from typing import NamedTuple

from .module import Module
from .scopes import Use, dotted_name, last_name
from .source_file import Refusal, last_line
from .statements import Binding, bindings_of

MISSING = {"ImportError", "ModuleNotFoundError", "Exception"}
CLASS_NAME = re.compile(r"_?[A-Z]\w*[a-z]\w*")
BUILDER = re.compile(
    rf"{CLASS_NAME.pattern}|cast|compile|(create|make|build|new)(_\w+)?|dict|list|tuple|(frozen)?set"
)
# What these hold depends on when it is asked for.
CHANGING = {"sys", "os", "time", "datetime", "random", "tempfile", "threading", "socket", "asyncio"}
PARTS = ast.Constant | ast.Tuple | ast.List | ast.Set | ast.Dict | ast.Call | ast.keyword
PARTS |= ast.Name | ast.Attribute | ast.Load | ast.BinOp | ast.operator | ast.UnaryOp | ast.unaryop
PARTS |= ast.ListComp | ast.SetComp | ast.DictComp | ast.comprehension | ast.Store
PARTS |= ast.JoinedStr | ast.FormattedValue
COLLECTORS = {"dict", "frozenset", "list", "set", "tuple"}
# They wrap a function, and do not call it.
WRAPPERS = {"functools.partial", "functools.lru_cache", "functools.cache"}


class Movable(NamedTuple):
    kind: str  # "optional" or "object"
    nodes: tuple[ast.stmt, ...]
    names: tuple[str, ...]
    unbound: tuple[str, ...] = ()  # the names that a failed import leaves without a value

    @property
    def lines(self) -> range:
        return range(self.nodes[0].lineno, last_line(self.nodes[-1]) + 1)

    def binding(self, module: Module, name: str) -> Binding:
        """Stands for one of the names, in the checks that take an import."""
        first = min(line for line in module.names.top.bound[name] if line in self.lines)
        alias = ast.alias(name, lineno=first)
        node = ast.ImportFrom("", [alias], 1, lineno=first, end_lineno=self.lines[-1])
        return Binding(node, alias)


def _targets(node: ast.stmt) -> list[str]:
    """The names that an assignment binds, if it binds nothing else."""
    targets = node.targets if isinstance(node, ast.Assign) else []
    targets = [node.target] if isinstance(node, ast.AnnAssign) and node.value else targets
    names = [target.id for target in targets if isinstance(target, ast.Name)]
    return names if len(names) == len(targets) else []


def _flags(node: ast.stmt) -> list[str]:
    return _targets(node) if isinstance(getattr(node, "value", None), ast.Constant) else []


def _bound_in(block: list[ast.stmt]) -> list[str]:
    names = []
    for node in block:
        found = _flags(node) or [binding.name for binding in bindings_of(node)]
        if (not found and not isinstance(node, ast.Pass)) or "*" in found:
            raise Refusal(f"the import is inside `try`, where line {node.lineno} does more")
        names += found
    return names


def _check_waits(module: Module, movable: Movable) -> None:
    source = module.source
    if not all(source.starts_line(node) and source.ends_line(node) for node in movable.nodes):
        raise Refusal(f"line {movable.lines[0]} holds a second statement")
    for node in (inner for outer in movable.nodes for inner in ast.walk(outer)):
        if isinstance(node, ast.Constant) and node.lineno != last_line(node):
            raise Refusal(f"the string on line {node.lineno} cannot be indented")
    for name in movable.names:
        for use in module.names.global_uses(name):
            is_type = use.context.annotation or not use.context.evaluated
            if is_type and (movable.kind == "object" or use.context.scope.functions):
                raise Refusal(f"{name} is used on line {use.node.lineno}, as a type")
            if module.runs_at_import(use) and not module.is_quotable(use):
                raise Refusal(f"{name} is used on line {use.node.lineno}, as the module loads")


def optional_import(module: Module, around: tuple[ast.AST, ...]) -> Movable | None:
    """None if the import is not directly inside a module-level `try` that lets it fail."""
    node = around[0] if around else None
    if not isinstance(node, ast.Try) or node.finalbody or not {*around[1:]} <= {*node.handlers}:
        return None
    for handler in node.handlers:
        caught = getattr(handler.type, "elts", [handler.type])
        if handler.name or (handler.type and not MISSING & set(map(last_name, caught))):
            return None
    names = _bound_in([*node.body, *node.orelse])
    # As in `HAS_YAML = False`, just above.
    body, defaults = module.tree.body, list[str]()
    first = body.index(node)
    while first and (flags := _flags(body[first - 1])) and {*flags} <= {*names}:
        first, defaults = first - 1, defaults + flags
    fallbacks = [_bound_in(handler.body) for handler in node.handlers]
    if extra := [name for bound in fallbacks for name in bound if name not in names]:
        raise Refusal(f"the import is inside `try`, whose handler also sets {extra[0]}")
    names = list(dict.fromkeys(names))
    unbound = (n for n in names if n not in defaults and any(n not in f for f in fallbacks))
    movable = Movable("optional", (*body[first : body.index(node) + 1],), (*names,), (*unbound,))
    _check_waits(module, movable)
    return movable


def imports_of(movable: Movable) -> list[Binding]:
    """Those that an optional import tries first."""
    last = movable.nodes[-1]
    return [binding for node in getattr(last, "body", []) for binding in bindings_of(node)]


def _is_settled(module: Module, dotted: str, library: str) -> bool:
    """Whether a name will have the same value later."""
    name, tail = dotted.partition(".")[0], dotted.rpartition(".")[2]
    lines = module.names.top.bound.get(name, [])
    if name in module.names.declared_global:
        return False
    if imports := module.bindings_by_name.get(name):
        top = imports[0].module.lstrip(".").partition(".")[0]
        is_fixed = top == library or bool(CLASS_NAME.fullmatch(tail))
        return len(imports) == len(lines) and top not in CHANGING and is_fixed
    if len(lines) != 1:
        return not lines and not module.last_star
    node = next((node for node in module.tree.body if node.lineno == lines[0]), None)
    is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
    return name == dotted and bool(node and (is_definition or _flags(node)))


def _is_wrapper(module: Module, node: ast.AST) -> bool:
    name, dot, rest = dotted_name(node).partition(".")
    return len(module.names.top.bound.get(name, [])) == 1 and any(
        f"{one.origin}.{one.alias.name}{dot}{rest}".lstrip(".") in WRAPPERS
        for one in module.bindings_by_name.get(name, ())
    )


def _is_built_alike_later(module: Module, value: ast.expr, library: str) -> bool:
    nodes = list(ast.walk(value))
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    # A generator must be used up at once.
    allowed: set[ast.AST] = {
        c.args[0] for c in calls if c.args and dotted_name(c.func) in COLLECTORS
    }
    # A loop's variable holds what is written beside it.
    looped = {dotted_name(n) for n in nodes if isinstance(getattr(n, "ctx", None), ast.Store)}
    looped -= module.names.top.bound.keys()
    for node in nodes:
        if not isinstance(node, PARTS) and not (type(node) is ast.GeneratorExp and node in allowed):
            return False
        if _is_wrapper(module, getattr(node, "func", node)):
            continue
        if isinstance(node, ast.Call) and not BUILDER.fullmatch(last_name(node.func)):
            return False
        is_read = isinstance(node, ast.Name | ast.Attribute) and node not in inner
        is_read &= dotted_name(node).partition(".")[0] not in looped
        if is_read and not (dotted_name(node) and _is_settled(module, dotted_name(node), library)):
            return False
    return True


def built_object(module: Module, binding: Binding, use: Use) -> Movable | None:
    """The assignment that holds a module-level use, if it could as well run later."""
    line = use.node.lineno
    node = next((node for node in module.tree.body if node.lineno <= line <= last_line(node)), None)
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return None
    return _object_of(module, node, binding.module.lstrip(".").partition(".")[0])


# One table may hold hundreds of uses. Few answers are kept, since each holds on to its module.
@lru_cache(maxsize=16)
def _object_of(module: Module, node: ast.Assign | ast.AnnAssign, library: str) -> Movable | None:
    names = _targets(node)
    if not node.value or len(names) != 1 or names[0].startswith("__"):
        return None
    # Another name for an import is no object.
    if dotted_name(node.value) or not _is_built_alike_later(module, node.value, library):
        return None
    movable = Movable("object", (node,), (*names,))
    try:
        _check_waits(module, movable)
    except Refusal:
        return None
    return movable
