"""`attach --inject` starts and stops the in-process recorder."""

from pathlib import Path

import pytest

from support.installs import importtrace
from support.probes import PROGRAM

pytestmark = pytest.mark.skipif(not PROGRAM.exists(), reason="attach was not built")


def start(stage, python, *options):
    """Any process may write to this one, whatever the kernel's ptrace policy."""
    target = stage.puppet(python.executable, *options)
    target.do("import ctypes; ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1), 0, 0, 0)")
    return target


def refusal(stage, target):
    result = importtrace("attach", target.pid, "--inject", cwd=stage.folder)
    assert result.returncode == 2 and not list(stage.folder.glob("*.json"))
    return result.stderr


def test_it_records_between_start_and_stop_and_leaves_nothing(each_python, stage):
    target = start(stage, each_python)
    if each_python.version < (3, 14):
        assert "--inject needs Python 3.14 or later" in refusal(stage, target)
        return
    original = target.do("print(id(__import__))")
    tracer = stage.attach(target.pid, "--inject")
    opened = Path(f"/proc/{target.pid}/fd").iterdir()
    (temporary,) = [file.readlink() for file in opened if file.readlink().name == "trace.json"]
    (stage.folder / "opens.py").write_text("open('/dev/null').close()")
    target.do(f"import sys; sys.path.append({str(stage.folder)!r}); import colorsys, opens")
    trace = tracer.interrupt()

    assert (trace.header["recorder"], trace.header["audit"]) == ("hook", True)
    assert trace.one("effect", "open")["target"] == "/dev/null"
    assert trace.complete and trace.one("module", "colorsys")["cpu_us"] > 0
    assert "colorsys" in tracer.printed
    assert target.do("print(id(__import__))") == original
    assert not temporary.parent.exists()

    again = stage.attach(target.pid, "--inject", name="again.json")
    target.do("import fractions")
    target.end()
    assert again.wait().one("module", "fractions")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["-S"], "No module named 'importtrace'; --inject needs importtrace installed"),
        (["-X", "disable-remote-debug"], "has remote debugging switched off"),
        (["-X", "importtrace=own/"], "importtrace is already writing"),
    ],
)
@pytest.mark.versions(14)
def test_a_process_that_cannot_take_it(each_python, stage, options, expected):
    target = start(stage, each_python, *options)
    assert expected in refusal(stage, target)
    target.end()


@pytest.mark.versions(14, 14)
def test_a_request_that_is_not_taken_up_is_withdrawn(each_python, stage):
    target = start(stage, each_python)
    target.do("print('done', flush=True); input()")
    assert "its main thread must be running Python code" in refusal(stage, target)
    target.do("")
    assert target.do("print('importtrace' in sys.modules)") == "False"
