"""A figure is what one process pays, and folding a large folder changes no answer."""

import json
import statistics

import pytest

from support.installs import importtrace, write_files
from support.scripted import ask, by_name, show

WORKERS = 60
# Each worker has about 2,400 spans, so the reader folds the last third of them.
SERVER = f"""
    import os
    for worker in range({WORKERS}):
        if os.fork() == 0:
            import views
            if worker == {WORKERS - 3}:
                import rare
            if worker >= {WORKERS - 2}:
                import broken
            os._exit(0)
        os.wait()
"""
VIEWS = "import os\n" * 2400


def only_figures(items):
    keys = ("self_us", "total_us", "retained_us", "cpu_us", "memory_kb", "hits")
    return {item["name"]: [item[key] for key in keys] for item in items if item["total_us"]}


@pytest.fixture(scope="module")
def runs(python, tmp_path_factory):
    """Three runs of one program, of which the slowest has an argument and another module."""
    folder = tmp_path_factory.mktemp("runs")
    main = "import sys, slow\nif sys.argv[1:]:\n    import extra"
    files = {"main.py": main, "slow.py": "import csv", "extra.py": "import time; time.sleep(1)"}
    write_files(folder, files)
    for arguments in ([], ["--verbose"], []):
        assert python.record("t/", "main.py", *arguments, cwd=folder).returncode == 0
    return folder / "t"


@pytest.fixture(scope="module")
def server(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    files = {"main.py": SERVER, "views.py": VIEWS, "rare.py": "", "broken.py": "import absent"}
    write_files(folder, files)
    assert python.record("t/", "main.py", cwd=folder).returncode == 0
    return folder / "t"


def test_runs_of_one_program_have_the_figures_of_the_median_one(runs):
    report = ask("report", runs)
    [median] = [process for process in report["processes"] if process["median"]]
    assert median["total_us"] == statistics.median(p["total_us"] for p in report["processes"])
    assert median["like_count"] == 3
    pick = ("--process", median["pid"])
    alone = ask("report", runs, *pick)
    for key in ("total_us", "cpu_us", "memory_kb", "hits", "phases_us"):
        assert report[key] == alone[key]
    for key in ("modules", "packages"):
        assert only_figures(report[key]) == only_figures(alone[key])
    without = ("savings", runs, "--without", "slow")
    assert ask(*without)["saved_us"] == ask(*without, *pick)["saved_us"]
    folded = ("report", runs, "--format", "folded")
    assert importtrace(*folded).stdout == importtrace(*folded, *pick).stdout


@pytest.mark.parametrize(
    "words", [["report"], ["savings"], ["why", "slow"], ["check", "--max-ms", "9999"]]
)
def test_every_command_gives_the_count(runs, words):
    assert "the median of 3 like processes" in show(*words, runs)


def test_a_module_that_the_median_run_lacks_is_still_judged_and_explained(runs):
    assert importtrace("check", runs, "--forbid", "extra").returncode == 1
    [verbose] = [p for p in ask("report", runs)["processes"] if "--verbose" in p["argv"]]
    assert f"For its cost, add --process {verbose['pid']}." in show("why", "extra", runs)


def test_a_master_and_its_median_worker_add_up(server):
    report = ask("report", server)
    master, worker = (process for process in report["processes"] if process["median"])
    assert (master["like_count"], worker["like_count"]) == (1, WORKERS)
    assert report["total_us"] == pytest.approx(master["total_us"] + worker["total_us"], abs=0.01)
    limit = str(report["total_us"] / 1000 + 0.1)
    checked = importtrace("check", server, "--max-ms", limit, "--allow-incomplete")
    assert checked.returncode == 0
    assert "2 kinds of process" in checked.stdout


def test_folding_changes_no_figure(server, tmp_path):
    """The processes of one file are never folded."""
    joined = tmp_path / "joined.json"
    texts = (path.read_text() for path in server.iterdir())
    lines = (line.strip("[],") for text in texts for line in text.splitlines())
    joined.write_text(json.dumps([json.loads(line) for line in lines if line]))
    folded, whole = ask("report", server), ask("report", joined)
    assert len(folded["threads"]) < len(whole["threads"]) == WORKERS + 1
    for report in (folded, whole):
        for process in report["processes"]:
            del process["trace"]
    for key in ("total_us", "processes", "roles", "late", "modules", "failures"):
        assert folded[key] == whole[key]
    assert by_name(folded["modules"])["views"]["per_process"]["count"] == WORKERS


def test_what_only_the_last_workers_did_is_kept(server):
    assert importtrace("check", server, "--forbid", "rare", "--allow-incomplete").returncode == 1
    assert "rare" in importtrace("preload", server).stdout
    assert "absent" in importtrace("doctor", server).stdout


def test_a_folded_process_can_be_picked(server):
    report = ask("report", server)
    whole = {thread["pid"] for thread in report["threads"]}
    process = next(process for process in report["processes"] if process["pid"] not in whole)
    alone = ask("report", server, "--process", process["pid"])
    assert alone["total_us"] == process["total_us"]
    assert "views" in by_name(alone["modules"])
