import re

from lab.shell import CHECKOUT
from tools.write_reference import PAGE, page

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def test_reference_is_up_to_date():
    assert PAGE.read_text() == page(), "run: make docs"


def test_links_lead_somewhere():
    links = [(path, link) for path in PAGES for link in re.findall(r"\]\(([\w./-]+)[#)]", path.read_text())]
    assert links
    assert not [(path.name, link) for path, link in links if not (path.parent / link).exists()]
