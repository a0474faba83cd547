"""What the recorder writes for finders, loaders and what happens while a module runs."""

import socket
import zipfile

import pytest

from support.installs import write_files


def steps_of(module):
    nested = {
        span
        for inner in module.descendants()
        if inner.cat == "import"
        for span in inner.descendants()
    }
    return [s.name for s in module.descendants() if s.cat == "loader" and s not in nested]


def test_every_finder_and_path_entry_is_timed(each_python, tmp_path):
    write_files(tmp_path, {"first/other.py": "", "second/wanted.py": ""})
    main = """
        import sys, time
        class Slow:
            def find_spec(self, name, path, target=None):
                time.sleep(0.02)
        def picky_hook(entry):
            raise ImportError
        sys.meta_path[:] = [Slow(), *(f for f in sys.meta_path if isinstance(f, type))]
        sys.path_hooks.insert(0, picky_hook)
        sys.path[:0] = ["first", "second"]
        import wanted
    """
    module = each_python.trace(tmp_path, main).one("module", "wanted")
    finders = [span for span in module.descendants() if span.cat == "finder"]
    assert [(s["role"], s.name, s["entry"], s["found"]) for s in finders] == [
        ("meta", "Slow", None, False),
        ("meta", "BuiltinImporter", None, False),
        ("meta", "FrozenImporter", None, False),
        ("meta", "PathFinder", None, True),
        ("hook", "picky_hook", "first", False),
        ("hook", "zipimporter", "first", False),
        ("hook", "path_hook_for_FileFinder", "first", True),
        ("entry", "FileFinder", "first", False),
        ("hook", "picky_hook", "second", False),
        ("hook", "zipimporter", "second", False),
        ("hook", "path_hook_for_FileFinder", "second", True),
        ("entry", "FileFinder", "second", True),
    ]
    assert finders[0].end - finders[0].start >= 20_000


def test_hooks_hold_once_the_interpreter_has_specialised_their_callers(each_python, tmp_path):
    files = {f"pkg{n}/{name}.py": "" for n in range(300) for name in ("__init__", "inner")}
    write_files(tmp_path, files)
    trace = each_python.trace(tmp_path, "for n in range(300): __import__(f'pkg{n}.inner')")

    def shape(name, kept=("finder", "loader")):
        module = trace.one("module", name)
        return [(span.cat, span.name) for span in module.descendants() if span.cat in kept]

    assert ("finder", "zipimporter") in shape("pkg0.inner")
    assert shape("pkg299.inner") == shape("pkg0.inner")


def test_each_kind_of_module_has_its_steps(each_python, tmp_path):
    write_files(tmp_path, {"plain.py": "", "space/empty.txt": "", "gone.py": ""})
    each_python.run(
        "-c", "import py_compile; py_compile.compile('gone.py', 'binary.pyc')", cwd=tmp_path
    )
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        archive.writestr("zipped.py", "")
    main = """
        import sys
        sys.path.append("archive.zip")
        import plain, binary, space, zipped, faulthandler, __hello__, _ctypes
    """
    trace = each_python.trace(tmp_path, main, "-B")
    calls = ["create_module", "exec_module"]
    for name, kind, steps in [
        ("plain", "source", [*calls, "read", "read", "compile", "body"]),
        ("binary", "bytecode", [*calls, "read", "unmarshal", "body"]),
        ("space", "namespace", calls),
        (
            "zipped",
            "zip",
            [
                *(calls if each_python.version > (3, 9) else ["load_module"]),
                "read",
                "compile",
                "body",
            ],
        ),
        ("faulthandler", "builtin", ["create_module", "extension", "exec_module", "body"]),
        ("__hello__", "frozen", [*calls, "unmarshal", "body"]),
        ("_ctypes", "extension", ["create_module", "extension", "exec_module", "body"]),
    ]:
        module = trace.one("module", name, result="loaded")
        assert (name, module["kind"], steps_of(module)) == (name, kind, steps)


def test_a_finder_may_take_the_import_lock_itself_or_raise(each_python, tmp_path):
    main = """
        import _imp, sys
        from importlib.machinery import ModuleSpec
        class Locking:
            def find_spec(self, name, path, target=None):
                _imp.acquire_lock()
                _imp.release_lock()
                if name == "refused":
                    raise KeyError(name)
                return ModuleSpec(name, None, is_package=True)
        sys.meta_path.insert(0, Locking())
        import granted
        try:
            import refused
        except KeyError:
            pass
    """
    calls = each_python.trace(tmp_path, main).find("finder", "Locking")
    assert [(span["module"], span["found"], span["error"]) for span in calls] == [
        ("granted", True, None),
        ("refused", False, "KeyError"),
    ]


@pytest.mark.versions(newest=11)
def test_legacy_finder_and_loader(each_python, tmp_path):
    main = """
        import sys, types
        class Old:
            def find_module(self, name, path=None):
                return self if name == "ancient" else None
            def load_module(self, name):
                return sys.modules.setdefault(name, types.ModuleType(name))
        sys.meta_path.insert(0, Old())
        import ancient
    """
    trace = each_python.trace(tmp_path, main)
    assert trace.one("finder", "Old", module="ancient", legacy=True)["found"]
    assert trace.one("loader", "load_module", module="ancient")["loader"] == "Old"
    assert trace.one("module", "ancient")["kind"] == "custom"


def test_bytecode_states(each_python, tmp_path):
    def state(source=None):
        if source is not None:
            (tmp_path / "cached.py").write_text(source)
        env = {"PYTHONDONTWRITEBYTECODE": ""}
        module = each_python.trace(tmp_path, "import cached", env=env).one("module", "cached")
        return module["bytecode"], module["bytecode_saved"]

    assert [state(""), state(), state("x = 1")] == [
        ("missing", True),
        ("fresh", None),
        ("stale", True),
    ]
    (tmp_path / "__pycache__").rename(tmp_path / "aside")
    (tmp_path / "__pycache__").touch()
    assert state() == ("unwritable", None)


def test_direct_exec_module_and_lazy_loader(each_python, tmp_path):
    main = """
        import importlib.util as util
        spec = util.find_spec("direct")
        spec.loader.exec_module(util.module_from_spec(spec))
        spec = util.find_spec("sleepy")
        spec.loader = util.LazyLoader(spec.loader)
        sleepy = util.module_from_spec(spec)
        spec.loader.exec_module(sleepy)
        import marker
        sleepy.value
    """
    trace = each_python.trace(tmp_path, main, direct="", sleepy="value = 1", marker="")
    ran = [trace.one("module", name, result="loaded") for name in ("direct", "marker", "sleepy")]
    assert ran == sorted(ran, key=lambda span: span.start)
    assert (ran[0].parent, ran[2].parent) == (None, None)


@pytest.mark.unsanitized
def test_cpu_time_and_memory(each_python, tmp_path):
    trace = each_python.trace(
        tmp_path,
        "import time, idle, busy",
        idle="import time; time.sleep(0.1)",
        busy="""
            import time
            kept = b"x" * (32 << 20)
            until = time.thread_time() + 0.05
            while time.thread_time() < until: pass
        """,
    )
    idle, busy = trace.one("module", "idle"), trace.one("module", "busy")
    assert idle.end - idle.start >= 100_000 > busy["cpu_us"] / 10
    assert idle["cpu_us"] < 50_000 <= busy["cpu_us"]
    assert idle["memory_kb"] < 4096 < 30_000 < busy["memory_kb"] < 40_000


def test_collections_are_spans_and_the_programs_callbacks_still_run(each_python, tmp_path):
    main = """
        import gc
        gc.disable()
        phases = []
        gc.callbacks.append(lambda phase, info: phases.append(phase))
        import tidy
        gc.collect()
        print(phases)
    """
    trace = each_python.trace(
        tmp_path, main, tidy="import gc; gc.collect(); print(len(gc.callbacks))"
    )
    assert trace.stdout == "1\n['start', 'stop', 'start', 'stop']\n"
    inside = [span for span in trace.one("module", "tidy").descendants() if span.cat == "gc"]
    assert [span["generation"] for span in inside] == [2]


def test_side_effects_have_targets_but_no_payloads(each_python, tmp_path):
    noisy = """
        import os, pathlib, socket, subprocess, threading; PORT = os.environ["PORT"]
        subprocess.run(["true", "hunter2"], env={**os.environ, "KEY": "hunter2"})
        os.system("true hunter2")
        os.system("KEY=hunter2 true")
        socket.getaddrinfo("127.0.0.1", 80)
        socket.socket(type=socket.SOCK_DGRAM).sendto(b"hunter2", ("127.0.0.1", int(PORT)))
        threading.Thread().start()
        pathlib.Path("main.py").read_text()
    """
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        env = {"PORT": str(listener.getsockname()[1])}
        trace = each_python.trace(tmp_path, "import noisy; open('noisy.py')", noisy=noisy, env=env)
    effects = [(s["line"], s["kind"], s["target"]) for s in trace.find("effect", importer="noisy")]
    assert effects == [
        (2, "subprocess", "true"),
        (3, "subprocess", "true"),
        (4, "subprocess", None),
        (5, "dns", "127.0.0.1"),
        (6, "socket", "127.0.0.1"),
        (7, "thread", None),
        # On 3.9 pathlib opens through os.open, and Python reports both calls.
        *[(8, "file", "main.py")] * (2 if each_python.version == (3, 9) else 1),
    ]
    assert "hunter2" not in trace.path.read_text()
    assert not trace.find("effect", target="noisy.py")


def test_a_setting_leaves_out_the_audit_hook(each_python, tmp_path):
    env = {"IMPORTTRACE_AUDIT": "0"}
    trace = each_python.trace(tmp_path, "import reads", reads="open('main.py')", env=env)
    assert (trace.header["audit"], trace.find("effect")) == (False, [])
    assert trace.one("module", "reads")["result"] == "loaded"


def test_later_pth_files_and_sitecustomize_have_their_own_cost(each_python, tmp_path):
    venv = each_python.copy_into(tmp_path / "venv")
    write_files(venv.site_packages, {"slow.pth": "import helper", "helper.py": ""})
    write_files(tmp_path, {"custom/sitecustomize.py": ""})
    trace = venv.trace(tmp_path, "", env={"PYTHONPATH": "custom"})
    assert trace.one("module", "helper") in trace.find("startup", "slow.pth")[0].descendants()
    assert trace.one("module", "sitecustomize")["result"] == "loaded"
    assert "_importtrace" not in trace.path.read_text()
