"""What a run's report says of retired nodes."""

from ...module_utils._hostlist import fold
from .._progress import Progress
from .._refusal import allow_option, by_message
from .._report import Report
from .._run import DONE, FAILED
from .leaving import RETURN
from .options import Retirement
from .stages import bare_hosts, has_gone_through, retirement_of

_LATER = "Retire it again when Ansible can reach it, wipe its disk, or replace the keys with hpcops.slurm.rotate_keys."


def with_retirement(report: Report, progress: Progress) -> Report:
    retirement = retirement_of(progress)
    if not retirement.nodes:
        return report
    if not has_gone_through(progress):
        if retirement.leaving and not progress.check_mode:
            report.failure.append(f"Not retired, and left drained: {fold(retirement.leaving)}.")
        return report
    if retirement.leaving:
        _add_leaving(report, progress, retirement)
    earlier = retirement.nodes - retirement.leaving
    if kept := [node for node, host in bare_hosts(progress, earlier).items() if _is_unreleased(progress, host)]:
        report.warnings.append(
            f"{fold(kept)}: retired, but the cluster's keys are still there. To remove them: "
            f"ansible-playbook hpcops.slurm.retire -e 'slurm_retire={fold(kept)}'"
        )
    if names := sorted(retirement.still_defined & earlier):
        report.warnings.append(
            f"Retired, so left out: {fold(names)}. Remove them from slurm_compute and the variables, or bring them "
            f"back with {allow_option(RETURN + name for name in names)}"
        )
    return report


def _add_leaving(report: Report, progress: Progress, retirement: Retirement) -> None:
    bare, outcomes = bare_hosts(progress, retirement.leaving), progress.run.outcomes("retirement.release")
    fates, warnings = [], []
    for node in retirement.leaving:
        host = retirement.hosts.get(node)
        outcome = outcomes.get(host or "")
        if not host:
            warnings.append((node, "not in the inventory, so its daemons and keys were not touched. " + _LATER))
        elif node not in bare:
            fates.append((node, "has other roles, so only slurmd stops; the keys stay."))
        elif progress.check_mode:
            fates.append((node, "its daemons would be stopped, and its keys removed."))
        elif outcome and outcome.status == DONE and (shared := outcome.results[0]["shared"]):
            warnings.append((node, f"{', '.join(shared)} is on a shared file system, so it was left there."))
        elif outcome and outcome.status == DONE:
            fates.append((node, "daemons stopped, keys removed."))
        elif outcome and outcome.status == FAILED:
            report.failure.append(f"{node} is out of the cluster, but may still have its keys: {outcome.message}")
        else:
            warnings.append((node, "not reached, so it still has the cluster's keys. " + _LATER))
    verb = "Would retire" if progress.check_mode else "Retired"
    report.summary += [f"{verb}: {fold(retirement.leaving)}.", *("  " + line for line in by_message(fates))]
    report.warnings += by_message(warnings)


def _is_unreleased(progress: Progress, host: str) -> bool:
    outcome = progress.run.get("outcomes/survey", host)
    return bool(outcome and outcome.status == DONE and outcome.results[0]["survey"]["manifest"]["services"])
