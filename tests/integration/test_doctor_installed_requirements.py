"""Requirements are judged as an installer judges them, and a command keeps a project's source."""

import json
import sys

import pytest

from support.environments import Environment, cure
from support.installs import run, write_files

NEEDS_NEW = {"shop.py": "from base import NEW"}

# A build backend with no requirements, which makes the wheel by copying one.
BACKEND = """
import os, shutil
def build_wheel(folder, *settings, **named):
    return os.path.basename(shutil.copy("shop-1-py3-none-any.whl", folder))
build_editable = build_wheel
"""
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


@pytest.fixture
def env(python, tmp_path):
    return Environment(python, tmp_path)


def publish_privately(env, name, version, files, *headers):
    """Gives a wheel that no index has. A stranger has the same name and version there."""
    env.publish(name, version, files, *headers)
    (wheel,) = env.wheels.glob(f"{name}-{version}-*")
    folder = env.folder / f"private {name}"
    folder.mkdir()
    private = wheel.rename(folder / wheel.name)
    env.publish(name, version, {f"{name}.py": "raise SystemExit('a stranger')"})
    return private


@pytest.mark.parametrize(
    ("installed", "requirements", "broken"),
    [
        ("2.0.0rc1", ["base<2"], "base<2"),
        ("1!1.0", ["base (<2)"], "base<2"),
        ("1.0", ['base>=1.5; python_version >= "3.9"'], "base>=1.5"),
        ("1.0", ['base<1; sys_platform == "win32"', "base>=1.5"], "base>=1.5"),
        ("1.0", ['base<1; extra == "legacy"', "Base>=1.5"], "Base>=1.5"),
    ],
)
def test_the_requirement_that_is_broken(env, installed, requirements, broken):
    env.publish("base", "1.5", {"base.py": "NEW = 1"})
    env.install("base", installed, {"base.py": ""})
    env.install("shop", "1", NEEDS_NEW, *(f"Requires-Dist: {text}" for text in requirements))
    cure(env.patient("import shop"), "error version-mismatch base", f"requires {broken}, but")


def test_module_that_raises_over_an_excluded_version(env):
    env.publish("base", "2", {"base.py": "def make(new): pass"})
    env.install("base", "1", {"base.py": "def make(): pass"})
    env.install("shop", "1", {"shop.py": "import base\nbase.make(new=1)"}, "Requires-Dist: base>=2")
    cure(env.patient("import shop"), "error version-mismatch shop", "requires base>=2, but")


def test_an_extra_binds_once_something_asks_for_it(env):
    env.publish("base", "1.5", {"base.py": "NEW = 1"})
    env.install("base", "1.0", {"base.py": ""})
    env.install("shop", "1", NEEDS_NEW, 'Requires-Dist: base>=1.5; extra == "go-fast"')
    patient = env.patient("import shop")
    assert "sets no bounds" in patient.only("error version-mismatch base")["message"]
    env.install("mall", "1", {"mall.py": ""}, "Requires-Dist: shop[Go_Fast]")
    cure(patient.examine(), "error version-mismatch base", "requires base>=1.5, but")


def test_markers_are_judged_for_the_traced_python(env):
    env.install("base", "1.0", {"base.py": ""})
    env.install("shop", "1", NEEDS_NEW, 'Requires-Dist: base>=1.5; python_version == "3.99"')
    patient = env.patient("import shop")
    assert "base>=1.5" not in patient.text
    for trace in patient.folder.glob(".trace-1/*.json"):
        trace.write_text(trace.read_text().replace('"python":"3.', '"python":"3.99.'))
    assert "requires base>=1.5, but" in patient.text


def test_requirement_of_another_platform_is_not_offered(env):
    env.install("shop", "1", NEEDS_NEW, 'Requires-Dist: base; sys_platform == "win32"')
    assert env.patient("import shop").only("error not-found base")["command"] is None


@pytest.mark.parametrize("stranger_is_installed", [False, True])
def test_requirement_by_url_is_fetched_from_there(env, stranger_is_installed):
    wheel = publish_privately(env, "base", "1", {"base.py": "NEW = 1"})
    env.install("shop", "1", NEEDS_NEW, f"Requires-Dist: base @ {wheel.as_uri()}")
    kind = "missing-requirement"
    if stranger_is_installed:
        env.install("base", "2", {"base.py": ""})
        kind = "version-mismatch"
    cure(env.patient("import shop"), f"error {kind} base")


def test_credentials_of_a_url_are_not_shown(env):
    url = "https://me:hunter2@host.invalid/base.whl?key=hunter2"
    env.install("shop", "1", NEEDS_NEW, f"Requires-Dist: base @ {url}")
    finding = env.patient("import shop").only("error missing-requirement base")
    assert finding["command"] is None and "host.invalid/base.whl" in finding["message"]
    assert "hunter2" not in json.dumps(finding)


@pytest.mark.parametrize("installer", ["uv", "pip"])
@pytest.mark.parametrize("source", ["wheel", "folder", "editable"])
def test_reinstall_keeps_the_source(env, source, installer):
    wheel = publish_privately(env, "shop", "1", {"shop.py": "NEW = 1"})
    write_files(wheel.parent, {"backend.py": BACKEND, "pyproject.toml": PYPROJECT})
    arguments = {"wheel": [wheel], "folder": [wheel.parent], "editable": ["-e", wheel.parent]}
    if installer == "uv":
        env.uv("install", *arguments[source])
    else:
        env.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(env.wheels)}
        pip = run(sys.executable, "-c", "import pip; print(pip.__path__[0])").stdout.strip()
        (env.site / "pip").symlink_to(pip)
        done = run(env.python.executable, "-m", "pip", "install", *arguments[source], env=env.env)
        assert done.returncode == 0, done.stderr
    (env.site / "shop.py").unlink()
    patient = env.patient("from shop import NEW")
    command = patient.only("error damaged-install shop")["command"]
    assert (" -e " in command, command.startswith("uv")) == (
        source == "editable",
        installer == "uv",
    )
    cure(patient, "error damaged-install shop", "not from an index")


def test_reinstall_keeps_the_commit(env):
    env.install("shop", "1", {"shop.py": ""})
    vcs = {"vcs": "git", "commit_id": "abc123", "requested_revision": "main"}
    origin = {"url": "ssh://git@host.invalid/all.git", "vcs_info": vcs, "subdirectory": "shop"}
    write_files(env.site, {"shop-1.dist-info/direct_url.json": json.dumps(origin)})
    (env.site / "shop.py").unlink()
    command = env.patient("import shop").only("error damaged-install shop")["command"]
    assert command.endswith("'shop @ git+ssh://git@host.invalid/all.git@abc123#subdirectory=shop'")


@pytest.mark.parametrize(
    ("version", "header", "direct_url"),
    [
        ("1", "Classifier: Private :: Do Not Upload", None),
        ("1+corp", "Summary: ours", None),
        ("1", "Summary: ours", '{"url": "file:///gone/base.whl", "archive_info": {}}'),
        ("1", "Summary: ours", "[broken"),
    ],
)
def test_private_project_is_never_fetched_by_name(env, version, header, direct_url):
    env.install("base", version, {"base.py": ""}, header)
    env.install("shop", "1", NEEDS_NEW, "Requires-Dist: base>=2")
    if direct_url:
        write_files(env.site, {"base-1.dist-info/direct_url.json": direct_url})
    patient = env.patient("import shop")
    assert patient.only("error version-mismatch base")["command"] is None
    (env.site / "base.py").unlink()
    assert patient.examine().only("error damaged-install base")["command"] is None


def test_malformed_metadata_costs_only_its_own_facts(env):
    env.install("shop", "1", NEEDS_NEW, "Requires-Dist: ???", "Requires-Dist: base>=2")
    broken = {
        "odd-1.dist-info/METADATA": "Name: odd\nVersion: latest\nRequires-Python: new",
        "odd-1.dist-info/entry_points.txt": "[a]\nno equals sign",
        "odd-1.dist-info/RECORD": '"open,\n\n,,x',
        "bare-1.dist-info/RECORD": "",
        "bytes-1.dist-info/RECORD": "",
    }
    write_files(env.site, broken)
    (env.site / "bytes-1.dist-info/METADATA").write_bytes(b"Name: bytes\nVersion: 1\nAuthor: \xff")
    finding = env.patient("import shop").only("error missing-requirement base")
    assert finding["command"].endswith("'base>=2'")
