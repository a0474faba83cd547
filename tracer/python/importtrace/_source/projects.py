"""Tells which modules an installed project provides, from its metadata. It imports none of them."""

import os
import pkgutil
from importlib.metadata import Distribution
from typing import Any

# Some wheels ship these by mistake, and the user's own have the same names.
STRAYS = {"test", "tests", "docs", "examples"}


def module_of(parts: tuple[str, ...], files: set[tuple[str, ...]]) -> str:
    """The outermost package of a file, but for namespaces, which other projects share."""
    for depth in range(1, len(parts)):
        if (*parts[:depth], "__init__.py") in files:
            return ".".join(parts[:depth])
    return ".".join((*parts[:-1], parts[-1].partition(".")[0]))


def modules_of(project: Distribution) -> set[str]:
    # Without a RECORD, `files` are those of the source tree.
    listed = (project.files or []) if project.read_text("RECORD") else []
    files = {file.parts for file in listed}
    names = {
        module_of(parts, files)
        for parts in files
        if parts[-1].endswith((".py", ".so")) and not parts[-1].startswith("__editable__")
    }
    # An editable install lists no modules, but names them or their folder.
    names = names or set((project.read_text("top_level.txt") or "").split())
    if not names:
        lines = [
            line
            for file in listed
            if file.suffix == ".pth"
            for line in file.read_text().split("\n")
        ]
        names = {module.name for module in pkgutil.iter_modules(filter(os.path.isabs, lines))}
    return {name for name in names - STRAYS if all(map(str.isidentifier, name.split(".")))}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    projects = (Distribution.at(folder) for folder in request["metadata"])
    return {"modules": sorted({name for project in projects for name in modules_of(project)})}
