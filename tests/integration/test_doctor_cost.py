"""Bytecode, searches, side effects and lazy imports: what works, but wastes time."""

import os
import zipfile

import pytest

from support.installs import write_files
from support.patients import Patient, evidence
from support.scripted import Script, ask

SHOP = {"main.py": "import shop.cart", "shop/__init__.py": "", "shop/cart.py": "SIZE = 3"}


def about_bytecode(findings):
    return [found for found in findings if found["kind"] == "stale-bytecode"]


def test_cache_that_cannot_be_written(each_python, tmp_path):
    # A file in the folder's place stops root too.
    patient = Patient(each_python, tmp_path, {**SHOP, "shop/__pycache__": ""})
    finding = patient.only("note stale-bytecode shop")
    assert "2 modules are compiled at every start" in finding["message"]
    assert finding["cost_us"] > 0
    patient.run_command(finding)
    assert len(list(tmp_path.glob(".cache/pycache/**/shop/*.pyc"))) == 2


@pytest.mark.parametrize("options", [["-B"], ["-B", "-O"]], ids=" ".join)
def test_stale_cache_that_is_never_replaced(each_python, tmp_path, options):
    patient = Patient(each_python, tmp_path, SHOP, *options[1:], "main.py")
    write_files(tmp_path, {"shop/cart.py": "SIZE = 300"})
    patient.arguments = [*options, "main.py"]
    patient.run_command(patient.examine().only("note stale-bytecode shop.cart"))
    assert patient.examine().summary == []


def test_recompiling_once_is_benign_and_in_every_run_is_not(python, tmp_path):
    write_files(tmp_path, SHOP)
    for run in (1, 2, 3):
        os.utime(tmp_path / "shop/cart.py", (run * 10, run * 10))
        env = {"PYTHONDONTWRITEBYTECODE": ""}
        python.record(f"{tmp_path}/runs/run-{run}/", "main.py", cwd=tmp_path, env=env)
    (once,) = about_bytecode(ask("doctor", "--all", tmp_path / "runs/run-2")["findings"])
    assert "The next start will be faster" in once["message"]
    every = ask("doctor", tmp_path / "runs")["findings"]
    assert any("shop.cart is compiled in more than one run" in found["message"] for found in every)


def test_source_in_a_zip_file(python, tmp_path):
    with zipfile.ZipFile(tmp_path / "app.zip", "w") as archive:
        archive.writestr("packed.py", "")
    patient = Patient(python, tmp_path, {"main.py": "import packed"}, env={"PYTHONPATH": "app.zip"})
    assert "zip file" in about_bytecode(patient.everything)[0]["message"]


@pytest.mark.parametrize(("compile_ms", "shown"), [(19, 0), (20, 1)])
def test_missing_cache_counts_only_when_it_costs(tmp_path, compile_ms, shown):
    script = Script()
    args = {"result": "loaded", "origin": "/app/a.py", "bytecode": "missing"}
    with script.statement("a", 1, "loaded"), script.span("module", "a", **args):
        script.leaf("loader", "compile", compile_ms)
        script.leaf("loader", "body", 50)
    findings = ask("doctor", script.save(tmp_path / "t.json"))["findings"]
    assert [found["cost_us"] for found in findings] == [compile_ms * 1000] * shown


def test_many_entries_that_supply_nothing(each_python, tmp_path):
    files = {f"idle{number}/notes.txt": "" for number in range(12)}
    files |= {"main.py": "import used, keyword, colorsys", "lib/used.py": ""}
    path = ":".join([*(f"idle{number}" for number in range(12)), "lib"])
    patient = Patient(each_python, tmp_path, files, env={"PYTHONPATH": path})
    finding = patient.only("note slow-search ")
    assert finding["message"].startswith("12 folders on sys.path supplied no module")
    assert finding["cost_us"] > 0
    patient.env["PYTHONPATH"] = "idle0:lib"
    patient.assert_cured()


def searches(folder, times_ms, **finder):
    script = Script()
    for line, ms in enumerate(times_ms, 1):
        with script.statement(f"m{line}", line, "loaded"), script.span("module", f"m{line}"):
            script.leaf("finder", "Slow", ms, module=f"m{line}", **finder)
    return ask("doctor", script.save(folder / "t.json"))["findings"]


@pytest.mark.parametrize("finder", [{"role": "meta"}, {"role": "entry", "entry": "/nfs"}], ids=str)
def test_slow_place_is_told_from_one_pause(tmp_path, finder):
    (finding,) = searches(tmp_path, [3] * 6, **finder)
    assert (finding["kind"], finding["cost_us"]) == ("slow-search", 18000)
    assert "18.0 ms in 6 failed searches" in finding["message"]
    assert searches(tmp_path, [0, 0, 90, 0, 0, 0], **finder) == []


@pytest.mark.parametrize(
    ("call", "action", "target"),
    [
        ("subprocess.run(['true', 'secret'])", "starts a subprocess", "subprocess.Popen true"),
        ("socket.getaddrinfo('127.0.0.1', 1)", "uses the network", "socket.getaddrinfo 127.0.0.1"),
    ],
    ids=["subprocess", "network"],
)
def test_side_effect_at_import(each_python, tmp_path, call, action, target):
    files = {"main.py": "import eager", "eager.py": f"import socket, subprocess\n{call}"}
    patient = Patient(each_python, tmp_path, files)
    finding = patient.only("warning side-effect eager")
    assert action in finding["message"]
    assert evidence(finding) == ["main.py:1 import eager", f"eager.py:2 {target}"]
    deferred = f"import socket, subprocess\ndef later(): {call}"
    write_files(tmp_path, {"main.py": "import eager\neager.later()", "eager.py": deferred})
    patient.assert_cured()


def test_side_effect_of_a_library_points_at_the_users_import(python, tmp_path):
    files = {"main.py": "import lib", "site-packages/lib.py": "import os\nos.system('true')"}
    patient = Patient(python, tmp_path, files, env={"PYTHONPATH": "site-packages"})
    assert "`import lib` at main.py:1" in patient.only("note side-effect lib")["fix"]


# The audit hook stands in for a slow name server, and ends the call before anything is sent.
SLOW_DNS = """
import socket, sys, time
def stall(event, _):
    if event == "socket.gethostbyname":
        time.sleep(0.3)
        raise OSError
sys.addaudithook(stall)
import lib
"""


def test_side_effect_has_its_cost(each_python, tmp_path):
    lib = "import socket\ntry:\n    socket.gethostbyname('localhost')\nexcept OSError:\n    pass"
    files = {"main.py": SLOW_DNS, "site-packages/lib.py": lib}
    patient = Patient(each_python, tmp_path, files, env={"PYTHONPATH": "site-packages"})
    finding = patient.only("note side-effect lib")
    assert finding["cost_us"] > 200_000 and "It then waits for" in finding["message"]


def test_body_that_dominates_start_up(python, tmp_path):
    app = "import time\ndef checked(f):\n    time.sleep(0.15)\n"
    app += "class Speller:\n    @checked\n    def a(): pass\n    @checked\n    def b(): pass"
    patient = Patient(python, tmp_path, {"main.py": "import app", "app.py": app}, is_slow=True)
    assert "run --lines" in patient.only("note slow-body app")["fix"]
    patient.arguments = ["-X", "importtrace_lines", "main.py"]
    finding = patient.examine().only("note slow-body app")
    assert "goes to app.checked, in 2 calls" in finding["message"]
    assert evidence(finding)[1].startswith("app.py:4 class Speller:")


@pytest.mark.parametrize(
    ("times_ms", "reported"),
    [([90], []), ([150, 90], ["m0"]), ([150] * 6, []), ([600] + [90] * 40, ["m0"])],
)
def test_which_bodies_are_slow(tmp_path, times_ms, reported):
    script = Script()
    for number, ms in enumerate(times_ms):
        script.load(f"m{number}", number + 1, ms)
    findings = ask("doctor", script.save(tmp_path / "trace.json"))["findings"]
    assert [found["module"] for found in findings if found["kind"] == "slow-body"] == reported


HEAVY = {"heavy/__init__.py": "", "heavy/base.py": "class Base: pass"}


@pytest.mark.parametrize(
    ("declaration", "use"),
    [
        ("lazy from heavy.base import Base", "Base"),
        ("lazy import heavy.base", "heavy.base.Base"),
        ("lazy from heavy import base", "base.Base"),
    ],
)
@pytest.mark.versions(15)
def test_lazy_import_that_start_up_uses(each_python, tmp_path, declaration, use):
    files = {**HEAVY, "main.py": "import app", "app.py": f"{declaration}\nclass App({use}): pass"}
    patient = Patient(each_python, tmp_path, files)
    (finding,) = patient.findings
    assert (finding["kind"], finding["line"]) == ("lazy-defeated", 1)
    assert evidence(finding)[1] == f"app.py:2 class App({use}): pass  (the first use)"
    later = f"{declaration}\ndef make(): return {use}"
    write_files(tmp_path, {"main.py": "import app\napp.make()", "app.py": later})
    patient.assert_cured()


@pytest.mark.versions(15)
def test_lazy_import_that_another_statement_loads(each_python, tmp_path):
    files = {**HEAVY, "main.py": "lazy import heavy\nimport app", "app.py": "import heavy"}
    patient = Patient(each_python, tmp_path, files)
    patient.apply_edits(patient.only("note lazy-defeated heavy"))
    patient.assert_cured()
