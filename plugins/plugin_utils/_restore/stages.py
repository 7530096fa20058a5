"""The stages of a restore. The parts reach their hosts before any daemon is stopped.

A live queue moves meanwhile. So "hold" keeps jobs from starting and lists those that have, while a refusal still costs
nothing. Once slurmctld has stopped, "look_again" finds those that have ended.
"""

from typing import Any

from ...module_utils._backup import parts
from .._backup.options import DATABASE, STATE
from .._calls import calls_for
from .._operations import failures, is_done, lock_hosts
from .._parts import Call
from .._planning import answers
from .._progress import Progress
from .._run import DONE, Run
from .planning import Request

_PARTS = {STATE: [parts.STATE, parts.CONTROLLER_FILES], DATABASE: [parts.DUMP, parts.DATABASE_FILES]}
_AFTER = {"hold": "lock", "send": "lock", "stop": "send", "look_again": "stop", "place": "stop", "end": "lock"}


def hosts(progress: Progress, stage: str) -> list[str]:
    run = progress.run
    if stage == "look":
        settings, wants_state = run.get("settings"), STATE in run.get("restore").targets
        roles = {"controller", "database"} | ({"compute"} if wants_state else set())
        return [host for host in answers(run).of if settings.hosts[host].roles & roles]
    if progress.check_mode or not run.get("restore-plan").placings:
        return []
    if stage in ("lock", "unlock"):
        return lock_hosts(run, "restore", stage)
    if not is_done(run, "restore." + _AFTER[stage]):
        return []
    if stage != "end" and (run.get("restore-refusal") or failures(run, "restore.hold")):
        return []
    if stage == "hold":
        return [progress.controller] if STATE in run.get("restore-plan").placings and _partitions(progress) else []
    if stage == "look_again":
        if not any("slurmctld" in outcome.results[0]["stopped"] for outcome in run.outcomes("restore.stop").values()):
            return []
        return [host for host, look in looks(run).items() if "running" in look]
    targets = [run.get("restore").targets[what] for what in run.get("restore-plan").placings]
    return list(dict.fromkeys(targets if stage in ("send", "place") else [*_controllers(run), *targets]))


def calls(progress: Progress, stage: str, host: str) -> list[Call]:
    run = progress.run
    request: Request = run.get("restore")
    if stage in ("lock", "unlock"):
        return calls_for(run, stage, host, False)
    if stage in ("look", "hold", "look_again"):
        is_node = "compute" in run.get("settings").hosts[host].roles
        look = _step(
            "look", since=request.contents.created, is_node=is_node, is_lead=host == request.targets.get(STATE)
        )
        if stage != "hold":
            return [look]
        held = {"nodes": [], "partitions": _partitions(progress)}
        return [Call("cluster_lock", {"holder": run.get("run")["holder"], "hold": held}), look]
    plan, scratch = run.get("restore-plan"), run.get("backup-options").scratch
    own = [what for what in plan.placings if request.targets[what] == host]
    if stage == "send":
        measures = {name: request.contents.parts[name] for what in own for name in _PARTS[what]}
        sizes = {name: measure["size"] for name, measure in measures.items()}
        return [_step("receive", sizes=sizes, scratch=scratch), _step("check", measures=measures, scratch=scratch)]
    if stage == "stop":
        is_controller = host in _controllers(run)
        services = ["slurmctld"] * (is_controller and STATE in plan.placings) + ["slurmdbd"] * (DATABASE in own)
        begun = {what: what in plan.overwritten for what in plan.placings}
        note = {"archive": request.contents.identity, "parts": begun} if is_controller and not request.upgrade else None
        return [_step("stop", services=services, note=note)]
    if stage == "place":
        return [_step("place_" + what, scratch=scratch, **plan.placings[what]) for what in own]
    # An upgrade's note stays until that is done.
    return [_step("end", scratch=scratch, is_whole=is_done(run, "restore.place") and not request.upgrade)]


def looks(run: Run) -> dict[str, dict[str, Any]]:
    """The latest that each host has said of each thing."""
    found: dict[str, dict[str, Any]] = {}
    for stage in ("look", "hold", "look_again"):
        for host, outcome in run.outcomes("restore." + stage).items():
            if outcome.status == DONE:
                found.setdefault(host, {}).update(outcome.results[-1])
    return found


def _partitions(progress: Progress) -> list[str]:
    """There are none unless slurmctld answers."""
    return list(progress.run.get("outcomes/restore.look", progress.controller).results[0].get("partitions", ()))


def _controllers(run: Run) -> list[str]:
    return [host.name for host in run.get("settings").having("controller")]


def _step(step: str, **arguments: Any) -> Call:
    return Call("backup_place", {"step": step, "arguments": arguments})
