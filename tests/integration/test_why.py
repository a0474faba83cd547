"""`why`, on real traces."""

import pytest

from support.installs import importtrace, write_files
from support.scripted import ask, show

FILES = {
    "main.py": """
        import sys
        sys.path.append("env/site-packages")
        import reports
        import vendor
        import vendor.extra
        try:
            import absent
        except ImportError:
            pass
    """,
    "reports.py": "import plots\nimport tables\n",
    "plots.py": "import heavy\n",
    "tables.py": "pass\n\nimport heavy\n",
    "heavy.py": "",
    "env/site-packages/vendor/__init__.py": "from . import extra\nimport vendor_dependency\n",
    "env/site-packages/vendor/extra.py": "import vendor\n",
    "env/site-packages/vendor_dependency.py": "",
}


@pytest.fixture(scope="module")
def trace(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("why")
    write_files(folder, FILES)
    assert python.record(folder / "t.json", "main.py", cwd=folder).returncode == 0
    return folder / "t.json"


def sites(items):
    return [f"{item['file'].split('/')[-1]}:{item['line']}" for item in items]


def test_it_gives_the_chain_every_importer_and_the_smallest_cut(trace):
    answer = ask("why", "heavy", trace)
    assert sites(answer["chain"]) == ["main.py:3", "reports.py:1", "plots.py:1"]
    assert sites(answer["importers"]) == ["plots.py:1", "tables.py:3"]
    assert [item["importer"] for item in answer["importers"]] == ["plots", "tables"]
    assert sites(answer["cut"]) == ["main.py:3"]
    text = show("why", "heavy", trace)
    assert "First loaded by\nmain.py:3 import reports\nreports.py:1 import plots\n" in text
    assert "Also imported by\ntables.py:3 import heavy\n" in text
    assert text.index("To drop it") < text.index("Also imported by")


def test_the_users_own_statements_are_preferred(trace):
    answer = ask("why", "vendor_dependency", trace)
    assert sites(answer["cut"]) == ["main.py:4", "main.py:5"]
    assert [sites(other["statements"]) for other in answer["other_cuts"]] == [["__init__.py:2"]]
    cut = [f"--without={item['file']}:{item['line']}" for item in answer["cut"]]
    assert "vendor_dependency" in ask("savings", trace, *cut)["modules"]


def test_a_packages_own_submodules_are_not_why_it_loads(trace):
    importers = ask("why", "vendor", trace)["importers"]
    assert sites(item for item in importers if item["inside"]) == ["extra.py:1"]
    assert "extra.py:1" not in show("why", "vendor", trace)


def test_a_package_is_also_valued_with_its_submodules(trace):
    answer, saving = ask("why", "vendor", trace), ask("savings", trace, "--without=vendor")
    assert answer["retained_us"] < answer["with_submodules_us"] == saving["saved_us"]


def test_it_shows_the_search_entry_by_entry(trace):
    search = ask("why", "vendor", trace)["search"]
    entries = [item for item in search if item["role"] == "entry"]
    assert entries[0]["entry"] == str(trace.parent)
    assert [item["entry"] for item in entries if item["found"]] == ["env/site-packages"]
    assert "BuiltinImporter" in [item["finder"] for item in search if not item["found"]]


def test_it_explains_modules_that_did_not_load_here(trace):
    absent = ask("why", "absent", trace)
    assert (absent["state"], sites(absent["importers"])) == ("not_found", ["main.py:7"])
    assert absent["search"] and not any(item["found"] for item in absent["search"])
    preloaded = ask("why", "sys", trace)
    assert (preloaded["state"], preloaded["cut"]) == ("preloaded", [])
    assert "main.py:1" in sites(item for item in preloaded["importers"] if item["file"])


def test_importlib_reading_files_is_no_importer_of_io(trace):
    assert {item["importer"] for item in ask("why", "_io", trace)["importers"]} <= {"site"}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("haevy", "heavy"), ("Heavy", "heavy"), ("heavy.py", "heavy"), ("extra", "vendor.extra")],
)
def test_it_suggests_near_names(trace, typed, meant):
    result = importtrace("why", typed, trace)
    assert result.returncode == 2
    assert f"nothing imported '{typed}'; did you mean {meant}" in result.stderr
