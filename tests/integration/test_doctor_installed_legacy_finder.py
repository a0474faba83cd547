"""Finders and loaders of the old kind."""

import pytest

from support.installs import write_files
from support.patients import Patient, evidence

HOOKS = """
    import importlib.util, sys, types
    class Old:
        def find_module(self, name, path=None):
            return self if name == "relic" else None
        def load_module(self, name):
            return sys.modules.setdefault(name, types.ModuleType(name))
    def find_spec(self, name, *rest):
        return importlib.util.spec_from_loader(name, self) if name == "relic" else None
    def hook(entry):
        if entry != "museum:":
            raise ImportError
        return Old()
"""
ON_META_PATH = "sys.meta_path.append(Old())"
ON_PATH = "sys.path_hooks.insert(0, hook); sys.path.append('museum:')"
FIND_SPEC = "Old.find_spec = find_spec"
EXEC_MODULE = "Old.create_module = Old.exec_module = lambda self, argument: None"


def program(*lines):
    return {
        "hooks.py": HOOKS,
        "main.py": "\n".join(["from hooks import *", *lines, "import relic"]),
    }


@pytest.mark.parametrize(
    ("install", "from_3_12"),
    [
        (ON_META_PATH, ["error not-found relic", "warning legacy-finder Old"]),
        (ON_PATH, ["error legacy-finder Old"]),
    ],
    ids=["meta-path", "path-entry"],
)
def test_finder_with_only_find_module(each_python, tmp_path, install, from_3_12):
    patient = Patient(each_python, tmp_path, program(install))
    works = each_python.version < (3, 12)
    assert patient.summary == (["note legacy-finder Old"] if works else from_3_12)
    assert "hooks.py:2 Old is defined here" in evidence(patient.findings[-1])
    write_files(tmp_path, program(install, FIND_SPEC, EXEC_MODULE))
    patient.assert_cured()


def test_loader_with_only_load_module(each_python, tmp_path):
    patient = Patient(each_python, tmp_path, program(ON_META_PATH, FIND_SPEC))
    severity = "note" if each_python.version < (3, 15) else "error"
    assert "no exec_module" in patient.only(f"{severity} legacy-finder Old")["message"]
