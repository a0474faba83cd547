"""The `advice` request: the edits for each of the doctor's findings, and one patch for them all."""

import os
from functools import cache

from . import mend
from .cycle import Search
from .layout import import_root
from .project import Project
from .readers import Readers
from .source_file import Json, Refusal


@cache
def _readers(root: str) -> Readers:
    return Readers(Project(root))


def _whole(root: str, fixes: list[Json]) -> Json:
    reply = mend.mend_all(Project(root), _readers(root), fixes)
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


def _advise(finding: Json) -> tuple[list[Json], Json]:
    root, fixes = _root_of(finding), finding["fixes"]
    try:
        if fixes[0]["action"] == "cycle":
            fixes = Search(Project(root), fixes[0], lambda some: _whole(root, some)).fixes()
        reply = _whole(root, fixes)
    except Refusal as refusal:
        return [], {"reason": str(refusal)}
    pairs = list(zip(fixes, reply["fixes"], strict=True))
    steps = [
        f"in {os.path.relpath(os.path.realpath(fix['file']), root)}, {made['summary']}"
        for fix, made in pairs
    ]
    statements = [
        {"file": fix["file"], **statement}
        for fix, made in pairs
        for statement in made.get("statements", [])
    ]
    is_all = all("statements" in made for made in reply["fixes"])
    summary = "; ".join(steps)
    return fixes, {
        "summary": f"I{summary[1:]}.",
        "statements": statements if is_all else [],
        "diff": reply["diff"],
    }


def answer(request: Json) -> Json:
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
