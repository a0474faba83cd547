"""Outlines source for the doctor: what it binds and imports, and what its handlers do.

The request's `sources` are texts. One that cannot be parsed has the outline null.
"""

import ast
from collections.abc import Iterable, Iterator

from .source_file import Json, Refusal, last_line, parse

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
TRIES = (ast.Try, getattr(ast, "TryStar", ast.Try))
TAKE_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


def last_name(node: ast.AST | None) -> str:
    """The c of `c`, `a.b.c` and `a.b.c()`."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (inner for node in nodes for inner in ast.walk(node))


def defined_by(statement: ast.AST) -> list[str]:
    if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
        return [statement.name]
    targets: list[ast.expr] = []
    if isinstance(statement, ast.Assign):
        targets = statement.targets
    elif isinstance(statement, ast.AnnAssign) and statement.value:
        targets = [statement.target]
    elif type(statement).__name__ == "TypeAlias":
        targets = [getattr(statement, "name")]  # noqa: B009 (it is new in 3.12)
    names = (node for node in walk(targets) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def endings(block: list[ast.stmt]) -> set[str | int]:
    """How a block can end: "raise", "exit", a number that it returns, "leave", or "on"."""
    found: set[str | int] = set()
    for statement in block:
        ways: set[str | int] = {"on"}
        if isinstance(statement, ast.Raise):
            ways = {"exit" if last_name(statement.exc) == "SystemExit" else "raise"}
        elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
            ways = {"exit" if last_name(statement.value) in ("exit", "_exit", "quit") else "on"}
        elif isinstance(statement, ast.Return):
            value = statement.value.value if isinstance(statement.value, ast.Constant) else None
            ways = {value if isinstance(value, int) else "leave"}
        elif isinstance(statement, (ast.Continue, ast.Break)):
            ways = {"leave"}
        elif isinstance(statement, ast.If):
            ways = endings(statement.body) | endings(statement.orelse)
        elif isinstance(statement, ast.With):
            ways = endings(statement.body)
        found |= ways - {"on"}
        if "on" not in ways:
            return found
    return found | {"on"}


def takes_import_error(handler: ast.ExceptHandler) -> bool:
    return not handler.type or any(last_name(n) in TAKE_IMPORT_ERRORS for n in walk([handler.type]))


def tests_passed_after(handlers: list[ast.ExceptHandler]) -> set[str]:
    """The tests that pass on what the handlers assign, as `not FOUND` does on False."""
    tests = set()
    for node in walk(handlers):
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            value = node.value.value if isinstance(node.value, ast.Constant) else True
            for name in defined_by(node):
                if value is None or value is False:
                    tests |= {f"not {name}", f"{name} is {value}"}
                else:
                    tests |= {name, f"{name} is not None"}
    return tests


def raise_lines(nodes: Iterable[ast.AST]) -> list[int]:
    return [node.lineno for node in nodes if isinstance(node, ast.Raise)]


class Outline:
    def __init__(self, tree: ast.Module) -> None:
        self.bindings: list[Json] = []
        self.imports: list[Json] = []
        self.blocks: list[Json] = []
        self.tries: list[tuple[Json, list[ast.ExceptHandler]]] = []
        self.raises_by_test: dict[str, list[int]] = {}
        self.visit(tree.body, [], is_top=True)
        for block, handlers in self.tries:
            for test in tests_passed_after(handlers):
                block["raise_lines"] += self.raises_by_test.get(test, [])

    def add_block(self, kind: str, node: ast.stmt, body: list[ast.stmt]) -> Json:
        block = {"kind": kind, "line": node.lineno, "first": body[0].lineno}
        self.blocks.append(block | {"last": last_line(body[-1])})
        return self.blocks[-1]

    def add_try(self, node: ast.Try, after_loop: list[int]) -> None:
        taker = next(filter(takes_import_error, node.handlers), None)
        ways = endings((taker or node.handlers[0]).body)
        statuses = [way for way in ways if isinstance(way, int)]
        block = self.add_block("try", node, node.body)
        block.update(
            handler_first=node.handlers[0].lineno,
            handler_last=last_line(node.handlers[-1].body[-1]),
            never_goes_on=ways <= {"raise", "exit"},
            exits=bool(taker) and ways == {"exit"},
            returns=int(statuses[0]) if taker and statuses and len(ways) == 1 else 0,
            calls=[last_name(n) for n in walk(node.handlers) if isinstance(n, ast.Call)],
            raise_lines=raise_lines(walk(node.handlers)),
            after_loop_lines=after_loop,
        )
        self.tries.append((block, node.handlers))

    def add_with(self, node: ast.With | ast.AsyncWith) -> None:
        names = " ".join(last_name(item.context_expr) for item in node.items).lower()
        catches = "suppress" in names or "raises" in names
        self.add_block(
            "suppress" if catches else "lock" if "lock" in names else "with", node, node.body
        )

    def add_import(self, node: ast.Import | ast.ImportFrom, is_top: bool) -> None:
        if isinstance(node, ast.ImportFrom):
            modules = ["." * node.level + (node.module or "")]
        else:
            modules = [alias.name for alias in node.names]
        text = ast.unparse(node)
        self.imports += [
            {"module": module, "line": node.lineno, "text": text, "is_top": is_top}
            for module in modules
        ]

    def visit(self, body: list[ast.stmt], after_loop: list[int], is_top: bool = False) -> None:
        """`after_loop` has the lines that raise once the innermost loop has run out."""
        for index, node in enumerate(body):
            names = defined_by(node)
            if is_top and isinstance(node, ast.ImportFrom):
                names = [alias.asname or alias.name for alias in node.names]
            self.bindings += [
                {
                    "name": name,
                    "line": node.lineno,
                    "is_top": is_top,
                    "is_import": isinstance(node, ast.ImportFrom),
                }
                for name in names
            ]
            inner_after_loop = after_loop
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                self.add_import(node, is_top)
            elif isinstance(node, FUNCTIONS):
                self.add_block("function", node, node.body)
                inner_after_loop = []
            elif isinstance(node, TRIES) and node.handlers:
                self.add_try(node, after_loop)
            elif isinstance(node, (ast.With, ast.AsyncWith)):
                self.add_with(node)
            elif isinstance(node, ast.For):
                inner_after_loop = raise_lines([*walk(node.orelse), *body[index + 1 : index + 2]])
            elif isinstance(node, ast.If) and (lines := raise_lines(node.body)):
                self.raises_by_test.setdefault(ast.unparse(node.test), []).extend(lines)
            for part in (node, *getattr(node, "handlers", []), *getattr(node, "cases", [])):
                for field in ("body", "orelse", "finalbody"):
                    self.visit(getattr(part, field, []), inner_after_loop)


def is_constant(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def outline_of(text: str) -> Json | None:
    try:
        tree = parse(text.encode("utf-8", "surrogateescape"))
        outline = Outline(tree)
    except (Refusal, RecursionError):
        return None
    return {
        "is_empty": all(map(is_constant, tree.body)),
        "bindings": outline.bindings,
        "imports": outline.imports,
        "blocks": outline.blocks,
    }


def answer(request: Json) -> Json:
    return {"outlines": [outline_of(text) for text in request["sources"]]}
