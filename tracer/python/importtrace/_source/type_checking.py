"""Writes imports under `if TYPE_CHECKING:`, and keeps annotations from being evaluated."""

import ast
import re
from itertools import pairwise, takewhile

from .import_text import (
    Member,
    Statement,
    import_run,
    merge_into,
    read_statement,
    write_block,
    write_statement,
)
from .module import Module
from .placement import is_docstring
from .scopes import Function, dotted_name, is_type_checking
from .source_file import Change, Refusal, Source, first_line, last_line
from .statements import Import, bindings_of
from .style import Style

# For more annotations than this, one `from __future__ import annotations` is the smaller edit.
MOST_QUOTED = 4
OLD_FASHIONED = re.compile(r"^'|\b(List|Dict|Set|FrozenSet|Tuple|Type|Optional|Union)\[")
FUTURE = Statement("__future__", (Member("annotations"),))


def quote(source: Source, node: ast.expr, style: Style) -> Change:
    start, end = source.span(node)
    text = source.text[start:end]
    if isinstance(node, ast.Starred) or (node.lineno != last_line(node) and "#" in text):
        raise Refusal(f"the annotation on line {node.lineno} cannot be quoted")
    if node.lineno != last_line(node):
        text = ast.unparse(node)
    other = "'" if style.quote == '"' else '"'
    if "\\" in text or (style.quote in text and other in text):
        return Change(start, end, repr(text))
    return Change(start, end, style.quote + text.replace(style.quote, other) + style.quote)


def _signature(source: Source, node: Function) -> tuple[int, int, list[str]] | None:
    """Where its parentheses are, and the parameters; None if there is a comment among them."""
    start = source.text.index("(", source.span(node)[0])
    depth, cuts = 0, [0]
    rest = source.text[start : source.span(node.body[0])[0]]
    for found in re.finditer(
        r"""\"(?:[^"\\]|\\.)*\"|'(?:[^'\\]|\\.)*'|[][(){},#]|\blambda\b""", rest
    ):
        mark = found[0]
        depth += (mark in "([{") - (mark in ")]}")
        if mark in ("#", "lambda"):
            break
        cuts += [found.start()] * (not depth or (mark == "," and depth == 1))
        if not depth:
            parts = [rest[a + 1 : b].strip() for a, b in pairwise(cuts)]
            return start, start + found.start(), [part for part in parts if part]
    return None


def rewrapped(old: Source, source: Source, style: Style) -> Source:
    """Wraps, as formatters do, the signatures that quotes have made too long."""
    kept, changes = set(old.lines), []
    long = {
        n
        for n, line in enumerate(source.lines, 1)
        if len(line.rstrip()) > style.width and line not in kept
    }
    for node in ast.walk(source.tree) if long else ():
        if not isinstance(node, Function) or getattr(node, "type_params", None):
            continue
        is_long = long.intersection(range(node.lineno, first_line(node.body[0])))
        found = _signature(source, node) if is_long else None
        if not found or not found[2] or any("\n" in part for part in found[2]):
            continue
        start, end, parts = found
        indent = source.indent(node.lineno)
        lines = [indent + style.indent + ", ".join(parts)]
        has_comma = source.text[start:end].rstrip().endswith(",")
        if has_comma or len(lines[0]) > style.width or len(parts) == 1:
            lines = [f"{indent}{style.indent}{part}," for part in parts]
        changes.append(Change(start + 1, end, source.newline.join(["", *lines, indent])))
    return source.changed(changes)


def prefers_future(module: Module, nodes: set[ast.expr], style: Style) -> bool:
    """The future import changes every annotation, so it is safe only if none is read."""
    if not nodes or any(map(module.annotation_readers.reader, module.names.annotations)):
        return False
    lines = [node.lineno for node in nodes]
    if any(node.lineno != last_line(node) for node in nodes) or any(
        len(module.source.line(line)) + 2 * lines.count(line) > style.width for line in lines
    ):
        return True
    # With it, linters would ask for other annotations, or the imports for them, to be rewritten.
    texts = (ast.unparse(annotation.node) for annotation in module.names.annotations)
    upsets = style.linter.selects("TC002") or any(map(OLD_FASHIONED.search, texts))
    return len(nodes) > MOST_QUOTED and not upsets


def _is_prelude(node: ast.stmt) -> bool:
    """Whether it may stand among a file's imports."""
    if isinstance(node, ast.Assign):
        return dotted_name(node.targets[0]).startswith("__")
    return isinstance(node, Import) or (
        isinstance(node, ast.If | ast.Try) and isinstance(node.body[0], Import)
    )


def end_of_imports(source: Source) -> ast.stmt:
    """The last of the first group of imports, or what defines TYPE_CHECKING if that is later."""
    body = source.tree.body
    first = last = next((i for i, node in enumerate(body) if isinstance(node, Import)), 0)
    for index, node in enumerate(body[first:], first):
        if not _is_prelude(node):
            break
        last = last if isinstance(node, ast.Assign) else index
    guard = find_guard(source)
    last = max(last, body.index(guard[1])) if guard else last
    if body[last + 1 :] and is_type_checking(body[last + 1]):
        last += 1
    while not source.ends_line(body[last]):
        last += 1
    return body[last]


def find_guard(source: Source) -> tuple[str, ast.stmt] | None:
    """How the file can spell TYPE_CHECKING, and the statement that lets it."""
    qualified = None
    for node in source.tree.body:
        if isinstance(node, ast.Assign) and dotted_name(node.targets[0]) == "TYPE_CHECKING":
            return "TYPE_CHECKING", node
        for binding in bindings_of(node):
            if binding.alias.name == "TYPE_CHECKING":
                return binding.name, node
            if not binding.origin and binding.module == "typing":
                qualified = qualified or (f"{binding.name}.TYPE_CHECKING", node)
    return qualified


def _gap(node: ast.stmt | str, is_above: bool = False) -> int:
    """The blank lines that formatters want beside a statement, or beside a line of code."""
    if isinstance(node, str):
        return 1 + node.startswith(("def ", "@"))
    while is_above and isinstance(node, ast.If):
        node = (node.orelse or node.body)[-1]
    return 1 + isinstance(node, Function | ast.ClassDef)


def insert_after(source: Source, node: ast.stmt, lines: list[str], least: int = 0) -> Source:
    """Adds a paragraph at the top level, at `least` that many blank lines below an import."""
    after = last_line(node) + 1
    # A comment inside the end of a block belongs to it.
    while source.indent(after) and source.line(after).lstrip().startswith("#"):
        after += 1
    gap = max(_gap(node, is_above=True), least * isinstance(node, Import))
    above = [""] * (gap if lines[0] else 1)
    return source.changed([paragraph(source, after, after, [*above, *lines])])


def below_imports(source: Source, lines: list[str], style: Style) -> Source:
    return insert_after(source, end_of_imports(source), lines, style.lines_after_imports)


def paragraph(source: Source, first: int, after: int, lines: list[str]) -> Change:
    """Replaces lines with top-level code, and leaves enough blank lines below."""
    blanks = 0
    while source.is_blank(after + blanks):
        blanks += 1
    last = next(line for line in reversed(lines) if line[:1].strip(") \t"))
    following = next((node for node in source.tree.body if node.lineno >= after), None)
    wanted = max(_gap(last), _gap(following)) if following else 0
    return source.replace_lines(first, after, [*lines, *[""] * (wanted - blanks)])


def add_import(source: Source, statement: Statement, style: Style) -> Source:
    """Adds one to the top of the file."""
    body = source.tree.body
    first = start = int(is_docstring(body[0]))
    if statement is not FUTURE:
        prelude = takewhile(lambda node: not isinstance(node, Function | ast.ClassDef), body)
        imports = [i for i, node in enumerate(prelude) if isinstance(node, Import)]
        # The future import may stand apart, above `__all__` or the like.
        others = (i for i in imports if getattr(body[i], "module", "") != "__future__")
        first = next(others, imports[0] if imports else start)
        first = imports[0] if not all(map(_is_prelude, body[start:first])) and imports else first
        while first - 1 in imports:
            first -= 1
    if run := import_run(source, body[first:]):
        if any(read_statement(source, node)[:2] == statement[:2] for node in run):
            return source
        return source.changed([merge_into(source, run, [statement], style)])
    if first == len(body):
        return insert_after(source, body[-1], write_statement(statement, "", style))
    top = source.top_line(body[first], body[first - 1]) if first else first_line(body[first])
    return source.changed([paragraph(source, top, top, write_statement(statement, "", style))])


def with_guard(source: Source, style: Style) -> tuple[Source, str]:
    """Makes sure that the file can spell TYPE_CHECKING, and gives that spelling."""
    if not find_guard(source) and style.typing_loaded:
        source = add_import(source, Statement("typing", (Member("TYPE_CHECKING"),)), style)
    if guard := find_guard(source):
        return source, guard[0]
    return below_imports(source, ["TYPE_CHECKING = False"], style), "TYPE_CHECKING"


def add_guarded(source: Source, statements: list[Statement], style: Style) -> Source:
    for node in source.tree.body:
        if isinstance(node, ast.If) and is_type_checking(node) and source.starts_line(node.body[0]):
            first = node.body[0]
            if run := import_run(source, node.body):
                return source.changed([merge_into(source, run, statements, style)])
            lines = [*write_block(statements, source.indent(first.lineno), style), ""]
            return source.changed([source.insert_lines(source.top_line(first, None), lines)])
    source, guard = with_guard(source, style)
    lines = [f"if {guard}:", *write_block(statements, style.indent, style)]
    return below_imports(source, lines, style)
