"""The manual's links lead somewhere, and its contents page lists every page."""

import re

from conftest import ROOT

MANUAL = sorted((ROOT / "docs").rglob("*.md"))


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """Those that GitHub makes of the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link."""
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def broken_links(page):
    return [
        f"{page.name} -> {target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def test_every_link_and_anchor_resolves():
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]
    assert [link for page in pages for link in broken_links(page)] == []


def test_a_missing_page_or_heading_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# The `run`, again\n[1](#the-run-again) [2](b.md) [3](a.md#other)\n")
    assert broken_links(page) == ["a.md -> b.md#", "a.md -> a.md#other"]


def test_the_contents_list_every_page():
    contents = ROOT / "docs/README.md"
    listed = {target for target, _ in links(contents)}
    assert [page.name for page in MANUAL if page != contents and page.resolve() not in listed] == []
