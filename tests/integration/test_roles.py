"""Figures for each process, by role, in `report` and `diff`."""

from support.scripted import Script, ask, by_name, record, show


def pool(folder, *worker_ms):
    master = Script()
    master.load("web", 1, 100)
    master.save(folder / "7.json")
    for pid, ms in enumerate(worker_ms, 8):
        worker = Script(pid, start=100 * pid, parent_pid=7, forked=True)
        worker.load("session", 2, ms)
        worker.save(folder / f"{pid}.json")
    return folder


def test_a_module_has_a_median_and_a_95th_percentile(tmp_path):
    report = ask("report", pool(tmp_path, *range(1, 41)))
    session = by_name(report["modules"])["session"]
    figures = {"count": 40, "p50_us": 20500, "p95_us": 38000}
    assert (session["self_us"], session["per_process"]) == (20000, figures)
    assert [(role["role"], role["per_process"]) for role in report["roles"]] == [
        ("master", {"count": 1, "p50_us": 100000, "p95_us": 100000}),
        ("worker", figures),
    ]


def test_more_workers_is_not_slower(tmp_path):
    sides = pool(tmp_path / "few", *[30] * 4), pool(tmp_path / "many", *[30] * 12)
    text = show("diff", *sides)
    assert text.startswith("Median import time per process")
    assert "of 12 +0.0 ms within the noise" in text
    assert "%" not in text and "session" not in text
    answer = ask("diff", *sides)
    assert (answer["total"]["change_us"], answer["alike"]) == (0, False)
    assert [role["change_us"] for role in answer["per_process"]] == [0, 0]


def test_fewer_workers_do_not_hide_a_slower_import(tmp_path):
    sides = pool(tmp_path / "old", *[30] * 12), pool(tmp_path / "new", *[60] * 4)
    worker = ask("diff", *sides)["per_process"][1]
    assert (worker["role"], worker["verdict"]) == ("worker", "slower")
    assert "per worker\n+30.0 ms 30.0 ms 60.0 ms session" in show("diff", *sides)


def test_a_server_that_goes_into_the_background_is_the_master(tmp_path):
    headers = [
        {},
        {"parent_pid": 7, "forked": True},
        {"parent_pid": 8, "forked": True},
        {"parent_pid": 8, "argv": ["python", "-c", "...", "--multiprocessing-fork"]},
        {"parent_pid": 9, "argv": ["python", "tool.py"]},
    ]
    for pid, header in enumerate(headers, 7):
        script = Script(pid, start=10 * pid, **header)
        script.load(f"lib{pid}", 1, 1)
        script.save(tmp_path / f"{pid}.json")
    report = ask("report", tmp_path)
    roles = [process["role"] for process in report["processes"]]
    assert roles == ["launcher", "master", "worker", "worker", "child"]
    assert [late["module"] for late in report["late"]] == ["lib9"]


def test_workers_that_queue_for_the_cores_are_not_slower(tmp_path):
    for name, count, queued_ms in (("few", 4, 30), ("many", 12, 150)):
        for pid in range(8, 8 + count):
            worker = Script(pid, forked=True)
            worker.load("session", 2, 30 + queued_ms, cpu_us=30000, queued_us=1000 * queued_ms)
            worker.save(tmp_path / name / f"{pid}.json")
    [worker] = ask("diff", tmp_path / "few", tmp_path / "many")["per_process"]
    assert (worker["new"]["p50_us"], worker["change_us"]) == (30000, 0)
    assert ask("report", tmp_path / "many")["late"][0]["per_process"]["p95_us"] == 30000


def test_a_master_in_the_background_whose_workers_import_nothing(python, tmp_path):
    main = """
        import os, time
        first = os.getpid()
        if os.fork():
            os._exit(0)
        while os.getppid() == first:
            time.sleep(0.01)
        if os.fork():
            os._exit(0)
        import web
        for _ in range(3):
            if not os.fork():
                os._exit(0)
            os.wait()
    """
    trace = record(python, tmp_path, {"main.py": main, "web.py": ""})
    report = ask("report", trace)
    assert (report["late"], report["processes"][-1]["role"]) == ([], "master")
    assert "Not counted: 3 forks" in show("report", trace)


def test_a_worker_that_was_killed_in_an_import_gives_it_no_time(python, tmp_path):
    main = """
        import os
        for fatal in (0, 0, 1):
            if not os.fork():
                import risky
                os._exit(0)
            os.wait()
    """
    risky = "import __main__, os\nif __main__.fatal:\n    os.kill(os.getpid(), 9)\n"
    report = ask("report", record(python, tmp_path, {"main.py": main, "risky.py": risky}))
    assert by_name(report["modules"])["risky"]["per_process"]["count"] == 2
    assert [(late["module"], late["processes"]) for late in report["late"]] == [("risky", 3)]
