"""How paths and module names correspond.

The answers are kept, since a large project asks each many times and no file moves meanwhile.
"""

import os
import sys
import sysconfig
from functools import cache

# The traced program's sys.path, where this interpreter is not the program's own.
traced_path: list[str] = []


@cache
def real_path(path: str) -> str:
    """As `os.path.realpath`, but the files of a folder share the work of resolving it."""
    folder, name = os.path.split(path)
    if name in ("", os.curdir, os.pardir) or os.path.islink(path):
        return os.path.realpath(path)
    return os.path.join(real_path(folder), name)


def package_of(path: str) -> str:
    return _package_in(os.path.dirname(path))


@cache
def _package_in(folder: str) -> str:
    """By the `__init__.py` files in it and above. One inside a package needs none of its own."""
    parts: list[str] = []
    folder = os.path.abspath(folder)
    while os.path.basename(folder).isidentifier() and any(
        os.path.exists(f"{holder}/__init__.py") for holder in (folder, os.path.dirname(folder))
    ):
        folder, name = os.path.split(folder)
        parts.insert(0, name)
    return ".".join(parts)


@cache
def module_name(path: str) -> str:
    stem = os.path.splitext(os.path.basename(path))[0]
    return ".".join(filter(None, [package_of(path), "" if stem == "__init__" else stem]))


@cache
def module_file(stem: str) -> str:
    """The source of the module whose path, without a suffix, is `stem`; or ""."""
    return next(filter(os.path.isfile, [f"{stem}/__init__.py", f"{stem}.py"]), "")


@cache
def library_file(name: str) -> str:
    """The source of a module that is installed for the program. This helper runs without `site`."""
    prefix = os.path.dirname(os.path.dirname(sys.executable))
    own = [*sys.path, sysconfig.get_path("purelib", "posix_prefix", {"base": prefix})]
    stems = (os.path.join(folder, *name.split(".")) for folder in traced_path or own)
    return next(filter(None, map(module_file, stems)), "")


@cache
def import_root(path: str) -> str:
    """The folder that holds the file's top-level package."""
    folder = os.path.dirname(os.path.abspath(path))
    for _ in filter(None, package_of(path).split(".")):
        folder = os.path.dirname(folder)
    return folder
