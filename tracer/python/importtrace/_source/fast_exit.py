"""The `fast_exit` request: add to a patch the lines that spare a program its garbage collections.

The collector stays on, so a program that runs for days still frees its cycles. The lines are under
an `if` that holds only in the program itself, and not for those who import the module.

A package gets them as a module of its own, which it imports first: `__main__.py` would be too
late for what `__init__.py` loads, and an installed script never runs it.
"""

import ast
import os
import sys

from .import_text import Member, Statement, in_isort_order, write_block
from .launches import KEEPS_ARGUMENTS, Finder, Launches
from .layout import module_file
from .module_getattr import notice_in
from .patch import file_reply, files_reply, new_file_reply
from .project import Project
from .source_file import Json, Refusal, Source, SourceFile, first_line, last_line
from .statements import imports_in
from .style import Style
from .type_checking import insert_after, paragraph

MODULE = "_fast_exit"
THRESHOLD, FREEZE = "gc.set_threshold(100_000)", "atexit.register(gc.freeze)"
# Unlike sys.argv[0], it holds for a program that has emptied the list, or put a Path there.
SCRIPT = "str(*sys.argv[:1])"


def _is_standard_import(node: ast.stmt) -> bool:
    if isinstance(node, ast.ImportFrom):
        names = ["" if node.level else node.module or ""]
    else:
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [""]
    return all(name.partition(".")[0] in sys.stdlib_module_names for name in names)


def _head(source: Source) -> list[ast.stmt]:
    """The docstring and the imports of the standard library that follow it. They cost little."""
    body = source.tree.body
    count = int(ast.get_docstring(source.tree) is not None)
    while count < len(body) and _is_standard_import(body[count]):
        count += 1
    while count and not source.ends_line(body[count - 1]):
        count -= 1
    return body[:count]


def _imports(head: list[ast.stmt], name: str) -> bool:
    aliases = (alias for node in head if isinstance(node, ast.Import) for alias in node.names)
    return any(alias.name == name and not alias.asname for alias in aliases)


def _check_names(source: Source, names: set[str]) -> None:
    """The lines bind these in the module, so they must mean nothing else there."""
    for node in ast.walk(source.tree):
        if isinstance(node, ast.Import):
            bound = [alias.asname for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            bound = [alias.asname or alias.name for alias in node.names]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound = [node.id]
        else:
            bound = [node.name] if isinstance(node, ast.FunctionDef | ast.ClassDef) else []
        for name in names.intersection(bound):
            raise Refusal(f"the file has a name of its own called {name}")


def _with_sys(source: Source) -> Source:
    """Where isort would put it."""
    head = _head(source)
    if _imports(head, "sys"):
        return source
    earlier = [
        node
        for node in head
        if isinstance(node, ast.Expr)
        or (isinstance(node, ast.ImportFrom) and node.module == "__future__")
        or (isinstance(node, ast.Import) and node.names[0].name < "sys")
    ]
    if earlier and isinstance(earlier[-1], ast.Import):
        return source.changed([source.insert_lines(last_line(earlier[-1]) + 1, ["import sys"])])
    if earlier and earlier[-1] is head[-1]:
        return insert_after(source, earlier[-1], ["import sys"])
    following = source.tree.body[source.tree.body.index(earlier[-1]) + 1 if earlier else 0]
    lines = ["import sys"] if following in head else ["import sys", ""]
    return source.changed([source.insert_lines(first_line(following), lines)])


class Writer:
    def __init__(self, launches: Launches, sees_exit: bool, style: Style) -> None:
        self._launches, self._style = launches, style
        self._imports = ["atexit", "gc"] if sees_exit else ["gc"]
        self._settings = [THRESHOLD, FREEZE] if sees_exit else [THRESHOLD]
        self._purpose = (
            "Start and exit sooner: collect garbage less often, and not at exit."
            if sees_exit
            else "Start sooner: collect garbage less often."
        )
        is_old = style.project.oldest_python < 10 or not KEEPS_ARGUMENTS
        quoted = style.literal("orig_argv")
        self._words = f"getattr(sys, {quoted}, [])" if is_old else "sys.orig_argv"

    def _import_lines(self, names: list[str]) -> list[str]:
        statements = [Statement("", (Member(name),)) for name in names]
        return write_block(in_isort_order(statements, self._style), "", self._style)

    def _script_test(self) -> list[str]:
        """The start of the call, its items and its end."""
        names = [self._style.literal(f"/{name}") for name in self._launches.scripts]
        one = len(names) == 1
        return [f"{SCRIPT}.endswith({'(' * (not one)}", ", ".join(names), ")" * (2 - one)]

    def _option_test(self, words: str, option: str, value: str) -> list[str]:
        return [
            f"{words} == [",
            f"{self._style.literal(option)}, {self._style.literal(value)}",
            "]",
        ]

    def _wrapped(self, start: str, parts: list[str]) -> list[str]:
        opening, items, closing = parts
        if len(line := start + "".join(parts)) <= self._style.width:
            return [line]
        indent = self._style.indent
        if opening.endswith("(("):
            return [start + opening[:-1], f"{indent}({items})", closing[1:]]
        items = items.replace(", ", f",\n{indent}", 1)
        return f"{start}{opening}\n{indent}{items},\n{closing}".split("\n")

    def module(self, beside: Source) -> str:
        launches, indent = self._launches, self._style.indent
        tests = {"is_script": self._script_test()} if launches.scripts else {}
        for name, option, value in ("module", "-m", launches.module), ("code", "-c", launches.code):
            tests |= {f"is_{name}": self._option_test("option", option, value)} if value else {}
        lines = [*notice_in(beside), f'"""{self._purpose}"""']
        lines += ["", *self._style.future_lines]
        lines += self._import_lines([*self._imports, "sys"])
        lines += [""] * (self._style.lines_after_imports or 1)
        if launches.module or launches.code:
            lines.append("# The two words that Python was given before the program's arguments.")
            lines += ["count = len(sys.argv) + 1", f"option = {self._words}[-count:][:2]"]
        for name, parts in tests.items():
            lines += self._wrapped(f"{name} = ", parts)
        lines += ["", "# A program that only imports this package keeps its own settings."]
        lines += [f"if {' or '.join(tests)}:", *(indent + line for line in self._settings)]
        return "\n".join([*lines, ""])

    def _condition(self) -> list[str]:
        launches, indent = self._launches, self._style.indent
        tests = [self._script_test()] * bool(launches.scripts)
        if launches.code:
            tests.append(self._option_test(f"{self._words}[1:3]", "-c", launches.code))
        tests.append([f"__name__ == {self._style.literal('__main__')}"])
        if len(line := f"if {' or '.join(map(''.join, tests))}:") <= self._style.width:
            return [line]
        lines = (f"{indent}{'or ' * bool(i)}{''.join(test)}" for i, test in enumerate(tests))
        return ["if (", *lines, "):"]

    def inline(self, source: Source) -> Source:
        """For a script, or a module outside any package."""
        if len(_head(source)) == len(source.tree.body):
            raise Refusal("it has no code of its own")
        needs_sys = bool(self._launches.scripts or self._launches.code)
        _check_names(source, {*self._imports, *["sys"] * needs_sys})
        source = _with_sys(source) if needs_sys else source
        head = _head(source)
        body = self._import_lines([name for name in self._imports if not _imports(head, name)])
        body += [*[""] * bool(body), f"# {self._purpose}", *self._settings]
        lines = [*self._condition(), *(line and self._style.indent + line for line in body)]
        return _insert(source, head, lines, self._style)


def _insert(source: Source, head: list[ast.stmt], lines: list[str], style: Style) -> Source:
    if head:
        return insert_after(source, head[-1], lines, style.lines_after_imports)
    # The comments at the top may be a `#!` line, an encoding or a licence.
    top = first_line(source.tree.body[0])
    return source.changed([paragraph(source, top, top, lines)])


def _with_import(source: Source, package: str, style: Style) -> Source:
    """Before all but the docstring and the future imports."""
    head = _head(source)
    head = [n for n in head if isinstance(n, ast.Expr) or getattr(n, "module", "") == "__future__"]
    is_relative = any(getattr(node, "level", 0) for node, _ in imports_in(source.tree))
    statement = f"from {'.' if is_relative else package} import {MODULE}"
    # Where `noqa` would itself be a finding, the alias tells linters that the import is meant.
    noqa = style.comment("", "F401")
    ending = f"  {noqa}" if noqa else f" as {MODULE}"
    return _insert(source, head, [f"{statement}{ending}  # isort: skip"], style)


def _first_to_run(launches: Launches, project: Project) -> tuple[str, str]:
    """The outermost `__init__.py` that imports anything, or else the entry's file; and its package.

    One without imports costs nothing, and a build may read its version by running it alone.
    """
    first = launches.entry, launches.package
    folder, package = os.path.dirname(launches.entry), launches.package
    is_known = KEEPS_ARGUMENTS or not launches.module
    while package and is_known:
        file = f"{folder}/__init__.py"
        is_own = os.path.isfile(file) and project.is_own(file)
        if is_own and any(imports_in(SourceFile(file).source.tree)):
            first = file, package
        folder, package = os.path.dirname(folder), package.rpartition(".")[0]
    return first


def _edit(project: Project, launches: Launches, request: Json) -> Json:
    first, package = _first_to_run(launches, project)
    file = SourceFile(first)
    path, files = project.own_path(file.path), request["files"]
    old: Json = next((item for item in files if item["path"] == path), {})
    text = old.get("source", "").encode("utf-8", "surrogateescape").decode(file.encoding)
    source = Source(text) if text else file.source
    style = Style(project, file.path, source)
    stem, added = f"{os.path.dirname(os.path.realpath(file.path))}/{MODULE}", []
    is_main = launches.main and os.path.samefile(file.path, launches.main)
    try:
        if "gc.freeze" in source.text or THRESHOLD in source.text:
            raise Refusal("it sets up the garbage collector already")
        if is_main or not package:
            source = Writer(launches, request["sees_exit"], style).inline(source)
        elif module_file(stem):
            raise Refusal(f"its package has a module {MODULE} already")
        else:
            new = f"{stem}.py"
            writer = Writer(launches, request["sees_exit"], style.for_new_file(new))
            added = [new_file_reply(new, project.own_path(new), writer.module(source))]
            source = _with_import(source, package, style)
    except Refusal as refusal:
        raise Refusal(f"{path} is where the program starts, and {refusal}") from None
    edited = {**old, **file_reply(file, path, file.encode(source))}
    files = [*(item for item in files if item is not old), edited, *added]
    return {"path": path, "commands": launches.commands(project), **files_reply(files)}


def answer(request: Json) -> Json:
    project = Project(request["root"])
    try:
        finder = Finder(project, request["loaded"])
        launches = finder.find(request["argv"], request["cwd"], request["command"])
        return _edit(project, launches, request)
    except Refusal as refusal:
        return {"reason": str(refusal)}
