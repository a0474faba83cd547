"""Makes a process see edited source that has not been written to its tree.

`fix` links this file as `sitecustomize`. Imports get the edits from prepared bytecode. This serves
the two that bytecode cannot: the entry script, and whatever opens a source file.

It imports nothing that Python has not loaded already, so as not to change what is measured.
"""

import builtins
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

HERE = os.path.dirname(__file__)
TRIAL = os.environ.get("IMPORTTRACE_TRIAL", "")
INSPECTION = os.environ.get("IMPORTTRACE_INSPECTION", "")
real_open = open


class Redirected:
    """Stands in for `open`. A function would turn into a method where a class holds it."""

    def __init__(self, opener: "Callable[..., object]", copies: "dict[str, str]") -> None:
        self.__wrapped__, self._copies = opener, copies
        self._names = set(map(os.path.basename, copies))

    def __call__(self, file: "Any", *rest: "Any", **options: "Any") -> object:
        reads = (rest[0] if rest else options.get("mode", "r")) in ("r", "rb", "rt")
        if reads and isinstance(file, str | os.PathLike) and os.path.basename(file) in self._names:
            file = self._copies.get(os.path.realpath(file), file)
        return self.__wrapped__(file, *rest, **options)

    def __getattr__(self, name: str) -> object:
        return getattr(self.__wrapped__, name)


def run_instead(copy: str) -> None:
    """Python reads a script in C, but tells audit hooks first, and obeys their exception."""

    def hook(event: str, arguments: "tuple[Any, ...]") -> None:
        if event != "cpython.run_file":
            return
        with real_open(copy, "rb") as file:
            code = compile(file.read(), arguments[0], "exec", dont_inherit=True)
        loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
        main = vars(sys.modules["__main__"])
        main.update(__file__=arguments[0], __cached__=None)
        main.update(__loader__=loader("__main__", arguments[0]))
        exec(code, main)
        raise SystemExit

    # Or coverage and debuggers would not see the script.
    vars(hook)["__cantrace__"] = True
    sys.addaudithook(hook)


def inspect_at_end(is_edited: "Callable[[], bool]") -> None:
    pid, real_exit = os.getpid(), os._exit

    def inspect(*signalled: object) -> None:
        nonlocal pid
        # A forked child's exit is not the end of start-up, but a server's worker may hold the app.
        if pid and (signalled or pid == os.getpid()) and is_edited():
            pid = 0
            real_open(f"{INSPECTION}.reply", "a").close()
            sys.path.append(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
            effects = __import__("_trial.effects").effects
            sys.path.pop()
            effects.inspect(INSPECTION)

    def exit_now(status: int) -> None:
        inspect()
        real_exit(status)

    __import__("atexit").register(inspect)
    vars(os)["_exit"] = exit_now
    # For a server. Other processes of its group ignore this signal.
    signal = __import__("_signal")
    signal.signal(signal.SIGURG, inspect)


def borrow_bytecode() -> None:
    """A new prefix hides every __pycache__, and compiling all the libraries would take long."""
    loader, prefix = sys.modules["_frozen_importlib_external"].SourceFileLoader, f"{TRIAL}bytecode/"
    read = loader.get_data

    def get_data(self: object, path: str) -> object:
        if isinstance(path, str) and path.startswith(prefix) and not os.access(path, os.F_OK):
            folder, _, name = path[len(prefix) - 1 :].rpartition("/")
            path = f"{folder}/__pycache__/{name}"
        return read(self, path)

    loader.get_data = get_data


def start() -> None:
    borrow_bytecode()
    with real_open(f"{TRIAL}edited", "rb") as file:
        paths = os.fsdecode(file.read()).split("\0")[:-1]
    copies = {path: f"{TRIAL}{number}.py" for number, path in enumerate(paths)}
    if not copies:
        return
    vars(builtins)["open"] = vars(io)["open"] = Redirected(real_open, copies)
    vars(io)["open_code"] = Redirected(io.open_code, copies)
    script = copies.get(os.path.realpath(sys.argv[0]))
    if script:
        run_instead(script)

    def is_edited() -> bool:
        modules = (module for module in list(sys.modules.values()) if type(module) is type(sys))
        files = (vars(module).get("__file__") for module in modules)
        return bool(script) or any(os.path.realpath(file) in copies for file in files if file)

    if INSPECTION:
        inspect_at_end(is_edited)
    real_open(f"{TRIAL}started", "w").close()


sys.path[:] = [entry for entry in sys.path if entry != HERE]
sys.path_importer_cache.pop(HERE, None)
if os.path.isdir(TRIAL):
    start()
# Give way to the environment's own sitecustomize.
this_module = sys.modules.pop(__name__)
__import__("site").execsitecustomize()
if __name__ not in sys.modules:
    raise ImportError("No module named 'sitecustomize'", name=__name__)
