"""Tells a change that a program may count on from the bookkeeping that any import causes."""

import os
import re
import sys
import types
from itertools import count

from .state import ABSENT, Change, attributes_of, is_logger

# The interpreter's own records, which every import and class changes. They are not watched.
BOOKKEEPING = re.compile(
    r"\.manager\.loggerDict\b"
    r"|^(_?cython_\w+|re|sre_\w+|typing|typing_extensions|abc|enum|linecache|importlib|_frozen_importlib\w*"
    r"|zipimport|weakref|threading|_?sysconfig\w*|platform|tempfile|_strptime|ctypes|gettext"
    r"|inspect|concurrent|multiprocessing\.(util|process)|pygments\.token)(\.|$)"
    r"|^sys\.(modules|path_importer_cache|lazy_modules|last_\w+)|^logging\.(_handler|_at_fork|.*\b(manager|loggerDict))"
)
# A library uses these for its own types, warnings and submodules.
SELF_SERVICE = re.compile(
    r"(copyreg|_?(py_)?warnings|atexit|urllib\.parse|pprint|pickle|pkgutil|multiprocessing"
    r"|xml\.etree|sys\.(meta_path|path_hooks))\b"
)
# A library that re-exports another's class may put its own name on it, for its documentation.
# From 3.13, that also removes the class's line number.
DESCRIPTIONS = "__module__", "__doc__", "__firstlineno__"
HEAP_TYPE = 1 << 9


def _standard_modules() -> set[str]:
    """For Python 3.9, which has no list of them."""
    folder = os.path.dirname(os.__file__)
    extensions = [
        path for path in sys.path if path.endswith("/lib-dynload") and os.path.isdir(path)
    ]
    files = [file for path in (folder, *extensions) for file in os.listdir(path)]
    return {*sys.builtin_module_names, *(file.partition(".")[0] for file in files)} - {"test"}


STANDARD_MODULES = getattr(sys, "stdlib_module_names", None) or _standard_modules()


def is_bookkeeping(label: str) -> bool:
    return bool(BOOKKEEPING.search(label))


def is_stdlib(module: str) -> bool:
    return module.partition(".")[0] in STANDARD_MODULES


def home_of(kind: type) -> str:
    """An extension's class that names no module claims to be a built-in one."""
    home = getattr(kind, "__module__", None)
    is_nameless = home == "builtins" and kind.__flags__ & HEAP_TYPE
    return home if type(home) is str and not is_nameless else ""


def adapted_types(change: Change) -> list[type]:
    """The classes under which it is filed in a table of the standard library, such as copyreg's."""
    keys = change.key if type(change.key) is tuple else (change.key,)
    if not is_stdlib(change.place.module) or not callable(change.new):
        return []
    # sqlite3 pairs the class with a protocol of its own.
    return [key for key in keys[:1] if issubclass(type(key), type)]


def draws_number(change: Change, own: set[str]) -> bool:
    """Whether one of the project's counters has moved. Its numbers follow the order of loading."""
    is_counter = type(change.container) is count or type(change.old) is type(change.new) is int
    return is_counter and change.place.module in own


def _is_filled_on_demand(change: Change, is_own: bool) -> bool:
    holder, key = change.place.holder, str(change.key)
    if type(change.old).__name__ == "lazy_import":
        return True
    # A descriptor that gives way to the value that it has fetched, as in six.moves.
    getter = getattr(type(change.old), "__get__", None)
    if change.new is ABSENT and type(getter) is types.FunctionType:
        return "delattr" in getter.__code__.co_names
    if change.old is not ABSENT:
        counts = type(change.old) is type(change.new) is int and key.startswith("_")
        return not is_own and (counts or (change.old is None and key.startswith("_")))
    is_module = sys.modules.get(change.label) is change.new
    if key.startswith("__") or is_module or issubclass(type(change.new), types.ModuleType):
        return True
    if issubclass(type(holder), types.ModuleType) and "__getattr__" in vars(holder):
        return True
    # A cached property, or a proxy that keeps what it has fetched.
    classes = [attributes_of(kind) or {} for kind in type(holder).__mro__]
    return any(
        "__getattr__" in found or hasattr(type(found.get(key)), "__get__") for found in classes
    )


def _is_plain_parent(change: Change) -> bool:
    """A new logger becomes the parent of those named after it, and passes their records on."""
    if change.key != "parent" or not is_logger(change.place.holder):
        return False
    new = attributes_of(change.new) or {}
    handlers = [each for each in new.get("handlers", ()) if type(each).__name__ != "NullHandler"]
    return bool(new.get("propagate")) and not new.get("level") and not handlers


def matters(change: Change, actor: str, own: set[str], deferred: set[str]) -> bool:
    """Whether the program may miss what the module `actor` did while it loaded."""
    victim = change.place.module
    if is_bookkeeping(change.label) or _is_plain_parent(change):
        return False
    if type(change.container) is count:
        return victim in own
    if change.place.holder is not None and change.key in DESCRIPTIONS:
        return False
    if change.place.holder is not None and _is_filled_on_demand(change, victim in own):
        return False
    if actor in own:
        return True
    if is_stdlib(actor) or SELF_SERVICE.match(change.label):
        return False
    is_inside = actor.partition(".")[0] == victim.partition(".")[0]
    # Code that is left with a standard module serves all its users, whenever they load it.
    # An adapter serves only those who have its class, which effects.py judges.
    serves_all = callable(change.new) and not adapted_types(change)
    return not (victim in deferred and (is_inside or (is_stdlib(victim) and not serves_all)))
