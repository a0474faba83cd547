"""Marks, late imports, `preload`, and the rules of `check` on them."""

import pytest

from support.installs import importtrace, write_files
from support.scripted import Script, ask, by_name, record, show
from support.traces import read_all

SERVER = """
    import os, sys
    import importtrace
    import web

    if os.path.exists("ahead.py"):
        import ahead
    importtrace.mark("ready")
    for worker in range(4):
        if os.fork() == 0:
            web.handle(worker % 2)
            os._exit(0)
        os.wait()
"""


def late_of(trace):
    late = ask("report", trace)["late"]
    return {(item["module"], item["line"], item["processes"]) for item in late}


@pytest.mark.matrix
def test_imports_after_ready_are_late(each_python, tmp_path):
    main = """
        import importtrace
        importtrace.mark("configured")
        import early
        importtrace.mark("ready")
        import early, after
        try:
            import absent
        except ImportError:
            pass
    """
    files = {"main.py": main, "early.py": "", "after.py": "import inner\n", "inner.py": ""}
    trace = record(each_python, tmp_path, files)
    assert [span.name for span in read_all(trace)[0].find("mark")] == ["configured", "ready"]
    [late] = ask("report", trace)["late"]
    assert (late["module"], late["file"], late["module_count"]) == (
        "after",
        str(tmp_path / "main.py"),
        2,
    )


def test_a_mark_does_nothing_untraced_and_takes_only_text(python):
    assert python.run("-c", "import importtrace; importtrace.mark('ready')").returncode == 0
    assert "TypeError" in python.run("-c", "import importtrace; importtrace.mark(1)").stderr


def test_following_preload_leaves_nothing_late(python, tmp_path):
    web = """def handle(invoice):
    import session
    if invoice:
        import shop.invoices
        __import__("shop.0001_first"), __import__("shop.class")
"""
    empty = ("session", "shop/__init__", "shop/invoices", "shop/0001_first", "shop/class")
    files = {"main.py": SERVER, "web.py": web, **{f"{name}.py": "" for name in empty}}
    trace = record(python, tmp_path, files)
    assert late_of(trace) >= {("session", 2, 4), ("shop.invoices", 4, 2)}
    report = ask("report", trace)
    assert by_name(report["modules"])["shop.invoices"]["per_process"]["count"] == 2
    assert [item["role"] for item in report["processes"]] == ["master"] + ["worker"] * 4
    assert "all 4 workers web.py:2 import session [in handle]" in show("report", trace)
    paid_by = {item["module"]: item["paid_by"] for item in report["late"]}
    assert paid_by["shop.invoices"] == "2 of 4 workers"
    assert importtrace("check", trace, "--forbid-late").returncode == 1

    again = tmp_path / "again"
    trace = record(python, again, {**files, "ahead.py": importtrace("preload", trace).stdout})
    assert "no late imports" in show("check", trace, "--forbid-late")


def test_preload_leaves_out_what_a_fork_would_break(python, tmp_path):
    files = {
        "main.py": "import socket, threading\n" + SERVER.replace("\n    ", "\n"),
        "web.py": "def handle(_):\n    import pool, pool.part, user, listener, pair, plain\n",
        "pool/__init__.py": "import harmless, threading\nthreading.Thread(target=int).start()\n",
        "user.py": "import pool\n",
        "listener.py": "import socket\nport = socket.socket()\nport.bind(('127.0.0.1', 0))\n",
        "pair.py": "import socket\nends = socket.socketpair()\n",
        **dict.fromkeys(("pool/part.py", "harmless.py", "plain.py"), ""),
    }
    lines = show("preload", record(python, tmp_path, files)).splitlines()
    assert [line for line in lines if line.startswith("import ")] == [
        "import harmless",
        "import plain",
    ]
    assert [line for line in lines if "Left out" in line] == [
        "# Left out: pool, because it starts a thread at pool/__init__.py:2.",
        "# Left out: pool.part, because it needs pool, which starts a thread at "
        "pool/__init__.py:2.",
        "# Left out: user, because it needs pool, which starts a thread at pool/__init__.py:2.",
        "# Left out: listener, because it opens a socket at listener.py:3.",
        "# Left out: pair, because it opens a socket.",
    ]


def test_a_module_from_a_folder_that_workers_add_cannot_stop_the_master(python, tmp_path):
    web = "def handle(_):\n    __import__('sys').path.append('extra')\n    import user, plain\n"
    files = {"main.py": SERVER, "web.py": web, "user.py": "import plugin\n"}
    files |= {"extra/plugin.py": "", "plain.py": ""}
    source = importtrace("preload", record(python, tmp_path, files)).stdout
    assert "unless extra is on sys.path" in source and "\nimport plain\n" in source
    again = record(python, tmp_path / "again", {**files, "ahead.py": source})
    assert late_of(again) == {("user", 3, 4)}


def test_a_workers_own_start_up_is_told_from_its_requests(python, tmp_path):
    main = """
        import importtrace, os, sys, threading
        if not os.fork():
            import web
            importtrace.mark("ready")
            sys.modules["by_hand"] = type(sys)("by_hand")
            threading.Thread(target=lambda: __import__("view")).start()
        else:
            os.wait()
            import in_master
    """
    files = {"main.py": main, **dict.fromkeys(("web.py", "view.py", "in_master.py"), "")}
    trace = record(python, tmp_path, files)
    late = {item["module"]: item["before_ready"] for item in ask("report", trace)["late"]}
    assert late == {"web": True, "view": False}
    assert "import web [before ready]" in show("report", trace)


def test_a_spawned_worker_goes_by_its_own_mark(python, tmp_path):
    main = """
        import importtrace, multiprocessing

        def serve():
            import web
            importtrace.mark("ready")
            import view

        if __name__ == "__main__":
            multiprocessing.get_context("spawn").Process(target=serve).start()
    """
    write_files(tmp_path, {"main.py": main, "web.py": "", "view.py": ""})
    trace = f"{tmp_path}/trace/"
    python.run("main.py", cwd=tmp_path, env={"IMPORTTRACE": trace})
    assert late_of(trace) == {("view", 6, 1)}
    assert "The workers are spawned" in show("preload", trace)


def test_all_is_late_in_a_process_that_was_attached_to(tmp_path):
    for pid in (7, 8):
        script = Script(pid, pid, recorder="ebpf", audit=False, attached=True, parent_pid=pid - 1)
        script.load("lib", 3, 10)
        script.save(tmp_path / f"{pid}.json")
    assert late_of(tmp_path) == {("lib", 3, 2)}
    assert [item["role"] for item in ask("report", tmp_path)["roles"]] == ["master", "worker"]
    assert "Could not check for threads and sockets" in show("preload", tmp_path)


def test_a_name_stays_text_in_the_module(tmp_path):
    script = Script(forked=True)
    script.load('a")\nimport os#', 1, 1, origin="/app/a.py")
    names = []
    source = importtrace("preload", script.save(tmp_path / "t.json")).stdout
    exec(source, {"__builtins__": {"__import__": lambda name, *_: names.append(name)}})
    assert names == ['a")\nimport os#']


@pytest.fixture
def workers(tmp_path):
    for pid, ms in ((8, 10), (9, 30)):
        script = Script(pid, forked=True)
        script.load("lib", 1, ms)
        script.save(tmp_path / f"trace/{pid}.json")
    return tmp_path / "trace"


@pytest.mark.parametrize(
    ("rules", "status"),
    [
        ("forbid-late", 1),
        ("forbid-late\nallow lib", 0),
        ("max-late-ms 30", 0),
        ("max_late_ms = 29 ms", 1),
        ("max-late-ms soon", 2),
    ],
)
def test_the_rules_hold_each_process_to_the_limit(workers, tmp_path, rules, status):
    write_files(tmp_path, {"rules": rules})
    result = importtrace("check", workers, "--rules", tmp_path / "rules")
    assert result.returncode == status
    assert ("main.py:1  import lib" in result.stdout) == (status == 1)


def test_a_rule_that_nothing_could_break_says_so(tmp_path):
    script = Script()
    script.load("lib", 1, 10)
    trace = script.save(tmp_path / "t.json")
    assert "cannot be judged" in importtrace("check", trace, "--max-late-ms", "0").stdout
    assert "Nothing could be late" in show("preload", trace)
