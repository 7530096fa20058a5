"""Hide Slurm from every dnf command but ours. Upgrading its packages would restart the daemons, in any order."""

import re
from typing import List

from . import _files
from ._layout import read_text

_CONF = "/etc/dnf/dnf.conf"
_SLURM = ["slurm", "slurm-*"]
_PMIX = ["pmix", "pmix-*"]
_MAIN = re.compile(r"^\[main\].*\n?((?:(?!\[).*\n?)*)", re.MULTILINE)
# A value may go on over indented lines.
_OPTION = re.compile(r"^excludepkgs[ \t]*=[ \t]*(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)


def is_pinned() -> bool:
    text = read_text(_CONF) or ""
    return with_excluded(text, _SLURM) == text


def pin(with_pmix: bool) -> None:
    text = read_text(_CONF) or ""
    pinned = with_excluded(text, _SLURM + _PMIX if with_pmix else _SLURM)
    if pinned != text:
        # It may hold a proxy's password.
        _files.write(_CONF, pinned.encode(), "root", (_files.describe(_CONF) or {"mode": "0644"})["mode"])


def with_excluded(text: str, patterns: List[str]) -> str:
    """dnf.conf with these patterns added to the site's own."""
    main = _MAIN.search(text)
    if not main:
        return with_excluded("[main]\n" + text, patterns)
    options = list(_OPTION.finditer(text, main.start(1), main.end(1)))
    if not options:
        head = text[: main.start(1)].rstrip("\n")
        return f"{head}\nexcludepkgs={','.join(patterns)}\n{text[main.start(1) :]}"
    # Of a repeated option, the last counts.
    present = options[-1].group(1).replace(",", " ").split()
    missing = [pattern for pattern in patterns if pattern not in present]
    at = options[-1].start(1)
    return text[:at] + ",".join(missing) + ("," if missing and present else "") + text[at:]
