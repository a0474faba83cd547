"""Takes names out of top-level imports, and tells which comments go with them."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise

from .import_text import Statement, read_statement, resort, write_statement
from .source_file import Change, Source, last_line
from .statements import Import, bindings_of
from .style import Style

DIRECTIVE = re.compile(r"#\s*(isort|fmt|ruff|flake8|pylint|mypy|pyright|type):")


class Removal:
    """Names are given by Binding.text, which other edits do not shift as they do lines."""

    def __init__(self, source: Source, texts: set[str]) -> None:
        self._source, self._texts = source, texts
        self._body = source.tree.body

    def _goes(self, node: ast.stmt) -> list[bool]:
        return [binding.text in self._texts for binding in bindings_of(node)]

    def _top_line(self, index: int) -> int:
        """A comment stays if it heads the file, or a group of which something stays."""
        source, node = self._source, self._body[index]
        top = source.top_line(node, self._body[index - 1] if index else None)
        above = "\n".join(source.line(number) for number in range(top, node.lineno))
        heads_file = top == 1 or (index == 0 and re.search(r"(?i)copyright|licen[cs]e", above))
        if heads_file or DIRECTIVE.search(above) or not all(self._goes(node)):
            return node.lineno
        following = self._body[index + 1 : index + 2]
        heads_group = following and isinstance(following[0], Import)
        heads_group = heads_group and following[0].lineno == last_line(node) + 1
        return node.lineno if heads_group and source.is_blank(top - 1) else top

    @cached_property
    def _touched(self) -> list[tuple[int, Import]]:
        nodes = enumerate(self._body)
        return [
            (at, node) for at, node in nodes if isinstance(node, Import) and any(self._goes(node))
        ]

    def _staying(self, node: Import) -> Statement:
        whole = read_statement(self._source, node)
        members = zip(whole.members, self._goes(node), strict=True)
        return whole._replace(members=(*(member for member, goes in members if not goes),))

    def moved(self, texts: set[str]) -> list[Statement]:
        """Some of the names that go, as statements to write elsewhere."""
        source, statements = self._source, []
        for index, node in self._touched:
            if not any(binding.text in texts for binding in bindings_of(node)):
                continue
            whole = read_statement(source, node)
            pairs = zip(bindings_of(node), whole.members, strict=True)
            members = [member for binding, member in pairs if binding.text in texts]
            above = map(source.line, range(self._top_line(index), node.lineno))
            keeps_comment = all(self._goes(node)) or re.search(r"noqa|: ?ignore", whole.comment)
            statement = whole._replace(
                comment=whole.comment if keeps_comment else "",
                above=(*above,),
                exploded=whole.exploded and len(members) == len(whole.members),
                run=self._runs[index],
                paragraph=self._paragraphs[index],
            )
            groups = [members] if whole.origin else [[member] for member in members]
            statements += [statement._replace(members=(*group,)) for group in groups if group]
        return statements

    @cached_property
    def _runs(self) -> list[int]:
        return [0, *accumulate(not isinstance(node, Import) for node in self._body)]

    @cached_property
    def _paragraphs(self) -> list[int]:
        """Counts the blank lines that part groups. The one above a comment does not."""
        source, body = self._source, self._body
        gaps = (
            source.is_blank(last_line(before) + 1)
            and (
                not source.line(node.lineno - 1).startswith("#")
                or _top_package(before) != _top_package(node)
            )
            for before, node in pairwise(body)
        )
        return [0, *accumulate(gaps)]

    def apply(self, style: Style) -> Source:
        source, changes = self._source, []
        deleted: set[int] = set()
        shortened = set()
        for index, node in self._touched:
            if all(self._goes(node)):
                deleted.update(range(self._top_line(index), last_line(node) + 1))
            else:
                rest = self._staying(node)
                shortened.add(rest.origin)
                lines = write_statement(rest, "", style)
                changes.append(source.replace_lines(node.lineno, last_line(node) + 1, lines))
        return resort(
            source.changed([*changes, *delete_lines(source, deleted)]), shortened - {""}, style
        )


def delete_lines(source: Source, deleted: set[int]) -> Iterator[Change]:
    """Where the lines were, the widest of the gaps around them is left."""
    after = 0
    for first in sorted(deleted):
        if first < after:
            continue
        start = after = first
        while source.is_blank(start - 1):
            start -= 1
        while after in deleted or source.is_blank(after):
            after += 1
        shape = "".join("x" if line in deleted else " " for line in range(start, after))
        inside = start > 1 and after <= len(source.lines)
        gap = max(map(len, shape.split("x"))) if inside else 0
        yield source.replace_lines(start, after, [""] * gap)


def _top_package(node: ast.stmt) -> list[str]:
    return [binding.module.partition(".")[0] for binding in bindings_of(node)[:1]]
