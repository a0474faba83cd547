"""Figures for each process, by role, in `report` and `diff`."""

from support.scripted import Script, ask, by_name, show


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
    assert (session["self_us"], session["per_process"]) == (820000, figures)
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
    assert (answer["total"]["change_us"], answer["alike"]) == (240000, False)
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
    assert roles == ["main", "master", "worker", "worker", "child"]
    assert [late["module"] for late in report["late"]] == ["lib9"]
