"""The `fix` command that `savings` gives works as printed, or says what to fill in."""

import shlex
import subprocess
import sys

from support.installs import COMMAND, importtrace, write_files
from support.scripted import ask, show

FILES = {
    "app.py": "import heavy\ndef later():\n    return heavy.VALUE\n",
    "heavy.py": "import time\ntime.sleep(0.05)\nVALUE = 1\n",
    "script.py": "import app\n",
    # As a server does, it leaves with status 0 when it is asked to.
    "server.py": """
        import signal, sys, time
        import app
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        print("Serving", flush=True)
        time.sleep(600)
    """,
}


def plan_of(folder):
    plan = ask("savings", folder / "t")["plan"]
    assert plan["fix_command"] in show("savings", folder / "t")
    return shlex.split(plan["fix_command"])[1:], " ".join(plan["fix_notes"])


def test_a_server_gets_until(tmp_path):
    write_files(tmp_path, FILES)
    command = [COMMAND, "run", "-o", "t/", "--", sys.executable, "server.py"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        server.terminate()
    assert server.returncode == 0
    words, notes = plan_of(tmp_path)
    assert "After `--until`, put text" in notes

    unfilled = importtrace(*words, cwd=tmp_path)
    assert unfilled.returncode == 2
    assert "in place of …" in unfilled.stderr
    filled = importtrace(*(word.replace("…", "Serving") for word in words), cwd=tmp_path)
    assert filled.returncode == 0, filled.stderr
    assert "-import heavy" in (tmp_path / "faster.diff").read_text()


def test_a_script_needs_only_the_values_that_were_not_kept(tmp_path):
    write_files(tmp_path, FILES)
    importtrace("run", "-o", "t/", "--", sys.executable, "script.py", "--key=k3y", cwd=tmp_path)
    words, notes = plan_of(tmp_path)
    assert words == ["fix", "-o", "faster.diff", "--", sys.executable, "script.py", "--key=…"]
    assert "each …" in notes
    assert "--until" not in notes


def test_without_run_it_is_not_known_whether_the_command_exits(python, tmp_path):
    write_files(tmp_path, FILES)
    python.record(f"{tmp_path}/t/", "script.py", cwd=tmp_path)
    words, notes = plan_of(tmp_path)
    assert "--until" not in words
    assert notes.startswith("If the command does not exit by itself")
