"""Keeps the cost of watching in step with the size of the program.

The check looks before and after each module, and comparing every container each time would take
time in the square of the program's size. But few containers ever change. So in a large program a
look compares only those that are known to, and now and then a sweep compares the rest. If a sweep
finds a change, it is too late to tell whose it was. The rest of that run then only learns what
changes, and the check must be run again.
"""

import json
from collections.abc import Callable
from contextlib import suppress

from .harm import is_bookkeeping
from .state import COPIERS, Change, Containers, Place, State

# Up to this many looks cost less than another run would.
FEW_LOOKS = 300
SWEEPS = 50


class _Divided(Containers):
    """Holds those that every look compares, and passes the others on."""

    def __init__(self, kind: type, is_watched: Callable[[str], bool]) -> None:
        super().__init__(kind)
        self._is_watched, self.others = is_watched, Containers(kind)

    def add(self, place: Place, live: object) -> None:
        if self._is_watched(place.label):
            super().add(place, live)
        else:
            self.others.add(place, live)


class SweptState(State):
    def __init__(self, looks: int, may_matter: Callable[[Change], bool], path: str) -> None:
        """`path` is a file that carries what is known to change from one run to the next."""
        super().__init__(is_bookkeeping)
        self._may_matter, self._path = may_matter, path
        self._stride = looks // SWEEPS if looks > FEW_LOOKS else 0
        self._count = 0
        self._changing: set[str] = set()  # by label
        self.has_missed = False
        with suppress(OSError, ValueError), open(path, encoding="ascii") as file:
            self._changing.update(json.load(file))
        self._divided = {kind: _Divided(kind, self._is_watched) for kind in COPIERS}
        self._kinds.update(self._divided)

    def _is_watched(self, label: str) -> bool:
        return not self._stride or label in self._changing

    def _sweep(self) -> list[Change]:
        return [change for kind in self._divided.values() for change in kind.others.changes()]

    def _learn(self) -> None:
        for change in filter(self._may_matter, self._sweep()):
            self._changing.add(change.place.label)
            self.has_missed = True

    def changes(self) -> list[Change]:
        if not self._stride:
            return super().changes() + self._sweep()
        self._count += 1
        if self._count % self._stride == 0:
            self._learn()
        return super().changes()

    def finish(self) -> None:
        """Any look after this compares everything."""
        self._learn()
        self._stride = 0
        if self.has_missed:
            with open(self._path, "w", encoding="ascii") as file:
                json.dump(sorted(self._changing), file)
