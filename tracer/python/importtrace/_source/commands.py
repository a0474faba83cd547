"""The `commands` request: which files declare a command of click, typer or argparse?"""

import ast
import re

from .scopes import last_name
from .source_file import Json, Refusal, SourceFile, read_bytes
from .walk import nodes_in

ADDS_SUBCOMMAND = {"add_command", "add_typer", "add_parser", "add_subparsers", "group", "Group"}
DECLARES = {"command", "group", "Command", "Group", "Typer"}
WRAPPER = re.compile(r"(^|_)(command|group)(_|$)")
ARGPARSE = {"add_argument", "add_parser", "add_subparsers"}
# Most files mention none of these, and need not be parsed.
MENTION = re.compile(rb"click|[Tt]yper|\.command\b|add_(argument|parser|subparsers)")
KINDS = ast.Call, ast.FunctionDef, ast.AsyncFunctionDef


def _read(path: str) -> Json:
    try:
        data = read_bytes(path)
        nodes = nodes_in(SourceFile(path).source.tree, *KINDS) if MENTION.search(data) else []
    except Refusal:
        return {}
    calls = [node.func for node in nodes if isinstance(node, ast.Call)]
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    marks = [getattr(item, "func", item) for node in functions for item in node.decorator_list]
    # As a plain call, `group` is more often that of a regular expression's match.
    names = {*map(last_name, calls)} - {"group", "command"} | {*map(last_name, marks)}
    # A project often wraps the decorator, as in `@our_command()`.
    is_wrapped = b"click" in data and any(WRAPPER.search(last_name(mark)) for mark in marks)
    if names & DECLARES or is_wrapped:
        framework = "typer" if re.search(rb"\b[Tt]yper\b", data) else "click"
    else:
        framework = "argparse" if names & ARGPARSE else ""
    return {"framework": framework, "has_subcommands": bool(names & (ADDS_SUBCOMMAND | {"Typer"}))}


def answer(request: Json) -> Json:
    return {"files": list(map(_read, request["files"]))}
