"""The benchmarks' large traces are renamed copies of a real one, so they must follow its format."""

import json

from support.installs import ROOT, importtrace
from support.rows import unpack


def test_each_copy_imports_and_loads_modules_of_its_own(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests/bench")
    from commands import record, write_copies

    larger = tmp_path / "larger.json"
    count = write_copies(record(tmp_path / "once.json", "-c", "import asyncio"), 2, larger)
    events = unpack(json.loads(larger.read_bytes()))
    assert len(events) == count

    def names(category, start):
        found = (event["name"] for event in events if event.get("cat") == category)
        return [name.removeprefix(start) for name in found if name.startswith(f"{start}asyncio")]

    for category in "import", "module":
        assert names(category, "") and names(category, "copy1_") == names(category, "")
    assert importtrace("why", "copy1_asyncio.tasks", larger).returncode == 0
