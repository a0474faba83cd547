"""`make demo`, after its installs: the test environment has the shop's libraries already."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
LIBRARIES = {"jinja2", "pandas", "requests", "sqlalchemy"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def libraries_loaded(shop):
    return LIBRARIES & set(
        run(sys.executable, "-c", "import sys, shop.cli; print(*sys.modules)", cwd=shop).split()
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_demo_shows_the_three_jobs_and_its_advice_works(tmp_path):
    shop = tmp_path / "a folder"
    source = contents(ROOT / "demo")
    output = run(ROOT / "tools/run-demo", sys.prefix, shop, cwd=tmp_path)
    assert contents(ROOT / "demo") == source

    assert "shop.forecast" in (shop / "report.html").read_text()

    assert "the test command passes" in output
    assert libraries_loaded(shop) == LIBRARIES
    run("patch", "-p1", "-i", "faster.diff", cwd=shop)
    assert not libraries_loaded(shop)
    run(sys.executable, "-m", "unittest", cwd=shop)

    assert "scripts/email.py hides the standard module email" in output
    [rename] = [line.split()[1:] for line in output.splitlines() if "$ mv " in line]
    run(*rename, cwd=shop)
    assert "tracking_code" in run(sys.executable, "scripts/track.py", "--help", cwd=shop)
