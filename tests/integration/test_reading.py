"""What counts as a TRACE: layouts that open, input that is refused, and the limits."""

import gzip
import json
import resource
import shutil

import pytest

from support.installs import ROOT, importtrace
from support.scripted import Script, ask, by_name

FIXTURE = ROOT / "tests" / "fixtures" / "format-1.json"
TEXT = FIXTURE.read_text(encoding="utf-8")
EVENTS = json.loads(TEXT)
HEADER = TEXT.splitlines()[0] + "\n"


def report_of(trace, **options):
    result = importtrace("report", trace, "--json", **options)
    assert result.stderr == ""
    report = json.loads(result.stdout)
    for process in report["processes"]:
        del process["trace"]
    return report


def refusal(trace, **options):
    result = importtrace("report", trace, **options)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(f"importtrace: {trace}")
    return result.stderr


def test_a_format_1_trace_opens_whole():
    report = ask("report", FIXTURE)
    assert report["notes"] == []
    assert report["total_us"] == 9300
    assert report["phases_us"] == {
        "search": 500,
        "read": 200,
        "unmarshal": 100,
        "compile": 1000,
        "extension": 2000,
        "body": 3000,
        "cached": 10,
        "machinery": 1090,
        "startup": 400,
        "gc": 700,
        "lock": 300,
    }
    modules = by_name(report["modules"])
    assert {name: module["self_us"] for name, module in modules.items()} == {
        "shop": 4200,
        "shop.größe": 1100,
        "_speed": 2100,
    }
    assert [module["owner"] for module in modules.values()] == ["user", "installed", "user"]
    assert (modules["shop"]["cpu_us"], modules["shop"]["memory_kb"]) == (4000, 200)
    assert [(item["module"], item["kind"]) for item in report["failures"]] == [("ujson", "probe")]
    assert [effect["target"] for effect in report["effects"]] == ["git"]
    assert [item["name"] for item in report["startup"]] == ["extra.pth"]
    assert [(item["module"], item["count"]) for item in report["repeated_hits"]] == [("os", 5001)]
    assert [(item["module"], bool(item["reified"])) for item in report["lazy"]] == [
        ("_speed", True),
        ("csv", False),
    ]


LAYOUTS = {
    "pretty": json.dumps(EVENTS, indent=2),
    "one line": json.dumps(EVENTS),
    "sorted keys": json.dumps(EVENTS, sort_keys=True, indent="\t", ensure_ascii=False),
    "json lines": "".join(json.dumps(event) + "\n" for event in EVENTS),
    "wrapped": json.dumps({"unit": "ms", "traceEvents": EVENTS, "more": {"a": 1}}, indent=1),
    "trailing commas": "[\n" + "".join(json.dumps(event) + ",\n" for event in EVENTS) + "]",
    "crlf": TEXT.replace("\n", "\r\n"),
    "bom": "\ufeff" + TEXT,
    "blank lines": "\n" + TEXT.replace("\n", "\n \n"),
    "no bracket": TEXT.rstrip("]\n"),
    "torn": TEXT.rstrip("]\n") + '\n,{"ph":"B","name":"to',
    "zeros after a crash": TEXT.rstrip("]\n") + "\0" * 5000,
    "sorted by time": json.dumps(sorted(EVENTS, key=lambda event: event["ts"])),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_same_report(tmp_path, layout):
    (tmp_path / "t.json").write_bytes(LAYOUTS[layout].encode())
    assert report_of(tmp_path / "t.json") == report_of(FIXTURE)


def test_what_a_later_release_adds_is_skipped_and_counted(tmp_path):
    events = [
        {**EVENTS[0], "args": {**EVENTS[0]["args"], "novelty": {"nested": [1]}}},
        {"ph": "B", "cat": "novelty", "name": "x", "ts": 1, "pid": 7, "tid": 7},
        {"ph": "C", "cat": "module", "name": "counter", "ts": 1, "pid": 7, "tid": 7},
        *EVENTS[1:],
    ]
    (tmp_path / "t.json").write_text(json.dumps(events))
    note = "Events left out because this release does not know their kind: 2."
    assert report_of(tmp_path / "t.json") == {**report_of(FIXTURE), "notes": [note]}


def test_a_trace_can_come_through_a_pipe():
    assert report_of("-", stdin=None, input=TEXT) == report_of(FIXTURE)


BAD_FILES = {
    "empty": (b"", "empty"),
    "empty list": (b"[]\n", "empty"),
    "text": (b"Dear diary\n", "not a trace"),
    "binary": (bytes(range(256)), "not a trace"),
    "other json": (b'{"name": "package"}', "header"),
    "other chrome trace": (json.dumps(EVENTS[2:]).encode(), "header"),
    "newer": (TEXT.replace('"format":1', '"format":3').encode(), "format 3, newer"),
    "compressed": (gzip.compress(gzip.compress(TEXT.encode())), "gunzip"),
    "utf-16": (TEXT.encode("utf-16"), "UTF-16"),
    "mixed output": (TEXT.replace("\n", "\nhello\n", 1).encode(), "line 2: text that is not"),
    "bad event": ((HEADER + '\n,{"ph":oops}').encode(), "line 3: an event is not valid JSON"),
    "torn in mid-file": (TEXT.replace("\n", '\n,{"ph":"B",\n', 1).encode(), "line 2: an event"),
    "bad time": ((HEADER + ',{"ph":"B","cat":"gc","ts":1e999}').encode(), "line 2: an event's ts"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, kind):
    content, cause = BAD_FILES[kind]
    (tmp_path / "t.json").write_bytes(content)
    assert cause in refusal(tmp_path / "t.json").removeprefix(f"importtrace: {tmp_path}")


def test_a_missing_file_and_an_empty_directory_are_refused(tmp_path):
    assert "No such file" in refusal(tmp_path / "absent.json")
    assert "no trace in this directory" in refusal(tmp_path)


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (64 << 20, 64 << 20))


OVER_THE_LIMITS = {
    "longer than 4 MiB": lambda: ',{"name":"' + "x" * (80 << 20),
    "nests more than 32 deep": lambda: ',{"args":' + "[" * 1000000,
    "more than 10,000 deep": lambda: ',{"ph":"B","cat":"module","name":"m","ts":5}\n' * 200000,
    "36 years": lambda: ',{"ph":"X","cat":"gc","ts":5,"dur":3e15}',
}


@pytest.mark.unsanitized
@pytest.mark.parametrize("limit", OVER_THE_LIMITS)
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path, limit):
    trace = tmp_path / "t.json"
    trace.write_text(HEADER + OVER_THE_LIMITS[limit]())
    assert limit in refusal(trace, preexec_fn=cap_memory)
    trace.unlink()


@pytest.mark.unsanitized
def test_running_out_of_memory_is_an_error_and_no_crash(tmp_path):
    (tmp_path / "t.json").write_text(HEADER + ',{"ph":"i","cat":"gc","ts":5}\n' * 1000000)
    result = importtrace("report", tmp_path / "t.json", preexec_fn=cap_memory)
    assert (result.returncode, result.stderr) == (2, "importtrace: out of memory\n")


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "t.json", "w") as sparse:
        sparse.write(HEADER)
        sparse.truncate(5 << 30)
    assert "larger than 4 GiB" in refusal(tmp_path / "t.json")
    assert "larger than 4 GiB" in refusal(tmp_path)


def test_a_name_of_very_many_parts_is_reported(tmp_path):
    script = Script()
    script.load("a." * 500000 + "z", 1, 1, origin="a.py")
    assert ask("report", script.save(tmp_path / "t.json"))["module_count"] == 1


def test_nesting_up_to_the_limit_is_reported(tmp_path):
    script = Script()
    for depth in range(10000):
        script.event("B", "module", f"m{depth}")
        script.now += 1
    report = ask("report", script.save(tmp_path / "t.json"))
    assert len(report["in_progress"][0]["chain"]) == 10000
    assert by_name(report["modules"])["m0"]["retained_us"] == 10000


def test_a_directory_may_hold_other_files(tmp_path):
    shutil.copy(FIXTURE, tmp_path / "importtrace-7.json")
    shutil.copy(FIXTURE, tmp_path / "importtrace-7.json~")
    (tmp_path / "package.json").write_text('{"name": "x"}')
    (tmp_path / "report.html").write_text("<html>")
    (tmp_path / "folder").mkdir()
    assert report_of(tmp_path) == report_of(FIXTURE)
    (tmp_path / "importtrace-8.json").touch()
    assert report_of(tmp_path)["notes"] == ["Files left out because they hold no event: 1."]
    (tmp_path / "importtrace-8.json").write_text(HEADER + "damage")
    assert "importtrace-8.json: line 2" in refusal(tmp_path)


def test_files_that_were_joined_stay_separate_processes(tmp_path):
    texts = []
    for pid in (7, 8):
        script = Script(pid=pid)
        script.load("lib", 1, pid)
        texts.append(script.save(tmp_path / "part").read_text())
    (tmp_path / "joined.json").write_text("".join(texts))
    processes = ask("report", tmp_path / "joined.json")["processes"]
    assert [(item["pid"], item["total_us"]) for item in processes] == [(7, 7000), (8, 8000)]


def test_repeated_runs_give_the_median_and_say_so(tmp_path):
    for number, ms in [(1, 90), (2, 10), (10, 20)]:
        script = Script()
        script.load("lib", 1, ms)
        script.save(tmp_path / f"run-{number}" / "t.json")
    report = ask("report", tmp_path)
    assert report["total_us"] == 20000
    assert "run-10, the median of 3 runs of 10.0 to 90.0 ms" in report["notes"][0]


def test_lost_events_are_noted_and_do_not_upset_the_nesting(tmp_path):
    script = Script()
    script.event("E", "module", "never_began")
    with script.loading("outer", 1, 5):
        script.event("B", "finder", "never_ends")
    script.load("next", 2, 3)
    report = ask("report", script.save(tmp_path / "t.json"))
    assert [(item["name"], item["total_us"]) for item in report["modules"]] == [
        ("outer", 5000),
        ("next", 3000),
    ]
    assert "beginning is missing: 1" in report["notes"][0]
    assert report["in_progress"] == []


def test_the_probes_costs_are_one_note_for_all_processes(tmp_path):
    for pid in (7, 8):
        script = Script(pid=pid)
        note = {"kind": "probe-cost", "cost_us": 1500, "message": f"Of {pid}."}
        script.event("M", None, "importtrace_note", **note)
        script.save(tmp_path / f"{pid}.json")
    (note,) = [note for note in ask("report", tmp_path)["notes"] if "probes" in note]
    assert "2 processes an estimated 3.0 ms" in note
    assert ask("report", tmp_path, "--process=8")["notes"] == ["Of 8."]


@pytest.mark.parametrize(
    "args",
    [
        '{"origin":"a.py","cpu_us":1234.567,"memory_kb":-4,"package":true}',
        r'{"origin":"a\"b\u00e9.py","cpu_us":1e3,"references":[]}',
        '{"newer":{"origin":"x"},"cpu_us":12345678901234567,"references":["os","sys"]}',
        '{"origin":"first","origin":"é, \\"x\\"","originals":"y","package":false,"cpu_us":0.5}',
        "{}",
    ],
)
def test_the_writers_layout_reads_as_any_other_json_does(tmp_path, args):
    header = '[{"ph":"M","name":"importtrace","ts":1,"pid":7,"tid":7,"args":{"format":1}}\n'
    event = '{"ph":"X","cat":"module","name":"a","ts":2.000,"dur":9.000,"pid":7,"tid":7,"args":'
    answers = []
    for comma in ",", ", ":
        (tmp_path / "trace.json").write_text(f"{header}{comma}{event}{args}}}\n]\n")
        answers.append(ask("report", tmp_path / "trace.json"))
    assert answers[0] == answers[1] and answers[0]["module_count"] == 1
