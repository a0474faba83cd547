"""Searches the whole project, tests included, for what depends on a module's globals."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from .project import Project, module_name, package_of
from .references import References, references_in, references_in_text
from .source_file import Refusal, read_bytes

SOURCE = ".py", ".pyi"
CONFIGURATION = ".toml", ".cfg", ".ini", ".yaml", ".yml"


class Readers:
    """A file is parsed only if it holds the words in question. Answers are `path:line`, or ""."""

    def __init__(self, project: Project, cache: str = "") -> None:
        self._project, self._cache = project, cache
        self._parsed: dict[str, tuple[str, References]] = {}
        self._holders: dict[str, list[str]] = {}
        self._is_saved = True
        with suppress(Refusal, ValueError):
            self._parsed = json.loads(read_bytes(cache))

    def save(self) -> None:
        if self._cache and not self._is_saved:
            with open(self._cache, "w", encoding="ascii") as file:
                file.write(json.dumps(self._parsed))

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        contents = {}
        for path in self._project.files():
            if path.endswith(SOURCE + CONFIGURATION):
                with suppress(Refusal):
                    contents[path] = read_bytes(path)
        return contents

    def _full_name(self, path: str) -> str:
        """From the root, since a namespace package leaves no sign of where a name begins."""
        stem = os.path.splitext(os.path.relpath(path, self._project.root))[0]
        return max(stem.removesuffix("/__init__").replace("/", "."), module_name(path), key=len)

    def spellings(self, path: str) -> list[str]:
        parts, shortest = self._full_name(path).split("."), module_name(path).count(".") + 1
        return [".".join(parts[-count:]) for count in range(shortest, len(parts) + 1)]

    def references(self, path: str) -> References:
        path = os.path.realpath(path)
        stamp = str(os.stat(path).st_mtime_ns)
        if path not in self._parsed or self._parsed[path][0] != stamp:
            data = read_bytes(path)
            if path.endswith(SOURCE):
                package = package_of(path) or self._full_name(path).rpartition(".")[0]
                found = references_in(data, module_name(path), package)
            else:
                found = references_in_text(data.decode(errors="replace"))
            self._parsed[path], self._is_saved = (stamp, found), False
        return self._parsed[path][1]

    def _mentioning(self, module: str, word: str) -> Iterator[str]:
        tail = module.rpartition(".")[2]
        if tail not in self._holders:
            # The module itself, and what lies inside it, need not name it.
            files, needle = self._contents.items(), os.fsencode(tail)
            self._holders[tail] = [p for p, data in files if needle in data or f"/{tail}" in p]
        needle = os.fsencode(word)
        return (path for path in self._holders[tail] if needle in self._contents[path])

    def _places(self, kind: str, modules: list[str], name: str, skip: str = "") -> Iterator[str]:
        keys = [f"{module}.{name}" for module in modules]
        for path in self._mentioning(modules[0], name):
            if path != skip:
                found = self.references(path)[kind]
                loose = os.fsencode(modules[0].rpartition(".")[2]) in self._contents[path]
                lines = [found[key] for key in keys + [f"*.{name}"] * loose if key in found]
                if lines:
                    yield self._place(path, min(lines))

    def _place(self, path: str, line: int) -> str:
        return f"{os.path.relpath(path, self._project.root)}:{line}"

    def reader(self, path: str, name: str, by_star: bool, seen: tuple[str, ...] = ()) -> str:
        """Who reads or patches a global. `by_star` is whether `import *` hands it out."""
        modules = self.spellings(path)
        if place := next(self._places("read", modules, name), ""):
            return place
        for other in self._mentioning(modules[0], "import *") if by_star else ():
            found = self.references(other)
            if other not in seen and any(module in found["star"] for module in modules):
                if name in found["word"]:
                    return self._place(other, found["word"][name])
                if place := self.reader(other, name, True, (*seen, other)):
                    return place
        return ""

    def hint_reader(self, path: str, qualified_name: str) -> str:
        """Who reads the annotations of a function or class of the module."""
        names = {f"{module}.{qualified_name}" for module in self.spellings(path)}
        names |= {name.removesuffix(".__init__") for name in names}
        for word in "get_type_hints", "annotations__", "get_annotations", "signature(":
            for other in self._mentioning(qualified_name.partition(".")[0], word):
                for name, line in self.references(other)["hinted"].items():
                    if name in names or name.rpartition(".")[2] == qualified_name:
                        return self._place(other, line)
        return ""

    def assigner(self, module: str, name: str) -> str:
        """What, other than a test, gives a global of the module a new value."""
        places = self._places("assigned", [module], name)
        return next((place for place in places if "test" not in place), "")

    def implier(self, module: str, skip: str) -> str:
        """Who reaches a submodule as an attribute, counting on someone else to import it."""
        parent, _, name = module.rpartition(".")
        return next(self._places("implied", [parent], name, os.path.realpath(skip)), "")
