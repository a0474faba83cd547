"""usage: import_map.py MODULE.js...

Prints an import map that holds each module as a data: URL. The browser then links them itself,
each in its own scope, and the page needs neither other files nor a bundler.
"""

import json
import re
import string
import sys
from pathlib import Path
from urllib.parse import quote

# All else stays readable. "<" could end the script element, and "#" would end the URL.
UNESCAPED = " " + "".join(set(string.punctuation) - set('<#%"\\'))
JSDOC = re.compile(r"^ */\*\*(?:(?!\*/).)*\*/$", re.MULTILINE | re.DOTALL)


def data_url(module: Path) -> str:
    # A data: URL is no base for "./name.js", so the map knows each module by its bare name.
    source = re.sub(
        r'^((?:import |export |\} )(?:.*\bfrom )?")\./(?=[^"]+";$)',
        r"\1",
        module.read_text(encoding="utf-8"),
        flags=re.MULTILINE,
    )
    # JSDoc is for the type checker. Its lines stay, for stack traces.
    source = JSDOC.sub(lambda comment: "\n" * comment[0].count("\n"), source)
    # No string of the viewer spans lines, so indentation and lines of comment can go as well.
    source = re.sub(r"^ *(?://.*)?", "", source, flags=re.MULTILINE)
    # The last line names the module in stack traces, and keeps equal files apart.
    source += f"\n//# sourceURL={module.name}"
    return "data:text/javascript;charset=utf-8," + quote(source, safe=UNESCAPED)


if __name__ == "__main__":
    modules = map(Path, sys.argv[1:])
    print(json.dumps({"imports": {module.name: data_url(module) for module in modules}}, indent=0))
