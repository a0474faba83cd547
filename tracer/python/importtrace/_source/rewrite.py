"""Carries out the plans for one file.

Each step parses the result of the one before. The old imports go last, so that the other steps can
find their places by them.
"""

from . import module_getattr, pep810, type_checking
from .accessors import AccessorWriter
from .hoisting import add_hoisted
from .import_text import Statement, read_statement, split_between, write_block
from .local_imports import for_function, insert_at
from .module import BIND, assignment_to, strings_in
from .module_getattr import Entries
from .movable import imports_of
from .placement import Place, comes_before, holders_of
from .plan import Plan, Planner
from .removal import Removal, delete_lines
from .source_file import Change, Source
from .statements import absolute
from .style import Style


def rewrite(
    planner: Planner, plans: list[Plan], extra: Entries, hoisted: dict[str, list[str]], style: Style
) -> Source:
    """`extra` are names for the module's `__getattr__` that other files' edits call for."""
    module, kind = planner.module, plans[0].kind if plans else ""
    if kind == "lazy":
        return pep810.add_keywords(module.source, [plan.binding for plan in plans], style)
    if kind == "lazy_modules":
        names = [absolute(plan.binding.module, planner.package) for plan in plans]
        return pep810.add_to_list(module, names, style)

    rewriter = _Rewriter(planner, plans, style)
    source = rewriter.moved()
    if entries := {**extra, **{name: e for plan in plans for name, e in plan.entries.items()}}:
        is_called = any(plan.kind == "helper" for plan in plans)
        source = module_getattr.add_entries(source, module, entries, planner.home, is_called, style)
    source = add_hoisted(source, hoisted, style) if any(hoisted.values()) else source
    return Removal(source, rewriter.texts).apply(style)


def check_rewrite(planner: Planner, plans: list[Plan], style: Style) -> None:
    """Takes only the first step, which is the one that can refuse and needs no parsing."""
    if plans and not plans[0].kind.startswith("lazy"):
        _Rewriter(planner, plans, style).in_place()


class _Rewriter:
    def __init__(self, planner: Planner, plans: list[Plan], style: Style) -> None:
        module = planner.module
        self._by_origin: dict[str, list[Plan]] = {}
        for plan in plans:
            if plan.kind != "helper" and plan.places and planner.takes_from_module(plan.binding):
                self._by_origin.setdefault(plan.binding.origin, []).append(plan)
        self._module, self._plans, self._style = module, plans, style
        self.texts = {plan.binding.text for plan in plans if plan.kind != "optional"}
        self._removal = Removal(module.source, self.texts)
        accessors = (accessor for plan in plans for accessor in plan.accessors)
        self._writers = {item: AccessorWriter(module, item, style) for item in accessors}
        listed = assignment_to("__all__", module.tree.body)
        self._in_all = set(strings_in(listed) if listed else ())
        self._guarded = self._for_types()
        # A comment above an import is written once: under TYPE_CHECKING, or at the first place.
        self._written = {statement.above for statement in self._guarded}
        replaced = {line for accessor in self._writers for line in accessor.movable.lines}
        evaluated = {n for plan in plans for n in plan.evaluated if n.lineno not in replaced}
        self._uses_future = type_checking.prefers_future(module, evaluated, style)
        self._quoted = set() if self._uses_future else evaluated

    def in_place(self) -> Source:
        """With the changes whose places the original source gives."""
        source = self._module.source
        changes = [*self._in_functions(), *self._at_top_level()]
        changes += [type_checking.quote(source, node, self._style) for node in self._quoted]
        return source.changed(changes)

    def moved(self) -> Source:
        module, style, source = self._module, self._style, self.in_place()
        if self._quoted:
            source = type_checking.rewrapped(module.source, source, style)
        definitions = [
            writer.optional_definition()
            for accessor, writer in self._writers.items()
            if accessor.movable.kind == "optional" and not writer.is_inline
        ]
        for statement in dict.fromkeys(s for w in self._writers.values() for s in w.imports):
            source = type_checking.add_import(source, statement, style)
        if self._guarded:
            source = type_checking.add_guarded(source, self._guarded, style)
        for lines in reversed(definitions):
            source = type_checking.insert_after(source, type_checking.end_of_imports(source), lines)
        if self._uses_future:
            source = type_checking.add_import(source, type_checking.FUTURE, style)
        return source

    def _rule_for_types(self, plan: Plan) -> str:
        """What a linter will say of the import under TYPE_CHECKING, which is there for others."""
        module, binding = self._module, plan.binding
        # Ruff takes a use of `a.c`, whose import stays, for one of `import a.b`.
        stays = any(other.text not in self.texts for other in module.siblings(binding))
        if plan.kind == "helper":
            return "TC004"
        if stays:
            # It blames the last import that binds `a`.
            guarded = [p.binding for p in self._plans if p.for_types]
            last = max(other.module for other in module.siblings(binding) if other in guarded)
            return "TC004" if binding.module == last else ""
        typed = (use for use in module.uses(binding) if use.context.annotation)
        is_named = any(not plan.places.keys() & holders_of(use) for use in typed)
        is_public = binding.name in self._in_all or binding.alias.asname == binding.alias.name
        was_used = binding.name in plan.entries and module.uses(binding)
        return "F401" if was_used and not is_named and not is_public else ""

    def _for_types(self) -> list[Statement]:
        plans = [plan for plan in self._plans if plan.for_types]
        rules: dict[str, dict[str, None]] = {}
        for plan in plans:
            rules.setdefault(plan.binding.module, {})[self._rule_for_types(plan)] = None
        statements = []
        for statement in self._removal.moved({plan.binding.text for plan in plans}):
            for rule in rules[statement.module]:
                comment = self._style.comment(statement.comment, rule, drop="E402")
                statement = statement._replace(comment=comment)
            statements.append(statement)
        optional = (plan.accessors[0].movable for plan in plans if plan.kind == "optional")
        for binding in (b for movable in dict.fromkeys(optional) for b in imports_of(movable)):
            if any(use.context.annotation for use in self._module.uses(binding)):
                whole = read_statement(self._module.source, binding.node)
                member = whole.members[binding.node.names.index(binding.alias)]
                statements.append(whole._replace(members=(member,), exploded=False))
        return statements

    def _local(self, plans: list[Plan]) -> list[Statement]:
        statements = []
        for moved in self._removal.moved({plan.binding.text for plan in plans}) if plans else ():
            above = () if moved.above in self._written else moved.above
            statements.append(for_function(moved._replace(above=above), self._style))
            self._written.add(above)
        return statements

    def _places(self, plan: Plan) -> list[Place]:
        """A name joins an earlier import from its module, since that has loaded it by then."""
        origin = plan.binding.origin
        others = self._by_origin.get(origin, []) if plan.kind != "helper" else []
        found = []
        for holder, places in plan.places.items():
            shared = [place for other in others for place in other.places.get(holder, [])]
            shared.sort(key=lambda place: place.before.lineno)
            found += [next((s for s in shared if comes_before(s, p)), p) for p in places]
        return list(dict.fromkeys(found))

    def _in_functions(self) -> list[Change]:
        imports: dict[Place, list[Plan]] = {}
        others: dict[Place, list[str]] = {}
        quote = self._style.quote
        for plan in self._plans:
            for place in self._places(plan):
                if plan.kind == "helper":
                    call = f"{BIND}({quote}{plan.binding.name}{quote})"
                    others.setdefault(place, []).append(call)
                else:
                    imports.setdefault(place, []).append(plan)
        for accessor, writer in self._writers.items():
            for place, names in accessor.places:
                others.setdefault(place, []).extend(writer.at_place(names))
        changes = []
        for place in sorted({**imports, **others}, key=lambda place: place.before.lineno):
            statements, lines = self._local(imports.get(place, [])), others.get(place, [])
            changes += insert_at(self._module.source, place, statements, lines, self._style)
        return changes

    def _at_top_level(self) -> list[Change]:
        """An object gives way to its accessor, and an optional import goes."""
        source, style = self._module.source, self._style
        changes, deleted = [], set[int]()
        for accessor, writer in self._writers.items():
            lines = accessor.movable.lines
            if accessor.movable.kind == "optional":
                if split := split_between(source, lines, style):
                    changes.append(source.replace_lines(lines.start, lines.stop, split))
                else:
                    deleted.update(lines)
                continue
            statements = self._local([plan for plan in self._plans if accessor in plan.accessors])
            text = writer.object_definition(write_block(statements, style.indent * 2, style))
            changes.append(type_checking.paragraph(source, lines.start, lines.stop, text))
        return [*changes, *delete_lines(source, deleted)]
