"""What has become of the queue since a backup, by the traces on the nodes and by any live slurmctld."""

from collections.abc import Mapping
from typing import NamedTuple

from ...module_utils._hostlist import expand
from .._backup.archive import Contents


class Since(NamedTuple):
    # Job -> where it runs. The restored slurmctld does not know that it does, and would kill it.
    doomed: dict[int, set[str]]
    # Jobs that may have run already, and that the restored slurmctld would run again.
    to_hold: list[int]
    next_job_id: int


def since_backup(
    backup: Contents, traces: dict[str, dict[str, list[int]]], started: Mapping[int, str], hold_all: bool
) -> Since:
    """`traces` holds, for each node, the jobs that are present, running and launched.

    `started` holds the jobs that a live slurmctld has started, each with its hostlist.
    """
    present, launched = ({job for trace in traces.values() for job in trace[kind]} for kind in ("present", "launched"))
    launched.update(started)
    seen = present | launched
    if backup.queue is None:
        # With no listing, an old job that has a slurmstepd is taken to have had it at the backup.
        was_running = {job for job in present if job < backup.next_job_id}
        suspects = {job for job in launched - present if job < backup.next_job_id}
    else:
        was_running, waiting = set(backup.queue["running"]), set(backup.queue["waiting"])
        suspects = (was_running - present) | (waiting if hold_all else waiting & seen)
        # A task of an array gets an ID of its own when it starts, and nodes do not log whose it is.
        if seen - was_running - waiting:
            suspects.update(backup.queue["arrays"])
    doomed = {job: set(expand(nodes)) for job, nodes in started.items() if job not in was_running}
    for node, trace in traces.items():
        for job in set(trace["running"]) - was_running:
            doomed.setdefault(job, set()).add(node)
    # As many jobs as the queue takes may have been submitted since, and never have reached a node.
    next_job_id = max(backup.next_job_id, max(seen, default=0) + 1) + backup.max_job_count
    # Past MaxJobId slurmctld would start again from the first ID.
    return Since(doomed, sorted(suspects), min(next_job_id, backup.max_job_id))
