"""Lets this package, which is written for Python 3.10, run on 3.9.

It has to run in the program's own Python, whose grammar and bytecode it works with. The process is
ours alone, so the names that 3.9 lacks are simply added. A `match` statement cannot be helped.
"""

import __future__

import ast
import builtins
import itertools
import os
import re
import sys
import types
from collections.abc import Iterable, Iterator
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import decode_source
from typing import Any

EITHER = "__either__"
ALIAS = re.compile(rb"[^\s,()\\]([^,()]*[^\s,()\\])?")
stock_zip, stock_parse = zip, ast.parse


def either(left: Any, right: Any, in_place: bool = False) -> Any:
    """`left | right`, except that types make a tuple, which isinstance takes."""
    is_type = left is None or isinstance(left, (type, tuple)) or hasattr(left, "__origin__")
    if is_type:
        return left, right
    if not in_place:
        return left | right
    left |= right
    return left


class Unions(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.BitOr):
            return node
        call = ast.Call(ast.Name(EITHER, ast.Load()), [node.left, node.right], [])
        return ast.copy_location(call, node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.BitOr) or not isinstance(node.target, ast.Name):
            return node
        operands = [ast.Name(node.target.id, ast.Load()), node.value, ast.Constant(True)]
        call = ast.Call(ast.Name(EITHER, ast.Load()), operands, [])
        return ast.copy_location(ast.Assign([node.target], call), node)


def own_cache(path: str) -> str:
    """Installers compile the files as they stand, into the usual one."""
    return path.removesuffix(".pyc") + ".adapted.pyc" if path.endswith(".pyc") else path


class Loader(SourceFileLoader):
    def source_to_code(self, data: Any, path: Any) -> types.CodeType:  # type: ignore[override]
        tree = ast.fix_missing_locations(Unions().visit(stock_parse(data, path)))
        code: types.CodeType = compile(tree, path, "exec", __future__.annotations.compiler_flag)
        return code

    def get_data(self, path: str) -> bytes:
        return super().get_data(own_cache(path))

    def set_data(self, path: str, data: Any, **options: Any) -> None:
        super().set_data(own_cache(path), data, **options)


def pairwise(items: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    first, second = itertools.tee(items)
    next(second, None)
    return stock_zip(first, second)


def strict_zip(*columns: Iterable[Any], strict: bool = False) -> Iterator[tuple[Any, ...]]:
    if strict:
        columns = lists = tuple(map(list, columns))
        if len(set(map(len, lists))) > 1:
            raise ValueError("zip() arguments differ in length")
    return stock_zip(*columns)


def standard_modules() -> frozenset[str]:
    """The helper runs with -I and -S, so these folders hold nothing else."""
    folders = [p for p in sys.path if os.path.isdir(p) and not p.endswith("/importtrace")]
    names = {file.partition(".")[0] for folder in folders for file in os.listdir(folder)}
    names -= {"test", "sitecustomize", "__pycache__"}
    return frozenset(filter(str.isidentifier, names)).union(sys.builtin_module_names)


def place_aliases(node: Any, lines: list[bytes]) -> None:
    """Gives each name of an import statement its position. Such a statement holds no string."""
    own = lines[node.lineno - 1 : node.end_lineno]
    own[-1] = own[-1][: node.end_col_offset]
    own[0] = own[0][node.col_offset :].rjust(len(own[0]))
    text = b"\n".join(line.partition(b"#")[0] for line in own)

    def position(offset: int) -> tuple[int, int]:
        return node.lineno + text.count(b"\n", 0, offset), offset - text.rfind(b"\n", 0, offset) - 1

    start = next(re.finditer(rb"\bimport\b", text)).end()
    for alias, found in stock_zip(node.names, ALIAS.finditer(text, start)):
        alias.lineno, alias.col_offset = position(found.start())
        alias.end_lineno, alias.end_col_offset = position(found.end())


def parse(source: Any, *arguments: Any, **options: Any) -> Any:
    tree = stock_parse(source, *arguments, **options)
    text = source if isinstance(source, str) else decode_source(source)
    lines = text.encode().splitlines()
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            place_aliases(node, lines)
    return tree


def adapt(folder: str) -> None:
    sys.path_importer_cache[folder] = FileFinder(folder, (Loader, [".py"]))
    vars(builtins).update({EITHER: either, "zip": strict_zip})
    vars(itertools)["pairwise"] = pairwise
    vars(sys)["stdlib_module_names"] = standard_modules()
    vars(ast)["parse"] = parse
    # Or the positions of a name would not move with its statement.
    ast.alias._attributes = ast.stmt._attributes
    for name in "Match", "MatchAs", "MatchMapping", "MatchStar", "match_case", "pattern":
        setattr(ast, name, type(name, (ast.AST,), {}))
