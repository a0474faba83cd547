"""Builds the wheel's contents with make, which is the only description of the build."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def files_in(folder: Path) -> dict[str, str]:
    return {str(p): str(p.relative_to(folder)) for p in folder.rglob("*") if p.is_file()}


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
        build_data.update(
            pure_python=False,
            infer_tag=True,
            force_include=files_in(stage / "site"),
            shared_scripts=files_in(stage / "bin"),
        )
