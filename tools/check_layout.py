#!/usr/bin/env python3
"""Holds the C sources under a folder to the layout in docs/architecture.md."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

MOST_FILES = 25

COMMON = ("tracer/base/", "tracer/trace/")
ANALYSIS = (*COMMON, "tracer/analysis/")
RENDER = (*ANALYSIS, "tracer/render/")
CLI = (*RENDER, "tracer/cli/")

# What each part may include. The first prefix that matches a file counts.
MAY_INCLUDE = {
    "tracer/base/": ("tracer/base/",),
    "tracer/trace/write/": (
        "tracer/base/digits.h",
        "tracer/base/text.h",
        "tracer/trace/rows.h",
        "tracer/trace/schema.h",
        "tracer/trace/write/",
    ),
    "tracer/trace/": COMMON,
    "tracer/hook/": (*COMMON, "tracer/hook/"),
    "tracer/hook2/": (*COMMON, "tracer/hook/", "tracer/hook2/"),
    "tracer/analysis/": ANALYSIS,
    "tracer/render/": RENDER,
    "tracer/cli/": CLI,
    "ebpf/main.c": (*CLI, "ebpf/"),
    "ebpf/commands/": (*CLI, "ebpf/"),
    "ebpf/": (*COMMON, "ebpf/"),
}

# Where a pattern is refused, where it is allowed all the same, and what it would mean.
REFUSED = [
    (
        ("tracer/analysis/",),
        (),
        r'"base/(output|table|json|lines)\.h"|"trace/(read|write)/|<(unistd|fcntl|dirent|sys/stat)\.h>'
        r"|\b(f?open|f?printf|f?puts|realpath|getenv)\(",
        "the analysis does no input or output",
    ),
    (
        ("tracer/hook/",),
        ("tracer/hook/compat/",),
        r"\b(PY_VERSION_HEX|PY_M[A-Z]+_VERSION|Py_GIL_DISABLED|Py_Version)\b",
        "version checks belong in tracer/hook/compat",
    ),
    (
        ("ebpf/",),
        ("ebpf/main.c", "ebpf/commands/"),
        r'"ebpf/commands/',
        "only main.c may use the commands",
    ),
    (
        ("tracer/render/",),
        (),
        r"\b(SORT|qsort)\(",
        "the order of an answer is the analysis's",
    ),
]


# The only headers of the analysis whose functions a renderer may use. They follow a span's links,
# or put one thing in words. From the others it takes types and tables of names.
RENDER_MAY_CALL = (
    "tracer/analysis/callers.h",
    "tracer/analysis/chain.h",
    "tracer/analysis/describe.h",
    "tracer/analysis/evidence/alert.h",
)


def code_of(text: str) -> str:
    """Without comments, literals and the names of included files."""
    return re.sub(r"""/\*.*?\*/|//[^\n]*|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'""", " ", text, flags=re.S)


def functions_of(header: str) -> list[str]:
    """What it declares or defines. Only those start a line, in formatted code."""
    return re.findall(r"^(?!typedef\b)(?:\w[\w *]*?[ *])?(\w+)\(", code_of(header), re.MULTILINE)


def analysis_in_renderers(sources: dict[str, str]) -> Iterator[str]:
    """A function counts wherever it is named, so that passing it on is no way around the rule."""
    header_of = {
        function: path
        for path, text in sources.items()
        if re.fullmatch(r"tracer/analysis/.*\.h", path) and path not in RENDER_MAY_CALL
        for function in functions_of(text)
    }
    for path, text in sources.items():
        if not path.startswith("tracer/render/"):
            continue
        code = re.sub(r"(\b(struct|enum)\s+|\.|->)\w+", " ", code_of(text))
        own = re.findall(r"^static [\w *]*?(\w+)\(", code, re.MULTILINE)
        for name in sorted((header_of.keys() & re.findall(r"\w+", code)).difference(own)):
            yield f"{path}: uses {name} of {header_of[name]}, but a renderer works out no answer"


def unit_of(path: str) -> str:
    """A source file and its header count as one."""
    return re.sub(r"\.[ch]$", "", path)


def includes_of(text: str, sources: dict[str, str]) -> Iterator[str]:
    """A name that is no source file is given as it was written."""
    for name in re.findall(r'^\s*#\s*include "(.+\.[ch])"', text, re.MULTILINE):
        yield f"tracer/{name}" if f"tracer/{name}" in sources else name


def problems_in(sources: dict[str, str]) -> Iterator[str]:
    needs: dict[str, set[str]] = {}
    for path, text in sources.items():
        allowed = next((may for part, may in MAY_INCLUDE.items() if path.startswith(part)), None)
        if allowed is None:
            yield f"{path}: is in no folder of the layout"
            continue
        for included in includes_of(text, sources):
            if included.endswith(".skel.h"):
                continue
            if included not in sources:
                yield f"{path}: write the include of {included} from tracer/"
            elif not included.startswith(allowed):
                yield f"{path}: may not include {included}"
            elif unit_of(included) != unit_of(path):
                needs.setdefault(unit_of(path), set()).add(unit_of(included))
        for within, unless, pattern, rule in REFUSED:
            found = re.search(pattern, text)
            if found and path.startswith(within) and not path.startswith(unless):
                yield f"{path}: has {found[0]}, but {rule}"

    yield from analysis_in_renderers(sources)

    while True:
        try:
            TopologicalSorter(needs).prepare()
            break
        except CycleError as error:
            circle = error.args[1][::-1]
            yield f"a circle of includes: {' -> '.join(circle)}"
            needs[circle[0]].remove(circle[1])

    folders = Counter(Path(path).parent for path in sources if path.endswith(".c"))
    for folder, count in folders.items():
        if count > MOST_FILES:
            yield f"{folder}: has {count} C files, and the most is {MOST_FILES}"


def main(root: Path) -> int:
    files = sorted(file for top in ("tracer", "ebpf") for file in (root / top).rglob("*.[ch]"))
    problems = list(problems_in({str(f.relative_to(root)): f.read_text() for f in files}))
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
