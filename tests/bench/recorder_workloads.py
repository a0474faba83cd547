"""The programs that the recorder is measured on."""

from pathlib import Path

from support.installs import write_files

START_UPS = {
    "import pandas": "import pandas",
    "import scipy.stats": "import scipy.stats",
    "django.setup()": """
        import os, django
        os.environ["DJANGO_SETTINGS_MODULE"] = "shop.settings"
        django.setup()
    """,
    "10,000 generated modules": "import generated",
}

# The recorder was never profiled on these, so they show whether its figures carry over.
NOT_TUNED_TO = {
    "import sqlalchemy.orm": "import sqlalchemy.orm",
    "import boto3, flask": "import boto3, flask",
}

# Each prints the CPU seconds that its loop took, which leaves the start-up out.
LOOP = """
    import copy, json, sys, time
    def step():
        {}
    def loop(rounds):
        for _ in range(rounds):
            step()
    start = time.process_time()
    loop(int(sys.argv[1]))
    print(time.process_time() - start)
"""
HOT_IMPORT = LOOP.format("import json")
NO_IMPORTS = {
    "arithmetic and calls": LOOP.format("sum(range(10)) + len(str(1.5))"),
    "copy.deepcopy": LOOP.format("copy.deepcopy([[1], [2]])"),
    "id()": LOOP.format("id(sys)"),
}

MODULE = """
    import os, re
    from . import {previous}
    PATTERN = os.sep + "{name}"
    class Record:
        def __init__(self, value):
            self.value = value
        def matches(self, text):
            return re.search(PATTERN, text)
    def make(value):
        return Record(value)
"""


def write_generated_project(folder: Path, packages: int = 100, modules: int = 99) -> None:
    """Small modules, so this is the recorder's worst start-up: nearly all of it is importlib."""
    files = {"generated/__init__.py": "".join(f"from . import p{p}\n" for p in range(packages))}
    for p in range(packages):
        files[f"generated/p{p}/__init__.py"] = "".join(
            f"from . import m{m}\n" for m in range(modules)
        )
        for m in range(modules):
            source = MODULE.format(previous=f"m{m - 1}" if m else "__name__", name=f"m{m}")
            files[f"generated/p{p}/m{m}.py"] = source
    write_files(folder, files)
