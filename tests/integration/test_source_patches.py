"""How edits look, and that their patches and bytecode work."""

import json
import os
import textwrap

import pytest

from support.installs import run
from support.sources import Sample

USER = "import slow\n\n\ndef run():\n    return slow.work('é')\n"
MOVED = "def run():\n    import slow\n\n    return slow.work('é')\n"

# Lines that begin with - are only in the original, and those with + only in the result.
LOOKS = {
    "comments": """
         # Copyright
         import os
        -# It takes a second.
        -import slow  # noqa: ICN001

         SEP = os.sep


         def run():
        +    # It takes a second.
        +    import slow  # noqa: ICN001
        +
             # The work.
             return slow.work()
    """,
    "heading of a group": """
         import os

         # Third party
        -import slow
         import zlib


         def run():
        +    import slow
        +
             return slow.work()
    """,
    "one name of several": """
         from slow import (  # all of them
             Base,  # needed
        -    # Rarely.
        -    work,  # later
         )


         class A(Base):
             def run(self):
        +        from slow import (
        +            # Rarely.
        +            work,  # later
        +        )
        +
                 return work()
    """,
    "first name leaves": """
        -from slow import Base, work
         from slow import Error as E
        +from slow import work

         X = work(E)


         def run():
        +    from slow import Base
        +
             return Base
    """,
    "unsorted at the top": """
        -from slow import work, Base
        -import slow
        -
        -
         def run():
        +    import slow
        +    from slow import Base, work
        +
             return work(Base, slow)
    """,
    "an optional import between two blocks": """
         import zlib

        -try:
        -    import slow
        -except ImportError:
        -    slow = None
        +# isort: split
         import abc

         BOTH = zlib, abc


         def run():
        +    try:
        +        import slow
        +    except ImportError:
        +        slow = None
        +
             return slow
    """,
    "a signature that quotes make too long": """
        -from slow import Base
        +from typing import TYPE_CHECKING
        +
        +if TYPE_CHECKING:
        +    from slow import Base


         @checked
         def other(x: int): ...


        -def run(first_of_the_arguments: Base, second_of_the_arguments: dict[str, int] = {","}):
        +def run(
        +    first_of_the_arguments: "Base", second_of_the_arguments: dict[str, int] = {","}
        +):
             pass
    """,
    "typing": """
         import os
        -from typing import Any
        -
        -from slow import Base
        +from typing import TYPE_CHECKING, Any
        +
        +if TYPE_CHECKING:
        +    from slow import Base

         SEP = os.sep + '/'


        -def run(x: list[Base]) -> Any:
        +def run(x: 'list[Base]') -> Any:
             pass
    """,
}


def side(text, mark):
    lines = textwrap.dedent(text).strip("\n").split("\n")
    return "".join(line[1:] + "\n" for line in lines if line[:1] in ("", " ", mark))


@pytest.mark.parametrize("name", LOOKS)
def test_look(tmp_path, name):
    reply = Sample(tmp_path, side(LOOKS[name], "-")).edit()
    assert reply["files"][0]["source"] == side(LOOKS[name], "+")


def test_noqa_follows_the_projects_rules(tmp_path):
    source = "X = 1\n" + USER.replace("slow\n", "slow  # noqa: E402\n", 1)
    files = {"app.py": source, "ruff.toml": '[lint]\nselect = ["E", "RUF", "PL"]\n'}
    assert "    import slow  # noqa: PLC0415\n" in Sample(tmp_path, files).edit()["diff"]


def test_order_follows_the_projects_settings(tmp_path):
    imports = ["from slow import a\n", "from slow import B\n"]
    files = {"app.py": "".join(imports) + "def run():\n    a(B)\n"}
    files["ruff.toml"] = "[lint.isort]\nforce-single-line = true\norder-by-type = false\n"
    assert "    ".join(imports) in Sample(tmp_path, files).edit()["files"][0]["source"]


def test_groups_follow_the_projects_settings(tmp_path):
    guarded = "if TYPE_CHECKING:\n    from mine.core import Core\n"
    head = "from typing import TYPE_CHECKING\n\nimport slow\n\n"
    files = {"app.py": f"{head}{guarded}def run(x: 'slow.Base'): ...\n", "mine/__init__.py": ""}
    for between, gap in (0, ""), (1, "\n"):
        settings = f'known-third-party = ["mine.core"]\nlines-between-types = {between}\n'
        reply = Sample(tmp_path, {**files, "ruff.toml": f"[lint.isort]\n{settings}"}).edit()
        assert f"    import slow\n{gap}    from mine.core" in reply["files"][0]["source"]


def test_the_nearest_settings_and_those_for_the_file_decide(tmp_path):
    base = '[lint]\nselect = ["PL"]\n[lint.per-file-ignores]\n"free*.py" = ["PLC"]\n'
    files = {"app.py": USER, "base.toml": base, "shop/ruff.toml": 'extend = "../base.toml"\n'}
    sample = Sample(tmp_path, {**files, "shop/free.py": USER, "shop/bound.py": USER})
    for file, has_noqa in ("app.py", False), ("shop/free.py", False), ("shop/bound.py", True):
        assert ("noqa: PLC0415" in sample.edit(targets=sample.targets(file))["diff"]) == has_noqa


def test_names_of_one_module_share_the_first_import(tmp_path):
    app = "from slow import a, b\n\n\ndef run():\n    if a():\n        return b()\n"
    sample = Sample(tmp_path, {"app.py": app, "slow.py": "a = b = int\n"})
    assert sample.edit()["files"][0]["source"].startswith("def run():\n    from slow import a, b\n")


def test_a_namespace_package_with_modules_gets_one_helper(tmp_path):
    public = "from slow import work\n\n__all__ = ['work']\n"
    files = {f"shop/{name}/__init__.py": public for name in "ab"}
    sample = Sample(tmp_path, {**files, "app.py": "", "shop/cli.py": ""})
    targets = [
        {**target, "importer": f"shop.{name}"}
        for name in "ab"
        for target in sample.targets(f"shop/{name}/__init__.py")
    ]
    new = [file["path"] for file in sample.edit(targets=targets)["files"] if file.get("is_new")]
    assert new == ["shop/_lazy.py"]


def test_a_test_that_lists_the_globals_gets_only_the_projects_own(tmp_path):
    app = "from slow import work\nfrom slow_views import View\n\n\ndef run():\n    work(View)\n"
    files = {"app.py": app, "slow_views.py": "class View: ...\n"}
    files["test_docs.py"] = "import app\n\nNAMES = dir(app)\n"
    (edited,) = (f for f in Sample(tmp_path, files).edit()["files"] if f["path"] == "app.py")
    assert edited["helped"] == {"read by test_docs.py": ["View"]}


@pytest.mark.parametrize(
    ("user", "names"),
    [("from shop import _slow", []), ("import shop\n\nshop._slow.work()", ["_slow"])],
)
def test_a_private_submodule_is_supplied_only_if_read_as_an_attribute(tmp_path, user, names):
    files = {"shop/__init__.py": "from ._slow import work\n", "shop/_slow.py": "work = int\n"}
    sample = Sample(tmp_path, {**files, "app.py": f"{user}\n"})
    helped = sample.edit("shop/__init__.py")["files"][0]["helped"]
    assert helped.pop("public names") == ["work"]
    assert helped.get("read by app.py", []) == names


def test_an_alias_that_only_others_read_is_no_unused_import(tmp_path):
    files = {"app.py": "import slow as fast\n\n\ndef run():\n    fast.work()\n"}
    files["user.py"] = "from app import fast\n"
    assert "+    import slow as fast  # noqa: F401\n" in Sample(tmp_path, files).edit()["diff"]


def test_typing_is_not_loaded_for_the_guard_alone(tmp_path):
    sample = Sample(tmp_path, "import slow\ndef run(x: slow.Base): pass\n")
    sample.write(sample.edit(typing_loaded=False))
    assert sample.output("import app, sys; print({'slow', 'typing'} & {*sys.modules})") == "set()\n"


FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: ("# coding: latin-1\n" + text).encode("latin-1"),
    "no final newline": lambda text: text.rstrip().encode(),
    "CRLF and no final newline": lambda text: text.rstrip().replace("\n", "\r\n").encode(),
    "form feed": lambda text: (text + "\f\n# \u2028\n").encode(),
}
NAMES = ["a b.py", 'a"b\\c.py', "a\tb.py", "é.py", os.fsdecode(b"\xe9.py"), "-a.py"]


@pytest.mark.parametrize("command", [["patch", "-p1"], ["git", "apply"]], ids=" ".join)
def test_patch_applies_and_keeps_every_other_byte(tmp_path, command):
    sample = Sample(tmp_path, "")
    files = {f"{len(name)}{name}.py".replace(" ", "_"): form for name, form in FORMS.items()}
    files |= dict.fromkeys(NAMES, str.encode)
    for name, form in files.items():
        (sample.root / name).write_bytes(form(USER))
    reply = sample.edit(targets=[target for name in files for target in sample.targets(name)])
    with open(tmp_path / "fix.diff", "w+b") as patch:
        patch.write(reply["diff"].encode("utf-8", "surrogateescape"))
        patch.seek(0)
        result = run(*command, stdin=patch, cwd=sample.root)
    assert result.returncode == 0, result.stdout + result.stderr
    for name, form in files.items():
        assert (sample.root / name).read_bytes().replace(b"1\n\n\n", b"1\n") == form(MOVED), name


def test_bytecode_stands_in_for_the_source(tmp_path, each_python):
    sample = Sample(tmp_path, USER)
    prefix = str(tmp_path / "cache")
    request = json.dumps({"request": "compile", "prefix": prefix, "files": sample.edit()["files"]})
    assert each_python.run("-m", "importtrace._source", input=request, stdin=None).returncode == 0
    program = "import app, sys; print('slow' in sys.modules, app.run())"
    for level in "", "2":
        options = {"PYTHONPYCACHEPREFIX": prefix, "PYTHONOPTIMIZE": level}
        assert sample.output(program, python=each_python.executable, **options) == "False é\n"
    assert (sample.root / "app.py").read_text() == USER


def test_the_helper_module_has_the_projects_legal_notice(tmp_path):
    sample = Sample(tmp_path, "")
    (sample.root / "shop").mkdir()
    text = "# Copyright Shop\n\nfrom slow import work\n\n__all__ = ['work']\n"
    (sample.root / "shop/__init__.py").write_text(text)
    files = sample.edit(targets=sample.targets("shop/__init__.py"))["files"]
    (helper,) = (file for file in files if file.get("is_new"))
    assert helper["source"].startswith('# Copyright Shop\n\n"""')
