"""Who can read an output, what a failure leaves, and the names that importtrace picks itself."""

import os
import resource
import signal
import stat
import subprocess
import time

import pytest

from support.installs import COMMAND, ROOT, importtrace
from support.probes import needs_probes

TRACE = ROOT / "tests" / "fixtures" / "format-1.json"
PRIVATE = {
    **{
        name: ["report", TRACE, "-f", name, "-o"]
        for name in ("text", "tree", "folded", "html", "svg", "json")
    },
    **{
        name: ["export", TRACE, TRACE, "-f", name, "-o"]
        for name in ("ndjson", "csv", "pprof", "otlp", "chrome")
    },
    "stdin": ["report", "-", "-o"],
    "view": ["view", TRACE, "--no-open", "-o"],
    "why": ["why", "shop", TRACE, "-o"],
    "savings": ["savings", TRACE, "-o"],
    "doctor": ["doctor", TRACE, "--json", "-o"],
    "diff": ["diff", TRACE, TRACE, "-f", "html", "-o"],
    "check": ["check", TRACE, "--allow-incomplete", "--max-modules", "1000", "-o"],
}
FOR_PROJECT = {
    "preload": ["preload", TRACE, "-o"],
    "patch": ["doctor", TRACE, "--patch", "-o"],
    "baseline": ["check", TRACE, "--allow-incomplete", "--write-baseline"],
}


def write(arguments, path, **options):
    with TRACE.open() as trace:
        result = importtrace(*arguments, path, stdin=trace, umask=0o022, **options)
    assert result.returncode == 0, result.stderr
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.mark.parametrize("name", PRIVATE)
def test_an_answer_is_private_even_over_a_wider_file(name, tmp_path):
    path = tmp_path / "out"
    assert write(PRIVATE[name], path) == 0o600
    path.write_text("earlier")
    path.chmod(0o666)
    with path.open() as opened_earlier:
        assert write(PRIVATE[name], path) == 0o600
        assert opened_earlier.read() == "earlier"
    assert path.read_bytes() != b"earlier"
    assert os.listdir(tmp_path) == ["out"]


@pytest.mark.parametrize("name", FOR_PROJECT)
def test_a_file_for_the_project_has_the_usual_mode_or_keeps_its_own(name, tmp_path):
    path = tmp_path / "out"
    assert write(FOR_PROJECT[name], path) == 0o644
    path.chmod(0o660)
    assert write(FOR_PROJECT[name], path) == 0o660


def test_a_link_that_the_user_names_stays_a_link(tmp_path):
    link = tmp_path / "link"
    link.symlink_to("target")
    for _ in ("dangling", "whole"):
        assert write(PRIVATE["text"], link) == 0o600
        assert link.is_symlink()
        assert sorted(os.listdir(tmp_path)) == ["link", "target"]


def test_a_device_or_descriptor_is_written_as_it_is(tmp_path):
    expected = importtrace("report", TRACE).stdout
    assert importtrace("report", TRACE, "-o", "/dev/stdout").stdout == expected
    with (tmp_path / "out").open("w+") as out:
        subprocess.run([COMMAND, "report", TRACE, "-o", "/dev/stdout"], stdout=out, check=True)
        assert out.read() == expected


@pytest.mark.parametrize("on_limit", [signal.SIG_IGN, signal.SIG_DFL])
@pytest.mark.parametrize("name", ["html", "chrome", "view", "baseline"])
def test_a_failed_write_leaves_the_earlier_output(name, on_limit, tmp_path):
    def limit():
        signal.signal(signal.SIGXFSZ, on_limit)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    path, arguments = tmp_path / "out", {**PRIVATE, **FOR_PROJECT}[name]
    earlier = "# importtrace baseline, format 1\ncsv\n"
    path.write_text(earlier)
    result = importtrace(*arguments, path, preexec_fn=limit)
    assert result.returncode == (2 if on_limit == signal.SIG_IGN else -signal.SIGXFSZ)
    assert path.read_text() == earlier
    assert os.listdir(tmp_path) == ["out"]


def test_an_interrupted_export_leaves_the_earlier_output(tmp_path):
    path = tmp_path / "out"
    path.write_text("earlier")
    command = [COMMAND, "export", TRACE, "-", "-o", path]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as export:
        while len(os.listdir(tmp_path)) == 1 and export.poll() is None:
            time.sleep(0.01)
        export.terminate()
        assert export.wait() == -signal.SIGTERM
    assert path.read_text() == "earlier"
    assert os.listdir(tmp_path) == ["out"]


def view(folder, **options):
    result = importtrace("view", TRACE, "--no-open", cwd=folder, umask=0o022, **options)
    assert result.returncode == 0, result.stderr
    return folder / result.stdout.strip()


@pytest.mark.parametrize("kind", ["link", "dangling", "link to a page", "file", "folder", "fifo"])
def test_view_passes_over_what_is_not_its_page(kind, tmp_path):
    taken, other = tmp_path / "importtrace-format-1.html", tmp_path / "other"
    other.write_text(importtrace("report", TRACE, "-f", "html").stdout if "page" in kind else "a")
    if kind == "file":
        taken.write_text("<!doctype html><title>notes</title>")
    elif kind == "folder":
        taken.mkdir()
    elif kind == "fifo":
        os.mkfifo(taken)
    else:
        taken.symlink_to("absent" if kind == "dangling" else "other")

    def states():
        return [(s.st_ino, s.st_mode, s.st_mtime_ns) for s in (taken.lstat(), other.lstat())]

    before = states()
    for _ in ("new", "replaced"):
        page = view(tmp_path)
        assert page.name == "importtrace-format-1-2.html"
        assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert states() == before
    assert len(os.listdir(tmp_path)) == 3


@pytest.mark.skipif(os.geteuid() != 0, reason="sudo means root")
def test_under_sudo_the_output_is_the_users(tmp_path):
    sudo = {"SUDO_UID": "4321", "SUDO_GID": "8765"}
    os.chown(tmp_path, 4321, 8765)
    importtrace("report", TRACE, "-o", "report", cwd=tmp_path, env=sudo)
    assert view(tmp_path, env=sudo) == view(tmp_path, env=sudo)
    found = [(path.stat().st_uid, stat.S_IMODE(path.stat().st_mode)) for path in tmp_path.iterdir()]
    assert found == [(4321, 0o600)] * 2


@needs_probes
@pytest.mark.parametrize(("options", "suffix"), [([], ".json"), (["--follow"], "")])
def test_attach_follows_no_link_at_its_default_name(options, suffix, python, tmp_path):
    with subprocess.Popen([python.executable, "-c", "input()"], stdin=subprocess.PIPE) as target:
        (tmp_path / f"importtrace-{target.pid}{suffix}").symlink_to("elsewhere")
        result = importtrace("attach", target.pid, "--duration", "0.1", *options, cwd=tmp_path)
        target.communicate(b"\n")
    assert result.returncode == 2
    assert "is a symbolic link" in result.stderr
    assert not (tmp_path / "elsewhere").exists()


@needs_probes
def test_attach_takes_no_empty_file_at_its_default_name(python, tmp_path):
    with subprocess.Popen([python.executable, "-c", "input()"], stdin=subprocess.PIPE) as target:
        theirs = tmp_path / f"importtrace-{target.pid}.json"
        theirs.touch()
        refused = importtrace("attach", target.pid, "--duration", "0.1", cwd=tmp_path)
        assert (refused.returncode, theirs.stat().st_size) == (2, 0)
        assert "is not a trace" in refused.stderr
        theirs.unlink()
        for options in ([], [], ["--follow"]):
            result = importtrace("attach", target.pid, "--duration", "0.1", *options, cwd=tmp_path)
            assert result.returncode == 0, result.stderr
        target.communicate(b"\n")
    assert len(list(tmp_path.rglob("*.json"))) == 3


def test_repeated_runs_follow_no_link(python, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "t").mkdir()
    for name in ("run-1", "earlier-1"):
        (tmp_path / "t" / name).symlink_to(tmp_path / "other")
    command = [python.executable, "-c", "import csv"]
    assert (
        importtrace("run", "-o", "t/", "--repeat", 2, "--", *command, cwd=tmp_path).returncode == 0
    )
    assert os.listdir(tmp_path / "other") == []
