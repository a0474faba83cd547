"""Waiting for a core is told from sleeping, and kept out of the ranking."""

import pytest

from support.scripted import Script, ask, by_name, record, show
from support.traces import read_all


def trace_with(tmp_path, queued_ms):
    script = Script()
    script.load("libunlucky", 1, 10 + queued_ms, cpu_us=10000, queued_us=queued_ms * 1000)
    script.load("libsleepy", 2, 60, cpu_us=100)
    script.load("libbusy", 3, 40, cpu_us=40000)
    return script.save(tmp_path / "t.json")


def test_a_disturbed_run_ranks_by_work_and_sleeps(tmp_path):
    trace = trace_with(tmp_path, 90)
    report = ask("report", trace)
    assert [(item["name"], item["self_us"]) for item in report["modules"]] == [
        ("libsleepy", 60000),
        ("libbusy", 40000),
        ("libunlucky", 10000),
    ]
    assert (report["total_us"], report["phases_us"]["queued"]) == (200000, 90000)
    assert report["evidence"]["conditions"]["busy"]
    assert [item["saved_us"] for item in ask("savings", trace)["savings"]] == [60000, 40000, 10000]
    assert "The machine was busy" in show("savings", trace)


def test_one_long_wait_does_not_shrink_the_other_phases(tmp_path):
    script = Script()
    with script.loading("lib", 1, 1, cpu_us=3000, queued_us=20000):
        script.leaf("loader", "compile", 22)
    phases = ask("report", script.save(tmp_path / "t.json"))["phases_us"]
    assert phases == {"body": 1000, "compile": 2000, "queued": 20000}


def test_a_little_waiting_changes_nothing(tmp_path):
    report = ask("report", trace_with(tmp_path, 4))
    assert by_name(report["modules"])["libunlucky"]["self_us"] == 14000
    assert not report["evidence"]["conditions"]["busy"]


WITH_A_RIVAL = """
    import os, time
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    import sleeper
    parent = os.getpid()
    if not (rival := os.fork()):
        while os.getppid() == parent:
            pass
        os._exit(0)
    import worker
    os.kill(rival, 9)
"""


@pytest.mark.matrix
def test_the_recorder_tells_a_wait_for_a_core_from_a_sleep(each_python, tmp_path):
    files = {
        "main.py": WITH_A_RIVAL,
        "sleeper.py": "import time\ntime.sleep(0.05)\n",
        "worker.py": """
            def queued_ns():
                with open("/proc/thread-self/schedstat") as file:
                    return int(file.read().split()[1])
            start = queued_ns()
            while queued_ns() - start < 20e6:
                pass
        """,
    }
    trace = read_all(record(each_python, tmp_path, files))[0]
    sleeper = trace.one("module", "sleeper")
    assert sleeper.end - sleeper.start - (sleeper["queued_us"] or 0) > 45000
    assert trace.one("module", "worker")["queued_us"] > 19000


def test_a_wait_is_charged_to_the_module_that_it_held_up(python, tmp_path):
    names = [f"small{number}" for number in range(600)]
    files = {"main.py": WITH_A_RIVAL, "worker.py": f"import {', '.join(names)}", "sleeper.py": ""}
    files |= {f"{name}.py": "" for name in names}
    modules = read_all(record(python, tmp_path, files))[0].find("module")
    waits = [(span["queued_us"], span.end - span.start) for span in modules if span["queued_us"]]
    impossible = [queued for queued, duration in waits if queued > 2 * duration]
    assert len(impossible) < len(waits) / 4
