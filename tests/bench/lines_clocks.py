"""The untraced side of lines_accuracy.py: imports a module from code that has clocks in it.

    lines_clocks.py BYTECODE_FOLDER MODULE [compile]

A run with `compile` fills the folder. The others import nothing beforehand that the program would
otherwise load.
"""

import _frozen_importlib as bootstrap
import builtins
import gc
import posix
import sys
import time


def name_of(callee: object) -> str:
    callee = getattr(callee, "__func__", callee)
    if not isinstance(getattr(callee, "__qualname__", None), str):
        return f"{name_of(type(callee))}.__call__"
    name = f"{getattr(callee, '__module__', None) or 'builtins'}.{callee.__qualname__}"
    return name.removeprefix("builtins.")


class Running:
    """Wall time less this thread's waits for a core, in milliseconds."""

    schedule = posix.open("/proc/thread-self/schedstat", posix.O_RDONLY)
    asked_at = queued = 0.0

    @classmethod
    def time(cls) -> float:
        while (now := time.perf_counter() * 1e3) > cls.asked_at + 0.5:
            cls.asked_at = now
            cls.queued = int(posix.pread(cls.schedule, 96, 0).split()[1]) / 1e6
        return now - cls.queued


class Clocks:
    """Of one import. Its time stands still in nested imports, and while a call is counted."""

    lines: dict[str, float] = {}  # noqa: RUF012
    callees: dict[str, float] = {}  # noqa: RUF012

    def __init__(self) -> None:
        self.apart = self.statement_start = self.call_start = 0.0
        self.place: str | None = None
        self.pending: list[object] = []
        self.called: set[str] = set()

    def now(self) -> float:
        return Running.time() - self.apart

    def statement(self, place: str | None) -> None:
        if self.place:
            spent = self.now() - self.statement_start
            self.lines[self.place] = self.lines.get(self.place, 0) + spent
        self.called.clear()
        self.place, self.statement_start = place, self.now()

    def callee(self, callee: object) -> object:
        self.pending.append(callee)
        return callee

    def start(self, value: object) -> object:
        self.call_start = self.now()
        return value

    def count(self, spent: float, name: str) -> None:
        maker = name.partition(".<locals>.")[0]
        name = maker if maker in self.called else name
        self.called.add(name)
        self.callees[name] = self.callees.get(name, 0) + spent
        self.apart += self.now() - self.call_start - spent

    def stop(self, result: object) -> object:
        self.count(self.now() - self.call_start, name_of(self.pending.pop()))
        return result

    def stop_class(self, result: object) -> object:
        spent = self.now() - self.call_start
        self.count(spent, "class statement" if type(result) is type else name_of(type(result)))
        return result


def compile_with_clocks() -> None:
    """What this imports is forgotten, so that the program's own import compiles it too."""
    loaded = set(sys.modules)
    builtins.compile = __import__("lines_rewrite").compile_with_clocks
    for name in set(sys.modules) - loaded:
        del sys.modules[name]


def main() -> None:
    find_and_load = bootstrap._find_and_load

    def load_apart(*arguments: object) -> object:
        outer, start = builtins._clocks_, Running.time()
        builtins._clocks_ = Clocks()
        try:
            return find_and_load(*arguments)
        finally:
            builtins._clocks_ = outer
            outer.apart += Running.time() - start

    if sys.argv[3:]:
        compile_with_clocks()
    builtins._clocks_, bootstrap._find_and_load = Clocks(), load_apart
    sys.pycache_prefix = sys.argv[1]
    del sys.path[0]
    gc.set_threshold(0)
    __import__(sys.argv[2])
    times = [dict(Clocks.lines), dict(Clocks.callees)]
    print(__import__("json").dumps(times))


if __name__ == "__main__":
    main()
