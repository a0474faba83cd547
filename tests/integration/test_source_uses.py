"""When the names of an import statement are used, by the source alone."""

import json
import os
import subprocess
import sys

import pytest

from importtrace._source import uses
from support.installs import run

SLOW = "import slow\n"
FUTURE = "from __future__ import annotations; import slow\n"

# The source, whose first line has the import, and the use, kind and line.
CASES = [
    (SLOW + "class A(slow.Base): pass", "module", "base class", 2),
    (SLOW + "class A(metaclass=slow.Meta): pass", "module", "base class", 2),
    (SLOW + "@slow.wrap(1)\ndef f(): pass", "module", "decorator", 2),
    (SLOW + "def f(slow=slow.X): return slow", "module", "default", 2),
    (SLOW + "print(slow)", "module", "call", 2),
    (SLOW + "X = slow.X", "module", "expression", 2),
    (SLOW + "slow.X = 1", "module", "expression", 2),
    (SLOW + "class A:\n slow = (\n  slow)", "module", "class body", 4),
    (SLOW + "X = [slow.f for _ in ()]", "module", "comprehension", 2),
    (SLOW + "X = [slow for slow in slow.ALL]", "module", "comprehension", 2),
    (SLOW + "def f(): slow.f()\ndef g(): f()\ng()", "module", "called function", 2),
    (SLOW + "@dataclass\nclass A:\n x: slow.X", "module", "annotation", 4),
    (SLOW + "@app.command()\ndef f(x: slow.X): pass", "module", "annotation", 3),
    (SLOW + "X = " + "1 + " * 900 + "slow.X", "module", "expression", 2),
    (SLOW + "def f(x: slow.X): pass", "annotation", None, 2),
    (SLOW + "def f(x: 'list[slow.X]'): pass", "typing", None, 2),
    (SLOW + "def f():\n x: slow.X = 1", "typing", None, 3),
    (SLOW + "if TYPE_CHECKING:\n X = slow.X", "typing", None, 3),
    (FUTURE + "def f(x: slow.X): pass", "typing", None, 2),
    (FUTURE + "class A(BaseModel):\n x: slow.X", "dynamic", None, 3),
    (SLOW + "class A:\n slow = 1\n def f(self): return slow", "function", None, 4),
    (SLOW + "f = lambda: slow.X", "function", None, 2),
    (SLOW + "def f(x):\n if x: slow.f()\nf(0)", "function", None, 3),
    (SLOW + "def f(x):\n if x: return\n slow.f()\nf(1)", "function", None, 4),
    (SLOW + "if __name__ == '__main__':\n slow.f()", "function", None, 3),
    (SLOW + "__all__ = []\n__all__ += ['slow']", "exported", None, None),
    ("from slow import X as X", "exported", None, None),
    (SLOW + "def f(slow): return slow", "unused", None, None),
    (SLOW + "def f(x: Literal['slow']): pass", "unused", None, None),
    (SLOW + "class A:\n slow = 1\n x = slow", "unused", None, None),
    (SLOW + "def f():\n [slow := 1 for _ in ()]\n return slow", "unused", None, None),
    (SLOW + "del slow", "dynamic", None, None),
    (SLOW + "def f(name): return globals()[name]", "dynamic", None, None),
    ("from slow import *", "star", None, None),
]


def ask(folder, source, statement=(), **request):
    path = folder / "app.py"
    path.write_bytes(source if isinstance(source, bytes) else source.encode())
    wanted = {"file": str(path), "line": 1, "module": "slow", **dict(statement)}
    return uses.answer({"statements": [wanted], **request})["statements"][0]


@pytest.mark.parametrize(("source", "use", "kind", "line"), CASES, ids=lambda v: str(v)[12:50])
def test_use(tmp_path, source, use, kind, line):
    found = ask(tmp_path, source)
    assert (found["use"], found.get("kind"), found.get("line")) == (use, kind, line)


def test_statement_takes_the_use_of_its_worst_name(tmp_path):
    found = ask(tmp_path, "from slow import a, b\nclass A(b):\n def f(self):\n  a()\n")
    assert (found["use"], found["name"]) == ("module", "b")


@pytest.mark.parametrize(
    ("read", "needed"), [("a.b.c.X", ["a.b.c"]), ("a.b.X", ["a.b"]), ("a.X", ["a.b", "a.b.c"])]
)
def test_a_use_goes_to_the_deepest_import_on_its_way_or_to_all(tmp_path, read, needed):
    path = tmp_path / "m.py"
    path.write_text(f"import a.b, a.b.c\nX = {read}\n")
    wanted = [{"file": str(path), "line": 1, "module": name} for name in ("a.b", "a.b.c")]
    found = zip(wanted, uses.answer({"statements": wanted})["statements"], strict=True)
    assert [asked["module"] for asked, reply in found if reply["use"] == "module"] == needed


def test_module_picks_its_part_of_a_statement(tmp_path):
    source = "import a.b, a.c\nX = a.b.X\ndef f(): a.c.f()\n"
    assert ask(tmp_path, source, {"module": "a.b"})["use"] == "module"
    assert ask(tmp_path, source, {"module": "a.c"})["use"] == "function"


def test_statement_inside_a_block(tmp_path):
    source = "try:\n import slow\nexcept ImportError:\n pass\ndef f():\n import slow\n"
    assert ask(tmp_path, source, {"line": 2})["kind"] == "try"
    assert ask(tmp_path, source, {"line": 6})["use"] == "local"


def test_what_ran_changes_the_answer(tmp_path):
    assert ask(tmp_path, SLOW + "def f(x: slow.X): pass", python="3.14.0")["use"] == "typing"
    source = SLOW + "if __name__ == '__main__':\n slow.f()"
    assert ask(tmp_path, source, scripts=[str(tmp_path / "app.py")])["use"] == "module"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import other\n", "line 1 holds no import statement for slow"),
        ("\nimport slow\n", "line 1 holds no import statement for slow"),
        ("import slow\ndef f(:\n", "cannot be parsed (line 2"),
        ("import slow\0", "null bytes"),
        (b"import slow\n\n'\xff'", "cannot be decoded"),
        ("# coding: none\n", "cannot be decoded"),
    ],
)
def test_unknown(tmp_path, source, reason):
    found = ask(tmp_path, source)
    assert found["use"] == "unknown"
    assert reason in found["reason"]


def test_file_that_is_newer_missing_or_a_pipe_is_unknown(tmp_path):
    os.mkfifo(tmp_path / "pipe.py")
    assert "changed since" in ask(tmp_path, SLOW, traced_at=1)["reason"]
    assert "No such file" in ask(tmp_path, SLOW, {"file": str(tmp_path / "gone.py")})["reason"]
    assert "in no file" in ask(tmp_path, SLOW, {"file": str(tmp_path / "<string>")})["reason"]
    assert "regular file" in ask(tmp_path, SLOW, {"file": str(tmp_path / "pipe.py")})["reason"]


def test_request_arrives_as_bytes_and_runs_nothing(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.py")
    path.write_text("import slow\nopen('ran', 'w')\nclass A(slow.Base): pass\n")
    request = {"request": "uses", "statements": [{"file": path.name, "line": 1}]}
    text = json.dumps(request, ensure_ascii=False)
    result = run(sys.executable, "-Im", "importtrace._source", input=text, stdin=None, cwd=tmp_path)
    assert json.loads(result.stdout)["statements"][0]["kind"] == "base class"
    assert not (tmp_path / "ran").exists()


def test_one_helper_answers_many_requests_and_sees_a_file_change(tmp_path):
    path = tmp_path / "app.py"
    request = json.dumps({"request": "uses", "statements": [{"file": str(path), "line": 1}]})
    command = sys.executable, "-Im", "importtrace._source"
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as helper:

        def use_in(source):
            path.write_text(source)
            os.utime(path, (1, 1))
            helper.stdin.write(request.encode() + b"\n")
            helper.stdin.flush()
            return json.loads(helper.stdout.readline())["statements"][0]["use"]

        sources = "import a\na.f()\n", "import a\na.f()\n", "import a\nb.f()\n"
        assert list(map(use_in, sources)) == ["module", "module", "unused"]
    assert helper.returncode == 0
