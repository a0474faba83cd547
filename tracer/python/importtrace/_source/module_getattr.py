"""Writes the module `__getattr__` that imports a global on first use, and the helper behind it.

The helper is written once in a project, as a module of its own.
"""

import ast
import os
import re
from itertools import groupby, takewhile
from typing import NamedTuple

from .import_text import Member, Statement, write_block
from .layout import module_file, package_of
from .linter import Linter
from .module import BIND, HELPER, Module
from .project import Project
from .scopes import is_type_checking
from .source_file import Refusal, Source, last_line, read_bytes
from .style import Style
from .type_checking import add_guarded, add_import, end_of_imports, insert_after, with_guard


class Entry(NamedTuple):
    """One name that `__getattr__` supplies."""

    target: str  # "module", "module:attribute", or the call of an accessor
    why: str  # who needs it, such as "read by tests/test_cart.py"
    is_listed: bool = True  # whether dir() shows it


Entries = dict[str, Entry]

LOADER = "_load_target"
HEADING = '"""Imports a module\'s globals on first use, to keep start-up fast."""'
CALLABLE = Statement("collections.abc", (Member("Callable"),))
# No line is over 79 columns, and a formatter with a wider limit would join none.
HELPER_TEXT = f'''\
def {HELPER}(
    scope: dict[str, object],
    /,
    *,
    in_dir: bool = True,
    **names: object,
) -> "Callable[[str], object]":
    """Make a `__getattr__` (PEP 562) that supplies the names."""
    own_getattr, own_dir = scope.get("__getattr__"), scope.get("__dir__")

    def get(name: str) -> object:
        # A global that is set already, as by a test, stays.
        if name in names and name not in scope:
            scope[name] = {LOADER}(names[name], str(scope["__package__"]))
        if name in names:
            return scope[name]
        if name == "__all__":  # for `import *`
            keys = {{**scope, **names}}
            return [key for key in keys if not key.startswith("_")]
        if callable(own_getattr):
            return own_getattr(name)
        message = f"module {{scope['__name__']!r}} has no attribute {{name!r}}"
        raise AttributeError(message)

    if in_dir:
        listed = own_dir if callable(own_dir) else scope.keys
        scope["__dir__"] = lambda: {{*listed(), *names}}
    return get


def {LOADER}(target: object, package: str) -> object:
    """Load a "module" or a "module:attribute", or call a function."""
    from importlib import import_module

    if callable(target):
        return target()
    source, _, attribute = str(target).partition(":")
    module = import_module(source, package)
    if attribute and not hasattr(module, attribute):
        return import_module(f"{{module.__name__}}.{{attribute}}")
    return getattr(module, attribute) if attribute else module'''
BUILTINS = {"globals", "getattr", "hasattr", "callable", "dict", "str", "bool", "object"}
PACKAGED = re.compile(rb"(?m)^\[(build-system|project|tool\.poetry|metadata)\]|setup\(")


class Home(NamedTuple):
    """Where the helper is, for one module."""

    path: str  # "" if in the module itself
    origin: str = ""


def _is_packaged(project: Project) -> bool:
    paths = (f"{project.root}/{name}" for name in ("pyproject.toml", "setup.cfg", "setup.py"))
    return any(PACKAGED.search(read_bytes(path)) for path in paths if os.path.isfile(path))


def _is_shipped(folder: str) -> bool:
    """Whether a package's folder holds modules. One that is only a namespace is shared."""
    return any(name.endswith(".py") for name in os.listdir(folder))


def home_of(module: Module, package: str, project: Project) -> Home:
    """In the top package. A packaged project would not ship a new module beside its own."""
    path = os.path.realpath(module.file.path)
    folder, parts = os.path.dirname(path), package.split(".") if package else []
    is_run_by_path = module.is_script and not path.endswith("/__main__.py")
    if (is_run_by_path and package_of(path)) or (not parts and _is_packaged(project)):
        return Home("")
    level = 1
    while level < len(parts) and folder != project.root and _is_shipped(os.path.dirname(folder)):
        folder, level = os.path.dirname(folder), level + 1
    is_relative = parts and any(binding.origin.startswith(".") for binding in module.bindings)
    is_relative = is_relative and (level == 1 or not Linter(project.root, path).selects("TID252"))
    prefix = (
        "." * level if is_relative else "".join(f"{p}." for p in parts[: len(parts) + 1 - level])
    )
    for name in "_lazy", "_lazy_imports":
        file = f"{folder}/{name}.py"
        is_ours = os.path.isfile(file) and f"def {HELPER}(".encode() in read_bytes(file)
        if is_ours or not (os.path.lexists(file) or os.path.lexists(file[:-3])):
            return Home(file, prefix + name)
    return Home("")


def _hidden_builtins(module: Module) -> set[str]:
    """A submodule is a global of its package too, once it is loaded: flask has a `globals`."""
    folder = os.path.dirname(os.path.abspath(module.file.path))
    beside = {name for name in BUILTINS if module.is_package and module_file(f"{folder}/{name}")}
    return beside | (module.names.top.bound.keys() & BUILTINS)


def check_room(module: Module, home: Home) -> None:
    """Refuses a module in which the new code would not work."""
    bound = module.names.top.bound
    taken = set() if module.has_helper else {HELPER, BIND, LOADER} & bound.keys()
    if not home.path and not module.has_helper:
        taken |= _hidden_builtins(module)
    if taken:
        raise Refusal(f"it needs a module __getattr__, for which the name {min(taken)} is taken")
    for name in {"__getattr__", "__dir__"} & module.names.declared_global.keys():
        raise Refusal(f"a function replaces the module's {name}")


def _styled(text: str, style: Style) -> list[str]:
    swapped = str.maketrans("\"'", "'\"" if style.quote == "'" else "\"'")
    lines = []
    for line in text.split("\n"):
        code = line.lstrip()
        depth = (len(line) - len(code)) // 4
        code = code if code.startswith(('"""', "#")) else code.translate(swapped)
        lines.append(style.indent * depth + code if code else "")
    return lines


def _helper_lines(style: Style, lazy_annotations: bool) -> list[str]:
    text, oldest = HELPER_TEXT, style.project.oldest_python
    if lazy_annotations or oldest >= 14:
        text = re.sub(r'"(Callable.*)"', r"\1", text)
    elif 0 < oldest < 9:
        text = text.replace("dict[str, object]", '"dict[str, object]"')
    if style.linter.setting("skip-magic-trailing-comma"):
        start, *parameters, end = text[: text.index(":\n")].split("\n")
        joined = " ".join(map(str.strip, parameters))[:-1]
        fits = len(start + joined + end) < style.width
        signature = start + joined + end if fits else f"{start}\n    {joined}\n{end}"
        text = signature + text[text.index(":\n") :]
    noqa = f"import import_module  {style.comment('', 'PLC0415')}".rstrip()
    text = text.replace("import import_module", noqa)
    return _styled(re.sub(r"\s+/,", "", text) if 0 < oldest < 8 else text, style)


def notice_in(source: Source) -> list[str]:
    """The comment that heads a file, if it is a legal notice, and a blank line."""
    comments = [*takewhile(lambda line: line.startswith("#"), source.text.splitlines())]
    lines = [line for line in comments if not re.match(r"#!|#.*(coding[:=]|noqa)", line)]
    return [*lines, ""] if re.search(r"(?i)copyright|licen[cs]e", "".join(lines)) else []


def helper_module(style: Style, beside: Source) -> str:
    """It imports nothing as it loads, not even `typing`. It is headed as the file `beside` is."""
    style = style.for_new_file(os.path.join(os.path.dirname(style.path), "_lazy.py"))
    future = style.future_lines
    lines = [*notice_in(beside), HEADING, "", *future]
    lines += [""] * (bool(future) and style.lines_after_imports > 1)
    lines += ["TYPE_CHECKING = False", "if TYPE_CHECKING:"]
    lines += [*write_block([CALLABLE], style.indent, style), "", ""]
    return "\n".join([*lines, *_helper_lines(style, "annotations" in "".join(future)), ""])


def _argument(name: str, target: str) -> str:
    if not target.endswith((")", "]")):
        return f'{name}="{target}",'
    return f"{name}={target[:-2]}," if target.endswith("()") else f"{name}=lambda: {target},"


def _call(module: Module, entries: Entries, result: str) -> list[str]:
    is_hidden = "globals" in _hidden_builtins(module)
    arguments = ['__import__("builtins").globals(),' if is_hidden else "globals(),"]
    # A plugin manager gets every name that dir() shows, which would load them all.
    if not any(entry.is_listed for entry in entries.values()):
        arguments.append("in_dir=False,")
    ordered = sorted(entries, key=lambda name: (entries[name].why, name))
    for why, names in groupby(ordered, key=lambda name: entries[name].why):
        arguments.append(f"# {ascii(why[0].upper() + why[1:])[1:-1]}:")
        arguments += [_argument(name, entries[name].target) for name in names]
    return [f"{result} = {HELPER}(", *(f"    {argument}" for argument in arguments), ")"]


def _place(source: Source, entries: Entries) -> ast.stmt:
    """After the imports, and after whatever the call extends or names."""
    accessors = {
        entry.target.partition("(")[0] for entry in entries.values() if "(" in entry.target
    }
    needed, last = {"__getattr__", "__dir__", HELPER, LOADER, *accessors}, end_of_imports(source)
    for node in source.tree.body:
        is_plain = isinstance(node, ast.FunctionDef | ast.ClassDef)
        inner = [node] if is_plain else ast.walk(node)
        names = {
            getattr(i, "asname", "") or getattr(i, "name", getattr(i, "id", "")) for i in inner
        }
        last = node if names & needed and node.lineno > last.lineno else last
    return last


def add_entries(
    source: Source, module: Module, entries: Entries, home: Home, is_called: bool, style: Style
) -> Source:
    """`is_called` is whether functions call the `__getattr__`, to see what a test has patched."""
    if home.path and not module.has_helper:
        source = add_import(source, Statement(home.origin, (Member(HELPER),)), style)
    elif not module.has_helper and "Callable" not in module.names.top.bound:
        source = add_guarded(source, [CALLABLE], style)
    source, guard = with_guard(source, style)
    place = _place(source, entries)
    is_inline = not home.path and not module.has_helper
    # Type checkers must not see __getattr__, or they would accept any name.
    if is_called:
        lines = [*_call(module, entries, BIND), f"if not {guard}:", f"    __getattr__ = {BIND}"]
    else:
        lines = [f"if not {guard}:", *(f"    {x}" for x in _call(module, entries, "__getattr__"))]
    lines = _styled("\n".join(lines), style)
    is_guard = isinstance(place, ast.If) and is_type_checking(place) and not place.orelse
    if is_guard and not is_called and not is_inline:
        return source.changed([source.insert_lines(last_line(place) + 1, ["else:", *lines[1:]])])
    if is_inline:
        lines = ["", *_helper_lines(style, module.lazy_annotations), "", "", *lines]
    return insert_after(source, place, lines, style.lines_after_imports)
