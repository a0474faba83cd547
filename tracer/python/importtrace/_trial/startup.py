"""Makes a process see edited source that has not been written to its tree.

`fix` links this file as `sitecustomize`. A process that runs an edited file gets its edited code,
and from then on reads its edited text. One that only reads the file, to format, build or install
it, gets the user's own text, and so cannot spread the edits. The checks start from here too.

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
CHECK = os.environ.get("IMPORTTRACE_CHECK", "")
REQUEST = f"{HERE}/request"
# These read a file in order to run it. Coverage also needs the text that ran for its report.
RUNNERS = ("runpy", "_pytest.assertion.rewrite", "coverage.execfile", "cProfile", "profile", "pdb")
REPORTER = "coverage.python"
real_open, real_os_open = open, os.open


def read_bytes(path: str) -> bytes:
    with real_open(path, "rb") as file:
        return file.read()


def read_list(path: str) -> "list[str]":
    return os.fsdecode(read_bytes(path)).split("\0")[:-1]


def touch(path: str, flags: int = 0) -> bool:
    try:
        os.close(real_os_open(path, os.O_CREAT | flags, 0o600))
    except OSError:
        return False
    return True


def load_check(name: str) -> "Any":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
    try:
        return getattr(__import__(f"_trial.{name}"), name)
    finally:
        sys.path.pop()


class Edits:
    def __init__(self, paths: "list[str]") -> None:
        self.copies = {path: f"{TRIAL}{number}.py" for number, path in enumerate(paths)}
        self.names = set(map(os.path.basename, paths))
        self.loaded: set[str] = set()
        # The arguments, environment and directory with which the first edited file loaded.
        self.setting: tuple[list[str], dict[str, str], str] | None = None

    def copy_for(self, path: str) -> "str | None":
        """The edited text for one of the user's files, or for an installed copy of one."""
        real, name = os.path.realpath(path), os.path.basename(path)
        if real in self.copies or CHECK != "test":
            return self.copies.get(real)
        try:
            # Two packages may hold the same text, but an installed module keeps its folder's name.
            twins = [
                own
                for own in self.copies
                if os.path.basename(own) == name and read_bytes(own) == read_bytes(path)
            ]
        except OSError:
            return None
        folder = os.path.basename(os.path.dirname(real))
        for own in twins:
            if folder in ("site-packages", os.path.basename(os.path.dirname(own))):
                return self.copies[own]
        return None

    def note_load(self, copy: str) -> None:
        self.loaded.add(copy)
        if CHECK == "test":
            touch(f"{copy}.loaded")
        elif CHECK == "effects" and not self.setting:
            self.setting = sys.argv[:], dict(os.environ), os.getcwd()

    def to_read(self, path: str) -> str:
        """The file that `open` should read in place of this one."""
        copy = self.copy_for(path)
        if not copy:
            return path
        # The reader may be calling through pathlib.
        frame: Any = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("pathlib"):
            frame = frame.f_back
        reader = frame.f_globals.get("__name__")
        caller = frame.f_back and frame.f_back.f_back and frame.f_back.f_back.f_globals
        spec = frame.f_globals.get("__spec__")
        if getattr(spec, "name", reader) in RUNNERS or (
            reader == REPORTER and caller and caller.get("__name__") in RUNNERS
        ):
            self.note_load(copy)
        elif copy in self.loaded or reader == REPORTER:
            touch(f"{TRIAL}read")
        else:
            return path
        return copy


class Redirected:
    """Stands in for `open`. A function would turn into a method where a class holds it."""

    def __init__(self, opener: "Callable[..., object]", edits: Edits) -> None:
        self.__wrapped__, self._edits = opener, edits

    def __call__(self, file: "Any", *rest: "Any", **options: "Any") -> object:
        reads = (rest[0] if rest else options.get("mode", "r")) in ("r", "rb", "rt")
        is_path = isinstance(file, str) or hasattr(file, "__fspath__")
        if reads and is_path and os.path.basename(file) in self._edits.names:
            file = self._edits.to_read(os.fspath(file))
        return self.__wrapped__(file, *rest, **options)

    def __getattr__(self, name: str) -> object:
        return getattr(self.__wrapped__, name)


def serve_imports(edits: Edits) -> None:
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    usual = loader.get_code

    def get_code(self: "Any", name: str) -> object:
        copy = os.path.basename(self.path) in edits.names and edits.copy_for(self.path)
        if copy:
            edits.note_load(copy)
        # The command has prepared bytecode, so that compiling is not timed.
        if copy and CHECK == "test":
            return self.source_to_code(read_bytes(copy), self.path)
        return usual(self, name)

    loader.get_code = get_code


def serve_new_files(edits: Edits) -> None:
    """A module that the patch adds is in no folder yet, so the usual finders miss it."""
    external = sys.modules["_frozen_importlib_external"]
    new = [path for path in edits.copies if not os.path.exists(path)]

    class Loader(external.SourceFileLoader):  # type: ignore[misc, name-defined]
        copy: str

        def get_code(self, name: str) -> object:
            edits.note_load(self.copy)
            return self.source_to_code(read_bytes(self.copy), self.path)

    class Finder:
        def find_spec(self, name: str, *_: object) -> object:
            for path in new:
                if path.endswith(f"/{name.replace('.', '/')}.py"):
                    loader = Loader(name, path)
                    loader.copy = edits.copies[path]
                    return external.spec_from_file_location(name, path, loader=loader)
            return None

    if new:
        sys.meta_path.append(Finder())  # type: ignore[arg-type]


def run_instead(edits: Edits, copy: str) -> None:
    """Python reads a script in C, but tells audit hooks first, and obeys their exception."""

    def hook(event: str, arguments: "tuple[Any, ...]") -> None:
        if event != "cpython.run_file":
            return
        edits.note_load(copy)
        code = compile(read_bytes(copy), arguments[0], "exec", dont_inherit=True)
        loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
        main = vars(sys.modules["__main__"])
        main.update(__file__=arguments[0], __cached__=None)
        main.update(__loader__=loader("__main__", arguments[0]))
        exec(code, main)
        raise SystemExit

    # Or coverage and debuggers would not see the script.
    vars(hook)["__cantrace__"] = True
    sys.addaudithook(hook)


def check_imports_on_entry() -> None:
    """Forks for imports.py when the program is about to load the first edited package or script."""
    entries = read_list(f"{HERE}/entries")
    files = set(map(os.path.realpath, entries[1::2]))
    # A file may also be run with -m.
    names = {*entries[::2], *(os.path.basename(file)[:-3] for file in files if "/__" not in file)}

    def check() -> None:
        if not touch(f"{REQUEST}.reply", os.O_EXCL):
            return
        child = os.fork()
        if not child:
            try:
                while sys.modules["_imp"].lock_held():
                    sys.modules["_imp"].release_lock()
                sys.modules["_frozen_importlib"]._module_locks.clear()
                load_check("imports").check(REQUEST)
            finally:
                os._exit(0)
        try:  # noqa: SIM105, contextlib is not loaded
            os.waitpid(child, 0)
        except ChildProcessError:
            pass

    class Finder:
        def find_spec(self, name: str, *_: object) -> None:
            if name in names or name == "__main__":
                check()

    def before_script(event: str, _: object) -> None:
        if event == "cpython.run_file":
            check()

    sys.meta_path.insert(0, Finder())
    if os.path.realpath(sys.argv[0]) in files:
        sys.addaudithook(before_script)


def check_effects_at_end(edits: Edits) -> None:
    pid, real_exit = os.getpid(), os._exit

    def inspect(*signalled: object) -> None:
        nonlocal pid
        # A forked child's exit is not the end of start-up, but a server's worker may hold the app.
        if pid and (signalled or pid == os.getpid()) and edits.setting:
            pid = 0
            # Since then, the program may have used up an argument or changed directory.
            arguments, environment, folder = edits.setting
            changes = (
                {name for name, _ in os.environ.items() ^ environment.items()},
                not os.path.samefile(folder, "."),
                sys.argv[1:] != arguments[1:],
            )
            sys.argv[:] = arguments
            os.environ.update(environment)
            os.chdir(folder)
            touch(f"{REQUEST}.reply")
            load_check("effects").inspect(REQUEST, changes)

    def exit_now(status: int) -> None:
        inspect()
        real_exit(status)

    __import__("atexit").register(inspect)
    vars(os)["_exit"] = exit_now
    # For a server. Other processes of its group ignore this signal.
    signal = __import__("_signal")
    signal.signal(signal.SIGURG, inspect)


def mark_ready_when_told() -> None:
    """Has the recorder write a server's uses, which it would otherwise do only at exit."""

    def mark(*_: object) -> None:
        try:  # noqa: SIM105, contextlib is not loaded
            __import__("_importtrace").mark("ready")
        except ImportError:
            pass
        with real_open(f"{REQUEST}.reply", "w") as reply:
            reply.write("ready")

    signal = __import__("_signal")
    signal.signal(signal.SIGURG, mark)


def mark_exit() -> None:
    """Shows fix where --fast-exit takes effect. For the check "exit", it then takes none."""
    gc = __import__("gc")
    real_freeze = gc.freeze

    def freeze() -> None:
        touch(f"{TRIAL}importtrace-exiting", os.O_WRONLY)
        if CHECK == "fast-exit":
            real_freeze()

    vars(gc)["freeze"] = freeze


def collect_when_told() -> None:
    """Shows fix what the collections that --fast-exit puts off would do, in a server."""
    gc = __import__("gc")
    usual = gc.get_threshold()

    def collect(*_: object) -> None:
        if gc.get_threshold() != usual:
            touch(f"{TRIAL}importtrace-exiting", os.O_WRONLY)
            gc.collect()
            with real_open(f"{REQUEST}.reply", "w") as reply:
                reply.write("collected")

    signal = __import__("_signal")
    signal.signal(signal.SIGURG, collect)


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


def follow_children() -> None:
    """A runner such as tox gives the tests a new environment. This adds the trial to it."""

    def with_trial(environment: "Any") -> "dict[bytes, bytes]":
        found = {os.fsencode(name): os.fsencode(value) for name, value in environment.items()}
        theirs, here = found.get(b"PYTHONPATH"), os.fsencode(HERE)
        if not theirs or theirs.split(b":")[0] != here:
            found[b"PYTHONPATH"] = here + b":" + theirs if theirs else here
        return {**found, b"IMPORTTRACE_TRIAL": os.fsencode(TRIAL), b"IMPORTTRACE_CHECK": b"test"}

    def as_list(lines: "list[bytes]") -> "list[bytes]":
        pairs = with_trial(dict(line.split(b"=", 1) for line in lines)).items()
        return list(map(b"=".join, pairs))

    def wrap(module: object, name: str, place: int, extend: "Callable[[Any], object]") -> None:
        start = getattr(module, name)

        def wrapper(*given: object, **options: object) -> object:
            if len(given) > place and given[place] is not None:
                given = (*given[:place], extend(given[place]), *given[place + 1 :])
            return start(*given, **options)

        setattr(module, name, wrapper)

    wrap(__import__("_posixsubprocess"), "fork_exec", 5, as_list)
    for name in ("execve", "posix_spawn", "posix_spawnp"):
        wrap(os, name, 2, with_trial)


def start() -> None:
    # Whatever became of the variable, edited code must not be cached beside the user's files.
    sys.pycache_prefix = f"{TRIAL}bytecode"
    borrow_bytecode()
    if CHECK == "test":
        follow_children()
    elif CHECK == "imports":
        check_imports_on_entry()
    elif CHECK in ("exit", "fast-exit"):
        mark_exit()
    elif CHECK == "garbage":
        collect_when_told()
    elif CHECK == "ready":
        mark_ready_when_told()
    edits = Edits(read_list(f"{TRIAL}edited"))
    if not edits.copies:
        return
    serve_imports(edits)
    serve_new_files(edits)
    vars(builtins)["open"] = vars(io)["open"] = Redirected(real_open, edits)
    vars(io)["open_code"] = Redirected(io.open_code, edits)
    script = edits.copies.get(os.path.realpath(sys.argv[0]))
    if script:
        run_instead(edits, script)
    if CHECK == "effects":
        check_effects_at_end(edits)


sys.path[:] = [entry for entry in sys.path if entry != HERE]
sys.path_importer_cache.pop(HERE, None)
if os.path.isdir(TRIAL):
    start()
# Give way to the environment's own sitecustomize.
this_module = sys.modules.pop(__name__)
__import__("site").execsitecustomize()
if __name__ not in sys.modules:
    raise ImportError("No module named 'sitecustomize'", name=__name__)
