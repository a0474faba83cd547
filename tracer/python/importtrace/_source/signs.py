"""Tells from a file's bytes whether it may hold one of the references of references.py.

Parsing takes far longer than a search, so long as the pattern begins with a literal. Compiling a
pattern for each name is slow too, so each is tried only on a text that holds a part of it.
"""

import os
import re
from functools import cache

from .references import SEARCHES

# Turns all that is no part of a word into spaces, which is far quicker than a search for words.
SPACES = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))
IMPORTED = re.compile(rb"import\b(?=(\s*\((?:[^)#]+|#.*\n)*|(?:\\\r?\n|[^\n])*))")
ATTRIBUTE = r"\.{name}(?<![\s(]self\.{name})\b"
# As in patch.multiple("shop.cart", requests=...).
KEYWORD = "{name}=", "multiple"
# For each kind, pairs of a text and a pattern. A file with such a reference has both of one pair.
SIGNS = {
    "read": [(".{name}", ATTRIBUTE), KEYWORD, *((mark + "{name}", "") for mark in ":\"'")],
    # An attribute that is set is neither called nor looked into.
    "replaced": [
        (".{name}", ATTRIBUTE + r"(?![.(\[]| import\b)"),
        KEYWORD,
        *((mark + "{name}" + quote, "") for mark in ":\"'" for quote in "\"'"),
    ],
    "implied": [("{tail}.{name}", r"{tail}\.{name}\b(?![\w.]* import)"), ("{tail} as ", "")],
    "assigned": [(".{name}", r"\.{name} *(,|\W?\W?=)"), ("global ", "global .*{name}")],
}
# For each way to search a module. `self` is none, and a name that is written out is no search.
SEARCH_SIGNS = {
    **{
        f"{word}(": rf"""{word}\((?<!\w{word}\()(?!self\b|[\w.]+, *["']\w+["'][,)])""".encode()
        for word in SEARCHES
    },
    ".__dict__": rb"\.__dict__(?<!\bself\.__dict__)",
}


def words_in(data: bytes) -> list[bytes]:
    return data.translate(SPACES).split()


@cache
def _imports_in(data: bytes) -> list[tuple[bytes, list[bytes]]]:
    """The line up to each `import`, and the words after it."""
    found = []
    for match in IMPORTED.finditer(data):
        end = match.start()
        while end and data[end - 1] in b" \t\f\r\n\\":
            end -= 1
        found.append((data[data.rfind(b"\n", 0, end) + 1 : end], words_in(match[1])))
    return found


class Signs:
    """Of one kind of reference to `name`, in a module whose last name is `tail`."""

    def __init__(self, kind: str, tail: str, name: str) -> None:
        escaped = {"tail": re.escape(tail), "name": re.escape(name)}
        self._signs = [
            (os.fsencode(text.format(tail=tail, name=name)), os.fsencode(pattern.format(**escaped)))
            for text, pattern in SIGNS[kind]
        ]
        self._name, self._origins = os.fsencode(name), (os.fsencode(tail), b".")
        self._is_read = kind == "read"

    def are_in(self, data: bytes) -> bool:
        if any(text in data and re.search(pattern, data) for text, pattern in self._signs):
            return True
        imports = _imports_in(data) if self._is_read else ()
        return any(self._name in names and line.endswith(self._origins) for line, names in imports)
