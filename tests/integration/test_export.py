"""`export`, held to each format's specification. tests/engines has the real readers."""

import csv
import gzip
import io
import json
import re
import shutil
import subprocess

import pytest

from support.installs import COMMAND, ROOT, importtrace, write_files
from support.scripted import Script, ask, by_name

FORMATS = ["ndjson", "csv", "pprof", "otlp", "chrome"]
ODD_NAMES = ["=1+1", "+x", "-x", "@x", " =x", "\r=x", 'a"b,c', "two\nlines", "\x1b[31m", "é</b>"]
TRACEPARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


def export(*arguments, status=0):
    result = subprocess.run([COMMAND, "export", *arguments], capture_output=True, timeout=120)
    assert result.returncode == status, result.stderr
    return result.stdout


def rows(*arguments, status=0):
    return [json.loads(line) for line in export(*arguments, status=status).splitlines()]


def cells(*arguments):
    text = export(*arguments, "--format", "csv").decode()
    return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))


def spans(*arguments):
    return [
        span
        for request in rows(*arguments, "--format", "otlp")
        for span in request["resourceSpans"][0]["scopeSpans"][0]["spans"]
    ]


def events(*arguments):
    return json.loads(export(*arguments, "--format", "chrome"))["traceEvents"]


def scripted(path, *names, **header):
    script = Script(**header)
    for name in names:
        script.load(name, 1, 2)
    return script.save(path)


@pytest.fixture(scope="module")
def served(python, tmp_path_factory):
    """A master, a worker that imports late, and one that is killed in mid-import."""
    folder = tmp_path_factory.mktemp("served")
    main = """
        import os, importtrace
        import web
        importtrace.mark("ready")
        for name in ("invoices", "fatal"):
            if os.fork() == 0:
                __import__(name)
                os._exit(0)
            os.wait()
    """
    files = {"main.py": main, "web.py": "import inner\n", "inner.py": "", "invoices.py": ""}
    write_files(folder, {**files, "fatal.py": "import os; os.kill(os.getpid(), 9)\n"})
    env = {"IMPORTTRACE_LABELS": "service=shop,version=7,zone=a", "TRACEPARENT": TRACEPARENT}
    assert python.record(f"{folder}/trace/", "main.py", cwd=folder, env=env).returncode == 0
    return folder / "trace"


def test_rows_agree_with_the_report(served):
    found = {row["module"]: row for row in rows(served)}
    report = ask("report", served)
    assert found.keys() == by_name(report["modules"]).keys()
    roles = {process["pid"]: process["role"] for process in report["processes"]}
    assert {row["pid"]: row["role"] for row in found.values()} == roles
    for name in ("inner", "invoices"):
        own = by_name(ask("report", served, "--process", found[name]["pid"])["modules"])[name]
        for key in ("self_us", "total_us", "owner", "state"):
            assert found[name][key] == own[key]
    assert (found["inner"]["importer"], found["inner"]["line"]) == ("web", 1)
    assert {name for name, row in found.items() if row["late"]} == {"invoices", "fatal"}
    assert found["web"]["labels"] == {"service": "shop", "version": "7", "zone": "a"}
    assert (found["web"]["service"], found["web"]["host"]) == ("shop", None)


def test_the_manual_lists_the_columns_of_both_tables(served):
    manual = (ROOT / "docs/commands/export.md").read_text().split("| column |")[1].split("\n\n")[0]
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\| (`[^|]*)", manual)))
    assert listed == list(rows(served)[0]) == list(cells(served)[0])


def test_csv_has_the_same_values(served):
    for row, same in zip(rows(served), cells(served), strict=True):
        assert same.pop("labels") == "service=shop,version=7,zone=a"
        for key, text in same.items():
            value = text if isinstance(row[key], str) else json.loads(text or "null")
            assert value == row[key]


def test_a_killed_process_is_exported_and_marked(served):
    marks = {row["module"]: (row["complete"], row["ending"], row["state"]) for row in rows(served)}
    assert marks["fatal"] == (False, "unknown", "unfinished")
    assert marks["invoices"] == marks["web"] == (True, "finished", "loaded")
    failed = [span["name"] for span in spans(served) if span.get("status", {}).get("code") == 2]
    assert failed == ["python imports", "fatal"]
    assert any(e["name"] == "fatal" and e["args"].get("unfinished") for e in events(served))
    assert b"are incomplete" in gzip.decompress(export(served, "--format", "pprof"))
    assert "1 died or went unwatched" in importtrace("export", served).stderr


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_repeats_itself_and_has_the_labels(served, tmp_path, form):
    copy = shutil.copytree(served, tmp_path / "copy")
    for _ in range(2):  # an export beside the traces is neither read nor protected as one
        export(copy, "--format", form, "-o", copy / "all.json")
    written = (copy / "all.json").read_bytes()
    assert written == export(served, "--format", form)
    assert b"zone" in (gzip.decompress(written) if form == "pprof" else written)


def test_ids_are_unique_and_do_not_depend_on_the_other_files(served):
    together = sorted(row["id"] for row in rows(served))
    assert len(set(together)) == len(together)
    assert together == sorted(row["id"] for path in served.iterdir() for row in rows(path))
    assert rows(*sorted(served.iterdir())) == rows(served)


def test_ids_stay_the_same_in_every_release():
    fixture = ROOT / "tests/fixtures/format-1.json"
    assert rows(fixture)[0]["id"] == "9982958fe44cb94c98f3cc4f9e2795e5"
    assert [span["spanId"] for span in spans(fixture)[:2]] == [
        "31b21aff2a9ea0b0",
        "0576ba7eb588ca7e",
    ]


def test_spans_join_the_traceparent_and_nest(served):
    found = spans(served)
    by_id = {span["spanId"]: span for span in found}
    assert len(by_id) == len(found)
    assert {span["traceId"] for span in found} == {TRACEPARENT.split("-")[1]}
    for span in found:
        assert re.fullmatch("[0-9a-f]{16}", span["spanId"])
        if span["name"] == "python imports":
            assert span["parentSpanId"] == TRACEPARENT.split("-")[2]
            continue
        parent = by_id[span["parentSpanId"]]
        times = [parent["startTimeUnixNano"], span["startTimeUnixNano"]]
        times += [span["endTimeUnixNano"], parent["endTimeUnixNano"]]
        assert times == sorted(times, key=int)
    assert by_id[by_name(found)["inner"]["parentSpanId"]]["name"] == "web"


def test_many_spans_take_several_requests_of_one_trace(tmp_path):
    trace = scripted(tmp_path / "t.json", *(f"m{n}" for n in range(600)), start_time=1.7e9)
    found = spans(trace)
    assert (len(rows(trace, "--format", "otlp")), len(found)) == (3, 601)
    assert len({span["traceId"] for span in found}) == 1
    assert "parentSpanId" not in found[0]
    assert found[2]["startTimeUnixNano"] == "1700000000002000000"
    assert rows(trace)[1]["time"] == "2023-11-14T22:13:20.002Z"


def test_names_stay_text(tmp_path):
    trace = scripted(tmp_path / "t.json", *ODD_NAMES, labels=["service==HYPERLINK(1)"])
    assert [row["module"] for row in rows(trace)] == ODD_NAMES
    assert [span["name"] for span in spans(trace)[1:]] == ODD_NAMES
    assert [event["name"] for event in events(trace) if event["cat"] == "module"] == ODD_NAMES
    table = cells(trace)
    formulas = [f"'{name}" for name in ODD_NAMES[:6]]
    others = ['a"b,c', "two\nlines", "\\x1b[31m", "é</b>"]
    assert [row["module"] for row in table] == formulas + others
    assert not [text for row in table for text in row.values() if re.match(r"\s*[-=+@]", text)]


def test_processes_with_one_pid_stay_apart(tmp_path):
    for start in (1, 50):
        scripted(tmp_path / f"{start}.json", "a", pid=1, start=start)
    assert len({row["process_id"] for row in rows(tmp_path)}) == 2
    assert len({event["pid"] for event in events(tmp_path) if event["cat"] == "module"}) == 2


def test_an_exec_into_a_traced_python_is_complete(python, tmp_path):
    program = (
        "import os, sys, colorsys; os.execv(sys.executable, [sys.executable, '-c', 'import csv'])"
    )
    python.run("-c", program, env={"IMPORTTRACE": f"{tmp_path}/"})
    marks = {row["module"]: (row["ending"], row["complete"]) for row in rows(tmp_path)}
    assert (marks["colorsys"], marks["csv"]) == (("exec", True), ("finished", True))


@pytest.mark.parametrize("form", FORMATS)
def test_damaged_files_are_named_and_the_rest_go_on(tmp_path, form):
    text = scripted(tmp_path / "t/good.json", "a", "b", argv=["python"]).read_text()
    whole = export(tmp_path / "t", "--format", form)
    (tmp_path / "t/cut.json").write_text(text.replace('"line":1', '"line', 1))
    (tmp_path / "t/importtrace-9.json").write_text("no trace")
    (tmp_path / "t/notes.txt").write_text("no trace")
    result = importtrace("export", "t", "absent", "--format", form, "-o", "out", cwd=tmp_path)
    assert (result.returncode, (tmp_path / "out").read_bytes()) == (1, whole)
    named = re.findall(r"(?m)^importtrace: (\S+):", result.stderr)
    assert named == ["t/cut.json", "t/importtrace-9.json", "absent"]


def test_with_nothing_to_export_the_output_is_kept(tmp_path):
    (tmp_path / "out").write_text("earlier")
    result = importtrace("export", tmp_path, "-o", tmp_path / "out")
    assert (result.returncode, (tmp_path / "out").read_text()) == (2, "earlier")
    assert "no trace in this directory" in result.stderr


def test_repeated_runs_gzip_pipes_and_logs_are_read(tmp_path):
    scripted(tmp_path / "t/run-1/a.json", "first")
    plain = scripted(tmp_path / "t/run-2/a.json", "second")
    plain.with_suffix(".json.gz").write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    for name in ("one", "two"):
        line = f"import time:       100 |        100 | {name}\n"
        (tmp_path / name).write_text(
            "import time: self [us] | cumulative | imported package\n" + line
        )
    with scripted(tmp_path / "piped.json", "piped").open() as piped:
        result = importtrace("export", "t", "-", "one", "two", cwd=tmp_path, stdin=piped)
    found = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["module"] for row in found] == ["first", "second", "piped", "one", "two"]
    assert found[3]["process_id"] != found[4]["process_id"]
    assert (found[3]["self_us"], found[3]["time"], found[3]["pid"]) == (100, None, None)
