"""Finds the objects that the edits build on first use, and that the program has not needed."""

import dis
import sys
from collections.abc import Iterator
from types import FunctionType

from .imports import Json
from .state import attributes_of

# The start of the name of the list that holds such an object.
KEPT = "_built_"


def unbuilt_objects(item: Json) -> Iterator[tuple[str, FunctionType, list[Json]]]:
    """For each: its module, the function that builds it, and the imports that have moved there.

    `item` is one of the request's modules. The names are those that _source/accessors.py writes.
    """
    module = "__main__" if item["script"] else item["module"]
    names = dict(attributes_of(sys.modules.get(module)) or {})
    for name, function in names.items():
        if type(function) is not FunctionType or not name.startswith("_get_"):
            continue
        used = set(function.__code__.co_names)
        kept = [names.get(each) for each in used if each.startswith(KEPT)]
        moved = [s for s in item["statements"] if _imported_by(s["code"]) <= used]
        if moved and kept == [[]]:
            yield module, function, moved


def _imported_by(code: str) -> set[str]:
    """The module that an import statement names, and what it takes from there."""
    steps = dis.get_instructions(compile(code, "", "exec"))
    return {step.argval for step in steps if step.opname in ("IMPORT_NAME", "IMPORT_FROM")}
