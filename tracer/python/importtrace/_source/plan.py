"""Chooses the plainest edit that works for one imported name."""

import ast
import os
from functools import cached_property
from typing import NamedTuple

from . import module_getattr, pep810
from .accessors import Accessor, function_name, has_types, names_its_type
from .hazards import Hazards
from .layout import library_file, module_file, module_name
from .module import Module
from .module_getattr import Entries, Entry
from .movable import Movable, built_object, imports_of
from .placement import Holder, Place, Placer, after_imports, holders_of
from .project import Project
from .readers import SOURCE, TEST, Readers
from .scopes import Use
from .source_file import Refusal
from .statements import Binding, absolute, is_within
from .uses import need_at_import

PUBLIC = "public names"


class Plan(NamedTuple):
    binding: Binding
    kind: str
    places: dict[Holder, list[Place]]  # of the imports, or of the helper's calls
    for_types: bool  # whether it goes under TYPE_CHECKING
    evaluated: list[ast.expr]  # the annotations that must no longer be
    entries: Entries
    unloads: tuple[str, ...] = ()
    accessors: tuple[Accessor, ...] = ()

    @property
    def size(self) -> int:
        """How many places it edits."""
        inserted = sum(map(len, self.places.values()))
        # A maintainer likes a call of the helper far less than an import.
        inserted *= 4 if self.kind == "helper" else 1
        inserted += sum(accessor.size for accessor in self.accessors)
        return 1 + inserted + self.for_types + len(self.evaluated) + bool(self.entries)


class Planner:
    def __init__(self, module: Module, name: str, project: Project, readers: Readers) -> None:
        self.module, self.project, self._readers = module, project, readers
        self.name = name if name and name != "__main__" else module_name(module.file.path)
        self.package = self.name if module.is_package else self.name.rpartition(".")[0]
        self._path = os.path.realpath(module.file.path)
        self.hazards = Hazards(module, self.package, project, readers)

    @cached_property
    def home(self) -> module_getattr.Home:
        return module_getattr.home_of(self.module, self.package, self.project)

    def is_lazy(self, style: str) -> bool:
        return style == "lazy" or (style == "auto" and self.project.oldest_python >= 15)

    def plan(self, binding: Binding, style: str, unloads: list[str] | None) -> Plan:
        """`unloads` are the modules that will then no longer load, if the caller knows them."""
        module = self.module
        self.hazards.check_statement(binding)
        exported = module.is_exported(binding)
        if not module.uses(binding) and not exported and not self._reader(binding.name):
            raise Refusal(f"nothing uses {binding.name}, so it may be there for its effect")
        self.hazards.check_effects(binding, unloads)
        unloads = unloads or []
        if self.is_lazy(style):
            return self._plan_lazy(binding, unloads)
        if need := need_at_import(module, binding, set(), objects_wait=style != "local"):
            raise Refusal(need["reason"])
        self.hazards.check_name(binding)
        uses, accessors = [], {}
        for use in module.uses(binding):
            is_early = module.runs_at_import(use) and not use.context.annotation
            if is_early and (movable := built_object(module, binding, use)):
                accessors[movable] = self._accessor(movable)
            else:
                uses.append(use)
        outsider = self._outsider(binding.name, exported, self._may_be_sought(binding))
        if not outsider and self._would_recurse(binding):
            outsider = Entry("", "read by the package's own __getattr__")
        plan = self._plan_move(binding, uses, outsider, unloads)
        if accessors:
            if plan.kind == "helper":
                raise Refusal(f"{binding.name} is patched, and the module builds an object from it")
            for_types = any(names_its_type(item, binding.name) for item in accessors.values())
            plan = self._with_accessors(plan._replace(kind="object"), [*accessors.values()])
            plan = plan._replace(for_types=plan.for_types or for_types)
        if style == "local" and (plan.entries or plan.for_types):
            why = "annotations name it"
            if plan.entries:
                why = "it is " + plan.entries[binding.name].why.replace(PUBLIC, "re-exported")
            raise Refusal(f"{why}, and this style only moves imports into functions")
        self.hazards.check_value(binding)
        self.hazards.check_submodules(binding, unloads, set(plan.entries))
        return plan

    def plan_optional(self, binding: Binding, movable: Movable, unloads: list[str] | None) -> Plan:
        """The whole `try` moves, so each of its imports must be free to."""
        module = self.module
        for other in imports_of(movable):
            self.hazards.check_statement(other)
            self.hazards.check_effects(other, unloads)
            self.hazards.check_value(other)
            self.hazards.check_submodules(other, unloads or [], set())
        accessor = self._accessor(movable)
        typed = [
            use
            for name in movable.names
            for use in module.names.global_uses(name)
            if use.context.annotation or not use.context.evaluated
        ]
        for use in typed:
            self.hazards.check_annotation(use)
        plan = Plan(
            binding, "optional", {}, bool(typed), _evaluated(typed), {}, (*(unloads or []),)
        )
        return self._with_accessors(plan, [accessor])

    def takes_from_module(self, binding: Binding) -> bool:
        """Whether it is `from` a module that is no package, whose names may load more."""
        name = absolute(binding.origin, self.package)
        file = name and (self.project.find_module(name, self._path) or library_file(name))
        return bool(file) and not file.endswith("/__init__.py")

    def _would_recurse(self, binding: Binding) -> bool:
        """`from . import x` asks the package's `__getattr__` for `x` before it loads it."""
        is_own = binding.origin and absolute(binding.origin, self.package) == self.name
        return bool(is_own) and "__getattr__" in self.module.names.top.bound

    def _reader(self, name: str) -> str:
        public = not name.startswith("_") and self.module.all_names is None
        return self._readers.reader(self._path, name, public)

    def _may_be_sought(self, binding: Binding) -> bool:
        """A search of the globals is for functions and classes, and a test's for the project's."""
        if not binding.origin or not TEST.search(self._readers.searcher(self._path)):
            return bool(binding.origin)
        return bool(self.project.find_module(absolute(binding.origin, self.package), self._path))

    def _outsider(self, name: str, is_public: bool, may_be_sought: bool = True) -> Entry | None:
        """Why other code needs a global, if it does. The caller fills in the target."""
        searcher = self._readers.searcher(self._path) if may_be_sought else ""
        is_listed = is_public or bool(searcher) or self.module.is_package
        if place := self._readers.replacer(self._path, name):
            return Entry("", f"patched by {place.rpartition(':')[0]}", is_listed)
        if is_public:
            return Entry("", PUBLIC)
        place = self._reader(name) or searcher
        return Entry("", f"read by {place.rpartition(':')[0]}", is_listed) if place else None

    def _accessor(self, movable: Movable) -> Accessor:
        module = self.module
        served: dict[Holder, list[Use]] = {}
        shared: dict[str, Entry] = {}
        for name in movable.names:
            self.hazards.check_name(movable.binding(module, name))
            for use in module.names.global_uses(name):
                if use.context.evaluated and not use.context.annotation:
                    self.hazards.check_use(use)
                    served.setdefault(holders_of(use)[0], []).append(use)
            is_public = module.is_package and module.all_names is None and name[0] != "_"
            if entry := self._outsider(name, is_public or name in (module.all_names or ())):
                if entry.why.startswith("patched") or name in movable.unbound:
                    raise Refusal(f"{name}, set on line {movable.lines[0]}, is {entry.why}")
                shared[name] = entry
        if movable.unbound and "NameError" in module.source.text:
            raise Refusal(f"the module may count on {movable.unbound[0]} being unbound")
        places = []
        needed = set(shared)
        for holder, uses in served.items():
            used = {use.dotted.partition(".")[0] for use in uses}
            needed |= used
            names = (*(name for name in movable.names if name in used),)
            found = Placer(module.source, holder).places([use.node for use in uses])
            places += [(after_imports(place), names) for place in found]
        if not needed:
            raise Refusal(f"nothing uses {movable.names[0]}, so it may be there for its effect")
        if shared:
            module_getattr.check_room(module, self.home)
        names = (*(name for name in movable.names if name in needed),)
        is_typed = has_types(module) or bool(shared)
        function = function_name(module, movable)
        return Accessor(movable, function, names, (*places,), (*shared.items(),), is_typed)

    def _with_accessors(self, plan: Plan, accessors: list[Accessor]) -> Plan:
        entries = {
            name: entry._replace(target=accessor.call(name))
            for accessor in accessors
            for name, entry in accessor.shared
        }
        return plan._replace(accessors=(*accessors,), entries={**plan.entries, **entries})

    def narrowed(self, plan: Plan) -> Plan:
        """For `import a.b`, where `import a.c` stays and so serves the uses of `a` itself."""
        loaded = plan.binding.module, *plan.unloads
        uses = self.module.uses(plan.binding)
        uses = [use for use in uses if any(is_within(use.dotted, name) for name in loaded)]
        if not uses or not plan.unloads or plan.kind not in ("local", "type_checking"):
            return plan
        return self._plan_move(plan.binding, uses, None, [*plan.unloads])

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
        self, binding: Binding, uses: list[Use], outsider: Entry | None, unloads: list[str]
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
        entries = self._entries(binding, outsider, unloads) if outsider else {}
        places = {holder: self._places(binding, holder, served[holder]) for holder in served}
        kind = "getattr" if outsider else "local" if served else "type_checking"
        # An import in the function would get the real thing, not the test's.
        if served and outsider and outsider.why.startswith("patched"):
            kind = "helper"
            places = {holder: list(map(after_imports, places[holder])) for holder in places}
        evaluated = _evaluated(typed)
        return Plan(binding, kind, places, bool(typed or entries), evaluated, entries, (*unloads,))

    def _places(self, binding: Binding, holder: Holder, uses: list[Use]) -> list[Place]:
        placer = Placer(self.module.source, holder)
        # The import makes `a` a local, which the uses of `a.c` will then read too.
        if len(self.module.siblings(binding)) > 1:
            return [placer.top()]
        return placer.places([use.node for use in uses])

    def _entries(self, binding: Binding, outsider: Entry, unloads: list[str]) -> Entries:
        module, name = self.module, binding.alias.name
        module_getattr.check_room(module, self.home)
        self.hazards.check_table(binding)
        folder = os.path.dirname(os.path.realpath(module.file.path))
        origin = absolute(binding.origin, self.package)
        if module.is_package and origin == self.package:
            if not module_file(f"{folder}/{name}"):
                raise Refusal(f"the package imports {name} from itself")
            target = f".{name}"
        else:
            target = f"{binding.origin}:{name}" if binding.origin else name
        entries = {binding.name: outsider._replace(target=target)}
        if self._would_recurse(binding):
            entries[name] = entries[binding.name]
        # The package had these submodules as attributes, for nothing.
        for loaded in [absolute(binding.module, self.package), *unloads] * module.is_package:
            child = loaded.removeprefix(f"{self.package}.").partition(".")[0]
            inside = loaded.startswith(f"{self.package}.") and module_file(f"{folder}/{child}")
            is_new = inside and child not in module.names.top.bound
            if is_new and (entry := self._child_reader(child)):
                entries[child] = entry._replace(target=f".{child}")
        return entries

    def _child_reader(self, child: str) -> Entry | None:
        """An import of a private submodule loads it, unless a `__getattr__` answers first."""
        entry = self._outsider(child, not child.startswith("_"), False)
        if not entry or not entry.why.startswith("read"):
            return entry
        is_asked = "__getattr__" in self.module.names.top.bound and entry.why.endswith(SOURCE)
        return entry if is_asked or self._readers.implier(f"{self.package}.{child}", "/") else None


def _evaluated(typed: list[Use]) -> list[ast.expr]:
    annotations = (use.context.annotation for use in typed if use.context.evaluated)
    return list(dict.fromkeys(item.node for item in annotations if item))
