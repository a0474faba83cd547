"""Finds a registry by what it has kept, whatever its shape and whenever it was made.

    @app.before_request        # hooks.py hands its function to something of core.py
    def log_in(): ...

If that function can afterwards be reached from core.py, which was complete without hooks.py, then
core.py's users would miss it.
"""

import gc
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FrameType, FunctionType, ModuleType

from .state import attributes_of, is_logger

ENDS = str, bytes, int, float, ModuleType, CodeType, FrameType


class Keepers:
    def __init__(self, own: set[str]) -> None:
        self._own = own
        # The project's modules, in the order in which they could be used, with their names then.
        self._names: dict[str, set[str]] = {}
        self._rank: dict[str, int] = {}

    def add(self, modules: Iterable[str]) -> None:
        """Nobody can import one of these without the others."""
        rank = len(self._rank)
        for module in self._own.intersection(modules):
            self._names[module] = set(attributes_of(sys.modules.get(module)) or {})
            self._rank[module] = rank

    def _inside(self, value: object) -> Iterable[object]:
        if issubclass(type(value), ENDS) or is_logger(value):
            return ()
        if type(value) is FunctionType:
            return (*(value.__closure__ or ()), value.__dict__)
        if issubclass(type(value), type):
            attributes = attributes_of(value) or {}
            module = attributes.get("__module__")
            return (attributes, type(value)) if type(module) is str and module in self._own else ()
        # What is filed under a class can be asked for only by those who have that class.
        if issubclass(type(value), dict):
            return [*dict.values(value), attributes_of(value)]  # type: ignore[arg-type]
        return gc.get_referents(value)

    def holders(self, handed: dict[int, tuple[object, str]]) -> Iterator[tuple[str, str]]:
        """`handed` has, by its id, each function or class that a module gave to another's code.

        Yields that module, and the variable of an earlier one from which the thing can be reached.
        """
        namespaces = [attributes_of(module) for module in list(sys.modules.values())]
        seen: dict[int, object] = {id(each): each for each in namespaces}
        for module, rank in self._rank.items() if handed else ():
            names = attributes_of(sys.modules.get(module)) or {}
            for name in sorted(self._names[module] & names.keys(), key=str):
                pending = [] if str(name).startswith("__") else [names[name]]
                for value in pending:
                    if id(value) in seen:
                        continue
                    seen[id(value)] = value
                    giver = handed.get(id(value), (None, ""))[1]
                    if self._rank.get(giver, -1) > rank:
                        yield giver, f"{module}.{name}"
                    else:
                        pending += self._inside(value)
