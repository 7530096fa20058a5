"""Decide what a restore puts where, and what stands in its way."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils._backup import parts
from ...module_utils._hostlist import fold
from ...module_utils._layout import SECRETS
from ...module_utils._versions import UNKNOWN_RELEASE, release_of
from .._backup.archive import Contents
from .._backup.options import DATABASE, STATE, RestoreOptions
from .._identity import choose_account
from .._model import cluster_release
from .._refusal import Verdict
from .._secrets import PASSWORD
from .._settings import Settings
from .._surveys import Surveys, is_member
from .._unfinished import unfinished
from .._upgrade.releases import can_follow
from .jobs import Since, since_backup

_MOST_JOBS_SHOWN = 20


@dataclass(frozen=True)
class Request:
    path: Path
    contents: Contents
    options: RestoreOptions
    state_folder: str
    # STATE and DATABASE, as far as they are wanted -> the host that gets it.
    targets: dict[str, str]
    # The command that finishes a half-done upgrade. That then loads the database, in place of site.yml.
    upgrade: str | None = None

    def consent(self, what: str) -> str:
        """It names the archive, so that one left in a file of variables lets no other through."""
        return f"overwrite:{what}={self.contents.identity}"


@dataclass(frozen=True)
class RestorePlan:
    # STATE or DATABASE -> the arguments of the step that puts it in place.
    placings: dict[str, dict[str, Any]]
    # Those of them that replace something, with consent.
    overwritten: list[str]
    summary: list[str]


def check_fit(request: Request, settings: Settings, surveys: Surveys, cluster: str, verdict: Verdict) -> None:
    backup = request.contents
    if backup.cluster != cluster:
        verdict.errors.append(
            f"{request.path} is of the cluster {backup.cluster}, but this inventory's is {cluster}. "
            f"Name another archive, or set slurm_config.ClusterName to {backup.cluster}."
        )
    needed, release = release_of(backup.slurm), cluster_release(settings, surveys)
    if release == UNKNOWN_RELEASE:
        verdict.errors.append(f'No host has Slurm yet. Set slurm_version to "{needed}", which made the backup.')
    elif release < needed:
        verdict.errors.append(
            f"{request.path} was made by Slurm {needed}, whose state Slurm {release} cannot read. "
            f"Restore onto hosts with {needed}."
        )
    elif not can_follow(needed, release):
        verdict.errors.append(
            f"{request.path} was made by Slurm {needed}, which is too old for Slurm {release} to read. "
            f"Restore onto hosts with {needed}, then upgrade."
        )
    if request.upgrade and STATE in request.targets:
        verdict.errors.append(
            f"A run of hpcops.slurm.upgrade is half done. Finish it first: {request.upgrade}\n"
            f"If it has failed to convert the database, restore that alone: set slurm_restore.only to {DATABASE}."
        )
    if DATABASE in request.targets and parts.DUMP not in backup.parts:
        verdict.errors.append(
            f"{request.path} holds no accounting database. Name another, or set slurm_restore.only to {STATE}."
        )


def plan_restore(
    request: Request, settings: Settings, surveys: Surveys, looks: dict[str, dict[str, Any]], verdict: Verdict
) -> RestorePlan:
    members = [survey for survey in surveys.of.values() if is_member(survey)]
    # A key that a host still uses may be newer than the archive's, and site.yml hands it round.
    lost = {name for name, path in SECRETS.items() if not any(survey["files"].get(path) for survey in members)}
    # slurmdbd.conf includes the password's file, so it comes back even if site.yml is to replace it.
    keys = sorted(lost - (set(settings.supplied_keys) - {PASSWORD}))
    wanted = {
        "keys": keys,
        "with_config": not any(survey["manifest"]["services"] for survey in members),
        "account": choose_account(settings, surveys, verdict),
    }
    plan, identity = RestorePlan({}, [], []), request.contents.identity
    note = unfinished(surveys)
    if dropped := set(note.get("parts", ())) - set(request.targets):
        verdict.errors.append(
            f"The restore of the {min(dropped)} is half done; remove slurm_restore.only to finish it."
        )
    # What an interrupted run of this very restore has begun to replace.
    begun = note["parts"] if note.get("archive") == identity else {}
    for what, host in request.targets.items():
        if request.upgrade and not looks[host]["is_unconverted"]:
            verdict.errors.append(
                f"{host}: the upgrade that is half done has no conversion under way here. "
                f"Finish it first: {request.upgrade}"
            )
            continue
        consent, is_there = request.consent(what), _is_there(what, surveys.of[host], request)
        # The same command, run again to finish, must not turn back what has worked since.
        is_restored = is_there and looks[host]["restored"][what] == identity and what not in begun
        if is_restored and not (what == DATABASE and looks[host]["is_loading"]):
            consent += "-again"
        is_allowed = settings.consent.covers(consent) or bool(begun.get(what))
        if is_restored and not is_allowed:
            plan.summary.append(f"{host}: has its {what} from this archive already. To go back to it again: {consent}")
            continue
        if is_there and what not in begun:
            verdict.harm([consent], _overwriting(what, host, request))
        plan.overwritten.extend([what] if is_allowed else [])
        plan.placings[what] = wanted | {"note": {"archive": identity}}
        kept = "; keep what is there in /var/lib/hpcops-slurm/replaced" if is_there else ""
        plan.summary.append(f"{host}: restore the {what}{kept}")
        if what == DATABASE:
            plan.placings[what]["note"] |= {"consent": consent, "may_overwrite": is_allowed}
    if STATE in plan.placings:
        traces = {host: look for host, look in looks.items() if "running" in look}
        started = dict(looks[request.targets[STATE]].get("started", ()))
        since = since_backup(request.contents, traces, started, request.options.hold_all)
        _check_jobs(since, verdict)
        plan.placings[STATE] |= {"folder": request.state_folder, "next_job_id": since.next_job_id}
        plan.placings[STATE]["note"]["hold"] = since.to_hold
        plan.summary.extend(
            _job_notes(request, since, {host.name for host in settings.having("compute")} - set(traces))
        )
    return plan


def _is_there(what: str, survey: dict[str, Any], request: Request) -> bool:
    """A database that cannot be seen yet, such as an external one, is looked at again before it is loaded."""
    if what == STATE:
        return survey["controller"]["state"].get(request.state_folder) is not None or bool(
            survey["services"]["slurmctld"]["active"]
        )
    return bool(survey["services"]["slurmdbd"]["active"]) or "slurmdbd" in survey["manifest"]["services"]


def _overwriting(what: str, host: str, request: Request) -> str:
    lost = "Jobs submitted since the backup would leave the queue" if what == STATE else "Its history since would go"
    other = DATABASE if what == STATE else STATE
    mend = f" To leave it alone, set slurm_restore.only to {other}." if other in request.targets else ""
    return f"{host} has a {what} already, which the archive's would replace. {lost}.{mend}"


def _check_jobs(since: Since, verdict: Verdict) -> None:
    jobs = {
        job: nodes
        for job, nodes in sorted(since.doomed.items())
        if not any(verdict.consent.covers(f"job_loss:{subject}") for subject in (job, *nodes))
    }
    listing = _listed([f"{job} on {fold(nodes)}" for job, nodes in jobs.items()])
    verdict.harm(
        [f"job_loss:{job}" for job in jobs],
        f"These jobs have started since the backup, so the restored slurmctld would kill them: {listing}. "
        "They run on without a controller; restore when they have ended.",
    )


def _job_notes(request: Request, since: Since, unseen: set[str]) -> list[str]:
    notes = [f"Job IDs go on from {since.next_job_id}, so that none is used twice."]
    if since.to_hold:
        held = _listed(list(map(str, since.to_hold)))
        notes.append(
            f"Warning: these jobs may have run since the backup, so they are held: {held}. "
            "Their owners can cancel them, or run them again with `scontrol release`."
        )
    if unseen:
        notes.append(
            f"Warning: {fold(unseen)} did not answer. A job that has started there since the backup will be killed, "
            "and may run again."
        )
    if request.contents.queue is None:
        notes.append("Warning: slurmctld was down during the backup, so what its jobs were doing then is a guess.")
    return notes


def _listed(items: list[str]) -> str:
    more = f" and {len(items) - _MOST_JOBS_SHOWN} more" if items[_MOST_JOBS_SHOWN:] else ""
    return ", ".join(items[:_MOST_JOBS_SHOWN]) + more
