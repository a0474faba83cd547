"""Finds a `try` for which it matters whether an import fails now or later."""

from functools import cache

from .callers import Callers
from .layout import real_path
from .project import Project
from .readers import Readers
from .requirements import Requirements
from .source_file import Json
from .statements import Binding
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
        reason = why(path, line, through) or self._why_caught_by_caller(through)
        return reason if reason and not self._requirements.are_met(binding, path) else ""

    def _why_caught_by_caller(self, through: list[Json]) -> str:
        for site in (site for site in through if self._project.is_own(site["file"])):
            if found := self._catching.block_around(real_path(site["file"]), site["line"]):
                return f"{found[0]} loads this module inside {found[1]}"
        return ""

    def why_hidden_later(self, binding: Binding, path: str, lines: list[int]) -> str:
        """`lines` are those that use the name, and would then import it."""
        found = next(filter(None, (self._hiding.block_around(path, line) for line in lines)), None)
        if not found or self._requirements.are_met(binding, path):
            return ""
        return f"{found[0]} would import it inside {found[1]}"
