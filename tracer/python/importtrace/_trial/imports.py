"""Imports each edited module by itself, and resolves each moved name, in forks of the command.

The request is a JSON file with `path` (sys.path), `seconds` (for each process) and `modules`:
[{"module", "package", "script": bool, "statements": [{"code", "source", "attributes"}]}]. Each
failure goes to the same path plus ".reply", as a line {"module", "attribute", "error"} with the
members of its statement, if it has one.
"""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from json import dumps, load
from typing import Any

Json = dict[str, Any]


def read_request(path: str) -> Any:
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        return load(file)


def reply(path: str, lines: list[Json]) -> None:
    with open(f"{path}.reply", "a", encoding="utf-8", errors="surrogateescape") as file:
        file.write("".join(dumps(line, ensure_ascii=False) + "\n" for line in lines))


def _failure(
    item: Json, error: object, statement: "Json | None" = None, attribute: str = ""
) -> Json:
    text = error if isinstance(error, str) else f"{type(error).__name__}: {error}"
    failure = {"module": item["module"], "attribute": attribute, "error": text[:200]}
    return {**(statement or {}), **failure}


def failures_of(item: Json, statements: list[Json]) -> Iterator[Json]:
    names = {"__name__": item["module"], "__package__": item["package"]}
    for statement in statements:
        try:
            exec(statement["code"], names)
        except BaseException as error:
            yield _failure(item, error, statement)
    # Only a submodule can be missing because of an edit, and each import may have supplied it.
    for statement in statements:
        for attribute in statement["attributes"]:
            try:
                eval(attribute, names)
            except BaseException as error:
                yield _failure(item, error, statement, attribute)


class Checker:
    """Each step forks, so that the next starts from what they have in common and no more."""

    def __init__(self, path: str, seconds: int) -> None:
        self._path, self._seconds = path, seconds

    def apart(self, step: Callable[[], None], if_it_dies: list[Json]) -> None:
        signal.alarm(0)
        child = os.fork()
        if not child:
            try:
                signal.alarm(self._seconds)
                step()
                os._exit(0)
            finally:
                os._exit(1)
        if os.waitpid(child, 0)[1]:
            reply(self._path, if_it_dies)

    def _imports(self, name: str, items: list[Json]) -> bool:
        try:
            import_module(name)
        except BaseException as error:
            reply(self._path, [_failure(item, error) for item in items])
            return False
        return True

    def _check_statements(self, item: Json, statements: list[Json]) -> None:
        reply(self._path, list(failures_of(item, statements)))

    def check_module(self, item: Json) -> None:
        if not item["script"] and not self._imports(item["module"], [item]):
            return
        by_source: dict[str, list[Json]] = {}
        for statement in item["statements"]:
            by_source.setdefault(statement["source"], []).append(statement)
        for statements in by_source.values():
            died = _failure(item, "the process dies or hangs", statements[0])
            self.apart(partial(self._check_statements, item, statements), [died])

    def check_package(self, top: str, items: list[Json]) -> None:
        if not top or self._imports(top, items):
            for item in items:
                died = _failure(item, "the process dies or hangs")
                self.apart(partial(self.check_module, item), [died])


def check(path: str) -> None:
    # The program's own run goes on afterwards, with its input unread and its output its own.
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nothing, stream)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    request = read_request(path)
    sys.path[:] = request["path"]
    by_top: dict[str, list[Json]] = {}
    for item in request["modules"]:
        by_top.setdefault(item["package"].partition(".")[0], []).append(item)
    checker = Checker(path, request["seconds"])
    for top, items in by_top.items():
        died = [_failure(item, "the process dies or hangs") for item in items]
        checker.apart(partial(checker.check_package, top, items), died)
    reply(path, [{"done": True}])
