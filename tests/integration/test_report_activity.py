"""`report`, on real traces of processes, threads and all else that goes on around imports."""

import re
import signal

import pytest

from support.installs import CASES, all_cases, case_versions, importtrace, read_case, write_files
from support.scripted import ask, by_name, record, show


def record_case(python, name, folder):
    case = read_case(name)
    env = {"IMPORTTRACE": f"{folder}/", "PYTHONDONTWRITEBYTECODE": "1"}
    assert python.run(*case["args"], cwd=CASES / name, env=env).returncode == case["exit"]
    return folder


# Under -I, Python ignores the variable that switches tracing on.
@pytest.mark.parametrize("name", [c for c in all_cases() if c.values != ("startup-isolated",)])
def test_the_figures_of_each_case_add_up(each_python, name, tmp_path):
    folder = record_case(each_python, name, tmp_path)
    report = ask("report", folder)
    total = pytest.approx(report["total_us"], abs=0.01)
    assert sum(report["phases_us"].values()) == total
    medians = {p["pid"] for p in report["processes"] if p["median"]}
    assert sum(p["total_us"] for p in report["processes"] if p["median"]) == total
    stacks = [
        line.split() for line in importtrace("report", folder, "-f", "folded").stdout.splitlines()
    ]
    assert sum(int(stack[-1]) for stack in stacks) == int(report["total_us"])
    counted_us = sum(int(stack[-1]) for stack in stacks if stack[-2].endswith("[repeated]"))
    threads = [thread for thread in report["threads"] if thread["pid"] in medians]
    assert sum(thread["total_us"] for thread in threads) + counted_us == total
    for module in report["modules"]:
        assert 0 <= module["self_us"] <= min(module["total_us"], module["retained_us"])
    assert not any(thread["greenlet"] for thread in report["threads"])
    assert not any("left out" in note for note in report["notes"])


def test_a_wait_for_another_thread_is_no_self_time(each_python, tmp_path):
    report = ask("report", record_case(each_python, "threads-contend", tmp_path))
    waits = [pause for pause in report["pauses"] if pause["category"] == "lock"]
    assert "slow" in {wait["name"] for wait in waits}
    waited = pytest.approx(sum(wait["total_us"] for wait in waits), abs=0.01)
    assert report["phases_us"]["lock"] == waited
    assert sum(thread["lock_us"] for thread in report["threads"]) == waited
    assert by_name(report["modules"])["slow"]["runs"] == 1
    assert "waited" in show("report", tmp_path)


@case_versions("subinterpreters")
def test_each_sub_interpreter_is_listed(each_python, tmp_path):
    report = ask("report", record_case(each_python, "subinterpreters", tmp_path))
    assert [thread["interpreter"] for thread in report["threads"]] == [0, 1, 2]
    assert by_name(report["modules"])["resident"]["runs"] == 3
    assert "resident (interpreter 2)" in show("report", tmp_path, "--format=tree", "--min-ms=0")


def test_a_module_that_no_import_ran_is_marked(python, tmp_path):
    tree = show("report", record_case(python, "lazy-loader", tmp_path), "-f", "tree", "--min-ms=0")
    assert "sleeper run without an import" in tree


def test_spawned_children_and_an_exec_are_processes_of_their_own(python, tmp_path):
    files = {
        "main.py": """
            import os, subprocess, sys
            subprocess.run([sys.executable, "-c", "import spawned"])
            os.execv(sys.executable, [sys.executable, "-c", "import successor"])
        """,
        "spawned.py": "",
        "successor.py": "",
    }
    write_files(tmp_path, files)
    trace = tmp_path / "trace"
    assert python.run("main.py", cwd=tmp_path, env={"IMPORTTRACE": f"{trace}/"}).returncode == 0
    first, child, successor = ask("report", trace)["processes"]
    assert (first["end"], child["parent_pid"], successor["pid"]) == ("exec", *[first["pid"]] * 2)
    assert "python main.py (until exec)" in show("report", trace)
    alone = by_name(ask("report", trace, "--process", child["pid"])["modules"])
    assert alone.keys() & {"spawned", "successor", "subprocess"} == {"spawned"}


def test_each_pth_file_and_sitecustomize_has_one_row(python, tmp_path):
    copy = python.copy_into(tmp_path / "venv")
    files = {"slow.pth": "import time; time.sleep(0.01)\n", "sitecustomize.py": ""}
    write_files(copy.site_packages, files)
    env = {"PYTHONPATH": str(copy.site_packages)}
    assert copy.record(tmp_path / "t.json", "-c", "pass", env=env).returncode == 0
    startup = ask("report", tmp_path / "t.json")["startup"]
    assert sorted(item["name"] for item in startup) == ["sitecustomize", "slow.pth"]
    slow = by_name(startup)["slow.pth"]
    assert slow["total_us"] >= slow["runs"] * 10000


def test_a_killed_run_shows_the_imports_in_progress(python, tmp_path):
    files = {
        "main.py": "import outer\n",
        "outer.py": "import doomed\n",
        "doomed.py": "import os\nos.kill(os.getpid(), 9)\n",
    }
    text = show("report", record(python, tmp_path, files, status=-signal.SIGKILL))
    assert "Still importing doomed when the trace ends\nmain.py:1 import outer\nouter.py:1" in text
    assert "killed" in text


def test_processes_are_merged_and_can_be_seen_alone(python, tmp_path):
    files = {
        "main.py": """
            import os
            import shared
            if os.fork() == 0:
                import child_only
            else:
                os.wait()
        """,
        "shared.py": "",
        "child_only.py": "",
    }
    trace = record(python, tmp_path, files)
    merged = ask("report", trace)
    parent, child = merged["processes"]
    assert {"shared", "child_only"} <= set(by_name(merged["modules"]))
    assert merged["total_us"] == pytest.approx(parent["total_us"] + child["total_us"])
    assert list(by_name(ask("report", trace, "--process", child["pid"])["modules"])) == [
        "child_only"
    ]
    assert f"{child['pid']} {parent['pid']} fork of python main.py" in show("report", trace)


def test_bytecode_side_effects_and_hot_imports_are_listed(python, tmp_path):
    files = {
        "main.py": """
            import sys
            sys.dont_write_bytecode = True
            import noisy
            for _ in range(5000):
                import noisy
        """,
        "noisy.py": "import os\nos.system('true')\n",
    }
    trace = record(python, tmp_path, files)
    text = show("report", trace, "--show", "all")
    assert "missing compiles again noisy" in text
    assert "noisy noisy.py:2 subprocess" in text
    assert "5,000 main.py:5 import noisy" in text
    assert "main.py:5 imported noisy again 5,000 times" in show("report", trace)


@pytest.mark.versions(15)
def test_lazy_imports_say_what_reified_them(each_python, tmp_path):
    files = {"main.py": "lazy import used, unused\n\nused.x\n", "used.py": "x = 1\n"}
    text = show("report", record(each_python, tmp_path, files), "--show", "lazy")
    assert "main.py:1 lazy import used by main.py:3" in text
    assert "main.py:1 lazy import unused never" in text
    assert "main.py:3 first use of lazy import used" in show("why", "used", tmp_path / "trace")
    assert "main.py:1 declares it lazy" in importtrace("why", "unused", tmp_path / "trace").stderr


def test_a_short_list_keeps_the_costliest_threads_in_the_order_of_the_whole(python, tmp_path):
    files = {
        "main.py": """
            import threading
            for name in ("slow", "quick", "slowest"):
                thread = threading.Thread(target=__import__, args=[name], name=f"for-{name}")
                thread.start()
                thread.join()
        """,
        "slow.py": "import time; time.sleep(0.02)",
        "quick.py": "",
        "slowest.py": "import time; time.sleep(0.1)",
    }
    write_files(tmp_path, files)
    trace = tmp_path / "trace"
    assert python.run("main.py", cwd=tmp_path, env={"IMPORTTRACE": f"{trace}/"}).returncode == 0
    threads = ask("report", trace)["threads"]
    assert len(threads) == 4
    for top in range(1, 5):
        costliest = sorted(threads, key=lambda thread: -thread["total_us"])[:top]
        text = show("report", trace, "--show=threads", f"--top={top}")
        assert re.findall(r"main thread|for-\w+", text) == [
            thread["name"] if thread is not threads[0] else "main thread"
            for thread in threads
            if thread in costliest
        ]
