"""Format 2: what the reader makes of rows, and that the recorder's rows stay small."""

import json

import pytest

from support.installs import ROOT, importtrace, write_files
from support.scripted import ask, by_name
from support.traces import Trace

FIXTURE = ROOT / "tests" / "fixtures" / "format-2.json"
TEXT = FIXTURE.read_text(encoding="utf-8")
HEADER = TEXT.splitlines()[0] + "\n"


def exported(trace):
    result = importtrace("export", trace, "--format", "chrome")
    assert result.returncode == 0, result.stderr
    events = json.loads(result.stdout)["traceEvents"]
    return [event for event in events if event["cat"] not in ("process", "__metadata")]


def write_rows(folder, rows):
    line = (
        ',{"ph":"M","name":"importtrace_rows","ts":2000.000,"pid":7,"tid":7,"args":{"rows":%s}}\n'
    )
    (folder / "t.json").write_text(HEADER + line % rows + "]\n", encoding="utf-8")
    return folder / "t.json"


def assert_both_readers_agree(path):
    def shape(cat, name, start, duration, args):
        return cat, name, round(start, 3), round(duration, 3), args

    assert [
        shape(e["cat"], e["name"], e["ts"], e["dur"], e["args"])
        for e in exported(path)
        if e["cat"] in ("import", "resolve", "finder", "loader")
    ] == [
        shape(span.cat, span.name, span.start, span.end - span.start, span.args)
        for span in Trace(path).spans
        if span.cat in ("import", "resolve", "finder", "loader")
    ]


def test_a_format_2_trace_opens_whole():
    report = ask("report", FIXTURE)
    assert (report["notes"], report["total_us"]) == ([], 5200)
    phases = {"search": 350, "read": 200, "unmarshal": 100, "compile": 1000, "cached": 10}
    assert {phase: report["phases_us"][phase] for phase in phases} == phases
    assert by_name(report["modules"])["shop.größe"]["self_us"] == 2000
    events = exported(FIXTURE)
    assert [(e["name"], e["args"]["step"]) for e in events if e["cat"] == "module"] == [
        ("shop", "head"),
        ("shop.größe", "fromlist"),
    ]
    assert [
        (e["name"], e["args"]["written"], e["args"]["line"], e["args"]["result"])
        for e in events
        if e["cat"] == "import"
    ] == [
        ("shop", "shop", 1, "loaded"),
        ("os", "os", 1, "hit"),
        ("", "..outside", 3, "failed"),
        ("shop", ".", 6, "loaded"),
    ]
    assert_both_readers_agree(FIXTURE)


@pytest.mark.parametrize("layout", [{"indent": 1}, {"sort_keys": True, "ensure_ascii": False}])
def test_rows_open_after_another_tool_has_laid_them_out(tmp_path, layout):
    (tmp_path / "t.json").write_text(json.dumps(json.loads(TEXT), **layout), encoding="utf-8")
    assert exported(tmp_path / "t.json") == exported(FIXTURE)


def test_a_torn_line_of_rows_leaves_the_module_unfinished(tmp_path):
    (tmp_path / "t.json").write_text(TEXT[: TEXT.index('[23,"compile"')], encoding="utf-8")
    last = exported(tmp_path / "t.json")[-1]
    assert (last["name"], last["args"]["unfinished"]) == ("shop.größe", True)


RELATIVE = {
    '"c",0,0,0,0,2,"a.b","__spec__",0': ("a.c", {"base": "a", "result": "a.c"}),
    '"",0,0,0,0,1,"a.b","__spec__",0': ("a.b", {"base": "a.b", "result": "a.b"}),
    '"c",0,0,0,0,3,"a.b","__spec__",0': ("", {"reason": "beyond-top-level"}),
    '"c",0,0,0,0,1,"","__name__",0': ("", {"reason": "no-parent"}),
    '"c",0,0,0,0,1,false,"__package__",0': ("", {"reason": "bad-package"}),
    '"c",0,0,0,0,1,0,0,0': ("", {}),
    '"c",0,0,0,0,1,0,0,"seen.c"': ("seen.c", {"result": "seen.c"}),
}


@pytest.mark.parametrize("columns", RELATIVE)
def test_the_reader_resolves_relative_imports(tmp_path, columns):
    statement, resolve = exported(write_rows(tmp_path, f"[[2,0,50,{columns}]]"))
    outcome = {
        key: resolve["args"][key] for key in resolve["args"].keys() & {"base", "result", "reason"}
    }
    assert (statement["name"], outcome) == RELATIVE[columns]


def test_an_implicit_relative_import_takes_the_name_that_the_recorder_saw(tmp_path):
    [statement] = exported(write_rows(tmp_path, '[[2,0,50,"http",0,0,0,0,-1,0,0,"web.http"]]'))
    assert statement["name"] == "web.http"
    assert statement["args"] == {"written": "http", "level": -1, "result": "hit"}


def test_a_row_takes_its_site_from_the_import_before_it_and_its_folder_from_a_number(tmp_path):
    rows = """[[1,0,5,"os","app","/app.py",1,"statement"],[6,9,5,"re",2,["sub"]],
        [7,9,5,"c",3,1,"a","__spec__",0],[8,9,5,"read",[1,"/lib"],"/a.py"],[8,9,5,"read",1,"/b.py"]]"""
    events = exported(write_rows(tmp_path, "".join(rows.split())))
    assert [
        (e["name"], *(e["args"][key] for key in ("importer", "file", "line", "via")))
        for e in events
        if e["cat"] == "import"
    ] == [
        (name, "app", "/app.py", line, "statement")
        for line, name in enumerate(["os", "re", "a.c"], start=1)
    ]
    assert [e["args"]["path"] for e in events if e["cat"] == "loader"] == ["/lib/a.py", "/lib/b.py"]
    assert_both_readers_agree(tmp_path / "t.json")


DAMAGED = {
    '[[6,0,9,"os",1]]': "a row continues from an import that its list lacks",
    '[[8,0,9,"read",0,"/a.py"]]': "a row is malformed",
    "[[5,0,9,7,0]]": "a row uses a name that no earlier row gives",
    "[[9,0,9]]": "a row is of no known kind",
    "[[5,0,9]]": "a row is malformed",
    '[[5,-1,9,"read",0]]': "a row is malformed",
    '[[5,0,9,"read",0,{"error":}]]': "a row is malformed",
    '[[1,0,9,"os",0,0,0,0,[1]]]': "a row is malformed",
    "[" + "[0,999999999999999999]," * 9 + "[0,0]]": "a row's time is out of range",
    "7": "a row is malformed",
}


@pytest.mark.parametrize("rows", DAMAGED, ids=range(len(DAMAGED)))
def test_damaged_rows_are_refused_with_their_line(tmp_path, rows):
    result = importtrace("report", write_rows(tmp_path, rows))
    assert (result.returncode, result.stdout) == (2, "")
    assert f"line 2: {DAMAGED[rows]}" in result.stderr


def test_a_site_is_written_once_and_modules_stay_ordinary_spans(each_python, tmp_path):
    files = {
        "main.py": "__import__('hub')",
        "hub.py": "import os\n" * 50 + "import leaf",
        "leaf.py": "",
    }
    write_files(tmp_path, files)
    assert each_python.record(tmp_path / "t.json", "main.py", cwd=tmp_path).returncode == 0
    events = json.loads((tmp_path / "t.json").read_text())
    assert [e["ph"] for e in events if e.get("cat") == "module" and e["name"] == "hub"] == [
        "B",
        "E",
    ]
    rows = json.dumps([e for e in events if e["name"] == "importtrace_rows"])
    assert rows.count('"hub"') == 1
    # As the file of its imports, and as the path that the loader read.
    assert rows.count('/hub.py"') == 2
    assert len(Trace(tmp_path / "t.json").find("import", "os", importer="hub")) == 50


@pytest.mark.matrix
def test_names_that_share_a_hash_or_an_address_stay_apart(each_python, tmp_path):
    main = """
        import gc, importlib, sys
        for name in "ab", b"ab".decode("utf-16"), "os.x", ".x":
            sys.modules[name] = sys
            __import__(name, fromlist=["path"])
        importlib.import_module(".x", "os")
        for number in range(20):
            methods = {"find_spec": lambda *arguments: None}
            sys.meta_path.insert(0, type(f"Finder{number}", (), methods)())
            try:
                __import__(f"absent{number}")
            except ImportError:
                del sys.meta_path[0]
            gc.collect()
        import renamed
    """
    renamed = "import os\ndel __name__\nimport os\n__name__ = 'other'\nimport os"
    trace = each_python.trace(tmp_path, main, renamed=renamed)
    calls = trace.find("import", importer="__main__", via="__import__")
    assert [span.name for span in calls[:4]] == ["ab", b"ab".decode("utf-16"), "os.x", ".x"]
    assert trace.one("import", "os.x", via="import_module")["written"] == ".x"
    firsts = [trace.find("finder", module=f"absent{number}")[0].name for number in range(20)]
    assert firsts == [f"Finder{number}" for number in range(20)]
    hits = trace.find("import", "os", file=str(tmp_path / "renamed.py"))
    assert [span["importer"] for span in hits] == ["renamed", None, "other"]


def test_more_names_and_longer_rows_than_the_writer_holds(each_python, tmp_path):
    program = """
        import sys
        for number in range(7000):
            name = f'm{number}"\\\\é模'
            sys.modules[name] = sys
            __import__(name, {"__package__": "p"})
        __import__("sys", fromlist=[f"{number:02000}" for number in range(200)])
        for level in 1, 2, 3, 5000:
            try:
                __import__("x" * 5000, {"__package__": "os.path"}, level=level)
            except ImportError:
                pass
    """
    write_files(tmp_path, {"main.py": program})
    assert each_python.record(tmp_path / "t.json", "main.py", cwd=tmp_path).returncode == 0
    imports = Trace(tmp_path / "t.json").find("import", importer="__main__", via="__import__")
    assert [span.name for span in imports[:7000]] == [f'm{n}"\\é模' for n in range(7000)]
    assert len(imports[7000]["fromlist"]) == 200
    assert_both_readers_agree(tmp_path / "t.json")


@pytest.mark.versions(oldest=13)
def test_the_export_has_the_imports_that_printed_a_traceback(each_python, tmp_path):
    trace = each_python.trace(tmp_path, "import broken", status=1, broken="1 / 0")
    modules = [event for event in exported(trace.path) if event["cat"] == "module"]
    marks = {event["name"]: event["args"].get("for_traceback") for event in modules}
    assert (marks["broken"], marks["traceback"]) == (None, True)
    assert len(modules) == len(trace.find("module")) + len(trace.find("registered"))
