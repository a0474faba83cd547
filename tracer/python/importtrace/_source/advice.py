"""The `advice` request: the edits for each of the doctor's findings, and one patch for them all."""

import ast
import os
from functools import cache

from . import relocation, source_changes
from .cycle import Search
from .layout import import_root
from .project import Project
from .readers import Readers
from .replacements import replacements
from .source_file import Json, Refusal, Source, SourceFile
from .statements import find_statement


@cache
def _readers(root: str) -> Readers:
    return Readers(Project(root))


def _whole(root: str, fixes: list[Json]) -> Json:
    reply = source_changes.make_all(Project(root), _readers(root), fixes)
    if reasons := [fix["reason"] for fix in reply["fixes"] if not fix["edited"]]:
        raise Refusal(reasons[0])
    return reply


def _root_of(finding: Json) -> str:
    """The program's working directory, unless the files are elsewhere or it is the whole disk."""
    root: str = os.path.realpath(finding["root"])
    files = [os.path.realpath(fix["file"]) for fix in finding["fixes"]]
    if root != "/" and all(file.startswith(root + "/") for file in files):
        return root
    return os.path.commonpath([import_root(file) for file in files])


def _statements(fixes: list[Json], files: list[Json]) -> list[Json]:
    """The whole change, or nothing."""
    found = []
    for file in files:
        old = SourceFile(file["file"])
        if fixes[0]["action"] == "lazy":
            # The keyword may be newer than this parser.
            node = find_statement(old.source.tree, fixes[0])[0][0].node
            edits = [{"line": node.lineno, "text": f"lazy {ast.unparse(node)}", "respells": True}]
        else:
            text = file["source"].encode("utf-8", "surrogateescape").decode(old.encoding)
            edits = replacements(old.source, Source(text))
        if not edits:
            return []
        found += [{"file": file["file"], **edit} for edit in edits]
    return found


def _advise(finding: Json, on_trial: bool = False) -> tuple[list[Json], Json]:
    """Edits `on_trial` stay inside the finding's root, and come with the files' new text."""
    root, fixes = finding["root"] if on_trial else _root_of(finding), finding["fixes"]
    try:
        if fixes[0]["action"] == "cycle":
            fixes = Search(Project(root), fixes[0], lambda some: _whole(root, some)).fixes()
        elif fixes[0]["action"] == "relocate":
            fixes = relocation.fixes(Project(root), fixes[0])
        reply = _whole(root, fixes)
    except Refusal as refusal:
        return [], {"reason": str(refusal)}
    pairs = list(zip(fixes, reply["fixes"], strict=True))
    steps = [
        f"in {os.path.relpath(os.path.realpath(fix['file']), root)}, {made['summary']}"
        for fix, made in pairs
    ]
    statements = _statements(fixes, reply["files"])
    summary = "; ".join(steps)
    return fixes, {
        "summary": f"I{summary[1:]}.",
        "statements": statements,
        "only_respells": all(statement["respells"] for statement in statements),
        "diff": reply["diff"],
        "files": reply["files"] if on_trial else [],
    }


def answer(request: Json) -> Json:
    if "trial" in request:
        return _advise(request["trial"], on_trial=True)[1]
    replies, chosen, diff = [], list[Json](), ""
    for finding in request["findings"]:
        fixes, reply = _advise(finding)
        replies.append(reply)
        if fixes and finding["for_patch"] and request.get("patch_root"):
            more = [*chosen, *(fix for fix in fixes if fix not in chosen)]
            try:
                diff, chosen = _whole(request["patch_root"], more)["diff"], more
            except Refusal as refusal:
                reply["left_out"] = str(refusal)
    return {"findings": replies, "diff": diff}
