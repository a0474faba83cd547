"""The recorder is safe to leave on: it survives the program, and the program survives it."""

import signal
import subprocess

import pytest

from support.installs import run, write_files
from support.traces import Trace, read_all


@pytest.mark.parametrize(
    ("death", "status"),
    [
        ("os.kill(os.getpid(), 9)", -signal.SIGKILL),
        ("faulthandler._sigsegv()", -signal.SIGSEGV),
        ("os._exit(3)", 3),
    ],
)
def test_sudden_death_keeps_every_module_begun(each_python, tmp_path, death, status):
    modules = {"done": "", "outer": "import inner", "inner": f"import faulthandler, os; {death}"}
    trace = each_python.trace(tmp_path, "import done, outer", status=status, **modules)
    assert trace.one("module", "done")["result"] == "loaded"
    assert [trace.one("module", name).end for name in ("outer", "inner")] == [None, None]


def test_hung_import_is_in_the_live_file(each_python, tmp_path):
    write_files(tmp_path, {"hangs.py": "print(flush=True); input()"})
    command = [each_python.executable, "-X", "importtrace=live.json", "-c", "import hangs"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as program:
        program.stdout.readline()
        live = Trace(tmp_path / "live.json")
        program.communicate(b"\n")
    assert live.one("module", "hangs").end is None
    assert live.one("import", "hangs")["line"] == 1


PROGRAM = "import asyncio, json, decimal; print('fine')"


def assert_one_warning(result, cause):
    assert (result.returncode, result.stdout) == (0, "fine\n")
    [warning] = result.stderr.splitlines()
    assert warning.startswith("importtrace: ") and cause in warning


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("absent/trace.json", "No such file"),
        ("notes.txt/", "Not a directory"),
        ("notes.txt", "is not a trace"),
        ("/dev/full", "not a regular file"),
        ("x" * 5000, "too long"),
    ],
    ids=lambda value: value[:20],
)
def test_unwritable_path_costs_one_warning(each_python, tmp_path, path, cause):
    (tmp_path / "notes.txt").write_text("mine")
    assert_one_warning(each_python.record(path, "-c", PROGRAM, cwd=tmp_path), cause)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_file_that_cannot_grow_costs_one_warning(each_python, tmp_path):
    limit = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))
"""
    result = each_python.record(tmp_path / "trace.json", "-B", "-c", limit + PROGRAM)
    assert_one_warning(result, "File too large")
    assert Trace(tmp_path / "trace.json").find("module", "resource")


def test_full_disk_costs_one_warning(python, tmp_path):
    mount = 'mount -t tmpfs -o size=64k tmpfs "$0" && exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, tmp_path]
    if run(*command, "true").returncode:
        pytest.skip("this user may not mount a small file system in a namespace")
    traced = [python.executable, "-X", f"importtrace={tmp_path}", "-c", PROGRAM]
    assert_one_warning(run(*command, *traced), "the disk is nearly full")


REUSE = """
    import os
    os.closerange(3, 2000)
    {then}
    mine = os.open("mine.txt", os.O_WRONLY | os.O_CREAT)
    for number in range(4, 1010):
        os.dup2(mine, number)
    import later
    print(all(os.path.sameopenfile(mine, number) for number in range(4, 1010)) and "fine")
"""


def test_descriptor_that_the_program_reused_is_left_alone(each_python, tmp_path):
    trace = each_python.trace(tmp_path, REUSE.format(then=""), later="")
    assert (trace.stdout, trace.stderr) == ("fine\n", "")
    assert (tmp_path / "mine.txt").read_text() == ""
    assert trace.complete and trace.find("module", "later")


def test_closed_descriptor_of_a_moved_file_costs_one_warning(each_python, tmp_path):
    move = "os.rename('trace.json', 'moved.json')"
    write_files(tmp_path, {"main.py": REUSE.format(then=move), "later.py": ""})
    assert_one_warning(each_python.record("trace.json", "main.py", cwd=tmp_path), "closed")
    assert (tmp_path / "mine.txt").read_text() == ""


def test_warning_never_goes_into_a_file_that_replaced_stderr(each_python, tmp_path):
    main = "import os; os.close(2); mine = open('mine.txt', 'w'); import unittest"
    trace = each_python.trace(tmp_path, main, "-X", "importtrace_max_mb=0.02")
    assert trace.metadata("importtrace_end") == [{"reason": "size-limit"}]
    assert (tmp_path / "mine.txt").read_text() == ""


def test_size_cap_ends_the_trace_with_a_marker(each_python, tmp_path):
    env = {"IMPORTTRACE_MAX_MB": "0.05"}
    assert_one_warning(each_python.record(tmp_path, "-c", PROGRAM, env=env), "size limit")
    [trace] = read_all(tmp_path)
    assert trace.complete and trace.metadata("importtrace_end") == [{"reason": "size-limit"}]
    assert 52_428 <= trace.path.stat().st_size < 54_000


def test_files_are_private_and_generated_names_follow_no_symlink(each_python, tmp_path):
    (tmp_path / "victim").write_text("")
    plant = 'umask 0; ln -s victim importtrace-$$.json; exec "$0" -X importtrace=./ -c ""'
    assert run("sh", "-c", plant, each_python.executable, cwd=tmp_path).returncode == 0
    [written] = [path for path in tmp_path.glob("*.json") if not path.is_symlink()]
    assert written.stat().st_mode & 0o777 == 0o600 and Trace(written).complete
    assert (tmp_path / "victim").read_text() == ""


def test_errno_is_kept(each_python, tmp_path):
    main = """
        import ctypes, os
        errno = ctypes.CDLL(None).__errno_location
        errno.restype = ctypes.POINTER(ctypes.c_int)
        errno = errno()
        os.closerange(3, 2000)
        errno[0] = 77
        import os
        print(errno[0])
    """
    assert each_python.trace(tmp_path, main).stdout == "77\n"


@pytest.mark.unsanitized
def test_memory_is_flat_over_many_hits_and_sites(python, tmp_path):
    main = """
        def resident_after(rounds):
            for n in range(rounds):
                exec(compile("for _ in range(30): import os", f"site{n}", "exec"))
            return int(open("/proc/self/statm").read().split()[1]) * 4
        print(-resident_after(15_000) + resident_after(45_000))
    """
    write_files(tmp_path, {"main.py": main})
    assert int(python.record("trace.json", "main.py", cwd=tmp_path).stdout) < 2048
