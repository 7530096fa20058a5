"""Drain nodes, and see what still depends on them."""

import pwd
import re
import time
from functools import lru_cache
from typing import Any, Dict, FrozenSet, List, Set

from .._commands import HostError, must
from .._hostlist import HostlistError, expand, fold
from .._layout import SLURM_CONF
from .._rehearsal.jobs import SQUEUE, SQUEUE_ENVIRONMENT, Queue, parse_queue
from .._slurm import Controller, fault

REASON = "being retired by hpcops.slurm"
_LONGEST_PAUSE = 10
_RESERVATION = re.compile(r"^ReservationName=(.*?) StartTime=.*? Nodes=(\S*) .*? Flags=(\S*)", re.M)
_PARTITION = re.compile(r"^PartitionName=(\S+) .*? Nodes=(\S*)", re.M)


def watch(names: List[str], drain: bool, patience: float) -> Dict[str, Any]:
    """Return what depends on the nodes once their jobs have ended, or after `patience` seconds."""
    controller, leaving = Controller(), set(names)
    if not controller.answers():
        raise HostError("slurmctld does not answer, so nothing can be drained. Bring it back first.")
    if drain:
        _drain(controller, leaving)
    deadline, pause = time.monotonic() + patience, 0.5
    while True:
        dead = {name for name, node in controller.nodes().items() if fault(node)}
        jobs = dependent_jobs(parse_queue(_slurm(*SQUEUE)), leaving, dead)
        if not jobs["running"] or time.monotonic() >= deadline:
            break
        time.sleep(max(0, min(pause, deadline - time.monotonic())))
        pause = min(pause * 1.5, _LONGEST_PAUSE)
    partitions = _PARTITION.findall(_slurm("scontrol", "--all", "--oneliner", "show", "partitions"))
    return dict(
        jobs,
        reservations=reservations(_slurm("scontrol", "--oneliner", "show", "reservations"), leaving),
        emptied=[name for name, nodes in partitions if _names(nodes) and _names(nodes) <= leaving],
    )


def dependent_jobs(queue: Queue, leaving: Set[str], dead: Set[str]) -> Dict[str, List[Dict[str, Any]]]:
    """Slurm also ends a job that asked for a node which is gone, even one that runs elsewhere."""
    found: Dict[str, List[Dict[str, Any]]] = {"running": [], "waiting": []}
    for job in queue.values():
        used, asked = _names(job.nodes) & leaving, _names(job.asked_nodes.partition("/")[0]) & leaving
        # A job that has ended cannot finish completing on a dead node.
        if (job.started and (used or asked)) or (job.state == "COMPLETING" and used - dead):
            kind = "running"
        elif job.unfinished and asked:
            kind = "waiting"
        else:
            continue
        fields = {key: getattr(job, key) for key in ("state", "nodes", "partition", "seconds_running")}
        fields.update(id=job.label, user=_user(job.uid), seconds_left=job.ends - time.time())
        found[kind].append(dict(fields, used=sorted(used), asked=sorted(asked)))
    return found


def reservations(listing: str, leaving: Set[str]) -> List[Dict[str, Any]]:
    """Slurm takes a node that is gone out of its reservations, and deletes one that has none left."""
    return [
        {"name": name, "loses": fold(_names(nodes) & leaving), "ends": _names(nodes) <= leaving}
        for name, nodes, flags in _RESERVATION.findall(listing)
        if _names(nodes) & leaving and not re.search("ALL_NODES|PART_NODES", flags)
    ]


def _drain(controller: Controller, leaving: Set[str]) -> None:
    """A node that is only down would take jobs again as soon as it answered. Each keeps the reason that it has."""
    reasons: Dict[str, List[str]] = {}
    for name, node in controller.nodes().items():
        if name in leaving and "DRAIN" not in node["state"]:
            reasons.setdefault(node["reason"] or REASON, []).append(name)
    for reason, names in reasons.items():
        controller.take_out(names, reason)


def _slurm(*argv: str) -> str:
    return must(argv, timeout=120, env=dict(SQUEUE_ENVIRONMENT, SLURM_CONF=SLURM_CONF))


@lru_cache(maxsize=4096)
def _names(hostlist: str) -> FrozenSet[str]:
    try:
        return frozenset(expand(hostlist)) - {"(null)"}
    except HostlistError:
        return frozenset()


@lru_cache(maxsize=None)
def _user(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)
