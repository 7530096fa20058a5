"""What the generated tables say of a field or a `slurm.*` name in one Slurm release."""

from functools import lru_cache
from typing import Any, Dict, Tuple

from .._check.vocabulary import Word, Words, suggestion
from . import tables

OWNERS = {
    "request": "the job request",
    "record": "the job record",
    "partition": "a partition",
    "reservation": "a reservation",
}
# What a number is when the user left it out.
UNSET = {"NO_VAL8": 0xFE, "NO_VAL16": 0xFFFE, "NO_VAL": 0xFFFFFFFE, "NO_VAL64": 0xFFFFFFFFFFFFFFFE}
# What `sbatch job.sh` sends, apart from the fields that are unset.
PLAIN_JOB: Dict[str, Any] = {
    "alloc_node": "login",
    "argc": 1.0,
    "contiguous": 0.0,
    "cron_job": False,
    "group_id": 1000.0,
    "het_job_offset": float(UNSET["NO_VAL"]),
    "mail_type": 0.0,
    "min_cpus": 1.0,
    "name": "job.sh",
    "pack_job_offset": float(UNSET["NO_VAL"]),
    "script": "#!/bin/sh\ntrue\n",
    "std_in": "/dev/null",
    "user_id": 1000.0,
    "user_name": "user",
    "work_dir": "/home/user",
}


@lru_cache(maxsize=None)
def _history(owner: str) -> Words:
    return Words(
        Word(name, kind, first, last)
        for kind, row_owner, first, last, names in tables.NAMES
        if row_owner == owner
        for name in names.split()
    )


@lru_cache(maxsize=None)
def types(owner: str, release: str) -> Dict[str, str]:
    """Each name's type. Beside OWNERS there are `slurm`, and `writable` for what can be set in a request."""
    return {
        name: kind
        for kind, row_owner, first, last, names in tables.NAMES
        if row_owner == owner and first <= release <= last
        for name in names.split()
    }


def explain(owner: str, name: str, release: str, otherwise: str) -> Tuple[bool, str]:
    """Whether another release has a name that this one lacks, and what to tell the user."""
    history = _history(owner)
    word = history.latest(name)
    if word and word.name == name:
        added = history.added_in(name, release)
        return True, f"it came in {added}" if added else f"it was removed in {history.removed_in(name, release)}"
    # Of slurm.error and slurm.ERROR, the later one is suggested.
    names = sorted(types(owner, release), reverse=name[:1].isupper())
    return False, suggestion(name, tuple(names), otherwise)
