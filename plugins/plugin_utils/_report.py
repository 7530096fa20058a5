"""The last words of a run."""

from dataclasses import dataclass, field
from typing import Any

from ..module_utils._hostlist import fold
from ..module_utils._slurm import fault, is_asleep
from ..module_utils._words import abridged
from ._access import stages as access
from ._accounting import review as accounting
from ._firewall.plan import CLOSE, OPEN
from ._metrics_run import metrics_failure, metrics_notes
from ._planning import latest_surveys
from ._progress import Progress
from ._refusal import by_message
from ._run import DONE, UNREACHABLE, Outcome
from ._status_run import status_of
from ._status_screen import screen
from ._work import STAGES

_MOST_SHOWN = 10


@dataclass
class Report:
    # The first line of `failure` can stand alone.
    failure: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    status: list[str] = field(default_factory=list)


def report(progress: Progress) -> Report:
    run = progress.run
    if progress.refusal:
        outcomes = (item for stage in ("install", "compile", "plugin") for item in run.outcomes(stage).items())
        installed = sorted({host for host, outcome in outcomes if outcome.results})
        heading = (
            f"Nothing was changed, beyond the packages on {fold(installed)}." if installed else "Nothing was changed."
        )
        return Report(
            failure=[
                f"{heading} {progress.refusal}"
                if progress.refusal.count("\n") == 0
                else heading + "\n" + progress.refusal
            ]
        )

    troubles = {
        host: outcome for host, outcome in latest_surveys(run).items() if outcome.status != DONE
    } | progress.troubles
    lost = {host for host, outcome in troubles.items() if outcome.status == UNREACHABLE} - {progress.controller}
    failed = {host: outcome for host, outcome in troubles.items() if host not in lost}
    result = Report(
        warnings=progress.cluster.warnings + (progress.rehearsals.warnings if run.hosts_of("rehearse") else [])
    )
    hosts, live = run.get("settings").hosts, run.get("surveys").live_nodes
    asleep = {host for host in lost if (node := live.get(hosts[host].node_name)) and is_asleep(node)}
    if awake := lost - asleep:
        result.warnings.append(f"Unreachable, and left for the next run: {fold(awake)}")
    if asleep and progress.plan.summary:
        result.warnings.append(f"Powered down, and left for a run that finds them up: {fold(asleep)}")
    if progress.cluster.unseen:
        result.warnings.append(f"Never seen, so left out of slurm.conf: {fold(progress.cluster.unseen)}")
    result.warnings += [
        f"The lock stays until the next run: {line}" for line in _messages(_unfinished(progress, "unlock"))
    ]
    result.warnings += [f"Old ports stay open: {line}" for line in _messages(_unfinished(progress, CLOSE))]
    if failed:
        result.failure = [_heading(progress), *_messages(failed), *_rollback_troubles(progress)]

    if progress.check_mode:
        bare = [host for host in progress.plan.calls["install"] if not run.get("surveys").of[host]["version"]]
        if bare:
            result.warnings.append(
                f"{fold(bare)}: Slurm is not installed yet, so this plan assumes its version and the kernel's view of "
                "the hardware. Its plugins were not checked, and nothing was rehearsed there."
            )
        if untried := [host for host, survey in run.get("surveys").of.items() if survey.get("awaits_jwt")]:
            result.warnings.append(
                f"{fold(untried)}: the JWT plugin is not installed yet, so nothing was rehearsed there."
            )
        has_work = progress.plan.summary or run.hosts_of("metrics") or run.hosts_of(access.STAGE)
        result.summary = ["Check mode: nothing was changed." if has_work else "Nothing needs to change."]
    elif (nodes := _nodes(progress)) is not None:
        result.warnings += by_message((name, why) for name, node in nodes.items() if (why := fault(node)))[:_MOST_SHOWN]
        changed = any(
            run.hosts_of(stage)
            for stage in ("install", "plugin", OPEN, CLOSE, *STAGES, "metrics", access.STAGE, *accounting.WRITING)
        )
        result.summary = [_health(nodes, changed)]
    elif not failed:
        result.failure = [
            f"slurmctld on {progress.controller} does not answer. See its log, and `journalctl -u slurmctld`."
        ]
    result.warnings += metrics_notes(run) + access.notes(run)
    result.failure += metrics_failure(run) + access.failure(run)
    result.warnings += accounting.due_in(run).warnings
    result.failure += accounting.last_words(run, bool(result.failure))
    result.status = screen(status_of(run, _nodes(progress)))
    return result


def _heading(progress: Progress) -> str:
    if not progress.run.hosts_of("reverify"):
        return "Some hosts failed. No host that worked before is worse off, so nothing was rolled back."
    if _rollback_troubles(progress):
        return "The change failed, and so did part of the rollback. Mend the cause and run again."
    return "The change failed and was rolled back: the previous files are in place and the daemons answer."


def _rollback_troubles(progress: Progress) -> list[str]:
    lines = _messages(_unfinished(progress, "restore", "restore_controller", "revive", "reverify"))
    for outcome in progress.run.outcomes("reverify").values():
        lines += by_message(outcome.results[0]["faults"].items()) if outcome.status == DONE else []
    return ["In the rollback, " + line for line in lines]


def _unfinished(progress: Progress, *stages: str) -> dict[str, Outcome]:
    return {
        host: outcome
        for stage in stages
        for host, outcome in progress.run.outcomes(stage).items()
        if outcome.status != DONE
    }


def _messages(outcomes: dict[str, Outcome]) -> list[str]:
    return abridged(by_message((host, outcome.message) for host, outcome in outcomes.items()), _MOST_SHOWN)


def _nodes(progress: Progress) -> dict[str, dict[str, Any]] | None:
    """Slurm's latest view of the nodes, if slurmctld answers."""
    view: dict[str, dict[str, dict[str, Any]] | None] = progress.run.get("surveys").controller["controller"]
    if unlock := progress.run.get("outcomes/unlock", progress.controller):
        view = unlock.results[0] if unlock.status == DONE else {}
    return view.get("nodes")


def _health(nodes: dict[str, dict[str, Any]], changed: bool) -> str:
    faulty = {name for name, node in nodes.items() if fault(node)}
    closed = [name for name, node in nodes.items() if node["reason"] and name not in faulty]
    line = f"slurmctld answers, and {len(nodes) - len(faulty) - len(closed)} of {len(nodes)} nodes are in service."
    return (
        ("" if changed else "The cluster is unchanged. ")
        + line
        + (f" Drained or down: {fold(closed)}." if closed else "")
    )
