"""The projects on which `fix` is measured: their source releases and their environments."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(os.environ.get("BENCH_FOLDER", "build/bench/fix")).absolute()
# The interpreters, each with importtrace installed.
VENVS = {Path(path).name: Path(path) for path in os.environ["MATRIX_VENVS"].split()}


def tool(name: str) -> str:
    return shutil.which(name, path=sysconfig.get_path("scripts")) or name


@dataclass(frozen=True)
class Project:
    name: str
    version: str
    package: str  # its folder in the release
    program: str  # the start-up that is measured
    tests: str  # pytest's arguments
    test_needs: str = ""
    runs_on_3_15: bool = True

    @property
    def folder(self) -> Path:
        return FOLDER / self.name

    def python(self, version: str) -> Path:
        """Of an environment with the release's wheel, which a tree on PYTHONPATH then hides.

        "tests" is one apart, since libraries load optional packages that they find.
        """
        venv = self.folder / version
        if not (venv / "ready").exists():
            needs = ["pytest", "mypy", *self.test_needs.split()] if version == "tests" else []
            base = VENVS.get(version, VENVS["3.12"]) / "bin/python"
            uv = [tool("uv"), "--quiet", "--no-config"]
            subprocess.run([*uv, "venv", "--clear", "--python", base, venv], check=True)
            install = [*uv, "pip", "install", "--python", venv, f"{self.name}=={self.version}"]
            subprocess.run([*install, *needs], check=True)
            (venv / "ready").touch()
        return venv / "bin/python"

    def unpack(self, name: str) -> Path:
        """A new copy of the source release."""
        release = self.folder / "release"
        if not list(release.glob("*.tar.gz")):
            download = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", release]
            options = ["--no-deps", "--no-binary", self.name, "--ignore-requires-python"]
            subprocess.run([*download, *options, f"{self.name}=={self.version}"], check=True)
        tree = self.folder / name
        shutil.rmtree(tree, ignore_errors=True)
        tree.mkdir()
        archive = next(release.glob("*.tar.gz"))
        options = ["--strip-components=1", "--no-same-owner"]
        subprocess.run(["tar", "xf", archive, *options, "-C", tree], check=True)
        return tree

    def settings(self, tree: Path) -> dict[str, str]:
        home = self.folder / "home"
        home.mkdir(exist_ok=True)
        path = f"{self.folder}/tests/bin:{os.defpath}"
        source = str((tree / self.package).parent)
        return {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "PYTHONPATH": source}

    def command(self, version: str, *options: str) -> list[str]:
        return [str(self.python(version)), *options, *shlex.split(self.program)]

    @property
    def code(self) -> str:
        """The program as Python source."""
        option, operand, *rest = shlex.split(self.program)
        if option == "-c":
            return operand
        run = f"runpy.run_module({operand!r}, run_name='__main__', alter_sys=True)"
        start = f"import runpy, sys\nsys.argv[1:] = {rest}\n"
        return f"{start}try:\n    {run}\nexcept SystemExit:\n    pass\n"


# A library is put to its first use: under lazy imports, a bare import would run nothing.
PROJECTS = [
    Project(
        "cookiecutter",
        "2.7.1",
        "cookiecutter",
        "-m cookiecutter --help",
        "tests",
        "pytest-cov pytest-mock freezegun",
    ),
    Project(
        "httpie",
        "3.2.4",
        "httpie",
        "-m httpie --help",
        "tests --ignore tests/test_plugins_cli.py",
        "pytest-httpbin pytest-mock responses",
    ),
    Project(
        "openai",
        "3.76.1",
        "src/openai",
        "-c 'import openai; openai.OpenAI(api_key=\"none\")'",
        "-n0 tests/test_client.py tests/test_module_client.py tests/test_models.py "
        "tests/test_response.py tests/test_streaming.py tests/test_utils tests/lib/chat "
        "tests/lib/test_azure.py tests/lib/test_pydantic.py tests/lib/test_old_api.py",
        "pytest-asyncio pytest-xdist inline-snapshot rich trio aiohttp",
    ),
    Project(
        "poetry",
        "2.5.3",
        "src/poetry",
        "-m poetry --version",
        "-n0 tests/config tests/plugins tests/test_factory.py tests/test_main.py "
        "tests/console/test_application.py tests/console/commands/test_config.py "
        "tests/console/commands/test_check.py tests/console/commands/test_show.py "
        "tests/utils/test_helpers.py tests/utils/test_authenticator.py",
        "pytest-mock pytest-xdist responses jaraco.classes deepdiff",
    ),
    Project(
        "langchain-core",
        "1.9.7",
        "langchain_core",
        "-c 'from langchain_core.prompts import ChatPromptTemplate as T; T([\"Hi, {name}\"])'",
        "tests/unit_tests/prompts tests/unit_tests/callbacks tests/unit_tests/tracers "
        "tests/unit_tests/load tests/unit_tests/runnables/test_config.py "
        "tests/unit_tests/runnables/test_runnable.py",
        "pytest-asyncio pytest-mock pytest-socket syrupy freezegun grandalf responses "
        "blockbuster numpy langchain-tests",
    ),
    Project(
        "pretalx",
        "2026.1.2",
        "src/pretalx",
        "-m pretalx check --no-pretalx-information",
        "src/tests/agenda/test_commands.py src/tests/agenda/test_tasks.py",
        "pytest-django pytest-mock factory-boy responses jsonschema lxml drf-spectacular",
        runs_on_3_15=False,  # minify-html does not build there
    ),
    Project("twine", "7.0.0", "twine", "-m twine --help", "tests", "pytest-socket pretend build"),
    Project(
        "mkdocs",
        "1.6.1",
        "mkdocs",
        "-m mkdocs --help",
        # Its file has no settings for pytest, which would look further up and find ours.
        "-c pyproject.toml -o python_files=*_tests.py mkdocs/tests"
        " --ignore mkdocs/tests/livereload_tests.py",
        "babel",
    ),
    Project(
        "flask",
        "3.1.3",
        "src/flask",
        "-m flask --version",
        "tests",
        "pytest<9 asgiref python-dotenv",
    ),
]
