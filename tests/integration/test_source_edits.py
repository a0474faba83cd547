"""Each kind of edit and each trap, with the program run before and after."""

import subprocess
import sys

import pytest

from support.sources import Sample

# Prints whether start-up loaded the library, then what the program does afterwards.
PROGRAM = """
import sys, app
print(any(name.endswith("slow") for name in sys.modules))
try:
    import later
except ModuleNotFoundError as error:
    assert error.name == "later"
    print(app.run())
"""
WORK = "def run():\n    return slow.work()\n"
USER = "import slow\n\n\n" + WORK
FROM_USER = "from slow import work\n\n\ndef run():\n    return work()\n"
OPTIONAL = "try:\n    import slow\nexcept ImportError:\n    slow = None\n\n\n"
FLAGGED = "try:\n    import slow\n\n    HAS_SLOW = True\n"
FLAGGED += "except ImportError:\n    HAS_SLOW = False\n\n\n"
ASKS = "def run():\n    return slow.work() if HAS_SLOW else 0\n"
OBJECT = "import slow\n\nthing = slow.Base()\n\n\ndef run():\n    return thing is again()\n\n\n"
OBJECT += "def again():\n    return thing\n"


def function(body, head="import slow"):
    return f"{head}\n\n\ndef run(x=0):\n" + "".join(f"    {line}\n" for line in body.split("\n"))


def patched(later):
    return {
        "app.py": FROM_USER,
        "later.py": f"from unittest import mock\n\nimport app\n\n{later}\n",
    }


def package(init, later, **more):
    files = {"app/__init__.py": init, "app/slow.py": "def work():\n    return 1\n"}
    return {**files, "later.py": later + "\n", **{f"app/{n}.py": text for n, text in more.items()}}


# These are as ruff would format them, so that it can judge the result.
EDITED = {
    "function": ("local", USER),
    "alias": ("local", function("return s.work()", "import slow as s")),
    "submodule": ("local", function("return lib.slow.work()", "import lib.slow")),
    "shared parent": (
        "local",
        function(
            "if x:\n    return lib.slow.work()\nreturn lib.quick.work() + lib.slow.work()"
        ).replace("import slow", "import lib.quick\nimport lib.slow")
        + "\n\nQUICK = lib.quick.work()\n",
    ),
    "except clause": (
        "local",
        function("try:\n    1 / x\nexcept (slow.Error, Exception):\n    return 2"),
    ),
    "try and handler": (
        "local",
        function("try:\n    slow.work(1 / x)\nexcept Exception:\n    return slow.work()"),
    ),
    "branches": (
        "local",
        function(
            "if x:\n    slow.work()\nelif x is None:\n    pass\nelse:\n    return slow.work()"
        ),
    ),
    "elif test": ("local", function("if x:\n    pass\nelif slow.work():\n    return 2")),
    "after a branch": ("local", function("if x:\n    return slow.work()\nreturn slow.work(2)")),
    "loop": ("local", function("for _ in range(x):\n    slow.work()\nreturn slow.work(2)")),
    "match": ("local", function("match x:\n    case slow.Base():\n        pass\nreturn 1")),
    "lambda and comprehension": (
        "local",
        function("return [(lambda: slow.work())() for _ in [1]]"),
    ),
    "nested class": ("local", function("class A(slow.Base):\n    y = slow.work()\n\nreturn A.y")),
    "nested function": ("local", function("def f():\n    return slow.work()\n\nreturn f()")),
    "nested default": (
        "local",
        function("@slow.work\ndef f(slow=slow):\n    return slow.work()\n\nreturn f()"),
    ),
    "local of the same name": ("local", USER + "\n\ndef other(slow):\n    return slow\n"),
    "local annotation": (
        "local",
        function("y: slow.Base\nif x:\n    return 0\ny = slow.work()\nreturn y"),
    ),
    "docstring": ("local", function('"""Text."""\nreturn slow.work(run.__doc__)')),
    "main block": ("local", USER + '\n\nif __name__ == "__main__":\n    slow.work()\n'),
    "beside local imports": (
        "local",
        function("import os\n\nimport other\n\nreturn slow.work(os.sep + other.__name__)"),
    ),
    "function and annotation": ("local", USER.replace("run()", "run() -> slow.Base")),
    "annotation": (
        "type_checking",
        "from slow import Base\n\n\ndef run(x: Base | None = None):\n    return x\n",
    ),
    "quotes in an annotation": (
        "type_checking",
        'import slow\n\n\ndef run(x: dict["str", slow.Base] = {}):\n    return x\n',
    ),
    "many annotations": (
        "type_checking",
        '"""Text."""\n\nfrom slow import Base\n\n\n'
        "def run(a: Base = 1, b: Base = 1, c: Base = 1, d: Base = 1) -> Base:\n    return a\n",
    ),
    "cast": (
        "type_checking",
        function('return cast("Base", x)', "from typing import cast\n\nfrom slow import Base"),
    ),
    "guard exists": (
        "type_checking",
        "import typing as t\n\nfrom slow import Base\n\nif t.TYPE_CHECKING:\n"
        "    from slow import Error\n\n\n"
        'def run(x: Base = 1) -> "Error":\n    return x\n',
    ),
    "guard without imports": (
        "type_checking",
        function("return x", "from typing import TYPE_CHECKING\n\nimport slow")
        + "\n\nif TYPE_CHECKING:\n    Bases = list[slow.Base]\n",
    ),
    "optional": ("optional", OPTIONAL + "def run():\n    return slow and slow.work()\n"),
    "optional with a flag": ("optional", FLAGGED + ASKS),
    "optional in two functions": (
        "optional",
        "import os\n\n" + FLAGGED + ASKS + "\n\ndef has():\n    return HAS_SLOW, os\n",
    ),
    "optional with a default": (
        "optional",
        "HAS_SLOW = False\n" + FLAGGED.replace("HAS_SLOW = False", "pass") + ASKS,
    ),
    "optional with a stand-in": (
        "optional",
        OPTIONAL.replace("slow = None", "import other as slow") + WORK,
    ),
    "optional in an annotation": (
        "optional",
        OPTIONAL + 'def run() -> "slow.Base":\n    return slow and slow.work()\n',
    ),
    "optional read from outside": (
        "optional",
        {"app.py": FLAGGED + ASKS, "later.py": "from app import HAS_SLOW\n\nprint(HAS_SLOW)\n"},
    ),
    "object": ("object", OBJECT),
    "typed object": ("object", OBJECT.replace("run()", "run() -> bool")),
    "table of classes": ("object", OBJECT.replace("slow.Base()", '{\n    "a": slow.Base,\n}')),
    "object read from outside": (
        "object",
        {"app.py": OBJECT, "later.py": "import app\n\nprint(app.thing is app.again())\n"},
    ),
    "code that does not name it": (
        "local",
        USER + '\n\ndef profile(p):\n    p.runctx("run()", globals(), locals())\n',
    ),
    "search for other things": (
        "local",
        {"app.py": USER, "later.py": 'import app\n\nprint(getattr(app, "RUN".lower())())\n'},
    ),
    **{
        f"forwarded {name}": (
            kind,
            {
                "app.py": FROM_USER,
                "old.py": "import app\n\n\ndef __getattr__(name):\n    return getattr(app, name)\n",
                "later.py": f"import old\n\nprint(old.{name}())\n",
            },
        )
        for name, kind in [("run", "local"), ("work", "getattr")]
    },
    "own __getattr__ uses the submodule": (
        "getattr",
        package(
            "from . import slow\n\n\ndef __getattr__(name):\n    return getattr(slow, name)\n",
            "import app\n\nprint(app.work())",
        ),
    ),
    "mock.patch": (
        "helper",
        patched('with mock.patch("app.work", int):\n    print(app.run())\nprint(app.run())'),
    ),
    "patch.object": (
        "helper",
        patched('with mock.patch.object(app, "work", int):\n    print(app.run())'),
    ),
    "patch.multiple": (
        "helper",
        patched('with mock.patch.multiple("app", work=int):\n    print(app.run())'),
    ),
    "patch by f-string": (
        "helper",
        patched('with mock.patch(f"{app.__name__}.work", int):\n    print(app.run())'),
    ),
    "assigned from outside": (
        "helper",
        patched("app.work = mock.Mock(return_value=7)\nprint(app.run())"),
    ),
    "attribute patched": (
        "getattr",
        {
            "app.py": USER,
            "later.py": "from unittest import mock\n\nimport app\n\n"
            'with mock.patch("app.slow.work", int):\n    print(app.run())\n',
        },
    ),
    "imported from outside": (
        "getattr",
        {"app.py": FROM_USER, "later.py": "from app import work\n\nprint(work())\n"},
    ),
    "read through a star": (
        "getattr",
        {"app.py": FROM_USER, "later.py": "from app import *  # noqa\n\nprint(work())  # noqa\n"},
    ),
    "computed name": ("getattr", patched('print(getattr(app, "WORK".lower())(), mock.ANY)')),
    "computed __all__": (
        "getattr",
        {
            "app.py": FROM_USER + '\n\nNAMES = ["work"]\n__all__ = [*NAMES]\n',
            "later.py": 'exec("from app import *; print(work())")\n',
        },
    ),
    "plain base and decorator": (
        "type_checking",
        {
            "app.py": "import slow\n\nfrom base import A, same\n\n\nclass B(A):\n"
            "    x: slow.Base\n\n\n@same\ndef run(x: slow.Base = 1):\n    return x\n",
            "base.py": "import abc\n\n\nclass A(abc.ABC):\n    pass\n\n\n"
            "def same(f):\n    return f\n",
        },
    ),
    "re-export": (
        "getattr",
        package(
            'from .slow import work\n\n__all__ = ["work"]\n',
            "import app\n\n"
            'print("work" in dir(app), app.slow.work(), app.work(), hasattr(app, "x"))',
        ),
    ),
    "submodule hides a builtin": (
        "getattr",
        package(
            'from .slow import work\n\n__all__ = ["work"]\n',
            "import app.globals\n\nprint(app.work())",
            globals="",
        ),
    ),
    "re-exported submodule": (
        "getattr",
        package(
            'from . import slow\n\n__all__ = ["slow"]\n', "import app\n\nprint(app.slow.work())"
        ),
    ),
    "star without __all__": (
        "getattr",
        package(
            "from .slow import work as work\n", "from app import *  # noqa\n\nprint(work())  # noqa"
        ),
    ),
    "library's submodule": (
        "getattr",
        package(
            'from lib import slow as s\n\n__all__ = ["s"]\n', "from app import s\n\nprint(s.work())"
        ),
    ),
    "__getattr__ exists": (
        "getattr",
        package(
            'from .slow import work\n\n__all__ = ["work"]\n\n\ndef __getattr__(key):\n'
            '    if key == "old":\n        return 5\n    raise AttributeError(key)\n',
            "import app\n\nprint(app.work(), app.old)",
        ),
    ),
}
UNFORMATTED = {
    "one-line body": ("local", "import slow\ndef run(): x = 1; return slow.work(x)  # sum"),
    "inline branch": ("local", function("if x: return 1\nif not x: return slow.work()")),
    "tabs": (
        "local",
        "import slow\nclass A:\n\tdef f(self):\n\t\treturn slow.work()\nrun = A().f\n",
    ),
    "backslash": (
        "local",
        "from slow import Base, \\\n  work\ndef run():\n  return work(Base.__name__)\n",
    ),
    "wide characters": (
        "type_checking",
        "from slow import Base\ndef run(é='é', x: Base = 1): return é\n",
    ),
}

DATACLASS = (
    "from dataclasses import dataclass\nimport slow\n@dataclass\nclass A:\n    x: slow.Base\n"
)
LEFT = {
    "for its effect": ("nothing uses slow", "import slow  # noqa: F401\n"),
    "effect in a package": ("nothing uses slow", package("from . import slow\n", "")),
    "said to be for its effect": (
        "a comment says",
        USER.replace("slow\n", "slow  # registers CSV\n", 1),
    ),
    "fills a registry": (
        "slow.py:2 acts on registry.HANDLERS.append",
        {
            "app.py": USER,
            "slow.py": "import registry\nregistry.HANDLERS.append(1)\n",
            "registry.py": "",
        },
    ),
    "try": ("inside `try`", "try:\n    import slow\nexcept KeyError:\n    slow = None\n" + WORK),
    "try that warns": ("line 4 does more", OPTIONAL.replace("slow = None", "print(1)") + WORK),
    "flag read at once": ("line 11, as the module loads", FLAGGED + "X = 1\n\nY = HAS_SLOW\n"),
    "flag rebound": ("line 9 also binds", FLAGGED + "HAS_SLOW = 0\n" + WORK),
    "flag patched": (
        "patched by later.py",
        {"app.py": FLAGGED + WORK, "later.py": "import app\napp.HAS_SLOW = False\n"},
    ),
    "object that nothing uses": ("nothing uses thing", "import slow\nthing = slow.Base()\n"),
    "object used at once": ("module-level call", OBJECT + "thing.x = 1\n"),
    "object rebound": ("declares thing global", OBJECT + "def f():\n    global thing\n"),
    "object as a type": ("module-level call", OBJECT + "def f():\n    x: thing = 1\n"),
    "result of a function": ("module-level call", OBJECT.replace("Base", "work")),
    "object of the moment": (
        "module-level call",
        "import sys\n" + OBJECT.replace("Base()", "Error(sys.stdout)"),
    ),
    "object of a list": ("module-level call", "A = []\n" + OBJECT.replace("Base()", "Error(A)")),
    "star": ("import *", "from slow import *\n"),
    "later star": (
        "may bind work",
        "from slow import work\nfrom other import *\ndef run(): work()\n",
    ),
    "global": ("declares slow global", USER + "def reset():\n    global slow\n    slow = None\n"),
    "del": ("binds or deletes", USER + "del slow\n"),
    "rebound": ("binds or deletes", USER + "for slow in ():\n    pass\n"),
    "base class": ("as a base class", USER + "class A(slow.Base): pass\n"),
    "lambda": ("in a lambda", "import slow\nrun = lambda: slow.work()\n"),
    "class binds it": ("also binds it", function("class A:\n    slow = slow")),
    "globals": ("globals()", USER + 'def get():\n    return globals()["slow"]\n'),
    "eval": ("eval()", USER + "def get(text):\n    return eval(text)\n"),
    "code that names it": ("globals()", USER + 'def f():\n    exec("slow.x", globals())\n'),
    "locals": ("locals()", function("return slow.work(**locals())")),
    "__del__": ("at exit", "import slow\nclass A:\n    def __del__(self):\n        slow.work()\n"),
    "doctest": ("doctest", function('""">>> slow.work()"""\nslow.work()')),
    "type comment": ("type comment", function("x = slow.work()  # type: slow.Base")),
    "shared line": ("shares its line", "import os; import slow\n" + WORK),
    "dataclass": ("@dataclass may read", DATACLASS),
    "model": (
        "other.Base may read",
        "import other\nimport slow\nclass A(other.Base):\n    x: 'slow.Base'\n",
    ),
    "model through a base": (
        "A may read",
        {
            "app.py": "import slow\nfrom base import A\nclass B(A):\n    x: slow.Base\n",
            "base.py": "from pydantic import BaseModel\nclass A(BaseModel): pass\n",
        },
    ),
    "get_type_hints": (
        "get_type_hints",
        "from typing import get_type_hints\nimport slow\ndef f(x: slow.Base): ...\n",
    ),
    "get_type_hints elsewhere": (
        "later.py:2 may read",
        {
            "app.py": "import slow\ndef f(x: slow.Base): ...\n",
            "later.py": "import typing, app\ntyping.get_type_hints(app.f)\n",
        },
    ),
    "others count on the submodule": (
        "later.py:2 reads lib.slow without importing it",
        {
            "app.py": function("lib.slow.work()", "import lib.slow"),
            "later.py": "import lib\nlib.slow.work()\n",
        },
    ),
    "it counts on the submodule": (
        "line 5 reads lib.slow",
        "import lib\nfrom lib.slow import work\ndef run():\n    work()\nX = lib.slow.Base\n",
    ),
    "submodule of the same name": (
        "would replace",
        package("from .slow import work as slow\n", ""),
    ),
    "submodule replaces a function": (
        "would replace",
        package("from .slow import work\ndef slow(): pass\n", ""),
    ),
    "package uses the submodule": (
        "needs the submodule",
        package("from .slow import work\nX = slow\n", ""),
    ),
    "value changes": (
        "changes app.slow.LEVEL",
        package(
            "from .slow import LEVEL\n",
            "",
            slow="LEVEL = 1\ndef f():\n    global LEVEL\n    LEVEL = 2\n",
        ),
    ),
}


def first_file(files):
    return "app.py" if isinstance(files, str) else next(iter(files))


@pytest.mark.parametrize("name", EDITED | UNFORMATTED)
def test_edit_keeps_the_behaviour_and_defers(tmp_path, name):
    kind, files = (EDITED | UNFORMATTED)[name]
    sample = Sample(tmp_path, files)
    before = sample.output(PROGRAM)
    reply = sample.edit(first_file(files))
    assert {item["kind"] for item in reply["targets"][0]["names"]} == {kind}, reply["targets"]
    sample.write(reply)
    assert before.startswith("True\n")
    assert sample.output(PROGRAM) == before.replace("True", "False", 1), reply["diff"]
    assert sample.edit(first_file(files))["diff"] == ""


@pytest.mark.parametrize("name", LEFT)
def test_trap_is_left_with_its_reason(tmp_path, name):
    reason, files = LEFT[name]
    reply = Sample(tmp_path, files).edit(first_file(files))
    assert reply["diff"] == ""
    assert reason in reply["targets"][0]["reason"]


def tool(*arguments, cwd):
    command = [sys.executable, "-m", *arguments]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_ruff_passes_after_as_before(tmp_path):
    samples = {
        Sample(tmp_path / str(number), files): first_file(files)
        for number, (_, files) in enumerate(EDITED.values())
    }
    for sample in samples:
        # What the samples break on purpose.
        ignored = ["B006", "B018", "BLE001", "PLC3002", "PLE0604", "RUF013", "S102", "UP"]
        settings = f'lint.extend-select = ["E4", "I"]\nlint.ignore = {ignored}\n'
        settings += 'exclude = ["later.py"]\n'
        (sample.root / "ruff.toml").write_text(settings)
    roots = [sample.root for sample in samples]
    for edited in False, True:
        for sample, name in samples.items() if edited else ():
            sample.write(sample.edit(name))
        tool("ruff", "check", "--no-cache", *roots, cwd=tmp_path)
        tool("ruff", "format", "--no-cache", "--diff", *roots, cwd=tmp_path)


def test_mypy_passes_and_still_knows_the_names(tmp_path):
    init = 'from .slow import Base, work\n\n__all__ = ["work"]\n\n\n'
    init += "def run(x: Base) -> int:\n    return work()\n"
    later = "import app\n\nx: int = app.work()\napp.typo  # type: ignore[attr-defined]"
    slow = "class Base: ...\ndef work() -> int:\n    return 1\n"
    sample = Sample(tmp_path, package(init, later, slow=slow))
    reply = sample.edit("app/__init__.py")
    assert [item["kind"] for item in reply["targets"][0]["names"]] == ["type_checking", "getattr"]
    sample.write(reply)
    tool("mypy", "--strict", "--cache-dir=/dev/null", "--no-site-packages", ".", cwd=sample.root)


@pytest.mark.parametrize("name", [name for name in EDITED if name.startswith("optional")])
def test_optional_import_still_copes_without_the_library(tmp_path, name):
    sample = Sample(tmp_path, EDITED[name][1])
    (sample.site / "slow.py").write_text("raise ImportError\n")
    before = sample.output(PROGRAM)
    sample.write(sample.edit())
    assert sample.output(PROGRAM) == before


def test_mypy_passes_on_accessors_and_patched_names(tmp_path):
    typed = "def work() -> int:\n    return 1\nclass Base:\n    size = 1\n"
    files = {"app/__init__.py": "", "app/slow.py": typed}
    files["app/a.py"] = "from . import slow\nthing = slow.Base()\ndef f() -> int:\n"
    files["app/a.py"] += "    return thing.size\n"
    files["app/b.py"] = "from .slow import work\ndef f() -> int:\n    return work()\n"
    files["app/c.py"] = FLAGGED.replace("import slow", "from . import slow")
    files["app/c.py"] += (
        "def f() -> None:\n    slow.work()\ndef g() -> None:\n    print(HAS_SLOW)\n"
    )
    files["later.py"] = "from unittest.mock import patch\nfrom app.a import thing\n"
    files["later.py"] += "patch('app.b.work')\nx: int = thing.size\n"
    sample = Sample(tmp_path, files)
    reply = sample.edit(
        targets=[t for name in "abc" for t in sample.targets(f"app/{name}.py")], name="app/a.py"
    )
    assert [t["names"][0]["kind"] for t in reply["targets"]] == ["object", "helper", "optional"]
    assert reply["diff"].count("def lazy_imports") == 1
    assert "# Patched by later.py:" in reply["diff"]
    sample.write(reply)
    tool("mypy", "--strict", "--cache-dir=/dev/null", "--no-site-packages", ".", cwd=sample.root)


def test_packaged_top_level_module_holds_its_own_helper(tmp_path):
    files = {**EDITED["mock.patch"][1], "pyproject.toml": '[project]\nname = "app"\n'}
    sample = Sample(tmp_path, files)
    reply = sample.edit()
    assert [file["path"] for file in reply["files"]] == ["app.py"]
    sample.write(reply)
    assert sample.output(PROGRAM) == "False\n0\n1\n"
    tool("ruff", "format", "--no-cache", "--diff", cwd=sample.root)


def test_a_scan_of_the_module_does_not_load_what_only_tests_read(tmp_path):
    sample = Sample(tmp_path, EDITED["mock.patch"][1])
    sample.write(sample.edit())
    scan = (
        "import app, sys; [getattr(app, name) for name in dir(app)]; print('slow' in sys.modules)"
    )
    assert sample.output(scan) == "False\n"


def test_a_package_keeps_the_submodules_that_it_loaded(tmp_path):
    env = "from .slow import work\n\n\ndef run():\n    return work()\n"
    sample = Sample(tmp_path, package("from .env import run\n", "", env=env))
    through = [{"file": str(sample.root / "app/__init__.py"), "line": 1}]
    target = {**sample.targets("app/env.py")[0], "unloads": ["app.slow"], "through": through}
    sample.write(sample.edit("app/env.py", targets=[target]))
    program = "import app, sys; print('app.slow' in sys.modules, app.slow.work())"
    assert sample.output(program) == "False 1\n"


def test_a_star_for_type_checkers_binds_nothing(tmp_path):
    guarded = "\nfrom typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from other import *\n"
    assert Sample(tmp_path, FROM_USER.replace("\n", guarded, 1)).edit()["diff"]


def test_types_do_not_stay_behind_where_ruff_would_mind(tmp_path):
    source = "from __future__ import annotations\n\nfrom slow import Base, work\n\n\n"
    source += "def run(x: Base):\n    return work(x)\n"
    sample = Sample(tmp_path, {"app.py": source, "ruff.toml": 'lint.select = ["TC", "F"]\n'})
    sample.write(sample.edit(targets=[{**sample.targets("app.py")[0], "names": ["work"]}]))
    tool("ruff", "check", "--no-cache", cwd=sample.root)


@pytest.mark.parametrize(("name", "is_edited"), [("json.decoder", True), ("json.tool", False)])
def test_a_submodule_that_its_library_imports_is_not_missed(tmp_path, name, is_edited):
    files = {"app.py": function(f"return {name}", f"import {name}")}
    sample = Sample(tmp_path, {**files, "later.py": f"import json\n{name}\n"})
    assert sample.edit(word="json")["targets"][0]["edited"] == is_edited


def test_a_sibling_without_other_users_moves_too(tmp_path):
    head = "import lib.quick\nimport lib.slow"
    sample = Sample(tmp_path, function("return lib.quick.work() + lib.slow.work()", head))
    sample.write(sample.edit())
    assert (sample.root / "app.py").read_text().startswith("def run(x=0):\n    import lib.quick\n")
    assert sample.output(PROGRAM) == "False\n2\n"


def test_function_that_runs_at_start_up_still_gains(tmp_path):
    source = """
        import argparse
        import slow
        def main():
            parser = argparse.ArgumentParser()
            try:
                if parser.parse_args():
                    pass
                print(slow.work())
            finally:
                print("slow" in __import__("sys").modules)
        main()
    """
    sample = Sample(tmp_path, source)
    sample.write(sample.edit())
    assert sample.run("app.py", "--help").stdout.endswith("\nFalse\n")
    assert sample.run("app.py").stdout == "1\nTrue\n"


def test_any_subset_can_be_edited_and_the_rest_later(tmp_path):
    source = "from other import Base\nfrom slow import Error, work\n\n"
    source += '__all__ = ["Base", "Error", "work"]\n'
    sample = Sample(tmp_path, source)
    target = {**sample.targets("app.py")[0], "names": ["work"]}
    sample.write(sample.edit(targets=[target]))
    assert "\nfrom slow import Error\n" in (sample.root / "app.py").read_text()
    sample.write(sample.edit(word="Error"))
    sample.write(sample.edit(word="other"))
    assert {path.name for path in sample.root.iterdir()} == {"app.py", "_lazy.py"}
    program = "import sys, app; print({'slow', 'other'} & {*sys.modules}); from app import *; "
    program += "Base, Error, work"
    assert sample.output(program) == "set()\n"


def test_reply_names_what_moved(tmp_path):
    source = "import lib.slow\nclass A:\n    def f(self):\n        lib.slow.work()\n"
    reply = Sample(tmp_path, source).edit()
    assert reply["targets"][0]["names"] == [
        {
            "name": "lib",
            "statement": "import lib.slow",
            "kind": "local",
            "places": 2,
            "functions": [{"name": "A.f", "line": 3}],
            "attributes": ["lib.slow.work"],
        }
    ]


def test_submodule_that_goes_with_a_library_is_missed(tmp_path):
    sample = Sample(tmp_path, {"app.py": USER, "later.py": "import lib\nlib.quick.work()\n"})
    target = {**sample.targets("app.py")[0], "unloads": ["slow", "lib.quick"]}
    assert "later.py:2 reads lib.quick" in sample.edit(targets=[target])["targets"][0]["reason"]


@pytest.mark.parametrize("unloads", [[], ["slow", "registry"]])
def test_effect_that_nothing_can_miss(tmp_path, unloads):
    sample = Sample(tmp_path, LEFT["fills a registry"][1])
    target = {**sample.targets("app.py")[0], "unloads": unloads}
    assert sample.edit(targets=[target])["targets"][0]["edited"]


@pytest.mark.parametrize(
    ("source", "is_edited"),
    [
        ("def play(): ...", True),
        ("__all__ = ['play']\ndef work(): ...", True),
        ("def work(): ...", False),
        ("from other import *", False),
        ("globals()['work'] = 1", False),
        ("__all__ = dir()\nwork = 1", False),
    ],
)
def test_a_later_star_matters_only_if_it_may_bind_the_name(tmp_path, source, is_edited):
    app = FROM_USER.replace("\n", "\nfrom mine import *\n", 1)
    assert bool(Sample(tmp_path, {"app.py": app, "mine.py": source}).edit()["diff"]) == is_edited


def test_a_sibling_that_stays_serves_the_package_itself(tmp_path):
    source = "import lib.quick\nimport lib.slow\n\n\ndef name():\n    return lib.__name__\n\n\n"
    sample = Sample(tmp_path, source + "def run():\n    return lib.slow.work()\n")
    reply = sample.edit(targets=[{**sample.targets("app.py")[0], "unloads": ["lib.slow"]}])
    assert reply["files"][0]["source"].count("import lib.slow") == 1
    sample.write(reply)
    assert sample.output("import app; print(app.name(), app.run())") == "lib 1\n"


@pytest.mark.parametrize("is_served", [False, True])
def test_a_submodule_that_the_file_reads_without_importing_it(tmp_path, is_served):
    """`slow` and `lib.quick` both load `lib.slow`."""
    source = "import lib.quick\nimport slow\n\n\ndef first():\n    return slow.work()\n\n\n"
    sample = Sample(tmp_path, source + "def run():\n    return lib.slow.work()\n")
    targets = sample.targets("app.py", "slow") + sample.targets("app.py", "quick") * is_served
    reply = sample.edit(targets=[{**target, "unloads": ["lib.slow"]} for target in targets])
    refusal = None if is_served else "line 10 reads lib.slow without importing it"
    assert reply["targets"][0].get("reason") == refusal


def test_a_files_suffix_is_not_a_patched_name(tmp_path):
    later = "import app\nfrom unittest.mock import patch\n\npatch(app.__file__.endswith('.slow'))\n"
    sample = Sample(tmp_path, {"app.py": USER, "later.py": later})
    assert sample.edit()["targets"][0]["names"][0]["kind"] == "local"


def test_cached_scan_sees_a_changed_file(tmp_path):
    sample = Sample(tmp_path, {"app.py": FROM_USER, "later.py": "import app\nwork = 1\n"})
    cache = str(tmp_path / "cache")
    assert sample.edit(cache=cache)["targets"][0]["names"][0]["kind"] == "local"
    (sample.root / "later.py").write_text("import app\napp.work = 1\n")
    for _ in range(2):
        assert sample.edit(cache=cache)["targets"][0]["names"][0]["kind"] == "helper"


@pytest.mark.parametrize("name", ["../site/app.py", "env/src/app.py", "x/site-packages/app.py"])
def test_only_the_projects_own_files_are_edited(tmp_path, name):
    sample = Sample(tmp_path, {"env/pyvenv.cfg": "", name: USER})
    (sample.root / "link.py").symlink_to(name)
    for path in name, "link.py":
        assert sample.edit(path)["targets"][0]["reason"].startswith("the file ")


def test_local_style_only_moves_into_functions(tmp_path):
    source = "from slow import Base, work\ndef run(x: Base):\n    work()\n"
    names = Sample(tmp_path, source).edit(style="local")["targets"][0]["names"]
    assert [item["kind"] for item in names] == ["left", "local"]


@pytest.mark.parametrize(
    ("style", "requires", "start"),
    [
        ("auto", ">=3.15", "lazy import slow\n"),
        ("lazy", "~=3.15.0", "lazy import slow\n"),
        ("lazy", ">=3.9,<3.16", '__lazy_modules__ = ["slow"]\n\nimport slow\n'),
        ("auto", "!=3.15.0, >=3.9, <3.16", "def run"),
        ("local", ">=3.15", "def run"),
    ],
)
def test_pep_810(tmp_path, each_python, style, requires, start):
    files = {"app.py": USER, "pyproject.toml": f'[project]\nrequires-python = "{requires}"\n'}
    sample = Sample(tmp_path, files)
    reply = sample.edit(style=style)
    assert reply["files"][0]["source"].startswith(start)
    sample.write(reply)
    is_new = each_python.version >= (3, 15)
    if is_new or not start.startswith("lazy"):
        loaded = reply["pep810"] and not is_new
        assert sample.output(PROGRAM, python=each_python.executable) == f"{loaded}\n1\n"


@pytest.mark.parametrize("requires", [">=3.10", ">=3.15"])
def test_pep_810_reaches_into_an_if(tmp_path, each_python, requires):
    branches = "if True:\n    import os, slow\nelse:\n    import other as slow\n\n\n"
    files = {"app.py": branches + WORK, "setup.cfg": f"[options]\npython_requires = {requires}\n"}
    sample = Sample(tmp_path, files)
    targets = [{"file": str(sample.root / "app.py"), "line": 2, "module": "slow"}]
    reply = sample.edit(style="lazy", targets=targets)
    assert reply["pep810"]
    sample.write(reply)
    if each_python.version >= (3, 15):
        assert sample.output(PROGRAM, python=each_python.executable) == "False\n1\n"
