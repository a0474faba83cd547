"""Writes imports under `if TYPE_CHECKING:`, and keeps annotations from being evaluated."""

import ast

from .import_text import Member, Statement, import_run, merge_into, write_block, write_statement
from .module import Module
from .placement import is_docstring
from .scopes import dotted_name, is_type_checking
from .source_file import Change, Refusal, Source, last_line
from .statements import Import, bindings_of
from .style import Style

# For more annotations than this, one `from __future__ import annotations` is the smaller edit.
MOST_QUOTED = 4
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


def prefers_future(module: Module, nodes: set[ast.expr], style: Style) -> bool:
    """The future import changes every annotation, so it is safe only if none is read."""
    if not nodes or any(map(module.annotation_readers.reader, module.names.annotations)):
        return False
    lines = [node.lineno for node in nodes]
    if any(node.lineno != last_line(node) for node in nodes) or any(
        len(module.source.line(line)) + 2 * lines.count(line) > style.width for line in lines
    ):
        return True
    # With it, these rules would ask for the other annotations to be rewritten.
    upsets = any(map(style.project.selects, ["UP006", "UP037", "TC002"]))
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
    first = last = next(index for index, node in enumerate(body) if isinstance(node, Import))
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


def insert_after(source: Source, node: ast.stmt, lines: list[str], below: int = 1) -> Source:
    """Adds a paragraph, with at least `below` blank lines under it."""
    after = last_line(node) + 1
    # A comment inside the end of a block belongs to it.
    while source.indent(after) and source.line(after).lstrip().startswith("#"):
        after += 1
    blanks = 0
    while source.is_blank(after + blanks):
        blanks += 1
    more = max(0, below - blanks) if after + blanks <= len(source.lines) else 0
    return source.changed([source.insert_lines(after, ["", *lines, *[""] * more])])


def add_import(source: Source, statement: Statement, style: Style) -> Source:
    """Adds one to the top of the file."""
    body = source.tree.body
    first = next(index for index, node in enumerate(body) if isinstance(node, Import))
    if statement is FUTURE:
        first = int(is_docstring(body[0]))
    if run := import_run(source, body[first:]):
        return source.changed([merge_into(source, run, [statement], style)])
    lines = [*write_statement(statement, "", style), ""]
    top = source.top_line(body[first], body[first - 1]) if first else body[first].lineno
    return source.changed([source.insert_lines(top, lines)])


def add_guarded(
    source: Source, statements: list[Statement], typing_loaded: bool, style: Style
) -> Source:
    for node in source.tree.body:
        if isinstance(node, ast.If) and is_type_checking(node) and source.starts_line(node.body[0]):
            first = node.body[0]
            if run := import_run(source, node.body):
                return source.changed([merge_into(source, run, statements, style)])
            lines = [*write_block(statements, source.indent(first.lineno), style), ""]
            return source.changed([source.insert_lines(source.top_line(first, None), lines)])
    if not find_guard(source) and typing_loaded:
        source = add_import(source, Statement("typing", (Member("TYPE_CHECKING"),)), style)
    guard = find_guard(source)
    lines = [f"if {guard[0]}:"] if guard else ["TYPE_CHECKING = False", "if TYPE_CHECKING:"]
    lines += write_block(statements, style.indent, style)
    return insert_after(source, end_of_imports(source), lines)
