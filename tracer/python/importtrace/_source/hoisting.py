"""Writes, in place of a deferred import, a bare import of a module that it loaded for an effect."""

from .plan import Planner
from .source_file import Json, Refusal, Source, SourceFile, last_line
from .statements import Binding, Import, bindings_of

# With more, the patch would be harder to read than the gain is worth.
MOST_HOISTED = 2
COMMENT = "# noqa: F401 (side effect)  # isort: skip"


def _always_runs(step: Json) -> bool:
    body = SourceFile(step["file"]).source.tree.body
    return any(isinstance(node, Import) and node.lineno == step["line"] for node in body)


def check_hoisted(planner: Planner, binding: Binding, hoisted: list[Json], style: str) -> None:
    module = planner.module
    for item in hoisted:
        top = item["module"].partition(".")[0]
        is_free = top not in module.names.top.bound and not module.names.global_uses(top)
        is_plain = binding.node in module.tree.body and len(hoisted) <= MOST_HOISTED
        is_plain &= not planner.is_lazy(style)
        if not (is_free and is_plain and item["steps"] and all(map(_always_runs, item["steps"]))):
            raise Refusal(f"it loads {item['module']}, which has an effect")


def add_hoisted(source: Source, hoisted: dict[str, list[str]]) -> Source:
    """`hoisted` has the modules by Binding.text. Sorting them would change when they load."""
    changes, pending = [], dict(hoisted)
    for node in source.tree.body:
        names = (name for item in bindings_of(node) for name in pending.pop(item.text, []))
        if lines := [f"import {name}  {COMMENT}" for name in dict.fromkeys(names)]:
            changes.append(source.insert_lines(last_line(node) + 1, lines))
    return source.changed(changes)
