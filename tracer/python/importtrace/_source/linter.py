"""What a project's linter and formatter ask of one file. Settings go by ruff's names for them."""

import os
from fnmatch import fnmatch
from functools import cache, cached_property
from typing import Any

from .configuration import read_ini, read_toml, table_at
from .source_file import Json, Refusal, read_bytes

# Of the rules that an edit can break, those that ruff checks unless it is told otherwise.
DEFAULT_RULES = {"F401", "F811", "I001", "RUF100", "TC004", "UP006", "UP037"}
DEFAULT_WIDTH = 88
# Where isort and flake8 look, besides pyproject.toml.
INI_FILES = ".isort.cfg", ".flake8", "setup.cfg", "tox.ini"
RUFF_SECTIONS = ("lint", "isort"), ("isort",), ("lint",), ("format",), ()


@cache
def _parsed(path: str, _content: bytes) -> Json:
    return read_toml(path) if path.endswith(".toml") else read_ini(path)


def _read(path: str) -> Json:
    """Every edited file asks for the same few."""
    try:
        return _parsed(path, read_bytes(path))
    except Refusal:
        return {}


def _ruff_in(path: str, depth: int = 0) -> list[Json]:
    """The settings in a file, and then those of the files that it extends."""
    found = _read(path)
    found = table_at(found, "tool", "ruff") if path.endswith("pyproject.toml") else found
    base = found.get("extend") if depth < 8 else None
    rest = (
        _ruff_in(os.path.join(os.path.dirname(path), base), depth + 1)
        if isinstance(base, str)
        else []
    )
    return [found, *rest] if found else []


def _nearest_ruff(folder: str) -> tuple[str, list[Json]]:
    """Ruff takes the nearest settings, and none from further up."""
    for name in ".ruff.toml", "ruff.toml", "pyproject.toml":
        if found := _ruff_in(f"{folder}/{name}"):
            return folder, found
    parent = os.path.dirname(folder)
    is_top = parent == folder or os.path.exists(f"{folder}/.git")
    return (folder, []) if is_top else _nearest_ruff(parent)


def _typed(text: str) -> Any:
    words = {"true": True, "false": False}
    return int(text) if text.isdecimal() else words.get(text.lower(), text)


def _other_tools(root: str) -> dict[str, Json]:
    tools = table_at(_read(f"{root}/pyproject.toml"), "tool")
    found = {name: table_at(tools, name) for name in ("black", "isort", "flake8")}
    for name in INI_FILES:
        for section, table in _read(f"{root}/{name}").items():
            tool = "isort" if section == "settings" else section.removeprefix("tool:")
            if tool in found:
                found[tool] = {key: _typed(text) for key, text in table.items()} | found[tool]
    return found


def _longest_match(rule: str, codes: list[str]) -> int:
    """The length of the longest prefix that names the rule, or -1."""
    letters = rule.rstrip("0123456789")
    codes = [code.replace("TCH", "TC").removeprefix("ALL") for code in codes]
    fitting = (code for code in codes if code in ("", "PL") or code.startswith(letters))
    return max((len(code) for code in fitting if rule.startswith(code)), default=-1)


def _strings(value: Any) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else []


class Linter:
    def __init__(self, root: str, path: str) -> None:
        path = os.path.realpath(path)
        folder, self._ruff = _nearest_ruff(os.path.dirname(path))
        self._relative, self._others = os.path.relpath(path, folder), _other_tools(root)
        self._tables = [table_at(ruff, *keys) for ruff in self._ruff for keys in RUFF_SECTIONS]
        self._tables += self._others.values()

    def _values(self, name: str) -> list[Any]:
        keys = dict.fromkeys([name, name.replace("-", "_")])
        return [table[key] for table in self._tables for key in keys if key in table]

    def setting(self, name: str) -> Any:
        """None if it is not set."""
        return next(iter(self._values(name)), None)

    def listed(self, name: str) -> list[str]:
        return _strings(self.setting(name))

    def _extended(self, name: str) -> list[str]:
        extra = (item for value in self._values(f"extend-{name}") for item in _strings(value))
        return [*self.listed(name), *extra]

    @cached_property
    def width(self) -> int:
        found = self.setting("line-length") or self.setting("max-line-length")
        return found if isinstance(found, int) else DEFAULT_WIDTH

    @property
    def quote(self) -> str:
        """The kind that it asks for, or ""."""
        kind = str(self.setting("quote-style") or self.setting("inline-quotes"))
        return {"single": "'", "double": '"'}.get(kind, "")

    @cached_property
    def import_width(self) -> int:
        """A trailing comma keeps an import wrapped, so that ruff's default width is met too."""
        joins = self._others["isort"] or self.setting("split-on-trailing-comma") is False
        joins = joins or self.setting("skip-magic-trailing-comma")
        return self.width if joins else min(self.width, DEFAULT_WIDTH)

    @cached_property
    def sorts_imports(self) -> bool:
        """Whether the project has set up a tool that does."""
        tables = (table_at(ruff, *keys) for ruff in self._ruff for keys in RUFF_SECTIONS[:2])
        is_selected = _longest_match("I001", self._extended("select")) >= 0
        return bool(self._others["isort"]) or (
            self.selects("I001") and (is_selected or any(tables))
        )

    @cached_property
    def _ignored_here(self) -> list[str]:
        tables = *self._values("per-file-ignores"), *self._values("extend-per-file-ignores")
        names = self._relative, os.path.basename(self._relative), f"/{self._relative}"
        return [
            code
            for table in tables
            if isinstance(table, dict)
            for pattern, codes in table.items()
            if any(fnmatch(name, pattern.lstrip("!").removeprefix("./")) for name in names)
            != pattern.startswith("!")
            for code in _strings(codes)
        ]

    def selects(self, rule: str) -> bool:
        """Whether ruff checks the rule. The longest prefix that names it decides."""
        by_default = not self.listed("select") and rule in DEFAULT_RULES
        selected = max(_longest_match(rule, self._extended("select")), by_default - 1)
        is_ignored = _longest_match(rule, self._ignored_here) >= 0
        return not is_ignored and selected > _longest_match(rule, self._extended("ignore"))
