"""A file's text and syntax tree, and edits by position that keep every other byte."""

import ast
import io
import os
import re
import stat
import tokenize
import warnings
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import accumulate
from typing import Any, NamedTuple

Json = dict[str, Any]


class Refusal(Exception):
    """Why a question has no answer or an edit is not made, as a clause for the user."""


class Change(NamedTuple):
    start: int
    end: int
    text: str


def parse(text: str | bytes) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except SyntaxError as error:
        place = f"line {error.lineno}: " if error.lineno else ""
        raise Refusal(f"the source cannot be parsed ({place}{error.msg})") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise Refusal(f"the source cannot be parsed ({error})") from None


def read_bytes(path: str) -> bytes:
    try:
        # Opening a pipe or a terminal would wait for ever.
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise Refusal("the source is not a regular file")
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        if path.endswith(("/<string>", "/<stdin>")):
            raise Refusal("the code is in no file, so its source cannot be read") from None
        raise Refusal(f"the source cannot be read ({error.strerror})") from None


def first_line(node: ast.stmt) -> int:
    return min([node.lineno, *(item.lineno for item in getattr(node, "decorator_list", []))])


def last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


class Source:
    """Lines count from 1, and the text always ends in a line break."""

    def __init__(self, text: str) -> None:
        ending = re.search(r"\r\n?|\n", text)
        self.newline = ending[0] if ending else "\n"
        self.text = text + self.newline if text and not text.endswith(("\n", "\r")) else text

    @cached_property
    def lines(self) -> list[str]:
        return io.StringIO(self.text, newline="").readlines()

    @cached_property
    def tree(self) -> ast.Module:
        return parse(self.text)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, 0, *accumulate(map(len, self.lines))]

    def line(self, number: int) -> str:
        return self.lines[number - 1].rstrip("\r\n") if 0 < number <= len(self.lines) else ""

    def is_blank(self, number: int) -> bool:
        return 0 < number <= len(self.lines) and not self.line(number).strip()

    def indent(self, number: int) -> str:
        return self.line(number).removesuffix(self.line(number).lstrip())

    def offset(self, number: int, column: int = 0) -> int:
        """The parser's columns count bytes of UTF-8."""
        return self._starts[number] + len(self.line(number).encode()[:column].decode())

    def span(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        end = self.offset(last_line(node), node.end_col_offset or 0)
        return self.offset(node.lineno, node.col_offset), end

    def starts_line(self, node: ast.stmt) -> bool:
        return not self.text[self.offset(node.lineno) : self.span(node)[0]].strip()

    def ends_line(self, node: ast.stmt) -> bool:
        rest = self.text[self.span(node)[1] : self.offset(last_line(node) + 1)]
        return not rest.partition("#")[0].strip("; \t\r\n")

    def top_line(self, node: ast.stmt, previous: ast.stmt | None) -> int:
        """Where a statement begins, with the comments that touch it from above."""
        number, floor = first_line(node), last_line(previous) if previous else 0
        while number - 1 > floor and self.line(number - 1).lstrip().startswith("#"):
            number -= 1
        return number

    def replace_lines(self, first: int, after: int, lines: Iterable[str]) -> Change:
        text = "".join(line + self.newline for line in lines)
        return Change(self.offset(first), self.offset(after), text)

    def insert_lines(self, before: int, lines: Iterable[str]) -> Change:
        return self.replace_lines(before, before, lines)

    def changed(self, changes: Iterable[Change]) -> "Source":
        pieces, done = [], 0
        for start, end, text in sorted(changes, key=lambda change: change[:2]):
            if start < done:
                raise Refusal("two edits overlap")
            pieces += [self.text[done:start], text]
            done = end
        return Source("".join(pieces) + self.text[done:]) if pieces else self


@cache
def _decoded(_path: str, data: bytes) -> tuple[str, str, Source]:
    """A file has one tree, for all requests, while its bytes stay the same. Never change a tree."""
    try:
        head = iter(data.splitlines(keepends=True)[:2])
        encoding = tokenize.detect_encoding(head.__next__)[0]
        text = data.decode(encoding)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise Refusal(f"the source cannot be decoded ({error})") from None
    return encoding, text, Source(text)


class SourceFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self.data = read_bytes(path)
        self.encoding, self._text, self.source = _decoded(path, self.data)

    def encode(self, source: Source) -> bytes:
        """An edited text, stored as this file is."""
        ends_open = not self._text.endswith(("\n", "\r"))
        text = source.text.removesuffix(source.newline) if ends_open else source.text
        try:
            if self._text.encode(self.encoding) == self.data:
                return text.encode(self.encoding)
        except UnicodeError:
            pass
        raise Refusal(f"the source cannot be written back exactly as {self.encoding}")
