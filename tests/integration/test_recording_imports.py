"""What the recorder writes for statements, calls, hits and relative levels."""

import pytest

from support.installs import write_files

PACKAGE = {
    "pkg/__init__.py": "",
    "pkg/other.py": "value = 1",
    "pkg/sub/__init__.py": "",
    "pkg/sub/leaf.py": "from ..other import value",
}


def site(span):
    return span["importer"], span["file"].rpartition("/")[2], span["line"]


def test_statement_has_site_fromlist_and_steps(each_python, tmp_path):
    write_files(tmp_path, PACKAGE)
    trace = each_python.trace(tmp_path, "pass\nfrom pkg.sub import leaf")
    statement = trace.one("import", "pkg.sub")
    assert site(statement) == ("__main__", "main.py", 2)
    assert (statement["via"], statement["result"]) == ("statement", "loaded")
    assert statement["fromlist"] == statement["submodules"] == ["leaf"]
    steps = [(span.name, span["step"]) for span in statement.children if span.cat == "module"]
    assert steps == [("pkg", "head"), ("pkg.sub", "tail"), ("pkg.sub.leaf", "fromlist")]


def test_every_way_to_import_is_told_apart(each_python, tmp_path):
    main = """
        import importlib, pickle
        import a
        __import__("b", globals(), locals(), [], 0)
        importlib.import_module("c")
        importlib.reload(a)
        pickle.loads(b"cd\\nvalue\\n.")
    """
    trace = each_python.trace(tmp_path, main, a="", b="", c="", d="value = 1")
    seen = [(s.name, s["via"], s["line"], s["result"]) for s in trace.find("import")]
    assert [each for each in seen if len(each[0]) == 1] == [
        ("a", "statement", 2, "loaded"),
        ("b", "__import__", 3, "loaded"),
        ("c", "import_module", 4, "loaded"),
        ("a", "reload", 5, "loaded"),
        ("d", "c", 6, "loaded"),
    ]
    assert len(trace.find("module", "a", result="loaded")) == 2


def test_hit_on_a_half_initialised_module(each_python, tmp_path):
    second = "import first\ntry:\n    from first import late\nexcept ImportError:\n    pass"
    trace = each_python.trace(
        tmp_path, "import first\nimport first", first="import second\nlate = 1", second=second
    )
    hits = [
        (site(s), s["partial"], s["missing"]) for s in trace.find("import", "first", result="hit")
    ]
    assert hits == [
        (("second", "second.py", 1), True, None),
        (("second", "second.py", 3), True, ["late"]),
        (("__main__", "main.py", 2), None, None),
    ]


def test_level_resolution(each_python, tmp_path):
    write_files(tmp_path, PACKAGE)
    resolve = each_python.trace(tmp_path, "import pkg.sub.leaf").one("resolve", "..other")
    assert resolve.parent.name == "pkg.other"
    assert resolve.args == {
        "level": 2,
        "package": "pkg.sub",
        "source": "__package__",
        "base": "pkg",
        "result": "pkg.other",
    }


@pytest.mark.parametrize(
    ("context", "level", "expected"),
    [
        ("{'__spec__': pkg.other.__spec__}", 1, {"source": "__spec__", "result": "pkg.other"}),
        ("{'__name__': 'pkg.x'}", 1, {"source": "__name__", "result": "pkg.other"}),
        ("{'__package__': 'pkg'}", 2, {"reason": "beyond-top-level"}),
        ("{'__name__': '__main__'}", 1, {"reason": "no-parent"}),
        ("{'__package__': 5}", 1, {"reason": "bad-package"}),
    ],
)
def test_source_of_the_package_and_reason_for_failing(
    each_python, tmp_path, context, level, expected
):
    write_files(tmp_path, PACKAGE)
    main = f"import pkg.other\n__import__('other', {context}, None, ['value'], {level})"
    trace = each_python.trace(tmp_path, main, status=int("reason" in expected))
    resolve = trace.one("resolve", "." * level + "other", **expected)
    assert resolve.parent["result"] == ("failed" if "reason" in expected else "hit")


def test_only_import_errors_and_the_uncaught_one_keep_their_message(each_python, tmp_path):
    main = "try:\n    import absent\nexcept ImportError:\n    import broken"
    trace = each_python.trace(tmp_path, main, broken="raise KeyError('hunter' + '2')", status=1)
    assert trace.one("import", "absent")["message"] == "No module named 'absent'"
    assert trace.one("module", "absent")["result"] == "not_found"
    assert trace.one("module", "broken", result="raised")["error"] == "KeyError"
    place = {"error_path": str(tmp_path / "broken.py"), "error_line": 1}
    uncaught = {"error": "KeyError", "message": "'hunter2'", **place}
    (recorded,) = trace.metadata("importtrace_uncaught")
    assert recorded.pop("callers")[::4] == ["broken", "__main__"]
    assert recorded == uncaught
    assert trace.path.read_text().count("hunter2") == 1


def test_name_that_a_module_lacks_has_its_message_and_place(each_python, tmp_path):
    second = "import first\n\nfirst.late"
    trace = each_python.trace(
        tmp_path, "import first", first="import second", second=second, status=1
    )
    for name, line in ("first", 1), ("second", 3):
        module = trace.one("module", name)
        assert "has no attribute 'late'" in module["message"]
        assert (module["error_path"], module["error_line"]) == (str(tmp_path / f"{name}.py"), line)


HOT = """
    def use():
        import target
    for _ in range(5000):
        use()
    import late
"""


def test_repeated_hits_are_counted_without_losing_an_edge(each_python, tmp_path):
    trace = each_python.trace(tmp_path, HOT, target="", late="import __main__\n__main__.use()")
    listed = trace.find("import", "target")
    counted = trace.find("repeat", "target", line=2, function="use")
    assert len(listed) == 3  # the load, the first hit, and the first hit during `late`
    assert len(listed) + sum(span["count"] for span in counted) == 5001
    assert listed[-1] in trace.one("module", "late").descendants()


def test_a_counted_statement_is_listed_whole_when_it_does_more_than_hit(each_python, tmp_path):
    write_files(tmp_path, PACKAGE)
    main = """
        import sys, pkg
        def use():
            from pkg import other
        for _ in range(5): use()
        del sys.modules["pkg.other"], pkg.other
        use()
        sys.modules["pkg"] = None
        try: use()
        except ImportError: pass
    """
    trace = each_python.trace(tmp_path, main)
    listed = trace.find("import", "pkg", function="use")
    assert [span["result"] for span in listed] == ["loaded", "hit", "loaded", "failed"]
    assert [span["fromlist"] for span in listed] == [["other"]] * 4
    assert [span.name for span in listed[2].children] == ["pkg.other"]
    assert sum(span["count"] for span in trace.find("repeat", "pkg")) == 3


def test_a_counted_statement_holds_the_imports_of_a_computed_attribute(each_python, tmp_path):
    write_files(tmp_path, {"pkg/__init__.py": "def __getattr__(name):\n    import sys"})
    main = "def use():\n    from pkg import late\nfor _ in range(9): use()"
    trace = each_python.trace(tmp_path, main)
    for name, function, runs in ("pkg", "use", 9), ("sys", "__getattr__", 18):
        counts = [span["count"] for span in trace.find("repeat", name, function=function)]
        assert len(trace.find("import", name, function=function)) + sum(counts) == runs


def test_a_loop_in_a_body_is_counted(each_python, tmp_path):
    trace = each_python.trace(tmp_path, "import loop", loop="for _ in range(50): import sys")
    [repeat] = trace.find("repeat", "sys", importer="loop")
    assert (len(trace.find("import", "sys", importer="loop")), repeat["count"]) == (2, 48)


def test_a_setting_lists_every_hit(each_python, tmp_path):
    trace = each_python.trace(tmp_path, HOT, "-X", "importtrace_hits=all", target="", late="")
    assert (len(trace.find("import", "target")), trace.find("repeat")) == (5000, [])


def test_counts_stay_exact_when_sites_outnumber_the_table(each_python, tmp_path):
    main = "code = compile('import target\\n' * 13000, 'many', 'exec')\n" + "exec(code)\n" * 2
    trace = each_python.trace(tmp_path, main + "for _ in range(9): import target", target="")
    counts = [span["count"] for span in trace.find("repeat", "target")]
    assert len(trace.find("import", "target")) + sum(counts) == 26009


def test_statement_is_found_behind_the_programs_own_import_wrapper(each_python, tmp_path):
    wrapper = """
        import builtins
        original = builtins.__import__
        builtins.__import__ = lambda *args, **kwargs: original(*args, **kwargs)
    """
    trace = each_python.trace(tmp_path, "import wrapper\nimport a\nimport a", wrapper=wrapper, a="")
    assert [(*site(span), span["result"]) for span in trace.find("import", "a")] == [
        ("__main__", "main.py", 2, "loaded"),
        ("__main__", "main.py", 3, "hit"),
    ]


@pytest.mark.versions(15)
def test_lazy_import_has_its_declaration_and_first_use(each_python, tmp_path):
    main = """
        lazy import used
        lazy import unused
        lazy from source import name
        used.value
        name
    """
    trace = each_python.trace(tmp_path, main, used="value = 1", unused="", source="name = 1")
    declared = [(span.name, span["line"]) for span in trace.find("lazy", importer="__main__")]
    assert declared == [("used", 1), ("unused", 2), ("source", 3)]
    reified = [(s.name, s["declared_line"], s["line"]) for s in trace.find("import", via="lazy")]
    assert reified == [("used", 1, 4), ("source", 3, 5)]
    assert not trace.find("module", "unused")


def test_lines_are_right_when_a_module_jumps_back_or_runs_other_code(each_python, tmp_path):
    looping = """
        for name in ("sys", "os"):
            __import__(name)
            exec(compile("\\n" * 9 + "import time", "other.py", "exec"))
            import marshal
        import posix
    """
    trace = each_python.trace(
        tmp_path, "import looping", "-X", "importtrace_hits=all", looping=looping
    )
    lines = [(span.name, span["line"]) for span in trace.find("import", importer="looping")]
    each_round = [("time", 10), ("marshal", 4)]
    assert lines == [("sys", 2), *each_round, ("os", 2), *each_round, ("posix", 5)]


@pytest.mark.versions(oldest=15)
def test_lazy_import_in_a_module_that_deleted_its_builtins(each_python, tmp_path):
    main = "del __builtins__\nlazy import late\nprint(late.value, '__builtins__' in globals())"
    assert each_python.trace(tmp_path, main, late="value = 1").stdout == "1 False\n"
