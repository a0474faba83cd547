"""Finds the project's modules that may use a library, whether or not start-up loads them."""

import os
import re
from contextlib import suppress
from functools import cached_property


class Users:
    def __init__(self, files: dict[str, str]) -> None:
        """`files` are those of the project's modules that start-up loads, by name."""
        self._files = files

    @cached_property
    def _texts(self) -> dict[str, str]:
        files, roots = dict(self._files), set()
        for name, file in self._files.items():
            # The folder that holds its top package, and so its neighbours too.
            depth = name.count(".") + 1 + file.endswith("/__init__.py")
            roots.add(os.path.abspath(file).rsplit("/", depth)[0])
        for root in roots:
            for folder, folders, names in os.walk(root):
                folders[:] = [name for name in folders if _is_own(f"{folder}/{name}")]
                for path in (f"{folder}/{name}" for name in names if name.endswith(".py")):
                    stem = os.path.relpath(path, root)[:-3].removesuffix("/__init__")
                    files.setdefault(stem.replace("/", "."), path)
        texts = {}
        for name, path in files.items():
            with suppress(OSError), open(path, errors="replace") as source:
                texts[name] = source.read()
        return texts

    def of(self, library: str) -> list[str]:
        pattern = re.compile(rf"(from|import)\b.*\b{re.escape(library)}\b")
        texts = self._texts.items()
        return [name for name, text in texts if library in text and pattern.search(text)]


def _is_own(folder: str) -> bool:
    return os.path.basename(folder).isidentifier() and not os.path.exists(f"{folder}/pyvenv.cfg")
