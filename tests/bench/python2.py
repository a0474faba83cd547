"""Measures the recorder on Python 2.7, by the method of recorder.py. Prints a Markdown table.

Run it with `make bench BENCH=python2`.
"""

import os
import subprocess
import tempfile
from pathlib import Path

import recorder

PYTHON2 = os.environ["PYTHON2"]
BUILD = next(Path(os.environ["PYTHON2_VENV"]).glob("lib/*/site-packages/_importtrace.*-27*.so"))
PACKAGES = ("Django==1.11.29", "SQLAlchemy==1.3.24", "requests==2.27.1")
PROGRAMS = {
    "Django 1.11": "from django.conf import settings; import django\n"
    "settings.configure(INSTALLED_APPS=['django.contrib.' + name\n"
    "    for name in ('admin', 'auth', 'contenttypes', 'sessions')])\n"
    "django.setup(); import django.test, django.core.wsgi",
    "SQLAlchemy and requests": "import sqlalchemy.orm, sqlalchemy.ext.declarative, requests",
}
BOOT = f"import imp; imp.load_dynamic('_importtrace', {str(BUILD)!r}).boot()\n"
TOOLS = {recorder.UNTRACED: ["import imp\n"], recorder.OURS: [BOOT]}


def cpu_seconds(parts):
    before = recorder.children_cpu()
    recorder.execute(PYTHON2, "-c", "".join(parts))
    return recorder.children_cpu() - before


def main():
    install = (PYTHON2, "-m", "pip", "install", "--quiet", "--no-python-version-warning")
    subprocess.run([*install, "--target", "packages", *PACKAGES], check=True)
    recorder.ENVIRONMENT.update(PYTHONPATH="packages", IMPORTTRACE="out/")
    print("| Python 2.7 | CPU time | instructions |\n| --- | --- | --- |")
    for name, program in PROGRAMS.items():
        times = recorder.interleaved(cpu_seconds, TOOLS, [program])
        plain, traced = (
            recorder.instructions(["-c", start + program], PYTHON2) for (start,) in TOOLS.values()
        )
        print(f"| {name} | {recorder.ratio(times, recorder.OURS):.3f} | {traced / plain:.3f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
