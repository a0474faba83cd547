"""Turns a trace's rows into events, as docs/trace-format.md describes, without the C reader."""

END, IMPORT, RELATIVE_IMPORT, NEXT_IMPORT, NEXT_RELATIVE_IMPORT = 0, 1, 2, 6, 7
STEP_IN_FOLDER = 8
CALLS = {
    3: ("finder", ["role", "module", "entry"]),
    4: ("loader", ["module", "loader"]),
    5: ("loader", ["path"]),
    STEP_IN_FOLDER: ("loader", ["path"]),
}
MOST_CHARACTERS = 4096


def cut(name):
    return name if len(name) <= MOST_CHARACTERS else name[:MOST_CHARACTERS] + "…"


def known(**args):
    return {key: value for key, value in args.items() if value is not None}


def resolve(name, level, package, source, absolute):
    parts = package.split(".") if package else []
    base = ".".join(parts[: len(parts) - level + 1]) if len(parts) >= level else None
    if absolute is None and base is not None:
        absolute = cut(f"{base}.{name}") if name else base
    reason = None
    if absolute is None and package is False:
        reason = "bad-package"
    elif absolute is None and source:
        reason = "beyond-top-level" if package else "no-parent"
    package = None if package is False else package
    return known(
        level=level, package=package, source=source, base=base, result=absolute, reason=reason
    )


def step_of(module, asked):
    return "fromlist" if len(module) > len(asked) else "tail" if "." in module else "head"


class Unpacker:
    def __init__(self):
        self.events, self.names, self.stacks, self.formats = [], {}, {}, {}

    def add(self, event):
        stack = self.stacks.setdefault((event["pid"], event["tid"]), [])
        if event["ph"] == "M" and event["name"] == "importtrace":
            self.formats[event["pid"]] = event["args"]["format"]
        asked = stack[-1]["name"] if stack and stack[-1]["cat"] == "import" else None
        begins_module = event["ph"] in "BX" and event["cat"] == "module"
        if asked and begins_module and self.formats.get(event["pid"]) == 2:
            event["args"].setdefault("step", step_of(event["name"], asked))
        if event["ph"] == "B":
            stack.append(event)
        elif event["ph"] == "E":
            stack.pop()
        self.events.append(event)

    def text(self, pid, column):
        if isinstance(column, list):
            number, self.names[pid, column[0]] = column
            return self.names[pid, number]
        if isinstance(column, (str, bool)):
            return column
        return self.names[pid, column] if column else None

    def add_row(self, line, time_ns, kind, columns):
        def emit(phase, cat, name, after_ns, args, **more):
            place = {"pid": line["pid"], "tid": line["tid"], "ts": (time_ns + after_ns) / 1000}
            self.add({"ph": phase, "cat": cat, "name": name, **place, **more, "args": args})

        def texts(count):
            return [self.text(line["pid"], columns.pop(0)) for _ in range(count)]

        more = columns.pop() if columns and isinstance(columns[-1], dict) else {}
        if kind == END:
            begun = self.stacks[line["pid"], line["tid"]][-1]
            assert begun["cat"] in ("import", "finder", "loader") and not columns
            usual = {"found": False} if begun["cat"] == "finder" else {}
            emit("E", begun["cat"], begun["name"], 0, usual | more)
            return
        duration_ns, resolution = columns.pop(0), None
        if kind in CALLS:
            cat, keys = CALLS[kind]
            name, *values = texts(1 + len(keys))
            if kind == STEP_IN_FOLDER:
                values[0] += texts(1)[0]
            args = known(**dict(zip(keys, values, strict=True)))
            usual = {"found": False} if cat == "finder" else {}
        else:
            cat, usual = "import", {"result": "hit"}
            [written] = texts(1)
            if kind in (NEXT_IMPORT, NEXT_RELATIVE_IMPORT):
                number = columns.pop(0)
            else:
                importer, file = texts(2)
                number, [via] = columns.pop(0), texts(1)
                self.site = importer, file, via
            importer, file, via = self.site
            level, name = 0, written
            if kind in (RELATIVE_IMPORT, NEXT_RELATIVE_IMPORT):
                level, [package, source, absolute] = columns.pop(0), texts(3)
                name = absolute or written
                if level > 0 and written is not None:
                    resolution = resolve(written, level, package, source, absolute)
                    name = resolution.get("result")
                    written = cut("." * min(level, MOST_CHARACTERS + 1) + written)
            fromlist = columns.pop() if columns else None
            args = known(written=written, level=level, fromlist=fromlist, via=via)
            args |= known(importer=importer, file=file, line=number or None)
        assert not columns
        name, args = name or "", args | (usual if duration_ns else {}) | more
        if duration_ns and not resolution:
            emit("X", cat, name, 0, args, dur=duration_ns / 1000)
            return
        emit("B", cat, name, 0, args)
        if resolution:
            emit("X", "resolve", written, 1, resolution, dur=0.001)
        if duration_ns:
            emit("E", cat, name, duration_ns, {})


def unpack(events):
    unpacker = Unpacker()
    for event in events:
        if event["ph"] != "M" or event["name"] != "importtrace_rows":
            unpacker.add(event)
            continue
        time_ns, unpacker.site = round(event["ts"] * 1000), None
        for kind, later_ns, *columns in event["args"]["rows"]:
            time_ns += later_ns
            unpacker.add_row(event, time_ns, kind, columns)
    return unpacker.events
