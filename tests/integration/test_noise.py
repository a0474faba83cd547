"""Waiting for a core is told from sleeping, and kept out of the ranking."""

from support.scripted import Script, ask, by_name, show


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


def test_a_little_waiting_changes_nothing(tmp_path):
    report = ask("report", trace_with(tmp_path, 4))
    assert by_name(report["modules"])["libunlucky"]["self_us"] == 14000
    assert not report["evidence"]["conditions"]["busy"]
