"""The page's scripts stay modules, and run from a file in both browsers."""

import json
import re
import shutil
import sys
from urllib.parse import unquote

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
const text = document.getElementById("panel").textContent;
console.log("seen " + encodeURIComponent(JSON.stringify([document.title, text, ...seen])));
</script>"""
FIREFOX_SETTINGS = """
    user_pref("devtools.console.stdout.content", true);
    user_pref("network.dns.disabled", true);
"""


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


def check(console):
    title, panel, *seen = json.loads(unquote(re.search(r'seen ([^\s"]+)', console)[1]))
    assert title.startswith("100.0 ms")
    assert "reports" in panel
    assert seen == [AWKWARD, "right", "mine", "undefined", "undefined"]


def test_two_modules_have_a_private_name_in_common(browser, page):
    with browser.new_context() as context:
        tab = context.new_page()
        with tab.expect_console_message(timeout=60_000) as message:
            tab.goto(page.as_uri())
        check(message.value.text)


def test_the_same_in_firefox(page, tmp_path):
    program = shutil.which("firefox")
    if not program:
        pytest.skip("firefox is not on PATH")
    write_files(tmp_path, {"profile/user.js": FIREFOX_SETTINGS})
    # Playwright drives only its own build. For a screenshot, any loads the page and then exits.
    options = ("--headless", "--offline", "--profile", tmp_path / "profile")
    screenshot = ("--screenshot", tmp_path / "page.png", page.as_uri())
    check(run(program, *options, *screenshot, env={"HOME": str(tmp_path)}).stdout)
