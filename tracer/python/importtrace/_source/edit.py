"""The `edit` request: defer these imports, and give the patch."""

import os

from .deferral import Deferral
from .module import Module
from .patch import file_reply, files_reply
from .plan import Planner
from .project import Project
from .readers import Readers
from .source_file import Json, Refusal
from .statements import Binding


def by_file(items: list[Json]) -> list[dict[int, Json]]:
    """The items of each file, under their positions in the request."""
    groups: dict[str, dict[int, Json]] = {}
    for index, item in enumerate(items):
        groups.setdefault(os.path.realpath(item["file"]), {})[index] = item
    return list(groups.values())


def _left(reason: object) -> Json:
    return {"edited": False, "reason": str(reason), "places": 0, "names": []}


def _target_reply(names: list[Json]) -> Json:
    reasons = [name["reason"] for name in names if name["kind"] == "left"]
    reply = _left(reasons[0]) if reasons else {"edited": True}
    edited = [name["places"] for name in names if name["places"]]
    # The statement itself is one place, however many names leave it.
    return {**reply, "places": sum(edited) - max(0, len(edited) - 1), "names": names}


class Editor:
    def __init__(self, request: Json) -> None:
        self._request = request
        self._project = Project(
            request["root"], request.get("requires_python") or "", request.get("accepted", [])
        )
        self._scripts = set(map(os.path.realpath, request.get("scripts", [])))
        self.readers = Readers(self._project, request.get("cache") or "")
        self.targets: dict[int, Json] = {}
        self.files: list[Json] = []

    def edit_file(self, targets: dict[int, Json]) -> None:
        request, project, first = self._request, self._project, next(iter(targets.values()))
        path = project.own_path(first["file"])
        is_script = os.path.realpath(first["file"]) in self._scripts
        module = Module(first["file"], is_script, project.oldest_python >= 14)
        planner = Planner(module, first.get("importer") or "", project, self.readers)
        deferral = Deferral(
            planner, request.get("style", "auto"), request.get("typing_loaded", True)
        )
        found: dict[int, list[Binding]] = {}
        for index, target in targets.items():
            try:
                found[index] = deferral.add(target)
            except Refusal as refusal:
                self.targets[index] = _left(refusal)
        source = deferral.result()
        for index, bindings in found.items():
            self.targets[index] = _target_reply(list(map(deferral.account, bindings)))
        if source:
            places = sum(self.targets[index]["places"] for index in targets)
            reply = file_reply(module.file, path, module.file.encode(source))
            self.files.append({**reply, "module": planner.name, "places": places})


def answer(request: Json) -> Json:
    editor = Editor(request)
    for targets in by_file(request["targets"]):
        try:
            editor.edit_file(targets)
        except Refusal as refusal:
            editor.targets.update(dict.fromkeys(targets, _left(refusal)))
    editor.readers.save()
    replies = [editor.targets[index] for index in sorted(editor.targets)]
    return {
        "targets": replies,
        **files_reply(editor.files),
        "places": sum(file["places"] for file in editor.files),
        "pep810": any(name["kind"].startswith("lazy") for r in replies for name in r["names"]),
    }
