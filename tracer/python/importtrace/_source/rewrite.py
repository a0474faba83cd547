"""Carries out the plans for one file.

Each step parses the result of the one before. The old imports go last, so that the other steps can
find their places by them.
"""

from . import module_getattr, pep810, type_checking
from .import_text import Statement
from .local_imports import for_function, insert_at
from .placement import Place
from .plan import Plan, Planner
from .removal import Removal
from .source_file import Change, Source
from .statements import absolute
from .style import Style


def rewrite(planner: Planner, plans: list[Plan], typing_loaded: bool = True) -> Source:
    module = planner.module
    source, style = module.source, Style(planner.project, module.file.path, module.source)
    if plans[0].kind == "lazy":
        return pep810.add_keywords(source, [plan.binding for plan in plans], style)
    if plans[0].kind == "lazy_modules":
        names = [absolute(plan.binding.module, planner.package) for plan in plans]
        return pep810.add_to_list(module, names, style)

    texts = {plan.binding.text for plan in plans}
    removal = Removal(source, texts)
    evaluated = {node for plan in plans for node in plan.evaluated}
    use_future = type_checking.prefers_future(module, evaluated, style)
    quotes = [] if use_future else [type_checking.quote(source, node, style) for node in evaluated]
    source = source.changed(_in_functions(source, plans, removal, style) + quotes)
    if guarded := removal.moved({plan.binding.text for plan in plans if plan.for_types}):
        helped = {plan.binding.module for plan in plans if plan.kind == "helper"}
        guarded = [_for_types(item, item.module in helped, style) for item in guarded]
        source = type_checking.add_guarded(source, guarded, typing_loaded, style)
    if entries := {name: entry for plan in plans for name, entry in plan.entries.items()}:
        source = module_getattr.add_entries(source, module, entries, style)
    if use_future:
        source = type_checking.add_import(source, type_checking.FUTURE, style)
    return Removal(source, texts).apply(style)


def _for_types(statement: Statement, is_used: bool, style: Style) -> Statement:
    comment = style.comment(statement.comment, "TC004" if is_used else "", drop="E402")
    return statement._replace(comment=comment)


def _in_functions(
    source: Source, plans: list[Plan], removal: Removal, style: Style
) -> list[Change]:
    wanted: dict[Place, list[Plan]] = {}
    for plan in plans:
        for places in plan.places.values():
            for place in places:
                wanted.setdefault(place, []).append(plan)
    # A comment above an import is written once: under TYPE_CHECKING, or else at the first place.
    guarded = removal.moved({plan.binding.text for plan in plans if plan.for_types})
    written = {statement.above for statement in guarded}
    changes = []
    for place in sorted(wanted, key=lambda place: place.before.lineno):
        statements = []
        for moved in removal.moved({p.binding.text for p in wanted[place] if not p.entries}):
            above = () if moved.above in written else moved.above
            statements.append(for_function(moved._replace(above=above), style))
            written.add(above)
        helped = [plan.binding.name for plan in wanted[place] if plan.entries]
        changes += insert_at(source, place, statements, helped, style)
    return changes
