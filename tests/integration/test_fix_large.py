"""`fix` on a program of many modules."""

from support.fixing import Project, deferred, reasons, user_of


def plugin(name):
    """Its effect is hidden from a reader of the source."""
    return f"import registry\n_ = exec('registry.{name}.append(1)')\nwork = int\n"


def test_progress_names_only_a_few_effects(tmp_path):
    plugins = {f"plugin{n}": f"__import__('time').sleep(0.02)\n{plugin('A')}" for n in range(6)}
    files = {f"{name}.py": text for name, text in plugins.items()}
    files |= {"app.py": user_of("slow", *plugins), "registry.py": "A = []\n"}
    project = Project(tmp_path, files | {"main.py": "import registry, app\n"})
    progress = project.run(*project.words()).stderr
    assert progress.count("keeping an import") == 3
    assert "  and 3 more like these\n" in progress


def test_an_effect_among_many_modules_is_put_down_to_the_right_one(tmp_path):
    """There are too many for each look to compare everything."""
    files = {f"{side}{n}.py": "" for side in ("before", "after") for n in range(100)}
    for side in "before", "after":
        names = "".join(f"import {side}{n}\n" for n in range(100))
        files[f"{side}.py"] = f"{names}__import__('time').sleep(0.04)\nwork = int\n"
    files["plugin.py"] = f"__import__('time').sleep(0.04)\n{plugin('A')}"
    files |= {"app.py": user_of("before", "plugin", "after"), "registry.py": "A = []\n"}
    result = Project(tmp_path, files | {"main.py": "import registry, app\n"}).fix()
    assert deferred(result) == {"before", "after"}
    assert "importing plugin changes registry.A" in reasons(result)["plugin"]
