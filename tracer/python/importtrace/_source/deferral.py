"""Defers a set of names in one file, and accounts for each."""

import ast

from .hoisting import check_hoisted
from .module_getattr import Entries, Entry, check_room
from .movable import optional_import
from .placement import holders_of
from .plan import PUBLIC, Plan, Planner
from .rewrite import check_rewrite, rewrite
from .source_file import Json, Refusal, Source
from .statements import Binding, find_statement
from .style import Style
from .uses import guard


class Deferral:
    def __init__(self, planner: Planner, style: str = "auto", typing_loaded: bool = True) -> None:
        self.planner, self._style, module = planner, style, planner.module
        self.look = Style(planner.project, module.file.path, module.source, typing_loaded)
        self.extra: Entries = {}
        self.plans: dict[Binding, Plan] = {}
        self._hoisted: dict[Binding, list[str]] = {}
        self.left: dict[Binding, str] = {}

    def add(self, target: Json) -> list[Binding]:
        bindings, around = find_statement(self.planner.module.tree, target)
        self.planner.hazards.through = target.get("through", [])
        for binding in bindings:
            try:
                check_hoisted(self.planner, binding, target.get("hoisted", []), self._style)
                self._hoisted[binding] = [item["module"] for item in target.get("hoisted", [])]
                moves_blocks = self._style != "local" and not self.planner.is_lazy(self._style)
                if moves_blocks and (movable := optional_import(self.planner.module, around)):
                    unloads = target.get("unloads")
                    self.plans[binding] = self.planner.plan_optional(binding, movable, unloads)
                    continue
                guarded = guard(binding, around)
                # PEP 810 leaves the statement where it is, but does not reach into `try`.
                is_in_ifs = binding.name != "*" and all(isinstance(a, ast.If) for a in around)
                if guarded and not (is_in_ifs and self.planner.is_lazy(self._style)):
                    raise Refusal(guarded["reason"])
                plan = self.planner.plan(binding, self._style, target.get("unloads"))
                self.plans[binding] = plan
            except Refusal as refusal:
                self.leave(binding, str(refusal))
        return bindings

    def keep_submodules(self, children: list[str]) -> None:
        """Has a package's `__getattr__` load these. PEP 810 needs none."""
        module = self.planner.module
        missing = [child for child in children if child not in module.names.top.bound]
        if missing and module.is_package and not self.planner.is_lazy(self._style):
            if self._style == "local":
                raise Refusal(f"the package would lose its attribute {missing[0]}")
            check_room(module, self.planner.home)
            module.file.encode(module.source)
            self.extra |= {child: Entry(f".{child}", PUBLIC) for child in missing}

    @property
    def helped(self) -> dict[str, list[str]]:
        """The names that the module's `__getattr__` supplies, by the reason that it must."""
        entries = {name: e for plan in self.plans.values() for name, e in plan.entries.items()}
        found: dict[str, list[str]] = {}
        for name, entry in sorted((self.extra | entries).items()):
            found.setdefault(entry.why, []).append(name)
        return found

    def leave(self, binding: Binding, reason: str) -> None:
        self.plans.pop(binding, None)
        self.left[binding] = reason

    def _leave_counted_on(self) -> None:
        """A read of `a.b` that no import names is safe if the edit of its own `a` brings `a.b`."""
        module = self.planner.module
        for binding, plan in list(self.plans.items()):
            for name, use in self.planner.hazards.own_impliers(binding, plan.unloads):
                serving = (p for p in self.plans.values() if use in module.uses(p.binding))
                if not any(name in other.unloads for other in serving):
                    self.leave(binding, f"line {use.node.lineno} reads {name} without importing it")
                    break

    def _move_stranded(self) -> None:
        """Of `import a.b` and `import a.c`, one that would stay without a user moves too."""
        module = self.planner.module
        firsts = (
            module.siblings(b)[0] for b, plan in self.plans.items() if plan.kind != "optional"
        )
        for siblings in map(module.siblings, dict.fromkeys(firsts)):
            staying = [other for other in siblings if other not in self.plans]
            moving = [other for other in siblings if other in self.plans and staying]
            for binding in moving:
                self.plans[binding] = self.planner.narrowed(self.plans[binding])
            plans = [self.plans[binding] for binding in moving]
            holders = {holder for plan in plans for holder in plan.places}
            is_shared = any(plan.binding.name in plan.entries for plan in plans)
            for other in staying if plans else ():
                uses = module.uses(other)
                is_stranded = uses and all(holders & {*holders_of(use)} for use in uses)
                if (is_shared or is_stranded) and not self._take_along(other):
                    reason = f"line {other.node.lineno} binds {other.name} too, and cannot move"
                    for binding in moving:
                        self.leave(binding, f"{reason}: {self.left[other]}")
                    break

    def _move_types(self) -> None:
        """Ruff lets a module's types stay at the top only beside a name that runs."""
        module, selects = self.planner.module, self.look.linter.selects
        if not (selects("TC001") or selects("TC002")) or self.planner.is_lazy(self._style):
            return
        origins = {binding.origin for binding in self.plans} - {""}
        staying: dict[str, list[Binding]] = {}
        for binding in module.bindings:
            if binding.origin in origins and binding not in self.plans:
                staying.setdefault(binding.origin, []).append(binding)
        for bindings in staying.values():
            if not any(use.context.evaluated for b in bindings for use in module.uses(b)):
                for binding in (b for b in bindings if not module.is_exported(b)):
                    self._take_along(binding)

    def _take_along(self, binding: Binding) -> bool:
        if binding not in self.left:
            try:
                self.plans[binding] = self.planner.plan(binding, self._style, None)
            except Refusal as refusal:
                self.leave(binding, str(refusal))
        return binding in self.plans

    def _rewrite(self, plans: list[Plan], checks_only: bool) -> Source | None:
        module = self.planner.module
        if checks_only:
            check_rewrite(self.planner, plans, self.look)
            module.file.encode(module.source)
            return None
        hoisted = {plan.binding.text: self._hoisted.get(plan.binding, []) for plan in plans}
        source = rewrite(self.planner, plans, self.extra, hoisted, self.look)
        module.file.encode(source)
        # The keyword may be newer than this parser.
        if not plans or plans[0].kind != "lazy":
            _ = source.tree
        return source

    def settle(self) -> None:
        """Moves or leaves the names that depend on what becomes of the others."""
        state = None
        while state != (len(self.plans), len(self.left)):
            state = len(self.plans), len(self.left)
            self._move_stranded()
            self._move_types()
            self._leave_counted_on()

    def result(self, checks_only: bool = False) -> Source | None:
        """The edited source, or None if every name is left or it only checks."""
        self.settle()
        plans, count = list(self.plans.values()), len(self.plans)
        try:
            return self._rewrite(plans, checks_only) if count or self.extra else None
        except Refusal as together:
            if not count:
                raise
            for binding, plan in list(self.plans.items()):
                try:
                    self._rewrite([plan], checks_only)
                except Refusal as alone:
                    self.leave(binding, str(alone))
            if len(self.plans) == count:
                self.leave(list(self.plans)[-1], str(together))
            return self.result(checks_only)

    def account(self, binding: Binding) -> Json:
        module = self.planner.module
        found: Json = {"name": binding.name, "statement": binding.text}
        if binding not in self.plans:
            return {**found, "kind": "left", "reason": self.left[binding], "places": 0}
        plan = self.plans[binding]
        running = (use for use in module.uses(binding) if use.context.evaluated)
        functions = [
            {"name": module.names.scopes[holder].name, "line": holder.lineno}
            for holder in plan.places
            if holder in module.names.scopes
        ]
        found |= {"kind": plan.kind, "places": plan.size, "functions": functions}
        if plan.entries:
            found |= {"table": True, "why": next(iter(plan.entries.values())).why}
        if provided := [name for accessor in plan.accessors for name, _ in accessor.shared]:
            found["provides"] = provided
        return {**found, "attributes": sorted({use.dotted for use in running})}
