"""Writes the table, the helper and the module `__getattr__` that import a global on first use."""

import ast
import os
import re
import textwrap

from .import_text import Member, Statement
from .module import HELPER, TABLE, Module, assignment_to
from .placement import Placer
from .scopes import is_type_checking, last_name
from .source_file import Refusal, Source, last_line
from .style import Style
from .type_checking import add_import, end_of_imports, find_guard, insert_after

# A global's name, its module, and its name there or "" for the module itself.
Entries = dict[str, tuple[str, str]]

BUILTINS = "globals", "getattr", "hasattr", "sorted", "list", "str", "object"

HELPER_TEXT = f'''\
def {HELPER}(name: str) -> object:
    """Bind a global on first use, unless it has been set already."""
    if name not in globals():
        from importlib import import_module

        source, attribute = {TABLE}[name]
        module = import_module(source, __package__)
        if attribute and not hasattr(module, attribute):
            import_module(f"{{module.__name__}}.{{attribute}}")
        globals()[name] = getattr(module, attribute) if attribute else module
    return globals()[name]'''
# Type checkers must not see __getattr__, or they would accept any name.
GETATTR_TEXT = """\
if not {guard}:

    def __getattr__(name: str) -> object:
{dispatch}
        message = f"module {{__name__!r}} has no attribute {{name!r}}"
        raise AttributeError(message)"""


def _own_getattr(tree: ast.Module) -> ast.FunctionDef | None:
    """At the top, or in a branch that type checkers skip."""
    body = list(tree.body)
    for node in tree.body:
        if isinstance(node, ast.If) and is_type_checking(node):
            body += node.orelse
        elif isinstance(node, ast.If) and isinstance(node.test, ast.UnaryOp):
            body += node.body if last_name(node.test.operand) == "TYPE_CHECKING" else []
    found = (node for node in body if isinstance(node, ast.FunctionDef))
    return next((node for node in found if node.name == "__getattr__"), None)


def _table(tree: ast.Module) -> ast.Dict | None:
    """The one that an earlier run wrote."""
    ours = any(getattr(node, "name", "") == HELPER for node in tree.body)
    found = assignment_to(TABLE, tree.body)
    if not ours or not found or not isinstance(found.value, ast.Dict) or not found.value.values:
        return None
    values = found.value.values
    fits = isinstance(values[0], ast.Tuple) and last_line(values[-1]) < last_line(found)
    return found.value if fits else None


def check_room(module: Module) -> None:
    """Refuses a module in which the new code would not work."""
    if _table(module.tree):
        return
    bound = module.names.top.bound
    for name in TABLE, HELPER:
        if name in bound:
            raise Refusal(f"it needs a module __getattr__, for which the name {name} is taken")
    if "__dir__" in bound and module.all_names is None:
        raise Refusal("the module has a __dir__ but no __all__, so `import *` would lose the name")
    if "__getattr__" not in bound:
        return
    own = _own_getattr(module.tree)
    if (
        not own
        or len(bound["__getattr__"]) > 1
        or not own.args.args
        or not module.source.starts_line(own.body[0])
    ):
        raise Refusal(f"the __getattr__ on line {bound['__getattr__'][0]} cannot be extended")


def _hidden_builtins(module: Module) -> list[str]:
    """A submodule is a global of its package too, once it is loaded: flask has a `globals`."""
    folder = os.path.dirname(os.path.abspath(module.file.path))
    beside = {name.partition(".")[0] for name in os.listdir(folder)} if module.is_package else ()
    return [name for name in BUILTINS if name in module.names.top.bound or name in beside]


def _styled(text: str, style: Style, indent: str = "") -> list[str]:
    lines = []
    for line in text.split("\n"):
        code = line.lstrip()
        depth = (len(line) - len(code)) // 4
        code = code if code.startswith('"""') else code.replace('"', style.quote)
        if code.startswith("from importlib"):
            code = f"{code}  {style.comment('', 'PLC0415')}".rstrip()
        lines.append(indent + style.indent * depth + code if code else "")
    return lines


def _rows(entries: Entries, style: Style) -> list[str]:
    rows = []
    for name, (source, attribute) in entries.items():
        row = f'    "{name}": ("{source}", "{attribute}"),'
        if len(row) > style.width:
            row = f'    "{name}": (\n        "{source}",\n        "{attribute}",\n    ),'
        rows += _styled(row, style)
    return rows


def _dispatch(module: Module, name: str, comment: str = "") -> str:
    """The start of `__getattr__`. Without `__all__`, `import *` would take only what is bound."""
    lines = [f"if {name} in {TABLE}:", f"    return {HELPER}({name}){comment}"]
    if module.all_names is None:
        lines.append(f'if {name} == "__all__":  # for `import *`')
        lines.append(f'    return [key for key in __dir__() if key[0] != "_"]{comment}')
    return "\n".join(lines)


def _dispatch_in(module: Module, own: ast.FunctionDef, tree: ast.Module) -> str:
    is_checked = own in tree.body and own.returns is not None
    is_narrow = own.returns and last_name(own.returns) not in ("Any", "object")
    comment = "  # type: ignore[return-value]" if is_checked and is_narrow else ""
    return _dispatch(module, own.args.args[0].arg, comment)


def add_entries(source: Source, module: Module, entries: Entries, style: Style) -> Source:
    if table := _table(source.tree):
        known = {key.value for key in table.keys if isinstance(key, ast.Constant)}
        rows = _rows({name: entries[name] for name in entries if name not in known}, style)
        return source.changed([source.insert_lines(last_line(table), rows)])

    parts = [HELPER_TEXT]
    if own := _own_getattr(source.tree):
        first = Placer(source, own).top()
        text = _dispatch_in(module, own, source.tree)
        lines = _styled(text, style, source.indent(first.before.lineno))
        top = source.top_line(first.before, own.body[0] if first.before != own.body[0] else None)
        source = source.changed([source.insert_lines(top, lines)])
    else:
        guard = find_guard(source)
        assert guard
        dispatch = textwrap.indent(_dispatch(module, "name"), 8 * " ")
        parts.append(GETATTR_TEXT.format(guard=guard[0], dispatch=dispatch))
    if "__dir__" not in module.names.top.bound:
        old = 0 < style.project.oldest_python < 9 and not module.lazy_annotations
        names = '"list[str]"' if old else "list[str]"
        parts.append(f"def __dir__() -> {names}:\n    return sorted({{*globals(), *{TABLE}}})")
    heading = ["# Imported on first use, to keep start-up fast.", f"{TABLE} = {{"]
    lines = [*heading, *_rows(entries, style), "}", "", ""]
    text = "\n\n\n".join(parts)
    if hidden := _hidden_builtins(module):
        text = re.sub(rf"\b({'|'.join(hidden)})\b", r"builtins.\1", text)
        if "builtins" not in module.names.top.bound:
            source = add_import(source, Statement("", (Member("builtins"),)), style)
    lines += _styled(text, style)
    return insert_after(source, end_of_imports(source), lines, below=2)
