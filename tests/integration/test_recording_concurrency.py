"""Threads, sub-interpreters, forks, children and exec."""

import pytest

from support.traces import read_all


def test_threads_have_tracks_and_a_lock_wait_is_a_span(each_python, tmp_path):
    main = """
        import threading
        entered = threading.Event()
        def work():
            import contended
        thread = threading.Thread(target=work, name="loader")
        thread.start()
        entered.wait()
        import contended
    """
    contended = """
        import __main__, sys, threading, time
        __main__.entered.set()
        while sys._current_frames()[threading.main_thread().ident].f_code.co_name != "acquire":
            time.sleep(0.01)
        time.sleep(0.05)
    """
    trace = each_python.trace(tmp_path, main, contended=contended)
    module, wait = trace.one("module", "contended"), trace.one("lock", "contended")
    assert module.tid != wait.tid
    assert (wait.parent["line"], wait.parent["result"]) == (8, "hit")
    assert wait.end - wait.start >= 50_000
    assert {"name": "loader"} in trace.metadata("thread_name")


def test_many_threads_importing_at_once_lose_nothing(each_python, tmp_path):
    main = """
        import sys, threading
        sys.setswitchinterval(1e-5)
        def work(first):
            for n in range(200):
                __import__(f"m{(first + n) % 200}")
                import hot
        threads = [threading.Thread(target=work, args=(25 * n,)) for n in range(8)]
        for thread in threads: thread.start()
        for thread in threads: thread.join()
        print(getattr(sys, "_is_gil_enabled", lambda: True)())
    """
    modules = {f"m{n}": "import gc; gc.collect(0)" for n in range(200)}
    trace = each_python.trace(tmp_path, main, hot="", **modules)
    assert sorted(s.name for s in trace.find("module") if s.name in modules) == sorted(modules)
    counted = sum(span["count"] for span in trace.find("repeat", "hot"))
    assert len(trace.find("import", "hot")) + counted == 1600
    assert trace.stdout == f"{not trace.header.get('free_threaded')}\n"


@pytest.mark.versions(14)
def test_sub_interpreters_share_the_file(each_python, tmp_path):
    main = """
        from concurrent import interpreters
        other = interpreters.create()
        other.exec("import sys; sys.path.insert(0, '.'); import inner")
        other.close()
        import inner
    """
    trace = each_python.trace(tmp_path, main, inner="")
    assert [span["interpreter"] for span in trace.find("module", "inner")] == [1, None]
    assert trace.complete


def test_fork_in_mid_import(each_python, tmp_path):
    forks = """
        import os
        if os.fork():
            os.wait()
            import in_parent
        else:
            import in_child
    """
    parent = each_python.trace(tmp_path, "import forks", forks=forks, in_parent="", in_child="")
    [child] = [trace for trace in read_all(tmp_path) if trace.path != parent.path]
    assert child.header["forked"] and child.header["parent_pid"] == parent.events[0]["pid"]
    inherited = child.one("module", "forks", inherited=True)
    assert child.one("module", "in_child") in inherited.descendants()
    assert not child.find("module", "in_parent") and not parent.find("module", "in_child")
    assert parent.complete and child.complete


def test_fork_that_imports_nothing_leaves_no_file(each_python, tmp_path):
    each_python.trace(tmp_path, "import os\nos.wait() if os.fork() else os._exit(0)")
    assert len(read_all(tmp_path)) == 1


def test_exec_keeps_both_programs_traces(each_python, tmp_path):
    main = """
        import os, sys, before
        try:
            os.execv("absent", ["absent"])
        except OSError:
            import between
        os.execv(sys.executable, [sys.executable, "-c", "import after"])
    """
    env = {"IMPORTTRACE": str(tmp_path / "trace.json")}
    first = each_python.trace(tmp_path, main, env=env, before="", between="", after="")
    [second] = [trace for trace in read_all(tmp_path) if trace.path != first.path]
    end = {"reason": "exec", "target": str(each_python.executable), "runs_python": True}
    assert first.metadata("importtrace_end") == [end]
    assert first.find("module", "between") and second.find("module", "after")


def test_children_that_change_directory_write_beside_their_parent(each_python, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    spawn = "import subprocess, sys; subprocess.run([sys.executable, '-c', ''], cwd='elsewhere')"
    each_python.run("-c", spawn, cwd=tmp_path, env={"IMPORTTRACE": f"{tmp_path}/traces/"})
    parent, child = sorted(read_all(tmp_path / "traces"), key=lambda trace: trace.events[0]["ts"])
    assert child.header["parent_pid"] == parent.events[0]["pid"]
