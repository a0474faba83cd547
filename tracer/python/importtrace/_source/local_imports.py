"""Writes imports, or the lines that stand in for them, into functions."""

import ast

from .import_text import Statement, import_run, merge_into, write_block
from .placement import Place, is_docstring
from .source_file import Change, Refusal, Source, last_line
from .style import Style


def for_function(statement: Statement, style: Style) -> Statement:
    """`a as a` marks a re-export, and means nothing there."""
    members = (m._replace(asname=None) if m.asname == m.name else m for m in statement.members)
    comment = style.comment(statement.comment, "PLC0415", drop="E402")
    return statement._replace(members=(*members,), comment=comment)


def insert_at(
    source: Source, place: Place, statements: list[Statement], helped: list[str], style: Style
) -> list[Change]:
    node, index = place.before, place.block.index(place.before)
    previous = place.block[index - 1] if index else None
    run = import_run(source, list(place.block[index:]))
    if run and statements:
        rest = Place(place.block[index + len(run)], place.block)
        later = insert_at(source, rest, [], helped, style) if helped else []
        return [merge_into(source, run, statements, style), *later]

    inline = not source.starts_line(node)
    indent = source.indent(node.lineno) + style.indent * inline
    lines = write_block(statements, indent, style) + [""] * bool(statements)
    lines += [indent + line if line else "" for line in helped]
    if inline:
        return [_open_body(source, place, [*lines, indent])]
    if lines[-1] and isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        lines.append("")
    top = source.top_line(node, previous)
    follows_code = previous and not is_docstring(previous) and not source.is_blank(top - 1)
    lines = [""] * bool((statements or not lines[-1]) and follows_code) + lines
    # Formatters allow a blank line below `def` only if a nested definition follows.
    above = top
    while not previous and source.is_blank(above - 1):
        above -= 1
    return [source.replace_lines(above, top, lines)]


def _open_body(source: Source, place: Place, lines: list[str]) -> Change:
    """For `def f(): return x`."""
    node = place.before
    if node is not place.block[0]:
        raise Refusal(f"line {last_line(node)} has a docstring and code together")
    start = source.span(node)[0]
    colon = len(source.text[:start].rstrip())
    return Change(colon, start, source.newline + source.newline.join(lines))
