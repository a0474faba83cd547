"""Labels, from each way of giving them to the report."""

import pytest

from support.installs import COMMAND, importtrace, run
from support.probes import PROGRAM, needs_probes
from support.scripted import ask, show

ODD = 'it\'s "é" \\ = </script>\n\x1b[31m'
PARENT = f"00-{'a' * 32}-{'b' * 16}-01"
FORKS = "import os\nif os.fork(): os.wait()\nelse: import colorsys"


def labels_of(trace):
    return [process["labels"] for process in ask("report", trace)["processes"]]


@pytest.mark.parametrize("recorder", [[], pytest.param(["--ebpf"], marks=needs_probes)])
def test_run_adds_to_the_variable_for_every_process(python, tmp_path, recorder):
    options = ["-o", f"{tmp_path}/", "--label=version=7", f"--label=note={ODD}", *recorder]
    env = {"IMPORTTRACE_LABELS": "service=shop, version=6,"}
    run(COMMAND, "run", *options, "--", python.executable, "-c", FORKS, env=env)
    assert labels_of(tmp_path) == [{"service": "shop", "version": "7", "note": ODD}] * 2
    text = show("report", tmp_path)
    assert "Labels: service=shop, version=7, note=it's" in text and "\x1b" not in text


def test_start_takes_them_too(python, tmp_path):
    start = f"import importtrace; importtrace.start('{tmp_path}/', labels=%r)"
    assert "ValueError: labels must be KEY=VALUE" in python.run("-c", start % "shop").stderr
    python.run("-c", start % "service=shop")
    assert labels_of(tmp_path) == [{"service": "shop"}]


@pytest.mark.parametrize("label", ["shop", "=shop", "a b=c", "a=b,c", "a=" + "x" * 4000])
def test_a_bad_label_is_refused_before_anything_runs(tmp_path, label):
    result = importtrace("run", "--label", label, "--", "touch", "ran", cwd=tmp_path)
    assert result.returncode == 2 and "labels are KEY=VALUE" in result.stderr
    assert not list(tmp_path.iterdir())


def attach_with_labels(stage, python, *options):
    own = {"IMPORTTRACE_LABELS": "service=shop,version=6", "TRACEPARENT": PARENT}
    target = stage.puppet(python.executable, env=own)
    # PR_SET_PTRACER, for --inject.
    target.do("import ctypes; ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1), 0, 0, 0)")
    tracer = stage.attach(target.pid, "--label=version=7", f"--label=note={ODD}", *options)
    target.do("import colorsys")
    trace = tracer.interrupt()
    assert labels_of(trace.path) == [{"service": "shop", "version": "7", "note": ODD}]
    assert trace.header["traceparent"] == PARENT
    assert [late["module"] for late in ask("report", trace.path)["late"]] == ["colorsys"]


@needs_probes
def test_attach_adds_to_the_labels_of_the_process(python, stage):
    attach_with_labels(stage, python)


@pytest.mark.skipif(not PROGRAM.exists(), reason="attach was not built")
@pytest.mark.versions(14)
def test_so_does_inject(each_python, stage):
    attach_with_labels(stage, each_python, "--inject")
