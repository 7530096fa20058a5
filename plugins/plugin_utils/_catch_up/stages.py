"""A node that was down during an upgrade gets the cluster's Slurm in the install stage."""

from typing import TYPE_CHECKING

from .._parts import Call
from .._refusal import Refusal
from .._run import DONE, Run
from .._upgrade import fetching, services
from .._upgrade.journal import Journal

if TYPE_CHECKING:
    from .._progress import Progress


def hosts(progress: "Progress", stage: str) -> list[str]:
    if progress.refusal or progress.check_mode or not (behind := _behind(progress.run)):
        return []
    if stage == "planner":
        return progress.hosts("planner")
    if stage == "compile":
        return list(progress.run.get("upgrade/compilers"))
    return [progress.controller] if stage == "hold" else behind


def ask(run: Run) -> None:
    installs = run.get("plan").calls["install"]
    fetching.ask(run, {host: installs[host] for host in _behind(run)}, Journal.of(run.get("surveys")).further)
    services.note(run)


def calls(progress: "Progress", stage: str, host: str) -> list[Call]:
    """Those of "hold". The hosts of the other stages make the upgrade's own."""
    known = progress.run.get("settings").hosts
    held = {"nodes": [known[name].node_name for name in fetching.fetched(progress.run)], "partitions": []}
    return [Call("cluster_lock", {"holder": progress.run.get("run")["holder"], "hold": held})]


def switch_calls(run: Run, host: str) -> list[Call]:
    """A daemon that will not start on the host's stale files is started by the later stages, on new ones."""
    if not (own := run.get("outcomes/" + fetching.FETCH, host)):
        return []
    for outcome in (own, *run.outcomes(fetching.COMPILE).values(), *run.outcomes("catch_up.hold").values()):
        if outcome.status != DONE:
            raise Refusal(f"it missed the last upgrade, and cannot be caught up: {outcome.message}")
    return [fetching.switch_call(run, host, [service | {"may_fail": True} for service in services.dependants(run)])]


def _behind(run: Run) -> list[str]:
    return [host for host, call in run.get("plan").calls["install"].items() if call["packages"]["is_behind"]]
