"""What `fix` says of the costs that it cannot remove."""

from textwrap import dedent

import pytest

from support.fixing import SLOW, Project
from support.installs import write_files
from support.scripted import ask


def child_of(module):
    return f"from {module} import Base\n\n\nclass Child(Base):\n    pass\n"


def test_a_shared_library_is_one_cost_with_a_line_and_a_remedy(tmp_path):
    files = {"main.py": "import rows, tables\nrows.Child, tables.Child\n"}
    files |= {"rows.py": child_of("big.rows"), "tables.py": child_of("big.tables")}
    project = Project(tmp_path, files)
    parts = dict.fromkeys(["big/rows.py", "big/tables.py"], "class Base:\n    pass\n")
    write_files(project.site, {"big/__init__.py": "import slow\n", **parts})
    result = project.fix()
    cost = result["remaining"][0]
    assert (cost["name"], cost["file"], cost["line"]) == ("big", "rows.py", 1)
    assert cost["statements"] == 2 and cost["modules"] == 4 and cost["time_us"] >= 40_000
    assert "base class" in cost["reason"] and "Move that class" in cost["advice"]
    assert "slow" not in [cost["name"] for cost in result["remaining"]]
    assert result["subcommands"] is None
    assert "big at rows.py:1 and 1 other place" in project.run(*project.words()).stderr


def test_a_library_that_libraries_share_and_a_slow_module_of_the_project(tmp_path):
    files = {"main.py": "import one, two, own\none.x, two.x, own.work\n", "own.py": SLOW}
    project = Project(tmp_path, files)
    write_files(project.site, dict.fromkeys(["one.py", "two.py"], "import slow\nx = 1\n"))
    costs = {cost["name"]: cost for cost in project.fix()["remaining"]}
    assert costs["slow"]["file"] == "main.py" and costs["slow"]["reason"].startswith("one loads it")
    assert "--lines" in costs["own"]["advice"]


# Only the source is read, so these stand in for the libraries.
ANYTHING = """
    class Anything:
        def __getattr__(self, name):
            return self

        def __call__(self, *arguments, **options):
            return self

    def __getattr__(name):
        if name.startswith("__"):
            raise AttributeError(name)
        return Anything()
"""
FRAMEWORKS = {
    "click": (
        "import click\nfrom parts import add, show\ncli = click.Group()\n"
        "cli.add_command(add.run)\ncli.add_command(show.run)\n",
        "import click\n@click.command()\ndef run():\n    pass\n",
    ),
    "typer": (
        "import typer\nfrom parts import add, show\napp = typer.Typer()\n"
        "app.add_typer(add.app)\napp.add_typer(show.app)\n",
        "import typer\napp = typer.Typer()\n@app.command()\ndef run():\n    pass\n",
    ),
    "argparse": (
        "import argparse, importlib\ncommands = argparse.ArgumentParser().add_subparsers()\n"
        "for name in 'add', 'show':\n"
        "    importlib.import_module(f'parts.{name}').register(commands)\n",
        "def register(commands):\n    commands.add_parser(__name__)\n",
    ),
}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_subcommands_that_could_load_on_demand(tmp_path, framework):
    main, command = FRAMEWORKS[framework]
    files = {"main.py": main, "parts/__init__.py": ""}
    files |= {"parts/add.py": child_of("one") + command, "parts/show.py": child_of("two") + command}
    project = Project(tmp_path, files, ["one", "two"])
    write_files(project.site, dict.fromkeys(["click.py", "typer.py"], ANYTHING))
    found = project.fix()["subcommands"]
    assert (found["framework"], found["file"]) == (framework, "main.py")
    assert found["modules"] == ["parts.add", "parts.show"]
    assert found["saved_us"] - 40_000 >= found["typical_saved_us"] >= 40_000
    assert found["typical_saved_us"] >= found["least_saved_us"] >= 40_000


def remaining_of(project):
    project.run(project.python, "-X", "importtrace=trace/", "main.py")
    return ask("savings", project.root / "trace")


def test_the_group_and_other_helpers_are_not_subcommands(tmp_path):
    command = "from .root import app\n@app.command()\ndef run():\n    pass\n"
    files = {
        "main.py": "import options\nfrom parts import add, root, show\nroot.app(), options.x\n",
        "options.py": "import typer\nx = typer.Typer()\n",
        "parts/__init__.py": "",
        "parts/root.py": child_of("slow") + "import typer\napp = typer.Typer()\n",
        "parts/add.py": child_of("one") + command,
        "parts/show.py": child_of("two") + command,
    }
    project = Project(tmp_path, files, ["one", "two", "slow"])
    write_files(project.site, {"typer.py": ANYTHING})
    found = remaining_of(project)["subcommands"]
    assert found["modules"] == ["parts.add", "parts.show"]


def test_a_wrapped_decorator_and_a_saving_that_needs_the_plan(tmp_path):
    command = "import click\nfrom ours import our_command\n@our_command()\ndef run():\n    pass\n"
    main = "import click, core\nfrom parts import add, show\ncore.total\n"
    files = {
        "main.py": main + "click.Group().add_command(add.run, show.run)\n",
        "core.py": "import middle\ndef total():\n    return middle.Child\n",
        "middle.py": child_of("one") + dedent(SLOW),
        "ours.py": "def our_command():\n    return id\n",
        "parts/__init__.py": "",
        "parts/add.py": child_of("one") + command,
        "parts/show.py": child_of("two") + command,
    }
    project = Project(tmp_path, files, ["one", "two"])
    write_files(project.site, {"click.py": ANYTHING})
    found = remaining_of(project)["subcommands"]
    assert found["modules"] == ["parts.add", "parts.show"]
    assert found["saved_us"] - 40_000 >= found["saved_alone_us"] >= 40_000


def test_what_a_framework_loads_of_the_users_is_no_part_of_its_cost(tmp_path):
    files = {"main.py": "import frame\nframe.load('shop')\n", "shop.py": child_of("one")}
    project = Project(tmp_path, files, ["one"])
    write_files(
        project.site, {"frame.py": dedent(SLOW) + "def load(name):\n    __import__(name)\n"}
    )
    costs = {cost["name"]: cost for cost in remaining_of(project)["remaining"]}
    assert costs["frame"]["modules"] == 1
    assert costs["one"]["file"] == "shop.py"


def test_modules_that_only_add_options_are_not_subcommands(tmp_path):
    options = "def add(parser):\n    parser.add_argument('-x')\n"
    files = {"main.py": "import first, second\nfirst.add, second.add\n"}
    files |= {"first.py": child_of("one") + options, "second.py": child_of("two") + options}
    assert Project(tmp_path, files, ["one", "two"]).fix()["subcommands"] is None
