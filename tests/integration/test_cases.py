"""Each program in tests/cases behaves the same traced, and its trace misses nothing."""

from collections import Counter

import pytest

from support.installs import CASES, all_cases, read_case
from support.traces import read_all


def is_spelled_verbatim(name):
    return 0 < len(name) < 1000 and name.isprintable()


def with_sanitizer_mark(case):
    """A child with an empty environment is traced too, but lacks the preloaded sanitizer."""
    marks = [pytest.mark.unsanitized] if case.values == ("subprocess-children",) else []
    return pytest.param(*case.values, marks=[*case.marks, *marks])


@pytest.mark.parametrize("name", [with_sanitizer_mark(case) for case in all_cases()])
def test_case(each_python, name, tmp_path):
    case = read_case(name)

    def outcome(destination):
        env = {"IMPORTTRACE": destination, "PYTHONDONTWRITEBYTECODE": "1"}
        result = each_python.run(*case["args"], cwd=CASES / name, env=env)
        return result.returncode, result.stdout, result.stderr

    untraced = outcome("")
    assert untraced[0] == case["exit"], untraced
    assert outcome(str(tmp_path)) == untraced

    traces = read_all(tmp_path)
    assert bool(traces) == ("-I" not in case["args"])
    spans = [span for trace in traces for span in trace.spans if not span["inherited"]]
    ran = Counter(s.name for s in spans if s.cat == "module" and s["result"] != "not_found")
    assert Counter(filter(is_spelled_verbatim, case["loads"])) <= ran
    failed = {(s.name, s["error"]) for s in spans if s.cat == "import" and s["result"] == "failed"}
    assert {tuple(fail) for fail in case["fails"] if is_spelled_verbatim(fail[0])} <= failed
