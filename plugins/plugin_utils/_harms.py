"""Changes whose harm a rehearsal cannot see."""

import re
from typing import NamedTuple

from ..module_utils._keys import canonical
from ._changes import Meaning


class _Rule(NamedTuple):
    slurm_default: str
    only_with_jobs: bool
    effect: str


_STRANDED = "running jobs could no longer reach the daemons to report their end"
_RULES = {
    "statesavelocation": _Rule(
        "/var/spool", False, "the queue is lost unless you stop slurmctld and move its state first"
    ),
    "slurmuser": _Rule("root", False, "the state files must be handed to the new account first"),
    "slurmdspooldir": _Rule("/var/spool/slurmd", True, "slurmd would lose track of its running jobs"),
    "authtype": _Rule("auth/munge", True, _STRANDED),
    "authinfo": _Rule("", True, _STRANDED),
    "credtype": _Rule("cred/munge", True, _STRANDED),
    "slurmctldport": _Rule("6817", True, _STRANDED),
    "slurmdport": _Rule("6818", True, _STRANDED),
    "slurmctldhost": _Rule("", True, _STRANDED),
    "selecttype": _Rule("select/cons_tres", True, "Slurm may discard all jobs"),
    "switchtype": _Rule("switch/none", True, "Slurm may discard all job steps"),
    "proctracktype": _Rule("proctrack/cgroup", True, "slurmd may lose track of the processes of running jobs"),
}
# Slurm 25.11 renamed the second to the first, and takes either.
_NAMESPACE_KEYS = ("namespacetype", "jobcontainertype")
GUARDED_KEYS = frozenset({*_RULES, *_NAMESPACE_KEYS, "accountingstorageenforce", "prologflags"})


class Harm(NamedTuple):
    consent: str
    only_with_jobs: bool
    message: str


def unseen_harms(old: dict[str, str], new: Meaning) -> list[Harm]:
    harms = []
    for key, rule in _RULES.items():
        before, after = (keys.get(key, rule.slurm_default).rstrip("/") for keys in (old, new.keys))
        # Jobs find any controller that they knew of.
        if before != after and (key != "slurmctldhost" or set(before.split("; ")).isdisjoint(after.split("; "))):
            name = canonical("slurm.conf", key)
            message = f"{name} would change from {before or '(unset)'} to {after or '(unset)'}: {rule.effect}."
            harms.append(Harm(f"change:{name}={after}", rule.only_with_jobs, message))
    before, after = (keys.get("prologflags", "") for keys in (old, new.keys))
    if _runs_prolog_early(after) and not _runs_prolog_early(before):
        effect = "a running job could start no step on those of its nodes where it has had none yet"
        harms.append(Harm(f"change:PrologFlags={after}", True, f"PrologFlags would become {after}: {effect}."))
    return harms + _namespace_harms(old, new.keys)


def _namespace_harms(old: dict[str, str], new: dict[str, str]) -> list[Harm]:
    before, after = (
        next((keys[key] for key in _NAMESPACE_KEYS if key in keys), "job_container/none") for keys in (old, new)
    )
    if re.sub(r"\w+/", "", before) == re.sub(r"\w+/", "", after):
        return []
    name = canonical("slurm.conf", next(key for keys in (new, old) for key in _NAMESPACE_KEYS if key in keys))
    message = f"{name} would change from {before} to {after}: running jobs could start no further step."
    return [Harm(f"change:{name}={after}", True, message)]


def _runs_prolog_early(flags: str) -> bool:
    """slurmd then awaits a message that is sent only as a job starts."""
    return not {"alloc", "contain", "x11", "runinjob", "forcerequeueonfail"}.isdisjoint(flags.lower().split(","))
