"""The page shows the facts that doctor has for a failure."""

import sys

from test_formats_agree import lines_of

from support.installs import importtrace, write_files
from support.scripted import ask


def test_page_has_each_fact(open_page, tmp_path):
    write_files(tmp_path, {"main.py": "import warnings\nwarnings.warn('late')\nimport zq_absent"})
    importtrace("run", "-o", "t/", "--", sys.executable, "main.py", cwd=tmp_path)
    facts = [fact["text"] for fact in ask("doctor", tmp_path / "t")["findings"][0]["facts"]]
    assert "UserWarning: late" in facts
    page = open_page("report", tmp_path / "t", at="#view=findings")
    shown = lines_of(page, ".finding details dd")
    assert [fact for fact in facts if fact not in shown] == []
