"""No output option replaces a recording, and each replaces its own earlier output."""

import bz2
import gzip
import json
import lzma
import os

import pytest

from support.installs import ROOT, importtrace

TRACE = ROOT / "tests" / "fixtures" / "format-1.json"
TEXT = TRACE.read_bytes()
HEADER = json.loads(TEXT.splitlines()[0].lstrip(b"["))
LOG = b"import time: self [us] | cumulative | imported package\nimport time: 5 | 5 | csv\n"
RECORDINGS = {
    "trace": TEXT,
    "damaged": TEXT[:900] + b"\nnoise\n" + TEXT[900:],
    "torn-header": TEXT[:40],
    "after-output": b"starting\n" + TEXT,
    "newer": json.dumps([{**HEADER, "args": {"format": 99}}]).encode(),
    "reformatted": json.dumps({"traceEvents": [HEADER]}, indent=2, sort_keys=True).encode(
        "utf-8-sig"
    ),
    "log": LOG,
    "log-after-output": b"# importtrace baseline, format 1\n" + b"noise\r\n" * 50_000 + LOG,
    "log-in-utf-16": LOG.decode().encode("utf-16"),
    "gzip": gzip.compress(TEXT),
    "bzip2": bz2.compress(TEXT),
    "xz": lzma.compress(LOG),
}
WRITERS = {
    "report": ["report", TRACE, "-o"],
    **{
        name: ["report", TRACE, "--format", name, "-o"]
        for name in ("tree", "folded", "html", "svg", "json")
    },
    "view": ["view", TRACE, "--no-open", "-o"],
    "why": ["why", "shop", TRACE, "-o"],
    "savings": ["savings", TRACE, "-o"],
    "doctor": ["doctor", TRACE, "-o"],
    "diff": ["diff", TRACE, TRACE, "--json", "-o"],
    "check": ["check", TRACE, "--max-modules", "1000", "-o"],
    "baseline": ["check", TRACE, "--allow-incomplete", "--write-baseline"],
}


def assert_spared(arguments, path):
    before = path.read_bytes()
    result = importtrace(*arguments, path)
    assert result.returncode == 2
    assert str(path) in result.stderr
    assert path.read_bytes() == before


def test_another_run_in_the_directory_is_spared(each_python, tmp_path):
    command = [each_python.executable, "-c", "import csv"]
    importtrace("run", "-o", f"{tmp_path}/", "--repeat", "3", "--", *command)
    files = list(tmp_path.glob("run-*/*.json"))
    assert len(files) == 3
    for file in files:
        assert_spared(["report", tmp_path, "-o"], file)


@pytest.mark.parametrize("kind", RECORDINGS)
def test_no_command_replaces_a_recording(tmp_path, kind):
    (tmp_path / "kept").write_bytes(RECORDINGS[kind])
    for arguments in WRITERS.values():
        assert_spared(arguments, tmp_path / "kept")


@pytest.mark.parametrize("link", [os.symlink, os.link], ids=["symbolic", "hard"])
def test_nor_through_a_link(tmp_path, link):
    (tmp_path / "kept").write_bytes(TEXT)
    link(tmp_path / "kept", tmp_path / "link")
    for arguments in WRITERS.values():
        assert_spared(arguments, tmp_path / "link")


@pytest.mark.parametrize("writer", WRITERS)
def test_an_earlier_output_is_replaced(tmp_path, writer):
    for _ in range(2):
        result = importtrace(*WRITERS[writer], tmp_path / "output")
        assert result.returncode == 0, result.stderr
        assert (tmp_path / "output").stat().st_size
