"""Describes installed distributions, and judges their requirements for the traced Python.

The request has `metadata`, the .dist-info and .egg-info folders in the order of sys.path, and
`python`, the traced version. Nothing that they hold is imported.
"""

import csv
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from importlib.metadata import Distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from .configuration import value_at
from .source_file import Json, Refusal, read_bytes


class Installed(Distribution):
    """Reads only regular files, and survives bytes that are not UTF-8."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.requested_extras = {""}

    def read_text(self, filename: str) -> str | None:
        try:
            return read_bytes(os.path.join(self.folder, filename)).decode(errors="replace")
        except Refusal:
            return None

    def locate_file(self, path: str | os.PathLike[str]) -> Path:
        return Path(self.folder).parent / path

    @cached_property
    def headers(self) -> dict[str, list[str]]:
        # The base class parses the file again for each question.
        found: dict[str, list[str]] = {}
        if self.read_text("METADATA") or self.read_text("PKG-INFO"):
            metadata = self.metadata
            found = {key.lower(): metadata.get_all(key) or [] for key in set(metadata)}
        return found

    def header(self, key: str) -> str:
        return self.headers.get(key, [""])[0].strip()

    @cached_property
    def requirements(self) -> list[Requirement]:
        found = []
        for text in self.headers.get("requires-dist") or self.requires or []:
            with suppress(ValueError):
                found.append(Requirement(text))
        return found


def excludes(specifier: str, version: str) -> bool:
    """False too if either cannot be parsed. What is installed counts, even as a pre-release."""
    try:
        return not SpecifierSet(specifier).contains(Version(version), prereleases=True)
    except ValueError:
        return False


def without_secrets(url: str) -> str:
    """The URL with an ellipsis for its credentials and query, since findings are shared."""
    parts = urlsplit(url)
    user, _, host = parts.netloc.rpartition("@")
    shown = url.replace(parts.netloc, f"…@{host}", 1) if user not in ("", "git") else url
    return shown.replace(f"?{parts.query}", "?…", 1) if parts.query else shown


def local_path(url: str) -> str | None:
    parts = urlsplit(url)
    is_local = parts.scheme == "file" and parts.netloc in ("", "localhost")
    return os.path.normpath(unquote(parts.path, errors="surrogateescape")) if is_local else None


def direct_reference(name: str, url: str) -> str | None:
    """An installer's argument, or None if the URL holds a secret or names a file that is gone."""
    path = local_path(url)
    is_usable = without_secrets(url) == url and (not path or os.path.exists(path))
    return f"{name} @ {url}" if is_usable else None


def origin_of(project: Installed) -> Json:
    """Where it came from, and `reinstall`: the argument that fetches it from there again."""
    name, version = project.header("name"), project.header("version")
    text = project.read_text("direct_url.json")
    if text is None:
        # The public index refuses both, so whatever it has under that name is another project.
        is_private = "+" in version or any(
            classifier.startswith("Private ::")
            for classifier in project.headers.get("classifier", [])
        )
        return {} if is_private else {"from_index": True, "reinstall": f"{name}=={version}"}
    try:
        record = json.loads(text)
        url = str(record["url"])
        path = local_path(url)
        if path and "dir_info" in record:
            path = os.path.normpath(os.path.join(path, record.get("subdirectory", "")))
            return {
                "source": path,
                "folder": path,
                "editable": value_at(record, "dir_info", "editable") is True,
                "reinstall": path if os.path.isdir(path) else None,
            }
        if vcs := record.get("vcs_info"):
            url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
        if "subdirectory" in record:
            url += f"#subdirectory={record['subdirectory']}"
        return {"source": without_secrets(url), "reinstall": direct_reference(name, url)}
    except (ValueError, KeyError, TypeError):
        return {}


def files_of(project: Installed) -> Iterator[Json]:
    # Distribution.files leaves out those that are gone, which are the ones that matter here.
    with suppress(csv.Error):
        for row in filter(None, csv.reader((project.read_text("RECORD") or "").splitlines())):
            path, digest, size = [*row, "", ""][:3]
            yield {"path": path, "hash": digest, "size": int(size) if size.isdecimal() else -1}


def entry_points_of(project: Installed) -> Iterator[Json]:
    # What a malformed file raises depends on the version of Python.
    with suppress(ValueError, TypeError, AttributeError, AssertionError):
        for entry in project.entry_points:
            yield {
                "group": entry.group,
                "name": entry.name,
                "value": entry.value,
                "module": entry.module,
            }


class Environment:
    def __init__(self, folders: list[str], python: str) -> None:
        self.python = python.rstrip("+")
        # The other markers describe the machine, which is the one that holds these files.
        self.markers = {
            "python_version": ".".join(self.python.split(".")[:2]),
            "python_full_version": self.python,
            "implementation_version": self.python,
        }
        self.projects = [
            project
            for project in map(Installed, folders)
            if project.header("name")[:1].isalnum() and project.header("version")
        ]
        self.by_name = {canonicalize_name(p.header("name")): p for p in reversed(self.projects)}
        self.urls: dict[str, str] = {}
        self.follow_requirements()

    def holds(self, requirement: Requirement, extra: str) -> bool:
        marker = requirement.marker
        try:
            return not marker or marker.evaluate({**self.markers, "extra": extra})
        except (ValueError, KeyError):
            return False

    def follow_requirements(self) -> None:
        """Finds the extras that one project asks of another, and the names that have a URL."""
        pending = [(project, "") for project in self.projects]
        while pending:
            project, extra = pending.pop()
            for requirement in project.requirements:
                if not (requirement.url or requirement.extras) or not self.holds(
                    requirement, extra
                ):
                    continue
                name = canonicalize_name(requirement.name)
                if requirement.url:
                    self.urls[name] = requirement.url
                if provider := self.by_name.get(name):
                    new = requirement.extras - provider.requested_extras
                    provider.requested_extras |= new
                    pending += [(provider, extra) for extra in new]

    def requirements_of(self, project: Installed) -> Iterator[Json]:
        """Those that apply to this Python and platform, even if only with an extra."""
        extras = [*project.requested_extras, *project.headers.get("provides-extra", [])]
        for requirement in project.requirements:
            # Old metadata does not declare its extras, so the marker's own words are tried too.
            words = str(requirement.marker or "").split('"')[1::2]
            candidates = [e for e in extras if not e or canonicalize_name(e) in words] + words
            extra = next((e for e in candidates if self.holds(requirement, e)), None)
            if extra is None:
                continue
            name, specifier = canonicalize_name(requirement.name), str(requirement.specifier)
            provider, url = self.by_name.get(name), requirement.url or self.urls.get(name)
            wanted = requirement.name
            if requirement.extras:
                wanted += f"[{','.join(sorted(requirement.extras))}]"
            text = wanted + specifier
            with suppress(ValueError):
                yield {
                    "name": requirement.name,
                    "text": f"{wanted} @ {without_secrets(url)}"
                    if requirement.url and url
                    else text,
                    "argument": direct_reference(wanted, url) if url else text,
                    "is_direct": bool(url),
                    "extra": None if extra in project.requested_extras else extra,
                    "is_unmet": not provider or excludes(specifier, provider.header("version")),
                }

    def describe(self, project: Installed) -> Json:
        python = project.header("requires-python")
        return {
            "info": project.folder,
            "name": project.header("name"),
            "version": project.header("version"),
            "installer": (project.read_text("INSTALLER") or "").strip(),
            # Installers compare the release numbers alone.
            "other_python": python if excludes(python, self.release) else None,
            "top_level": (project.read_text("top_level.txt") or "").split(),
            "requirements": list(self.requirements_of(project)),
            "entry_points": list(entry_points_of(project)),
            "files": list(files_of(project)),
            **origin_of(project),
        }

    @cached_property
    def release(self) -> str:
        try:
            return Version(self.python).base_version
        except ValueError:
            return ""


def answer(request: Json) -> Json:
    environment = Environment(request["metadata"], request["python"])
    return {"distributions": [environment.describe(project) for project in environment.projects]}
