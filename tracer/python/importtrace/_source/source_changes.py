"""The doctor's fixes. Each is made whole, or not at all."""

import ast

from . import relocation, reorder, respell
from .deferral import Deferral
from .edit import by_file
from .module import Module
from .module_getattr import Home
from .patch import file_reply, files_reply
from .plan import Planner
from .project import Project
from .readers import Readers
from .source_file import Change, Json, Refusal, Source
from .statements import Binding
from .style import Style

ACTIONS = {
    "module": respell.change_module,
    "misspelt": respell.correct_spelling,
    "replace": respell.replace_statement,
    "absolute": respell.make_absolute,
    "attribute": respell.take_attribute,
    "lazy": respell.make_lazy,
    "below": reorder.move_below,
    "later": reorder.move_later,
    "first": reorder.import_first,
    "guard": reorder.guard_main,
    "rewrite": relocation.rewrite,
}
SUMMARIES = {
    "rewrite": "{summary}",
    "module": "import from {to} on line {line}",
    "misspelt": "import {to} on line {line}, as the rest of the file spells it",
    "replace": "write `{to}` on line {line}",
    "absolute": "make the relative imports absolute",
    "attribute": "import from {to} on line {line}",
    "lazy": "make line {line} lazy",
    "below": "move the import on line {line} below {name}, to after line {after}",
    "later": "move the import of {module} on line {line} down to its first use",
    "first": "import {to} before anything else",
    "guard": 'put the code from line {line} on under `if __name__ == "__main__":`',
}
DESTINATIONS = {"type_checking": "under `if TYPE_CHECKING:`", "getattr": "behind a __getattr__"}
DESTINATIONS |= dict.fromkeys(["optional", "object"], "to its first use")


def _refused(reason: object) -> Json:
    return {"edited": False, "reason": str(reason)}


def _check_waits(module: Module, binding: Binding) -> None:
    """An import in a function that the body calls would close the cycle all the same."""
    called = module.called_at_import(certainly=False)
    for use in module.uses(binding):
        if use.context.evaluated and use.context.scope.node in called:
            where = f"{use.context.scope.name}(), which the module calls as it loads"
            raise Refusal(f"{binding.name} is used on line {use.node.lineno}, in {where}")


def _summary(deferral: Deferral, bindings: list[Binding]) -> Json:
    accounts = [deferral.account(binding) for binding in bindings]
    if reasons := [account["reason"] for account in accounts if account["kind"] == "left"]:
        return _refused(reasons[0])
    functions = {f"{item['name']}()": 1 for account in accounts for item in account["functions"]}
    places = [f"into {', '.join(functions)}"] * bool(functions)
    places += {DESTINATIONS[a["kind"]]: 1 for a in accounts if a["kind"] in DESTINATIONS}
    summary = f"move `{ast.unparse(bindings[0].node)}` {' and '.join(places)}"
    return {"edited": True, "kind": accounts[0]["kind"], "summary": summary}


def _defer(planner: Planner, fixes: dict[int, Json], replies: dict[int, Json]) -> Source | None:
    # Not PEP 810: the patch must work on the Python that failed.
    deferral = Deferral(planner, style="move")
    found: dict[int, list[Binding]] = {}
    for index, fix in fixes.items():
        try:
            found[index] = deferral.add(fix)
            for binding in found[index]:
                if binding in deferral.plans:
                    _check_waits(planner.module, binding)
        except Refusal as refusal:
            replies[index] = _refused(refusal)
    source = deferral.result()
    for index in found.keys() - replies.keys():
        replies[index] = _summary(deferral, found[index])
    whole = {index: fix for index, fix in fixes.items() if replies[index]["edited"]}
    if len(whole) == len(fixes):
        return source
    for index in whole:
        del replies[index]
    return _defer(planner, whole, replies)


def _respell(planner: Planner, fixes: dict[int, Json], replies: dict[int, Json]) -> Source:
    module, source = planner.module, planner.module.source
    style = Style(planner.project, module.file.path, source)
    changes: set[Change] = set()
    for index, fix in fixes.items():
        try:
            more = ACTIONS[fix["action"]](module, fix, style)
            edited = source.changed(changes.union(more))
            module.file.encode(edited)
            # The keyword may be newer than this parser.
            if fix["action"] != "lazy":
                _ = edited.tree
            changes.update(more)
            summary = SUMMARIES[fix["action"]].format_map(fix)
            replies[index] = {"edited": True, "kind": fix["action"], "summary": summary}
        except Refusal as refusal:
            replies[index] = _refused(refusal)
    return source.changed(changes)


def _change_file(
    project: Project, readers: Readers, fixes: dict[int, Json], replies: dict[int, Json]
) -> list[Json]:
    file = next(iter(fixes.values()))["file"]
    path = project.own_path(file)
    # As a script, since a cycle through its `__main__` block would run it a second time.
    module = Module(file, script=True, lazy_annotations=project.oldest_python >= 14)
    planner = Planner(module, "", project, readers)
    # A cure is one file's edit, so a helper goes into that file.
    planner.home = Home("")
    deferred = {index: fix for index, fix in fixes.items() if fix["action"] == "defer"}
    others = {index: fix for index, fix in fixes.items() if index not in deferred}
    source = _respell(planner, others, replies)
    if source is module.source:
        source = _defer(planner, deferred, replies) or source
    elif deferred:
        reason = "another fix changes this file: apply it, and trace again"
        replies.update(dict.fromkeys(deferred, _refused(reason)))
    if source.text == module.source.text:
        return []
    return [{**file_reply(module.file, path, module.file.encode(source)), "module": planner.name}]


def make_all(project: Project, readers: Readers, wanted: list[Json]) -> Json:
    replies: dict[int, Json] = {}
    files = []
    for fixes in by_file(wanted):
        try:
            files += _change_file(project, readers, fixes, replies)
        except Refusal as refusal:
            replies.update(dict.fromkeys(fixes, _refused(refusal)))
    return {"fixes": [replies[index] for index in sorted(replies)], **files_reply(files)}
