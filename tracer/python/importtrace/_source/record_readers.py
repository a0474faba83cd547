"""Tells whether anything in a project may resolve the annotations of its dataclasses.

The standard library keeps them as text. But pydantic, cattrs and their like look the names up in
the class's module, and need only be handed an instance, so it is enough that the project has one.
"""

import os
import re
import sys
from functools import cache, cached_property

from .layout import library_file
from .project import Project
from .readers import TEST, Readers
from .source_file import Refusal, read_bytes

RESOLVERS = "get_type_hints", "get_annotations", "eval_str", "ForwardRef"
RECORDS = "is_dataclass", "__dataclass_fields__", "is_typeddict"
# These count even where they are not installed, as when an extra brings them.
KNOWN = {"pydantic", "cattr", "cattrs", "msgspec", "dacite", "fastapi", "typeguard", "beartype"}
# It only defines the resolvers, for older Pythons.
BACKPORT = "typing_extensions"
IMPORT = re.compile(rb"(?m)^[ \t]*(?:from|import) +(\w+)")


def _sources(file: str) -> list[str]:
    if not file.endswith("/__init__.py"):
        return [file] if file else []
    walk = os.walk(os.path.dirname(file))
    paths = (f"{folder}/{name}" for folder, _, names in walk for name in names)
    return [
        path for path in paths if path.endswith(".py") and "/tests/" not in path[len(file) - 12 :]
    ]


@cache
def _resolves_records(library: str) -> bool:
    resolves = knows_records = False
    for path in _sources(library_file(library)):
        try:
            data = read_bytes(path)
        except Refusal:
            continue
        resolves |= any(word.encode() in data for word in RESOLVERS)
        knows_records |= any(word.encode() in data for word in RECORDS)
        if resolves and knows_records:
            return True
    return False


class RecordReaders:
    def __init__(self, project: Project, readers: Readers) -> None:
        self._project, self._readers = project, readers

    @cached_property
    def first(self) -> str:
        """A file or library that may, or ""."""
        for word in *RESOLVERS, "eval":
            for path in self._readers.mentioning(word):
                text = read_bytes(path)
                if path.endswith(".py") and (
                    word != "eval" or re.search(rb"\beval\(.*\.type\b", text)
                ):
                    return os.path.relpath(path, self._project.root)
        libraries: dict[str, None] = {}
        for path in self._readers.mentioning("import"):
            if path.endswith(".py") and not TEST.search(os.path.relpath(path, self._project.root)):
                names = {name.decode() for name in IMPORT.findall(read_bytes(path))}
                names -= {*sys.stdlib_module_names, BACKPORT, *libraries}
                libraries |= {n: None for n in names if not self._project.find_module(n, path)}
        known = sorted(KNOWN & libraries.keys())
        return next(iter(known or filter(_resolves_records, sorted(libraries))), "")
