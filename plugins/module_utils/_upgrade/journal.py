"""A controller's record of an upgrade, and its lock."""

import time
from typing import Any, Dict

from .. import _unfinished
from .._commands import HostError
from .._layout import LOCK, load, store
from .._lock import LIFETIME_SECONDS
from .places import JOURNAL


def write(journal: Dict[str, Any]) -> None:
    """The note that stops the other playbooks never outlives an open journal, without which nothing would remove it."""
    if not journal["is_open"]:
        _unfinished.end()
    store(JOURNAL, journal)
    if journal["is_open"]:
        _unfinished.begin("upgrade", {"slurm_version": journal["wanted"]})


def keep_lock(holder: Dict[str, Any]) -> None:
    """An upgrade may take longer than a lock lasts."""
    lock = load(LOCK)
    if lock.get("holder") != holder:
        raise HostError("another run has taken the cluster's lock.")
    store(LOCK, dict(lock, expires=time.time() + LIFETIME_SECONDS))
