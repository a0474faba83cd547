"""Import statements, and the names that they bind."""

import ast
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .source_file import Json, Refusal, last_line

Import = ast.Import | ast.ImportFrom


class Binding(NamedTuple):
    """One name of an import statement."""

    node: Import
    alias: ast.alias

    @property
    def name(self) -> str:
        return self.alias.asname or self.alias.name.partition(".")[0]

    @property
    def origin(self) -> str:
        """What stands between `from` and `import`, or "" in a plain import."""
        if isinstance(self.node, ast.Import):
            return ""
        return "." * self.node.level + (self.node.module or "")

    @property
    def module(self) -> str:
        return self.origin or self.alias.name

    @property
    def binds_parent(self) -> bool:
        """Whether it is like `import a.b`."""
        return "." in self.alias.name and not self.alias.asname

    @property
    def text(self) -> str:
        start = f"from {self.origin} " if self.origin else ""
        end = f" as {self.alias.asname}" if self.alias.asname else ""
        return f"{start}import {self.alias.name}{end}"


def bindings_of(node: ast.AST) -> list[Binding]:
    return [Binding(node, alias) for alias in node.names] if isinstance(node, Import) else []


def is_within(name: str, package: str) -> bool:
    return name == package or name.startswith(package + ".")


def prefixes(dotted: str) -> list[str]:
    """`a.b` and `a.b.c`, of `a.b.c`."""
    parts = dotted.split(".")
    return [".".join(parts[:count]) for count in range(2, len(parts) + 1)]


def absolute(module: str, package: str) -> str:
    """A relative name that reaches above the top loses its dots."""
    rest = module.lstrip(".")
    if rest == module:
        return module
    parts = package.split(".")
    return ".".join(
        filter(None, [*parts[: max(0, len(parts) + 1 + len(rest) - len(module))], rest])
    )


def imports_in(
    node: ast.AST, around: tuple[ast.AST, ...] = ()
) -> Iterator[tuple[Import, tuple[ast.AST, ...]]]:
    """Every import statement, with the statements that hold it, outermost first."""
    for block in "body", "handlers", "orelse", "finalbody", "cases":
        for child in getattr(node, block, ()):
            if isinstance(child, Import):
                yield child, around
            elif hasattr(child, "body") or hasattr(child, "cases"):
                yield from imports_in(child, (*around, child))


def _loads(binding: Binding, module: str) -> bool:
    written = binding.module.lstrip(".")
    full = f"{written}.{binding.alias.name}".lstrip(".") if binding.origin else written
    if binding.module.startswith("."):
        return not written or any(f".{module}".endswith(f".{end}") for end in (written, full))
    return is_within(full, module)


@cache
def _imports_by_line(tree: ast.Module) -> dict[int, list[tuple[Import, tuple[ast.AST, ...]]]]:
    found: dict[int, list[tuple[Import, tuple[ast.AST, ...]]]] = {}
    for node, around in imports_in(tree):
        for line in range(node.lineno, last_line(node) + 1):
            found.setdefault(line, []).append((node, around))
    return found


def find_statement(tree: ast.Module, wanted: Json) -> tuple[list[Binding], tuple[ast.AST, ...]]:
    """The bindings that a request names, and the statements around them."""
    line, module, names = wanted["line"], wanted.get("module"), wanted.get("names")
    for node, around in _imports_by_line(tree).get(line, []):
        found = bindings_of(node)
        if module and isinstance(node, ast.Import):
            exact = [binding for binding in found if binding.module == module]
            found = exact or [binding for binding in found if _loads(binding, module)]
        elif module and not any(_loads(binding, module) for binding in found):
            continue
        found = [binding for binding in found if not names or binding.name in names]
        if found and {binding.name for binding in found} >= set(names or []):
            return found, around
    what = ", ".join(names or []) or module
    raise Refusal(f"line {line} holds no import statement" + (f" for {what}" if what else ""))
