"""Runs programs that may be built for aarch64, with the libraries under ARM_ROOT."""

import os
import re
from pathlib import Path

from support.installs import run

ARM_ROOT = os.environ.get("ARM_ROOT")


def emulated(program, *options):
    return ("qemu-aarch64", "-L", ARM_ROOT, *options, program) if ARM_ROOT else (program,)


def libraries_of(program):
    """What its own loader finds, by the paths that the program sees."""
    if ARM_ROOT:
        command = emulated(program, "-E", "LD_TRACE_LOADED_OBJECTS=1")
    else:
        loader = re.search(r"interpreter: (.*)]", run("readelf", "-l", program).stdout)[1]
        command = (loader, "--list", Path(program).resolve())
    listing = run(*command)
    assert listing.returncode == 0, listing.stderr
    return [Path(os.path.normpath(path)) for path in re.findall(r"(?<!\S)/\S+", listing.stdout)]
