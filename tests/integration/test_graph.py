"""Imports that need more than the module that was running, and the cuts that they allow."""

import pytest

from support.scripted import Script, ask, by_name, record


def without(trace, *what):
    return set(ask("savings", trace, *(f"--without={item}" for item in what))["modules"])


def sites(statements):
    return [f"{item['file'].split('/')[-1]}:{item['line']}" for item in statements]


@pytest.mark.matrix
def test_a_functions_import_needs_its_holder_and_its_caller(each_python, tmp_path):
    files = {
        "main.py": "import core\nimport cli\n",
        "cli.py": "from core import main\nmain()\n",
        "core.py": "def main():\n    import heavy\n",
        "heavy.py": "",
    }
    trace = record(each_python, tmp_path, files)
    assert without(trace, "core") == {"core", "heavy"}
    assert without(trace, "cli") == {"cli", "heavy"}
    modules = by_name(ask("report", trace)["modules"])
    assert [modules[name]["retained_modules"] for name in ("core", "cli")] == [2, 2]


def test_a_library_that_is_called_is_still_retained(python, tmp_path):
    files = {
        "main.py": "import data\ndata.lib.table()\n",
        "data.py": "import lib\n",
        "lib/__init__.py": "from . import core\ndef table():\n    from lib.core import Table\n",
        "lib/core.py": "Table = 1\n",
    }
    trace = record(python, tmp_path, files)
    modules = by_name(ask("report", trace)["modules"])
    assert modules["data"]["retained_modules"] == 3
    assert modules["lib.core"]["retained_by"] == "lib"
    assert sites(ask("why", "lib", trace)["cut"]) == ["data.py:1"]


@pytest.mark.matrix
@pytest.mark.parametrize("file", ["lib/__init__.py", "lib.py"])
def test_a_getattr_that_keeps_nothing_goes_with_its_statement(each_python, tmp_path, file):
    files = {
        "main.py": "import mid\n",
        "mid.py": "from lib import Thing\n",
        "heavy.py": "Thing = 1\n",
        file: """
            def __getattr__(name):
                if name != "Thing":
                    raise AttributeError(name)
                from heavy import Thing
                return Thing
        """,
    }
    files["main.py"] += "import lib\n"
    assert without(record(each_python, tmp_path, files), "mid.py:1") == {"heavy"}


def test_lines_of_one_file_that_share_a_package_are_a_group(tmp_path):
    script = Script()
    parts = [f"kit.part{number}" for number in range(7)]
    with script.loading("mine", 1, 1):
        with script.statement(parts[0], 1, "loaded"), script.module("kit", 1):
            for line, part in enumerate(parts, 1):
                script.load(part, line, 100)
        for line, part in enumerate(parts[1:], 2):
            script.hit(part, line)
    ranking = ask("savings", script.save(tmp_path / "t.json"))["savings"]
    group = [f"mine.py:{line}" for line in range(1, 8)]
    assert [item["saved_us"] for item in ranking if sites(item["statements"]) == group] == [701000]


def test_why_cuts_past_the_imports_that_start_the_program(python, tmp_path):
    files = {
        "main.py": "import sys\nimport start\n",
        "start.py": "import a\n",
        "a.py": "import b\nimport c\n",
        "b.py": "import heavy\n",
        "c.py": "import heavy\n",
        "heavy.py": "import time\ntime.sleep(0.2)\n",
    }
    trace = record(python, tmp_path, files)
    assert sites(ask("why", "heavy", trace)["cut"]) == ["b.py:1", "c.py:1"]
    assert sites(ask("why", "a", trace)["cut"]) == ["start.py:1"]
