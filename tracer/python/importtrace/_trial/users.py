"""Finds the project's files that import each package, in code that start-up never runs too."""

import os
import re
from contextlib import suppress

IMPORT = re.compile(r"(?m)(?:^|[:;])[ \t]*(?:lazy )?(?:from +(\w+)|import +([\w., ]+))")
TEST = re.compile(r"(^|\.)(tests?|test_\w+|\w+_test|conftest)(\.|$)")


def _is_own(folder: str) -> bool:
    return os.path.basename(folder).isidentifier() and not os.path.exists(f"{folder}/pyvenv.cfg")


def module_names(loaded: dict[str, str], project: str) -> dict[str, set[str]]:
    """By the project's files. `loaded` gives the files of those of its modules that have loaded.

    A file has a name from each folder above it that modules are imported from.
    """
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


def program_files(files: dict[str, set[str]]) -> list[str]:
    """Those that are no tests."""
    return [path for path, names in files.items() if not all(map(TEST.search, names))]


def users_of_packages(files: dict[str, set[str]]) -> dict[str, list[set[str]]]:
    """Each user is a file's names."""
    users: dict[str, list[set[str]]] = {}
    for path, names in files.items():
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            listed = ",".join(map("".join, IMPORT.findall(file.read())))
            for package in set(re.findall(r"(?:^|,) *(\w+)", listed)):
                users.setdefault(package, []).append(names)
    return users
