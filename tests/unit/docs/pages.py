"""The manual's pages, and the code in them."""

import re
import textwrap
from typing import NamedTuple

from lab.shell import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
_FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


class Snippet(NamedTuple):
    # As in "gpus.md:12".
    place: str
    # That of a fenced block, or "inline".
    language: str
    text: str


def prose(page):
    """The page with its fenced blocks blanked, line for line."""
    return _FENCE.sub(lambda block: "\n" * block[0].count("\n"), page.read_text())


def _snippets(page):
    def place(match):
        line = match.string.count("\n", 0, match.start()) + 1
        return f"{page.name}:{line}"

    for block in _FENCE.finditer(page.read_text()):
        yield Snippet(place(block), block[1], textwrap.dedent(block[2]))
    for span in re.finditer(r"`([^`]+)`", prose(page)):
        yield Snippet(place(span), "inline", span[1].replace("\n", " "))


SNIPPETS = [snippet for page in PAGES for snippet in _snippets(page)]
