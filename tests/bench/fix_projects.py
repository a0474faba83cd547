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
# Python 3.12, with importtrace installed.
VENV = Path(os.environ.get("BENCH_VENV", "build/matrix/3.12")).absolute()


def tool(name: str) -> str:
    return shutil.which(name, path=sysconfig.get_path("scripts")) or name


@dataclass(frozen=True)
class Project:
    name: str
    version: str
    package: str  # its folder in the release
    program: str  # the start-up that is measured
    tests: str  # pytest's arguments; empty if the release has no tests
    test_needs: str = ""

    @property
    def folder(self) -> Path:
        return FOLDER / self.name

    def python(self, purpose: str = "program") -> Path:
        """Of an environment with the release's wheel, which a tree on PYTHONPATH then hides.

        "tests" is one apart, since libraries load optional packages that they find.
        """
        venv = self.folder / purpose
        if not (venv / "ready").exists():
            needs = ["pytest", "mypy", *self.test_needs.split()] if purpose == "tests" else []
            base = VENV / "bin/python"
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

    @property
    def command(self) -> list[str]:
        return [str(self.python()), *shlex.split(self.program)]


# The targets are set on these.
COMMANDS = [
    Project(
        "alembic",
        "1.20.1",
        "alembic",
        "-m alembic --help",
        "tests/test_command.py tests/test_config.py tests/test_op.py tests/test_plugin.py "
        "tests/test_autogen_render.py tests/test_environment.py tests/test_postgresql.py",
        "black tzdata",
    ),
    Project(
        "copier",
        "9.19.1",
        "copier",
        "-m copier --help",
        "-n0 tests/test_config.py tests/test_settings.py "
        "tests/test_imports.py tests/test_output.py",
        "pytest-cov pytest-gitconfig pytest-xdist pexpect inline-snapshot",
    ),
    Project(
        "datasette",
        "0.65.7",
        "datasette",
        "-m datasette --help",
        "tests/test_cli.py tests/test_cli_serve_get.py tests/test_utils.py tests/test_csv.py "
        "tests/test_publish_heroku.py tests/test_filters.py tests/test_auth.py",
        "pytest-asyncio pytest-timeout beautifulsoup4 trustme",
    ),
    Project("llm", "0.36", "llm", "-m llm --help", ""),
    Project(
        "pdm",
        "2.29.4",
        "src/pdm",
        "-m pdm --help",
        "tests/cli/test_config.py tests/cli/test_info.py tests/cli/test_list.py "
        "tests/cli/test_completion.py tests/test_plugin.py tests/test_utils.py "
        "tests/models/test_requirements.py tests/models/test_session.py",
        "pytest-mock pytest-httpserver pytest-rerunfailures hishel==1.4.0",
    ),
    Project(
        "pgcli",
        "4.7.1",
        "pgcli",
        "-m pgcli --help",
        "tests --ignore tests/features",
        "psycopg-binary",
    ),
    Project("locust", "2.49.0", "locust", "-m locust --version", ""),
    Project(
        "nox",
        "2026.12.24",
        "nox",
        "-m nox --version",
        "tests/test__cli.py tests/test__option_set.py tests/test_main.py tests/test_tasks.py "
        "tests/test_manifest.py tests/test_project.py tests/test_sessions.py",
        "pytest-cov",
    ),
    Project("sqlfluff", "4.5.0", "src/sqlfluff", "-m sqlfluff --version", ""),
    Project(
        "scrapy",
        "2.20.0",
        "scrapy",
        "-m scrapy version",
        "tests/test_command_version.py tests/test_command_startproject.py tests/test_toplevel.py "
        "tests/test_http_request.py tests/test_http_response.py tests/test_spider.py "
        "tests/test_linkextractors.py tests/test_utils_conf.py tests/test_middleware.py",
        "pytest-twisted pytest-cov pytest-xdist sybil testfixtures pexpect pyftpdlib",
    ),
]

# A library is put to its first use, since a bare import could put off all its work.
OTHERS = [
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
    Project("bugsink", "2.6.2", "bugsink", "manage.py check", ""),
    Project("tipg", "1.6.1", "tipg", "-c 'from tipg.main import app'", ""),
    Project("beets", "2.14.1", "beets", "-m beets --help", ""),
    Project("streamlink", "8.6.3", "src/streamlink", "-m streamlink_cli --help", ""),
    Project("commitizen", "4.21.3", "commitizen", "-m commitizen --help", ""),
]

# `fix` was never tuned to these. A change made for the sake of one moves it to OTHERS.
UNSEEN = [
    Project("coldfront", "1.1.10", "coldfront", "manage.py check", ""),
    Project(
        "titiler.application",
        "2.4.0",
        "titiler",
        "-c 'from titiler.application.main import app'",
        "",
    ),
    Project("pelican", "4.12.0", "pelican", "-m pelican --help", ""),
    Project("mycli", "2.30.1", "mycli", "-m mycli.main --help", ""),
    Project(
        "python-semantic-release",
        "10.7.0",
        "src/semantic_release",
        "-m semantic_release --help",
        "",
    ),
]
