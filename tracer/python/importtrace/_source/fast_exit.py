"""The `fast_exit` request: add to a patch the lines that spare a program its garbage collections.

The collector stays on, so a program that runs for days still frees its cycles. The lines are under
an `if` that holds only in the program itself, and not for those who import the module.
"""

import ast
import os
import sys

from .patch import file_reply, files_reply
from .project import Project
from .source_file import Json, Refusal, Source, SourceFile, first_line, last_line
from .style import Style

SETTINGS = """
# Start and exit sooner: collect garbage less often, and not at exit.
gc.set_threshold(100_000)
atexit.register(gc.freeze)"""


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
    following = source.tree.body[source.tree.body.index(earlier[-1]) + 1 if earlier else 0]
    lines = ["import sys"] if following in head else ["import sys", ""]
    return source.changed([source.insert_lines(first_line(following), lines)])


def edited(source: Source, launcher: str, style: Style) -> Source:
    """`launcher` is the installed script that imports the module, or "" if it runs as __main__."""
    if "gc.freeze" in source.text:
        raise Refusal("it calls gc.freeze already")
    if len(_head(source)) == len(source.tree.body):
        raise Refusal("it has no code of its own")
    _check_names(source, {"atexit", "gc", "sys"} if launcher else {"atexit", "gc"})
    source = _with_sys(source) if launcher else source
    head = _head(source)
    quote = style.quote
    if launcher and not {quote, "\\"} & set(launcher) and launcher.isprintable():
        condition = f"sys.argv[0].endswith({quote}/{launcher}{quote})"
    elif launcher:
        condition = f"sys.argv[0].endswith({f'/{launcher}'!a})"
    else:
        condition = f"__name__ == {quote}__main__{quote}"
    imports = [f"import {name}" for name in ("atexit", "gc") if not _imports(head, name)]
    body = "\n".join([*imports, SETTINGS]).strip().splitlines()
    lines = [f"if {condition}:", *(line and style.indent + line for line in body)]
    following = source.tree.body[len(head)]
    is_definition = isinstance(following, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    lines += [""] * (1 + is_definition)
    if not head:
        # The comments at the top may be a `#!` line, an encoding or a licence.
        return source.changed([source.insert_lines(first_line(following), lines)])
    start = end = last_line(head[-1]) + 1
    while source.is_blank(end):
        end += 1
    return source.changed([source.replace_lines(start, end, ["", *lines])])


def _edit_entry(project: Project, entry: Json, files: list[Json]) -> Json:
    path, file = project.own_path(entry["file"]), SourceFile(entry["file"])
    texts = (item["source"] for item in files if item["path"] == path)
    text = next(texts, "").encode("utf-8", "surrogateescape").decode(file.encoding)
    source = Source(text) if text else file.source
    try:
        source = edited(source, entry["launcher"], Style(project, file.path, source))
    except Refusal as refusal:
        return {"reason": f"{path} is where the program starts, and {refusal}"}
    old = next((item for item in files if item["path"] == path), {})
    new = {**old, **file_reply(file, path, file.encode(source))}
    return {"path": path, **files_reply([*(item for item in files if item is not old), new])}


def answer(request: Json) -> Json:
    """It edits the first of `entries` that is a file of the project."""
    project = Project(request["root"])
    for entry in request["entries"]:
        try:
            if os.path.isfile(entry["file"]):
                return _edit_entry(project, entry, request["files"])
        except Refusal:
            continue
    return {"reason": "the program does not start in a file of yours that can be edited"}
