"""Starts the recorder in an interpreter that does not have importtrace installed.

`importtrace run` links this file into a directory on PYTHONPATH under two names. As
`sitecustomize` it starts a recorder from `builds/` there. As `_importtrace` it is found first by
the .pth file of an interpreter that has its own recorder. Either way it then takes the directory
off sys.path and gives way to the module whose name it took.

Any Python may run this, 2.7 included, so it has no annotations and imports nothing new.
"""

import os
import sys

HERE = os.path.dirname(__file__)


def forget(folder):
    # type: (str) -> None
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    sys.path_importer_cache.pop(folder, None)


def load_recorder():
    # type: () -> object
    builds = os.path.join(HERE, "builds")
    if sys.version_info[0] == 2:
        width = "mu" if sys.maxunicode > 0xFFFF else "m"
        path = os.path.join(builds, "_importtrace.cpython-27" + width + ".so")
        if not os.path.exists(path):
            return None
        known = "imp" in sys.modules
        imp = __import__("imp")
        if not known:
            del sys.modules["imp"]
        return imp.load_dynamic("_importtrace", path)
    sys.path.insert(0, builds)
    try:
        return __import__("_importtrace")
    except ModuleNotFoundError:
        return None
    finally:
        forget(builds)


def implementation():
    # type: () -> str
    name = sys.implementation.name if sys.version_info[0] > 2 else vars(sys)["subversion"][0]
    return "Python" if name.lower() == "cpython" else name


def borrow():
    # type: () -> tuple[str, str]
    """Return the outcome and a detail, which tracer/cli/run/site_shim.c puts into words."""
    version = sys.version_info[:2]
    if implementation() != "Python" or not (version == (2, 7) or (3, 9) <= version <= (3, 15)):
        return "unsupported", "CPython 2.7, or 3.9 to 3.15"
    try:
        recorder = load_recorder()
    except ImportError as error:
        return "unbuilt", "the recorder here does not load in it (" + str(error) + ")"
    if recorder is None:
        return "unbuilt", "there is no recorder here for that version"
    vars(recorder)["boot"]()
    return "borrowed", ""


def report(outcome, detail):
    # type: (str, str) -> None
    """Tell `run`, which prints it later: this process's stderr may be some program's input."""
    version = implementation() + " " + sys.version.split()[0]
    if "t" in getattr(sys, "abiflags", ""):
        version += " free-threaded"
    line = "\t".join([outcome, sys.executable or "Python", version, detail]) + "\n"
    encode = vars(os).get("fsencode", str)
    try:
        number = os.open(os.path.join(HERE, "outcomes"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        try:
            os.write(number, encode(line))
        finally:
            os.close(number)
    except OSError:
        return


def boot():
    # type: () -> None
    """What the .pth file calls where there is no recorder."""


forget(HERE)
# Python 2 clears the globals of a module that nothing holds.
this_module = sys.modules.pop(__name__)
if __name__ == "sitecustomize":
    site = __import__("site")
    if os.environ.get("IMPORTTRACE"):
        report(*borrow())
    # Through site, so that errors and the trace show the importer that they would have had.
    site.execsitecustomize()
    if __name__ not in sys.modules:
        absent = ImportError("No module named 'sitecustomize'")
        absent.name = __name__
        raise absent
else:
    try:
        __import__(__name__)
    except ImportError:
        # The package is installed here, but without a recorder for this Python.
        report(*borrow())
        sys.modules.setdefault(__name__, this_module)
