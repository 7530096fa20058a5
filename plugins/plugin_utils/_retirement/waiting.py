"""Drain the nodes, and wait until nothing that would be lost depends on them."""

import time
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from ...module_utils._hostlist import fold
from ...module_utils._words import abridged
from .._refusal import Consent, Refusal, Verdict
from .._rehearsals import describe_job

View = dict[str, Any]
# Given whether to drain, and the seconds to wait, it asks the controller.
Watch = Callable[[bool, float], View]
_SECONDS_PER_CALL = 60
_MOST_JOBS_SHOWN = 20


def drain_and_wait(
    nodes: frozenset[str], limit: float, consent: Consent, watch: Watch, say: Callable[[str], None]
) -> None:
    names, view = fold(nodes), watch(False, 0)
    _refuse_losses(view, consent, "Nothing was changed.", patience_is_over=False)
    say("\n".join([f"Draining {names}.", *_side_effects(view)]))
    view, deadline, shown = watch(True, 0), time.monotonic() + limit, None
    while view["running"] and (left := deadline - time.monotonic()) > 0:
        if shown != (shown := [job["id"] for job in view["running"]]):
            say("\n".join([f"Waiting {_span(left)} for {_count(view['running'])}:", *_listed(view["running"])]))
        view = watch(False, min(left, _SECONDS_PER_CALL))
    _refuse_losses(view, consent, f"Not retired, and left drained: {names}.", patience_is_over=True)
    say(f"Taking {names} out of the cluster.")


def foresee(nodes: frozenset[str], limit: float, consent: Consent, watch: Watch) -> str:
    """What check mode says in place of that."""
    view = watch(False, 0)
    _refuse_losses(view, consent, "Nothing was changed.", patience_is_over=False)
    waiting = f", and wait {_span(limit)} for {_count(view['running'])}:" if view["running"] else "; no job is there."
    return "\n".join(
        [f"A real run would drain {fold(nodes)}{waiting}", *_listed(view["running"]), *_side_effects(view)]
    )


def _refuse_losses(view: View, consent: Consent, heading: str, patience_is_over: bool) -> None:
    """Each consent is the one that site.yml's rehearsal will ask for."""
    verdict = Verdict(consent)
    running = [job for job in view["running"] if patience_is_over and job["state"] != "COMPLETING"]
    for jobs, opening, advice in (
        (running, "slurm_retire_wait is over, with {} left:", "Run this again when they have ended, or wait longer."),
        (
            view["waiting"],
            "Slurm would fail {} waiting for those very nodes:",
            "Let them run first, or free each with: scontrol update JobId=ID ReqNodeList=",
        ),
    ):
        at_risk = [job for job in jobs if not all(map(consent.covers, _harms(job)))]
        lines = [opening.format(_count(at_risk)), *_listed(at_risk), advice]
        verdict.harm([harm for job in at_risk for harm in _harms(job)], "\n".join(lines))
    for reservation in view["reservations"]:
        if reservation["ends"]:
            verdict.harm(
                ["reservation:" + quote(reservation["name"])],
                f"The reservation {reservation['name']} has no other node than {reservation['loses']}, so Slurm would "
                "delete it. Move it (scontrol update ReservationName=NAME Nodes=...), or delete it yourself.",
            )
    try:
        verdict.raise_if_refused()
    except Refusal as refusal:
        raise Refusal(f"{heading}\n{refusal}") from None


def _harms(job: dict[str, Any]) -> list[str]:
    number = job["id"].replace("+", "_").partition("_")[0]
    return ["job_loss:" + cause for cause in job["used"] or [number]]


def _side_effects(view: View) -> list[str]:
    return [
        *(f"The partition {name} will be left with no node. It stays, and its jobs wait." for name in view["emptied"]),
        *(f"The reservation {found['name']} will lose {found['loses']}." for found in view["reservations"]),
    ]


def _listed(jobs: list[dict[str, Any]]) -> list[str]:
    return abridged(["  " + describe_job(job | {"reason": _hold_on(job)}) for job in jobs], _MOST_JOBS_SHOWN)


def _hold_on(job: dict[str, Any]) -> str:
    if not job["used"]:
        return f"asks for {fold(job['asked'])}"
    # Slurm gives a job with no time limit a year.
    left = job["seconds_left"]
    return (
        f"ends in {_span(left).removeprefix('up to ')} at the latest" if 0 < left < 300 * 86400 else "no end in sight"
    )


def _count(jobs: list[dict[str, Any]]) -> str:
    return f"{len(jobs)} job{'' if len(jobs) == 1 else 's'}"


def _span(seconds: float) -> str:
    if seconds == float("inf"):
        return "with no limit"
    unit, size = next((unit, size) for unit, size in (("h", 3600), ("min", 60), ("s", 0)) if seconds >= 2 * size)
    return f"up to {seconds / (size or 1):.0f} {unit}"
