"""The recorder in an embedded interpreter, under CPython's own tests, and in a debug build."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support.installs import ROOT, Python, run
from support.rows import IMPORT, RELATIVE_IMPORT
from support.scripted import ask, by_name
from support.traces import Trace, read_all

SYSTEM_PYTHON = "/usr/bin/python3"
DEBUG_PYTHON = "/usr/bin/python3-dbg"


def venv_with_recorder(base, folder):
    if not Path(base).exists():
        pytest.skip(f"{base} is not installed")
    assert run(base, "-m", "venv", "--without-pip", folder).returncode == 0
    venv = Python(folder / "bin" / "python")
    settings = (f"PYTHON={base}", f"BUILD={folder / 'build'}", f"SITE={venv.site_packages}")
    built = run("make", "recorder", *settings, "CFLAGS=-O1", cwd=ROOT, env={"MAKEFLAGS": ""})
    assert built.returncode == 0, built.stderr
    return venv


@pytest.fixture(scope="module")
def system_python(tmp_path_factory):
    return venv_with_recorder(SYSTEM_PYTHON, tmp_path_factory.mktemp("system"))


def embedder(each_python, tmp_path, name):
    query = "import json, sysconfig; print(json.dumps(sysconfig.get_config_vars()))"
    config = json.loads(each_python.run("-c", query).stdout)
    library = Path(config["LIBDIR"], f"libpython{config['LDVERSION']}.so")
    if not library.exists():
        pytest.skip(f"this Python has no {library.name} to embed")
    venv = each_python.copy_into(tmp_path / "venv")
    program = venv.executable.with_name("embedder")
    source = Path(__file__).with_name("programs") / name
    linking = (library, f"-Wl,-rpath,{library.parent}", "-Wl,--allow-shlib-undefined")
    built = run("cc", f"-I{config['INCLUDEPY']}", source, *linking, "-o", program)
    assert built.returncode == 0, built.stderr

    # An embedded Python finds its venv through the python3 on PATH.
    env = {"PATH": str(program.parent), "IMPORTTRACE": str(tmp_path / "trace.json")}
    return program, env


def test_embedding_program_with_its_own_builtin_module(each_python, tmp_path):
    program, env = embedder(each_python, tmp_path, "embeds_python.c")
    result = run(program, "import host; print(host)", "import host, keyword", env=env)
    assert (result.returncode, result.stdout, result.stderr) == (
        0,
        "<module 'host' (built-in)>\n",
        "",
    )
    trace = Trace(tmp_path / "trace.json")
    assert trace.complete
    assert len(trace.find("module", "host", kind="builtin", result="loaded")) == 2
    assert len(trace.find("import", "colorsys", via="c", result="loaded")) == 2


def test_file_that_an_embedding_program_runs_is_a_module(each_python, tmp_path):
    program, env = embedder(each_python, tmp_path, "runs_a_file.c")
    source = "import colorsys, time\ntime.sleep(0.02)"
    result = run(program, source, env=env | {"IMPORTTRACE_LINES": "1"})
    assert (result.returncode, result.stderr) == (0, "")
    module = Trace(tmp_path / "trace.json").one("module", "application", result="loaded")
    assert "colorsys" in {span.name for span in module.descendants()}
    lines = [line for span in module.descendants() for line in span["lines"] or ()]
    assert any(line.startswith("2 2 ") for line in lines)
    report = ask("report", tmp_path / "trace.json")
    assert by_name(report["modules"])["application"]["total_us"] >= 20_000
    assert report["evidence"]["processes"][0]["untimed_us"] >= 20_000
    assert any("is a gap" in note for note in report["notes"])

    traced, plain = run(program, "1 / 0", env=env), run(program, "1 / 0", env={"PATH": env["PATH"]})
    assert (traced.returncode, traced.stderr) == (1, plain.stderr)
    raised = Trace(tmp_path / "trace.json").one("module", "application")
    assert raised["error"] == "ZeroDivisionError"


def outcomes(python, suite, folder, env):
    result = python.run("-m", "test", "-v", suite, cwd=folder, env=env, timeout=600)
    tests = re.findall(r"^test\w+ \((\S+)\)", result.stdout, re.MULTILINE)
    failures = re.findall(r"^(?:FAIL|ERROR): (.*)", result.stdout, re.MULTILINE)
    totals = re.findall(r"^(?:OK|FAILED)\b.*", result.stdout, re.MULTILINE)
    return tests, failures, totals, result.returncode


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "suite",
    ["test_importlib", "test_import", "test_zipimport", "test_runpy", "test_pkg", "test_warnings"],
)
def test_cpythons_own_tests_give_the_same_results(system_python, tmp_path, suite):
    if system_python.run("-c", f"import test.{suite}").returncode:
        pytest.skip("CPython's tests are not installed; Debian has them in libpython3.X-testsuite")
    untraced = outcomes(system_python, suite, tmp_path, {})
    assert untraced[0]
    assert outcomes(system_python, suite, tmp_path, {"IMPORTTRACE": f"{tmp_path}/out/"}) == untraced
    assert any(trace.find("module", f"test.{suite}") for trace in read_all(tmp_path / "out"))


@pytest.mark.unsanitized
def test_100_000_imports_leak_no_references(tmp_path):
    debug_python = venv_with_recorder(DEBUG_PYTHON, tmp_path / "venv")
    shutil.copytree(Path(__file__).with_name("programs") / "many_imports", tmp_path / "program")
    trace = tmp_path / "trace.json"
    settings = ("-X", "importtrace_hits=all", "-X", "importtrace_max_mb=1000")
    result = debug_python.record(trace, *settings, "main.py", cwd=tmp_path / "program", timeout=600)
    assert result.returncode == 0, result.stderr
    with trace.open() as lines:
        rows = (
            json.loads(line[1:])["args"]["rows"] for line in lines if "importtrace_rows" in line
        )
        assert sum(row[0] in (IMPORT, RELATIVE_IMPORT) for each in rows for row in each) > 100_000
    # One reference lost in any round would show as a thousand.
    assert abs(int(result.stdout)) < 50
