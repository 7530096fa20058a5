"""What the generated tables say of a key, flag or plugin in one Slurm release."""

import difflib
import re
from functools import lru_cache
from typing import Dict, Iterable, List, NamedTuple, Optional, Tuple

from . import tables

OLDEST = "22.05"
RELEASES = [source[:5] for source in tables.SOURCES]
NEWEST = RELEASES[-1]
FILE_KINDS = (
    *("slurm.conf", "gres.conf", "cgroup.conf", "topology.conf", "slurmdbd.conf", "acct_gather.conf"),
    *("burst_buffer.conf", "helpers.conf", "job_container.conf", "mpi.conf", "oci.conf"),
)


class Word(NamedTuple):
    """A name over a run of releases. A key's type is Slurm's own; a flag's is "", "=" (needs a value) or "=#"."""

    name: str
    type: str
    first: str
    last: str


class Words:
    """The names that fit in one place, such as on a NodeName line, looked up in any letter case."""

    def __init__(self, words: Iterable[Word]) -> None:
        self._history: Dict[str, List[Word]] = {}
        for word in sorted(words, key=lambda word: word.last):
            self._history.setdefault(word.name.lower(), []).append(word)

    def get(self, name: str, release: str) -> Optional[Word]:
        return next((word for word in self._history.get(name.lower(), ()) if word.first <= release <= word.last), None)

    def latest(self, name: str) -> Optional[Word]:
        return self._history[name.lower()][-1] if name.lower() in self._history else None

    def names(self, release: str) -> Tuple[str, ...]:
        found = (self.get(name, release) for name in sorted(self._history))
        return tuple(word.name for word in found if word and word.type != "defunct")

    def removed_in(self, name: str, release: str) -> Optional[str]:
        ended = [word.last for word in self._history.get(name.lower(), ()) if word.last < release]
        return RELEASES[RELEASES.index(ended[-1]) + 1] if ended else None

    def added_in(self, name: str, release: str) -> Optional[str]:
        return next((word.first for word in self._history.get(name.lower(), ()) if word.first > release), None)


def judging_release(version: Optional[str]) -> str:
    """The release whose tables judge this version: the newest for None, and the nearest for one outside them."""
    if not version:
        return NEWEST
    match = re.fullmatch(r"(\d\d\.\d\d)(?:[.-].*)?", version)
    if not match:
        raise ValueError(f'{version!r} is not a Slurm version; write it in quotes, like "24.11" or "24.11.5"')
    return max([OLDEST, *(release for release in RELEASES if release <= match.group(1))])


@lru_cache(maxsize=None)
def keys(file_kind: str, line_kind: str = "") -> Words:
    return Words(
        Word(name, key_type, first, last)
        for file, line, key_type, first, last, names in tables.KEYS
        if file == file_kind and line.lower() == line_kind.lower()
        for name in names.split()
    )


@lru_cache(maxsize=None)
def line_kinds(file_kind: str) -> Tuple[str, ...]:
    """The kinds of line in a file; "" stands for a plain setting."""
    return tuple(sorted({line for file, line, *__ in tables.KEYS if file == file_kind}))


@lru_cache(maxsize=None)
def flags(key: str) -> Words:
    return Words(
        Word(word.rstrip("=#"), word[len(word.rstrip("=#")) :], first, last)
        for owner, first, last, words in tables.FLAGS
        if owner == key
        for word in words.split()
    )


@lru_cache(maxsize=None)
def has_flags(key: str, release: str) -> bool:
    return bool(flags(key).names(release))


@lru_cache(maxsize=None)
def plugins(family: str) -> Words:
    return Words(
        Word(name, "", first, last)
        for owner, first, last, names in tables.PLUGINS
        if owner == family
        for name in names.split()
    )


@lru_cache(maxsize=1024)
def nearest(name: str, choices: Tuple[str, ...]) -> Optional[str]:
    spellings = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.7)
    return spellings[close[0]] if close else None


def suggestion(name: str, choices: Tuple[str, ...], otherwise: str) -> str:
    """The mend for an unknown name: the nearest valid one, or all of them if they are few."""
    close = nearest(name, choices)
    if close:
        return f"did you mean {close}?"
    return f"use one of {', '.join(choices)}" if 0 < len(choices) <= 16 else otherwise
