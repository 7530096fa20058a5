"""What the manual names exists."""

import re

from lab.shell import CHECKOUT
from tests.unit.docs.pages import PAGES, SNIPPETS, prose
from tools.write_reference import PAGE, page

LINKS = [
    (path, *target.partition("#")[::2])
    for path in PAGES
    for target in re.findall(r"\]\(((?!https?:)[^)]+)\)", prose(path))
]


def named(pattern):
    """Each match in the manual's code, after its place."""
    found = [(snippet.place, name) for snippet in SNIPPETS for name in re.findall(pattern, snippet.text, re.MULTILINE)]
    assert found
    return found


def anchors(path):
    headings = re.findall(r"^#+ (.+)", prose(path), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_reference_is_up_to_date():
    assert PAGE.read_text() == page(), "run: make docs"


def test_links_lead_somewhere():
    assert not [(path.name, file) for path, file, _ in LINKS if not (path.parent / file).exists()]


def test_anchors_are_headings():
    links = [(path.name, path.parent / (file or path.name), anchor) for path, file, anchor in LINKS if anchor]
    assert links
    assert not [link for link in links if link[2] not in anchors(link[1])]


def test_each_page_is_linked_to():
    linked = {(path.parent / file).resolve() for path, file, _ in LINKS if file}
    assert not [path.name for path in PAGES[1:] if path.resolve() not in linked]


def test_make_targets_exist():
    targets = set(re.findall(r"^([a-z-]+):", (CHECKOUT / "Makefile").read_text(), re.MULTILINE))
    of_pyxis = {"rpm", "orig"}
    assert not [found for found in named(r"^make ([a-z-]+)") if found[1] not in targets | of_pyxis]


def test_paths_in_the_checkout_exist():
    paths = named(r"(?<![\w/.-])((?:tests|tools|examples|plugins|playbooks|roles|src|lab)/[\w./*-]*)")
    assert not [found for found in paths if not any(CHECKOUT.glob(found[1].rstrip("/")))]


def test_playbooks_roles_and_plugins_exist():
    names = {
        path.stem for pattern in ("playbooks/*.yml", "roles/*", "plugins/*/*.py") for path in CHECKOUT.glob(pattern)
    }
    assert not [found for found in named(r"hpcops\.slurm\.(\w+)") if found[1] not in names]


def test_troubleshooting_quotes_real_messages():
    paths = [*(CHECKOUT / "plugins").rglob("*.py"), *(CHECKOUT / "roles").rglob("*.j2")]
    source = re.sub(r'"\s+f?"', "", "".join(path.read_text() for path in paths))
    quoted = re.findall(r"^\| `(.+?)` \|", (CHECKOUT / "docs" / "troubleshooting.md").read_text(), re.MULTILINE)
    assert quoted
    assert not [message for message in quoted if message not in source]


def test_each_folder_of_examples_is_used_by_a_test():
    paths = [*CHECKOUT.glob("tests/**/*.py"), *CHECKOUT.glob("molecule/*/molecule.yml")]
    source = "".join(path.read_text() for path in paths)
    used = re.findall(r'(?:examples/|"examples" / "|\bbare\(")([\w-]+)', source)
    assert not [folder.name for folder in (CHECKOUT / "examples").iterdir() if folder.name not in used]
