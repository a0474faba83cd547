"""For lines_clocks.py: compiles modules with a clock around each top-level statement and call."""

from __future__ import annotations

import ast
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COMPILE = compile


def clock(name: str, *arguments: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name("_clocks_", ast.Load()), name, ast.Load())
    return ast.Call(function, list(arguments), []) if arguments else function


def start_keyword() -> ast.keyword:
    """As the last argument, it runs just before the call, and adds no frame to it."""
    return ast.keyword(None, clock("start", ast.Dict([], [])))


class AddClocks(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        call = ast.Call(clock("callee", node.func), node.args, [*node.keywords, start_keyword()])
        return clock("stop", call)

    def decorators(self, node: ast.FunctionDef | ast.ClassDef) -> list[ast.expr]:
        timed = [clock("callee", self.visit(each)) for each in node.decorator_list]
        return [item for each in timed for item in (clock("stop"), each, clock("start"))]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        node.decorator_list = self.decorators(node)
        node.args = self.visit(node.args)
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt:
        node.decorator_list = [*self.decorators(node), clock("stop_class")]
        node.bases = [self.visit(base) for base in node.bases]
        node.keywords.append(start_keyword())
        return node

    def leave(self, node: ast.expr) -> ast.expr:
        return node

    visit_Lambda = visit_GeneratorExp = leave

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return node


def with_clocks(tree: ast.Module, file: str) -> ast.Module:
    body: list[ast.stmt] = []
    for index, node in enumerate(tree.body):
        is_docstring = index == 0 and ast.get_docstring(tree, clean=False) is not None
        if not is_docstring and getattr(node, "module", None) != "__future__":
            line = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            body.append(ast.Expr(clock("statement", ast.Constant(f"{file}:{line}"))))
        body.append(AddClocks().visit(node))
    tree.body = [*body, ast.Expr(clock("statement", ast.Constant(None)))]
    return ast.fix_missing_locations(tree)


def compile_with_clocks(source: Any, file: str, *arguments: Any, **options: Any) -> Any:
    """It comes after any import hook's own changes to the tree."""
    flags = arguments[1] if arguments[1:] else options.get("flags", 0)
    callers = sys._getframe(1).f_code.co_name, sys._getframe(2).f_code.co_name
    if not flags & ast.PyCF_ONLY_AST and "source_to_code" in callers:
        source = with_clocks(COMPILE(source, file, "exec", ast.PyCF_ONLY_AST), file)
    return COMPILE(source, file, *arguments, **options)
