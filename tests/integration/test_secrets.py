"""A secret in every place that a program can hold one, and a search of every output for it."""

import gzip
import json
import re

import pytest

from support.installs import COMMAND, importtrace, run, write_files
from support.probes import needs_probes
from support.scripted import Script

URL = "https://user:PLANTED-login@host.invalid/path?key=PLANTED-query"
ENVIRONMENT = {
    "TOKEN": "PLANTED-variable",
    "REMOVED": "PLANTED-removed",
    "ESCAPED": "PLANTED-\\é€\nsecond line",
    "DATABASE_URL": "postgres://shop:PLANTED-password@db.invalid/shop",
    "PLUGIN": "absent_plugin",
}
ARGUMENTS = ["serve", "--key=PLANTED-joined", "--key", "PLANTED-next", "-pPLANTED-short", URL]
FILES = {
    "main.py": """
import os, sys
try:
    import rejects
except ImportError:
    pass
import holds
raise RuntimeError(f"giving up: {holds.ALL} {os.environ['ESCAPED']!r}") from KeyError(holds.ALL)
""",
    "rejects.py": """
import os, sys
raise ImportError(f"rejected {os.environ['TOKEN']} {sys.argv[4]} {sys.argv[6]}")
""",
    "holds.py": """
import ctypes, importlib, multiprocessing, os, sqlite3, subprocess, sys, threading, warnings
import importtrace, time

URL, TOKEN, GIVEN = sys.argv[6], os.environ["TOKEN"], sys.argv[4]
WORD = "planted".upper()
os.environ["LATER"] = WORD + "-set-later"
PASSWORD = os.environ["DATABASE_URL"].split(":")[2].split("@")[0]
ALL = " ".join([TOKEN, GIVEN, PASSWORD, os.environ.pop("REMOVED"), os.environ["LATER"], URL])

def in_thread(work, *arguments, **options):
    def body():
        import colorsys
        work(*arguments, **options)
    thread = threading.Thread(target=body, name="job " + TOKEN)
    thread.start()
    thread.join()

def attempt(work, *arguments, **options):
    try:
        work(*arguments, **options)
    except Exception:
        pass
    in_thread(work, *arguments, **options)

def fail(kind):
    raise kind(ALL)

def set_title():
    title = ctypes.c_void_p.in_dll(ctypes.CDLL(None), "program_invocation_name")
    text = f"server --key={WORD} {WORD}".encode()
    ctypes.memmove(title.value, text + bytes(1), len(text) + 1)
    import sched

sys.path.append(URL)
attempt(importlib.import_module, os.environ["PLUGIN"])
attempt(importlib.import_module, URL)
attempt(exec, compile("import wave, absent", URL, "exec"), {})
for kind in (ImportError, SyntaxError, KeyError, OSError, SystemExit):
    in_thread(fail, kind)
warnings.warn(ALL)
importtrace.mark("saw " + TOKEN)
attempt(subprocess.Popen, f"absent-tool --token={WORD}")
attempt(subprocess.Popen, f"absent-tool {WORD}")
attempt(subprocess.run, f"exec sleep 60 # {WORD}", shell=True, timeout=0.01)
attempt(subprocess.run, ["false", WORD], check=True)
attempt(os.system, f"KEY={WORD} true {WORD}")
attempt(os.execv, f"absent-tool --token={WORD}", [WORD])
attempt(sqlite3.connect, f"file:shop.db?mode=memory&key={WORD}", uri=True)
attempt(open, URL)
subprocess.run([sys.executable, "-c", f"import sys; sys.exit('{WORD}')", WORD])
subprocess.run([sys.executable, "-I", "-c", f"'{WORD}'", WORD], env={"KEY": WORD})
SLOW = time.sleep(0.05), dict(password="PLANTED-literal")  # PLANTED-comment
context = multiprocessing.get_context("fork")
for work in (lambda: __import__("sched"), set_title):
    child = context.Process(target=work, name="job " + TOKEN)
    child.start()
    child.join()
""",
}


def formats_of(command, trace):
    """Those that the command lists when it refuses one, so that a new format is searched too."""
    listed = importtrace(command, trace, "-f", "?").stderr.splitlines()[0]
    return re.findall(r"[a-z-]+", re.search(r"one of (.*), not", listed)[1])


def outputs_of(trace, folder):
    found = {}
    for command in ("report", "export"):
        for name in formats_of(command, trace):
            path = folder / f"{command}.{name}"
            result = importtrace(command, trace, "-f", name, "-o", path)
            assert result.returncode == 0, result.stderr
            data = path.read_bytes()
            data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
            found[path.name] = data.decode(errors="replace") + result.stderr
    for words in (["doctor"], ["savings"], ["check", "--forbid=holds"], ["diff", trace]):
        for option in ([], ["--json"]):
            result = importtrace(*words, trace, *option)
            found[f"{words[0]} {option}"] = result.stdout + result.stderr
    assert {"report.html", "report.svg", "export.otlp", "export.chrome"} <= set(found)
    return found


def leaks(texts):
    found = {name: re.findall(r".{0,60}PLANTED.{0,20}", text) for name, text in texts.items()}
    return {name: places[:3] for name, places in found.items() if places}


def search_everything(python, folder, *options):
    write_files(folder, FILES)
    traces = f"{folder}/traces/"
    command = [python.executable, "-X", "key=PLANTED", "-W", "ignore:PLANTED", "main.py"]
    words = [COMMAND, "run", "-o", traces, *options, "--", *command, *ARGUMENTS]
    result = run(*words, cwd=folder, env=ENVIRONMENT)
    assert "RuntimeError: giving up: PLANTED-variable" in result.stderr
    stored = {path.name: path.read_text() for path in (folder / "traces").iterdir()}
    assert leaks(stored) == {}
    assert leaks(outputs_of(traces, folder)) == {}
    text = "".join(stored.values())
    assert '"main.py","serve","--key=…","--key","…","-p…","…"]' in text
    assert "rejected … … …" in text
    return text


@pytest.mark.matrix
def test_no_secret_reaches_a_trace_or_an_output(each_python, tmp_path):
    text = search_everything(each_python, tmp_path, "--lines", "--uses")
    for kept in ["absent-tool", "file:shop.db?…", "job …", "server --key=… …", "saw …"]:
        assert json.dumps(kept, ensure_ascii=False) in text
    assert "No module named 'absent_plugin'" in text
    assert "SLOW = time.sleep(0.05)" in (tmp_path / "report.html").read_text()
    assert "https://…@host.invalid/path?…" in text and "giving up: … …" in text


@needs_probes
def test_nor_through_the_probes(python, tmp_path):
    search_everything(python, tmp_path, "--ebpf")


def test_what_was_stored_without_the_rule_is_cleaned_as_it_is_read(tmp_path):
    script = Script(argv=["python", "main.py", *ARGUMENTS])
    script.event("M", None, "importtrace_path", path=[URL])
    for kind, name in [("process_name", "server --key PLANTED"), ("thread_name", "PLANTED-next")]:
        script.event("M", None, kind)
        script.events[-1]["args"] = {"name": name}
    with script.module("holds", 5, origin=URL):
        script.event("i", "effect", "subprocess.Popen", kind="subprocess", target="tool PLANTED")
        script.event("i", "effect", "sqlite3.connect", kind="file", target="file:a?key=PLANTED")
    script.event("M", None, "importtrace_uncaught", error="OSError", message=f"PLANTED-next {URL}")
    script.event("M", None, "importtrace_run", command="PLANTED-checksum")
    outputs = outputs_of(script.save(tmp_path / "old.json"), tmp_path)
    assert leaks(outputs) == {}
    assert "died of OSError.\n  … …" in outputs["report.text"]

    (tmp_path / "log").write_text(f"{URL}\nimport time: 5 | 5 | {URL}\nimport time: 5 | 5 | a\n")
    assert leaks(outputs_of(tmp_path / "log", tmp_path)) == {}


def test_run_tells_commands_apart_by_values_that_it_does_not_keep(python, tmp_path):
    for value in ("one", "two", "one"):
        importtrace("run", "-o", f"{tmp_path}/", "--", python.executable, "-c", "", value)
    assert len(list(tmp_path.glob("*.json"))) == 2
    assert len(list(tmp_path.glob("earlier-1/*.json"))) == 1
