"""Ruff finds nothing in a clean project after `fix`, whatever its settings."""

import os
import sysconfig

import pytest

from support.fixing import Project

RUFF = os.path.join(sysconfig.get_path("scripts"), "ruff")
EVERY_RULE = '[lint]\nselect = ["ALL"]\nignore = ["CPY", "COM812", "D203", "D21%d"]\n'
SETTINGS = {
    "defaults": "",
    "narrow": "line-length = 79\n" + EVERY_RULE % 2,
    "wide": "line-length = 120\n" + EVERY_RULE % 3,
    "no magic comma": "[format]\nskip-magic-trailing-comma = true\n"
    "[lint.isort]\nsplit-on-trailing-comma = false\n",
    "single quotes": '[format]\nquote-style = "single"\n',
    "own isort": "[lint.isort]\nforce-single-line = true\nlines-after-imports = 2\n"
    'required-imports = ["from __future__ import annotations"]\n',
    "by length": "[lint.isort]\nlength-sort = true\n",
    "free __init__": '[lint.per-file-ignores]\n"__init__.py" = ["F401"]\n',
}
FILES = {
    "shop/__init__.py": '''
        """The shop."""

        from slow import work

        __all__ = ["work"]
    ''',
    "shop/__main__.py": '''
        """Starts it."""

        from shop.cli import main

        main()
    ''',
    "shop/cli.py": '''
        """The command."""

        import xml.dom
        import xml.dom.minidom
        import xml.sax.saxutils

        import slow

        NAMESPACE = xml.dom.XML_NAMESPACE


        def total(page: xml.dom.minidom.Node, old: xml.sax.saxutils.XMLGenerator) -> int:
            """Add up."""
            return len([slow.work(page), old, xml.dom.minidom.Text, xml.sax.saxutils.escape])


        def main() -> None:
            """Do nothing."""
    ''',
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.10"\n'
    'scripts = {shop = "shop.cli:main"}\n',
}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_clean_project_stays_clean(tmp_path, name):
    project = Project(tmp_path, {**FILES, "ruff.toml": SETTINGS[name]})

    def findings():
        runs = [project.run(RUFF, *words, "shop") for words in (["check"], ["format", "--diff"])]
        return "".join(run.stdout + run.stderr for run in runs if run.returncode)

    project.run(RUFF, "check", "--fix", "shop")
    project.run(RUFF, "format", "shop")
    assert findings() == ""
    result = project.fix("--write", "--fast-exit", command=["-m", "shop"])
    assert {"shop/_lazy.py", "shop/_fast_exit.py", "shop/cli.py"} <= {*result["files"]}
    assert findings() == ""


@pytest.mark.parametrize("name", ["defaults", "own isort"])
def test_an_import_that_keeps_an_effect_leaves_the_blocks_sorted(tmp_path, name):
    files = {
        "shop/__init__.py": "",
        "shop/__main__.py": "import sys\nfrom shop import basket\nfrom shop.report import show\n"
        "from shop.tax import RATE\ndef later():\n    show()\nprint(sys.argv[1:], basket, RATE)",
        "shop/basket.py": "",
        "shop/tax.py": "RATE = 2",
        "shop/report.py": "import slow\nimport shop.settings\ndef show():\n    slow.work(shop)",
        "shop/settings.py": "import os\nos.environ['SHOP_MODE'] = 'on'",
    }
    project = Project(tmp_path, {**files, "ruff.toml": SETTINGS[name]})
    check = RUFF, "check", "--select", "I", "shop"
    assert project.run(*check, "--fix").returncode == 0
    project.fix("--write", command=["-m", "shop"])
    assert "(side effect)  # isort: skip" in (project.root / "shop/__main__.py").read_text()
    assert project.run(*check).returncode == 0
