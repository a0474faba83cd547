"""Presses Tab in the real shells."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest

from support.installs import COMMAND, importtrace, run, write_files

# Ctrl-T prints the line as it stands, between marks that the echo of this text does not hold.
SETUP = {
    "bash": r"""source <(importtrace completion bash)
        show() { printf '<%s>%s</%s>' line "$READLINE_LINE" line; READLINE_LINE=; }
        bind -x '"\C-t": show'""",
    "zsh": r"""autoload -U compinit; compinit -u -D; source <(importtrace completion zsh)
        show() { printf '<%s>%s</%s>' line "$BUFFER" line; BUFFER=; }
        zle -N show; bindkey -e; bindkey '^T' show""",
}
SETUP["zsh-fpath"] = SETUP["zsh"].replace("source <(importtrace completion zsh)", "")
SETUP["zsh-fpath"] = (
    "mkdir f; importtrace completion zsh > f/_importtrace; fpath+=$PWD/f\n" + SETUP["zsh-fpath"]
)
OPTIONS = {"bash": ["--norc", "--noprofile"], "zsh": ["-f"]}


class Terminal:
    def __init__(self, name, folder, env):
        shell = name.split("-")[0]
        self.master, slave = pty.openpty()
        streams = {"stdin": slave, "stdout": slave, "stderr": slave}
        self.process = subprocess.Popen(
            [shell, *OPTIONS[shell], "-i"], cwd=folder, env=env, start_new_session=True, **streams
        )
        os.close(slave)
        write_files(folder, {"setup": SETUP[name] + "\nprintf '<%s></%s>' line line"})
        self.press("source ./setup\n")

    def press(self, keys):
        os.write(self.master, keys.encode())
        screen = ""
        while not (shown := re.search("<line>(.*)</line>", screen)):
            assert select.select([self.master], [], [], 60)[0], screen
            screen += os.read(self.master, 4096).decode(errors="replace")
        return shown[1]

    def complete(self, line):
        return self.press(f"{line}\t\x14").rstrip(" =")

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.master)


class Fish:
    def __init__(self, folder, env):
        self.options = {"cwd": folder, "env": env}

    def complete(self, line):
        program = "importtrace completion fish | source; complete -C $argv[1]"
        result = run("fish", "--no-config", "-c", program, line, **self.options)
        assert result.stderr == ""
        start, _, word = line.rpartition(" ")
        offers = [row.split("\t")[0] for row in result.stdout.splitlines()]
        offers = [offer for offer in offers if offer.startswith(word)]
        return f"{start} {min(offers, key=len, default=word)}"

    def close(self):
        pass


@pytest.fixture(scope="module", params=["bash", "zsh", "zsh-fpath", "fish"])
def shell(request, tmp_path_factory):
    if not shutil.which(request.param.split("-")[0]):
        pytest.skip(f"{request.param} is not installed")
    folder = tmp_path_factory.mktemp("shell")
    write_files(folder, {"recorded.json": "", "program.py": "", "bin/unusual-tool": ""})
    (folder / "bin/unusual-tool").chmod(0o755)
    path = f"{COMMAND.parent}:{folder}/bin:/usr/bin:/bin"
    env = {"PATH": path, "HOME": str(folder), "TERM": "xterm"}
    shell = Fish(folder, env) if request.param == "fish" else Terminal(request.param, folder, env)
    yield shell
    shell.close()


# What is typed, then | and what Tab adds.
LINES = [
    "rep|ort",
    "--vers|ion",
    "help sav|ings",
    "report rec|orded.json",
    "report --form|at",
    "report --format fol|ded",
    "report --format=fol|ded",
    "report recorded.json -f tr|ee",
    "report --top rec|",
    "report --top 3 rec|orded.json",
    "why rec|",
    "why --json numpy rec|orded.json",
    "diff recorded.json rec|orded.json",
    "check --forbid a --forb|id",
    "check --rules rec|orded.json",
    "completion z|sh",
    "run --rep|eat",
    "run -o rec|orded.json",
    "run unusual-t|ool",
    "run -o out --repeat 3 -- unusual-t|ool",
    "run -- unusual-tool prog|ram.py",
    "run unusual-tool --rep|",
]


def test_tab(shell):
    lines = [f"importtrace {line}" for line in LINES]
    completed = [shell.complete(line.split("|")[0]) for line in lines]
    assert completed == [line.replace("|", "") for line in lines]


def test_another_shell_is_refused():
    result = importtrace("completion", "csh")
    assert (result.returncode, result.stdout) == (2, "")
    assert "bash|zsh|fish" in result.stderr
