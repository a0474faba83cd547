"""What the source alone shows to make an edit unsafe, and what it shows to be harmless."""

import pytest

from importtrace._source import uses
from support.fixing import user_of
from support.installs import write_files
from support.sources import Sample

FLOORS = [
    ("pyproject.toml", '[project]\n"requires-python" = """\n>=3.15"""', True),
    ("pyproject.toml", '[tool.env]\npython = "3.15"\n[project]\nrequires-python = ">=3.10"', False),
    ("pyproject.toml", "[project]\ndescription = \"requires-python = '>=3.15'\"", False),
    ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.15"', True),
    ("pyproject.toml", '[tool.poetry.dependencies]\npython = "~3.12 || ^3.15"', False),
    ("pyproject.toml", '[project\nrequires-python = ">=3.15"', False),
    ("setup.cfg", "[options]\npython_requires = >=3.15", True),
    ("setup.py", "setup(python_requires='>=3.15')", True),
]


@pytest.mark.parametrize(("name", "text", "is_lazy"), FLOORS)
def test_only_the_projects_own_floor_allows_the_keyword(tmp_path, name, text, is_lazy):
    reply = Sample(tmp_path, {"app.py": user_of("slow"), name: text}).edit()
    assert ("lazy import" in reply["files"][0]["source"]) == is_lazy


def refusal(folder, files, word="slow", request=None, **target):
    """Why app.py's import is left, or ""."""
    sample = Sample(folder, {"app.py": user_of(word), **files})
    if "through" in target:
        target["through"] = [{"file": str(sample.root / "main.py"), "line": target["through"]}]
    targets = [{**sample.targets("app.py", word)[0], **target}]
    return sample.edit(targets=targets, **request or {})["targets"][0].get("reason", "")


# The importer of app.py, and the words of the refusal.
IMPORTERS = {
    "try:\n    import app\nexcept ImportError:\n    app = None": "`try`",
    "try:\n    import app\nexcept (OSError, ModuleNotFoundError):\n    sys.exit('pip')": "`try`",
    "def f(n):\n    try:\n        return load(app)\n    except Exception:\n        pass": "`try`",
    "if __name__ == '__main__':\n    try:\n        import app\n    except:\n        pass": "`try`",
    "with suppress(ImportError):\n    import app\n    x = 1": "`with`",
    "with catch_warnings():\n    import app": "`with`",
    "sys.path.insert(0, 'lib')\nimport app\nsys.path.pop(0)": "line 3 then changes sys.path",
    "try:\n    import app\nfinally:\n    sys.path[:] = old": "changes sys.path",
    "os.environ['A'] = '1'\nimport app\ndel os.environ['A']": "changes os.environ",
    "sys.modules['x'] = None\nimport app\nsys.modules.pop('x')": "changes sys.modules",
    "os.chdir('lib')\nimport app\nos.chdir('..')": "changes the working directory",
    "try:\n    import app\nexcept KeyboardInterrupt:\n    pass": "",
    "try:\n    import app\nexcept Exception:\n    sys.exit(1)": "",
    "try:\n    import app\nexcept ImportError:\n    raise": "",
    "try:\n import app\nexcept ImportError:\n if a:\n  raise A\n else:\n  raise": "",
    "try:\n import app\nexcept ImportError:\n if a:\n  raise A\n else:\n  pass": "`try`",
    "try:\n    import other\nexcept ImportError:\n    import app": "",
    "import app\nsys.path.append('lib')\nos.environ['A'] = '1'": "",
}


@pytest.mark.parametrize(("main", "words"), IMPORTERS.items())
def test_what_an_importer_does_around_the_import(tmp_path, main, words):
    line = main[: main.index("app")].count("\n") + 1
    reason = refusal(tmp_path, {"main.py": main + "\n"}, through=line)
    assert words in reason if words else not reason
    root = tmp_path / "project"
    wanted = {"file": str(root / "app.py"), "line": 1}
    wanted["through"] = [{"file": str(root / "main.py"), "line": line}]
    (advice,) = uses.answer({"root": str(root), "statements": [wanted]})["statements"]
    assert (
        advice.get("caught", advice["reason"]) == reason if words else advice["use"] == "function"
    )


LOADER = (
    "def load(name):\n    try:\n        import_module(name)\n    except Exception:\n        pass\n"
)
# Where the project names what it needs, and whether it then always has `slow`.
NEEDS = [
    ("pyproject.toml", '[project]\ndependencies = ["Slow[fast] >= 2"]', True),
    ("pyproject.toml", '[tool.poetry.dependencies]\nslow = "^2"', True),
    ("setup.cfg", "[options]\ninstall_requires =\n  other\n  slow", True),
    ("setup.py", "setup(install_requires=['slow>2'])", True),
    ("requirements.txt", "# Pinned\nslow==2\n", True),
    ("pyproject.toml", '[project.optional-dependencies]\nall = ["slow"]', False),
    ("pyproject.toml", "[project]\ndependencies = [\"slow; os_name == 'nt'\"]", False),
    ("pyproject.toml", "[tool.poetry.dependencies]\nslow = {optional = true}", False),
    ("requirements.txt", "slow<2; python_version<'3.11'\nslow; python_version>='3.11'", True),
    ("requirements.txt", "slow; python_version<'3.11'", False),
    ("requirements.txt", "slower\n", False),
]


@pytest.mark.parametrize(("name", "text", "is_needed"), NEEDS)
def test_a_plugin_loaders_try_is_not_there_for_a_requirement(tmp_path, name, text, is_needed):
    reason = refusal(tmp_path, {"main.py": LOADER, name: text}, through=3)
    assert not reason if is_needed else "main.py:3 loads this module inside a `try`" in reason


@pytest.mark.parametrize("line", ["import app", "import_module('app')"])
def test_a_try_that_names_the_module_is_there_for_it_anyway(tmp_path, line):
    files = {"main.py": LOADER.replace("import_module(name)", line), "requirements.txt": "slow"}
    assert "`try`" in refusal(tmp_path, files, through=3)


@pytest.mark.parametrize(
    ("inner", "goes"),
    [
        ("import slow, json", True),
        ("try:\n    import other\nexcept ImportError:\n    pass", True),
        ("import other", False),
        ("import fcntl", False),
        ("if os.name == 'posix':\n    import fcntl", True),
        ("if OLD:\n    raise ImportError", False),
    ],
)
def test_a_plugins_own_modules_are_followed_to_what_they_need(tmp_path, inner, goes):
    files = {"main.py": LOADER, "requirements.txt": "slow", "shop/__init__.py": ""}
    files |= {"shop/app.py": user_of("shop.inner"), "shop/inner.py": inner + "\n"}
    sample = Sample(tmp_path, files)
    through = [{"file": str(sample.root / "main.py"), "line": 3}]
    target = {**sample.targets("shop/app.py", "inner")[0], "through": through}
    assert sample.edit("shop/app.py", targets=[target])["targets"][0]["edited"] == goes


@pytest.mark.parametrize(
    ("error", "stays"), [("ImportError", True), ("KeyError", False), ("Exception", False)]
)
def test_a_try_around_the_call_of_the_importer(tmp_path, error, stays):
    start = f"import main\ntry:\n    main.start()\nexcept {error}:\n    pass\n"
    main = "def load():\n    import app\ndef start():\n    load()\n"
    reason = refusal(tmp_path, {"main.py": main, "start.py": start}, through=2)
    assert "start.py:3 loads this module inside a `try`" in reason if stays else not reason


@pytest.mark.parametrize(("optional", "needed"), [("app", "tools"), ("tools", "app")])
def test_a_loader_with_two_callers(tmp_path, optional, needed):
    files = {"main.py": "def load(name):\n    import_module(name)\n"}
    files["extras.py"] = f"import main\nwith suppress(ImportError):\n    main.load({optional!r})\n"
    files["core.py"] = f"import main\nmain.load({needed!r})\n"
    assert ("extras.py:3" in refusal(tmp_path, files, through=2)) == (optional == "app")


CATCHER = "import app\ntry:\n    app.total()\nexcept ImportError:\n    pass\n"
# Other files, and whether one of them would hide that `slow` is missing.
CALLERS = [
    ({"use.py": CATCHER}, True),
    ({"use.py": "from app import total\nwith suppress(ImportError):\n    total()\n"}, True),
    (
        {
            "use.py": CATCHER.replace("app", "mid"),
            "mid.py": "import app\ndef total():\n app.total()",
        },
        True,
    ),
    ({"use.py": CATCHER, "requirements.txt": "slow"}, False),
    ({"use.py": CATCHER.replace("pass", "raise")}, False),
    ({"use.py": CATCHER.replace("ImportError", "KeyError")}, False),
    ({"use.py": CATCHER.replace("app", "basket")}, False),
    ({"test_app.py": CATCHER}, False),
]


@pytest.mark.parametrize(("files", "stays"), CALLERS)
def test_an_import_does_not_move_under_a_callers_try(tmp_path, files, stays):
    reason = refusal(tmp_path, files)
    assert "use.py:3 would import it inside" in reason if stays else not reason


BUILT = {
    "tuple(slow.Error(f'{n}!') for n in ('a', 'b'))": True,
    "{n: slow.Base() for n in [1, 2]}": True,
    "partial(slow.work, 2)": True,
    "(slow.Error(n) for n in 'ab')": False,
    "[slow.Error(n) for n in NAMES]": False,
    "[slow.work(n) for n in 'ab']": False,
    "partial(slow.work, NAMES)": False,
}


@pytest.mark.parametrize(("value", "waits"), BUILT.items())
def test_an_object_waits_only_if_it_would_be_built_alike(tmp_path, value, waits):
    head = "from functools import partial\nimport slow\nNAMES = []\n"
    source = f"{head}thing = {value}\ndef run():\n    return type(thing).__name__\n"
    sample = Sample(tmp_path, source)
    before, reply = sample.output("import app; print(app.run())"), sample.edit()
    sample.write(reply)
    program = "import app, sys; print('slow' not in sys.modules); print(app.run())"
    assert sample.output(program) == f"{waits}\n{before}"


@pytest.mark.parametrize(("result", "stays"), [("inner", False), ("check(inner)", True)])
def test_a_decorator_that_only_wraps_reads_no_annotation(tmp_path, result, stays):
    source = f"""
        from functools import wraps
        from pydantic import validate_call as check
        import slow

        def logged(function):
            @wraps(function)
            def inner(*given):
                print(function.__name__, given)
                return function(*given)
            return {result}

        @logged
        def run(thing: slow.Base):
            pass
    """
    assert ("@logged may read" in refusal(tmp_path, {"app.py": source})) == stays


RECORD = """
    from __future__ import annotations
    from dataclasses import dataclass
    from typing import NamedTuple
    import other
    import slow

    {head}
        part: slow.Base
"""
RESOLVER = "def dump(thing):\n    return is_dataclass(thing) and get_type_hints(type(thing))\n"


@pytest.mark.parametrize(
    ("head", "use", "reader"),
    [
        ("@dataclass\n    class A:", "import lib.slow", ""),
        ("class A(NamedTuple):", "", ""),
        ("@dataclass\n    class A(other.Base):", "", "@dataclass"),
        ("@dataclass\n    class A:", "import pydantic", "pydantic"),
        ("@dataclass\n    class A:", "import dumper", "dumper"),
        ("@dataclass\n    class A:", RESOLVER, "use.py"),
    ],
)
def test_a_records_annotation_that_is_text(tmp_path, monkeypatch, head, use, reader):
    write_files(tmp_path / "site", {"dumper.py": RESOLVER})
    monkeypatch.syspath_prepend(tmp_path / "site")
    reason = refusal(tmp_path, {"app.py": RECORD.format(head=head), "use.py": use})
    assert reason.startswith(f"{reader} may read") if reader else not reason


def test_a_dataclass_needs_its_markers_wherever_they_come_from(tmp_path):
    app = RECORD.format(head="@dataclass\n    class A:").replace("slow.Base", "slow.ClassVar[int]")
    assert "@dataclass may read" in refusal(tmp_path, {"app.py": app})


@pytest.mark.parametrize(
    ("ending", "stays"),
    [
        ("atexit.register(total)", True),
        ("@atexit.register\ndef flush():\n    total()", True),
        ("@atexit.register\ndef flush():\n    pass", False),
    ],
)
def test_no_import_moves_into_a_function_that_runs_at_exit(tmp_path, ending, stays):
    app = f"import atexit\n{user_of('slow')}{ending}\n"
    reason = refusal(tmp_path, {"app.py": app})
    assert "at exit" in reason if stays else not reason


def test_an_import_stays_before_its_own_file_restores_the_path(tmp_path):
    source = "import sys\nsys.path.insert(0, 'lib')\n" + user_of("slow") + "sys.path.pop(0)\n"
    assert "then changes sys.path" in refusal(tmp_path, {"app.py": source})


# The body of one of the project's modules, and what it is said to act on.
BODIES = {
    "import os\nos.umask(0o77)": "os.umask",
    "from decimal import getcontext\ngetcontext().prec = 3": "decimal.getcontext.prec",
    "import decimal\nmine = decimal.getcontext()\nmine.prec = 3": "decimal.getcontext.prec",
    "from pathlib import Path\nD = Path('.') / 'a'\nif not D.exists():\n    D.mkdir()": "mkdir",
    "import random\ndef start():\n    random.seed(1)\nstart()": "random.seed",
    "import gc\nclass A:\n    def go(self):\n        gc.disable()\nA().go()": "gc.disable",
    "with open('a', 'w') as file:\n    file.write('')": "open.write",
    "try:\n    import readline\nexcept ImportError:\n    pass": "readline",
    "import json\nsetattr(json, 'dumps', repr)": "json",
    "import io\nio.TextIOBase.register(dict)": "io.TextIOBase.register",
    "import io\nclass Own: pass\nio.TextIOBase.register(Own)": "",
    "import os\nenv = os.environ.copy()\nenv.pop('A')": "",
    "import time\ntime.sleep(0)\nTABLE = {}\nTABLE['a'] = 1\nTABLE.update(b=2)": "",
    "import logging\nlog = logging.getLogger(__name__)\nlog.setLevel(1)": "",
    "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('a')": "",
    "def fill(table):\n    table['a'] = 1\nTABLE = {}\nfill(TABLE)": "",
    "import os\nif __name__ == '__main__':\n    os.umask(0)": "",
}


@pytest.mark.parametrize(("body", "target"), BODIES.items())
def test_a_statement_run_only_for_its_effect(tmp_path, body, target):
    files = {"mine.py": "import deep\n", "deep.py": body + "\n"}
    reason = refusal(tmp_path, files, "mine", unloads=["mine", "deep"])
    assert f"{target} as it loads" in reason if target else not reason
    assert not refusal(tmp_path, files, "mine", {"accepted": ["deep"]}, unloads=["mine", "deep"])


def test_line_editing_stays_where_it_may_be_used(tmp_path):
    assert "line editing" in refusal(tmp_path, {}, "readline")
    assert not refusal(tmp_path, {}, unloads=["slow", "readline"])
    asking = {"ask.py": "answer = input()\n"}
    assert "line editing" in refusal(tmp_path, asking, unloads=["slow", "readline"])


def test_the_lazy_list_does_not_reach_into_a_with(tmp_path):
    source = user_of("slow") + "with suppress(ImportError):\n    from slow import fast\nfast\n"
    assert "out of its `with`" in refusal(tmp_path, {"app.py": source}, request={"style": "lazy"})


def test_a_librarys_name_that_the_program_replaces_is_taken_on_time(tmp_path):
    files = {"app.py": "from slow import work\ndef twice():\n    return 2 * work()\n"}
    files["latest.py"] = "import app, slow\nslow.work = app.twice\n"
    assert "latest.py:2 changes slow.work" in refusal(tmp_path, files)


def test_a_name_stays_reachable_for_a_loader_of_computed_names(tmp_path):
    loader = "import importlib\ndef run(name):\n    return importlib.import_module(name).work()\n"
    app = "from slow import work\ndef twice():\n    return 2 * work()\n"
    sample = Sample(tmp_path, {"app.py": app, "loader.py": loader})
    reply = sample.edit()
    assert reply["files"]
    sample.write(reply)
    assert sample.output("import loader; print(loader.run('app'))") == "1\n"


@pytest.mark.parametrize(("use", "is_left"), [("wire(app.run)", True), ("app.run(1)", False)])
def test_a_function_that_is_passed_around_may_have_its_hints_read(tmp_path, use, is_left):
    files = {"app.py": "import slow\ndef run(x: slow.Base): pass\n", "main.py": use}
    files["wiring.py"] = "import typing\ndef wire(f):\n    return typing.get_type_hints(f)\n"
    assert ("wiring.py:3 may read" in refusal(tmp_path, files)) == is_left
