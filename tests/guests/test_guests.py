"""The probes on other kernels. Each boots once, runs ./init and sends back what that left."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.installs import COMMAND, ROOT, run
from support.probes import PROGRAM, notes
from support.systems import ARM_ROOT, emulated, libraries_of
from support.traces import Trace, read_all

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "importtrace", "kernels")
X86_64 = ("qemu-system-x86_64", "-cpu", "max", "-serial", "chardev:out")
# Graviton2's processor. The board has one serial port, so the second is on a card.
AARCH64 = (
    "qemu-system-aarch64",
    "-M",
    "virt",
    "-cpu",
    "neoverse-n1",
    "-device",
    "pci-serial,chardev=out",
)
PORTS = "console=ttyAMA0 PORT=/dev/ttyS0" if ARM_ROOT else "console=ttyS0 PORT=/dev/ttyS1"
# A guest is KERNEL, or for aarch64 KERNEL:VENV.
KERNELS = [
    pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in os.environ["GUESTS"].split()
]
# Their bytecode goes along, since compiling under emulation is slow.
LIST_MODULES = """
import bisect, colorsys, encodings.ascii, json, keyword, os, sys
for module in list(sys.modules.values()):
    print(getattr(module, "__file__", ""), getattr(module, "__cached__", ""))
"""


def output_of(*command):
    result = run(*command, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def programs_of(venv):
    if not venv:
        return Path("/usr/bin/python3").resolve(), COMMAND, PROGRAM
    # That python is a script, which starts the real one under qemu.
    python = output_of(
        Path(venv, "bin/python"), "-ISc", "import os; print(os.readlink('/proc/self/exe'))"
    )
    return Path(python.strip()), *(Path(venv, "bin", path.name) for path in (COMMAND, PROGRAM))


def pack_initramfs(root, archive, programs):
    """Files keep their paths, so that the host can read the source that a trace names."""
    modules = output_of(*emulated(programs[0]), "-ISc", LIST_MODULES).split()
    needed = [*programs, *map(Path, filter(os.path.isfile, modules))]
    needed += [library for program in programs for library in libraries_of(program)]
    files = {str(path)[1:]: path for path in needed}
    files |= {"bin/busybox": shutil.which("busybox"), "init": Path(__file__).with_name("init")}
    for name, source in files.items():
        foreign = Path(ARM_ROOT or "/nonexistent", name)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(foreign if foreign.exists() else source, root / name)
    (root / "programs").mkdir()
    (root / "programs/python3").symlink_to(programs[0])
    (root / "programs/importtrace").symlink_to(programs[1])
    with archive.open("wb") as file:
        subprocess.run(
            "find . | busybox cpio -oH newc", shell=True, cwd=root, stdout=file, check=True
        )


@pytest.fixture(scope="module", params=KERNELS)
def out(request, tmp_path_factory):
    """The guest's /out."""
    folder = tmp_path_factory.mktemp("guest")
    package, _, venv = request.param.partition(":")
    kernel = output_of(ROOT / "tools" / "fetch-kernel", package, CACHE).strip()
    programs = programs_of(venv)
    pack_initramfs(folder / "root", folder / "initramfs", programs)
    (folder / "importtrace").symlink_to(programs[1])
    qemu, *board = AARCH64 if ARM_ROOT else X86_64
    console = output_of(
        *(qemu, "-serial", "stdio", "-chardev", f"file,id=out,path={folder}/out.tar.gz", *board),
        *("-accel", "tcg", "-nic", "none", "-m", "512", "-nodefaults", "-display", "none"),
        # The guest's clock counts instructions, so a busy host cannot set the governor off.
        *("-icount", "shift=0,sleep=off"),
        *("-kernel", kernel, "-initrd", folder / "initramfs", "-no-reboot"),
        *("-append", f"{PORTS} quiet panic=-1 mitigations=off cryptomgr.notests"),
    )
    assert (folder / "out.tar.gz").stat().st_size, console
    output_of("tar", "-xf", folder / "out.tar.gz", "-C", folder)
    assert (folder / "release").read_text().strip() in kernel
    return folder


def assert_succeeded(out, command):
    assert (out / f"{command}.status").read_text() == "0\n", (out / f"{command}.log").read_text()


def test_a_start_is_recorded(out):
    assert_succeeded(out, "run")
    (trace,) = (trace for trace in read_all(out / "run") if not trace.header.get("forked"))
    assert trace.one("module", "encodings") and trace.find("syscall")
    assert not notes(trace, "lost-events")
    site = trace.one("import", "json.decoder", result="loaded")
    line = Path(site["file"]).read_text().splitlines()[site["line"] - 1]
    assert line.startswith("from .decoder import")
    chain = output_of(*emulated(out / "importtrace"), "why", "json.decoder", out / "run")
    assert f"json/__init__.py:{site['line']}" in chain
    assert trace.find("import", result="hit") and trace.find("loader")


def test_a_fork_is_followed(out):
    assert_succeeded(out, "run")
    (child,) = (trace for trace in read_all(out / "run") if trace.header.get("forked"))
    assert child.one("import", "colorsys")["line"] == 6


def test_attaching_records_what_is_loaded_meanwhile(out):
    assert_succeeded(out, "attach")
    trace = Trace(out / "attach.json")
    assert [span.name for span in trace.find("module")] == ["colorsys"]
    assert "keyword" in trace.header["preloaded"]


def test_detaching_leaves_the_process_as_it_was(out):
    before, during, after = (out / "digests").read_text().splitlines()
    assert before == after != during
    assert (out / "loaded").read_text().split() == ["keyword", "colorsys", "bisect"]
