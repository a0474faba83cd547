"""What `fix` chooses to edit, and what it says of it."""

import pytest

from support.fixing import SLOW, Project, checks, deferred, reasons, user_of
from support.installs import write_files

SHOP = {
    "main.py": "import shop\n\nprint(shop.VERSION)\n",
    "shop/__init__.py": """
        from . import cart
        from .reports import Report

        __all__ = ["Report", "cart"]
        VERSION = cart.LIMIT
    """,
    "shop/cart.py": """
        import pricing  # the slow one
        from kinds import Base

        LIMIT = 1


        def total(item: Base) -> int:
            return pricing.work()
    """,
    "shop/reports.py": "import tables\n\n\nclass Report(tables.Base):\n    pass\n",
}
LATER = """
import shop
from shop import Report
print(shop.cart.total(None), Report.__name__, "Report" in dir(shop))
"""


def test_three_kinds_of_edit_and_nothing_the_second_time(each_python, tmp_path):
    project = Project(tmp_path, SHOP, ["pricing", "kinds", "tables"], each_python.executable)
    result = project.fix("--write")
    assert {edit["name"]: edit["kind"] for edit in result["edits"]} == {
        "pricing": "local",
        "Base": "type_checking",
        "Report": "getattr",
    }
    assert result["helpers"] == [
        {"file": "shop/__init__.py", "names": ["Report", "reports"], "reason": "public names"}
    ]
    assert result["before"]["modules"] > result["after"]["modules"]
    assert {"pricing", "kinds", "tables"} <= set(result["rules"]["forbid"])
    assert not project.loaded() & {"pricing", "kinds", "tables"}
    assert project.output(LATER) == "1 Report True\n"
    assert "the slow one" in (project.root / "shop/cart.py").read_text()

    files = project.files()
    assert project.fix("--write")["patch"] == ""
    assert project.files() == files


def test_the_patch_is_alone_on_stdout_and_no_file_changes(tmp_path):
    project = Project(tmp_path, {"app.py": user_of("slow")})
    files = project.files()
    result = project.run(*project.words())
    assert result.returncode == 0
    assert "will be run several times" in result.stderr.splitlines()[0]
    assert "importtrace check trace/ --forbid slow" in result.stderr
    assert project.files() == files
    assert not list(project.temporary.glob("*/*"))

    (tmp_path / "fix.diff").write_text(result.stdout)
    assert project.run("git", "apply", tmp_path / "fix.diff").returncode == 0
    assert "slow" not in project.loaded()


def test_a_patched_name_still_takes_effect(each_python, tmp_path):
    later = """
        import app

        app.work = lambda: 7
        assert app.total() == 7
    """
    app = "from slow import work\n\n\ndef total():\n    return work()\n"
    project = Project(tmp_path, {"app.py": app, "later.py": later}, python=each_python.executable)
    report = " ".join(project.run(*project.words()).stderr.split())
    assert "from the module app.py work patched by later.py" in report
    result = project.fix("--write", "--test", f"{project.python} later.py")
    assert checks(result)["test"] == "passed"
    assert "slow" not in project.loaded()
    project.output("import later")


def test_the_entry_script_is_tried_too(each_python, tmp_path):
    main = user_of("slow") + '\n\nprint(__name__, __file__, __import__("colorsys").ONE_THIRD)\n'
    project = Project(tmp_path, {"main.py": main}, python=each_python.executable)
    result = project.fix()
    assert result["files"] == ["main.py"]
    assert result["after"]["modules"] < result["before"]["modules"]


def test_only_the_names_that_start_up_does_not_need_are_deferred(tmp_path):
    files = {
        "app.py": "from kit import near, far\n\nnear()\n\n\ndef total():\n    return far()\n",
        "kit/__init__.py": "from .a import near\nfrom .b import far\n",
        "kit/a.py": "import quick\n\n\ndef near():\n    return quick.work()\n",
        "kit/b.py": "import slow\n\nfar = slow.work\n",
    }
    project = Project(tmp_path, files, ["slow", "quick"])
    result = project.fix("--write")
    assert [edit["name"] for edit in result["edits"]] == ["far", "far"]
    assert project.loaded() & {"slow", "quick"} == {"quick"}
    assert "start-up uses quick, at kit/a.py:5" in reasons(result)["quick"]


def test_imports_that_pay_only_together_go_together(tmp_path):
    files = {"app.py": "import one, two\n", "one.py": user_of("slow"), "two.py": user_of("slow")}
    assert Project(tmp_path, files).fix()["files"] == ["one.py", "two.py"]


def test_a_use_at_exit_goes_with_its_module(tmp_path):
    log = """
        import logging

        import slow

        class Handler(logging.Handler):
            def flush(self):
                slow.work()

        work = Handler().flush
    """
    result = Project(tmp_path, {"app.py": user_of("log"), "log.py": log}).fix()
    assert "slow" in result["rules"]["forbid"]


def test_an_import_that_costs_nothing_is_not_touched(tmp_path):
    result = Project(tmp_path, {"app.py": user_of("os", "sys")}).fix()
    assert (result["verified"], result["edits"], result["patch"]) == (True, [], "")


def test_keep(tmp_path):
    project = Project(tmp_path, {"app.py": user_of("slow", "other")}, ["slow", "other"])
    result = project.fix("--keep", "other")
    assert deferred(result) == {"slow"}
    (left,) = (left for left in result["left"] if left["module"] == "other")
    assert (left["reason"], left["file"], left["line"]) == ("--keep names other", "app.py", 2)
    assert left["saved_us"] >= 40_000


def test_a_src_layout_with_its_environment_inside(python, tmp_path):
    files = {"src/shop/__init__.py": "", "src/shop/__main__.py": "import lib\n" + user_of("slow")}
    project = Project(tmp_path, files, ["slow", "other"])
    inner = python.copy_into(project.root / "env")
    write_files(
        inner.site_packages, {"lib.py": user_of("other"), "shop.pth": f"{project.root}/src"}
    )
    script = f"#!{inner.executable}\nimport shop.__main__\n"
    write_files(project.root, {"env/bin/shop": script})
    (project.root / "env/bin/shop").chmod(0o755)
    result = project.run(*project.words()[:-2], "env/bin/shop")
    edited = [line for line in result.stdout.splitlines() if line.startswith("+++")]
    assert edited == ["+++ b/src/shop/__main__.py"], result.stderr


def test_the_lazy_style(each_python, tmp_path):
    project = Project(tmp_path, {"app.py": user_of("slow")}, python=each_python.executable)
    result = project.fix("--write", "--style", "lazy")
    assert "__lazy_modules__" in result["patch"]
    is_ignored = each_python.version < (3, 15)
    assert ("lazy" in checks(result)) == is_ignored == ("slow" in project.loaded())


@pytest.mark.parametrize("reader", ["open(app.__file__).read()", "inspect.getsource(app)"])
def test_a_program_that_reads_its_source_sees_the_edits(tmp_path, reader):
    main = f"import inspect, app\n\nassert {reader}.startswith('import slow')\n"
    result = Project(tmp_path, {"main.py": main, "app.py": user_of("slow")}).fix()
    assert "AssertionError" in reasons(result)["slow"]


def test_a_server_is_stopped_at_the_text(tmp_path):
    main = "import app, signal\n\nprint('Listening')\nwhile True:\n    signal.pause()\n"
    plugin = SLOW + "\n    import os\n    os.environ['PLUGIN'] = 'on'\n"
    files = {"main.py": main, "app.py": user_of("slow", "plugin"), "plugin.py": plugin}
    result = Project(tmp_path, files).fix("--until", "Listening")
    assert deferred(result) == {"slow"}
    assert checks(result)["effects"] == checks(result)["imports"] == "passed"


def test_what_a_server_used_while_it_started_is_known_without_a_trial(tmp_path):
    main = (
        "import app, signal\n\napp.start()\nprint('Listening')\nwhile True:\n    signal.pause()\n"
    )
    files = {"main.py": main, "app.py": "import slow\n\n\ndef start():\n    return slow.work\n"}
    result = Project(tmp_path, files).fix("--until", "Listening")
    assert result["remaining"][0]["reason"] == "start-up uses slow, at app.py:5"


def test_a_server_whose_worker_holds_the_app(tmp_path):
    main = """
        import os, signal

        if not os.fork():
            import app

            print("Listening")
        while True:
            signal.pause()
    """
    result = Project(tmp_path, {"main.py": main, "app.py": user_of("slow")}).fix(
        "--until", "Listen"
    )
    assert deferred(result) == {"slow"}
    assert checks(result)["effects"] == checks(result)["imports"] == "passed"


def test_json_holds_a_long_patch_whole(tmp_path):
    functions = "".join(f"\n\ndef é{n}():\n    return slow.work()\n" for n in range(20))
    long_lines = functions.replace("work()", f"work()  # {'é' * 400}")
    project = Project(tmp_path, {"app.py": "import slow\n" + long_lines})
    patch = project.fix("-o", tmp_path / "fix.diff")["patch"]
    assert len(patch) > 8000
    assert patch == (tmp_path / "fix.diff").read_text(encoding="utf-8")
