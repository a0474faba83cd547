"""The `uses` request: when are the names of an import statement used?"""

import ast
import os
import re

from .effects import LINE_EDITORS, effects_of
from .layout import real_path
from .module import Module
from .movable import built_object
from .project import Project
from .scopes import Function
from .source_file import Json, Refusal
from .statements import Binding, find_statement

WORST_FIRST = ["module", "star", "guarded", "dynamic", "unused", "annotation", "exported"]
WORST_FIRST += ["function", "typing", "local"]
GUARDS = {"If": "if", "With": "with", "For": "loop", "While": "loop", "ClassDef": "class"}
GUARDS |= {"Match": "if", "Try": "try", "TryStar": "try"}
PHRASES = {
    "base class": "as a base class",
    "decorator": "as a decorator",
    "default": "as a default",
    "call": "in a module-level call",
    "expression": "in a module-level expression",
    "class body": "in a class body",
    "comprehension": "in a module-level comprehension",
    "called function": "in a function that the module calls as it loads",
}


def _verdict(use: str, reason: str, kind: str = "", line: int = 0) -> Json:
    verdict = {"use": use, "reason": reason, "kind": kind, "line": line}
    return {key: value for key, value in verdict.items() if value}


def need_at_import(
    module: Module, binding: Binding, called: set[ast.AST], objects_wait: bool = False
) -> Json | None:
    """The first use that the module's body cannot do without."""
    for use in module.uses(binding):
        if module.runs_at_import(use) and objects_wait and built_object(module, binding, use):
            continue
        line, start = use.node.lineno, f"{binding.name} is used on line {use.node.lineno}"
        if module.runs_at_import(use) and not module.is_quotable(use):
            annotation = use.context.annotation
            if annotation and isinstance(annotation.owner, Function | ast.AnnAssign):
                reason = f"{start}, in an annotation that {module.reader(use)} may read"
                return _verdict("module", reason, "annotation", line)
            kind = use.context.kind or "expression"
        elif use.context.scope.node in called and module.is_certain(use):
            kind = "called function"
        else:
            continue
        return _verdict("module", f"{start}, {PHRASES[kind]}", kind, line)
    return None


def guard(binding: Binding, around: tuple[ast.AST, ...]) -> Json | None:
    """What is particular about the statement, whatever its names are used for."""
    if any(isinstance(node, Function) for node in around):
        return _verdict("local", "the import is already inside a function")
    if binding.name == "*":
        return _verdict("star", "`import *` binds names that the source does not show")
    kinds = [GUARDS[type(node).__name__] for node in around if type(node).__name__ in GUARDS]
    if not kinds:
        return None
    kind = "try" if "try" in kinds else kinds[-1]
    where = f"a {kind}" if kind in ("loop", "class") else f"`{kind}`"
    return _verdict("guarded", f"the import is inside {where}", kind)


def _only_loads_submodule(module: Module, binding: Binding) -> bool:
    """`from . import events as events` quiets a linter, and exports nothing that was not there."""
    beside = os.path.join(os.path.dirname(module.file.path), f"{binding.name}.py")
    is_listed = binding.name in (module.all_names or ())
    return module.is_package and binding.origin == "." and os.path.exists(beside) and not is_listed


def _classify(
    module: Module, binding: Binding, around: tuple[ast.AST, ...], called: set[ast.AST]
) -> Json:
    guarded, name = guard(binding, around), binding.name
    if guarded and guarded["use"] != "guarded":
        return guarded
    if binding.origin == "__future__":
        return _verdict("module", "it tells the compiler how to read the module", "expression")
    if verdict := need_at_import(module, binding, called) or guarded:
        return verdict
    if reason := module.why_dynamic(binding):
        return _verdict("dynamic", reason)
    uses = module.uses(binding)
    for use in filter(module.reader, uses):
        place = f"{name} is used on line {use.node.lineno}"
        reason = f"{place}, in an annotation that {module.reader(use)} may read"
        return {**_verdict("dynamic", reason, line=use.node.lineno), "may_harm": True}
    for use in filter(module.runs_at_import, uses):
        reason = f"{name} is used on line {use.node.lineno}, in an annotation that could be quoted"
        return _verdict("annotation", reason, line=use.node.lineno)
    if module.is_exported(binding) and (uses or not _only_loads_submodule(module, binding)):
        return _verdict("exported", f"{name} is re-exported")
    if not uses:
        return _verdict("unused", f"this module never uses {name}")
    for use in uses:
        if use.context.evaluated:
            reason = f"{name} is not used as the module loads, but first on line {use.node.lineno}"
            return _verdict("function", reason, line=use.node.lineno)
    reason = f"{name} is used only in annotations that are not evaluated"
    return _verdict("typing", reason, line=uses[0].node.lineno)


def _statement(project: Project, module: Module, wanted: Json, called: set[ast.AST]) -> Json:
    try:
        bindings, around = find_statement(module.tree, wanted)
    except Refusal as refusal:
        return {"use": "unknown", "reason": str(refusal)}
    names = [{"name": one.name, **_classify(module, one, around, called)} for one in bindings]
    worst = min(names, key=lambda item: (WORST_FIRST.index(item["use"]), item.get("line", 0)))
    if worst["use"] in ("module", "local"):
        return worst
    place = wanted["file"], wanted["line"], wanted.get("through", [])
    reason = project.why_surrounded(*place, can_fail=False)
    if bindings[0].module in LINE_EDITORS:
        reason = f"{bindings[0].module} gives line editing to every input()"
    if reason:
        return {"name": worst["name"], **_verdict("guarded", reason), "may_harm": True}
    caught = project.why_surrounded(*place)
    return {**worst, "caught": caught} if caught else worst


def check_unchanged(path: str, request: Json) -> None:
    if os.path.getmtime(path) > (request.get("traced_at") or float("inf")):
        raise Refusal("the source has changed since the trace")


def answer(request: Json) -> Json:
    version = [int(number) for number in re.findall(r"\d+", request.get("python") or "")]
    scripts = set(map(real_path, request.get("scripts", [])))
    project = Project(request.get("root", "."))
    by_file: dict[str, list[int]] = {}
    for index, wanted in enumerate(request["statements"]):
        by_file.setdefault(wanted["file"], []).append(index)
    results: dict[int, Json] = {}
    for path, indexes in by_file.items():
        try:
            module = Module(path, real_path(path) in scripts, version >= [3, 14])
            check_unchanged(path, request)
            called = module.called_at_import(certainly=True)
            for index in indexes:
                results[index] = _statement(project, module, request["statements"][index], called)
        except Refusal as refusal:
            unknown = {"use": "unknown", "reason": str(refusal)}
            results.update(dict.fromkeys(indexes, unknown))
    bodies = [[one._asdict() for one in effects_of(path)] for path in request.get("bodies", [])]
    return {"statements": [results[index] for index in sorted(results)], "bodies": bodies}
