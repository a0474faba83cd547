"""usage: bundle_libraries.py WHEEL TOOLCHAIN FOLDER

Writes to FOLDER a copy of WHEEL that carries the libraries that its commands need, and whose
metadata names their licences. TOOLCHAIN holds lib/NAME.so.N and licences/NAME/.

auditwheel's own bundling would put a Python script before each command.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LICENCES = {
    "libbpf": "(LGPL-2.1-only OR BSD-2-Clause)",
    "libcjson": "MIT",
    "libelf": "(LGPL-3.0-or-later OR GPL-2.0-or-later)",
    "libzstd": "(BSD-3-Clause OR GPL-2.0-only)",
}
ON_EVERY_SYSTEM = re.compile(r"(lib(c|m|z|dl|rt|pthread)\.so|ld-linux)")
BUNDLE = "importtrace/libraries"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def libraries_of(binary: Path, toolchain: Path) -> set[Path]:
    found = set()
    for name in output_of("patchelf", "--print-needed", binary).split():
        if ON_EVERY_SYSTEM.match(name):
            continue
        if name.split(".")[0] not in LICENCES:
            sys.exit(f"{binary.name} needs {name}, whose licence is not listed in {__file__}")
        library = toolchain / "lib" / name
        found |= {library} | libraries_of(library, toolchain)
    return found


def search_path(root: Path) -> str:
    """The ways from bin/ to the libraries, which are in site-packages since uv loses others."""
    sites = ["."]
    for recorder in sorted(root.glob("_importtrace.cpython-3*.so")):
        python = "python3." + recorder.name.split("-")[1].removeprefix("3")
        sites += [f"lib/{python}/site-packages", f"lib/{python}/dist-packages"]
        sites += [f"lib64/{python}/site-packages"]
    return ":".join(f"$ORIGIN/../{site}/{BUNDLE}" for site in sites)


def declare_licences(info: Path, names: list[str], toolchain: Path) -> None:
    files = []
    for name in names:
        folder = shutil.copytree(toolchain / "licences" / name, info / "licenses" / name)
        files += [f"\nLicense-File: {name}/{file.name}" for file in sorted(folder.iterdir())]

    def extended(field: re.Match[str]) -> str:
        terms = dict.fromkeys([field[1], *(LICENCES[name] for name in names)])
        return f"License-Expression: {' AND '.join(terms)}{''.join(files)}"

    text = (info / "METADATA").read_text(encoding="utf-8")
    text, count = re.subn(r"^License-Expression: (.*)", extended, text, count=1, flags=re.M)
    if not count:
        sys.exit("the wheel's metadata has no License-Expression")
    (info / "METADATA").write_text(text, encoding="utf-8")


def bundle(wheel: Path, toolchain: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as work:
        output_of(sys.executable, "-m", "wheel", "unpack", "--dest", work, wheel)
        (root,) = Path(work).iterdir()
        # It names this machine's interpreters.
        (root / "importtrace/pythons.txt").unlink()
        libraries = set()
        for command in root.glob("*.data/scripts/*"):
            libraries |= libraries_of(command, toolchain)
            # The old kind of path also reaches libbpf's own libelf.
            output_of("patchelf", "--force-rpath", "--set-rpath", search_path(root), command)
        (root / BUNDLE).mkdir()
        for library in libraries:
            shutil.copy(library, root / BUNDLE)
        (info,) = root.glob("*.dist-info")
        declare_licences(info, sorted(path.name.split(".")[0] for path in libraries), toolchain)
        output_of(sys.executable, "-m", "wheel", "pack", "--dest-dir", folder, root)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    bundle(*map(Path, sys.argv[1:]))
