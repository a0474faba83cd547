"""`fix --fast-exit`: offered always, made when asked, and never at the cost of a finalizer."""

import sys

import pytest

from support.fixing import Project, checks, deferred, user_of
from support.installs import write_files

MAIN = '"""The shop."""\n\nimport os\n\nimport app\n\nprint(os.sep)\n'
EDITED = '''"""The shop."""

import os

if __name__ == "__main__":
    import atexit
    import gc

    # Start and exit sooner: collect garbage less often, and not at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)

import app

print(os.sep)
'''
# A function and its module's globals form a cycle, which only a collection frees.
IN_A_CYCLE = "\n\ndef work():\n    pass\n"
THRESHOLD = "import gc; print(gc.isenabled(), gc.get_threshold()[0] == 100_000)"


def test_it_is_measured_always_and_made_when_asked(each_python, tmp_path):
    files = {"main.py": MAIN, "app.py": user_of("slow")}
    project = Project(tmp_path, files, python=each_python.executable)
    offer = project.fix()
    assert "gc." not in offer["patch"]
    assert (offer["fast_exit"]["file"], offer["fast_exit"]["made"]) == ("main.py", False)
    assert offer["fast_exit"]["before"]["cpu_us"] and offer["fast_exit"]["after"]["cpu_us"]

    result = project.fix("--fast-exit", "--write")
    assert result["fast_exit"]["made"] and checks(result)["finalizers"] == "passed"
    assert deferred(result) == {"slow"} and result["files"] == ["app.py", "main.py"]
    assert (project.root / "main.py").read_text() == EDITED
    as_program = "import runpy; runpy.run_module('main', run_name='__main__')"
    assert project.output(f"{as_program}; {THRESHOLD}") == "/\nTrue True\n"
    assert project.output(f"import main; {THRESHOLD}") == "/\nTrue False\n"
    assert project.fix("--fast-exit")["patch"] == ""


@pytest.mark.parametrize(
    ("code", "act"),
    [
        ("journal = open('journal', 'w')\njournal.write('one')", "writes to journal"),
        ("journal = open('journal', 'a')", "closes journal"),
        (
            "import os\nopen('lock', 'w').close()\nclass Lock:\n"
            "    def __del__(self, remove=os.remove):\n        remove('lock')\nlock = Lock()",
            "removes lock",
        ),
        ("import sqlite3\ndb = sqlite3.connect('db')\ndb.execute('pragma user_version=1')", "db"),
    ],
    ids=["buffer", "empty buffer", "__del__", "in C"],
)
def test_a_finalizer_that_acts_is_never_skipped(tmp_path, code, act):
    project = Project(tmp_path, {"main.py": MAIN, "app.py": code + IN_A_CYCLE})
    result = project.fix("--fast-exit")
    assert "gc." not in result["patch"] and not result["fast_exit"]["made"]
    assert "skip a finalizer" in result["fast_exit"]["refusal"]
    assert result["fast_exit"]["refusal"].endswith(act)


def test_what_is_cleaned_up_all_the_same_is_no_obstacle(tmp_path):
    app = """
        import logging, tempfile
        logging.basicConfig(filename="log")
        folder = tempfile.TemporaryDirectory()
        source = open(__file__)

        class Quiet:
            def __del__(self):
                self.done = True

        quiet = Quiet()
    """
    result = Project(tmp_path, {"main.py": MAIN, "app.py": app}).fix("--fast-exit")
    assert result["fast_exit"]["made"], result["fast_exit"]


def test_the_finalizers_of_an_also_command_count(tmp_path):
    app = "import sys\njournal = sys.argv[1:] and open('journal', 'w')" + IN_A_CYCLE
    project = Project(tmp_path, {"main.py": MAIN, "app.py": app})
    result = project.fix("--fast-exit", "--also", f"{sys.executable} main.py log")
    assert "main.py log`, it would skip a finalizer" in result["fast_exit"]["refusal"]


def test_under_an_installed_script_only_the_program_is_changed(tmp_path):
    cli = "import os\nfrom json import dumps\n\n\ndef main():\n    print(dumps(os.sep))\n"
    project = Project(tmp_path, {"cli.py": f"{cli}    {THRESHOLD}\n"})
    write_files(tmp_path, {"bin/shop": "from cli import main\nmain()\n"})
    project.env["PYTHONPATH"] = str(project.root)
    script = str(tmp_path / "bin/shop")
    refused = project.fix("--fast-exit", command=[script])["fast_exit"]["refusal"]
    assert "True False" in refused

    (project.root / "cli.py").write_text(cli)
    assert project.fix("--fast-exit", "--write", command=[script])["files"] == ["cli.py"]
    text = (project.root / "cli.py").read_text()
    assert text.startswith("import os\nimport sys\nfrom json import dumps\n\nif sys.argv[0]")
    assert project.output(f"import cli; {THRESHOLD}") == "True False\n"
    as_program = f"import runpy; runpy.run_path({script!r})"
    assert project.output(f"{as_program}; {THRESHOLD}").endswith("True True\n")


@pytest.mark.parametrize(
    ("main", "reason"),
    [
        ("import app\ngc = 1\n", "a name of its own called gc"),
        ("import os\nimport app\nos._exit(0)\n", "not seen to reach Python's exit"),
    ],
)
def test_it_says_why_it_refuses(tmp_path, main, reason):
    project = Project(tmp_path, {"main.py": main, "app.py": ""})
    report = " ".join(project.run(*project.words("--fast-exit")).stderr.split())
    assert "--fast-exit was refused" in report and reason in report
