"""`fix --also`: each command is sped up, checked and reported."""

import sys

from support.fixing import Project, deferred, user_of

MAIN = "import sys\n\nimport app\n\nif sys.argv[1:]:\n    import extra\n"
SECOND = f"{sys.executable} main.py extra"


def test_each_command_gains_and_is_reported(tmp_path):
    extra = "import app\n" + user_of("other") + "\n\nprint(app.total())\n"
    files = {"main.py": MAIN, "app.py": user_of("slow"), "extra.py": extra}
    project = Project(tmp_path, files, ["slow", "other"])
    result = project.fix("--also", SECOND, "--write")
    # The second command needs `slow`, and the first never loads `other`.
    assert deferred(result) == {"slow", "other"}
    (also,) = result["also"]
    assert also["command"] == SECOND
    for command in result, also:
        assert command["before"]["modules"] - command["after"]["modules"] == 1
    assert project.output("import extra, sys; print('other' in sys.modules)") == "1\nFalse\n"


def test_an_edit_that_breaks_another_command_is_dropped(tmp_path):
    extra = "import sys\nprint(''.join(['sl', 'ow']) in sys.modules)\n"
    files = {"main.py": MAIN, "app.py": user_of("slow", "other"), "extra.py": extra}
    result = Project(tmp_path, files, ["slow", "other"]).fix("--also", SECOND)
    assert deferred(result) == {"other"}
    assert result["rules"]["forbid"] == ["other"]
    assert any(f"for `{SECOND}`, the output changes" in note for note in result["notes"])


def test_an_effect_on_what_only_another_command_loads_is_seen(tmp_path):
    files = {"main.py": MAIN, "app.py": user_of("plugin"), "extra.py": "import hub\nhub.ALL\n"}
    project = Project(tmp_path, files, ["plugin"])
    (project.site / "hub.py").write_text("ALL = []\n")
    with (project.site / "plugin.py").open("a") as plugin:
        plugin.write("import hub\nhub.ALL.append(work)\n")
    assert deferred(project.fix("--also", SECOND)) == set()


def test_a_command_that_cannot_be_used_is_named(tmp_path):
    project = Project(tmp_path, {"app.py": user_of("slow")})
    assert project.fix("--also", "exit 3", status=1)["error"].startswith("for `exit 3`, ")
    assert project.run(*project.words("--also", "")).returncode == 2
