"""Writes the function that stands in for an optional import or an object, and its calls."""

import ast
import re
from typing import NamedTuple

from .import_text import Member, Statement
from .module import Module
from .module_getattr import Entry
from .movable import CLASS_NAME, Movable
from .placement import Place
from .scopes import Function, dotted_name, last_name
from .source_file import Refusal, last_line
from .style import Style


class Accessor(NamedTuple):
    movable: Movable
    function: str
    names: tuple[str, ...]  # those that something needs
    places: tuple[tuple[Place, tuple[str, ...]], ...]  # and the names that each must bind
    shared: tuple[tuple[str, Entry], ...]  # the names that others read
    is_typed: bool

    @property
    def size(self) -> int:
        return 6 + len(self.places)

    def call(self, name: str) -> str:
        index = f"[{self.names.index(name)}]" if len(self.names) > 1 else ""
        return f"{self.function}(){index}"


def function_name(module: Module, movable: Movable) -> str:
    verb = "get" if movable.kind == "object" else "import"
    stem = movable.names[0].strip("_").lower()
    for name in f"_{verb}_{stem}", f"_{verb}_{stem}_once":
        if not re.search(rf"\b(_built)?{name}\b|\b_built_{stem}\b", module.source.text):
            return name
    raise Refusal(f"{movable.names[0]} needs a function, and the name _{verb}_{stem} is taken")


def has_types(module: Module) -> bool:
    return any(isinstance(node, Function) and node.returns for node in module.names.scopes)


def type_of(accessor: Accessor) -> ast.expr | None:
    """An object's type, where the source shows it."""
    node = accessor.movable.nodes[-1]
    if isinstance(node, ast.AnnAssign):
        is_final = "Final" in ast.unparse(node.annotation)
        return None if is_final or isinstance(node.annotation, ast.Constant) else node.annotation
    value = getattr(node, "value", None)
    is_built = isinstance(value, ast.Call) and CLASS_NAME.fullmatch(last_name(value.func))
    return value.func if isinstance(value, ast.Call) and is_built else None


class AccessorWriter:
    def __init__(self, module: Module, accessor: Accessor, style: Style) -> None:
        self._module, self._accessor, self._style = module, accessor, style
        self._movable = accessor.movable
        self.imports: list[Statement] = []  # that the new code needs at the top

    def _imported(self, origin: str, name: str) -> str:
        """How the file can spell a name of the standard library."""
        for binding in self._module.bindings:
            if binding.node.lineno < self._movable.lines[0] or self._movable.kind == "optional":
                if (binding.origin, binding.alias.name) == (origin, name):
                    return binding.name
                if not binding.origin and binding.module == origin:
                    return f"{binding.name}.{name}"
        is_taken = name in self._module.names.top.bound
        member = Member(name, f"_{name}" if is_taken else None)
        self.imports.append(Statement(origin, (member,)))
        return member.asname or name

    def _type(self, pattern: str = "{}") -> str:
        known = type_of(self._accessor)
        text = pattern.format(ast.unparse(known) if known else self._imported("typing", "Any"))
        is_plain = self._module.lazy_annotations or (not known and pattern == "{}")
        quote = self._style.quote
        return text if is_plain else repr(text) if quote in text else quote + text + quote

    def _signature(self) -> str:
        if not self._accessor.is_typed:
            return f"def {self._accessor.function}():"
        comment = "" if type_of(self._accessor) else self._style.comment("", "ANN401")
        return f"def {self._accessor.function}() -> {self._type()}:  {comment}".rstrip()

    def _indented(self, lines: list[str], depth: int = 1) -> list[str]:
        return [self._style.indent * depth + line if line.strip() else "" for line in lines]

    def _try_lines(self) -> list[str]:
        source, style = self._module.source, self._style
        nodes = (inner for node in self._movable.nodes for inner in ast.walk(node))
        starts = {node.lineno for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)}
        lines = []
        for number in self._movable.lines:
            line = source.line(number)
            code, mark, comment = line.partition("#")
            flag = re.match(r"\s*(\w+)\s*[=:]", code)
            rule = "PLC0415" if number in starts else "N806" * bool(flag and not flag[1].islower())
            new = style.comment(mark + comment, rule) if rule else mark + comment
            lines.append(line if new == mark + comment else f"{code.rstrip()}  {new}")
        return lines

    @property
    def is_inline(self) -> bool:
        """An optional import that one function needs reads best in that function."""
        accessor = self._accessor
        if self._movable.kind != "optional" or accessor.shared or len(accessor.places) != 1:
            return False
        place, names = accessor.places[0]
        room = self._style.width - len(self._module.source.indent(place.before.lineno))
        fits = all(len(line.partition("#")[0]) <= room for line in self._try_lines())
        return fits and names == self._movable.names

    def at_place(self, names: tuple[str, ...]) -> list[str]:
        accessor = self._accessor
        if self.is_inline:
            return [*self._try_lines(), ""]
        pairs = [(name, accessor.call(name)) for name in names]
        if names == accessor.names:
            pairs = [(", ".join(names), f"{accessor.function}()")]
        noqa = self._style.comment("", "N806")
        return [f"{left} = {call}  {noqa * (not left.islower())}".rstrip() for left, call in pairs]

    def _declarations(self) -> list[str]:
        """For type checkers, which do not see the module's `__getattr__`."""
        return [f"{name}: {self._type()}" for name, _ in self._accessor.shared]

    def optional_definition(self) -> list[str]:
        accessor = self._accessor
        is_old = 0 < self._style.project.oldest_python < 9
        cache = self._imported("functools", "lru_cache" if is_old else "cache")
        cache += "(maxsize=None)" * is_old
        hint = f": {self._type()}" if accessor.is_typed else ""
        body = [f"{name}{hint} = None" for name in self._movable.unbound if name in accessor.names]
        body += [*self._try_lines(), f"return {', '.join(accessor.names)}"]
        declared = self._declarations()
        head = [*declared, "", ""] if declared else [""]
        return [*head, f"@{cache}", self._signature(), *self._indented(body)]

    def object_definition(self, imports: list[str]) -> list[str]:
        """A list rather than functools.cache, which may give racing threads an object each."""
        source, node, style = self._module.source, self._movable.nodes[0], self._style
        assert isinstance(node, ast.Assign | ast.AnnAssign)
        assert node.value
        name = self._movable.names[0]
        kept = f"_built_{name.strip('_').lower()}"
        start, end = source.span(node.value)
        comment = source.text[source.span(node)[1] : source.offset(last_line(node) + 1)].rstrip()
        value = source.text[start:end].splitlines()
        build = [f"{kept}.append({value[0]})"]
        if len(value) > 1 or len(style.indent * 2 + build[0]) > style.width:
            build = [f"{kept}.append(", *self._indented(value), ")"]
        build[-1] += comment
        hint = f": {self._type('list[{}]')}" if self._accessor.is_typed else ""
        return [
            *self._declarations(),
            f"{kept}{hint} = []",
            "",
            "",
            self._signature(),
            *self._indented(['"""Build it on first use, to keep start-up fast."""']),
            *self._indented([f"if not {kept}:"]),
            *imports,
            *self._indented(["", *build], 2),
            *self._indented([f"return {kept}[0]"]),
        ]


def names_its_type(accessor: Accessor, name: str) -> bool:
    known = type_of(accessor) if accessor.is_typed else None
    return bool(known) and name in map(dotted_name, ast.walk(known or ast.Pass()))
