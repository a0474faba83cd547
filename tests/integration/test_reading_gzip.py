"""gzip is read wherever a trace or a log is."""

import gzip
import json

import pytest

from support.installs import importtrace
from support.scripted import Script, ask, by_name

LOG = b"import time: self [us] | cumulative | imported package\nimport time: 5 | 5 | logged\n"


def trace_of(folder, name, pid):
    script = Script(pid)
    for number in range(200):
        script.load(f"{name}{number}", 1, 1)
    return script.save(folder / f"{name}.json").read_bytes()


def modules_in(path):
    return by_name(ask("report", path)["modules"])


def test_members_files_and_pipes(tmp_path):
    packed = tmp_path / "both.gz"
    packed.write_bytes(
        b"".join(gzip.compress(trace_of(tmp_path, *p)) for p in (("a", 1), ("b", 2)))
    )
    assert len(modules_in(packed)) == 400
    with packed.open("rb") as stream:
        assert (
            json.loads(importtrace("report", "-", "--json", stdin=stream).stdout)["module_count"]
            == 400
        )
    assert importtrace("check", tmp_path / "a.json", "--baseline", packed).returncode == 0


def test_a_log(tmp_path):
    (tmp_path / "log.gz").write_bytes(gzip.compress(LOG))
    assert list(modules_in(tmp_path / "log.gz")) == ["logged"]


def test_a_directory_counts_each_process_once(tmp_path):
    (tmp_path / "web.json.gz").write_bytes(gzip.compress(trace_of(tmp_path, "web", 1)))
    (tmp_path / "job.json.gz").write_bytes(gzip.compress(trace_of(tmp_path, "job", 2)))
    trace_of(tmp_path, "job", 3)
    (tmp_path / "other.gz").write_bytes(gzip.compress(b"something else")[:-9])
    assert sorted(item["pid"] for item in ask("report", tmp_path)["processes"]) == [1, 2, 3]


def test_a_cut_file_is_read_as_far_as_it_goes(tmp_path):
    packed = gzip.compress(trace_of(tmp_path, "a", 1))
    (tmp_path / "cut.gz").write_bytes(packed[: len(packed) // 2])
    report = ask("report", tmp_path / "cut.gz")
    assert 0 < report["module_count"] < 200
    assert not report["evidence"]["complete"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: gzip.compress(text)[:-8] + bytes(8), "gzip data is damaged"),
        (lambda text: gzip.compress(text)[:12], "cut short before the first event"),
        (lambda text: gzip.compress(text + b'{"a":"' + b"x" * 5_000_000), "longer than 4 MiB"),
    ],
)
def test_refusals(tmp_path, spoil, cause):
    (tmp_path / "bad.json.gz").write_bytes(spoil(trace_of(tmp_path, "a", 1)))
    for path in (tmp_path, tmp_path / "bad.json.gz"):
        result = importtrace("report", path)
        assert (result.returncode, cause in result.stderr) == (2, True)


def test_gzip_that_is_no_trace_can_be_renewed(tmp_path):
    trace_of(tmp_path, "a", 1)
    (tmp_path / "out.gz").write_bytes(gzip.compress(bytes(range(256))))
    assert importtrace("report", tmp_path / "a.json", "-o", tmp_path / "out.gz").returncode == 0
