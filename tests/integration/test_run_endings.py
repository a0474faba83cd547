"""What `run` keeps of how its command ended, and what it does with an earlier run."""

import os
import shutil
import subprocess
import sys
import tempfile

import pytest

from support.installs import COMMAND, importtrace, write_files
from support.probes import needs_probes
from support.scripted import ask, by_name
from support.traces import read_all

HANG = {
    "app.py": "import hang",
    "hang.py": "import os, time; time.sleep(0.2); os.kill(os.getpid(), 9)",
}


def trace(folder, *words, options=("-o", "t/"), **settings):
    return importtrace("run", *options, "--", *words, cwd=folder, **settings)


def assert_hung(path, ending):
    report = ask("report", path)
    assert by_name(report["modules"])["hang"]["total_us"] >= 200_000
    assert not report["evidence"]["complete"]
    assert ending.items() <= report["evidence"]["processes"][0].items()


def test_a_hung_import_took_until_its_death_in_a_copy_too(each_python, tmp_path):
    write_files(tmp_path, HANG)
    trace(tmp_path, each_python.executable, "app.py")
    (recorded,) = read_all(tmp_path / "t")
    assert_hung(shutil.copy(recorded.path, tmp_path / "copy"), {"status": 137, "signal": 9})


@pytest.mark.parametrize(
    "options",
    [
        ("-o", "t"),
        ("-o", "t", "--repeat", "2"),
        pytest.param(("-o", "t/", "--ebpf"), marks=needs_probes),
    ],
)
def test_each_way_of_running_keeps_the_signal(tmp_path, options):
    write_files(tmp_path, HANG)
    trace(tmp_path, sys.executable, "app.py", options=options)
    assert_hung(tmp_path / "t", {"ending": "signal", "signal": 9})


def test_behind_a_shell_the_time_is_an_upper_bound(tmp_path):
    write_files(tmp_path, HANG)
    result = trace(tmp_path, "sh", "-c", '"$0" app.py; exit 5', sys.executable)
    assert_hung(tmp_path / "t", {"ending": "unknown", "status": None})
    assert "took at most" in result.stderr
    assert "exited with status 5" in result.stderr


def test_a_finished_trace_stays_whole(tmp_path):
    trace(tmp_path, sys.executable, "-c", "raise SystemExit(3)")
    (recorded,) = read_all(tmp_path / "t")
    assert recorded.complete
    assert recorded.events[-1]["name"] == "importtrace_end"
    assert recorded.metadata("importtrace_run")[0]["status"] == 3


def test_a_crash_in_any_repeat_is_told(tmp_path):
    program = (
        "import os; n = len(os.listdir('t')); n < 3 or os.kill(os.getpid(), 9); import decimal"
    )
    trace(tmp_path, sys.executable, "-c", program, options=("-o", "t/", "--repeat", "3"))
    evidence = ask("report", tmp_path / "t")["evidence"]
    assert (evidence["complete"], evidence["conditions"]["runs"]) == (False, 3)


def test_a_second_run_of_one_command_sets_the_first_aside(python, tmp_path):
    child = "import subprocess, sys; subprocess.run([sys.executable, '-c', 'import csv'])"
    write_files(tmp_path, {"app.py": f"{child}\nimport nosuch"})
    trace(tmp_path, sys.executable, "app.py")
    first = {path.name: path.read_bytes() for path in (tmp_path / "t").iterdir()}
    trace(tmp_path, sys.executable, "-c", "import colorsys")
    python.record(f"{tmp_path}/t/", "-c", "import bisect")
    write_files(tmp_path, {"app.py": "import keyword"})
    assert "now in t/earlier-1/" in trace(tmp_path, sys.executable, "app.py").stderr
    assert {path.name: path.read_bytes() for path in tmp_path.glob("t/earlier-1/*")} == first
    assert len(ask("report", tmp_path / "t")["processes"]) == 3
    assert importtrace("doctor", tmp_path / "t", "--fail-on", "error").returncode == 0


def test_a_link_to_standard_output_is_refused_before_the_command_runs(tmp_path):
    (tmp_path / "link").symlink_to("/dev/stdout")
    with (tmp_path / "out").open("w") as out:
        command = [COMMAND, "run", "-o", "link", "--", "touch", "ran"]
        result = subprocess.run(command, cwd=tmp_path, stdout=out, stderr=subprocess.PIPE)
    assert (result.returncode, b"own input or output" in result.stderr) == (2, True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="sudo means root")
@pytest.mark.parametrize(("parent_owner", "owner"), [(4321, 4321), (0, 0)])
def test_under_sudo_a_new_folder_is_the_users_where_it_could_be(parent_owner, owner):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        os.chown(folder, parent_owner, 0)
        for _ in range(2):
            trace(folder, sys.executable, "-c", "", env={"SUDO_UID": "4321", "SUDO_GID": "8765"})
        assert [os.stat(f"{folder}/{name}").st_uid for name in ("t", "t/earlier-1")] == [owner] * 2


def test_a_python_that_cannot_write_is_not_taken_for_no_python(tmp_path):
    script = 'rmdir t; touch t; "$0" -c ""'
    result = trace(tmp_path, "sh", "-c", script, sys.executable)
    assert "A Python started, but could not keep its trace" in result.stderr
