"""Reads the files that configure a project. One that is missing or malformed says nothing."""

import ast
import sys
from typing import Any

from .source_file import Json, Refusal, parse, read_bytes


def read_toml(path: str) -> Json:
    # Most requests read no configuration, and the two parsers take 5 ms to load.
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        return tomllib.loads(read_bytes(path).decode("utf-8-sig"))
    except (Refusal, ValueError):
        return {}


def read_ini(path: str) -> Json:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(read_bytes(path).decode("utf-8-sig"))
    except (Refusal, ValueError, configparser.Error):
        return {}
    return {name: dict(section) for name, section in parser.items()}


def read_keywords(path: str) -> Json:
    """The literal keyword arguments in a setup.py."""
    try:
        nodes = ast.walk(parse(read_bytes(path)))
    except Refusal:
        return {}
    keywords = (node for node in nodes if isinstance(node, ast.keyword))
    return {k.arg: k.value.value for k in keywords if k.arg and isinstance(k.value, ast.Constant)}


def value_at(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def table_at(table: Json, *keys: str) -> Json:
    found = value_at(table, *keys)
    return found if isinstance(found, dict) else {}
