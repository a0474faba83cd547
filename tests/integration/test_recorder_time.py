"""The recorder's own time: left out for people, and stated beside the recorded times in JSON."""

import pytest

from support.installs import importtrace
from support.scripted import Script, ask, by_name, show


def scripted(path, own_ms, slower_ms=0):
    """Untraced, `outer` takes 30 ms and `inner` 10. The recorder adds `own_ms` to each."""
    script = Script()
    one, both = {"recorder_us": own_ms * 1000}, {"recorder_us": own_ms * 2000}
    with (
        script.statement("outer", 1, "loaded", **both),
        script.span("module", "outer", 30 + own_ms + slower_ms, result="loaded", **both),
        script.statement("inner", 1, "loaded", **one),
    ):
        script.leaf("module", "inner", 10 + own_ms, result="loaded", **one)
    return script.save(path)


def repeated(folder, write, *arguments):
    for run in range(1, 4):
        write(folder / f"run-{run}" / "trace.json", *arguments)
    return folder


def test_text_leaves_it_out_and_says_so(tmp_path):
    trace = scripted(tmp_path / "trace.json", 4)
    text = show("report", trace)
    assert "40.0 ms importing 2 modules\nRecording took 8.0 ms more" in text
    assert "30.0 ms 40.0 ms 40.0 ms outer" in text
    assert "10.0 ms" in show("savings", "--without", "inner", trace)
    assert "Recording took 8.0 ms more" in show("report", "--format", "html", trace)


def test_json_keeps_the_recorded_times(tmp_path):
    trace = scripted(tmp_path / "trace.json", 4)
    report = ask("report", trace)
    assert [report[key] for key in ("total_us", "recorder_us", "net_total_us")] == [48e3, 8e3, 40e3]
    keys = "self_us", "net_self_us", "retained_us", "net_retained_us"
    for outer in by_name(report["modules"])["outer"], ask("why", "outer", trace):
        assert [outer[key] for key in keys] == [34e3, 30e3, 48e3, 40e3]
    saving = ask("savings", "--without", "inner", trace)
    assert (saving["saved_us"], saving["net_saved_us"]) == (14e3, 10e3)


def test_check_judges_the_net_time(tmp_path):
    trace = scripted(tmp_path / "trace.json", 4)
    assert ask("check", trace, "--max-ms", "41")["trace"]["total_us"] == 48e3
    assert importtrace("check", trace, "--max-ms", "39").returncode == 1


def test_no_span_is_left_less_than_no_time(tmp_path):
    script = Script()
    script.leaf("module", "quick", 1, result="loaded", recorder_us=5000)
    report = ask("report", script.save(tmp_path / "trace.json"))
    assert (report["recorder_us"], report["net_total_us"]) == (1e3, 0)


@pytest.mark.parametrize(("slower_ms", "verdict"), [(0, "noise"), (6, "slower"), (-6, "faster")])
def test_cheaper_recorder_is_no_gain(tmp_path, slower_ms, verdict):
    old = repeated(tmp_path / "old", scripted, 8)
    total = ask("diff", old, repeated(tmp_path / "new", scripted, 1, slower_ms))["total"]
    assert (total["old_us"], total["change_us"]) == (56e3, (slower_ms - 14) * 1000)
    assert (total["net_change_us"], total["verdict"]) == (slower_ms * 1000, verdict)


def stored(path):
    """The same program under a recorder that states nothing, and costs 4.5 ms for each module."""
    script = Script()
    with script.statement("outer", 1, "loaded"), script.span("module", "outer", 2, result="loaded"):
        script.leaf("finder", "PathFinder", 32.5)
        with (
            script.statement("inner", 1, "loaded"),
            script.span("module", "inner", 2, result="loaded"),
        ):
            script.leaf("finder", "PathFinder", 12.5)
    return script.save(path)


def test_stored_trace_against_a_new_one_shows_no_gain(tmp_path):
    old, new = repeated(tmp_path / "old", stored), repeated(tmp_path / "new", scripted, 1)
    for sides in (old, new), (new, old):
        diff = ask("diff", *sides)
        changes = [diff["total"], *diff["modules"], *diff["packages"], *diff["per_process"]]
        assert {change["verdict"] for change in changes} == {"noise"}
        assert any("an estimate of" in note for note in diff["notes"])
    assert ask("diff", old, old)["old"]["net_total_us"] == 49e3


def test_recorder_states_its_time_in_each_module(each_python, tmp_path):
    trace = each_python.trace(tmp_path, "import outer", outer="import inner", inner="")
    outer, inner = (trace.one("module", name) for name in ("outer", "inner"))
    assert 0 < inner["recorder_us"] < outer["recorder_us"]
