"""The probes on other kernels. Each boots once, runs ./init and sends back what that left."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.installs import COMMAND, ROOT, importtrace, run
from support.probes import PROGRAM, notes
from support.traces import Trace, read_all

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "importtrace", "kernels")
PYTHON = "/usr/bin/python3"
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


def pack_initramfs(root, archive):
    programs = {f"usr/bin/{Path(path).name}": path for path in (PYTHON, COMMAND, PROGRAM)}
    needed = output_of("ldd", *programs.values()) + output_of(PYTHON, "-ISc", LIST_MODULES)
    files = {
        **{path[1:]: path for path in re.findall(r"(?<!\S)/\S+", needed) if os.path.isfile(path)},
        **programs,
        "bin/busybox": shutil.which("busybox"),
        "init": Path(__file__).with_name("init"),
    }
    for name, source in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, root / name)
    with archive.open("wb") as file:
        subprocess.run(
            "find . | busybox cpio -oH newc", shell=True, cwd=root, stdout=file, check=True
        )


@pytest.fixture(scope="module", params=KERNELS)
def out(request, tmp_path_factory):
    """The guest's /out."""
    folder = tmp_path_factory.mktemp("guest")
    kernel = output_of(ROOT / "tools" / "fetch-kernel", request.param, CACHE).strip()
    pack_initramfs(folder / "root", folder / "initramfs")
    console = output_of(
        "qemu-system-x86_64",
        *("-accel", "tcg", "-cpu", "max", "-m", "512", "-nodefaults", "-display", "none"),
        # The guest's clock counts instructions, so a busy host cannot set the governor off.
        *("-icount", "shift=0,sleep=off"),
        *("-kernel", kernel, "-initrd", folder / "initramfs", "-no-reboot"),
        *("-append", "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests"),
        *("-serial", "stdio", "-serial", f"file:{folder}/out.tar.gz"),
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
    assert (
        f"json/__init__.py:{site['line']}" in importtrace("why", "json.decoder", out / "run").stdout
    )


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
