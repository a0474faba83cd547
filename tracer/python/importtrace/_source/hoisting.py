"""Writes, in place of a deferred import, a bare import of a module that it loaded for an effect."""

from itertools import groupby

from .import_text import is_sorted
from .plan import Planner
from .source_file import Json, Refusal, Source, SourceFile, last_line
from .statements import Binding, Import, bindings_of
from .style import Style

# With more, the patch would be harder to read than the gain is worth.
MOST_HOISTED = 2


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


def add_hoisted(source: Source, hoisted: dict[str, list[str]], style: Style) -> Source:
    """`hoisted` has the modules by Binding.text. Sorting them would change when they load."""
    changes, pending = [], dict(hoisted)
    comment = f"{noqa} (side effect)" if (noqa := style.comment("", "F401")) else "# side effect"
    for _, group in groupby(source.tree.body, key=lambda node: isinstance(node, Import)):
        run = [node for node in group if isinstance(node, Import)]
        # To isort, the line ends one block and begins another. Unsorted, each would be a finding.
        is_kept = is_sorted(source, run, style)
        ending = comment + "  # isort: skip" * is_kept
        for node in run:
            names = (name for item in bindings_of(node) for name in pending.pop(item.text, []))
            if lines := [f"import {name}  {ending}" for name in dict.fromkeys(names)]:
                gap = [""] * ((style.lines_after_imports or 1) * is_kept)
                changes.append(source.insert_lines(last_line(node) + 1, [*gap, *lines]))
    return source.changed(changes)
