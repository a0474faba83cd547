"""Each check of `fix` drops the edit that would do harm, and keeps the other."""

import json
import textwrap

import pytest

from support.fixing import SLOW, Project, checks, deferred, reasons, user_of
from support.installs import write_files

REGISTRY = """
    import functools

    HANDLERS = []
    DEFAULT = "text"

    class Format:
        known = {}

    class Table:
        def __init__(self):
            self.rows = {"formats": set()}

    table = Table()

    def formats():
        return Format.__subclasses__()

    @functools.singledispatch
    def show(thing):
        pass
"""
# What a module does as it loads, and the words that must name it.
EFFECTS = {
    "registry.HANDLERS.insert(0, 1)": "registry.HANDLERS",
    "registry.DEFAULT = 'csv'": "registry.DEFAULT",
    "registry.Format.known['csv'] = 1": "registry.Format.known",
    "registry.table.rows['formats'].add(1)": "registry.table.rows",
    "registry.show.register(int, print)": "registry.show",
    "class Csv(registry.Format): pass": "Format.__subclasses__",
    "import signal; signal.signal(signal.SIGUSR1, print)": "SIGUSR1",
    "import codecs; codecs.register({}.get)": "codec",
    "import atexit; atexit.register(int)": "atexit",
    "import os; os.environ['MODE'] = 'csv'": "os.environ",
    "import sys; sys.path.append('plugins')": "sys.path",
    "import logging; logging.basicConfig()": "logging.root",
    "import json; json.dumps = repr": "json.dumps",
    "import os; os.umask(0o71)": "umask",
    "import decimal; decimal.getcontext().prec = 3": "decimal",
    "import os; os.makedirs('state', exist_ok=True)": "writes state",
    "import threading; threading.Thread(target=int).start()": "thread",
}


def with_plugins(folder, bodies, main="import app\n", **options):
    """The plugins are plugin0, plugin1... Each hides its effect from a reader of the source."""
    start = textwrap.dedent(SLOW).replace("0.04", "0.01") + "import registry\n"
    files = {f"plugin{i}.py": f"{start}_ = exec({body!r})\n" for i, body in enumerate(bodies)}
    app = user_of("slow", *(name.removesuffix(".py") for name in files))
    files |= {"app.py": app, "registry.py": REGISTRY, "main.py": main}
    return Project(folder, files, **options)


def test_effects_on_others(each_python, tmp_path):
    project = with_plugins(tmp_path, EFFECTS, python=each_python.executable)
    result = project.fix()
    assert deferred(result) == {"slow"}
    for number, words in enumerate(EFFECTS.values()):
        assert words in reasons(result)[f"plugin{number}"]


def test_bookkeeping_is_no_effect(tmp_path):
    body = "import re, logging, typing; re.compile('a+'); logging.getLogger('a'); typing.List[int]"
    main = "import app, logging, re, typing, registry\n"
    project = with_plugins(tmp_path, [body, "class Own(registry.Table): pass"], main)
    (project.root / "registry.py").write_text("class Table: pass\n")
    assert deferred(project.fix()) == {"slow", "plugin0", "plugin1"}


LIBRARY = """
    _squares, _boxes, _options, CACHES = {}, {}, {}, {}
    made, table, mode, is_strict = 0, None, "plain", False

    def square(n):
        if n not in _squares:
            _squares[n] = [n, n]
        return _squares[n]

    def describe(name):
        if name not in _boxes:
            _boxes[name] = __import__("colorsys").__doc__
        return _boxes[name]

    def load():
        global table
        table = {"a": 1}

    def look_up(key):
        if table is None:
            load()
        return table.get(key)

    class Field:
        def __init__(self):
            global made
            made += 1

    def set_limit(new):
        global limit
        limit = new
        return "now " + str(limit)

    def tick():
        global made
        made = made + 1

    class Table:
        pass

    class Box:
        def __class_getitem__(cls, item):
            if item not in _boxes:
                _boxes[item] = type("Box", (), {"__module__": item.__module__})
            return _boxes[item]

    def define(name):
        _options[name] = Field()
        return name

    def option(name):
        return _options[name]

    def add(name):
        CACHES[name] = Field()

    def set_mode(new):
        global mode
        old, mode = mode, new
        return old

    class Settings:
        def __init__(self):
            self.seen = set()

        def __getattr__(self, name):
            self.seen.add(name)
            return name

        def declare(self, name):
            self.seen.add(name)
            return name

    class Model:
        _notes, _kinds = {}, {}

        def __init_subclass__(cls):
            Model._notes[cls] = []

        def notes(self):
            return self._notes[type(self)]

    def add_kind(kind):
        Model._kinds[kind] = True

    def kinds():
        return list(Model._kinds)

    class Once:
        def __get__(self, holder, kind):
            holder.size = 1
            delattr(kind, "size")

    class Moves:
        size, shape = Once(), property(int)

    settings, moves, limit = Settings(), Moves(), 1

    _topics = {}

    def topic(name):
        return _topics.setdefault(name, [])

    def subscribe(name, listener):
        topic(name).append(listener)
        return name

    _limits = {}

    def declare(name, size):
        return _limits.setdefault(name, size * 1024)

    def limit_of(name):
        return _limits.setdefault(name, 0)

    TREE = {"a": {"b": {"c": {"d": {"names": []}}}}}
    ids = __import__("itertools").count()

    class Number(__import__("abc").ABC):
        pass

    def be_strict():
        global is_strict
        is_strict = True
"""
OWN_BUSINESS = [
    "A = kit.square('a')",
    "A = kit.Field()",
    "A = kit.look_up('a')",
    "kit.load()",
    "kit.Table.__module__ = __name__",
    "A = kit.Box[Base]",
    "import socket; A = socket.AI_PASSIVE | socket.AI_CANONNAME | socket.AI_NUMERICHOST",
    "import enum, socket\nclass Own(enum.IntFlag): a = 1\nA = socket.MSG_PEEK | socket.MSG_OOB",
    "A = kit.settings.colour",
    "A = kit.describe('a')",
    "A = kit.moves.size",
    "kit.tick()",
    "class Own(kit.Model): pass",
    "import mimetypes; A = mimetypes.MimeTypes()",
    "A = kit.topic('unheard')",
    "A = next(kit.ids)",
    "A = kit.Number.register(Base)",
    "import abc\nclass Own(abc.ABC): pass\nOwn.register(float)",
    "import collections.abc; collections.abc.Sequence.register(list)",
    "import copyreg; copyreg.pickle(Base, repr)",
    "import sqlite3; sqlite3.register_adapter(Base, repr)",
    "import signal; A = signal.getsignal(signal.SIGPIPE)",
]
ORDERS = {
    "A = kit.define('a')": "kit._options",
    "kit.add('a')": "kit.CACHES",
    "A = kit.set_mode('fancy')": "kit.mode",
    "A = kit.settings.declare('size'), kit.settings.shape": "kit.settings.seen",
    "import stringprep; A = kit.square(4); kit._squares[5] = 0": "kit._squares",
    "kit.set_limit(5)": "kit.limit",
    "del kit.Moves.shape": "kit.Moves.shape",
    "kit.add_kind(Base)": "kit.Model._kinds",
    "A = kit.be_strict()": "kit.is_strict",
    "A = kit.square(2); kit._squares[3] = 0": "kit._squares",
    "A = kit.subscribe('saved', 'mail')": "kit._topics",
    "A = kit.declare('csv', 5)": "kit._limits",
    "import sqlite3; sqlite3.register_converter('money', repr)": "converters",
    "kit.TREE['a']['b']['c']['d']['names'].append('csv')": "kit.TREE",
    "A = kit.Number.register(float)": "registers float with Number",
    "import copyreg; copyreg.pickle(type(kit), repr)": "copyreg.dispatch_table",
    "import sqlite3; sqlite3.register_adapter(kit.Table, repr)": "adapters",
    "import signal; signal.signal(signal.SIGPIPE, signal.SIG_IGN)": "handler of SIGPIPE",
}


def with_libraries(folder, bodies, **options):
    names = [f"lib{number}" for number in range(len(bodies))]
    files = {"app.py": user_of(*names), "main.py": "import app, kit, mimetypes, socket\n"}
    files["unloaded.py"] = "import sqlite3\n"
    project = Project(folder, files, [], **options)
    start = textwrap.dedent(SLOW).replace("0.04", "0.01") + "import kit\n"
    texts = {f"{name}.py": f"{start}{body}\n" for name, body in zip(names, bodies, strict=True)}
    write_files(project.site, {"kit.py": LIBRARY, **texts})
    return project


def test_a_librarys_own_business_is_no_effect_but_an_order_is(each_python, tmp_path):
    result = with_libraries(tmp_path, [*OWN_BUSINESS, *ORDERS], python=each_python.executable).fix()
    assert deferred(result) == {f"lib{number}" for number in range(len(OWN_BUSINESS))}
    for number, words in enumerate(ORDERS.values(), len(OWN_BUSINESS)):
        assert words in reasons(result)[f"lib{number}"]


def test_an_order_that_causes_a_first_use_stays_unless_it_is_accepted(tmp_path):
    project = with_libraries(tmp_path, ["import mimetypes; mimetypes.add_type('a/b', '.ab')"])
    assert "changes mimetypes" in reasons(project.fix())["lib0"]
    assert deferred(project.fix("--accept", "lib0")) == {"lib0"}


@pytest.mark.parametrize(
    ("part", "condition", "goes"),
    [("hook", "", True), ("_hook", "", False), ("hook", "if 1: ", False)],
)
def test_the_part_of_a_library_that_has_an_effect_stays_while_the_rest_goes(
    tmp_path, part, condition, goes
):
    app = "from net.client import get\n\n\ndef fetch():\n    return get()\n"
    project = Project(tmp_path, {"app.py": app, "main.py": "import app, kit\n"})
    client = f"import slow\n{condition}import net.{part}\n\nget = slow.work\n"
    files = {"kit.py": "HOOKS = []\n", "net/__init__.py": "", "net/client.py": client}
    files[f"net/{part}.py"] = "import kit\n\nkit.HOOKS.append(print)\n"
    write_files(project.site, files)
    assert deferred(project.fix("--write")) == ({"net.client"} if goes else set())
    assert project.output("import main, kit; print(len(kit.HOOKS))") == "1\n"
    assert ("slow" not in project.loaded()) == goes


def test_edits_that_gain_nothing_when_timed_are_not_offered(tmp_path):
    # What the import no longer takes, the program waits for.
    main = "import app, sys, time\n\ntime.sleep(0 if 'slow' in sys.modules else 0.1)\n"
    result = Project(tmp_path, {"main.py": main, "app.py": user_of("slow")}).fix()
    assert (result["verified"], result["patch"], result["edits"]) == (True, "", [])
    assert "no gain" in reasons(result)["slow"]
    assert result["remaining"][0]["name"] == "slow"


def test_a_new_logger_is_no_effect_on_the_others(tmp_path):
    main = "import app, logging\n\nlog = logging.getLogger('a.b')\nlog.info('started')\n"
    main += "other = logging.getLogger('c.d')\n"
    calls = "getLogger('a')", "getLogger('e').setLevel(10)", "getLogger('c').setLevel(10)"
    project = with_plugins(tmp_path, [f"import logging; logging.{call}" for call in calls], main)
    assert deferred(project.fix()) == {"slow", "plugin0", "plugin1"}


def test_a_subclass_is_missed_only_where_its_base_is_asked(tmp_path):
    registry = """
        class Passed: pass
        class Elsewhere: pass
        class Renamed: pass
        class Unasked: pass
        class Asking:
            def kinds(self): return type(self).__subclasses__()

        Root, Other = Renamed, Unasked()
        Second, size = None, Unasked.__name__
        Third = Unasked

        def below(base): return base.__subclasses__()
        def kinds(thing: Unasked):
            return isinstance(thing, Unasked) and [*map(below, [Passed, Root])]
    """
    bases = "Unasked", "Passed", "Elsewhere", "Renamed", "Asking"
    main = "import app, registry\n\n\ndef kinds():\n    return registry.below(registry.Elsewhere)\n"
    project = with_plugins(tmp_path, [f"class New(registry.{base}): pass" for base in bases], main)
    write_files(project.root, {"registry.py": registry})
    assert deferred(project.fix()) == {"slow", "plugin0"}


@pytest.mark.parametrize("base_stays", [False, True])
def test_a_librarys_subclasses_of_its_own_class(tmp_path, base_stays):
    app = "from net.client import get\n\n\ndef fetch():\n    return get()\n"
    main = "import app\n" + "import net\n" * base_stays
    project = Project(tmp_path, {"app.py": app, "main.py": main})
    client = "import net, slow\n\nclass Http(net.Scheme): pass\n\nget = slow.work\n"
    base = "class Scheme: pass\n\ndef schemes(): return Scheme.__subclasses__()\n"
    write_files(project.site, {"net/__init__.py": base, "net/client.py": client})
    assert deferred(project.fix()) == (set() if base_stays else {"net.client"})


def test_an_object_that_a_generator_builds_can_wait(each_python, tmp_path):
    app = "import slow\n\nALL = tuple(slow.Base() for _ in 'ab')\n\n\ndef run():\n    return ALL\n"
    project = Project(tmp_path, {"app.py": app}, python=each_python.executable)
    assert deferred(project.fix("--write")) == {"slow"}
    assert project.output("import app; print(len(app.run()))") == "2\n"


def test_a_submodule_that_another_file_counts_on_stays_while_its_importer_goes(tmp_path):
    late = "import xml\n\n\ndef tag():\n    return xml.dom.Node.__name__\n"
    files = {"main.py": "import app, late\n", "app.py": user_of("slow"), "late.py": late}
    project = Project(tmp_path, files)
    (project.site / "slow.py").write_text(textwrap.dedent(SLOW) + "import xml.dom\n")
    assert deferred(project.fix("--write")) == {"slow"}
    assert project.output("import main; print(main.late.tag())") == "Node\n"


def test_a_later_import_must_find_the_same_file(tmp_path):
    main = "import app, sys\n\nsys.path.insert(0, sys.path[0] + '/extra')\n"
    files = {"main.py": main, "app.py": user_of("slow", "other"), "extra/other.py": SLOW}
    result = Project(tmp_path, files, ["slow", "other"]).fix()
    assert deferred(result) == {"slow"}
    assert "extra/other.py" in reasons(result)["other"]


def test_being_first_to_load_socket_or_locale_is_no_effect(tmp_path):
    project = Project(tmp_path, {"app.py": user_of("slow")})
    (project.site / "slow.py").write_text(textwrap.dedent(SLOW) + "import _locale, _socket\n")
    assert deferred(project.fix()) == {"slow"}


@pytest.mark.parametrize("has_other_user", [False, True])
def test_a_library_that_only_its_changer_uses_may_go_with_it(tmp_path, has_other_user):
    plugin = "import slow\n\nslow.Base.known = 1\nwork = slow.work\n"
    files = {"app.py": user_of("plugin"), "plugin.py": plugin}
    files["later.py"] = "import slow\n" * has_other_user
    assert deferred(Project(tmp_path, files).fix()) == (set() if has_other_user else {"plugin"})


def test_a_librarys_registry_that_only_a_later_function_imports(tmp_path):
    main = "import app\n\n\ndef hooks():\n    import slow\n\n    return slow.Base.hook\n"
    files = {"main.py": main, "app.py": user_of("plugin", "other")}
    project = Project(tmp_path, files, ["slow", "other"])
    (project.site / "plugin.py").write_text("import slow\n\nslow.Base.hook = work = int\n")
    result = project.fix()
    assert deferred(result) == {"other"}
    assert "changes slow.Base.hook" in reasons(result)["plugin"]


def test_a_command_that_sets_its_own_path_is_not_checked_from_outside(tmp_path):
    project = Project(tmp_path, {"app.py": user_of("slow")})
    words = project.words("--json")
    result = project.run(*words[:-2], "env", f"PYTHONPATH={project.site}", *words[-2:])
    found = checks(json.loads(result.stdout))
    assert (found["effects"], found["imports"]) == ("not checked", "not checked")


def test_output_may_vary_but_not_lose_a_line(tmp_path):
    main = "import app, os, time\n\nprint('pid', os.getpid(), 'at', time.ctime())\n"
    result = with_plugins(tmp_path, ["print('banner')"], main).fix()
    assert deferred(result) == {"slow"}
    assert '"banner" is missing' in reasons(result)["plugin0"]


def test_the_end_of_a_long_output_counts(tmp_path):
    main = "import app, sys\n\nprint(('x' * 9999 + '\\n') * 420, 'other' in sys.modules)\n"
    files = {"main.py": main, "app.py": user_of("slow", "other")}
    assert deferred(Project(tmp_path, files, ["slow", "other"]).fix()) == {"slow"}


def test_a_cycle_that_the_old_order_hid(tmp_path):
    files = {
        "app.py": user_of("slow", "hen") + "\n\nimport egg\n\n\ndef lay():\n    return egg.EGG\n",
        "hen.py": textwrap.dedent(SLOW) + "HEN = 1\nfrom egg import EGG\n",
        "egg.py": "from hen import HEN\n\nEGG = HEN\n",
    }
    project = Project(tmp_path, files)
    assert "slow" in deferred(project.fix("--write"))
    assert project.output("import app; print(app.lay())") == "1\n"


def test_pytest_sees_the_edits_in_a_module_that_it_rewrites(tmp_path):
    files = {
        "app.py": user_of("slow", "other"),
        "conftest.py": "import pytest\n\npytest.register_assert_rewrite('app')\n",
        "test_app.py": "import app, sys\n\n\ndef test():\n    assert 'other' in sys.modules\n",
    }
    project = Project(tmp_path, files, ["slow", "other"])
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    result = project.fix("--test", f"{project.python} -m pytest -q")
    assert deferred(result) == {"slow"}
    assert "the test command exits with status 1" in reasons(result)["other"]


@pytest.mark.parametrize("test", ["false", "true"])
def test_a_test_that_proves_nothing_is_not_called_a_pass(tmp_path, test):
    result = Project(tmp_path, {"app.py": user_of("slow")}).fix("--test", test)
    assert deferred(result) == {"slow"}
    assert checks(result)["test"] == "not checked"


def program_with_settings(tmp_path, editor_head):
    main = "from editor import Editor\nimport os\n\nprint(os.umask(0o22))\n\n\n"
    files = {"main.py": main + "def edit():\n    return Editor()\n"}
    files["editor.py"] = f"{editor_head}\nimport slow\n\n\nclass Editor:\n    work = slow.work\n"
    files["settings.py"] = "import os\n\nos.umask(0o77)\n"
    return Project(tmp_path, files)


def test_a_module_with_an_effect_stays_while_its_importer_goes(tmp_path):
    project = program_with_settings(tmp_path, "import settings")
    assert deferred(project.fix("--write")) == {"editor"}
    loaded = project.loaded()
    assert {"settings", str(0o77)} <= loaded and not {"editor", "slow"} & loaded
    assert not project.fix()["files"]


def test_a_module_with_an_effect_is_not_taken_out_of_its_condition(tmp_path):
    project = program_with_settings(tmp_path, "import sys\nif sys.argv:\n    import settings")
    assert not project.fix()["files"]


CORE = """
    import abc, functools, itertools, logging, os, sys

    class Hooks:
        __slots__ = ("items",)

        def __init__(self):
            self.items = []

        def on(self, function):
            self.items.append(function)
            return function

    class Plugin:
        __known__ = {}

        def __init_subclass__(cls):
            Plugin.__known__[cls.__name__] = cls

    class Rule:
        pass

    STAGES, _first_use = [Hooks()], None

    @functools.cache
    def cached():
        return Hooks()

    def on_demand():
        global _first_use
        _first_use = _first_use or Hooks()
        return _first_use

    def mark(function):
        function.marks = ["marked"]
        return function

    class Number(abc.ABC):
        pass

    last_id, ids, new_id = 0, itertools.count(), itertools.count().__next__

    def next_id():
        global last_id
        last_id += 1
        return last_id

    OPTIONS, PATTERNS = {}, {}

    def option(name):
        return OPTIONS.setdefault(name, object())

    def pattern(name):
        return PATTERNS.setdefault(name, object())

    def load_settings(path):
        if os.path.exists(path):
            os.environ[path.upper()] = "found"

    def read_settings(found):
        found["colour"] = os.environ["PATH"]
        found["size"] = os.environ.get("SHOP_SIZE")
        return found

    def set_up():
        sys.argv.pop()
        logging.getLogger("named").setLevel(logging.ERROR)
        os.environ["SHOP_MODE"] = "child"
        os.chdir("/")
"""
# What one of the project's modules does as it loads, and the words that name it, if it must stay.
ON_TIME = {
    "A = core.STAGES[0].on(work)": "adds to core.STAGES",
    "A = core.cached().on(work)": "adds to core.cached",
    "A = core.on_demand().on(work)": "core._first_use",
    "class A(core.Plugin): pass": "adds to core.Plugin",
    "class A(core.Rule): pass": "Rule.__subclasses__",
    "A = core.mark(work)": "",
    "A = core.Hooks().on(work)": "",
    "A = time.monotonic()": "notes the time",
    "A = time.strftime('%Y')": "",
    "A = os.environ.get('SHOP_MODE')": "reads $SHOP_MODE",
    "A = os.environ.get('SHOP_COLOUR')": "",
    "A = os.path.abspath('data')": "reads the working directory",
    "A = os.path.abspath(__file__)": "",
    "A = logging.getLogger('named').setLevel(10)": "level of the logger named",
    "A = logging.getLogger('other').setLevel(10)": "",
    "A = core.Number.register(float)": "registers float with Number",
    "A = core.Number.register(Base)": "",
    "A = core.option('colour')": "core.OPTIONS",
    "A = core.pattern('colour')": "",
    "A = core.next_id()": "core.last_id",
    "A = next(core.ids)": "core.ids",
    "A = core.new_id()": "core.new_id",
    "import itertools; ids = itertools.count(); A = next(ids)": "",
    "import sys; A = '-v' in sys.argv": "reads sys.argv",
    "A = core.load_settings('absent')": "may change os.environ",
    "A = core.read_settings({})": "",
}


def test_what_must_happen_on_time_although_start_up_does_not_show_it(each_python, tmp_path):
    start = textwrap.dedent(SLOW).replace("0.04", "0.01") + "import core, logging, os\n"
    files = {f"part{i}.py": f"{start}{body}\n" for i, body in enumerate(ON_TIME)}
    files["app.py"] = user_of(*(name.removesuffix(".py") for name in files))
    files |= {"core.py": CORE, "main.py": "import core, logging, app\n"}
    files["unloaded.py"] = "import core\n\nRULES = core.Rule.__subclasses__()\n"
    files["unloaded.py"] += "NAMES = list(core.OPTIONS)\n"
    result = Project(tmp_path, files, [], each_python.executable).fix()
    for number, words in enumerate(ON_TIME.values()):
        name = f"part{number}"
        assert words in reasons(result)[name] if words else name in deferred(result)


def test_what_never_changes_may_be_read_late(tmp_path):
    main = "import app, sys\n\nsys.argv[0] = 'shop'\nassert sys.argv[1:] == []\n"
    reads = ["import sys; A = '-v' in sys.argv", "import os; A = os.getcwd()"]
    assert deferred(with_plugins(tmp_path, reads, main).fix()) == {"slow", "plugin0", "plugin1"}


@pytest.mark.parametrize(
    ("change", "read", "words"),
    [
        ("from sys import argv; argv.append('-v')", "import sys; A = len(sys.argv)", "sys.argv"),
        ("import os; os.environ.update(MODE='x')", "import os; A = os.getenv('MODE')", "$MODE"),
        ("import os; os.chdir('/')", "import os; A = os.getcwd()", "the working directory"),
    ],
)
def test_what_a_library_changes_must_be_read_on_time(tmp_path, change, read, words):
    project = with_plugins(tmp_path, [read], "import app, tool\n\ntool.run()\n")
    write_files(project.site, {"tool.py": f"def run():\n    {change}\n"})
    result = project.fix()
    assert deferred(result) == {"slow"}
    assert f"reads {words}" in reasons(result)["plugin0"]


METER = """
    import time

    time.sleep(0.02)
    ALL = {{}}

    class Meter:
        def __init__(self, name):
            {}
"""


def test_an_object_waits_only_if_building_it_does_nothing_else(each_python, tmp_path):
    acts = {
        "plain": "self.name = name",
        "listed": "ALL[name] = self",
        "timed": "self.t = time.time()",
    }
    files = {
        f"{name}_user.py": f"import {name}\n\nJOBS = {name}.Meter('jobs')\n\n\n"
        "def jobs():\n    return JOBS\n"
        for name in acts
    }
    files["main.py"] = "import plain_user, listed_user, timed_user\n"
    project = Project(tmp_path, files, [], each_python.executable)
    write_files(project.site, {f"{name}.py": METER.format(act) for name, act in acts.items()})
    result = project.fix("--accept", "timed")
    assert deferred(result) == {"plain", "timed"}
    assert "changes listed.ALL" in reasons(result)["listed"]
    assert "notes the time" in reasons(project.fix())["timed"]


@pytest.mark.parametrize("resolves", [False, True])
def test_a_library_on_the_programs_own_path_may_read_a_dataclass(tmp_path, resolves):
    app = "from __future__ import annotations\nfrom dataclasses import dataclass\nimport slow\n"
    app += "\n\n@dataclass\nclass Job:\n    part: slow.Base\n"
    project = Project(tmp_path, {"app.py": app, "unloaded.py": "import dumper\n"})
    dumper = "from dataclasses import is_dataclass\nfrom typing import get_type_hints\n"
    write_files(project.site, {"dumper.py": dumper * resolves})
    assert deferred(project.fix()) == (set() if resolves else {"slow"})
