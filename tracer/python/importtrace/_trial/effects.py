"""When the edited program has started: what would the deferred modules have done to the others?

It imports them one by one and watches. The request is a JSON file with `deferred` (module names in
their old order), `root`, `own` (name to file), `shared` (the packages that another library
imports), `unneeded` (modules that may load only because one with an effect was kept) and
`modules`, as for imports.py. If the reply is `again`, it must be asked anew, as looks.py explains.
With `thorough` it never is. Lines of JSON go to the same path plus ".reply".
"""

import abc
import atexit
import codecs
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import FrameType
from typing import Any

from .calls import Calls
from .harm import adapted_types, draws_number, home_of, is_stdlib, matters
from .imports import Json, failures_of, read_request, reply
from .keepers import Keepers
from .looks import SweptState
from .moment import Changes, Moment, loggers_with_levels
from .neighbours import is_named_in
from .objects import KEPT, unbuilt_objects
from .state import Change, Place, attributes_of
from .subclasses import Askers
from .users import module_names, program_files, users_of_packages

FILE_EVENTS = {"os.mkdir", "os.rename", "os.symlink", "os.link"}


def _settings(loggers: list[Any]) -> dict[str, object]:
    """The state that no module's attributes lead to. C holds most of it."""
    found: dict[str, object] = {
        f"the level of the logger {logger.name}": logger.level for logger in loggers
    }
    found["the working directory"] = os.getcwd()
    found["the recursion limit"] = sys.getrecursionlimit()
    found["the garbage collector"] = gc.isenabled(), gc.get_threshold()
    os.umask(mask := os.umask(0o77))
    found["the umask"] = mask
    if decimal := sys.modules.get("_decimal"):
        context = decimal.getcontext()
        found["decimal's context"] = context.prec, context.rounding, dict(context.traps)
    if locale := sys.modules.get("_locale"):
        found["the locale"] = locale.setlocale(locale.LC_ALL)
    if socket := sys.modules.get("_socket"):
        found["the default timeout of sockets"] = socket.getdefaulttimeout()
    return found


def _top(name: str) -> str:
    return name.partition(".")[0]


class Inspection:
    def __init__(self, request: dict[str, Any], path: str, changes: Changes) -> None:
        self._files: dict[str, str] = request["own"]
        self._own, self._shared = set(self._files), set(request["shared"])
        names = module_names(self._files, request["root"])
        self._users, self._program = users_of_packages(names), program_files(names)
        self._moment, self._keepers = Moment(self._program, changes), Keepers(self._own)
        self._order = [name for name in request["deferred"] if name not in sys.modules]
        self._deferred = set(self._order)
        self._unneeded = self._deferred | set(request["unneeded"])
        self._running: list[str] = []
        self._waiting: dict[str, list[str]] = {}  # by a package that is loading: its loaded modules
        self._subclasses: list[tuple[str, type]] = []
        loaded = (file for name, file in self._files.items() if name not in self._deferred)
        self._loggers = loggers_with_levels(loaded)
        borders = {name if name in self._own else _top(name) for name in self._order}
        looks = 0 if request.get("thorough") else 2 * len(borders)
        self._state = SweptState(looks, self._may_matter, f"{path}.changing")
        self._settings = _settings(self._loggers)
        self._calls = Calls(self._state.modules.__contains__, self._running)
        self._root: str = request["root"]
        self._origins: dict[str, str] = request["origins"]
        self.effects: dict[str, str] = {}

    def _blame(self, what: str, inner: str = "") -> None:
        """`inner` is the very module that did it, where the running one answers for a library."""
        if self._running and (self._running[-1] in self._own or not is_stdlib(self._running[-1])):
            is_inside = _top(inner) == _top(self._running[-1])
            self.effects.setdefault(inner if is_inside else self._running[-1], what)

    def _may_matter(self, change: Change) -> bool:
        """Whoever made it: the project's own modules are held to the most."""
        return matters(change, "__main__", self._own, self._unneeded)

    def _look(self) -> None:
        """Puts all that has changed since the last look down to the running module."""
        sys.settrace(None)
        sys.setprofile(None)
        changes, settings = self._state.changes(), _settings(self._loggers)
        if self._state.has_missed:
            return
        for change in changes if self._running else ():
            is_adapter = any(map(self._is_foreign, adapted_types(change)))
            if is_adapter or matters(change, self._running[-1], self._own, self._unneeded):
                label = change.label.removesuffix("._data").lstrip("_")
                label = label.replace("posix.environ", "os.environ")
                is_strict = label == "os.environ" or draws_number(change, self._own)
                is_spared = not is_strict and self._calls.is_own_business(change)
                is_spared = is_spared and not self._is_read_elsewhere(change)
                is_spared |= change.name.startswith(KEPT)
                if not is_spared and not self._is_private(change.place.module):
                    self._blame(f"changes {label}", self._calls.actor_of(change))
        for name, value in settings.items():
            if self._settings.get(name, value) != value:
                self._blame(f"sets {name}")
        self._settings = settings
        self._calls.start()

    def _is_read_elsewhere(self, change: Change) -> bool:
        """A table of the project that other files look into is no cache, however it is filled."""
        home = self._files.get(change.place.module)
        if not home or change.place.holder is not None:
            return False
        others = tuple(path for path in self._program if path != os.path.abspath(home))
        return is_named_in(change.label, others)

    def _watch_reads(self) -> None:
        is_own = self._running and self._running[-1] in self._own
        sys.setprofile(self._on_profile if is_own else None)

    def _on_profile(self, frame: FrameType, event: str, function: object) -> None:
        if what := self._moment.read_by(frame, event, function):
            self._blame(what)

    def _on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """An earlier run has left its files behind, so only the attempt shows who makes them."""
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if not (writes or event in FILE_EVENTS) or not self._running or type(arguments[0]) is int:
            return
        path, caller = os.path.abspath(os.fsdecode(arguments[0])), sys._getframe(1)
        is_passing = caller.f_code.co_filename.endswith(("_external>", "/tempfile.py"))
        # A library looks after its own files, which are elsewhere.
        is_ours = self._running[-1] in self._own or path.startswith(f"{self._root}/")
        if is_ours and not is_passing and not path.startswith("/dev/"):
            self._blame(f"writes {path.removeprefix(f'{self._root}/')}")

    def _is_private(self, victim: str) -> bool:
        """Whether it is a deferred library that nobody can reach without the running module."""
        top = _top(victim)
        if top not in self._deferred or top in self._own or top in self._shared or is_stdlib(top):
            return False
        # The rest of an object's module runs without building it.
        users = [] if self._calls.builder else self._users.get(top, [])
        return bool(users) and all(any(map(self._is_loading, names)) for names in users)

    def _is_foreign(self, kind: type) -> bool:
        """Whether the program can have this class without the running module."""
        home = home_of(kind)
        if not self._running or home not in self._state.modules or self._is_private(home):
            return False
        if is_stdlib(home) or home in self._own or home not in self._unneeded:
            return True
        return _top(home) != _top(self._running[-1]) and _top(home) in self._users

    def _is_loading(self, name: str) -> bool:
        """Whether nobody can import it without all that is running now."""
        return any(f"{name}.".startswith(f"{outer}.") for outer in self._running)

    def _note_subclasses(self, name: str) -> None:
        for value in list((attributes_of(sys.modules.get(name)) or {}).values()):
            if issubclass(type(value), type) and vars(value).get("__module__") == name:
                bases = ((base, vars(base).get("__module__")) for base in value.__mro__[1:])
                self._subclasses += [
                    (name, base)
                    for base, module in bases
                    if isinstance(module, str) and not self._is_loading(module)
                ]

    def _load(self, load: Callable[[ModuleSpec], object], spec: ModuleSpec) -> object:
        name, outer = spec.name, self._running[-1] if self._running else ""
        # Looking takes milliseconds, so a library answers for its modules as a whole.
        is_inner = _top(name) == _top(outer) or (is_stdlib(name) and is_stdlib(outer))
        is_border = name in self._own or not is_inner
        if is_border:
            self._look()
        self._running.append(name)
        self._watch_reads()
        try:
            return load(spec)
        finally:
            if is_border:
                self._look()
            if name in self._own or outer in self._own or _top(name) in self._users:
                self._note_subclasses(name)
                package = next(each for each in self._running if f"{name}.".startswith(f"{each}."))
                self._waiting.setdefault(package, []).append(name)
            self._running.pop()
            self._keepers.add(self._waiting.get(name, []))
            for ready in self._waiting.pop(name, []):
                self._state.watch(ready, sys.modules.get(ready))
            self._watch_reads()

    def _intercept(self) -> None:
        register_codec, register_class = codecs.register, abc.ABCMeta.register
        set_handler = sys.modules["_signal"].signal

        def register_exit(function: object, *_: object, **__: object) -> object:
            change = Change(Place("atexit", "atexit", None))
            if self._running and matters(change, self._running[-1], self._own, self._deferred):
                self._blame("registers a function with atexit")
            return function

        def register(search: Any) -> None:
            self._blame("registers a codec")
            register_codec(search)

        def adopt(cls: abc.ABCMeta, subclass: type) -> type:
            is_new = isinstance(subclass, type) and self._is_foreign(cls)
            if is_new and self._is_foreign(subclass) and not issubclass(subclass, cls):
                self._blame(f"registers {subclass.__name__} with {cls.__name__}")
            return register_class(cls, subclass)

        def handle(number: int, handler: object) -> object:
            # Even a call that changes nothing fails outside the main thread.
            names = {each.value: each.name for each in signal.Signals}
            self._blame(f"sets the handler of {names.get(number, number)}")
            return set_handler(number, handler)

        sys.addaudithook(self._on_audit)
        type.__setattr__(abc.ABCMeta, "register", adopt)
        vars(sys.modules["_signal"])["signal"] = handle
        importlib = vars(sys.modules["_frozen_importlib"])
        load = importlib["_load_unlocked"]
        importlib["_load_unlocked"] = lambda spec: self._load(load, spec)
        vars(codecs)["register"] = register
        # weakref and logging register their own clean-up for whoever calls them first.
        vars(atexit)["register"] = lambda *rest, **options: (
            rest[0] if is_stdlib(sys._getframe(1).f_globals["__name__"]) else register_exit(*rest)
        )
        type.__setattr__(threading.Thread, "start", lambda _: self._blame("starts a thread"))
        # Or concurrent.futures would refuse to load this late.
        vars(threading)["_SHUTTING_DOWN"] = False

    def _blame_subclasses(self) -> None:
        """A subclass is missed only by code that asks its base for them."""
        files = {*self._files.values(), *self._program}
        for _, base in self._subclasses:
            if not is_stdlib(base.__module__):
                files.add(getattr(sys.modules.get(base.__module__), "__file__", None) or "")
        askers = Askers(files if self._subclasses else ())
        for name, base in self._subclasses:
            home = base.__module__
            # As with its other state, a library that goes as a whole looks after this itself.
            is_inner = name not in self._own and _top(name) == _top(home) and home in self._unneeded
            if not is_inner and askers.may_ask(base.__name__, is_stdlib(home)):
                self.effects.setdefault(name, f"adds to {base.__name__}.__subclasses__()")

    def _check_origin(self, name: str) -> None:
        """The program may have changed sys.path since the time when it used to import this."""
        if "." in name or name in sys.modules or not (old := self._origins.get(name)):
            return
        file = getattr(find_spec(name), "origin", None)
        if not file or os.path.realpath(file) != os.path.realpath(old):
            self.effects[name] = f"later would find {file or 'nothing'}, as the path has changed"

    def run(self) -> bool:
        """Returns whether it could tell who made each change."""
        self._intercept()
        self._state.ignore(sys.modules)
        self._state.ignore(self)  # the closures of _intercept lead to it
        for name, module in list(sys.modules.items()):
            if _top(name) not in (__package__, "sitecustomize"):
                self._state.watch(name, module)
        self._keepers.add(sys.modules)
        for name in self._order:
            # imports.py tells whether the ones that the edits name can be imported.
            with suppress(BaseException):
                self._check_origin(name)
                import_module(name)
        sys.settrace(None)
        self._state.finish()
        if self._state.has_missed:
            return False
        self._blame_subclasses()
        for giver, holder in self._keepers.holders(self._calls.handed):
            self.effects.setdefault(giver, f"adds to {holder}")
        return True

    def build_objects(self, item: Json) -> Iterator[Json]:
        """Building an object may act too, as when a metric joins its library's registry."""
        found = self.effects
        for module, function, statements in unbuilt_objects(item):
            self.effects, self._calls.builder = {}, function.__code__
            self._look()
            self._running.append(module)
            self._watch_reads()
            with suppress(BaseException):
                function()
            self._look()
            self._running.pop()
            sys.settrace(None)
            if what := self.effects.get(module):
                yield from ({**s, "module": item["module"], "building": what} for s in statements)
        self.effects, self._calls.builder = found, None


def inspect(path: str, changes: Changes) -> None:
    request = read_request(path)
    # The trial's sitecustomize lies beside the request, and is no part of the program.
    if os.path.dirname(request["own"].get("sitecustomize", "")) == os.path.dirname(path):
        del request["own"]["sitecustomize"]
    request["own"].setdefault("__main__", getattr(sys.modules["__main__"], "__file__", sys.argv[0]))
    inspection = Inspection(request, path, changes)
    if not inspection.run():
        reply(path, [{"again": True}, {"done": True}])
        return
    effects = [{"module": name, "effect": what} for name, what in inspection.effects.items()]
    effects += [line for item in request["modules"] for line in inspection.build_objects(item)]
    # Some modules load only inside their program, so imports.py cannot speak for their names.
    failures = [
        failure
        for item in request["modules"]
        if item["module"] in sys.modules
        for failure in failures_of(item, [{**s, "attributes": []} for s in item["statements"]])
    ]
    reply(path, [*effects, *failures, {"done": True}])
