"""Judge the survey of the accounts, and settle which of their steps the run has."""

from dataclasses import dataclass, field
from typing import Any

from ...module_utils._accounting.jobs import enforced
from ...module_utils._accounting.tree import members
from ...module_utils._words import abridged
from .._changes import PARTITION, Change, Meaning
from .._refusal import Verdict
from .._run import DONE, FAILED, Outcome, Run
from .request import STRANDED

SURVEY, ADD, FINISH = "accounting.survey", "accounting.add", "accounting.finish"
WRITING = (ADD, FINISH)
_MOST_PLANNED = 100
_QOS_KEYS = ("qos", "allowqos", "denyqos")


@dataclass
class Due:
    adds: bool = False
    finishes: bool = False
    # Whether the database itself was read, and not guessed at.
    was_read: bool = False
    warnings: list[str] = field(default_factory=list)


def review(run: Run) -> list[str]:
    """Returns the plan's lines, or raises Refusal."""
    outcome = next(iter(run.outcomes(SURVEY).values()), None)
    if not outcome:
        return []
    settings, surveys, cluster = run.get("settings"), run.get("surveys"), run.get("cluster")
    found: dict[str, Any] = outcome.results[0] if outcome.status == DONE else {"unknown": outcome.message}
    verdict = Verdict(settings.consent, list(found.get("errors", ())))
    tightens = any(_tightens(change) for change in cluster.changes)
    if tightens and not surveys.live_nodes:
        verdict.harm(
            ["unseen_queue:" + settings.controller],
            "slurmctld does not answer, so nothing can show which queued jobs AccountingStorageEnforce would strand. "
            "Bring it up with the setting as it was, first.",
        )
    tracked = _tracked(cluster.sources)
    verdict.errors += [message for kind, message in found.get("untracked", {}).items() if kind not in tracked]
    for user, message in found.get("harms", ()):
        verdict.harm([STRANDED + user], message)
    verdict.raise_if_refused()
    if "unknown" in found:
        needs_database = tightens or not surveys.established or any(map(_names_qos, cluster.changes))
        due, lines = _without_database(run, found["unknown"], needs_database)
    else:
        due, lines = _with_findings(found, run.get("accounting/request").is_new, bool(settings.accounting))
    run.put("accounting/due", due)
    return ["Accounts:", *("  " + line for line in lines)] if lines else []


def due_in(run: Run) -> Due:
    due: Due = run.get("accounting/due", default=Due())
    return due


def is_due(run: Run) -> bool:
    due = due_in(run)
    return due.adds or due.finishes


def halt(run: Run) -> Outcome | None:
    """Why the controller must not take its change."""
    return _failure(run, ADD, "the accounts could not be prepared, so slurmctld was left as it was: ")


def last_words(run: Run, has_failed: bool) -> list[str]:
    """What the report adds to its failure, if there is or now must be one."""
    failure = _failure(run, FINISH, "The config is in place, but slurm_accounting is not: ")
    lines = [failure.message] if failure else []
    made = [line for outcome in run.outcomes(ADD).values() for result in outcome.results for line in result["made"]]
    if made and (has_failed or failure):
        lines += ["These were added to the accounts first, and stay:", *abridged(["  " + line for line in made])]
    return lines


def _failure(run: Run, stage: str, heading: str) -> Outcome | None:
    failed = (outcome for outcome in run.outcomes(stage).values() if outcome.status != DONE)
    return next((Outcome(FAILED, heading + outcome.message) for outcome in failed), None)


def _with_findings(found: dict[str, Any], is_new: bool, is_wanted: bool) -> tuple[Due, list[str]]:
    # An external database may hold anything already.
    due = Due(found["adds"] or found["tightens"] or is_new, found["finishes"] or (is_new and is_wanted), not is_new)
    return due, abridged(found["changes"], _MOST_PLANNED) + found["removals"]


def _without_database(run: Run, why: str, needs_database: bool) -> tuple[Due, list[str]]:
    settings, surveyed = run.get("settings"), run.get("surveys").of
    hosts = set(settings.orders["database"])
    is_lost = hosts <= set(run.hosts_of("survey")) and hosts.isdisjoint(surveyed)
    due = Due(needs_database, bool(settings.accounting) and not is_lost)
    due.warnings.append("The accounts could not be compared beforehand: " + " ".join(why.split()))
    return due, ["compare and apply them once slurmdbd answers"] if due.adds or due.finishes else []


def _tightens(change: Change) -> bool:
    return change.key == "accountingstorageenforce" and not enforced(change.new or "") <= enforced(change.old or "")


def _names_qos(change: Change) -> bool:
    """A new partition is one change, with no key."""
    return change.kind == PARTITION and change.new is not None and change.key in ("", *_QOS_KEYS)


def _tracked(sources: dict[str, str | None]) -> set[str]:
    tracked = members(Meaning.of(sources["slurm.conf"], sources).keys.get("accountingstoragetres", "").lower())
    # From 23.02 these come with any GPU.
    return tracked | ({"gres/gpumem", "gres/gpuutil"} if "gres/gpu" in tracked else set())
