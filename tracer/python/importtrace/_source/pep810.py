"""Marks imports as lazy (PEP 810): by the keyword, or by a list that older versions ignore."""

import ast

from .import_text import read_statement, write_statement
from .layout import package_of
from .module import Module, assignment_to, strings_in
from .scopes import is_type_checking
from .source_file import Change, Refusal, Source, last_line
from .statements import Binding, absolute, bindings_of, imports_in
from .style import Style

LIST = "__lazy_modules__"


def listed_modules(module: Module) -> list[str]:
    found = assignment_to(LIST, module.tree.body)
    return strings_in(found.value) if found and found.value else []


def _is_spared(around: tuple[ast.AST, ...]) -> bool:
    """Whether the list has no say over an import inside these statements."""
    return any(is_type_checking(a) or not isinstance(a, ast.If | ast.With) for a in around)


def check_list(module: Module, binding: Binding) -> None:
    """The list names modules, not statements, so it reaches every import of that module."""
    found = assignment_to(LIST, module.tree.body)
    if LIST in module.names.top.bound:
        items = getattr(found and found.value, "elts", [None])
        plain = found and all(isinstance(item, ast.Constant) for item in items)
        if not found or not plain or "#" in module.source.text[slice(*module.source.span(found))]:
            raise Refusal(f"{LIST} is not a plain list of names")
        if found.lineno > binding.node.lineno:
            raise Refusal(f"{LIST} is set only after the import")
    package = package_of(module.file.path)
    listed = absolute(binding.module, package)
    for node, around in imports_in(module.tree):
        for other in () if _is_spared(around) or node is binding.node else bindings_of(node):
            if absolute(other.module, package) != listed:
                continue
            if any(isinstance(block, ast.With) for block in around):
                raise Refusal(f"{LIST} would also take line {node.lineno} out of its `with`")
            if not module.uses(other) and not module.is_exported(other):
                raise Refusal(f"{LIST} would also defer line {node.lineno}, which nothing uses")


def add_keywords(source: Source, bindings: list[Binding], style: Style) -> Source:
    changes = []
    for node in dict.fromkeys(binding.node for binding in bindings):
        whole = read_statement(source, node)
        chosen = [binding in bindings for binding in bindings_of(node)]
        fits = len(source.line(node.lineno).partition("#")[0].rstrip()) + 5 <= style.width
        if all(chosen) and fits:
            changes.append(Change(source.span(node)[0], source.span(node)[0], "lazy "))
            continue
        pairs = list(zip(whole.members, chosen, strict=True))
        eager = whole._replace(members=(*(member for member, lazy in pairs if not lazy),))
        lazy = whole._replace(members=(*(member for member, lazy in pairs if lazy),))
        indent = source.indent(node.lineno)
        lines = write_statement(eager, indent, style) if eager.members else []
        lines += write_statement(lazy._replace(keyword="lazy "), indent, style)
        changes.append(source.replace_lines(node.lineno, last_line(node) + 1, lines))
    return source.changed(changes)


def add_to_list(module: Module, names: list[str], style: Style) -> Source:
    source, body = module.source, module.tree.body
    items = [style.quote + name + style.quote for name in sorted({*names, *listed_modules(module)})]
    lines = [f"{LIST} = [{', '.join(items)}]"]
    if len(lines[0]) > style.width:
        lines = [f"{LIST} = [", *(f"{style.indent}{item}," for item in items), "]"]
    found = assignment_to(LIST, body)
    if found and found.value:
        text = source.newline.join(lines).removeprefix(f"{LIST} = ")
        return source.changed([Change(*source.span(found.value), text)])
    index = next(
        body.index(next(item for item in body if item in (node, *around)))
        for node, around in imports_in(source.tree)
        if getattr(node, "module", "") != "__future__" and not _is_spared(around)
    )
    top = source.top_line(body[index], body[index - 1] if index else None)
    top = body[index].lineno if top == 1 else top
    above = [""] if index and not source.is_blank(top - 1) else []
    return source.changed([source.insert_lines(top, [*above, *lines, ""])])
