"""Thirty popular, healthy packages must give `doctor` no warning or error."""

import json
import sys
import tempfile
from pathlib import Path

from support.installs import Python, importtrace, run

# Each project, and what a program would import of it.
PACKAGES = {
    "aiohttp": "aiohttp.web",
    "attrs": "attrs",
    "beautifulsoup4": "bs4",
    "boto3": "boto3",
    "celery": "celery.app.base",
    "click": "click",
    "cryptography": "cryptography.x509",
    "django": "django.test",
    "fastapi": "fastapi",
    "flask": "flask",
    "httpx": "httpx",
    "jinja2": "jinja2",
    "lxml": "lxml.html",
    "matplotlib": "matplotlib.pyplot",
    "numpy": "numpy",
    "openpyxl": "openpyxl",
    "pandas": "pandas",
    "pillow": "PIL.Image",
    "protobuf": "google.protobuf.descriptor_pb2",
    "psutil": "psutil",
    "pyarrow": "pyarrow.parquet",
    "pydantic": "pydantic.main",
    "pytest": "pytest",
    "pyyaml": "yaml",
    "redis": "redis",
    "requests": "requests",
    "rich": "rich.console",
    "scikit-learn": "sklearn.linear_model",
    "setuptools": "setuptools",
    "sqlalchemy": "sqlalchemy.orm",
}


def alarms(python: Python, module: str, folder: Path) -> list[str]:
    trace = f"{folder}/trace-{module}/"
    result = python.record(trace, "-c", f"import {module}", cwd=folder)
    if result.returncode:
        sys.exit(f"import {module} failed:\n{result.stderr}")
    findings = json.loads(importtrace("doctor", "--json", trace).stdout)["findings"]
    return [found["message"] for found in findings if found["severity"] in ("error", "warning")]


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python = Python(sys.executable).copy_into(folder / "environment")
        installed = run(
            sys.executable, "-m", "uv", "pip", "install", "-p", python.executable, *PACKAGES,
            timeout=900,
        )  # fmt: skip
        if installed.returncode:
            sys.exit(installed.stderr)
        found = {project: alarms(python, module, folder) for project, module in PACKAGES.items()}
    for project, messages in found.items():
        for message in messages:
            print(f"{project}: {message}")
    noisy = sum(map(bool, found.values()))
    print(f"{noisy} of {len(PACKAGES)} healthy packages give a warning or an error.")
    return int(noisy > 0)


if __name__ == "__main__":
    sys.exit(main())
