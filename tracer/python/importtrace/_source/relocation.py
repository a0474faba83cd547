"""Breaks a cycle through the script, by moving what a module takes from it into that module.

Any other order of imports would leave the script running twice.
"""

import ast
import os
import sys

from .module import Module
from .project import Project
from .scopes import Function
from .source_file import Change, Json, Refusal, SourceFile, first_line, last_line
from .statements import Binding, bindings_of, find_statement, imports_in
from .style import Style


def _import_line(script: Module, host: str) -> int:
    """Of the statement by which the script imports the module itself."""
    for binding in script.bindings:
        if host in (binding.module, f"{binding.origin}.{binding.alias.name}"):
            return binding.node.lineno
    raise Refusal(f"the script does not import {host} itself")


def _definition(script: Module, name: str, after: int) -> ast.stmt:
    """Moving it must not change when any of the program's code runs."""
    lines = script.names.top.bound.get(name, [])
    if len(lines) != 1 or lines[0] <= after or name in script.names.declared_global:
        raise Refusal(f"the script does not define {name} just once, below its import")
    node = next(node for node in script.tree.body if last_line(node) >= lines[0])
    is_constant = (
        isinstance(node, ast.Assign)
        and isinstance(node.value, ast.Constant)
        and ast.unparse(node).startswith(f"{name} = {ast.unparse(node.value)}")
    )
    is_named = isinstance(node, Function | ast.ClassDef) and node.name == name
    if not (is_constant or is_named) or any(isinstance(n, ast.Global) for n in ast.walk(node)):
        raise Refusal(f"{name} is part of the script's state")
    return node


def _needs(script: Module, host: Module, nodes: list[ast.stmt], moved: list[str]) -> list[str]:
    """The imports of standard modules that the definitions take along."""
    lines = {n for node in nodes for n in range(first_line(node), last_line(node) + 1)}
    needs = []
    for name in sorted(script.names.uses.keys() - moved):
        if not any(use.node.lineno in lines for use in script.names.global_uses(name)):
            continue
        imports = [b for b in script.bindings if b.name == name and not script.why_dynamic(b)]
        standard = [b.text for b in imports if b.module.split(".")[0] in sys.stdlib_module_names]
        if name.startswith("__") or (name in script.names.top.bound and not standard):
            raise Refusal(f"{moved[0]} needs the script's {name}")
        has = [b.text for b in host.bindings if b.name == name]
        if name in host.names.top.bound and not (has and has == standard):
            raise Refusal(f"{name} means something else in the module")
        needs += standard
    return needs


def _check_last_importer(project: Project, script: str, taken: Binding, host: str) -> None:
    for path in project.files():
        if not path.endswith(".py") or os.path.realpath(path) == script:
            continue
        source = SourceFile(path).source
        for node, _ in imports_in(source.tree) if taken.module in source.text else []:
            is_it = os.path.realpath(path) == host and node.lineno == taken.node.lineno
            if not is_it and any(b.module == taken.module for b in bindings_of(node)):
                raise Refusal(f"{os.path.basename(path)}:{node.lineno} imports the script too")


def _rewrite(module: Module, node: ast.stmt, lines: list[str], summary: str) -> Json:
    if not (module.source.starts_line(node) and module.source.ends_line(node)):
        raise Refusal(f"line {node.lineno} holds another statement too")
    place = {"file": module.file.path, "line": first_line(node), "end": last_line(node)}
    return {"action": "rewrite", **place, "lines": lines, "summary": summary}


def fixes(project: Project, fix: Json) -> list[Json]:
    """The fix is at the import of the script, which is `from`, in the module named `to`."""
    host, script = Module(fix["file"]), Module(fix["from"], script=True)
    found, around = find_statement(host.tree, fix)
    names = [binding.name for binding in found]
    if around or any(not b.origin or b.alias.asname or b.name == "*" for b in found):
        raise Refusal(f"line {fix['line']} does not just take names from the script")
    if script.last_star or host.last_star or script.lazy_annotations != host.lazy_annotations:
        raise Refusal("the code could mean something else in the module")
    _check_last_importer(
        project, os.path.realpath(fix["from"]), found[0], os.path.realpath(fix["file"])
    )
    nodes = {name: _definition(script, name, _import_line(script, fix["to"])) for name in names}
    ordered = sorted(nodes.values(), key=first_line)
    lines = _needs(script, host, ordered, names)
    for node in ordered:
        numbers = range(first_line(node), last_line(node) + 1)
        lines += [""] * 2 * bool(lines) + [script.source.line(number) for number in numbers]
    summary = f"define {', '.join(names)} in place of the import of the script"
    return [
        _rewrite(host, found[0].node, lines, summary),
        *(
            _rewrite(script, node, [f"from {fix['to']} import {name}"], f"import {name} from there")
            for name, node in nodes.items()
        ),
    ]


def rewrite(module: Module, fix: Json, style: Style) -> list[Change]:
    return [module.source.replace_lines(fix["line"], fix["end"] + 1, fix["lines"])]
