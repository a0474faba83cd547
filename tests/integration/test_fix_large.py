"""`fix` on a program of many modules."""

from support.fixing import Project, user_of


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
