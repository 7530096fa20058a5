"""The accounts' stages: survey before the plan, add before the controller's change, and finish after it is verified."""

from .._parts import Call
from .._planning import answers
from .._progress import Progress
from .._refusal import Refusal
from .request import request_for
from .review import due_in


def hosts(progress: Progress, stage: str) -> list[str]:
    run = progress.run
    if stage == "survey":
        return _surveyor(progress)
    if stage == "adder":
        return progress.hosts("planner") if hosts(progress, "add") else []
    due = due_in(run)
    # The stage "verify" has a host for as long as the lock is held and nothing has stopped the run.
    if not (due.adds if stage == "add" else due.finishes) or not progress.hosts("verify"):
        return []
    if stage == "finish" or (due.was_read and not run.hosts_of("database")):
        return [progress.controller]
    # Until its own stage the controller may lack the config, or the key, that reaches slurmdbd.
    databases = run.get("settings").orders["database"]
    return [next((host for host in databases if host in run.get("surveys").of), databases[0])]


def calls(progress: Progress, stage: str, host: str) -> list[Call]:
    request = progress.run.get("accounting/request")._asdict()
    if stage != "survey" and not due_in(progress.run).was_read:
        # No plan has shown what would be deleted, so that waits for the next run.
        request["accounting"] = {key: value for key, value in request["accounting"].items() if key.lower() != "prune"}
    return [Call("accounting_step", {"step": stage, "request": request})]


def _surveyor(progress: Progress) -> list[str]:
    settings = progress.run.get("settings")
    if not settings.orders["database"]:
        return []
    try:
        surveys = answers(progress.run)
    except Refusal:
        # The plan says so.
        return []
    request = request_for(settings, surveys)
    progress.run.put("accounting/request", request)
    return [surveys.controller_name] if request.accounting or request.enforce or request.partitions else []
