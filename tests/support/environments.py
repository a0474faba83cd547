"""A throwaway environment with a real installer, and wheels made on the spot for it."""

import base64
import hashlib
import os
import zipfile
from pathlib import Path

from uv import find_uv_bin

from support.installs import run, write_files
from support.patients import Patient


class Environment:
    def __init__(self, python, folder):
        self.folder, self.wheels = folder, folder / "wheels"
        self.python = python.copy_into(folder / "environment")
        (self.site,) = (folder / "environment").glob("lib/*/site-packages")
        self.wheels.mkdir()
        write_files(folder, {"uv.toml": f"no-index = true\nfind-links = ['{self.wheels}']"})
        self.env = {
            "PATH": f"{Path(find_uv_bin()).parent}:{os.environ['PATH']}",
            "UV_CONFIG_FILE": str(folder / "uv.toml"),
            "UV_NO_CACHE": "1",
            "UV_OFFLINE": "1",
        }

    def publish(self, name, version, files, *headers):
        """Makes a wheel of {path: text or bytes} that the installer can find."""
        stem = f"{name.replace('-', '_')}-{version}"
        metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *headers]
        files = {
            **files,
            f"{stem}.dist-info/METADATA": "\n".join(metadata),
            f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true",
        }
        record = f"{stem}.dist-info/RECORD,,\n"
        with zipfile.ZipFile(self.wheels / f"{stem}-py3-none-any.whl", "w") as wheel:
            for path, contents in files.items():
                data = contents.encode() if isinstance(contents, str) else contents
                digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode()
                record += f"{path},sha256={digest.rstrip('=')},{len(data)}\n"
                wheel.writestr(path, data)
            wheel.writestr(f"{stem}.dist-info/RECORD", record)

    def uv(self, action, *arguments):
        result = run("uv", "pip", action, "-p", self.python.executable, *arguments, env=self.env)
        assert result.returncode == 0, result.stderr

    def install(self, name, version, files, *headers):
        self.publish(name, version, files, *headers)
        self.uv("install", "--no-deps", f"{name}=={version}")

    def patient(self, main, files=None):
        files = {"main.py": main, **(files or {})}
        return Patient(self.python, self.folder / "app", files, env=self.env)


def cure(patient, summary, *words):
    """Checks the one finding's words, runs its command, and then the program again."""
    finding = patient.only(summary)
    text = patient.text
    assert [word for word in words if word not in text] == [], text
    patient.run_command(finding)
    patient.assert_cured()
