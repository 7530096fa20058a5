"""Read a queue, and tell from the live and the rehearsed one which jobs a change would end."""

import re
from typing import Dict, List, Mapping, NamedTuple

from .process import log_lines

_SEPARATOR = "\x1f"
_FIELDS = (
    "JobID JobArrayID UserID State RestartCnt SubmitTime EndTime TimeUsed NodeList Partition ReqNodes ExcNodes Reason"
)
_FORMAT = ",".join(f"{field}:0{_SEPARATOR}" for field in _FIELDS.split())
SQUEUE = ("squeue", "--all", "--noheader", "--sort=i", "--Format", _FORMAT)
# With no TZ, the C library looks for the zone's file again for every time that it prints.
SQUEUE_ENVIRONMENT = {"SLURM_TIME_FORMAT": "%s", "TZ": "UTC0", "SLURM_BITSTR_LEN": "0"}

_STARTED = ("RUNNING", "SUSPENDED", "CONFIGURING", "STOPPED", "SIGNALING", "RESIZING")
_WAITING = ("PENDING", "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "RESV_DEL_HOLD", "SPECIAL_EXIT")
# A task of an array is JobId=7_2(9), the tasks that wait are JobId=7_*, and a part of a job is JobId=7+1(8).
_JOB_IN_LOG = re.compile(r"JobId=(\d+)(?:[_+]\d+\((\d+)\))?")
_HARM = re.compile(r"error: |Killing |Aborting ")


class Job(NamedTuple):
    label: str
    uid: int
    state: str
    restarts: int
    submitted: int
    ends: int
    seconds_running: int
    nodes: str
    partition: str
    asked_nodes: str
    reason: str

    @property
    def started(self) -> bool:
        return self.state in _STARTED

    @property
    def unfinished(self) -> bool:
        return self.state in _STARTED or self.state in _WAITING


Queue = Mapping[int, Job]


def parse_queue(output: str) -> Dict[int, Job]:
    """Jobs by their own number, which an array's label is not. Lines that are not rows are squeue's warnings."""
    queue = {}
    names = _FIELDS.split()
    for cells in (line.split(_SEPARATOR) for line in output.split("\n")):
        if len(cells) > len(names):
            row = dict(zip(names, cells))
            queue[int(row["JobID"])] = Job(
                label=row["JobArrayID"],
                uid=int(row["UserID"]),
                state=row["State"],
                restarts=int(row["RestartCnt"]),
                submitted=_epoch(row["SubmitTime"]),
                ends=_epoch(row["EndTime"]),
                seconds_running=_seconds(row["TimeUsed"]),
                nodes=row["NodeList"],
                partition=row["Partition"],
                asked_nodes=row["ReqNodes"] + "/" + row["ExcNodes"],
                reason=row["Reason"],
            )
    return queue


def lagging(before: Queue, after: Queue, rehearsed: Queue) -> List[int]:
    """The jobs, unchanged in the live queue throughout, of which the copied state had an older picture or none."""
    return [
        number
        for number, job in after.items()
        if job.unfinished
        and number in before
        and (before[number].started, before[number].restarts) == (job.started, job.restarts)
        and (number not in rehearsed or _is_behind(rehearsed[number], job))
    ]


def ended(live: Queue, rehearsed: Queue) -> Dict[int, Job]:
    """The live jobs that the rehearsed controller ended or requeued."""
    return {
        number: job
        for number, job in live.items()
        if job.unfinished
        and number in rehearsed
        and not _is_behind(rehearsed[number], job)
        and (not rehearsed[number].unfinished or rehearsed[number].restarts > job.restarts)
    }


def ended_since(start: int, rehearsed: Queue, reasons: Mapping[int, str]) -> Dict[int, Job]:
    """With no live queue to compare: the jobs that Slurm complained of, and ended or requeued after `start`."""

    def is_victim(job: Job) -> bool:
        if job.unfinished:
            return job.submitted >= start  # A requeue resets the time of submission.
        # A suspended job's end is dated back, and a requeued one has none.
        return job.ends >= start or (job.state in ("COMPLETING", "NODE_FAIL") and job.reason == "NodeDown")

    return {
        number: job._replace(state="RUNNING" if job.nodes or job.unfinished else "PENDING")
        for number, job in rehearsed.items()
        if number in reasons and is_victim(job)
    }


def reasons_in(log: str) -> Dict[int, str]:
    """Slurm's first complaint about each job."""
    reasons: Dict[int, str] = {}
    for line in filter(_HARM.match, log_lines(log)):
        for match in _JOB_IN_LOG.finditer(line):
            reasons.setdefault(int(match.group(2) or match.group(1)), re.sub("^error: ", "", line))
    return reasons


def _is_behind(copied: Job, live: Job) -> bool:
    if copied.restarts != live.restarts:
        return copied.restarts < live.restarts
    if copied.submitted < live.submitted:  # Copied in the middle of a requeue.
        return True
    if live.started:
        return copied.state in _WAITING
    return (set(copied.partition.split(",")), copied.asked_nodes) != (set(live.partition.split(",")), live.asked_nodes)


def _epoch(text: str) -> int:
    return int(text) if text.isdecimal() else 0


def _seconds(text: str) -> int:
    """Read [[days-]hours:]minutes:seconds. Clock skew makes squeue print INVALID."""
    return sum(int(part) * unit for part, unit in zip(reversed(re.findall(r"\d+", text)), (1, 60, 3600, 86400)))
