"""The lead leaves a mark in the state folder, and each new controller must find it there."""

from typing import TYPE_CHECKING

from .._parts import Call
from .._run import DONE, Run

if TYPE_CHECKING:
    from .._progress import Progress


def hosts(progress: "Progress", stage: str) -> list[str]:
    run = progress.run
    if stage == "unmark":
        return run.hosts_of("failover.mark")
    if progress.refusal or progress.check_mode or not progress.plan.unproven:
        return []
    return [progress.controller] if stage == "mark" else progress.plan.unproven


def calls(progress: "Progress", stage: str, host: str) -> list[Call]:
    told, mark = progress.cluster.for_roles, progress.run.get("run")["holder"]["id"]
    folder = told["paths"]["StateSaveLocation"]
    return [Call("state_mark", {"step": stage, "folder": folder, "owner": told["user"], "mark": mark})]


def refusal(run: Run) -> str | None:
    for host, outcome in (run.outcomes("failover.mark") | run.outcomes("failover.look")).items():
        if outcome.status != DONE:
            return f"{host}: the state folder cannot be tried: {outcome.message}"
        if outcome.results[0].get("found") is False:
            folder = run.get("cluster").for_roles["paths"]["StateSaveLocation"]
            return (
                f"{host} does not see what {run.get('run')['controller']} writes in {folder} (StateSaveLocation), so "
                "it would take over with another queue. Mount one shared folder there on every controller."
            )
    return None
