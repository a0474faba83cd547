"""The schema, the format's documentation and what the recorder writes all agree."""

import json
import re
from pathlib import Path

import pytest

from support.installs import CASES
from support.traces import Trace, read_all

ROOT = Path(__file__).parents[2]
SCHEMA = (ROOT / "tracer/trace/schema.h").read_text().replace("META_HEADER)", '"importtrace")')
DOCS = (ROOT / "docs/trace-format.md").read_text(encoding="utf-8")
TYPES = {"TEXT": (str,), "NUMBER": (int, float), "FLAG": (bool,), "LIST": (list,)}

# Lower-case words that the docs set as code, though they are not of the schema.
ENVELOPE = {
    "args",
    "cat",
    "dur",
    "i",
    "ph",
    "pid",
    "tid",
    "ts",
    "importtrace_rows",
    "rows",
    "false",
}
PYTHON_AND_C = {"__all__", "__main__", "errno", "find_module", "find_spec", "_io"}
EXAMPLE_MODULES = {"a", "json"}


def rows(table):
    body = re.search(rf"#define TRACE_{table}\(X\)(.*?)\n\n", SCHEMA, re.DOTALL)[1]
    found = re.findall(r'X\((\w+),\s+"([^"]+)"((?:,\s+\w+\([^)]*\))*)\)', body.replace("\\", ""))
    assert len(found) == len(re.findall(r"\bX\(", body)), f"a row of TRACE_{table} is malformed"
    return found


CATEGORIES = {constant: name for constant, name, _ in rows("CATEGORIES")}
KINDS = CATEGORIES | {constant: name for constant, name, _ in rows("METADATA")}
VALUES = {(constant.split("_")[0], text) for constant, text, _ in rows("VALUES")}
VALUES |= {("VIA", text) for _, text, _ in rows("VIAS")}
KEYS = {key for _, key, _ in rows("KEYS")}
CARRIED = {
    (KINDS[kind], key): TYPES[type_name]
    for _, key, uses in rows("KEYS")
    for type_name, kinds in re.findall(r"(\w+)\(([^)]*)\)", uses)
    for kind in re.findall(r"\w+", kinds.replace("ANY_SPAN", " ".join(CATEGORIES)))
}

# The prefix of the values that a key of a kind may have.
ENUMERATED = {
    ("importtrace", "recorder"): "RECORDER",
    ("importtrace", "hits"): "HITS",
    ("importtrace", "detail"): "DETAIL",
    ("importtrace_note", "kind"): "NOTE",
    ("importtrace_end", "reason"): "END",
    ("import", "result"): "RESULT",
    ("import", "via"): "VIA",
    ("repeat", "via"): "VIA",
    ("resolve", "source"): "SOURCE",
    ("resolve", "reason"): "REASON",
    ("module", "result"): "RESULT",
    ("module", "step"): "STEP",
    ("module", "kind"): "KIND",
    ("module", "bytecode"): "BYTECODE",
    ("finder", "role"): "ROLE",
    ("effect", "kind"): "EFFECT",
}


def code_words(text):
    return set(re.findall(r"`([a-z_][a-z_-]*)(?:: \w+)?`", text))


def first_cells(heading):
    """The words in the first column of the table under that heading."""
    table = re.search(rf"^{heading}.*?^\| ---.*?\n(.*?)\n\n", DOCS, re.DOTALL | re.MULTILINE)[1]
    return code_words(" ".join(row.split("|")[1] for row in table.splitlines()))


def described_for(kind):
    """The words in the kind's own section or, if it has none, in its last table row."""
    section = re.search(rf"^### `{kind}`\n(.*?)(?=^#|\Z)", DOCS, re.DOTALL | re.MULTILINE)
    table_rows = re.findall(rf"^\| (?:`\w+`, )*`{kind}`[^|]*\|(.*)", DOCS, re.MULTILINE)
    text = section[1] if section else table_rows[-1]
    words = code_words(text) | {"inherited"}
    words |= set(re.findall(rf"^\| `(\w+)` .*here and on `{kind}`", DOCS, re.MULTILINE))
    if "the `error` keys" in text:
        words |= {"error", "message", "error_name", "error_path", "error_line"}
    if "the site" in text:
        words |= {"importer", "file", "line", "function"}
    return words


def test_docs_list_exactly_the_kinds():
    assert first_cells("## Events") == set(CATEGORIES.values())
    assert first_cells("## Metadata") == set(KINDS.values()) - set(CATEGORIES.values())


def test_docs_describe_each_key_under_each_kind_that_carries_it():
    assert [(kind, key) for kind, key in CARRIED if key not in described_for(kind)] == []


def test_docs_name_each_value():
    only_in_memory = {"importtime"}
    assert {text for _, text in VALUES} - code_words(DOCS) == only_in_memory


def test_docs_name_nothing_that_the_schema_lacks():
    known = KEYS | set(KINDS.values()) | {text for _, text in VALUES}
    assert code_words(DOCS) - known - ENVELOPE - PYTHON_AND_C - EXAMPLE_MODULES == set()
    for kind in ("import", "module"):
        assert {(kind, key) for key in first_cells(f"### `{kind}`")} <= CARRIED.keys()


def check_events(events):
    assert events
    for event in events:
        kind = event.get("cat", event["name"])
        assert kind in KINDS.values()
        assert kind != "loader" or ("LOADER", event["name"]) in VALUES
        for key, value in event["args"].items():
            assert type(value) in CARRIED.get((kind, key), ()), (key, event)
            if (kind, key) in ENUMERATED:
                assert (ENUMERATED[kind, key], value) in VALUES, (key, event)


@pytest.mark.parametrize(
    "name", ["circular-uncaught", "fork-mid-import", "fromlist-and-star", "beyond-top-level"]
)
def test_recorded_events_follow_the_schema(each_python, name, tmp_path):
    case = json.loads((CASES / name / "case.json").read_text(encoding="utf-8"))
    env = {"IMPORTTRACE": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    each_python.run(*case["args"], cwd=CASES / name, env=env)
    check_events([event for trace in read_all(tmp_path) for event in trace.events])


def test_released_format_follows_the_schema():
    check_events(json.loads((ROOT / "tests/fixtures/format-1.json").read_text(encoding="utf-8")))


def test_format_2_follows_the_schema():
    check_events(Trace(ROOT / "tests/fixtures/format-2.json").events)
