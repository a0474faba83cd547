"""Reads traces independently of the C reader, checking the format's rules on the way."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from support.rows import unpack


@dataclass(eq=False)
class Span:
    cat: str
    name: str
    tid: int
    start: float
    args: dict
    end: float | None = None
    parent: "Span | None" = field(default=None, repr=False)
    children: list = field(default_factory=list, repr=False)

    def __getitem__(self, key):
        return self.args.get(key)

    def descendants(self):
        for child in self.children:
            yield child
            yield from child.descendants()


class Trace:
    def __init__(self, path):
        self.path = Path(path)
        data = self.path.read_bytes()
        # A process that is killed, or still writing, may leave a torn line.
        text = data[: data.rfind(b"\n") + 1].decode().rstrip()
        self.complete = text.endswith("\n]")
        self.events = unpack(json.loads(text if self.complete else text + "]"))
        assert self.events[0]["name"] == "importtrace"
        self.header = self.events[0]["args"]
        self.spans = []
        stacks, latest = {}, {}
        for event in self.events:
            tid = event["tid"]
            assert event["ts"] > latest.get(tid, 0), f"time does not rise at {event}"
            latest[tid] = event["ts"]
            if event["ph"] != "M":
                self._add(event, stacks.setdefault(tid, []))

    def _add(self, event, stack):
        if event["ph"] == "E":
            span = stack.pop()
            assert (span.cat, span.name) == (event["cat"], event["name"])
            span.args.update(event["args"])
            span.end = event["ts"]
            return
        span = Span(event["cat"], event["name"], event["tid"], event["ts"], dict(event["args"]))
        self.spans.append(span)
        if stack:
            span.parent = stack[-1]
            span.parent.children.append(span)
        if event["ph"] == "B":
            stack.append(span)
        else:
            span.end = span.start + event.get("dur", 0)

    def find(self, cat, name=None, **args):
        return [
            span
            for span in self.spans
            if span.cat == cat
            and name in (None, span.name)
            and all(span[key] == value for key, value in args.items())
        ]

    def one(self, cat, name=None, **args):
        found = self.find(cat, name, **args)
        assert len(found) == 1, f"{len(found)} spans match {cat} {name} {args}: {found}"
        return found[0]

    def metadata(self, name):
        return [e["args"] for e in self.events if e["ph"] == "M" and e["name"] == name]


def read_all(folder):
    """Leaves out the file of a process that was killed before its header was written."""
    paths = sorted(Path(folder).glob("*.json"))
    return [Trace(path) for path in paths if b"\n" in path.read_bytes()]
