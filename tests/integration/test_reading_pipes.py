"""A pipe gives what a file gives, and meets the limits while it is read."""

import contextlib
import subprocess

import pytest

from support.installs import COMMAND, ROOT, importtrace, run

TRACE = ROOT / "tests" / "fixtures" / "format-1.json"
START = b"".join(TRACE.read_bytes().splitlines(keepends=True)[:2])
LOG = b"import time: 5 | 5 | csv\n"
MIB = 1 << 20


@pytest.mark.parametrize(
    ("start", "filler", "most_mib", "cause"),
    [
        (b"", b"\0", 6, "not a trace"),
        (b"", b"y" * 63 + b"\n", 66, "not a trace"),
        (b"", b" " * 63 + b"\n", 66, "not a trace"),
        (LOG, b"x", 6, "line 2: the line is longer than 4 MiB"),
        (LOG, b"import time: 9999999999999 | 1 | csv\n", 2, "more than a year"),
        (START + b',{"name":"', b"x", 6, "line 3: an event is longer than 4 MiB"),
        (START + b',{"args":', b"[", 2, "line 3: an event nests more than 32 deep"),
        (START, b"noise\n", 2, "line 3: text that is not an event"),
    ],
    ids=["zeros", "text", "blanks", "long-line", "long-time", "long-event", "deep", "damage"],
)
def test_an_endless_pipe_is_refused_at_the_limit(start, filler, most_mib, cause):
    chunk = filler * (MIB // len(filler))
    with subprocess.Popen(
        [COMMAND, "report", "-"], bufsize=0, stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as command:
        refused = True
        with contextlib.suppress(BrokenPipeError):
            for data in [start, *[chunk] * most_mib]:
                command.stdin.write(data)
            refused = False
        message = command.communicate()[1].decode()
    assert refused
    assert command.returncode == 2
    assert cause in message


@pytest.mark.parametrize(
    "content",
    [
        TRACE.read_bytes(),
        LOG,
        b"\n" * (13 * MIB) + LOG,
        b'{"unclosed": "' + (b"x" * 1023 + b"\n") * 5000 + LOG,
        START + b"\n" * (13 * MIB) + b"noise",
    ],
    ids=["trace", "log", "log-after-blanks", "log-after-a-brace", "late-damage"],
)
def test_a_pipe_reads_like_a_file_and_needs_no_disk(tmp_path, content):
    file = tmp_path / "standard input"
    file.write_bytes(content)
    direct = importtrace("report", file.name, "--format", "tree", cwd=tmp_path)
    piped = run("sh", "-c", 'ulimit -f 0; cat "$1" | "$0" report - --format tree', COMMAND, file)
    assert (piped.stdout, piped.stderr) == (direct.stdout, direct.stderr)
    damaged = content.endswith(b"noise")
    assert piped.returncode == (2 if damaged else 0)
    assert not damaged or f"line {13 * MIB + 3}: " in piped.stderr


def test_a_piped_baseline_is_never_read_in_part():
    script = 'cat "$1" | "$0" check "$2" --allow-incomplete --baseline /dev/stdin'
    result = run("sh", "-c", script, COMMAND, TRACE.with_suffix(".baseline"), TRACE)
    assert "no longer load: 3" in result.stdout
    result = run("sh", "-c", script, COMMAND, TRACE, TRACE)
    assert result.returncode == 2
    assert "give a trace as a file" in result.stderr
