"""Lists the members of a zip archive."""

import os
import zipfile

from .source_file import Json


def answer(request: Json) -> Json:
    if not os.path.isfile(request["archive"]):
        return {"members": []}
    try:
        with zipfile.ZipFile(request["archive"]) as archive:
            return {"members": archive.namelist()}
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return {"members": []}
