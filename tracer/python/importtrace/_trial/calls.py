"""Tells what a module does for itself from what it is told to do, by watching who calls it and how.

While a module loads, it calls others in three ways:

    DEBUG = settings.DEBUG                  a read: it only looks at an attribute
    TYPES = mimetypes.MimeTypes()           a question: it uses the answer
    mimetypes.add_type("text/x-a", ".a")    an order: it drops the answer, or hands over its code

The last two both make mimetypes read its tables. For the question, it does so of its own accord, as
it will for whoever asks next, so nobody can miss it. Caches and counters are changed in the same
way, and so is everything that a read changes.
"""

import dis
import gc
import sys
import weakref
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from .neighbours import functions_beside, is_read_only_by_key
from .state import ABSENT, Change, attributes_of

STORES = {code for name, code in dis.opmap.items() if name.startswith(("STORE_", "DELETE_"))}
READS = {dis.opmap.get(name) for name in ("LOAD_ATTR", "LOAD_METHOD")}
MUTATORS = {"add", "append", "discard", "extend", "insert", "remove", "update"}
OURS = __package__
READ, QUESTION, ORDER = "read", "question", "order"
CACHE, POP_TOP = dis.opmap.get("CACHE"), dis.opmap["POP_TOP"]
# `Model[Item]` only asks for a type, although it names one of the caller's classes.
LOOKUPS = "__class_getitem__", "__getitem__"


class Call(NamedTuple):
    """A running function, and the call from the loading code that led to it."""

    package: str
    kind: str
    entry: CodeType
    arguments: tuple[object, ...]


class Run(NamedTuple):
    """One run of a function or of a module's body."""

    call: "Call | None"  # None for the loading code
    values: tuple[object, ...]  # its own arguments, if it may change something
    actor: str  # the module that was loading


class Steps(NamedTuple):
    """What a function's bytecode does."""

    reads: set[str]
    sets: set[str]
    changes_items: bool
    mutates: bool  # whether it may change a container in any way
    fetches: bool  # whether it looks up an item, and returns something
    adds: bool
    counts: set[str]
    branches: bool


def _counted(steps: list[dis.Instruction]) -> Iterator[str]:
    """The names that are set to something plus one."""
    for index, one in enumerate(steps[:-1]):
        add = steps[index + 1]
        is_one = one.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and one.argval == 1
        if is_one and (add.opname.endswith("_ADD") or add.argrepr in ("+", "+=")):
            after = steps[index + 2 : index + 4]
            yield from (step.argval for step in after if step.opcode in STORES)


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
    changes_items = names & {"STORE_SUBSCR", "DELETE_SUBSCR"} or reads & {
        "setdefault",
        "pop",
        "clear",
    }
    return Steps(
        reads,
        sets,
        bool(changes_items),
        bool(changes_items or reads & MUTATORS),
        looks_up and any(map(_returns_value, steps, steps[1:])),
        "INPLACE_ADD" in names or any(step.argrepr == "+=" for step in steps),
        reads & set(_counted(steps)),
        any("JUMP_" in name or "EXC" in name for name in names),
    )


def _steps_at(frame: FrameType) -> "tuple[int, int | None]":
    """The opcode that the frame is running, and the next."""
    code, start = frame.f_code.co_code, frame.f_lasti
    end = start + 2
    while code[start] == CACHE:
        start -= 2
    while end < len(code) and code[end] == CACHE:
        end += 2
    return code[start], code[end] if end < len(code) else None


def _flat(values: Any) -> Iterator[object]:
    for value in values:
        yield value
        if type(value) in (tuple, dict):
            yield from value.values() if type(value) is dict else value


def _collects(change: Change, arguments: tuple[object, ...]) -> bool:
    """Whether the new entry gathers what the caller gave, as `setdefault(key, []).append` does."""
    if change.place.holder is not None or type(change.new) not in (list, set, dict):
        return False
    given = {id(value) for value in arguments if value is not None and type(value) is not bool}
    given -= set(map(id, _flat([change.key])))
    new: Any = change.new
    return any(id(item) in given for item in _flat([*new, new]))


def _is_initialiser(code: CodeType) -> bool:
    """Whether its module calls it when it finds that something which it sets is not yet set."""
    callers = (f for f in functions_beside(code.co_filename) if code.co_name in f.co_names)
    return any(_steps(f).branches and _steps(f).reads & _steps(code).sets for f in callers)


def _is_cache(name: str, writer: CodeType) -> bool:
    """Whether every function that looks in it also fills it. A registry has mere readers."""
    users = [f for f in functions_beside(writer.co_filename) if name in f.co_names + f.co_freevars]
    # If two offer a default, then it matters which comes first.
    if sum("setdefault" in _steps(f).reads for f in users) > 1:
        return False
    return bool(users) and all(_steps(f).changes_items or name in _steps(f).sets for f in users)


def _works_on_another(code: CodeType, values: tuple[object, ...], change: Change) -> bool:
    """Whether it is given or makes something of that name, and that is not what has changed."""
    name = change.name
    found: list[object] = []
    if code.co_name == "__new__" and change.place.holder is None and name in _steps(code).sets:
        found.append(None)
    for value in (inner for one in values for inner in (one if type(one) is tuple else [one])):
        kind = value if issubclass(type(value), type) else type(value)
        for holder in value, *vars(type)["__mro__"].__get__(kind):
            if name in (attributes := attributes_of(holder) or {}):
                inside = attributes[name], *gc.get_referents(attributes_of(attributes[name]))
                found += [attributes] if change.place.holder is not None else inside
    return bool(found) and not any(value is change.container for value in found)


class Calls:
    def __init__(self, is_watched: Callable[[str], bool], running: list[str]) -> None:
        """All code outside the watched modules counts as that of the loading one.

        The caller keeps `running` up to date: the modules that are loading, innermost last.
        """
        self._is_watched, self._modules = is_watched, running
        self.builder: CodeType | None = None  # it holds a statement from a module's body
        # By its id: a function or class that loading code has handed to a watched one, and who did.
        self.handed: dict[int, tuple[object, str]] = {}
        self._runs: dict[int, Run] = {}  # by the id of a frame
        self._loading: dict[int, tuple[CodeType, str]] = {}  # with the module that first ran it
        self._called: dict[int, tuple[CodeType, list[Run]]] = {}

    def start(self) -> None:
        """Forgets the calls that have ended. The program may have had its own trace function."""
        self._loading, self._called = {}, {}
        frame: FrameType | None = sys._getframe()
        while frame:
            if (run := self._runs.get(id(frame))) and frame.f_globals.get("__package__") != OURS:
                self._note(frame.f_code, run)
            frame = frame.f_back
        sys.settrace(self._on_call)

    def _is_defined_by_loading(self, value: object) -> bool:
        if type(value) is FunctionType:
            return not self._is_watched(value.__module__)
        # A class, or a wrapper that has taken on the name of a function.
        attributes = attributes_of(value) or {}
        is_definition = issubclass(type(value), type) or "__wrapped__" in attributes
        return is_definition and not self._is_watched(str(attributes.get("__module__", "builtins")))

    def _is_loading_code(self, value: object) -> bool:
        # A metaclass is called to make one of the caller's classes.
        is_class = issubclass(type(value), type)
        is_metaclass = is_class and type in vars(type)["__mro__"].__get__(value)
        return is_metaclass or self._is_defined_by_loading(value)

    def _call_of(self, frame: FrameType, caller: FrameType, package: str) -> Call:
        code, run = frame.f_code, self._runs.get(id(caller))
        outer = run.call if run else None
        step, following = _steps_at(caller)
        drops_result = step in STORES or following == POP_TOP
        if outer and outer.kind == READ:
            return outer
        if step in READS and not drops_result:
            return Call(package, READ, code, ())
        if not outer:
            arguments = tuple(_flat(frame.f_locals.values()))
            hands_code = code.co_name not in LOOKUPS and any(map(self._is_loading_code, arguments))
            for value in filter(self._is_defined_by_loading, arguments) if hands_code else ():
                self.handed.setdefault(id(value), (value, "".join(self._modules[-1:])))
            return Call(package, ORDER if hands_code or drops_result else QUESTION, code, arguments)
        if outer.package == package:
            return outer
        return outer._replace(package=package, kind=outer.kind if drops_result else QUESTION)

    def _on_call(self, frame: FrameType, *_: object) -> None:
        code, caller, module = frame.f_code, frame.f_back, frame.f_globals.get("__name__")
        actor = self._modules[-1] if self._modules else ""
        caller = None if code is self.builder else caller
        if not caller or type(module) is not str or not self._is_watched(module):
            run = Run(None, (), actor)
        else:
            call, steps = self._call_of(frame, caller, module.partition(".")[0]), _steps(code)
            values = tuple(frame.f_locals.values()) if steps.sets or steps.mutates else ()
            run = Run(call, values, actor)
        self._runs[id(frame)] = run
        self._note(code, run)

    def _note(self, code: CodeType, run: Run) -> None:
        if not run.call:
            self._loading.setdefault(id(code), (code, run.actor))
        elif _steps(code).sets or _steps(code).mutates:
            self._called.setdefault(id(code), (code, []))[1].append(run)

    def _writers(self, change: Change) -> list[tuple[CodeType, Call, str]]:
        """The runs of watched functions that may have made the change, with their actors."""
        name, is_attribute = change.name, change.place.holder is not None
        return [
            (code, run.call, run.actor)
            for code, runs in self._called.values()
            if name in code.co_names + code.co_freevars
            and (name in _steps(code).sets if is_attribute else _steps(code).mutates)
            for run in runs
            if run.call and not _works_on_another(code, run.values, change)
        ]

    def _direct_actors(self, change: Change) -> list[str]:
        """The modules whose loading code may have made the change itself."""
        name, is_attribute = change.name, change.place.holder is not None
        return [
            actor
            for code, actor in self._loading.values()
            if name in code.co_names and (not is_attribute or name in _steps(code).sets)
        ]

    def actor_of(self, change: Change) -> str:
        """The one module whose loading can have made the change, or ""."""
        actors = {*self._direct_actors(change), *(actor for *_, actor in self._writers(change))}
        return actors.pop() if len(actors) == 1 else ""

    def is_own_business(self, change: Change) -> bool:
        """Whether it would be made again if needed, or concerns only the loading code's things."""
        found = self._writers(change)
        old, new = change.old, change.new
        grows = type(old) is int and type(new) is int and old < new
        if grows and any(change.name in _steps(code).counts for code, *_ in found):
            return True
        if not found or self._direct_actors(change):
            return False
        writers = [(code, call) for code, call, _ in found if call.kind != READ]
        if not writers or self._is_note(change):
            return True
        if change.key is ABSENT:
            return False
        if grows and any(_steps(code).adds for code, _ in writers):
            return True
        return not any(self._is_told(change, code, call) for code, call in writers)

    def _is_note(self, change: Change) -> bool:
        """Whether it is filed under a new class or function, so that nobody else can ask for it."""
        keys = change.members if change.key is ABSENT else (change.key,)
        keys = tuple(key() if type(key) is weakref.ref else key for key in keys)
        are_new = all(any(map(self._is_defined_by_loading, _flat([key]))) for key in keys)
        if not keys or not are_new or change.place.holder is not None:
            return False
        return "._" in change.label and is_read_only_by_key(change.name, change.place.module)

    def _is_told(self, change: Change, writer: CodeType, call: Call) -> bool:
        name, is_entry = change.name, call.entry is writer
        if _collects(change, call.arguments):
            return True
        # Carrying out an order may fill a cache on the way.
        is_aside = not is_entry and _steps(writer).fetches and change.place.holder is None
        if call.kind == ORDER and not (is_aside and _is_cache(name, writer)):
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
