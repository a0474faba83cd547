"""Finds what the code around an import statement does for it, and could not do for a later one.

    try:                       # main.py
        import pretty          # pretty.py imports `rich` at its top
    except ImportError:
        pretty = None

If pretty.py imported `rich` in a function, the error would come there, where nothing catches it.
The same goes for a folder that is on sys.path only for the moment.
"""

import ast
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from .effects import chain_of, statements_run, stores_of
from .scopes import Function, last_name
from .source_file import Refusal, SourceFile, last_line, parse, read_bytes
from .statements import Import

IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
ANY_ERROR = {"Exception", "BaseException"}
SEARCH_LISTS = "sys.path", "sys.meta_path", "sys.path_hooks"
ADDING, REMOVING = ("insert", "append", "extend"), ("pop", "remove", "clear")


def _names_in(nodes: list[ast.expr]) -> set[str]:
    return {last_name(inner) for node in nodes for inner in ast.walk(node)}


def _ends_program(node: ast.stmt) -> bool:
    value = node.exc if isinstance(node, ast.Raise) else getattr(node, "value", None)
    if isinstance(node, ast.Return):
        return isinstance(value, ast.Constant) and type(value.value) is int
    return bool(value and chain_of(value).lower().endswith("exit"))


def _raises(node: ast.stmt) -> bool:
    if isinstance(node, ast.If) and node.orelse:
        return all(
            _raises(end) and not _ends_program(end) for end in (node.body[-1], node.orelse[-1])
        )
    return isinstance(node, ast.Raise)


def _recovers(handler: ast.ExceptHandler, is_own: bool) -> bool:
    """Whether it is there for a failed import. One that reports any error and stops is not."""
    names, last = _names_in([handler.type]) if handler.type else ANY_ERROR, handler.body[-1]
    if names & IMPORT_ERRORS:
        return not _raises(last) or _ends_program(last)
    stops = _raises(last) or _ends_program(last)
    return is_own and bool(names & ANY_ERROR) and not stops


def _hides(handler: ast.ExceptHandler) -> bool:
    stops = _raises(handler.body[-1]) or _ends_program(handler.body[-1])
    return bool(handler.type and _names_in([handler.type]) & IMPORT_ERRORS) and not stops


def _handlers_of(node: ast.stmt) -> list[ast.ExceptHandler]:
    """`with suppress(...)` is one that passes."""
    managers = (item.context_expr for item in getattr(node, "items", []))
    calls = (one for one in managers if isinstance(one, ast.Call))
    errors = (error for call in calls if last_name(call.func) == "suppress" for error in call.args)
    made = [ast.ExceptHandler(error, None, [ast.Pass()]) for error in errors]
    return [*getattr(node, "handlers", []), *made]


def _is_import(call: ast.Call) -> bool:
    return last_name(call.func) in ("import_module", "__import__")


def _state_changed(node: ast.stmt) -> Iterator[tuple[str, str, bool]]:
    """What imports depend on, the key in it if there is one, and whether it is only added to."""
    acts = [(chain_of(t), "", getattr(t, "slice", None)) for t in stores_of(node)]
    call = getattr(node, "value", None)
    if isinstance(call, ast.Call):
        owner, _, method = chain_of(call).rpartition(".")
        if method == "chdir":
            yield "the working directory", "", False
        elif method in (*ADDING, *REMOVING, "update", "setdefault"):
            acts.append((owner, method, next(iter(call.args), None)))
    for state, method, key in acts:
        if state in SEARCH_LISTS:
            yield state, "", method in ADDING or isinstance(node, ast.AugAssign)
        elif state in ("sys.modules", "os.environ"):
            yield state, ast.unparse(key) if key else "", False


@cache
def _compound(holder: ast.Module | Function | ast.ClassDef) -> list[ast.stmt]:
    """Its statements that may hold an import."""
    statements = statements_run(holder.body, as_main=isinstance(holder, ast.Module))
    return [node for node in statements if hasattr(node, "body") or hasattr(node, "cases")]


class Surroundings:
    """Of the imports in one file. A library's handlers count only if they name ImportError."""

    def __init__(self, path: str, is_own: bool) -> None:
        self._path, self._is_own = path, is_own
        self.block, self.undoing = cache(self._block), cache(self._undoing)
        self.imports_by_value, self._blocks = cache(self._imports_by_value), cache(self._blocks_at)
        self._changes: dict[int, list[tuple[int, str, str, bool]]] = {}

    @cached_property
    def _tree(self) -> ast.Module:
        try:
            data = read_bytes(self._path)
            names_error = any(name.encode() in data for name in IMPORT_ERRORS)
            return SourceFile(self._path).source.tree if self._is_own or names_error else parse("")
        except Refusal:
            return parse("")

    def _blocks_at(self, line: int) -> tuple[list[ast.stmt], list[ast.stmt]]:
        """The body of the function or module that holds the line, and its blocks around that."""
        body, blocks = self._tree.body, []
        for node in (nodes := list(_compound(self._tree))):
            if node.lineno <= line <= last_line(node):
                blocks.append(node)
                if isinstance(node, Function | ast.ClassDef):
                    body, blocks = node.body, []
                    nodes += _compound(node)
        return body, blocks

    def _block(self, line: int) -> str:
        """The `try` or `with` that is there for the import on that line, as a phrase; or ""."""
        for node in self._blocks(line)[1]:
            inside = getattr(node, "body", [])
            if not inside or not inside[0].lineno <= line <= last_line(inside[-1]):
                continue
            if any(_recovers(handler, self._is_own) for handler in getattr(node, "handlers", [])):
                return "a `try` that catches its failure"
            if isinstance(node, ast.With):
                names = _names_in([item.context_expr for item in node.items])
                errors = IMPORT_ERRORS | (ANY_ERROR if self._is_own else set())
                if names & errors or (self._is_own and all(isinstance(n, Import) for n in inside)):
                    return "a `with` that would no longer cover it"
        return ""

    def catches(self, line: int, with_any_error: bool) -> str:
        """The block that would recover from an ImportError on that line, as a phrase; or ""."""
        return self._handling(line, lambda handler: _recovers(handler, with_any_error))

    def hides(self, line: int) -> str:
        """The block that names ImportError, and would keep quiet about one on that line; or ""."""
        return self._handling(line, _hides)

    def _handling(self, line: int, counts: Callable[[ast.ExceptHandler], bool]) -> str:
        for node in self._blocks(line)[1]:
            inside = getattr(node, "body", [])
            holds = inside and inside[0].lineno <= line <= last_line(inside[-1])
            if holds and any(map(counts, _handlers_of(node))):
                kind = "with" if isinstance(node, ast.With) else "try"
                return f"a `{kind}` that catches its failure"
        return ""

    def _imports_by_value(self, line: int) -> bool:
        """Whether the line works out the name of what it imports, as a plugin loader does."""
        for node in statements_run(self._blocks(line)[0], as_main=True):
            if not hasattr(node, "body") and node.lineno <= line <= last_line(node):
                calls = (inner for inner in ast.walk(node) if isinstance(inner, ast.Call))
                names = [call.args[0] for call in calls if call.args and _is_import(call)]
                return bool(names) and not any(isinstance(n, ast.Constant) for n in names)
        return False

    def _undoing(self, line: int) -> str:
        """What takes away, after that line, something that the import may depend on; or ""."""
        body, before = self._blocks(line)[0] if self._is_own else [], set()
        if body and id(body) not in self._changes:
            nodes = statements_run(body, as_main=True)
            self._changes[id(body)] = [(n.lineno, *one) for n in nodes for one in _state_changed(n)]
        for number, state, key, only_adds in self._changes[id(body)] if body else ():
            if number < line:
                before.add((state, key))
            elif not only_adds and (state in SEARCH_LISTS or (state, key) in before):
                return f"line {number} then changes {state}"
        return ""
