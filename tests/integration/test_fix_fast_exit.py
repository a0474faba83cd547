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
    assert text.startswith("import os\nimport sys\nfrom json import dumps\n\nif str(*sys.argv")
    assert project.output(f"import cli; {THRESHOLD}") == "True False\n"
    as_program = f"import runpy; runpy.run_path({script!r})"
    assert project.output(f"{as_program}; {THRESHOLD}").endswith("True True\n")


# It notes the collector's state as it loads, which is before `__main__.py` or any script runs.
SHOP = {
    "pyproject.toml": '[project.scripts]\nshop = "shop.cli:main"\nother = "shop.other:main"\n',
    "shop/__init__.py": '"""The shop."""\n\nimport os\n\nfrom . import early\n',
    "shop/early.py": "import gc\n\nIS_FAST = gc.get_threshold()[0] == 100_000\n",
    "shop/cli.py": "def main():\n    print('shop')\n",
    "shop/other.py": "def main():\n    print('other')\n",
    "shop/__main__.py": "from .cli import main\n\nmain()\n",
}
LAUNCHER = (
    "import sys\nfrom shop.{} import main\nif __name__ == '__main__':\n    sys.exit(main())\n"
)
CODE = "from shop.cli import main; main()"


def shop(tmp_path, **files):
    project = Project(tmp_path, {**SHOP, **files})
    scripts = {"bin/shop": LAUNCHER.format("cli"), "bin/other": LAUNCHER.format("other")}
    write_files(tmp_path, scripts)
    project.env["PYTHONPATH"] = str(project.root)
    return project


def is_fast(project, *words):
    (project.root / "shop/early.py").write_text(SHOP["shop/early.py"] + "print(IS_FAST)\n")
    result = project.run(project.python, *words)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()[0] == "True"


@pytest.mark.parametrize("command", [["-m", "shop"], ["../bin/shop"], ["-c", CODE]], ids=" ".join)
def test_every_way_to_start_the_program_gains_and_no_importer(tmp_path, command):
    project = shop(tmp_path)
    result = project.fix("--fast-exit", "--write", command=command)
    assert result["files"] == ["shop/__init__.py", "shop/_fast_exit.py"]
    assert result["fast_exit"]["commands"][:2] == ["shop", "python -m shop"]
    assert project.fix("--fast-exit", command=command)["patch"] == ""
    for words in command, ["../bin/shop", "list"], ["-X", "utf8", "-m", "shop", "list", "-m", "x"]:
        assert is_fast(project, *words)
    write_files(project.root, {"user.py": "import shop.cli\n"})
    for words in (
        ["../bin/other"],
        ["-m", "shop.other"],
        ["-m", "user", "shop"],
        ["user.py", "-m", "shop"],
        ["-c", "import sys; sys.argv.clear(); import shop.cli"],
    ):
        assert not is_fast(project, *words)


def test_an_init_file_without_imports_stays_so(tmp_path):
    project = shop(tmp_path, **{"shop/__init__.py": "__version__ = '1'\n"})
    result = project.fix("--fast-exit", command=["-m", "shop"])
    assert result["files"] == ["shop/_fast_exit.py", "shop/cli.py"]


def test_code_that_only_starts_a_module_is_its_program(tmp_path):
    project = Project(tmp_path, {"app.py": "def main():\n    print('app')\n"})
    code = "from app import main; main()"
    in_shell = project.run(*project.words()[:-2], "sh", "-c", f"{project.python} -c '{code}'")
    assert "--fast-exit would edit app.py" in in_shell.stderr
    result = project.fix("--fast-exit", "--write", command=["-c", code])
    assert result["fast_exit"]["commands"] == [f"python -c '{code}'"]
    assert project.output(f"import app; {THRESHOLD}") == "True False\n"


@pytest.mark.parametrize(
    ("command", "program"),
    [
        (["-c", "import shop"], "the code after -c"),
        (["-c", "import shop.cli; print(shop.cli.main())"], "the code after -c"),
        (["../bin/serve", "shop.cli"], "serve"),
    ],
)
def test_a_library_is_not_edited(tmp_path, command, program):
    project = shop(tmp_path)
    write_files(tmp_path, {"bin/serve": "import sys\n__import__(sys.argv[1])\n"})
    refusal = project.fix("--fast-exit", command=command)["fast_exit"]["refusal"]
    assert refusal.startswith(f"the program is {program}, and your code is a library to it")


SERVER = "import signal\n\nimport app\n\nprint('Listening')\nwhile True:\n    signal.pause()\n"


def test_a_server_gets_the_faster_start_alone(tmp_path):
    project = Project(tmp_path, {"main.py": SERVER, "app.py": ""})
    result = project.fix("--fast-exit", "--until", "Listening")
    assert result["fast_exit"]["made"] and result["fast_exit"]["start_only"]
    assert "gc.set_threshold" in result["patch"] and "freeze" not in result["patch"]


def test_a_server_keeps_a_collection_that_writes(tmp_path):
    app = "cycle = [open('journal', 'w')]\ncycle[0].write('one')\ncycle.append(cycle)\ndel cycle\n"
    app += "lists = [[] for _ in range(20_000)]\n"
    project = Project(tmp_path, {"main.py": SERVER, "app.py": app})
    refusal = project.fix("--fast-exit", "--until", "Listening")["fast_exit"]["refusal"]
    assert refusal.startswith("it would put off a finalizer") and refusal.endswith("journal")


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
