"""The untraced side of lines_accuracy.py: imports a module from code that has clocks in it.

It imports nothing beforehand that the program would otherwise load.
"""

import _frozen_importlib as bootstrap
import _frozen_importlib_external as external
import builtins
import gc
import marshal
import sys
import time


def name_of(callee: object) -> str:
    callee = getattr(callee, "__func__", callee)
    if not isinstance(getattr(callee, "__qualname__", None), str):
        return f"{name_of(type(callee))}.__call__"
    name = f"{getattr(callee, '__module__', None) or 'builtins'}.{callee.__qualname__}"
    return name.removeprefix("builtins.")


class Clocks:
    """Of one import. Its CPU time stands still during the imports inside it."""

    lines: dict[str, float] = {}  # noqa: RUF012
    callees: dict[str, float] = {}  # noqa: RUF012

    def __init__(self) -> None:
        self.nested = self.statement_start = self.call_start = 0.0
        self.place: str | None = None
        self.pending: list[object] = []
        self.called: set[str] = set()

    def now(self) -> float:
        return time.thread_time() * 1e3 - self.nested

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

    def stop(self, result: object) -> object:
        self.count(self.now() - self.call_start, name_of(self.pending.pop()))
        return result

    def stop_class(self, result: object) -> object:
        spent = self.now() - self.call_start
        self.count(spent, "class statement" if type(result) is type else name_of(type(result)))
        return result


def main() -> None:
    with open(sys.argv[1], "rb") as file:
        code = marshal.load(file)
    get_code, find_and_load = external.SourceFileLoader.get_code, bootstrap._find_and_load

    def get_clocked_code(loader: external.SourceFileLoader, name: str) -> object:
        return marshal.loads(code[loader.path]) if loader.path in code else get_code(loader, name)

    def load_apart(*arguments: object) -> object:
        outer, start = builtins._clocks_, time.thread_time()
        builtins._clocks_ = Clocks()
        try:
            return find_and_load(*arguments)
        finally:
            builtins._clocks_ = outer
            outer.nested += (time.thread_time() - start) * 1e3

    builtins._clocks_ = Clocks()
    external.SourceFileLoader.get_code, bootstrap._find_and_load = get_clocked_code, load_apart
    del sys.path[0]
    gc.disable()
    __import__(sys.argv[2])
    times = [dict(Clocks.lines), dict(Clocks.callees)]
    print(__import__("json").dumps(times))


if __name__ == "__main__":
    main()
