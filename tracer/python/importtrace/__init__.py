"""An import tracer and profiler for CPython.

    with importtrace.trace("trace.json"):
        import pandas

Then run `importtrace report trace.json`.
"""

# Any module loaded here would look free in the trace, so the annotations are strings.
import _importtrace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike
    from typing import Literal

__all__ = ["mark", "start", "stop", "trace"]

# `attach --inject` asks for side effects only where it finds this name.
_AUDIT_HOOK_LEAVES = True


def _switch(value: object) -> "bool | None":
    return None if value is None else bool(value)


def start(
    path: "str | PathLike[str]" = "",
    *,
    hits: "Literal['counted', 'all'] | None" = None,
    audit: "bool | None" = None,
    max_mb: "float | None" = None,
    uses: "bool | None" = None,
    lines: "bool | None" = None,
    labels: "str | None" = None,
    detail: "Literal['full', 'modules'] | None" = None,
) -> "str | None":
    """Start tracing every thread of this interpreter, and return the file's path.

    `path` is a file or a directory, by default the working one. A setting left as None comes from
    its -X option or environment variable. If the file cannot be written, this warns on stderr and
    returns None. It raises RuntimeError if tracing is already on.
    """
    if hits not in (None, "counted", "all"):
        raise ValueError(f"hits must be 'counted' or 'all', not {hits!r}")
    if detail not in (None, "full", "modules"):
        raise ValueError(f"detail must be 'full' or 'modules', not {detail!r}")
    modules_only = None if detail is None else detail == "modules"
    all_hits = None if hits is None else hits == "all"
    return _importtrace.start(
        path, all_hits, _switch(audit), max_mb, _switch(uses), _switch(lines), labels, modules_only
    )


def stop() -> "str | None":
    """Finish the trace, remove the hooks and return the file's path, or None if tracing was off."""
    return _importtrace.stop()


def mark(name: str) -> None:
    """Record a named instant, if tracing is on. Imports after the mark "ready" are late."""
    _importtrace.mark(name)


class trace:
    """Trace a `with` block. It takes the arguments of `start`, and `path` is then the file."""

    def __init__(
        self,
        path: "str | PathLike[str]" = "",
        *,
        hits: "Literal['counted', 'all'] | None" = None,
        audit: "bool | None" = None,
        max_mb: "float | None" = None,
        uses: "bool | None" = None,
        lines: "bool | None" = None,
        labels: "str | None" = None,
        detail: "Literal['full', 'modules'] | None" = None,
    ) -> None:
        self._arguments = path, hits, audit, max_mb, uses, lines, labels, detail
        self.path: str | None = None

    def __enter__(self) -> "trace":
        path, hits, audit, max_mb, uses, lines, labels, detail = self._arguments
        self.path = start(
            path,
            hits=hits,
            audit=audit,
            max_mb=max_mb,
            uses=uses,
            lines=lines,
            labels=labels,
            detail=detail,
        )
        return self

    def __exit__(self, *exception: object) -> None:
        if self.path is None:
            return
        error = exception[1] if exception else None
        if error is not None and not (isinstance(error, SystemExit) and error.code in (None, 0)):
            _importtrace.note_failure()
        stop()
