"""Finds a `try` for which it matters whether an import fails now or later."""

import os
import re
from functools import cache

from .callers import Callers
from .layout import module_name, real_path
from .project import Project
from .readers import Readers
from .requirements import Requirements
from .source_file import Json, read_bytes
from .statements import Binding, prefixes
from .surroundings import IMPORT_ERRORS, Surroundings


class Failures:
    """Each answer is a reason to leave the import, or "". `path` is the file that holds it."""

    def __init__(self, project: Project, readers: Readers) -> None:
        self._project, self._requirements = project, Requirements(project)
        self._around = cache(lambda path: Surroundings(path, project.is_own(path)))
        self._catching = Callers(project, readers, self._catches, ("except", "suppress"))
        self._hiding = Callers(project, readers, self._hides, (*IMPORT_ERRORS,))

    def _catches(self, path: str, line: int, depth: int) -> str:
        """Far above an import, a handler for any error is there for other things."""
        return self._around(path).catches(line, with_any_error=depth < 2)

    def _hides(self, path: str, line: int, _depth: int) -> str:
        return self._around(path).hides(line)

    def why_caught_now(self, binding: Binding, path: str, through: list[Json]) -> str:
        """A `try` that names the module is there for it. A plugin loader's, or one further up the
        calls, is there for whatever may fail, and the project's own requirements do not."""
        why, line = self._project.why_surrounded, binding.node.lineno
        named = [s for s in through if not self._around(s["file"]).imports_by_value(s["line"])]
        if reason := why(path, line, through, can_fail=False) or why(path, line, named):
            return reason
        reason = why(path, line, through) or self._why_caught_by_caller(path, through)
        return reason if reason and not self._requirements.are_met(binding, path) else ""

    def _why_caught_by_caller(self, path: str, through: list[Json]) -> str:
        for site, loaded in zip(through, [path, *(site["file"] for site in through)], strict=False):
            place = real_path(site["file"]), site["line"]
            found = self._project.is_own(place[0]) and self._catching.block_around(*place)
            if found and not self._is_asked_for_elsewhere(loaded, place):
                return f"{found[0]} loads this module inside {found[1]}"
        return ""

    def _is_asked_for_elsewhere(self, loaded: str, loader: tuple[str, int]) -> bool:
        """A loader may serve several callers. Those that name this module may have no `try`."""
        if not self._around(loader[0]).imports_by_value(loader[1]):
            return False
        module = module_name(loaded)
        names = "|".join(map(re.escape, prefixes(module) or [module]))
        quoted = re.compile(os.fsencode(rf"""["']({names})["']"""))
        calls = [call for call in self._catching.calls_of(*loader) if call[0] != loader[0]]
        calls = [call for call in calls if quoted.search(read_bytes(call[0]))]
        return bool(calls) and not any(self._catching.block_around(*call) for call in calls)

    def why_hidden_later(self, binding: Binding, path: str, lines: list[int]) -> str:
        """`lines` are those that use the name, and would then import it."""
        found = next(filter(None, (self._hiding.block_around(path, line) for line in lines)), None)
        if not found or self._requirements.are_met(binding, path):
            return ""
        return f"{found[0]} would import it inside {found[1]}"
