"""The user's project: which files are its own, and what its configuration asks of an edit."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from .layout import import_root, module_file
from .source_file import Refusal, read_bytes

FOREIGN_FOLDERS = {"site-packages", "dist-packages", "node_modules", "__pycache__"}


def _is_foreign(folder: str) -> bool:
    marks = (os.path.join(folder, name) for name in ("pyvenv.cfg", "conda-meta"))
    return os.path.basename(folder) in FOREIGN_FOLDERS or any(map(os.path.exists, marks))


class Project:
    def __init__(self, root: str, requires_python: str = "") -> None:
        self.root = os.path.realpath(root)
        self._requires_python = requires_python

    def own_path(self, path: str) -> str:
        """Relative to the root and through no link, as a patch must name it."""
        relative = os.path.relpath(os.path.realpath(path), self.root)
        parts = relative.split(os.sep)
        if parts[0] == os.pardir:
            raise Refusal("the file is outside the project")
        if any(_is_foreign(os.path.join(self.root, *parts[:end])) for end in range(1, len(parts))):
            raise Refusal("the file belongs to an installed package")
        if not relative.endswith(".py") and "." in parts[-1]:
            raise Refusal("the file is not Python source")
        return relative

    def files(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.root):
            visible = (name for name in sorted(folders) if not name.startswith("."))
            folders[:] = [name for name in visible if not _is_foreign(f"{folder}/{name}")]
            yield from (f"{folder}/{name}" for name in sorted(names))

    def find_module(self, name: str, near: str) -> str:
        """The file of one of the project's modules, as the file `near` would import it; or ""."""
        folders = import_root(near), self.root, f"{self.root}/src"
        stems = (os.path.join(folder, *name.split(".")) for folder in folders)
        return next(filter(None, map(module_file, stems)), "")

    def _text(self, *names: str) -> str:
        """Searched as text, since Python 3.10 has no TOML parser."""
        text = ""
        for name in names:
            with suppress(Refusal):
                text += read_bytes(f"{self.root}/{name}").decode(errors="replace") + "\n"
        return re.sub(r"(?m)(^|\s)#.*", "", text)

    @cached_property
    def oldest_python(self) -> int:
        """The minor version, or 0 if the project does not say."""
        setting = r"""(?m)(?:requires-python|python_requires|^python)\s*=\s*["']?([^"'\n]*)"""
        found = re.search(setting, self._text("pyproject.toml", "setup.cfg", "setup.py"))
        specifier = self._requires_python or (found[1] if found else "")
        floors = re.findall(r"(?:^|,)\s*(?:>=?|[=~]=|\^|~)?\s*3\.(\d+)", specifier)
        return max(map(int, floors), default=0)

    @cached_property
    def _lint_settings(self) -> str:
        return self._text("ruff.toml", ".ruff.toml", "pyproject.toml")

    @cached_property
    def line_length(self) -> int:
        found = re.search(r"(?m)^line-length\s*=\s*(\d+)", self._lint_settings)
        return int(found[1]) if found else 88

    def has_setting(self, name: str, value: str = "true") -> bool:
        return bool(re.search(rf"{name}\s*=\s*{value}", self._lint_settings))

    def listed(self, name: str) -> list[str]:
        found = re.search(rf"{name}\s*=\s*\[([^\]]*)", self._lint_settings)
        return re.findall(r"[\w.]+", found[1]) if found else []

    def selects(self, rule: str) -> bool:
        """Whether ruff checks the rule. The longest prefix that names it decides."""
        letters = rule.rstrip("0123456789")

        def longest(key: str) -> int:
            pattern = rf"(?m)^\s*(?:lint\.)?(?:extend-)?{key}\s*=\s*\[([^\]]*)"
            listed = " ".join(re.findall(pattern, self._lint_settings)).replace("TCH", "TC")
            codes = [code.removeprefix("ALL") for code in re.findall(r"\w+", listed)]
            fitting = (c for c in codes if c in ("", "PL") or c.startswith(letters))
            return max((len(code) for code in fitting if rule.startswith(code)), default=-1)

        return longest("select") > longest("ignore")
