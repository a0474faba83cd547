"""Under sudo, the trace is the user's only where that user could have made it."""

import os

import pytest

from support.installs import COMMAND, run
from support.probes import needs_probes

pytestmark = [needs_probes, pytest.mark.skipif(os.geteuid() != 0, reason="sudo means root")]

USER, ROOT = (4321, 8765), (0, 0)


@pytest.mark.parametrize(
    ("output", "created", "owner"),
    [
        ("theirs/t.json", "theirs/t.json", USER),
        ("theirs/new/", "theirs/new/*", USER),
        ("roots/t.json", "roots/t.json", ROOT),
        ("roots/new/", "roots/new/*", ROOT),
        ("roots/empty", "roots/empty", ROOT),
        ("theirs/to-folder/t.json", "roots/t.json", ROOT),
        ("theirs/to-empty", "roots/empty", ROOT),
        ("/proc/{pid}/cwd/theirs/t.json", "theirs/t.json", ROOT),
    ],
)
def test_who_owns_the_trace(python, stage, output, created, owner):
    theirs, roots = stage.folder / "theirs", stage.folder / "roots"
    for folder, mode in ((stage.folder, 0o755), (theirs, 0o700), (roots, 0o775)):
        folder.mkdir(exist_ok=True)
        folder.chmod(mode)
    os.chown(theirs, *USER)
    (roots / "empty").touch()
    (theirs / "to-folder").symlink_to("../roots")
    (theirs / "to-empty").symlink_to("../roots/empty")
    pid = stage.puppet(python.executable).pid
    result = run(
        *(COMMAND, "attach", pid, "-qd", "0.01", "-o", output.format(pid=pid)),
        cwd=stage.folder,
        env={"SUDO_UID": str(USER[0]), "SUDO_GID": str(USER[1])},
        extra_groups=[0],
    )
    assert result.returncode == 0, result.stderr
    (status,) = (path.stat() for path in stage.folder.glob(created))
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (*owner, 0o600)
    assert status.st_size
