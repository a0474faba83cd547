"""Builds the wheel's contents with make, which is the only description of the build."""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Build dependencies that _source imports. It has its own copy, so installing us installs no other.
CARRIED = ["packaging", "tomli"]
CARRIED_FOLDER = "importtrace/_source/carried"


def carried_files(name: str) -> dict[str, str]:
    """A library's licences and its source, which unlike its compiled modules suits any Python."""
    found = {}
    for file in distribution(name).files or []:
        if file.suffix == ".py" and file.parts[0] == name:
            found[str(file.locate())] = f"{CARRIED_FOLDER}/{file}"
        elif file.name.startswith("LICENSE"):
            found[str(file.locate())] = f"{CARRIED_FOLDER}/{name}/{file.name}"
    return found


def files_in(folder: Path) -> dict[str, str]:
    return {str(p): str(p.relative_to(folder)) for p in folder.rglob("*") if p.is_file()}


def other_pythons() -> str:
    names = filter(None, os.environ.get("IMPORTTRACE_PYTHONS", "").split(":"))
    return ":".join(dict.fromkeys(os.path.realpath(shutil.which(name) or name) for name in names))


class MakeHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("importtrace cannot be installed editable: use `pip install .`")
        self.stage = tempfile.TemporaryDirectory()
        stage = Path(self.stage.name)
        settings = [f"PYTHON={sys.executable}", f"STAGE={stage}"]
        try:
            make = subprocess.run(
                ["make", "--silent", f"-j{os.cpu_count()}", "stage", *settings], cwd=self.root
            )
        except FileNotFoundError:
            sys.exit("importtrace needs make and a C compiler: apt install build-essential")
        if make.returncode:
            sys.exit("importtrace did not build: the lines above give the cause")
        # For the command that `run` prints to add a recorder, which has to keep these.
        (stage / "site/importtrace/pythons.txt").write_bytes(os.fsencode(other_pythons()))
        site = files_in(stage / "site")
        for name in CARRIED:
            site |= carried_files(name)
        build_data.update(
            pure_python=False,
            infer_tag=True,
            force_include=site,
            shared_scripts=files_in(stage / "bin"),
        )
