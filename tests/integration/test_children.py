"""The Pythons that a traced program starts: each is traced, or named as a gap."""

import json
import os
import subprocess
import sys

import pytest

from support.installs import importtrace, run, write_files
from support.probes import wait_until

START = """
import asyncio, multiprocessing, os, pathlib, subprocess, sys
python = sys.executable
words = [python, "-S", "job.py"]
line = " ".join(words)
def work(): import wave
def worker(method):
    process = multiprocessing.get_context(method).Process(target=work)
    process.start()
    process.join()
async def wait(start): await (await start).wait()
if __name__ == "__main__":
    {}
"""


def record(python, folder, statement, switch=("-X", "importtrace=t/"), env=None):
    scripts = {
        "tool": f"#!{python} -S\nimport wave\n",
        "steps.sh": f'#!/bin/sh\n# python\nP={python}\ncd .\n"$P" -S job.py\n',
        "passes.sh": '#!/bin/sh\nexec "$@"\n',
        "broken": "#!/nowhere/python\n",
    }
    write_files(folder, {"main.py": START.format(statement), "job.py": "import wave", **scripts})
    for name in scripts:
        (folder / name).chmod(0o755)
    result = run(python, *switch, "main.py", cwd=folder, env=env)
    assert result.returncode == 0, result.stderr
    return result


def record_by_variable(python, folder, statement):
    return record(python, folder, statement, (), {"IMPORTTRACE": f"{folder}/t/"})


def gaps(folder, trace="t/"):
    evidence = json.loads(importtrace("report", "--json", trace, cwd=folder).stdout)["evidence"]
    return [f"{a['headline']} {a['detail']}" for a in evidence["alerts"] if a["incomplete"]]


def check(folder, *options):
    return importtrace("check", "t/", "--forbid", "wave", *options, cwd=folder).returncode


@pytest.mark.parametrize(
    "statement",
    [
        "subprocess.run(words)",
        "subprocess.run(words, close_fds=False)",
        "subprocess.run(line, shell=True)",
        "subprocess.run(f'echo $({line}) | cat', shell=True)",
        "subprocess.run(['python', *words[1:]], env=dict(PATH=os.path.dirname(python)))",
        "subprocess.run(['env', '-i', python, 'job.py'])",
        "subprocess.run(['timeout', '60', *words])",
        "subprocess.run(['./tool'])",
        "subprocess.run(['./steps.sh'])",
        "subprocess.run(['./passes.sh', *words])",
        "subprocess.run(['sh', pathlib.Path('steps.sh')], cwd=pathlib.Path('t', '..'))",
        "os.system(line)",
        "os.system('cd t && ../tool')",
        "os.waitpid(os.posix_spawn(python, words, os.environ), 0)",
        "os.spawnv(os.P_WAIT, python, words)",
        "os.spawnlp(os.P_WAIT, 'sh', 'sh', '-c', line)",
        "asyncio.run(wait(asyncio.create_subprocess_exec(*words)))",
    ],
)
def test_a_python_out_of_reach_is_a_gap_by_any_route(each_python, tmp_path, statement):
    record_by_variable(each_python.executable, tmp_path, statement)
    (gap,) = gaps(tmp_path)
    assert "left no trace here" in gap
    assert (check(tmp_path), check(tmp_path, "--allow-incomplete")) == (1, 0)


@pytest.mark.parametrize(
    "statement",
    [
        "subprocess.run([python, '-I', 'job.py'])",
        "subprocess.run([python, 'job.py'], env={})",
        "os.waitpid(os.posix_spawn(python, [python, '-E', 'job.py'], os.environ), 0)",
        "worker('spawn')",
        "worker('forkserver')",
    ],
)
def test_a_child_of_the_same_python_is_traced_without_the_switch(each_python, tmp_path, statement):
    record(each_python.executable, tmp_path, statement)
    assert gaps(tmp_path) == []
    assert check(tmp_path) == 1


@pytest.mark.parametrize("environment", ["None", "dict(A='1')"])
def test_such_a_child_sees_what_it_would_have_seen(each_python, tmp_path, environment):
    show = "import os, sys; print(os.environ, sys.orig_argv, sys._xoptions); os.system('env')"
    statement = f"subprocess.run([python, '-I', '-c', {show!r}], env={environment})"
    traced = record(each_python.executable, tmp_path, statement)
    plain = record(each_python.executable, tmp_path, statement, switch=())
    assert (traced.stdout, traced.stderr) == (plain.stdout, plain.stderr)
    assert len(list((tmp_path / "t").iterdir())) == 2


@pytest.mark.parametrize(
    "statement",
    [
        "subprocess.run(['echo', python])",
        "os.system(f'echo {line}; ls {python} # ; {line}')",
        "os.system(f'false && {python} job.py')",
        "os.system(f'{python} -c pass; {python} -c pass')",
        "subprocess.run([python, '--version'], env={})",
        "import contextlib\n    with contextlib.suppress(OSError): subprocess.run(['./broken'])",
        "import contextlib\n    with contextlib.suppress(OSError): subprocess.run(words, cwd='no')",
        "import contextlib\n    with contextlib.suppress(OSError): os.execv('no/python', words)",
        "with multiprocessing.get_context('spawn').Pool(2): pass",
    ],
)
def test_what_imported_nothing_unseen_is_no_gap(python, tmp_path, statement):
    record_by_variable(python.executable, tmp_path, statement)
    assert gaps(tmp_path) == []


@pytest.mark.parametrize(("value", "cause"), [("other/", "elsewhere"), ("0", "switched off")])
def test_a_childs_own_choice_is_kept_and_named(python, tmp_path, value, cause):
    statement = f"subprocess.run([python, 'job.py'], env=dict(IMPORTTRACE={value!r}))"
    record(python.executable, tmp_path, statement)
    (gap,) = gaps(tmp_path)
    assert "job.py" in gap
    assert cause in gap


def test_one_file_of_a_run_is_not_the_run(python, tmp_path):
    statement = "subprocess.run([python, 'job.py'])"
    record(python.executable, tmp_path, statement, ("-X", "importtrace=t.json"))
    (gap,) = gaps(tmp_path, "t.json")
    assert "record into a directory" in gap


def test_an_earlier_process_with_the_childs_pid_is_not_its_trace(python, tmp_path):
    record(python.executable, tmp_path, "subprocess.run([python, 'job.py'])")
    (child,) = (p for p in (tmp_path / "t").iterdir() if "importtrace_child" not in p.read_text())
    child.write_text(child.read_text().replace('"identity":"', '"identity":"1'))
    assert len(gaps(tmp_path)) == 1


def test_a_shell_that_activates_another_environment_is_a_gap(python, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", "other", cwd=tmp_path)
    record_by_variable(
        python.executable, tmp_path, "os.system('. other/bin/activate; python job.py')"
    )
    (gap,) = gaps(tmp_path)
    assert "other/bin/python job.py" in gap


def test_the_advice_for_another_environment_works(tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", "other", cwd=tmp_path)
    main = """
import os, subprocess, sys
passed = {name: os.environ[name] for name in sys.argv[1:]}
subprocess.run(["other/bin/python", "-c", "import wave"], env=passed)
"""
    write_files(tmp_path, {"main.py": main})
    said = importtrace("run", "-o", "t/", sys.executable, "main.py", cwd=tmp_path).stderr
    assert "left no trace here: other/bin/python" in said
    assert "pass IMPORTTRACE on to it" in " ".join(said.split())
    command = (sys.executable, "main.py", "IMPORTTRACE")
    importtrace("run", "-o", "u/", *command, cwd=tmp_path)
    assert gaps(tmp_path, "u/") == []


@pytest.mark.parametrize(
    "statement",
    [
        "subprocess.Popen([python, '-c', 'import os; os.read(0, 1)'])",
        "subprocess.Popen(f'read line; {python} -c pass', shell=True)",
        "os.fork() or os.read(0, 1)",
        "os.wait() if os.fork() else os._exit(0) if os.fork() else os.read(0, 1)",
    ],
)
def test_a_child_that_runs_on_is_a_gap_until_it_ends(python, tmp_path, statement):
    write_files(tmp_path, {"main.py": START.format(statement)})
    env = {**os.environ, "IMPORTTRACE": f"{tmp_path}/t/"}
    command = [python.executable, "main.py"]
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdin=subprocess.PIPE) as program:
        program.wait()
        assert any("a child process is still running" in gap for gap in gaps(tmp_path))
        assert (check(tmp_path), check(tmp_path, "--allow-incomplete")) == (1, 0)
    wait_until(lambda: gaps(tmp_path) == [])
