"""The manual holds together: its links lead somewhere, and the README lists every page."""

import re
from functools import cache

import pytest
from markdown_it import MarkdownIt

from tests.conftest import ROOT

README = ROOT / "README.md"
PAGES = sorted(ROOT.glob("docs/*.md"))


@cache
def html_of(page):
    return MarkdownIt().enable("table").render(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """The headings' ids, as GitHub makes them."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", html_of(page))
    return {re.sub(r"<.*?>|&\w+;|[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def local_links_of(page):
    for link in re.findall(r'(?:href|src)="(?!https?://)(.*?)"', html_of(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", [README, ROOT / "CHANGELOG.md", *PAGES], ids=lambda p: p.name)
def test_every_link_and_anchor_resolves(page):
    broken = [
        (target.name, anchor)
        for target, anchor in local_links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert PAGES
    assert set(PAGES) <= {target for target, _ in local_links_of(README)}
