"""The page's scripts stay modules, and run from a file."""

import json
import re
import sys

import pytest
from pages import shop

from support.installs import ROOT, importtrace, run, write_files

# What a URL, JSON or HTML would each take for its own.
AWKWARD = '</script><!-- #?%41 \\ "é模" \t from "./left.js";'
MODULES = {
    "left.js": f"""
        const own = {json.dumps(AWKWARD, ensure_ascii=False)};
        export const left = () => own;
    """,
    "right.js": """
        import {
          left as other,
        } from "./left.js";
        const own = "right", data = "mine";
        export const seen = [other(), own, data, typeof left, typeof modulesByName];
    """,
}
PROBE = """<script type="module">
import { seen } from "right.js";
window.seen = seen;
</script>"""


@pytest.fixture
def page(tmp_path):
    """A real report, with two more modules that are built as the viewer's are."""
    write_files(tmp_path, MODULES)
    builder = ROOT / "tracer" / "python" / "import_map.py"
    added = run(sys.executable, builder, *MODULES, cwd=tmp_path).stdout
    html = importtrace("report", shop(tmp_path / "shop.json"), "--format", "html").stdout
    own = re.search(r'<script type="importmap">(.*?)</script>', html, re.DOTALL)[1]
    imports = json.loads(own)["imports"]
    assert set(imports) == {module.name for module in (ROOT / "viewer").glob("*.js")}
    both = json.dumps({"imports": imports | json.loads(added)["imports"]})
    path = tmp_path / "page.html"
    path.write_text(html.replace(own, both).replace("</body>", f"{PROBE}</body>"), "utf-8")
    return path


def test_two_modules_have_a_private_name_in_common(tab, page):
    opened = tab.visit(page)
    assert opened.title().startswith("100.0 ms")
    assert opened.evaluate("seen") == [AWKWARD, "right", "mine", "undefined", "undefined"]
