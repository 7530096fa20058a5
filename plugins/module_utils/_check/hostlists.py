"""Expand a setting's hostlist as one release would."""

import re
from typing import Iterable, List, Optional, Tuple

from .._hostlist import MAX_RANGE, HostlistError, expand, fold
from .model import Finding, Setting


def read_hostlist(setting: Setting, release: str) -> Tuple[Optional[List[str]], List[Finding]]:
    """Return the names, or None and the reason."""
    text = setting.value
    try:
        names = expand(text)
    except HostlistError as error:
        return None, [setting.error("bad-hostlist", f"{setting.key}: {error}")]
    if release < "23.11" and re.search(r"\][^\[\],\s]+(?:[,\s]|$)", text):
        message = f"{setting}: text after the last bracket needs Slurm 23.11, not {release}; list the names in full"
        return None, [setting.error("bad-hostlist", message)]
    if len(names) > MAX_RANGE:
        return None, [setting.error("bad-hostlist", f"{setting} names more than Slurm's {MAX_RANGE:,} hosts; check it")]
    return names, []


def shown(names: Iterable[str]) -> str:
    text = fold(names)
    return text if len(text) <= 120 else text[:117] + "..."
