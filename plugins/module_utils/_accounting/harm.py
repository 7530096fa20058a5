"""Which jobs a change would strand or end."""

from typing import Dict, FrozenSet, Iterator, List, NamedTuple, Tuple

from .._check.values import seconds
from . import values
from .jobs import WALL, Job, Partitions, Queue
from .tree import QOS, Key, Records, Tree, members

_MOST_JOBS_SHOWN = 5
# A limit of a QOS -> that of an association, which it overrides.
_JOB_COUNTS = {"MaxJobsPerUser": "MaxJobs", "MaxJobsPerAccount": "", "GrpJobs": "GrpJobs"}
_SIZES = {"MaxTRESPerJob": "MaxTRESPerJob", "MaxTRESPerUser": "", "MaxTRESPerAccount": "", "GrpTRES": "GrpTRES"}
_COSTS = {
    "MaxTRESMinsPerJob": "MaxTRESMinsPerJob",
    "GrpTRESRunMins": "GrpTRESRunMins",
    "MaxTRESRunMinsPU": "",
    "MaxTRESRunMinsPA": "",
}


class Harm(NamedTuple):
    user: str
    message: str


class Rules:
    """Records, and how much of them slurmctld enforces."""

    def __init__(self, records: Records, enforced: FrozenSet[str], partitions: Partitions) -> None:
        self.tree, self.enforced, self.partitions = Tree(records), enforced, partitions
        self._limits: Dict[Tuple[Key, Tuple[str, ...], str], Dict[Tuple[Key, str, str], float]] = {}

    def obstacles(self, job: Job, queue: Queue) -> Dict[str, str]:
        """What would keep the job from starting or from running to its end, by kind. Empty if it has any way."""
        found: Dict[str, str] = {}
        if "associations" not in self.enforced:
            return found
        # The first partition decides the association.
        association = self.tree.association(job.user, job.account, job.partitions[0])
        if not association:
            why = f"{job.user} has no association" + (f" with {job.account}" if job.account else "")
            return {"association": why} if job.is_pending else found
        names = job.qos or [self.tree.default_qos(association)]
        for name in sorted(set(names) - self.tree.qos(association)) if "qos" in self.enforced else ():
            found["qos " + name] = f"the {association} may not use the QOS {name}"
        if "limits" in self.enforced:
            ways = [
                dict(self._exceeded(job, association, name, part, queue)) for name in names for part in job.partitions
            ]
            easiest = min(ways, key=len)
            found.update(easiest)
        return found

    def _exceeded(
        self, job: Job, association: Key, qos: str, partition: str, queue: Queue
    ) -> Iterator[Tuple[str, str]]:
        chain = [self.partitions.get(partition, {}).get("qos", ""), qos]
        if "OverPartQOS" in members(self.tree.records.get(Key(QOS, qos), {}).get("Flags", "")):
            chain.reverse()
        minutes = job.minutes or 0
        costs = {kind: amount * minutes for kind, amount in job.tres.items()}
        checks: List[Tuple[str, str, Dict[str, float]]] = []
        if job.is_pending:
            checks += [("MaxWall", "MaxWall", {WALL: minutes})]
            checks += [(field, own, {"": 1}) for field, own in _JOB_COUNTS.items()]
            checks += [(field, own, dict(job.tres)) for field, own in _SIZES.items()]
            checks += [(field, own, costs) for field, own in _COSTS.items()]
            per_node = {kind: amount / (job.tres.get("node") or 1) for kind, amount in job.tres.items()}
            checks += [("MaxTRESPerNode", "MaxTRESPerNode", per_node)]
        elif "safe" not in self.enforced:
            checks += [("MaxTRESMinsPerJob", "MaxTRESMinsPerJob", costs)]
        for field, own, needs in checks:
            for (holder, name, kind), limit in self._limits_on(association, tuple(chain), field, own).items():
                if needs.get(kind, 0) > limit:
                    yield f"{field} {kind}", self._beyond(holder, name)
        for field in ("GrpTRESMins", "GrpWall") if job.is_pending or "safe" not in self.enforced else ():
            for (holder, name, kind), limit in self._limits_on(association, tuple(chain), field, field).items():
                used = queue.usage.get(holder, {}).get(kind, 0)
                needed = {**costs, WALL: minutes}.get(kind, 0) if "safe" in self.enforced else 0
                if (kind == WALL or job.tres.get(kind)) and (used >= limit or used + needed > limit):
                    yield f"{field} {kind}", self._beyond(holder, name)
        for (holder, name, kind), least in self._limits_on(association, tuple(chain), "MinTRESPerJob", "").items():
            if job.is_pending and job.tres.get(kind, 0) < least:
                yield f"{name} {kind}", self._beyond(holder, name)

    def _beyond(self, holder: Key, field: str) -> str:
        return f"the {holder} has {field}={self.tree.records[holder][field]}"

    def _limits_on(
        self, association: Key, chain: Tuple[str, ...], field: str, own: str
    ) -> Dict[Tuple[Key, str, str], float]:
        """The first QOS that sets a limit decides. Else it is the nearest association or, for a group limit, all."""
        if (association, chain, field) not in self._limits:
            found: Dict[Tuple[Key, str, str], float] = {}
            decided: Dict[str, str] = {}
            holders = [(Key(QOS, name), field) for name in chain] + [
                (key, own) for key in self.tree.lineage(association)
            ]
            for holder, name in holders:
                fields = self.tree.records.get(holder, {})
                # Percentages of the cluster are not judged.
                is_relative = "Relative" in fields.get("Flags", "") and "TRES" in name
                for kind, limit in _numbers(name, fields.get(name, "")).items():
                    if not is_relative and (kind not in decided or (field.startswith("Grp") and decided[kind] != QOS)):
                        found[holder, name, kind] = limit
                    decided.setdefault(kind, holder.kind)
            self._limits[association, chain, field] = found
        return self._limits[association, chain, field]


def _numbers(field: str, value: str) -> Dict[str, float]:
    if not value:
        return {}
    if "TRES" in field:
        return dict(values.amounts(value))
    return {WALL: (seconds(value) or 0) / 60} if "Wall" in field else {"": int(value)}


def stranded(before: Rules, after: Rules, queue: Queue) -> List[Harm]:
    """Counts only what gets worse."""
    groups: Dict[Tuple[str, str], List[Job]] = {}
    verdicts: Dict[str, str] = {}
    for job in queue.jobs:
        alike = repr(job[1:])
        if alike not in verdicts:
            new = after.obstacles(job, queue)
            old = before.obstacles(job, queue) if new else {}
            # Enforcement that begins leaves running jobs alone; a QOS that is withdrawn would strand one on a requeue.
            spared = not job.is_pending and "qos" not in before.enforced
            worse = [why for kind, why in new.items() if kind not in old and not (spared and kind.startswith("qos "))]
            verdicts[alike] = worse[0] if worse and "association" not in old else ""
        if verdicts[alike]:
            groups.setdefault((job.user, verdicts[alike]), []).append(job)
    return [Harm(user, f"This would strand or end {_listed(jobs)}: {why}.") for (user, why), jobs in groups.items()]


def in_use(before: Records, after: Records, jobs: List[Job], partitions: Partitions) -> List[str]:
    """What would be removed from under a job or a partition. slurmctld minds that even if it enforces nothing."""
    tree = Tree(before)
    groups: Dict[Key, List[Job]] = {}
    for job in jobs:
        # A job that is older than its partition's association has the general one.
        used = {tree.association(job.user, job.account, partition) for partition in (job.partitions[0], "")}
        for key in (*used, *(Key(QOS, name) for name in job.qos)):
            if key and key in before and key not in after:
                groups.setdefault(key, []).append(job)
    return [
        f"prune would remove the {key}, which has {_listed(own)}. Keep it listed until the jobs have ended."
        for key, own in sorted(groups.items())
    ] + [
        f"prune would remove the QOS {name}, which the partition {partition} names. Keep it listed."
        for partition, named in partitions.items()
        for name in sorted(members(",".join(named.values())))
        if Key(QOS, name) in before and Key(QOS, name) not in after
    ]


def _listed(jobs: List[Job]) -> str:
    shown = ", ".join(
        f"{job.id} ({job.user}, {'queued' if job.is_pending else 'running'})" for job in jobs[:_MOST_JOBS_SHOWN]
    )
    more = f" and {len(jobs) - _MOST_JOBS_SHOWN} more" if jobs[_MOST_JOBS_SHOWN:] else ""
    return f"job{'s' if jobs[1:] else ''} {shown}{more}"
