"""Follows a name through a package's own imports to the class or function that it stands for."""

import ast
import os
import sys

from .layout import import_root, module_file, package_of
from .source_file import Refusal, SourceFile
from .statements import absolute, bindings_of

# Re-exports can run in a circle.
MOST_STEPS = 6


class Definitions:
    def __init__(self) -> None:
        self._files: dict[str, SourceFile | None] = {}

    def find(
        self, file: SourceFile, dotted: str, steps: int = 0
    ) -> tuple[SourceFile, ast.ClassDef | ast.FunctionDef] | str:
        """The definition; or its full name, if it is in the standard library; or ""."""
        name, dot, rest = dotted.partition(".")
        for node in reversed(file.source.tree.body):
            if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == dotted:
                return file, node
            for binding in bindings_of(node):
                if binding.name == name and steps < MOST_STEPS:
                    origin = absolute(binding.origin, package_of(file.path))
                    target = name if binding.binds_parent else binding.alias.name
                    return self._imported(file, f"{origin}.{target}{dot}{rest}".lstrip("."), steps)
        return ""

    def _imported(
        self, importer: SourceFile, dotted: str, steps: int
    ) -> tuple[SourceFile, ast.ClassDef | ast.FunctionDef] | str:
        *module, name = dotted.split(".")
        if module and module[0] in sys.stdlib_module_names:
            return dotted
        path = module_file(os.path.join(import_root(importer.path), *module)) if module else ""
        if path not in self._files:
            try:
                file = SourceFile(path)
                self._files[path] = file if file.source.tree.body else None
            except Refusal:
                self._files[path] = None
        found = self._files[path]
        return self.find(found, name, steps + 1) if found else ""
