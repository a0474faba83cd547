"""Whatever keeps `attach` from working is named, with its remedy."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.installs import COMMAND, run
from support.probes import PROGRAM, needs_probes, wait_until


def refusal(folder, *arguments, prefix=(), command=COMMAND):
    result = run(*prefix, command, "attach", *arguments, cwd=folder)
    assert (result.returncode, result.stdout) == (2, ""), result.stderr
    assert not list(folder.glob("*.json"))
    return result.stderr


def test_an_install_without_ebpf_says_what_to_install(tmp_path):
    message = refusal(tmp_path, os.getpid(), command=shutil.copy(COMMAND, tmp_path))
    assert "apt install clang bpftool libbpf-dev" in message or "only x86-64" in message


@needs_probes
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["python"], "PID must be one process id, not 'python'"),
        (["0"], "PID must be one process id"),
        (["12\n13"], "PID must be one process id, not '12\\"),
        ([2**30], "there is no process 1073741824; check the pid"),
        ([2**30, "--duration", "soon"], "--duration"),
        ([2**30, "--inject", "--follow"], "are for the probes"),
    ],
)
def test_bad_arguments(tmp_path, arguments, expected):
    assert expected in refusal(tmp_path, *arguments)


@needs_probes
def test_a_process_that_has_exited(stage):
    zombie = stage.start("true")
    os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
    assert "it has exited" in refusal(stage.folder, zombie.pid)


@needs_probes
def test_a_process_that_is_not_python(stage):
    message = refusal(stage.folder, stage.start("sleep", "60").pid)
    assert "is not CPython: it runs" in message and "sleep" in message and "--follow" in message


def process_with_library(stage, source):
    """`sleep`, with a library that passes for a libpython."""
    library = stage.folder / "libpython.so"
    compiler = ("cc", "-shared", "-fPIC", "-xc", "-", "-o", library)
    subprocess.run(compiler, input=f"void Py_GetVersion(void) {{}} {source}".encode(), check=True)
    pid = stage.start("sleep", "60", env={"LD_PRELOAD": str(library)}).pid
    wait_until(lambda: "libc.so" in Path(f"/proc/{pid}/maps").read_text())
    return pid, library


@needs_probes
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", "runs a Python older than 3.10"),
        ("const long Py_Version = 0x036301f0;", "runs Python 3.99.1"),
        ("const long Py_Version = 0x030c04f0;", "a build of Python 3.12.4"),
    ],
)
def test_an_unknown_python(stage, source, expected):
    message = refusal(stage.folder, process_with_library(stage, source)[0])
    assert expected in message and "; use " in message


@needs_probes
def test_another_architecture(stage):
    pid, library = process_with_library(stage, "")
    with library.open("r+b") as file:
        file.seek(18)
        other = {"x86_64": 183, "aarch64": 62}[os.uname().machine]  # EM_AARCH64, EM_X86_64
        file.write(bytes([other]))
    assert "which is not built for " in refusal(stage.folder, pid)


@needs_probes
def test_no_privilege(python, stage):
    without = ("setpriv", "--bounding-set=-all", "--inh-caps=-all", "--ambient-caps=-all")
    message = refusal(stage.folder, stage.puppet(python.executable).pid, prefix=without)
    assert "not permitted" in message and "sudo" in message


@needs_probes
@pytest.mark.parametrize(
    ("release", "expected"),
    [((), "CONFIG_DEBUG_INFO_BTF"), (("setarch", "--uname-2.6"), "need Linux 5.15 or later")],
)
def test_a_kernel_without_btf(python, stage, release, expected):
    if run("unshare", "--mount", "true").returncode:
        pytest.skip("namespaces cannot be made here")
    hide = (
        "unshare",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs none /sys/kernel/btf && exec "$@"',
        "-",
    )
    target = stage.puppet(python.executable)
    assert expected in refusal(stage.folder, target.pid, prefix=(*hide, *release))


@needs_probes
def test_an_output_that_cannot_be_written(python, stage):
    (stage.folder / "notes.txt").write_text("mine")
    target = stage.puppet(python.executable)
    assert "is not a trace" in refusal(stage.folder, target.pid, "-o", "notes.txt")
    assert "No such file" in refusal(stage.folder, target.pid, "-o", "absent/trace.json")
    assert (stage.folder / "notes.txt").read_text() == "mine"


@needs_probes
def test_the_verifiers_reason_is_quoted(python, stage):
    copy = Path(shutil.copy(PROGRAM, stage.folder))
    copy.write_bytes(PROGRAM.read_bytes().replace(b"Dual MIT/GPL", b"Other terms."))
    message = refusal(stage.folder, stage.puppet(python.executable).pid, command=copy)
    assert re.search(r'verifier refused the probes: "cannot call GPL.restricted[^"]*";', message)
    assert "CONFIG_" not in message and "sudo" not in message
