"""Finds the project's files that import each package, in code that start-up never runs too."""

import os
import re
from contextlib import suppress

IMPORT = re.compile(r"(?m)(?:^|[:;])[ \t]*(?:lazy )?(?:from +(\w+)|import +([\w., ]+))")


def _is_own(folder: str) -> bool:
    return os.path.basename(folder).isidentifier() and not os.path.exists(f"{folder}/pyvenv.cfg")


def _module_names(loaded: dict[str, str], project: str) -> dict[str, set[str]]:
    """A file has a name from each folder above it that modules are imported from."""
    names: dict[str, set[str]] = {}
    roots = set()
    for name, file in loaded.items():
        path = os.path.abspath(file)
        names.setdefault(path, set()).add(name)
        roots.add(path.rsplit("/", name.count(".") + 1 + path.endswith("/__init__.py"))[0])
    # The main module may be a library's, or a console script.
    inside = (root for root in roots if f"{os.path.realpath(root)}/".startswith(f"{project}/"))
    for root in (root for root in inside if "site-packages" not in root.split("/")):
        for folder, folders, files in os.walk(root):
            folders[:] = [name for name in folders if _is_own(f"{folder}/{name}")]
            for path in (f"{folder}/{file}" for file in files if file.endswith(".py")):
                stem = os.path.relpath(path, root)[:-3].removesuffix("/__init__")
                names.setdefault(path, set()).add(stem.replace("/", "."))
    return names


def users_of_packages(loaded: dict[str, str], project: str) -> dict[str, list[set[str]]]:
    """`loaded` gives the files of the project's loaded modules. Each user is a file's names."""
    users: dict[str, list[set[str]]] = {}
    for path, names in _module_names(loaded, project).items():
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            listed = ",".join(map("".join, IMPORT.findall(file.read())))
            for package in set(re.findall(r"(?:^|,) *(\w+)", listed)):
                users.setdefault(package, []).append(names)
    return users
