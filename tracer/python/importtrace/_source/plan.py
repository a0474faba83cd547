"""Chooses the plainest edit that works for one imported name."""

import ast
import os
from typing import NamedTuple

from . import module_getattr, pep810
from .hazards import Hazards
from .layout import module_file, module_name
from .module import Module
from .placement import Holder, Place, Placer, after_imports, holders_of
from .project import Project
from .readers import Readers
from .scopes import Use
from .source_file import Refusal
from .statements import Binding, absolute, is_within
from .uses import need_at_import


class Plan(NamedTuple):
    binding: Binding
    kind: str
    places: dict[Holder, list[Place]]  # of the imports, or of the helper's calls
    for_types: bool  # whether it goes under TYPE_CHECKING
    evaluated: list[ast.expr]  # the annotations that must no longer be
    entries: module_getattr.Entries
    unloads: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        """How many places it edits."""
        inserted = sum(map(len, self.places.values()))
        return 1 + inserted + self.for_types + len(self.evaluated) + bool(self.entries)


class Planner:
    def __init__(self, module: Module, name: str, project: Project, readers: Readers) -> None:
        self.module, self.project, self._readers = module, project, readers
        self.name = name if name and name != "__main__" else module_name(module.file.path)
        self.package = self.name if module.is_package else self.name.rpartition(".")[0]
        self.hazards = Hazards(module, self.package, project, readers)

    def is_lazy(self, style: str) -> bool:
        return style == "lazy" or (style == "auto" and self.project.oldest_python >= 15)

    def plan(self, binding: Binding, style: str, unloads: list[str] | None) -> Plan:
        """`unloads` are the modules that will then no longer load, if the caller knows them."""
        module = self.module
        self.hazards.check_statement(binding)
        public = not binding.name.startswith("_") and module.all_names is None
        path = os.path.realpath(module.file.path)
        reader = self._readers.reader(path, binding.name, public)
        exported = module.is_exported(binding)
        if not module.uses(binding) and not exported and not reader:
            raise Refusal(f"nothing uses {binding.name}, so it may be there for its effect")
        self.hazards.check_effects(binding, unloads)
        unloads = unloads or []
        if self.is_lazy(style):
            return self._plan_lazy(binding, unloads)
        if need := need_at_import(module, binding, set()):
            raise Refusal(need["reason"])
        self.hazards.check_name(binding)
        reader = reader or self._readers.searcher(path)
        plan = self._plan_move(binding, module.uses(binding), exported or bool(reader), unloads)
        if style == "local" and (plan.entries or plan.for_types):
            why = f"{reader} reads it" if reader else "it is re-exported"
            why = why if plan.entries else "annotations name it"
            raise Refusal(f"{why}, and this style only moves imports into functions")
        self.hazards.check_value(binding)
        self.hazards.check_submodules(binding, unloads, set(plan.entries))
        return plan

    def narrowed(self, plan: Plan) -> Plan:
        """For `import a.b`, where `import a.c` stays and so serves the uses of `a` itself."""
        loaded = plan.binding.module, *plan.unloads
        uses = self.module.uses(plan.binding)
        uses = [use for use in uses if any(is_within(use.dotted, name) for name in loaded)]
        if not uses or not plan.unloads or plan.entries or plan.kind.startswith("lazy"):
            return plan
        return self._plan_move(plan.binding, uses, False, [*plan.unloads])

    def _plan_lazy(self, binding: Binding, unloads: list[str]) -> Plan:
        module = self.module
        if absolute(binding.module, self.package) in pep810.listed_modules(module):
            raise Refusal("it is lazy already")
        need = need_at_import(module, binding, set())
        if need and any(
            module.runs_at_import(u) and module.is_certain(u) for u in module.uses(binding)
        ):
            raise Refusal(need["reason"])
        # Until it is used, globals() holds a stand-in.
        if any(key in (binding.name, None) for _, _, key in module.reflection):
            raise Refusal(module.why_dynamic(binding))
        self.hazards.check_value(binding)
        self.hazards.check_submodules(binding, unloads, set())
        if self.project.oldest_python >= 15:
            return Plan(binding, "lazy", {}, False, [], {}, (*unloads,))
        pep810.check_list(module, binding)
        return Plan(binding, "lazy_modules", {}, False, [], {}, (*unloads,))

    def _plan_move(
        self, binding: Binding, uses: list[Use], is_shared: bool, unloads: list[str]
    ) -> Plan:
        running = [use for use in uses if use.context.evaluated and not use.context.annotation]
        for use in running:
            self.hazards.check_use(use)
        # A function that imports the name serves all that it holds, annotations too.
        holders = {holders_of(use)[-1] for use in running}
        served: dict[Holder, list[Use]] = {}
        typed: list[Use] = []
        for use in uses:
            holder = next((holder for holder in holders_of(use) if holder in holders), None)
            if not holder or not use.context.evaluated:
                self.hazards.check_annotation(use)
            (served.setdefault(holder, []) if holder else typed).append(use)
        entries = self._entries(binding, unloads) if is_shared else {}
        places = {holder: self._places(binding, holder, served[holder]) for holder in served}
        if entries:
            places = {holder: list(map(after_imports, places[holder])) for holder in places}
        annotations = (use.context.annotation for use in typed if use.context.evaluated)
        evaluated = list(dict.fromkeys(item.node for item in annotations if item))
        kind = ["type_checking", "local", "getattr", "helper"][2 * is_shared + bool(served)]
        return Plan(binding, kind, places, bool(typed or entries), evaluated, entries, (*unloads,))

    def _places(self, binding: Binding, holder: Holder, uses: list[Use]) -> list[Place]:
        placer = Placer(self.module.source, holder)
        # The import makes `a` a local, which the uses of `a.c` will then read too.
        if len(self.module.siblings(binding)) > 1:
            return [placer.top()]
        return placer.places([use.node for use in uses])

    def _entries(self, binding: Binding, unloads: list[str]) -> module_getattr.Entries:
        module, name = self.module, binding.alias.name
        module_getattr.check_room(module)
        self.hazards.check_table(binding)
        folder = os.path.dirname(os.path.realpath(module.file.path))
        origin = absolute(binding.origin, self.package)
        if module.is_package and origin == self.package:
            if not module_file(f"{folder}/{name}"):
                raise Refusal(f"the package imports {name} from itself")
            entries = {binding.name: (f".{name}", "")}
        else:
            entries = {binding.name: (binding.origin, name) if binding.origin else (name, "")}
        # The package had these submodules as attributes, for nothing.
        for loaded in [absolute(binding.module, self.package), *unloads] * module.is_package:
            child = loaded.removeprefix(f"{self.package}.").partition(".")[0]
            inside = loaded.startswith(f"{self.package}.") and module_file(f"{folder}/{child}")
            if inside and child not in module.names.top.bound:
                entries[child] = f".{child}", ""
        return entries
