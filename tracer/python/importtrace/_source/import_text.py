"""Writes import statements, with their comments, in the order that isort would leave them."""

import ast
import re
from collections.abc import Iterable
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from .source_file import Change, Source, last_line
from .statements import Binding, Import
from .style import Style

Natural = list[tuple[str, int]]


class Member(NamedTuple):
    name: str
    asname: str | None = None
    comment: str = ""
    above: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return f"{self.name} as {self.asname}" if self.asname else self.name


class Statement(NamedTuple):
    origin: str  # "" for a plain import
    members: tuple[Member, ...]
    comment: str = ""
    above: tuple[str, ...] = ()
    exploded: bool = False  # one name a line, whatever the width
    run: int = 0  # which of the file's unbroken runs of imports it came from
    paragraph: int = 0  # and which of its groups between blank lines
    keyword: str = ""

    @property
    def module(self) -> str:
        return self.origin or self.members[0].name


def read_statement(source: Source, node: Import) -> Statement:
    """An import holds no strings, so every # on its lines begins a comment."""

    def comment(line: int) -> str:
        return "".join(source.line(line).partition("#")[1:]).rstrip()

    members, done = [], node.lineno
    for alias in node.names:
        lines = range(done + 1, alias.lineno + 1)
        notes = [comment(line) for line in lines] or [""]
        members.append(Member(alias.name, alias.asname, notes[-1], (*filter(None, notes[:-1]),)))
        done = max(done, alias.lineno)
    others = map(comment, [node.lineno, *range(done + 1, last_line(node) + 1)])
    start, end = source.span(node)
    code = re.sub(r"#.*|\s", "", source.text[start:end])
    return Statement(
        _origin(node),
        tuple(members),
        "  ".join(filter(None, others)),
        exploded=code.endswith(",)"),
        keyword="lazy " if getattr(node, "is_lazy", False) else "",
    )


def write_statement(statement: Statement, indent: str, style: Style) -> list[str]:
    def line(code: str, *comments: str) -> str:
        return indent + "  ".join(filter(None, [code, *comments]))

    members, above = statement.members, [line(comment) for comment in statement.above]
    start = f"from {statement.origin} import" if statement.origin else "import"
    start = statement.keyword + start
    code = f"{start} {', '.join(member.text for member in members)}"
    notes = [note for member in members for note in (*member.above, member.comment) if note]
    # Formatters do not count a pragma in the width.
    counted = re.sub(r"#\s*(noqa|type:|pyright:|pylint:).*", "", statement.comment)
    fits = len(line(code, counted).expandtabs(4)) <= style.linter.import_width and not notes
    if not statement.origin or members[0].name == "*" or (fits and not statement.exploded):
        return [*above, line(code, statement.comment, *notes)]
    lines = [*above, line(f"{start} (", statement.comment)]
    for member in members:
        lines += [line(style.indent + comment) for comment in member.above]
        lines.append(line(f"{style.indent}{member.text},", member.comment))
    return [*lines, line(")")]


def _natural(text: str) -> Natural:
    return [(word, int(digits or -1)) for word, digits in re.findall(r"(\D*)(\d*)", text.lower())]


def _member_order(member: Member, style: Style) -> tuple[int, int, Natural, str, str]:
    """Constants, classes, then the rest."""
    name = member.name
    kind = 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2
    length = len(name) * style.sorts_by_length(is_from=True)
    return kind * style.orders_by_type, length, _natural(name), name, member.asname or ""


def _order(statement: Statement, style: Style) -> tuple[object, ...]:
    module, is_from = statement.module, bool(statement.origin)
    name = module.lstrip(".")
    by_form = is_from and not style.linter.setting("force-sort-within-sections")
    length = len(module) * style.sorts_by_length(is_from)
    place = style.section(module), by_form, length, len(name) - len(module), _natural(name)
    return *place, is_from, _member_order(statement.members[0], style)


def _group(statement: Statement, style: Style) -> int:
    """Blank lines part the groups."""
    return 2 * style.section(statement.module) + (style.parts_forms and bool(statement.origin))


def _joined(old: Statement, new: Statement, style: Style) -> Statement | None:
    if not old.origin or (old.origin, old.keyword) != (new.origin, new.keyword):
        return None
    members = *old.members, *new.members
    aliased = any(member.asname for member in members)
    if aliased and not style.linter.setting("combine-as-imports"):
        return None
    if style.one_name_a_line or new.above or old.members[0].name == "*":
        return None
    comment = "  ".join(dict.fromkeys(filter(None, [old.comment, new.comment])))
    ordered = sorted(members, key=lambda member: _member_order(member, style))
    return old._replace(members=(*ordered,), comment=comment)


def in_isort_order(statements: list[Statement], style: Style) -> list[Statement]:
    """Merged, split and sorted."""
    result: list[Statement] = []
    for statement in statements:
        members = sorted(statement.members, key=lambda member: _member_order(member, style))
        whole = statement._replace(members=(*members,), paragraph=_group(statement, style))
        parts = [whole]
        if any(m.asname for m in members) and not style.linter.setting("combine-as-imports"):
            plain = [member for member in members if not member.asname]
            groups = filter(None, [plain, *([member] for member in members if member.asname)])
            parts = [whole._replace(members=(*group,), above=()) for group in groups]
            parts[0] = parts[0]._replace(above=whole.above)
        for part in parts:
            for index, old in enumerate(result):
                if joined := _joined(old, part, style):
                    result[index] = joined
                    break
            else:
                result.append(part)
    return sorted(result, key=lambda statement: _order(statement, style))


def is_sorted(source: Source, run: list[Import], style: Style) -> bool:
    """Whether isort may be content with them, as far as their order shows."""
    keys = [_order(read_statement(source, node), style) for node in run]
    return style.linter.sorts_imports or keys == sorted(keys)


def split_between(source: Source, lines: range, style: Style) -> list[str]:
    """What must stand in for lines that go, so that isort still sees two blocks around them."""
    body = source.tree.body
    before = import_run(source, [node for node in body[::-1] if node.lineno < lines.start])[::-1]
    after = import_run(source, [node for node in body if node.lineno >= lines.stop])
    if not all(run and is_sorted(source, run, style) for run in (before, after)):
        return []
    first, second = (_group(read_statement(source, n), style) for n in (before[-1], after[0]))
    return [] if first < second else ["# isort: split"]


def write_block(statements: list[Statement], indent: str, style: Style) -> list[str]:
    """Those that a project's own tool has sorted keep their order, which suits its settings."""
    if not style.linter.sorts_imports or len({statement.run for statement in statements}) > 1:
        statements = in_isort_order(statements, style)
    lines: list[str] = []
    previous = None
    for _, group in groupby(statements, key=lambda statement: (statement.origin, statement.module)):
        for statement in sorted(group, key=lambda other: _member_order(other.members[0], style)):
            if lines and (statement.paragraph != previous or statement.above):
                lines.append("")
            lines += write_statement(statement, indent, style)
            previous = statement.paragraph
    return lines


def resort(source: Source, origins: set[str], style: Style) -> Source:
    """Neighbours that import from one module go by their first names, which may have changed."""
    changes = []
    for origin, group in groupby(source.tree.body, key=_origin):
        run = import_run(source, list(group)) if origin in origins else []
        if run[1:] and all(last_line(a) + 1 == b.lineno for a, b in pairwise(run)):
            keys = {n: _member_order(read_statement(source, n).members[0], style) for n in run}
            ordered = sorted(run, key=keys.__getitem__)
            numbers = (line for n in ordered for line in range(n.lineno, last_line(n) + 1))
            lines = map(source.line, numbers)
            changes.append(source.replace_lines(run[0].lineno, last_line(run[-1]) + 1, lines))
    return source.changed(changes)


def _origin(node: ast.stmt) -> str:
    return Binding(node, node.names[0]).origin if isinstance(node, Import) else ""


def import_run(source: Source, body: list[ast.stmt]) -> list[Import]:
    """The imports, each on lines of its own, with which the statements begin."""
    alone = takewhile(
        lambda node: (
            isinstance(node, Import) and source.starts_line(node) and source.ends_line(node)
        ),
        body,
    )
    return [node for node in alone if isinstance(node, Import)]


def merge_into(
    source: Source, run: list[Import], statements: Iterable[Statement], style: Style
) -> Change:
    """Adds statements to a run of imports, and leaves its lines alone where it can."""
    indent = source.indent(run[0].lineno)
    # Each item has the lines that stand above it, or None if they are to be worked out.
    items: list[tuple[Statement, list[str] | None, list[str]]] = []
    for previous, node in zip([None, *run], run, strict=False):
        start = last_line(previous) + 1 if previous else node.lineno
        top = source.top_line(node, previous) if previous else start
        gap = [source.line(number) for number in range(start, top)]
        text = [source.line(number) for number in range(top, last_line(node) + 1)]
        items.append((read_statement(source, node), gap, text))
    for new in statements:
        for index, (old, old_gap, text) in enumerate(items):
            if joined := _joined(old, new, style):
                notes = takewhile(lambda line: line.lstrip().startswith("#"), text)
                lines = write_statement(joined._replace(above=()), indent, style)
                items[index] = joined, old_gap, [*notes, *lines]
                break
        else:
            later = (
                i for i, item in enumerate(items) if _order(item[0], style) > _order(new, style)
            )
            index = next(later, len(items))
            items.insert(index, (new, None, write_statement(new, indent, style)))
            if index + 1 < len(items) and not "".join(items[index + 1][1] or "").strip():
                items[index + 1] = items[index + 1][0], None, items[index + 1][2]
    result = list(items[0][2])
    for (before, _, _), (statement, kept_gap, text) in pairwise(items):
        apart = _group(before, style) != _group(statement, style)
        apart = apart or text[0].lstrip().startswith("#")
        result += [*([""] * apart if kept_gap is None else kept_gap), *text]
    return source.replace_lines(run[0].lineno, last_line(run[-1]) + 1, result)
