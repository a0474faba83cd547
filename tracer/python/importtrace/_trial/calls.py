"""Tells what a module does for itself from what it is told to do, by watching who calls it and how.

While a module loads, it calls others in two ways:

    TYPES = mimetypes.MimeTypes()           a question: it uses the answer
    mimetypes.add_type("text/x-a", ".a")    an order: it drops the answer, or hands over its code

Both make mimetypes read its tables. In the first, mimetypes does so of its own accord, as it will
for whoever asks next, so nobody can miss it. Caches and counters are changed in the same way.
"""

import dis
import sys
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from .state import ABSENT, Change, attributes_of

STORES = {code for name, code in dis.opmap.items() if name.startswith(("STORE_", "DELETE_"))}
CACHE, POP_TOP = dis.opmap.get("CACHE"), dis.opmap["POP_TOP"]
# `Model[Item]` only asks for a type, although it names one of the caller's classes.
LOOKUPS = "__class_getitem__", "__getitem__"


class Call(NamedTuple):
    """A running function, and the call from the loading code that led to it."""

    package: str
    is_order: bool
    entry: CodeType
    arguments: tuple[object, ...]


class Steps(NamedTuple):
    """What a function's bytecode does."""

    reads: set[str]
    sets: set[str]
    changes_items: bool
    fetches: bool  # whether it looks up an item, and returns something
    adds: bool
    branches: bool


def _returns_value(step: dis.Instruction, after: dis.Instruction) -> bool:
    return after.opname == "RETURN_VALUE" and step.opname != "LOAD_CONST"


@cache
def _steps(code: CodeType) -> Steps:
    steps = list(dis.get_instructions(code))
    named = [step for step in steps if isinstance(step.argval, str)]
    reads = {step.argval for step in named if step.opname.startswith("LOAD_")}
    sets = {step.argval for step in named if step.opname in ("STORE_GLOBAL", "STORE_ATTR")}
    names = {step.opname for step in steps}
    looks_up = bool(names & {"BINARY_SUBSCR"} or reads & {"get", "setdefault"})
    looks_up |= any(step.argrepr == "[]" for step in steps)
    return Steps(
        reads,
        sets,
        bool(names & {"STORE_SUBSCR", "DELETE_SUBSCR"} or reads & {"setdefault", "pop", "clear"}),
        looks_up and any(map(_returns_value, steps, steps[1:])),
        "INPLACE_ADD" in names or any(step.argrepr == "+=" for step in steps),
        any("JUMP_" in name or "EXC" in name for name in names),
    )


def _functions_in(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            # Only a function's body has this flag, and not a class's.
            yield from [inner] if inner.co_flags & 1 else []
            yield from _functions_in(inner)


@cache
def _functions_beside(path: str) -> list[CodeType]:
    try:
        with open(path, "rb") as file:
            return list(_functions_in(compile(file.read(), path, "exec", dont_inherit=True)))
    except (OSError, SyntaxError, ValueError):
        return []


def _drops_result(frame: FrameType) -> bool:
    code, start = frame.f_code.co_code, frame.f_lasti
    end = start + 2
    while code[start] == CACHE:
        start -= 2
    while end < len(code) and code[end] == CACHE:
        end += 2
    return code[start] in STORES or (end < len(code) and code[end] == POP_TOP)


def _flat(values: Any) -> Iterator[object]:
    for value in values:
        yield value
        if type(value) in (tuple, dict):
            yield from value.values() if type(value) is dict else value


def _is_initialiser(code: CodeType) -> bool:
    """Whether its module calls it when it finds that something which it sets is not yet set."""
    callers = (f for f in _functions_beside(code.co_filename) if code.co_name in f.co_names)
    return any(_steps(f).branches and _steps(f).reads & _steps(code).sets for f in callers)


def _is_cache(name: str, writer: CodeType) -> bool:
    """Whether every function that looks in it also fills it. A registry has mere readers."""
    users = [f for f in _functions_beside(writer.co_filename) if name in f.co_names + f.co_freevars]
    return bool(users) and all(_steps(f).changes_items or name in _steps(f).sets for f in users)


class Calls:
    def __init__(self, is_watched: Callable[[str], bool]) -> None:
        """All code outside the watched modules counts as that of the loading one."""
        self._is_watched = is_watched
        self._running: dict[int, Call | None] = {}  # by the id of a frame
        self._loading: dict[int, CodeType] = {}
        self._called: dict[int, tuple[CodeType, list[Call]]] = {}

    def start(self) -> None:
        """Forgets the calls so far. The program may have had a trace function of its own."""
        self._loading, self._called = {}, {}
        sys.settrace(self._on_call)

    def _is_loading_code(self, value: object) -> bool:
        if type(value) is FunctionType:
            return not self._is_watched(value.__module__)
        if not issubclass(type(value), type):
            return False
        module = (attributes_of(value) or {}).get("__module__", "builtins")
        # A metaclass is called to make one of the caller's classes.
        return type in vars(type)["__mro__"].__get__(value) or not self._is_watched(str(module))

    def _on_call(self, frame: FrameType, *_: object) -> None:
        code, caller, module = frame.f_code, frame.f_back, frame.f_globals.get("__name__")
        if not caller or type(module) is not str or not self._is_watched(module):
            self._running[id(frame)], self._loading[id(code)] = None, code
            return
        package, call = module.partition(".")[0], self._running.get(id(caller))
        if not call:
            arguments = tuple(_flat(frame.f_locals.values()))
            hands_code = code.co_name not in LOOKUPS and any(map(self._is_loading_code, arguments))
            is_order = hands_code or _drops_result(caller)
            call = Call(package, is_order, code, arguments)
        elif call.package != package:
            call = Call(package, call.is_order and _drops_result(caller), *call[2:])
        self._running[id(frame)] = call
        calls = self._called.setdefault(id(code), (code, []))[1]
        if not calls or calls[-1] is not call:
            calls.append(call)

    def is_own_business(self, change: Change) -> bool:
        """Whether it is a cache, a counter or a first use, and would be made again if needed."""
        name, is_attribute = change.label.rpartition(".")[2], change.place.holder is not None
        if change.key is ABSENT:
            return False
        writers = [
            (code, calls)
            for code, calls in self._called.values()
            if name in code.co_names + code.co_freevars
            and (name in _steps(code).sets if is_attribute else _steps(code).changes_items)
        ]
        if not writers:
            return False
        for code in self._loading.values():
            if name in code.co_names and (name in _steps(code).sets or not is_attribute):
                return False
        old, new = change.old, change.new
        counts = type(old) is int and type(new) is int and old < new
        if counts and any(_steps(code).adds for code, _ in writers):
            return True
        return not any(
            self._is_told(change, name, code, call) for code, calls in writers for call in calls
        )

    def _is_told(self, change: Change, name: str, writer: CodeType, call: Call) -> bool:
        is_entry = call.entry is writer
        # Carrying out an order may fill a cache on the way.
        is_aside = not is_entry and _steps(writer).fetches and change.place.holder is None
        if call.is_order and not (is_aside and _is_cache(name, writer)):
            is_bare = all(value is None for value in call.arguments)
            return not (is_bare and _is_initialiser(call.entry))
        if self._is_loading_code(change.new) and call.entry.co_name not in LOOKUPS:
            return True
        # An answer may be used although the call is made to set something.
        is_plain = change.new is None or type(change.new) is bool
        is_given = any(value is change.new for value in call.arguments)
        if is_given and (is_entry or not (is_plain or is_aside)):
            return True
        if change.place.holder is not None:
            return is_entry and not _steps(writer).branches
        names = (part for part in _flat([change.key]) if type(part) is str)
        is_named = any(part is value for part in names for value in call.arguments)
        return is_named and not _is_cache(name, writer)
