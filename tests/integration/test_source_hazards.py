"""What the source alone shows to make an edit unsafe, and what it shows to be harmless."""

import pytest

from support.fixing import user_of
from support.sources import Sample

FLOORS = [
    ("pyproject.toml", '[project]\n"requires-python" = """\n>=3.15"""', True),
    ("pyproject.toml", '[tool.env]\npython = "3.15"\n[project]\nrequires-python = ">=3.10"', False),
    ("pyproject.toml", "[project]\ndescription = \"requires-python = '>=3.15'\"", False),
    ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.15"', True),
    ("pyproject.toml", '[tool.poetry.dependencies]\npython = "~3.12 || ^3.15"', False),
    ("pyproject.toml", '[project\nrequires-python = ">=3.15"', False),
    ("setup.cfg", "[options]\npython_requires = >=3.15", True),
    ("setup.py", "setup(python_requires='>=3.15')", True),
]


@pytest.mark.parametrize(("name", "text", "is_lazy"), FLOORS)
def test_only_the_projects_own_floor_allows_the_keyword(tmp_path, name, text, is_lazy):
    reply = Sample(tmp_path, {"app.py": user_of("slow"), name: text}).edit()
    assert ("lazy import" in reply["files"][0]["source"]) == is_lazy
