from os import PathLike

def boot() -> None: ...
def note_failure() -> None: ...
def start(
    path: str | PathLike[str],
    all_hits: bool | None,
    audit: bool | None,
    max_mb: float | None,
    uses: bool | None,
    lines: bool | None,
    labels: str | None,
    modules_only: bool | None,
    /,
) -> str | None: ...
def mark(name: str, /) -> None: ...
def stop() -> str | None: ...
