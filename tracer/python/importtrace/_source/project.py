"""The user's project: which files are its own, and what its configuration asks of an edit."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property

from .configuration import read_ini, read_keywords, read_toml, value_at
from .layout import import_root, module_file, real_path
from .source_file import Json, Refusal, read_bytes
from .surroundings import Surroundings

FOREIGN_FOLDERS = {"site-packages", "dist-packages", "node_modules", "__pycache__"}


def _is_foreign(folder: str) -> bool:
    marks = (os.path.join(folder, name) for name in ("pyvenv.cfg", "conda-meta"))
    return os.path.basename(folder) in FOREIGN_FOLDERS or any(map(os.path.exists, marks))


def _files_under(top: str) -> Iterator[str]:
    for folder, folders, names in os.walk(top):
        visible = (name for name in sorted(folders) if not name.startswith("."))
        folders[:] = [name for name in visible if not _is_foreign(f"{folder}/{name}")]
        yield from (f"{folder}/{name}" for name in sorted(names))


class Project:
    def __init__(self, root: str, requires_python: str = "", accepted: Sequence[str] = ()) -> None:
        self.root = os.path.realpath(root)
        self._requires_python, self._accepted = requires_python, accepted
        # The modules whose effects have stood in the way of an edit.
        self.effects_met: dict[str, None] = {}
        self.is_own, self._module_from = cache(self._is_own), cache(self._find_from)
        self._surroundings = cache(lambda path: Surroundings(path, self.is_own(path)))

    def accepts(self, module: str) -> bool:
        """Whether the user has said that what the module does as it loads may come late."""
        return any(f"{module}.".startswith(f"{name}.") for name in self._accepted)

    def own_path(self, path: str) -> str:
        """Relative to the root and through no link, as a patch must name it."""
        relative = os.path.relpath(real_path(path), self.root)
        parts = relative.split(os.sep)
        if parts[0] == os.pardir:
            raise Refusal("the file is outside the project")
        if any(_is_foreign(os.path.join(self.root, *parts[:end])) for end in range(1, len(parts))):
            raise Refusal("the file belongs to an installed package")
        if not relative.endswith(".py") and "." in parts[-1]:
            raise Refusal("the file is not Python source")
        return relative

    def _is_own(self, path: str) -> bool:
        try:
            return bool(self.own_path(path))
        except Refusal:
            return False

    def why_surrounded(
        self, path: str, line: int, through: list[Json], can_fail: bool = True
    ) -> str:
        """What an import would lose by running later, given the imports `through` which it ran.

        One that cannot fail has no need of a `try`.
        """
        if undoing := self._surroundings(path).undoing(line):
            return f"{undoing}, which a later import would see"
        for outer in through:
            around = self._surroundings(outer["file"])
            if (block := around.block(outer["line"])) and (can_fail or "`try`" not in block):
                return f"{self._place(outer)} loads this module inside {block}"
            if undoing := around.undoing(outer["line"]):
                return f"{self._place(outer)} loads this module, and {undoing}"
        return ""

    def _place(self, site: Json) -> str:
        return f"{os.path.relpath(site['file'], self.root)}:{site['line']}"

    def files(self) -> Iterator[str]:
        return _files_under(self.root)

    @cached_property
    def asks_for_input(self) -> bool:
        for path in (path for path in self.files() if path.endswith(".py")):
            with suppress(Refusal):
                if re.search(rb"input\((?<![\w.]input\()", read_bytes(path)):
                    return True
        return False

    def find_module(self, name: str, near: str) -> str:
        """The file of one of the project's modules, as the file `near` would import it; or ""."""
        return self._module_from(name, import_root(near))

    def _find_from(self, name: str, first: str) -> str:
        folders, rest = (first, self.root, f"{self.root}/src"), name.replace(".", "/").strip("/")
        stems = (os.path.join(folder, rest) for folder in folders)
        return next(filter(None, map(module_file, stems)), "")

    @cached_property
    def _pyproject(self) -> Json:
        return read_toml(f"{self.root}/pyproject.toml")

    @cached_property
    def oldest_python(self) -> int:
        """The minor version, or 0 if the project does not say."""
        specifier = (
            self._requires_python
            or value_at(self._pyproject, "project", "requires-python")
            or value_at(self._pyproject, "tool", "poetry", "dependencies", "python")
            or value_at(read_ini(f"{self.root}/setup.cfg"), "options", "python_requires")
            or read_keywords(f"{self.root}/setup.py").get("python_requires")
        )
        floor = r"(?:^|,)\s*(?:>=?|[=~]=|\^|~)?\s*3\.(\d+)"
        # Poetry separates alternatives with `||`.
        choices = str(specifier).split("||")
        return min(max(map(int, re.findall(floor, choice)), default=0) for choice in choices)


class TracedProject(Project):
    """The packages that a trace shows to be the user's, and the tests beside them.

    They may be installed, and the trace's working directory may be any folder, however large.
    """

    def __init__(self, root: str, tops: Sequence[str]) -> None:
        super().__init__(root)
        own = (os.path.realpath(top).removesuffix("/__init__.py") for top in tops)
        self._tops = dict.fromkeys(own)
        self._insides = tuple(f"{top}/" for top in self._tops)

    def own_path(self, path: str) -> str:
        if not self.is_own(path):
            raise Refusal("the file is outside the project")
        return os.path.relpath(real_path(path), self.root)

    def _is_own(self, path: str) -> bool:
        return f"{real_path(path)}/".startswith(self._insides)

    def _find_from(self, name: str, first: str) -> str:
        """An installed package has libraries beside it."""
        file = super()._find_from(name, first)
        return file if file and self.is_own(file) else ""

    def files(self) -> Iterator[str]:
        for top in *self._tops, f"{self.root}/tests", f"{self.root}/test":
            yield from [top] if os.path.isfile(top) else _files_under(top)
