"""The stage "access.sshd". It follows the verify, since a job can be joined only if PrologFlags=Contain started it."""

from typing import TYPE_CHECKING, Any

from ...module_utils._hostlist import fold
from .._parts import Call
from .._refusal import allow_option, by_message
from .._run import DONE, Run
from .checks import is_gated, request_of

if TYPE_CHECKING:
    from .._progress import Progress

STAGE = "access.sshd"
_MODULE = "ssh_access"
_CONSENT = "ssh_loss:"
CONFIRM, UNDO = (Call(_MODULE, {"step": step}) for step in ("confirm", "undo"))


def hosts(progress: "Progress", stage: str) -> list[str]:
    return [host for host in due_hosts(progress.run) if host not in progress.troubles] if progress.may_go_on() else []


def due_hosts(run: Run) -> list[str]:
    settings, surveys = run.get("settings"), run.get("surveys").of
    return [
        host for host in run.hosts_of("survey") if host in surveys and _is_due(surveys[host], is_gated(settings, host))
    ]


def _is_due(survey: dict[str, Any], gated: bool) -> bool:
    return bool(not survey["access"]["in_order"] if gated else survey["access"]["present"])


def calls(progress: "Progress", stage: str, host: str) -> list[Call]:
    settings = progress.run.get("settings")
    if not is_gated(settings, host):
        return [Call(_MODULE, {})]
    node = settings.hosts[host].node_name
    arguments = {"request": request_of(settings), "seconds": settings.access.undo_after}
    return [Call(_MODULE, arguments | {"node": None if settings.consent.covers(_CONSENT + node) else node})]


def notes(run: Run) -> list[str]:
    settings = run.get("settings")
    waiting = {
        host: jobs
        for host, outcome in run.outcomes(STAGE).items()
        if outcome.status == DONE and (jobs := outcome.results[0].get("waits_for"))
    }
    if not waiting:
        return []
    jobs = sorted({job for own in waiting.values() for job in own})
    consent = allow_option(_CONSENT + settings.hosts[host].node_name for host in waiting)
    return [
        f"SSH stays open to all on {fold(waiting)}, since the owners of jobs that are older than PrologFlags=Contain "
        f"would be shut out ({', '.join(map(str, jobs[:10]))}{', ...' if jobs[10:] else ''}). "
        f"Run again when those have ended, or with {consent}"
    ]


def failure(run: Run) -> list[str]:
    failed = {host: outcome.message for host, outcome in run.outcomes(STAGE).items() if outcome.status != DONE}
    heading = f"SSH access could not be changed on {fold(failed)}. Slurm is not affected."
    return [heading, *by_message(failed.items())] if failed else []
