"""Quoted source keeps its shape, and loses its string literals and comments."""

import json

import pytest

from support.installs import importtrace

SHAPES = {
    'a = slow(password="SECRET")': 'a = slow(password="…")',
    "a = slow(b'SECRET', rb'SECRET\\'', '')  # SECRET's": "a = slow(b'…', rb'…', '')",
    "a = slow(f\"SECRET{ {'SECRET': 1}['SECRET']:>{2}}SECRET\", 3)": 'a = slow(f"…", 3)',
    'import os; key = slow("SECRET#", "SECRET")': 'import os; key = slow("…", "…")',
    f'a = slow("{"SECRET " * 30}", 1)': 'a = slow("…", 1)',
    'a = slow("SECRET\\\nSECRET")': 'a = slow("…',
    'a = slow("""SECRET\nSECRET""")': 'a = slow("""…',
    'if not a:\n    a = 0; """\nSECRET = "\nSECRET"""; slow()': 'if not a: ... …"""; slow()',
    '@slow("SECRET")\ndef f(key="SECRET"): pass': '@slow("…") ... def f(key="…"): pass',
}
SLOW = """import time
def slow(*a, **k):
    time.sleep(0.005)
    return (lambda f: f) if a == ("SECRET",) else None
a = None
"""


def record(python, folder, files, *options, name="t/"):
    for path, text in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text + "\n")
    importtrace("run", *options, "-o", name, "--", python.executable, "main.py", cwd=folder)


def output(folder, *arguments):
    result = importtrace(*arguments, cwd=folder)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_statements_are_blanked_in_every_format(python, tmp_path):
    files = {"main.py": "import settings", "settings.py": SLOW}
    record(python, tmp_path, files, "--lines", name="old/")
    record(python, tmp_path, {"settings.py": SLOW + "\n".join(SHAPES)}, "--lines")
    lines = json.loads(output(tmp_path, "why", "settings", "t/", "--json"))["lines"]
    assert [line["source"] for line in sorted(lines, key=lambda line: line["line"])][
        -len(SHAPES) :
    ] == [*SHAPES.values()]
    for arguments in [
        *(
            ["report", "t/", "-f", name]
            for name in ("text", "tree", "folded", "html", "svg", "json")
        ),
        *(["diff", "old/", "t/", "-f", name] for name in ("text", "html", "json")),
        *(["export", "t/", "-f", name] for name in ("ndjson", "csv", "otlp", "chrome")),
        ["report", "t/", "--show", "lines"],
        ["why", "settings", "t/"],
    ]:
        assert "SECRET" not in output(tmp_path, *arguments), arguments


@pytest.mark.parametrize(
    ("broken", "page_has", "page_lacks"),
    [
        ("import helper\nvalue = 1", "+++ ", "The edit is left out"),
        ('import helper\nkey = "SECRET"', '"from . import helper"', "+++ "),
        ('key = """\n1\n2\nSECRET\n"""\nimport helper', '"from . import helper"', "+++ "),
        ("import helper  # SECRET", '"from . import helper"', "+++ "),
    ],
)
def test_a_page_gives_the_edit_without_a_patch_that_holds_a_literal(
    python, tmp_path, broken, page_has, page_lacks
):
    files = {"main.py": "import pkg.a", "pkg/__init__.py": "", "pkg/helper.py": ""}
    record(python, tmp_path, {**files, "pkg/a.py": broken})
    for page in (["report", "t/"], ["diff", "t/", "t/"]):
        text = output(tmp_path, *page, "-f", "html")
        assert page_has in text
        assert page_lacks not in text
        assert "SECRET" not in text
    assert ("SECRET" in output(tmp_path, "doctor", "t/", "--patch")) == ("SECRET" in broken)


def test_a_page_leaves_out_an_edit_that_holds_a_literal(python, tmp_path):
    files = {
        "main.py": "import a",
        "a.py": "import b\ndef f(): pass",
        "b.py": "from a import f\ndef g():\n    return f('SECRET')",
    }
    record(python, tmp_path, files)
    (finding,) = json.loads(output(tmp_path, "doctor", "t/", "--json"))["findings"]
    assert "SECRET" in finding["patch"]
    assert "SECRET" not in output(tmp_path, "report", "t/", "-f", "html")


def test_a_finding_quotes_a_blanked_line(python, tmp_path):
    files = {
        "main.py": "import pkg.client as c\nc.connect",
        "pkg/__init__.py": "from .client import connect\nclient = connect('SECRET#', 2)",
        "pkg/client.py": "def connect(*a): pass",
    }
    record(python, tmp_path, files)
    text = output(tmp_path, "doctor", "t/")
    assert "client = connect('…', 2)" in text
    assert "SECRET" not in text + output(tmp_path, "report", "t/", "-f", "html")


def test_a_reason_names_a_decorator_without_its_arguments(python, tmp_path):
    main = """from __future__ import annotations
import decimal
class App:
    def __init__(self, key): pass
    def route(self, function): pass
@App("SECRET").route
def view(price: decimal.Decimal): pass
"""
    record(python, tmp_path, {"main.py": main})
    text = output(tmp_path, "report", "t/", "-f", "html")
    assert "@App(…).route" in text
    assert "SECRET" not in text
