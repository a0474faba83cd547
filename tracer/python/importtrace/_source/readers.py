"""Searches the whole project, tests included, for what depends on a module's globals."""

import json
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property

from .layout import module_name, package_of, real_path
from .project import Project
from .references import LOADERS, UNKNOWN, References, references_in, references_in_text
from .signs import SEARCH_SIGNS, Signs, words_in
from .source_file import Refusal, read_bytes

SOURCE = ".py", ".pyi"
CONFIGURATION = ".toml", ".cfg", ".ini", ".yaml", ".yml"
TEST = re.compile(r"(?:^|[/_])(?:conf)?test")


class Readers:
    """A file is parsed only if it holds the words in question. Answers are `path:line`, or ""."""

    def __init__(self, project: Project, cache_file: str = "") -> None:
        self._project, self._cache = project, cache_file
        self._parsed: dict[str, tuple[int, References]] = {}
        self._known: dict[str, References] = {}
        self._holders: dict[tuple[str, str], list[str]] = {}
        self._impliers: dict[str, list[str]] = {}
        self._unknown: dict[str, dict[str, str]] = {}
        self._is_saved = True
        self.spellings, self.searcher = cache(self._spellings), cache(self._searcher)
        with suppress(Refusal, ValueError):
            self._parsed = json.loads(read_bytes(cache_file))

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

    def _spellings(self, path: str) -> list[str]:
        parts, shortest = self._full_name(path).split("."), module_name(path).count(".") + 1
        return [".".join(parts[-count:]) for count in range(shortest, len(parts) + 1)]

    def references(self, path: str) -> References:
        if path not in self._known:
            self._known[path] = self._read(real_path(path))
        return self._known[path]

    def _read(self, path: str) -> References:
        data = read_bytes(path)
        checksum = zlib.crc32(data)
        if path not in self._parsed or self._parsed[path][0] != checksum:
            if path.endswith(SOURCE):
                package = package_of(path) or self._full_name(path).rpartition(".")[0]
                found = references_in(data, module_name(path), package)
            else:
                found = references_in_text(data.decode(errors="replace"))
            self._parsed[path], self._is_saved = (checksum, found), False
        return self._parsed[path][1]

    @cached_property
    def _by_word(self) -> dict[bytes, dict[str, None]]:
        """The files that hold each word. A module, and what lies inside it, need not name it."""
        index: dict[bytes, dict[str, None]] = defaultdict(dict)
        above = os.path.dirname(self._project.root)
        for path, data in self._contents.items():
            own = os.fsencode(path.removeprefix(above))
            for word in {*words_in(data), *words_in(own)}:
                index[word][path] = None
        return index

    def mentioning(self, module: str, text: str = "") -> list[str]:
        """The files that hold the module's last name, and the text, which is of whole words."""
        tail, needle = module.rpartition(".")[2], os.fsencode(text)
        if (tail, text) not in self._holders:
            words = words_in(os.fsencode(f"{tail} {text}"))
            holders = sorted((self._by_word.get(word, {}) for word in words), key=len)
            paths: Iterable[str] = holders[0] if holders else self._contents
            for others in holders[1:]:
                paths = filter(others.__contains__, paths)
            self._holders[tail, text] = [path for path in paths if needle in self._contents[path]]
        return self._holders[tail, text]

    def _places(self, kind: str, modules: list[str], name: str) -> Iterator[str]:
        keys = [f"{module}.{name}" for module in modules]
        tail = modules[0].rpartition(".")[2]
        signs = Signs(kind, tail, name)
        for path in self.mentioning(modules[0], name):
            if path in self._known or signs.are_in(self._contents[path]):
                found = self.references(path)[kind]
                loose = os.fsencode(tail) in self._contents[path]
                lines = [found[key] for key in keys + [f"*.{name}"] * loose if key in found]
                if lines:
                    yield self._place(path, min(lines))

    def _place(self, path: str, line: int) -> str:
        return f"{os.path.relpath(path, self._project.root)}:{line}"

    def _of_unknown(self, kind: str, words: tuple[str, ...]) -> dict[str, str]:
        """Where code other than a test does this to something that the source does not name."""
        if kind not in self._unknown:
            self._unknown[kind] = {
                name: self._place(path, line)
                for path, text in self._contents.items()
                if any(word.encode() in text for word in words)
                and not TEST.search(self._place(path, 0))
                for name, line in self.references(path)[kind].items()
                if name.startswith(UNKNOWN)
            }
        return self._unknown[kind]

    def reader(self, path: str, name: str, by_star: bool, seen: tuple[str, ...] = ()) -> str:
        """Who reads or patches a global. `by_star` is whether `import *` hands it out."""
        modules = self.spellings(path)
        if place := next(self._places("read", modules, name), ""):
            return place
        if place := self._of_unknown("read", LOADERS).get(f"{UNKNOWN}.{name}", ""):
            return place
        for other in self.mentioning(modules[0], "import *") if by_star else ():
            found = self.references(other)
            if other not in seen and any(module in found["star"] for module in modules):
                if name in found["word"]:
                    return self._place(other, found["word"][name])
                if place := self.reader(other, name, True, (*seen, other)):
                    return place
        for other in self.mentioning(modules[0], "def __getattr__"):
            lines = map(self.references(other)["forwarded"].get, modules)
            if other not in seen and (line := next(filter(None, lines), 0)):
                if re.search(rf"\b{name}\b".encode(), self._contents[other]):
                    return self._place(other, line)
                if place := self.reader(other, name, by_star, (*seen, other)):
                    return place
        return ""

    def replacer(self, path: str, name: str) -> str:
        """Who sets or patches a global, rather than an attribute of its value."""
        return next(self._places("replaced", self.spellings(path), name), "")

    def _searcher(self, path: str) -> str:
        """Who looks up the module's globals by names that the source does not show."""
        modules = self.spellings(path)
        for word, sign in SEARCH_SIGNS.items():
            for other in self.mentioning(modules[0], word):
                if not re.search(sign, self._contents[other]):
                    continue
                found = self.references(other)["searched"]
                for module in found.keys() & modules:
                    return self._place(other, found[module])
        return ""

    def hint_reader(self, path: str, qualified_name: str) -> str:
        """Who reads the annotations of a function or class of the module."""
        names = {f"{module}.{qualified_name}" for module in self.spellings(path)}
        names |= {name.removesuffix(".__init__") for name in names}
        for word in "get_type_hints", "__annotations__", "get_annotations", "signature(":
            for other in self.mentioning(qualified_name.partition(".")[0], word):
                for name, line in self.references(other)["hinted"].items():
                    if name in names or name.rpartition(".")[2] == qualified_name:
                        return self._place(other, line)
        # A function that reads the hints of its argument may get any that is passed around.
        place = self._of_unknown("hinted", ("get_type_hints",)).get(UNKNOWN, "")
        last = qualified_name.removesuffix(".__init__").rpartition(".")[2]
        passed = re.compile(os.fsencode(rf"[(\[,=:]\s*(\w+\.)*{re.escape(last)}\s*[,)\]}}]"))
        texts = (self._contents[other] for other in self.mentioning(last)) if place else ()
        return place if any(map(passed.search, texts)) else ""

    def assigner(self, module: str, name: str) -> str:
        """What, other than a test, gives a global of the module a new value."""
        places = self._places("assigned", [module], name)
        return next((place for place in places if not TEST.search(place)), "")

    def implier(self, module: str, skip: str) -> str:
        """Who reaches a submodule as an attribute, counting on someone else to import it."""
        parent, _, name = module.rpartition(".")
        if module not in self._impliers:
            self._impliers[module] = list(self._places("implied", [parent], name))
        own = os.path.relpath(skip, self._project.root) + ":"
        return next((place for place in self._impliers[module] if not place.startswith(own)), "")
