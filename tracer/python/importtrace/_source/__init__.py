"""Reads and edits the user's source for the command, which sends it JSON: see main.py.

It never imports that source, and no traced program imports it. The command loads it as a top-level
package, perhaps in another version of Python, so it imports only itself, the standard library
and the libraries that the build copies into its folder `carried`.
"""

import sys

if sys.version_info < (3, 10):  # noqa: UP036
    from .python39 import adapt

    adapt(__path__[0])
