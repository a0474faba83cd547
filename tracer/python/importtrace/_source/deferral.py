"""Defers a set of names in one file, and accounts for each."""

import ast

from .placement import holders_of
from .plan import Plan, Planner
from .rewrite import rewrite
from .source_file import Json, Refusal, Source
from .statements import Binding, find_statement
from .uses import guard


class Deferral:
    def __init__(self, planner: Planner, style: str = "auto", typing_loaded: bool = True) -> None:
        self.planner, self._style, self._typing_loaded = planner, style, typing_loaded
        self.plans: dict[Binding, Plan] = {}
        self.left: dict[Binding, str] = {}

    def add(self, target: Json) -> list[Binding]:
        bindings, around = find_statement(self.planner.module.tree, target)
        self.planner.hazards.through = target.get("through", [])
        for binding in bindings:
            try:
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

    def _leave_stranded(self) -> None:
        """Of `import a.b` and `import a.c`, the one that stays must still have a user."""
        module = self.planner.module
        for binding, plan in self.plans.items():
            if not all(other in self.plans for other in module.siblings(binding)):
                self.plans[binding] = self.planner.narrowed(plan)
        for binding, plan in list(self.plans.items()):
            siblings = module.siblings(binding) if plan.places or plan.for_types else []
            staying = [other for other in siblings if other not in self.plans]
            holders = {h for s in siblings if s in self.plans for h in self.plans[s].places}
            for other in staying:
                uses = module.uses(other)
                if plan.entries or (uses and all(holders & {*holders_of(use)} for use in uses)):
                    line = other.node.lineno
                    self.leave(binding, f"line {line} binds {binding.name} too, and must move too")

    def _rewrite(self, plans: list[Plan]) -> Source:
        module = self.planner.module
        source = rewrite(self.planner, plans, self._typing_loaded)
        module.file.encode(source)
        # The keyword may be newer than this parser.
        if plans[0].kind != "lazy":
            _ = source.tree
        return source

    def result(self) -> Source | None:
        """The edited source, or None if every name is left."""
        count = None
        while count != len(self.plans):
            count = len(self.plans)
            self._leave_stranded()
            self._leave_counted_on()
        try:
            return self._rewrite(list(self.plans.values())) if self.plans else None
        except Refusal as together:
            for binding, plan in list(self.plans.items()):
                try:
                    self._rewrite([plan])
                except Refusal as alone:
                    self.leave(binding, str(alone))
            if len(self.plans) == count:
                self.leave(list(self.plans)[-1], str(together))
            return self.result()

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
        return {**found, "attributes": sorted({use.dotted for use in running})}
