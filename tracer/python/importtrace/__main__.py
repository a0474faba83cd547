"""`python -m importtrace`: hands over to the native command that was installed with us."""

import os
import signal
import sys
from importlib.metadata import files


def main() -> None:
    scripts = [file for file in files("importtrace") or [] if file.name == "importtrace"]
    commands = [path for file in scripts if os.path.isfile(path := str(file.locate()))]
    if not commands:
        sys.exit("importtrace: the command is missing from this install; install the package again")
    # Python ignores these two, and the command and its children would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(commands[0], ["importtrace", *sys.argv[1:]])


if __name__ == "__main__":
    main()
