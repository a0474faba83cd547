"""Edited files as a reply, with a unified diff for `patch -p1` and `git apply`."""

import difflib
import io
import os

from .source_file import Json, SourceFile

CONTEXT = 3


def _label(path: bytes) -> bytes:
    """Spelled as git does, which patch reads too."""
    if not any(byte < 32 or byte in b'"\\' for byte in path):
        return path + b"\t" * (b" " in path)
    escaped = (b"\\%03o" % byte if byte < 32 or byte in b'"\\' else bytes([byte]) for byte in path)
    return b'"' + b"".join(escaped) + b'"'


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def unified_diff(path: str, old: bytes | None, new: bytes) -> bytes:
    """`old` is None for a new file."""
    # Only a line feed ends a line here, as for patch.
    before, after = io.BytesIO(old or b"").readlines(), io.BytesIO(new).readlines()
    labels = _label(b"a/" + os.fsencode(path)), _label(b"b/" + os.fsencode(path))
    labels = (b"/dev/null", labels[1]) if old is None else labels
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, *labels, n=CONTEXT)
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)


def file_reply(file: SourceFile, path: str, new: bytes) -> Json:
    return {
        "file": os.path.abspath(file.path),
        "path": path,
        "source": _text(new),
        "diff": _text(unified_diff(path, file.data, new)),
    }


def new_file_reply(file: str, path: str, source: str) -> Json:
    diff = _text(unified_diff(path, None, source.encode()))
    return {"file": file, "path": path, "source": source, "diff": diff, "is_new": True}


def files_reply(files: list[Json]) -> Json:
    """Many files may each have asked for the same new one."""
    by_path = {file["path"]: file for file in reversed(files)}
    files = [by_path[path] for path in sorted(by_path)]
    return {"files": files, "diff": "".join(file["diff"] for file in files)}
