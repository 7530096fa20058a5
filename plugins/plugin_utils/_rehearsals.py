"""Decide from the rehearsals whether a change may go live."""

import re
from typing import Any

from ..module_utils._hostlist import expand, fold
from ..module_utils._words import abridged
from ._model import Cluster
from ._plan import Plan, held
from ._refusal import Verdict
from ._run import DONE, Outcome

_MOST_JOBS_SHOWN = 20


def judge(outcomes: dict[str, Outcome], plan: Plan, cluster: Cluster, controller: str, verdict: Verdict) -> None:
    tried = [
        (host, daemon, _result(outcome, index))
        for host, outcome in outcomes.items()
        for index, daemon in enumerate(plan.calls["rehearse"][host]["daemons"])
    ]
    passed = {daemon for __, daemon, result in tried if not result["fatal"] and not result["unable"]}
    refused = {daemon for __, daemon, result in tried if result["fatal"]}
    # With no rehearsal due, the files are the ones that Slurm runs already.
    untried = {daemon for _host, daemon, _result in tried} - passed if cluster.changes or refused else set()
    verdict.errors += [doubt.message for doubt in cluster.doubts if doubt.daemon in untried or refused]

    for host, daemon, result in tried:
        if result["fatal"]:
            words = "\n".join("  " + line for line in result["fatal"].splitlines())
            was_broken = daemon == "slurmd" and daemon in passed and host in plan.broken
            (verdict.warnings if was_broken else verdict.errors).append(
                f"{daemon} on {host} would not start on the new files:\n{words}"
            )
        elif result["unable"]:
            message = f"The change cannot be rehearsed with {daemon} on {host}: {result['unable']}"
            if host == controller and daemon == "slurmctld" and controller in plan.healthy and result["jobs"] != 0:
                verdict.harm(
                    ["unrehearsed:" + host],
                    message + "\nThe cluster may have jobs, and nothing shows that they are safe.",
                )
            else:
                verdict.warnings.append(message)
        elif daemon == "slurmctld" and host == controller:
            _judge_jobs(result["ended"], cluster, verdict)
        if daemon == "slurmctld" and host == controller and result["jobs"] != 0:
            for harm in cluster.harms:
                verdict.harm([harm.consent], harm.message + " Wait until the queue is empty.")


def _result(outcome: Outcome, index: int) -> dict[str, Any]:
    if outcome.status == DONE:
        return outcome.results[index]
    return {"fatal": None, "unable": outcome.message, "jobs": None}


def _judge_jobs(jobs: list[dict[str, Any]], cluster: Cluster, verdict: Verdict) -> None:
    at_risk = {kind: set(names) for kind, names in held(cluster).items()}
    removed = {name for change in cluster.changes if not change.key and change.new is None for name in change.names}
    harms, lines = [], []
    for job in jobs:
        causes = [name for name in expand(job["nodes"]) if name in at_risk["nodes"]]
        causes = causes or [name for name in job["partition"].split(",") if name in at_risk["partitions"]]
        own = ["job_loss:" + cause for cause in causes or re.findall(r"^\d+", job["id"])]
        if not all(map(verdict.consent.covers, own)):
            harms += own
            gone = fold(removed.intersection(causes))
            lines.append("  " + describe_job(job | {"reason": f"{gone} is no longer defined"} if gone else job))
    heading = f"This change would end {len(lines)} job{'' if len(lines) == 1 else 's'}:"
    advice = "Drain what they use (scontrol update State=DRAIN) and wait for them, or move them."
    if leaving := fold(removed & at_risk["nodes"] & {harm.removeprefix("job_loss:") for harm in harms}):
        advice = f"Drain first, and wait for them: ansible-playbook hpcops.slurm.retire -e 'slurm_retire={leaving}'"
    verdict.harm(harms, "\n".join([heading, *abridged(lines, _MOST_JOBS_SHOWN), advice]))


def describe_job(job: dict[str, Any]) -> str:
    if not job["nodes"]:
        return f"{job['id']} ({job['user']}, {job['state'].lower()}) in {job['partition']}: {job['reason']}"
    hours, minutes = divmod(job["seconds_running"] // 60, 60)
    age = (
        f"{hours // 24} d {hours % 24} h" if hours >= 24 else f"{hours} h {minutes} min" if hours else f"{minutes} min"
    )
    return f"{job['id']} ({job['user']}, {job['state'].lower()} {age}) on {job['nodes']}: {job['reason']}"
