"""An install for another system works there. tests/systems.mk makes the environments."""

import json
import os
import re
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest

from support.installs import run, write_files
from support.systems import emulated, libraries_of
from support.traces import read_all
from support.wheels import LICENCES, licences_of

SYSTEM = os.environ["SYSTEM"]
DESCRIBE = """
import os
is_musl = "musl/libc.so" in open("/proc/self/maps").read()
print(os.uname().machine, "musl" if is_musl else os.confstr("CS_GNU_LIBC_VERSION"))
"""
PROGRAM = {
    "main.py": "import shop",
    "shop.py": "import colorsys\ndef paint():\n    return colorsys.ONE_THIRD",
    "broken.py": "import shopp",
}


@pytest.fixture
def command(each_python, tmp_path):
    write_files(tmp_path, PROGRAM)

    def output(*arguments, status=0):
        program = each_python.executable.with_name("importtrace")
        result = run(*emulated(program), *arguments, cwd=tmp_path)
        assert result.returncode == status, result.stderr
        return result.stdout

    return output


def test_the_interpreter_runs_on_that_system(each_python):
    assert each_python.run("-c", DESCRIBE).stdout.startswith(SYSTEM)


def test_the_commands_load_that_system_and_their_own_libraries(each_python):
    folder = each_python.executable.parent
    for program in ("importtrace", "importtrace-ebpf"):
        loaded = {path.name.split(".")[0]: path for path in libraries_of(folder / program)}
        if "musl" in SYSTEM:
            assert any(name.startswith("ld-musl") for name in loaded)
            continue
        assert "/sysroot/" in str(loaded["libc"]) or "2.28" not in SYSTEM
        for name in ("libcjson", "libbpf", "libelf") if "ebpf" in program else ("libcjson",):
            assert loaded[name].parent.match("site-packages/importtrace/libraries")


if "glibc" in SYSTEM:

    def test_the_wheel_names_the_licence_of_each_library(each_python):
        (origin,) = each_python.site_packages.glob("importtrace-*/direct_url.json")
        wheel = url2pathname(urlparse(json.loads(origin.read_text())["url"]).path)
        terms, files, libraries = licences_of(wheel)
        assert libraries == {"libcjson", "libbpf", "libelf"}
        assert terms == {"MIT"} | {LICENCES[name] for name in libraries}
        assert {"libcjson/LICENSE", "libbpf/LICENSE.BSD-2-Clause", "libelf/COPYING-LGPLV3"} < files


def test_a_program_is_traced_and_explained(each_python, command):
    command("run", "-o", "trace/", "--", each_python.executable, "main.py")
    assert re.search(r"shop\.py:1", command("why", "colorsys", "trace/"))
    assert "shop" in {
        module["name"] for module in json.loads(command("report", "trace/", "--json"))["modules"]
    }
    assert "</html>" in command("report", "trace/", "--format", "html", "-o", "-")
    assert "colorsys" in command("savings", "trace/", "--json")


def test_a_second_run_replaces_the_first_and_its_failure_is_diagnosed(
    each_python, command, tmp_path
):
    for _ in range(2):
        command("run", "-o", "trace/", "--", each_python.executable, "broken.py", status=1)
    assert len(list(tmp_path.glob("trace/*.json"))) == 1
    assert re.search(r"\bshop\b", command("doctor", "trace/"))


# An emulated program cannot be probed, so those go to tests/guests.
if SYSTEM.startswith(os.uname().machine):

    @pytest.mark.skipif(os.geteuid() != 0, reason="the probes need root")
    def test_the_probes_record_a_start(each_python, command, tmp_path):
        command("run", "--ebpf", "-o", "trace/", "--", each_python.executable, "main.py")
        (trace,) = read_all(tmp_path / "trace")
        assert trace.one("module", "encodings")
        assert trace.one("import", "colorsys", result="loaded")["line"] == 1
