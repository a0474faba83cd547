"""CI's own guard: a skip fails unless it is listed with its reason."""

import sys

import pytest

from support.installs import ROOT, run, write_files

SKIPS = {
    "call": "def test(): pytest.skip('no moon')",
    "mark": "@pytest.mark.skipif(True, reason='no moon')\ndef test(): pass",
    "xfail": "@pytest.mark.xfail(reason='no moon')\ndef test(): assert False",
    "module": "pytest.skip('no moon', allow_module_level=True)",
}


def run_pytest(folder, files, allowed):
    tests = {f"test_{name}.py": f"import pytest\n{source}" for name, source in files.items()}
    conftest = (ROOT / "tests" / "conftest.py").read_text()
    write_files(folder, {**tests, "conftest.py": conftest, "allowed": allowed})
    env = {
        "ALLOWED_SKIPS": "allowed",
        "PYTHONPATH": str(ROOT / "tests"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    options = ("-q", "--continue-on-collection-errors")
    return run(sys.executable, "-m", "pytest", *options, cwd=folder, env=env)


def listing(reason):
    tests = (f"test_{name}.py" + "::test" * (name != "module") for name in SKIPS)
    return [f"{test}  {reason}\n" for test in tests]


@pytest.mark.parametrize("allowed", [[], listing("no sun")], ids=["unlisted", "other-reason"])
def test_every_kind_of_skip_fails(tmp_path, allowed):
    result = run_pytest(tmp_path, SKIPS, "".join(allowed))
    assert result.returncode == 1
    assert all(line in result.stdout for line in listing("no moon"))


def test_listed_skips_pass(tmp_path):
    result = run_pytest(tmp_path, SKIPS, "".join(listing("no moon")))
    assert result.returncode == 0, result.stdout
    assert "3 skipped, 1 xfailed" in result.stdout


def test_a_test_for_other_versions_is_not_collected(tmp_path):
    minor = sys.version_info[1]
    marks = {"here": f"{minor}, {minor}", "later": minor + 1, "earlier": f"newest={minor - 1}"}
    files = {
        name: f"@pytest.mark.versions({mark})\ndef test(): pass" for name, mark in marks.items()
    }
    assert "\n1 passed in" in run_pytest(tmp_path, files, "").stdout
