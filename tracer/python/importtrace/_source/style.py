"""How the file is written, so that new lines look like the old."""

import ast
import re
import sys
from collections import Counter
from functools import cached_property

from .linter import DEFAULT_RULES, Linter
from .project import Project
from .source_file import Source
from .statements import is_within


class Style:
    def __init__(
        self, project: Project, path: str, source: Source, typing_loaded: bool = True
    ) -> None:
        self.project, self.path, self._source = project, path, source
        self.typing_loaded = typing_loaded

    @cached_property
    def linter(self) -> Linter:
        return Linter(self.project.root, self.path)

    @property
    def width(self) -> int:
        return self.linter.width

    def for_new_file(self, path: str) -> "Style":
        """It has no habit of its own, so its quotes are those that formatters choose."""
        style = Style(self.project, path, self._source, self.typing_loaded)
        style.quote = style.linter.quote or '"'
        return style

    @cached_property
    def indent(self) -> str:
        for node in self._source.tree.body:
            body: list[ast.stmt] = getattr(node, "body", [])
            if body and self._source.starts_line(body[0]):
                return self._source.indent(body[0].lineno)
        return "    "

    @cached_property
    def quote(self) -> str:
        code = re.sub(r'(?s)""".*?"""|\'\'\'.*?\'\'\'', "", self._source.text)
        counts = Counter(found[0] for found in re.findall(r"""#.*|"[^"\n]*"|'[^'\n]*'""", code))
        return self.linter.quote or ("'" if counts["'"] > counts['"'] else '"')

    def literal(self, text: str) -> str:
        is_plain = text.isascii() and text.isprintable() and not {self.quote, "\\"} & set(text)
        return self.quote + text + self.quote if is_plain else ascii(text)

    @cached_property
    def one_name_a_line(self) -> bool:
        """By the project's setting, or by the file's habit."""
        nodes = [node for node in self._source.tree.body if isinstance(node, ast.ImportFrom)]
        origins = Counter((n.level, n.module) for n in nodes if not n.names[0].asname)
        is_habit = max(origins.values(), default=0) > 2 and all(len(n.names) == 1 for n in nodes)
        return is_habit or bool(self.linter.setting("force-single-line"))

    @cached_property
    def orders_by_type(self) -> bool:
        return self.linter.setting("order-by-type") is not False

    def sorts_by_length(self, is_from: bool) -> bool:
        return self._by_length[is_from]

    @cached_property
    def _by_length(self) -> tuple[bool, bool]:
        of_all = bool(self.linter.setting("length-sort"))
        return of_all or bool(self.linter.setting("length-sort-straight")), of_all

    @cached_property
    def parts_forms(self) -> bool:
        """Whether a blank line stands between `import` and `from`."""
        return bool(self.linter.setting("lines-between-types"))

    @cached_property
    def lines_after_imports(self) -> int:
        """At the top level; 0 if that depends on what follows."""
        found = self.linter.setting("lines-after-imports")
        return max(found, 0) if isinstance(found, int) else 0

    @cached_property
    def future_lines(self) -> list[str]:
        """What the project requires at the top of every file, and a blank line."""
        required = self.linter.listed("required-imports") or self.linter.listed("add-imports")
        lines = [line for line in required if line.startswith("from __future__ import")]
        return [*lines, ""] if lines else []

    @cached_property
    def _known_sections(self) -> list[tuple[str, int]]:
        settings = {"extra-standard-library": 1, "known-third-party": 2, "known-first-party": 3}
        return [(name, settings[key]) for key in settings for name in self.linter.listed(key)]

    def section(self, module: str) -> int:
        """isort's: the future, the standard library, third parties, the project, relative."""
        top = module.partition(".")[0]
        if not top:
            return 4
        known = [item for item in self._known_sections if is_within(module, item[0])]
        if known:
            return max(known)[1]
        if top in sys.stdlib_module_names:
            return int(top != "__future__")
        return 3 if self.project.find_module(top, self.path) else 2

    def comment(self, comment: str, add: str = "", drop: str = "") -> str:
        """A comment for a moved line, where ruff's rule `add` begins to apply and `drop` ends."""
        found = re.search(r"#\s*noqa\b(?::\s*([A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*))?", comment)
        if found and not found[1]:
            return comment
        old = re.findall(r"\w+", found[1]) if found else []
        new = [rule for rule in old if rule != drop or not self.linter.selects("RUF100")]
        # For ruff's defaults too, unless the project would call the comment needless.
        is_default = add in DEFAULT_RULES and not self.linter.selects("RUF100")
        new += [add] if add and add not in new and (is_default or self.linter.selects(add)) else []
        if new == old:
            return comment
        noqa = f"# noqa: {', '.join(new)}" if new else ""
        if not found:
            return f"{comment}  {noqa}".strip()
        text = (comment[: found.start()] + noqa + comment[found.end() :]).strip()
        return f"# {text.lstrip('- ')}" if text and not text.startswith("#") else text
