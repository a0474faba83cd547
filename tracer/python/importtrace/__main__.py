"""`python -m importtrace`: hands over to the native command that was installed with us."""

# Only built-in modules: a file in the working directory or on PYTHONPATH can shadow any other.
import _signal  # type: ignore[import-not-found]
import posix
import sys


def installed_files(site: str) -> list[str]:
    """What the installer recorded, relative to the site-packages folder."""
    files = []
    for name in posix.listdir(site):
        record = f"{site}/{name}/RECORD"
        if name.startswith("importtrace-") and posix.access(record, posix.R_OK):
            with open(record, "rb") as rows:
                files += [row.decode().rsplit(",", 2)[0].strip('"') for row in rows]
    return files


def main() -> None:
    site = __file__.rsplit("/", 2)[0]
    scripts = [file for file in installed_files(site) if file.endswith("/importtrace")]
    # `pip install --target` moves the command there after it has written the record.
    paths = [file if file[0] == "/" else f"{site}/{file}" for file in ["bin/importtrace", *scripts]]
    commands = [path for path in paths if posix.access(path, posix.F_OK)]
    if not commands:
        sys.exit("importtrace: the command is missing from this install; install the package again")
    # Python ignores these two, and the command and its children would inherit that.
    for number in _signal.SIGPIPE, _signal.SIGXFSZ:
        _signal.signal(number, _signal.SIG_DFL)
    posix.execv(commands[0], ["importtrace", *sys.argv[1:]])


if __name__ == "__main__":
    main()
