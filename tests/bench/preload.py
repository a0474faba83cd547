"""A Django application under gunicorn, before and after following `importtrace preload`.

    build/venv/bin/python tests/bench/preload.py

One traced start gives the advice. The starts that are measured are untraced, and alternate between
the two. Memory is read once every worker has served the page. Prints a Markdown table.
"""

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMMAND = Path(sys.executable).with_name("importtrace")
WORKERS = 4
ROUNDS = 5

FILES = {
    "settings.py": 'SECRET_KEY = "x"\nALLOWED_HOSTS = ["127.0.0.1"]\nROOT_URLCONF = "urls"\n',
    "urls.py": """\
import os

from django.http import HttpResponse
from django.urls import path


def sales(request):
    import pandas

    table = pandas.DataFrame({"item": ["tea", "jam", "tea"], "price": [3, 4, 5]})
    return HttpResponse(table.groupby("item").sum().to_html(), headers={"Worker": os.getpid()})


urlpatterns = [path("sales", sales)]
""",
    "wsgi.py": """\
import importtrace
from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()
import preload

importtrace.mark("ready")
""",
    "gunicorn.conf.py": """\
import pathlib


def post_worker_init(worker):
    pathlib.Path(f"{worker.pid}.up").touch()
""",
}


@contextmanager
def serving(folder: Path, **settings: str) -> Iterator[tuple[str, int]]:
    """Gives the page's address and the master's pid, once all the workers are up."""
    for stale in folder.glob("*.up"):
        stale.unlink()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = ["--preload", f"--workers={WORKERS}", f"--bind=fd://{listener.fileno()}"]
        server = subprocess.Popen(
            [sys.executable, "-m", "gunicorn", *options, "--log-level=error", "wsgi"],
            cwd=folder,
            env={
                **os.environ,
                "HOME": str(folder),
                "DJANGO_SETTINGS_MODULE": "settings",
                **settings,
            },
            pass_fds=[listener.fileno()],
        )
        try:
            while len(list(folder.glob("*.up"))) < WORKERS:
                if server.poll() is not None:
                    sys.exit("gunicorn did not start")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/sales", server.pid
        finally:
            server.terminate()
            server.wait()


def visit_all(address: str) -> dict[int, float]:
    """The milliseconds that each worker's first request took."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    first: dict[int, float] = {}
    while len(first) < WORKERS:
        start = time.perf_counter()
        with opener.open(address) as response:
            response.read()
            first.setdefault(int(response.headers["Worker"]), 1000 * (time.perf_counter() - start))
    return first


def megabytes(pid: int, field: str) -> float:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) / 1024


def measure(folder: Path, preload: bytes) -> list[float]:
    (folder / "preload.py").write_bytes(preload)
    with serving(folder) as (address, master):
        first = visit_all(address)
        return [
            statistics.median(first.values()),
            statistics.median(megabytes(pid, "Private_Dirty") for pid in first),
            sum(megabytes(pid, "Pss") for pid in (master, *first)),
        ]


def late_statements(folder: Path, preload: bytes, trace: str) -> str:
    (folder / "preload.py").write_bytes(preload)
    with serving(folder, IMPORTTRACE=trace) as (address, _):
        visit_all(address)
    return subprocess.check_output([COMMAND, "report", "--show=late", trace], cwd=folder, text=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, text in FILES.items():
            (folder / name).write_text(text)
        print(late_statements(folder, b"", "before/"))
        advice = subprocess.check_output([COMMAND, "preload", "before/"], cwd=folder)
        print(advice.decode(), late_statements(folder, advice, "after/"), sep="\n")
        rounds = [(measure(folder, b""), measure(folder, advice)) for _ in range(ROUNDS)]
    print("| | before | after |\n| --- | --: | --: |")
    rows = [
        ("a worker's first request", "ms"),
        ("a worker's private memory", "MB"),
        (f"the master and {WORKERS} workers, proportional set size", "MB"),
    ]
    for column, (label, unit) in enumerate(rows):
        before, after = (
            statistics.median(pair[side][column] for pair in rounds) for side in (0, 1)
        )
        print(f"| {label} | {before:,.0f} {unit} | {after:,.0f} {unit} |")


if __name__ == "__main__":
    main()
