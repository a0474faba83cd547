"""Holds the manual to itself and to the commands: no dead link, lost page or unlisted option."""

import re

import pytest

from support.installs import ROOT, importtrace

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = sorted(path.stem for path in (ROOT / "tracer/cli/commands").glob("*.c"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    dead = [
        f"{target}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert dead == []


def test_every_page_is_in_a_table_of_pages():
    tables = [ROOT / "README.md", ROOT / "docs/commands/README.md"]
    listed = {target for table in tables for target, _ in links(table)}
    assert set(PAGES) - listed == {ROOT / "README.md"}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_page_has_every_option(name):
    page = (ROOT / "docs/commands" / f"{name}.md").read_text(encoding="utf-8")
    options = importtrace(name, "--help").stdout.split("Options:")[1].split("Examples:")[0]
    offered = set(re.findall(r"(?m)^  (?:-\w,|   ) (--[a-z-]+)", options))
    assert "--help" in offered
    assert offered - set(re.findall(r"--[a-z-]+", page)) <= {"--help"}
