"""The `compile` request: bytecode that stands in for source which has not been written.

Under PYTHONPYCACHEPREFIX, an unchecked-hash .pyc (PEP 552) is loaded whatever its source holds.
"""

import marshal
import os
import sys
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash

from .source_file import Json

UNCHECKED_HASH = (1).to_bytes(4, "little")


def answer(request: Json) -> Json:
    written = []
    earlier, sys.pycache_prefix = sys.pycache_prefix, os.path.abspath(request["prefix"])
    try:
        for file in request["files"]:
            path = os.path.abspath(file["file"])
            source = file["source"].encode("utf-8", "surrogateescape")
            header = MAGIC_NUMBER + UNCHECKED_HASH + source_hash(source)
            # Every level, or a command with -O would run the unedited source, and pass.
            for level in range(3):
                code = compile(source, path, "exec", dont_inherit=True, optimize=level)
                written.append(cache_from_source(path, optimization=level or ""))
                os.makedirs(os.path.dirname(written[-1]), exist_ok=True)
                with open(written[-1], "wb") as cache:
                    cache.write(header + marshal.dumps(code))
    finally:
        sys.pycache_prefix = earlier
    return {"cache_tag": sys.implementation.cache_tag, "written": written}
