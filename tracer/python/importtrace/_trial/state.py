"""Watches the containers and attributes that modules hold, without running any of their code."""

import gc
import sys
import types
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

DEPTH = 3
ABSENT = object()
LEAVES = str, bytes, int, float, type(None), types.ModuleType, types.BuiltinFunctionType
COPIERS: dict[type, Callable[[Any], Any]] = {
    dict: lambda live: dict(dict.items(live)),
    list: list.copy,
    set: set.copy,
}


class Place(NamedTuple):
    module: str
    label: str
    holder: object  # whose attributes these are; None for a plain container


class Change(NamedTuple):
    """Only a dict has a `key`, and the values."""

    place: Place
    key: object = ABSENT
    old: object = ABSENT
    new: object = ABSENT
    container: object = None
    members: tuple[object, ...] = ()  # that a set has gained or lost

    @property
    def label(self) -> str:
        is_attribute = self.place.holder is not None
        return f"{self.place.label}.{self.key}" if is_attribute else self.place.label

    @property
    def name(self) -> str:
        """The variable or attribute by which code reaches it."""
        return self.label.rpartition(".")[2]


def attributes_of(value: object) -> "dict[str, Any] | None":
    if issubclass(type(value), type):
        proxy = type.__dict__["__dict__"].__get__(value)
        found = gc.get_referents(proxy)[0]
    else:
        try:
            found = object.__getattribute__(value, "__dict__")
        except Exception:
            return None
    return found if type(found) is dict else None


def is_logger(value: object) -> bool:
    logger = (attributes_of(sys.modules.get("logging")) or {}).get("Logger", ())
    return issubclass(type(value), logger)


def _is_same(old: object, new: object) -> bool:
    """An equal copy is no change: by itself, it would not have been noticed either."""
    with suppress(Exception):
        return old is new or (type(old) is type(new) and type(old) in COPIERS and old == new)
    return False


class Containers:
    """Those of one built-in type. The type's own comparison is quick, and starts with identity."""

    def __init__(self, kind: type) -> None:
        self._equal: Callable[[Any, Any], bool] = vars(kind)["__eq__"]
        self._copy = COPIERS[kind]
        self._places: list[Place] = []
        self._live: list[Any] = []
        self._copies: list[Any] = []

    def add(self, place: Place, live: object) -> None:
        self._places.append(place)
        self._live.append(live)
        self._copies.append(self._copy(live))

    def _changed(self) -> Iterator[int]:
        results: list[bool] = []
        pairs = map(self._equal, self._live, self._copies)
        while len(results) < len(self._live):
            try:
                results.extend(pairs)
            except Exception:  # two different objects were compared
                results.append(False)
        index = -1
        with suppress(ValueError):
            while True:
                yield (index := results.index(False, index + 1))

    def changes(self) -> Iterator[Change]:
        for index in list(self._changed()):
            place, old = self._places[index], self._copies[index]
            live = self._live[index]
            new = self._copies[index] = self._copy(live)
            if not isinstance(new, dict):
                members = tuple(old ^ new) if isinstance(new, set) else ()
                yield Change(place, container=live, members=members)
                continue
            for key in {**old, **new}:
                if not _is_same(old.get(key, ABSENT), new.get(key, ABSENT)):
                    yield Change(place, key, old.get(key, ABSENT), new.get(key, ABSENT), live)


class Counters:
    """An itertools.count shows where it stands only in its repr."""

    def __init__(self) -> None:
        self._last: dict[object, tuple[Place, str]] = {}

    def add(self, place: Place, live: object) -> None:
        self._last[live] = place, repr(live)

    def changes(self) -> Iterator[Change]:
        for live, (place, old) in list(self._last.items()):
            if repr(live) != old:
                self.add(place, live)
                yield Change(place, container=live)


class State:
    def __init__(self, is_ignored: Callable[[str], bool]) -> None:
        self._is_ignored = is_ignored
        self._kinds = {kind: Containers(kind) for kind in COPIERS}
        self._counters = Counters()
        self._seen: dict[int, object] = {}
        self.modules: set[str] = set()

    def changes(self) -> list[Change]:
        """Since the last call."""
        found = [change for kind in self._kinds.values() for change in kind.changes()]
        return [*found, *self._counters.changes()]

    def ignore(self, value: object) -> None:
        self._seen[id(value)] = value

    def watch(self, name: str, module: object) -> None:
        self.modules.add(name)
        queue = deque(self._watch_attributes(name, name, module, 0))
        while queue:
            label, value, depth = queue.popleft()
            if issubclass(type(value), LEAVES) or id(value) in self._seen or depth > DEPTH:
                continue
            attributes = attributes_of(value) or {}
            if issubclass(type(value), type) and attributes.get("__module__") != name:
                continue
            self.ignore(value)
            if not self._is_ignored(label):
                queue += self._watch_value(name, label, value, depth)

    def _watch_attributes(
        self, module: str, label: str, holder: object, depth: int
    ) -> Iterator[tuple[str, Any, int]]:
        attributes = attributes_of(holder)
        if attributes is None or id(attributes) in self._seen:
            return
        self.ignore(attributes)
        self._kinds[dict].add(Place(module, label, holder), attributes)
        for key, value in list(attributes.items()):
            # Setting the level of any logger clears the caches of all.
            is_shown = isinstance(key, str) and not key.startswith("__")
            if is_shown and not (key == "_cache" and is_logger(holder)):
                yield f"{label}.{key}", value, depth + 1

    def _watch_value(
        self, module: str, label: str, value: Any, depth: int
    ) -> Iterator[tuple[str, Any, int]]:
        if type(value) in (WeakKeyDictionary, WeakValueDictionary):
            value = value.data
        kind = next((kind for kind in COPIERS if issubclass(type(value), kind)), None)
        if kind:
            self._kinds[kind].add(Place(module, label, None), value)
        if kind is dict:
            # A table is followed to its end, however deeply it is nested.
            for item in list(dict.values(value)):
                is_table = issubclass(type(item), (dict, list, set))
                yield label, item, min(depth + 1, DEPTH) if is_table else depth + 1
        elif type(value) is count:
            self._counters.add(Place(module, label, None), value)
        elif type(value) is types.MethodWrapperType:  # as in `next_id = count().__next__`
            yield label, value.__self__, depth
        elif type(value) is types.MappingProxyType:
            yield label, gc.get_referents(value)[0], depth
        elif type(value) is types.FunctionType:
            # Decorators keep their registries in closures and attributes.
            cells = value.__closure__ or () if depth == 1 else ()
            for name, cell in zip(value.__code__.co_freevars, cells):
                yield from ((f"{label}.{name}", item, DEPTH) for item in gc.get_referents(cell))
            if not value.__dict__:
                return
        yield from self._watch_attributes(module, label, value, depth)
