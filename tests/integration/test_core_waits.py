"""Waiting for a core is told from sleeping, and left out of every figure."""

import re
import subprocess
import textwrap

import pytest

from support.installs import importtrace
from support.scripted import Script, ask, by_name, record, show
from support.traces import read_all


def trace_with(tmp_path, queued_ms):
    script = Script()
    script.load("libunlucky", 1, 10 + queued_ms, cpu_us=10000, queued_us=queued_ms * 1000)
    script.load("libsleepy", 2, 60, cpu_us=100)
    script.load("libbusy", 3, 40, cpu_us=40000)
    return script.save(tmp_path / "t.json")


def test_a_busy_run_ranks_by_work_and_sleeps(tmp_path):
    trace = trace_with(tmp_path, 90)
    report = ask("report", trace)
    assert [(item["name"], item["self_us"]) for item in report["modules"]] == [
        ("libsleepy", 60000),
        ("libbusy", 40000),
        ("libunlucky", 10000),
    ]
    assert (report["total_us"], report["queued_us"]) == (110000, 90000)
    assert report["evidence"]["conditions"]["busy"]
    assert [item["saved_us"] for item in ask("savings", trace)["savings"]] == [60000, 40000, 10000]
    assert "The machine was busy" in show("savings", trace)


def test_one_long_wait_does_not_shrink_the_other_phases(tmp_path):
    script = Script()
    with script.loading("lib", 1, 1, cpu_us=3000, queued_us=20000):
        script.leaf("loader", "compile", 22)
    phases = ask("report", script.save(tmp_path / "t.json"))["phases_us"]
    assert phases == {"body": 1000, "compile": 2000}


def test_a_little_waiting_is_left_out_too_but_not_remarked_on(tmp_path):
    report = ask("report", trace_with(tmp_path, 4))
    unlucky = by_name(report["modules"])["libunlucky"]
    assert (unlucky["self_us"], unlucky["total_us"], unlucky["queued_us"]) == (10000, 10000, 4000)
    assert not report["evidence"]["conditions"]["busy"]


@pytest.mark.parametrize("form", ["folded", "svg"])
def test_a_flame_graph_is_the_same_on_a_busy_machine(tmp_path, form):
    def drawn(queued_ms):
        text = importtrace("report", trace_with(tmp_path, queued_ms), "-f", form).stdout
        return re.findall(r"<title>.*?</title>|^.*lib\w+.* \d+$", text, re.MULTILINE)

    assert drawn(900) == drawn(0) != []


def test_a_saving_and_the_total_are_counted_alike(tmp_path):
    answer = ask("savings", trace_with(tmp_path, 9000))
    assert sum(item["saved_us"] for item in answer["savings"]) == answer["total_us"]
    assert "libsleepy" in show("report", tmp_path / "t.json").split("Best imports to defer")[1]


def test_a_wait_outside_modules_is_left_out(tmp_path):
    script = Script()
    with script.span("import", "lib", result="loaded", queued_us=15_000):
        script.leaf("module", "lib", 8, result="loaded", queued_us=3_000)
        script.now += 13_000
    report = ask("report", script.save(tmp_path / "t.json"))
    assert (report["total_us"], report["modules"][0]["self_us"]) == (6_000, 5_000)


def runs_of(folder, work_ms, queued_ms, sleep_ms=0):
    for run in range(1, 4):
        script, waited_ms = Script(), queued_ms + run * (queued_ms // 20)
        time_ms = work_ms + waited_ms + sleep_ms
        script.load("lib", 1, time_ms, cpu_us=1000 * work_ms, queued_us=1000 * waited_ms)
        script.save(folder / f"run-{run}" / "1.json")
    return folder


@pytest.mark.parametrize(
    ("work_ms", "queued_ms", "sleep_ms", "verdict"),
    [
        (100, 300, 0, "noise"),
        (100, 8, 0, "noise"),
        (160, 300, 0, "slower"),
        (100, 300, 50, "slower"),
        (70, 300, 0, "faster"),
    ],
)
def test_verdicts_rest_on_work_and_sleeps(tmp_path, work_ms, queued_ms, sleep_ms, verdict):
    quiet = runs_of(tmp_path / "quiet", 100, 0)
    busy = runs_of(tmp_path / "busy", work_ms, queued_ms, sleep_ms)
    assert ask("diff", quiet, busy)["total"]["verdict"] == verdict
    checked = importtrace("check", busy, "--max-ms", "105")
    assert checked.returncode == (verdict == "slower")


def test_diff_allows_for_cold_caches_only_on_the_busier_side(tmp_path):
    quiet, busy = runs_of(tmp_path / "quiet", 100, 0), runs_of(tmp_path / "busy", 120, 360)
    answer = ask("diff", quiet, busy)
    assert {item["verdict"] for item in [answer["total"], *answer["packages"]]} == {"noise"}
    assert ask("diff", busy, quiet)["total"]["verdict"] == "noise"
    as_busy = runs_of(tmp_path / "as-busy", 100, 300)
    assert ask("diff", as_busy, busy)["total"]["verdict"] == "slower"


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
    # The recorder asks the kernel only after 200 us off the core, so it may be that late.
    impossible = [queued for queued, duration in waits if queued > 2 * duration + 200]
    assert len(impossible) < len(waits) / 4


def test_failed_imports_that_are_only_counted_hold_no_waits(python, tmp_path):
    loop = """
        def clocks():
            with open("/proc/thread-self/schedstat") as file:
                return time.monotonic_ns(), int(file.read().split()[1])
        start, queued = clocks()
        while clocks()[1] - queued < 200e6:
            for _ in range(100):
                try:
                    import absent
                except ImportError:
                    pass
        end, queued_at_end = clocks()
        with open("worked", "w") as file:
            file.write(str((end - start - (queued_at_end - queued)) / 1000))
    """
    main = textwrap.dedent(WITH_A_RIVAL).replace("import worker", textwrap.dedent(loop))
    report = ask("report", record(python, tmp_path, {"main.py": main, "sleeper.py": ""}))
    [failure] = [item for item in report["failures"] if item["module"] == "absent"]
    assert 0 < failure["total_us"] < float((tmp_path / "worked").read_text()) + 50_000


COUNT_CPU_CLOCK = """
    #include <sys/syscall.h>
    #include <time.h>
    #include <unistd.h>
    int readings;
    int clock_gettime(clockid_t clock, struct timespec *time) {
        readings += clock == CLOCK_THREAD_CPUTIME_ID;
        return syscall(SYS_clock_gettime, clock, time);
    }
"""


def test_the_cpu_clock_is_left_alone_while_a_thread_keeps_its_core(python, tmp_path):
    """Each reading may cost the program its turn on a busy machine."""
    library = tmp_path / "count.so"
    compiler = ("cc", "-shared", "-fPIC", "-xc", "-", "-o", library)
    subprocess.run(compiler, input=COUNT_CPU_CLOCK.encode(), check=True)
    main = """
        import ctypes, resource, time
        def counts():
            usage = resource.getrusage(resource.RUSAGE_THREAD)
            allowed = usage.ru_nvcsw + usage.ru_nivcsw + time.monotonic() / 0.004
            return ctypes.c_int.in_dll(ctypes.CDLL(None), "readings").value, allowed
        before = counts()
        for number in range(200):
            __import__(f"busy{number}")
        readings, allowed = (now - then for now, then in zip(counts(), before))
        assert 0 < readings <= allowed + 2, (readings, allowed)
    """
    busy = "import time\nend = time.monotonic() + 0.0006\nwhile time.monotonic() < end: pass"
    modules = {f"busy{number}": busy for number in range(200)}
    trace = python.trace(tmp_path, main, env={"LD_PRELOAD": str(library)}, **modules)
    assert sum(trace.one("module", name)["cpu_us"] > 0 for name in modules) > 100
