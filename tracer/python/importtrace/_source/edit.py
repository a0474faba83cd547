"""The `edit` request: defer these imports, and give the patch.

With `preview`, which lists the user's top-level modules, it is for the plan of `savings`,
and gives no patch. With `survey`, it only says how each name could be deferred, and edits nothing.
"""

import gc
import os
from functools import cache

from .deferral import Deferral
from .layout import module_name, real_path, traced_path
from .module import Module
from .module_getattr import helper_module
from .patch import file_reply, files_reply, new_file_reply
from .plan import Planner
from .project import Project, TracedProject
from .readers import Readers
from .source_file import Json, Refusal
from .statements import Binding
from .uses import check_unchanged


def by_file(items: list[Json]) -> list[dict[int, Json]]:
    """The items of each file, under their positions in the request."""
    groups: dict[str, dict[int, Json]] = {}
    for index, item in enumerate(items):
        groups.setdefault(real_path(item["file"]), {})[index] = item
    return list(groups.values())


def _left(reason: object) -> Json:
    return {"edited": False, "reason": str(reason), "places": 0, "names": []}


def _target_reply(names: list[Json]) -> Json:
    reasons = [name["reason"] for name in names if name["kind"] == "left"]
    reply = _left(reasons[0]) if reasons else {"edited": True}
    edited = [name["places"] for name in names if name["places"]]
    # The statement itself is one place, however many names leave it.
    return {**reply, "places": sum(edited) - max(0, len(edited) - 1), "names": names}


@cache
def _traced(root: str, tops: tuple[str, ...]) -> tuple[Project, Readers]:
    project = TracedProject(root, tops)
    return project, Readers(project)


class Editor:
    def __init__(self, request: Json) -> None:
        self._request = request
        traced_path[:] = request.get("path", [])
        if "preview" in request:
            self.project, self.readers = _traced(request["root"], (*request["preview"],))
            self.project.effects_met.clear()
        else:
            gc.collect(0)  # the last request's search of the project, which is large
            oldest, accepted = request.get("requires_python") or "", request.get("accepted", [])
            self.project = Project(request["root"], oldest, accepted)
            self.readers = Readers(self.project, request.get("cache") or "")
        self._scripts = set(map(real_path, request.get("scripts", [])))
        self.targets: dict[int, Json] = {}
        self.files: list[Json] = []
        self._deferrals: dict[str, Deferral] = {}
        self._found: dict[Deferral, dict[int, list[Binding]]] = {}

    def _deferral(self, file: str, importer: str) -> Deferral:
        request, project, path = self._request, self.project, real_path(file)
        if path not in self._deferrals:
            project.own_path(file)
            module = Module(file, path in self._scripts, project.oldest_python >= 14)
            check_unchanged(file, request)
            planner = Planner(module, importer, project, self.readers)
            style, typing_loaded = request.get("style", "auto"), request.get("typing_loaded", True)
            self._deferrals[path] = Deferral(planner, style, typing_loaded)
        return self._deferrals[path]

    def add_file(self, targets: dict[int, Json]) -> None:
        first = next(iter(targets.values()))
        deferral = self._deferral(first["file"], first.get("importer") or "")
        for index, target in targets.items():
            try:
                bindings = deferral.add(target)
            except Refusal as refusal:
                self.targets[index] = _left(refusal)
                continue
            self._found.setdefault(deferral, {})[index] = bindings
            try:
                if any(binding in deferral.plans for binding in bindings):
                    self._keep_attributes(deferral, target.get("unloads") or [])
            except Refusal as refusal:
                for binding in bindings:
                    deferral.leave(binding, str(refusal))

    def _keep_attributes(self, deferral: Deferral, unloads: list[str]) -> None:
        """`import shop; shop.web` must still work when `shop.web` no longer loads with `shop`."""
        for file, children in deferral.planner.hazards.lost_attributes(unloads).items():
            owners = (name.rpartition(".") for name in unloads)
            name = next(parent for parent, _, child in owners if child == children[0])
            self._deferral(file, name).keep_submodules(children)

    def finish(self) -> None:
        for deferral in self._deferrals.values():
            found, module = self._found.get(deferral, {}), deferral.planner.module
            source = None
            try:
                if self._request.get("survey"):
                    deferral.settle()
                else:
                    source = deferral.result(checks_only="preview" in self._request)
            except Refusal as refusal:
                self.targets.update(dict.fromkeys(found, _left(refusal)))
                continue
            for index, bindings in found.items():
                self.targets[index] = _target_reply(list(map(deferral.account, bindings)))
            if source:
                places = sum(self.targets[index]["places"] for index in found)
                path = self.project.own_path(module.file.path)
                reply = file_reply(module.file, path, module.file.encode(source))
                reply |= {"module": deferral.planner.name, "helped": deferral.helped}
                self.files.append({**reply, "places": places})
                self.files += helper_files(deferral)


def helper_files(deferral: Deferral) -> list[Json]:
    """The helper's module, if the edits need it and the project lacks it."""
    file = deferral.planner.home.path if deferral.helped else ""
    if not file or os.path.exists(file):
        return []
    path = deferral.planner.project.own_path(file)
    reply = new_file_reply(file, path, helper_module(deferral.look, deferral.planner.module.source))
    return [{**reply, "module": module_name(file), "places": 0}]


def answer(request: Json) -> Json:
    editor = Editor(request)
    for targets in by_file(request["targets"]):
        try:
            editor.add_file(targets)
        except Refusal as refusal:
            editor.targets |= {index: {**_left(refusal), "unread": True} for index in targets}
    editor.finish()
    editor.readers.save()
    replies = [editor.targets[index] for index in sorted(editor.targets)]
    return {
        "targets": replies,
        "effects": [*editor.project.effects_met],
        **files_reply(editor.files),
        "places": sum(file["places"] for file in editor.files),
        "pep810": any(name["kind"].startswith("lazy") for r in replies for name in r["names"]),
    }
