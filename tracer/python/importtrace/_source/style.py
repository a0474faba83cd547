"""How the file is written, so that new lines look like the old."""

import ast
import re
import sys
from collections import Counter
from functools import cached_property

from .project import DEFAULT_RULES, Project
from .source_file import Source
from .statements import is_within


class Style:
    def __init__(
        self, project: Project, path: str, source: Source, typing_loaded: bool = True
    ) -> None:
        self.project, self._path, self._source = project, path, source
        self.typing_loaded = typing_loaded
        self.width = project.line_length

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
        return "'" if counts["'"] > counts['"'] else '"'

    def literal(self, text: str) -> str:
        is_plain = text.isascii() and text.isprintable() and not {self.quote, "\\"} & set(text)
        return self.quote + text + self.quote if is_plain else ascii(text)

    @cached_property
    def one_name_a_line(self) -> bool:
        """By the project's setting, or by the file's habit."""
        nodes = [node for node in self._source.tree.body if isinstance(node, ast.ImportFrom)]
        origins = Counter((n.level, n.module) for n in nodes if not n.names[0].asname)
        is_habit = max(origins.values(), default=0) > 2 and all(len(n.names) == 1 for n in nodes)
        return is_habit or bool(self.project.setting("force-single-line"))

    @cached_property
    def orders_by_type(self) -> bool:
        return self.project.setting("order-by-type") is not False

    @cached_property
    def parts_forms(self) -> bool:
        """Whether a blank line stands between `import` and `from`."""
        return bool(self.project.setting("lines-between-types"))

    @cached_property
    def _known_sections(self) -> list[tuple[str, int]]:
        settings = {"known-third-party": 2, "known-first-party": 3}
        return [(name, settings[key]) for key in settings for name in self.project.listed(key)]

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
        return 3 if self.project.find_module(top, self._path) else 2

    def comment(self, comment: str, add: str = "", drop: str = "") -> str:
        """A comment for a moved line, where ruff's rule `add` begins to apply and `drop` ends."""
        found = re.search(r"#\s*noqa\b(?::\s*([A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*))?", comment)
        if found and not found[1]:
            return comment
        old = re.findall(r"\w+", found[1]) if found else []
        new = [rule for rule in old if rule != drop or not self.project.selects("RUF100")]
        # For ruff's defaults too, unless the project would call the comment needless.
        is_default = add in DEFAULT_RULES and not self.project.selects("RUF100")
        new += [add] if add and add not in new and (is_default or self.project.selects(add)) else []
        if new == old:
            return comment
        noqa = f"# noqa: {', '.join(new)}" if new else ""
        if not found:
            return f"{comment}  {noqa}".strip()
        text = (comment[: found.start()] + noqa + comment[found.end() :]).strip()
        return f"# {text.lstrip('- ')}" if text and not text.startswith("#") else text
