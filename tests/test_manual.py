"""The manual names only what is there."""

import re
from pathlib import Path

import pytest

TOP = Path(__file__).parent.parent
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_in(target)), f"{path}#{anchor}"


def test_each_security_promise_names_a_test_that_exists():
    named = set(re.findall(r"`(test_\w+)`", (TOP / "docs" / "security.md").read_text(encoding="utf-8")))
    source = "".join(path.read_text(encoding="utf-8") for path in TOP.glob("tests/**/test_*.py"))
    assert named and not named - set(re.findall(r"def (test_\w+)", source))
