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


def test_troubleshooting_quotes_real_messages():
    paths = [*(CHECKOUT / "plugins").rglob("*.py"), *(CHECKOUT / "roles").rglob("*.j2")]
    source = re.sub(r'"\s+f?"', "", "".join(path.read_text() for path in paths))
    quoted = re.findall(r"^\| `(.+?)` \|", (CHECKOUT / "docs" / "troubleshooting.md").read_text(), re.MULTILINE)
    assert quoted
    assert not [message for message in quoted if message not in source]
