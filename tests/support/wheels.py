"""Reads a wheel as a licence scanner would."""

import email
import re
import zipfile

LICENCES = {
    "libbpf": "(LGPL-2.1-only OR BSD-2-Clause)",
    "libcjson": "MIT",
    "libelf": "(LGPL-3.0-or-later OR GPL-2.0-or-later)",
    "libzstd": "(BSD-3-Clause OR GPL-2.0-only)",
}


def licences_of(path):
    """The terms that its metadata joins with AND, its licence files, and the libraries in it."""
    with zipfile.ZipFile(path) as wheel:
        names = wheel.namelist()
        (name,) = (name for name in names if name.endswith(".dist-info/METADATA"))
        metadata = email.message_from_bytes(wheel.read(name))
        files = set(metadata.get_all("License-File"))
        assert all(wheel.read(name.replace("METADATA", f"licenses/{file}")) for file in files)
    libraries = set(re.findall(r"/(lib\w+)\.so", "\n".join(names)))
    return set(metadata["License-Expression"].split(" AND ")), files, libraries
