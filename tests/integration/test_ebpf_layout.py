"""A build of Python whose structs are not as the probes expect is refused.

Building such Pythons takes too long, so these tests move the expectation instead.
"""

import re
import shutil
import struct
import subprocess

import pytest

from support.installs import COMMAND, ROOT, run
from support.probes import PATIENCE, PROGRAM, needs_probes, notes, read_line
from support.traces import Trace

pytestmark = needs_probes

MINORS = range(10, 16)
REFUSAL = "whose layout the probes do not know: it differs in its "


def layout_fields():
    source = re.sub(r"/\*.*?\*/", "", (ROOT / "ebpf/probes/layout.h").read_text(), flags=re.S)
    return re.findall(r"\w+", " ".join(re.findall(r"__[us]16 (.*);", source)))


def tracer_that_misplaces(field, minor, folder):
    """A copy of the commands, with one offset in the table of versions.c a word further on."""
    table = re.search(r"(\w+) (\w+) r versions$", run("nm", "-S", PROGRAM).stdout, re.M)
    row = int(table[1], 16) + int(table[2], 16) // len(MINORS) * MINORS.index(minor)
    code = bytearray(PROGRAM.read_bytes())
    assert struct.unpack_from("I", code, row) == (minor,)
    at = row + 4 + 2 * layout_fields().index(field)
    struct.pack_into("h", code, at, struct.unpack_from("h", code, at)[0] + 8)
    shutil.copy(PROGRAM, folder)
    (folder / PROGRAM.name).write_bytes(code)
    return shutil.copy(COMMAND, folder)


@pytest.mark.parametrize(
    ("field", "part"),
    [
        ("code_lines", "code"),
        ("exception_fields", "ImportError"),
        ("frame_previous", "frame"),
        ("frame_instruction", "frame"),
    ],
)
def test_the_struct_that_differs_is_named_and_the_program_goes_on(
    each_python, tmp_path, field, part
):
    tracer = tracer_that_misplaces(field, each_python.version[1], tmp_path)
    program = (each_python.executable, "-Sc", "import json; print(json.__name__)")
    result = run(tracer, "run", "--ebpf", "-o", tmp_path / "out.json", "--", *program)
    assert (result.returncode, result.stdout) == (0, "json\n")
    assert result.stderr.count(REFUSAL + part) == 1


@pytest.mark.parametrize(
    ("field", "part"),
    [
        ("thread_frame", "frame"),
        ("interpreter_modules", "interpreter state"),
        ("instance_dict", "dict"),
    ],
)
@pytest.mark.versions(newest=12)  # later ones state these offsets themselves
def test_attach_ends_at_the_first_import_that_shows_it(python, stage, field, part):
    command = tracer_that_misplaces(field, python.version[1], stage.folder)
    target = stage.puppet(python.executable)
    tracer = stage.start(command, "attach", target.pid, "-qo", "t.json", stderr=subprocess.PIPE)
    assert "Ctrl-C ends it" in read_line(tracer.stderr)
    target.do("import json")
    assert REFUSAL + part in read_line(tracer.stderr)
    assert tracer.wait(PATIENCE) == 2
    assert "Do not rely" in notes(Trace(stage.folder / "t.json"), "lost-events")[0]["message"]
    target.end()
