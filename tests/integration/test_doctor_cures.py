"""`doctor -- COMMAND`: the changes that it tries, and the ones that it must not call a cure."""

import json
import os
import shutil

import pytest

from support.installs import importtrace, run, write_files

# It hides the standard module, and lacks what the program wants from that.
SHADOW = {"main.py": "import sys, colorsys\ncolorsys.rgb_to_hls\nassert sys.argv[1:] == ['a b']\n"}
SHADOW["colorsys.py"] = ""
LIBRARY = "lib/site-packages"


class Case:
    def __init__(self, python, folder, files, pythonpath="", path=()):
        write_files(folder, files)
        self.python, self.folder = str(python.executable), folder
        # No other Python is on this PATH, unless the test puts one there.
        (folder / "bin").mkdir(exist_ok=True)
        for program in ("env", "sh", "patch"):
            (folder / "bin" / program).symlink_to(shutil.which(program))
        folders = os.pathsep.join(map(str, [*path, folder / "bin"]))
        self.env = {"PYTHONPATH": pythonpath, "PATH": folders}

    def doctor(self, *arguments, options=()):
        command = ["--", self.python, *(arguments or ["main.py"])]
        before = self.sources()
        result = importtrace("doctor", *options, *command, cwd=self.folder, env=self.env)
        assert result.returncode == 0, result.stderr
        assert self.sources() == before
        return result

    def sources(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*.py")}

    def ask(self, *arguments, options=()):
        return json.loads(self.doctor(*arguments, options=["--json", *options]).stdout)

    def cure(self, *arguments):
        """The cure, which must work when it is followed."""
        answer = self.ask(*arguments)
        cure = answer["cure"]
        assert cure and cure["tried"], answer["reruns"]
        if cure["patch"]:
            (self.folder / "cure.diff").write_text(cure["patch"])
            applied = run("patch", "-p1", "-i", "cure.diff", cwd=self.folder)
            assert applied.returncode == 0, applied.stdout
        command = ["sh", "-c", cure["command"]] if cure["command"] else [self.python, "main.py"]
        result = run(*command, cwd=self.folder, env=self.env)
        assert result.returncode == 0, result.stderr
        return cure


def results(answer):
    return {change["kind"]: change["result"] for change in answer["reruns"]["changes"]}


def test_pythonpath_is_dropped_and_the_arguments_never(python, tmp_path):
    files = {
        "main.py": "import sys\nopen('ran.txt', 'a').write(repr(sys.argv[1:]) + '\\n')\n"
        "from colorsys import rgb_to_hls\n",
        "stale/colorsys.py": "",
    }
    case = Case(python, tmp_path, files, str(tmp_path / "stale"))
    result = case.doctor("main.py", "--dry-run", "--json")
    assert "will be rerun" in result.stderr.splitlines()[0]
    assert result.stdout.startswith("cure, tried: no-pythonpath\n")
    assert set((tmp_path / "ran.txt").read_text().splitlines()) == {"['--dry-run', '--json']"}
    assert "colorsys then comes from" in case.cure()["detail"]


@pytest.mark.parametrize(
    "start", [["-u", "main.py"], ["-c", SHADOW["main.py"]], ["-m", "tool"]], ids=lambda x: x[0]
)
def test_the_first_path_entry_is_dropped(each_python, tmp_path, start):
    files = {**SHADOW, f"{LIBRARY}/tool.py": SHADOW["main.py"]}
    case = Case(each_python, tmp_path, files, str(tmp_path / LIBRARY))
    assert case.cure(*start, "a b")["kind"] == "safe-path"


def test_another_python_from_path(python, tmp_path):
    python.run("-m", "venv", "--without-pip", tmp_path / "other")
    (site,) = tmp_path.glob("other/lib/*/site-packages")
    write_files(site, {"rare.py": ""})
    case = Case(python, tmp_path, {"main.py": "import rare"}, path=[tmp_path / "other/bin"])
    assert list(results(case.ask())) == ["other-python"]
    assert case.cure()["command"] == f"{tmp_path}/other/bin/python3 main.py"


@pytest.mark.parametrize("has_it", [True, False])
def test_a_python_that_cannot_be_traced_must_still_load_the_module(python, tmp_path, has_it):
    main = "import sys\nif sys.flags.no_site:\n    sys.path.append('extra')\n"
    main += "import rare" if has_it else "else:\n    import rare"
    wrapper = f'#!/bin/sh\nexec {python.executable} -S "$@"\n'
    files = {"main.py": main, "extra/rare.py": "", "bin/python3": wrapper}
    case = Case(python, tmp_path, files)
    (tmp_path / "bin/python3").chmod(0o755)
    assert results(case.ask())["other-python"] == ("works" if has_it else "does-less")


def test_an_installed_script_named_like_a_folder(python, tmp_path):
    script = f"#!{python.executable}\nfrom colorsys import rgb_to_hls\n"
    case = Case(python, tmp_path, {"bin/tool": script, "bin/colorsys.py": "", "tool/x.py": ""})
    (tmp_path / "bin/tool").chmod(0o755)
    result = importtrace("doctor", "--json", "--", "tool", cwd=tmp_path, env=case.env)
    assert json.loads(result.stdout)["cure"]["command"] == "env PYTHONSAFEPATH=1 tool"


FRAME = {
    f"{LIBRARY}/frame/__init__.py": "ready = False\n"
    "def setup(*apps):\n    global ready\n    [*map(__import__, apps)]\n    ready = True\n",
    f"{LIBRARY}/frame/models.py": "import frame\nassert frame.ready\nUser = 1\n",
    "app.py": "from frame.models import User\n\n\ndef user():\n    return User\n",
}


@pytest.mark.parametrize(
    "main",
    [
        "import frame\nimport app\nframe.setup()\napp.user()\n",
        "import frame\nframe.setup('app')\nimport app\napp.user()\n",
    ],
    ids=["down", "into a function"],
)
def test_an_import_moves_later(each_python, tmp_path, main):
    case = Case(each_python, tmp_path, {**FRAME, "main.py": main}, str(tmp_path / LIBRARY))
    assert case.cure()["patch"]


def test_an_import_that_succeeded_moves_below_a_patch(python, tmp_path):
    files = {
        "main.py": "import client\nimport base\n\nbase.MODE = 'new'\nclient.call()\n",
        f"{LIBRARY}/base.py": "MODE = 'old'",
        f"{LIBRARY}/client.py": "from base import MODE\ndef call():\n    assert MODE == 'new'",
    }
    assert Case(python, tmp_path, files, str(tmp_path / LIBRARY)).cure()["kind"] == "import-later"


def test_the_failing_module_goes_first(python, tmp_path):
    files = {
        "main.py": '"""A tool."""\nimport big\n\nbig.x\nimport outer\n',
        f"{LIBRARY}/big.py": "x = 1",
        f"{LIBRARY}/outer.py": "import touchy",
        f"{LIBRARY}/touchy.py": "import sys\nassert 'big' not in sys.modules",
    }
    cure = Case(python, tmp_path, files, str(tmp_path / LIBRARY)).cure()
    assert cure["kind"] == "import-first"
    assert (tmp_path / "main.py").read_text().startswith('"""A tool."""')


def test_a_finding_s_own_edit_is_tried_first_and_written_as_the_patch(python, tmp_path):
    files = {
        "main.py": "import a\na.f()\n",
        "a.py": "from b import g\n\n\ndef f():\n    return g()\n",
        "b.py": "from a import f\n\n\ndef g():\n    return f\n",
    }
    case = Case(python, tmp_path, files)
    answer = case.ask()
    assert results(answer) == {"finding": "works"}
    assert case.doctor(options=["--patch"]).stdout == answer["cure"]["patch"]
    case.cure()


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({"main.py": "import absent\n\n\ndef unused():\n    return absent\n"}, "import-later"),
        (
            {
                "main.py": "import importlib.util\n"
                "if importlib.util.find_spec('plugin'):\n    import plugin\n",
                "extra/plugin.py": "1 / 0",
            },
            "no-pythonpath",
        ),
        (
            {
                "main.py": "try:\n    import job\nexcept ImportError:\n    pass\n"
                "else:\n    job.run()\n",
                "extra/job.py": "def run():\n    1 / 0",
            },
            "no-pythonpath",
        ),
    ],
    ids=["never called", "not found", "skipped"],
)
def test_passing_by_doing_less_is_no_cure(python, tmp_path, files, kind):
    answer = Case(python, tmp_path, files, str(tmp_path / "extra")).ask()
    assert answer["cure"] is None
    assert results(answer)[kind] == "does-less"


def test_failing_differently_is_no_cure(python, tmp_path):
    case = Case(python, tmp_path, {**SHADOW, "main.py": "from colorsys import rgb_to_hls\n1 / 0"})
    text = case.doctor().stdout
    assert text.startswith("None of the changes") and "ZeroDivisionError" in text


@pytest.mark.parametrize("passes", ["n > 0", "n > 1", "n == 2", "n % 3 == 2", "n % 4 > 1"])
def test_a_flaky_command_has_no_cure(python, tmp_path, passes):
    main = f"f = open('count', 'a')\nn = f.tell()\nf.write('.')\nf.close()\nassert {passes}\n"
    answer = Case(python, tmp_path, {"main.py": main}).ask()
    assert answer["cure"] is None and "no change can be called" in answer["reruns"]["summary"]
    assert answer["reruns"]["runs"] == len((tmp_path / "count").read_text())


def test_a_server_works_once_it_prints_its_text(python, tmp_path):
    main = "import signal\nfrom colorsys import rgb_to_hls\nprint('up')\nsignal.pause()\n"
    case = Case(python, tmp_path, {**SHADOW, "main.py": main})
    assert case.ask(options=["--until", "up\n"])["cure"]["kind"] == "safe-path"


def test_a_command_that_works_runs_once_and_a_trace_runs_nothing(python, tmp_path):
    case = Case(python, tmp_path, {"main.py": "open('count', 'a').write('.')\n1 / ONE"})
    python.record(f"{tmp_path}/t/", "main.py", cwd=tmp_path)
    for arguments in (["t/", "--json"], ["--json", "--", "t/"]):
        answer = json.loads(importtrace("doctor", *arguments, cwd=tmp_path).stdout)
        assert answer["findings"] and "cure" not in answer
    assert (tmp_path / "count").read_text() == "."
    reruns = case.ask("-c", "pass")["reruns"]
    assert (reruns["failed"], reruns["runs"]) == (False, 1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--", "no-such-program"], "no-such-program"),
        (["--", "sh", "-c", "exit 1"], "no trace"),
        (["--until", "x", "t/"], "need -- COMMAND"),
        (["t/", "--", "python"], "unexpected argument"),
    ],
)
def test_bad_usage(tmp_path, arguments, words):
    result = importtrace("doctor", *arguments, cwd=tmp_path)
    assert result.returncode == 2 and words in result.stderr
