"""Changes what an import statement says: its module or its dots."""

import ast
import builtins
import os
import re

from .import_text import Member, Statement, read_statement, write_statement
from .layout import module_file
from .module import Module
from .source_file import Change, Json, Refusal, Source, SourceFile, parse
from .statements import (
    Binding,
    Import,
    absolute,
    bindings_of,
    find_statement,
    imports_in,
    is_within,
)
from .style import Style


def _origin_change(source: Source, node: Import, origin: str) -> Change:
    start = source.span(node)[0]
    found = re.compile(r"from(.*?)[\s\\]*\bimport\b", re.DOTALL).search(source.text, start)
    assert found
    return Change(*found.span(1), f" {origin}")


def _without_origin(source: Source, node: Import, style: Style) -> Change:
    """`from . import a, b` as `import a, b`."""
    plain = read_statement(source, node)._replace(origin="", comment="")
    if node.names[0].name == "*":
        raise Refusal(f"line {node.lineno} takes everything from the package itself")
    return Change(*source.span(node), write_statement(plain, "", style)[0])


def _split(source: Source, found: list[Binding], new: list[str], style: Style) -> Change:
    """Replaces some of a statement's names, or all, by new lines."""
    node = found[0].node
    whole, indent = read_statement(source, node), source.indent(node.lineno)
    pairs = zip(bindings_of(node), whole.members, strict=True)
    staying = whole._replace(members=(*(m for binding, m in pairs if binding not in found),))
    if node.lineno == node.end_lineno:
        staying = staying._replace(comment="")
    lines = [*(write_statement(staying, "", style) if staying.members else []), *new]
    between = source.newline + indent if source.starts_line(node) else "; "
    return Change(*source.span(node), between.join(lines))


def _renames(module: Module, binding: Binding, old: str, new: str) -> list[Change] | None:
    """New spellings for the uses of `old`, or None if it is safer to keep the name."""
    names, source, root = module.names, module.source, new.partition(".")[0]
    uses = names.global_uses(binding.name)
    taken = any(root in scope.bound for scope in [names.top, *names.scopes.values()])
    if binding not in module.bindings or module.is_exported(binding) or module.why_dynamic(binding):
        return None
    if root != binding.name and (taken or (root in names.uses and not _lacks(module, root))):
        return None
    # `import a.b` binds `a`, whose other uses stay right.
    if root == binding.name and binding.binds_parent:
        uses = [use for use in uses if is_within(use.dotted, old)]
    starts = [source.span(use.node)[0] for use in uses]
    if not all(re.compile(rf"{re.escape(old)}\b").match(source.text, start) for start in starts):
        return None
    return [Change(start, start + len(old), new) for start in starts]


def _lacks(module: Module, name: str) -> bool:
    """Whether the file reads a global name that nothing gives it."""
    names = module.names
    given = name in names.top.bound or hasattr(builtins, name)
    return not given and bool(names.global_uses(name))


def change_module(module: Module, fix: Json, style: Style) -> list[Change]:
    source, new = module.source, fix["to"]
    found, _ = find_statement(module.tree, fix)
    found = [binding for binding in found if binding.alias.name == fix.get("from")] or found
    binding, node = found[0], found[0].node
    if binding.origin and not new:
        return [_without_origin(source, node, style)]
    if binding.origin and len(found) == len(node.names):
        return [_origin_change(source, node, new)]
    if binding.origin:
        members = (*(Member(item.alias.name, item.alias.asname) for item in found),)
        return [_split(source, found, write_statement(Statement(new, members), "", style), style)]
    if len(found) > 1:
        raise Refusal(f"line {node.lineno} imports several modules")
    renames: list[Change] | None = []
    parent, _, child = new.rpartition(".")
    if binding.binds_parent:
        renames = None if new.startswith(".") else _renames(module, binding, binding.module, new)
        text = f"import {new}"
    elif new.startswith(".") or (parent and child == binding.name):
        origin = parent + "." * (not parent.strip("."))
        text = f"from {origin} import {child}" + f" as {binding.name}" * (child != binding.name)
    else:
        text = f"import {new}" + f" as {binding.name}" * (new != binding.name)
    if renames is None:
        raise Refusal(f"the uses of {binding.module} cannot all be renamed")
    lines = [text]
    # The rest of the file may spell the name rightly already.
    if text != f"import {new}" and _lacks(module, new.partition(".")[0]):
        keeps_name = module.names.global_uses(binding.name) or module.is_exported(binding)
        lines = [f"import {new}", *([text] if keeps_name else [])]
    return [_split(source, found, lines, style), *renames]


def correct_spelling(module: Module, fix: Json, style: Style) -> list[Change]:
    """`import jinja3` becomes `import jinja2` only in a file that goes on to use `jinja2`."""
    root = fix["to"].partition(".")[0]
    if not _lacks(module, root):
        raise Refusal(f"nothing in the file shows that {root} was meant")
    return change_module(module, fix, style)


def replace_statement(module: Module, fix: Json, style: Style) -> list[Change]:
    found, _ = find_statement(module.tree, fix)
    bound = {binding.name for node in parse(fix["to"]).body for binding in bindings_of(node)}
    for binding in found:
        if binding.name not in bound and (uses := module.names.global_uses(binding.name)):
            raise Refusal(f"line {uses[0].node.lineno} would be left without {binding.name}")
    return [_split(module.source, found, fix["to"].splitlines(), style)]


def take_attribute(module: Module, fix: Json, style: Style) -> list[Change]:
    """For a dotted name that goes past the module `to`, on to one of its attributes."""
    found, _ = find_statement(module.tree, fix)
    binding, owner = found[0], fix["to"]
    name, *deeper = fix["module"].removeprefix(owner + ".").split(".")
    uses = module.names.global_uses
    if binding.origin or deeper:
        return replace_statement(module, {**fix, "to": f"from {owner} import {name}"}, style)
    lines = [f"import {owner}"] if binding.binds_parent and uses(binding.name) else []
    if not lines or (uses(name) and name not in module.names.top.bound):
        alias = binding.alias.asname
        lines.append(f"from {owner} import {name}" + f" as {alias}" * (alias not in (None, name)))
    return [_split(module.source, found, lines, style)]


def make_lazy(module: Module, fix: Json, style: Style) -> list[Change]:
    found, around = find_statement(module.tree, fix)
    if around or found[0].alias.name == "*":
        raise Refusal(f"line {fix['line']} cannot be lazy")
    start = module.source.span(found[0].node)[0]
    return [Change(start, start, "lazy ")]


def _relative_imports(tree: ast.Module) -> list[ast.ImportFrom]:
    nodes = (node for node, _ in imports_in(tree))
    return [node for node in nodes if isinstance(node, ast.ImportFrom) and node.level]


def _check_sibling(folder: str, name: str, line: int) -> None:
    """Imported from beside a script, it will be a top-level module."""
    file = module_file(os.path.join(folder, name))
    if not file and not os.path.isdir(os.path.join(folder, name)):
        raise Refusal(f"line {line} imports {name}, which is not a module beside the script")
    if file:
        depth = int(file.endswith("/__init__.py"))
        if any(node.level > depth for node in _relative_imports(SourceFile(file).source.tree)):
            raise Refusal(f"{os.path.relpath(file, folder)} has relative imports of its own")


def make_absolute(module: Module, fix: Json, style: Style) -> list[Change]:
    """`package` is the file's, as it is to be named. Up to `depth` dots work as they are."""
    source, package = module.source, fix.get("package") or ""
    top_level = len(package.split(".")) + 1 if package else 1
    changes = []
    for node in _relative_imports(module.tree):
        if node.level <= fix.get("depth", 0):
            continue
        if node.level > top_level:
            raise Refusal(
                f"line {node.lineno} reaches above {package or 'the folder of the script'}"
            )
        origin = absolute(bindings_of(node)[0].origin, package)
        if node.level == top_level:
            for name in [origin] if origin else [alias.name for alias in node.names]:
                folder = os.path.abspath(module.file.path + "/.." * top_level)
                _check_sibling(folder, name.partition(".")[0], node.lineno)
        change = _origin_change(source, node, origin) if origin else None
        changes.append(change or _without_origin(source, node, style))
    if not changes:
        raise Refusal("the file has no relative imports")
    return changes
