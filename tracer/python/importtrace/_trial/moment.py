"""Tells when loading code would read something else later, or may set what others read."""

import dis
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import CodeType, FrameType
from typing import Any

from .harm import is_stdlib

CLOCKS = re.compile(r"(time|monotonic|perf_counter)(_ns)?|datetime\.(utc)?now")
# What these work out is kept.
KEEPING = "<module>", "__init__", "__post_init__"
SETS_VARIABLE = re.compile(r"""environ(?:\[["'](\w+)["']\] *=[^=]|\.pop\(["'](\w+))""")
# Every console script tidies argv[0], which is only the program's name.
SETS_ARGUMENTS = re.compile(
    r"sys\.argv(\[(?!0\]).*?\])? *\+?=[^=]|del sys\.argv"
    r"|sys\.argv\.(append|clear|extend|insert|pop|remove)\("
)
SETS_LEVEL = re.compile(r"""getLogger\(\s*["']([\w.]+)["']\s*\)\.setLevel""")
ENDS_KEY = re.compile("SUBSCR|STORE_|POP_|RETURN_")
READS_VARIABLE = type(os.environ).__getitem__.__code__
# What a run changed: which variables, whether its folder, and whether its arguments.
Changes = tuple[set[str], bool, bool]


def text_of(path: str) -> str:
    with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
        return file.read()
    return ""


def loggers_with_levels(files: Iterable[str]) -> list[Any]:
    """Those whose level the program has chosen, or may choose on a path that it did not run."""
    for name in SETS_LEVEL.findall("\n".join(map(text_of, files))):
        # No module chooses this level, so any choice shows.
        import_module("logging").getLogger(name).level = 1
    logging = sys.modules.get("logging")
    loggers = list(logging.root.manager.loggerDict.values()) if logging else []
    return [logger for logger in loggers if getattr(logger, "level", 0)]


@cache
def _may_set_variables(code: CodeType) -> bool:
    """Whether it writes to os.environ on any path, as load_dotenv does if it finds its file."""
    steps = list(dis.get_instructions(code))
    for index, step in enumerate(steps):
        if step.argval != "environ" or step.opname == "LOAD_CONST":
            continue
        after = steps[index + 1 :]
        if after[0].opname in ("LOAD_ATTR", "LOAD_METHOD"):
            if after[0].argval in ("setdefault", "update"):
                return True
        elif step.opname.startswith("LOAD_"):
            ends = (each for each in after if ENDS_KEY.search(each.opname) or each.argrepr == "[]")
            if next(ends, step).opname == "STORE_SUBSCR":
                return True
    return False


class Moment:
    def __init__(self, files: Iterable[str], seen: Changes) -> None:
        """The project's files show what else it changes, on paths that did not run."""
        self._variables, self._changes_folder, self._changes_arguments = seen
        for text in map(text_of, files):
            self._variables.update(map("".join, SETS_VARIABLE.findall(text)))
            self._changes_folder |= "chdir(" in text
            self._changes_arguments |= "sys.argv" in text and bool(SETS_ARGUMENTS.search(text))

    def read_by(self, frame: FrameType, event: str, function: Any) -> str:
        """Takes what a profile function does. The answer is a phrase, or ""."""
        code = frame.f_code
        if event == "call" and code is READS_VARIABLE:
            if (key := frame.f_locals["key"]) in self._variables:
                return f"reads ${key}, which the program changes"
        elif event == "call":
            if self._changes_arguments and "argv" in code.co_names:
                return "reads sys.argv, which the program changes"
            if "environ" in code.co_names and not is_stdlib(str(frame.f_globals.get("__name__"))):
                return "may change os.environ" if _may_set_variables(code) else ""
        elif event != "c_call":
            return ""
        elif function is os.getcwd:
            if self._changes_folder and "importlib" not in code.co_filename:
                return "reads the working directory, which the program changes"
        elif code.co_name in KEEPING and CLOCKS.fullmatch(function.__qualname__):
            return "" if is_stdlib(str(frame.f_globals.get("__name__"))) else "notes the time"
        return ""
