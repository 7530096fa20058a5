"""The last words of an upgrade."""

import json
import shlex

from ...module_utils._hostlist import fold
from ...module_utils._words import abridged
from .._refusal import by_message
from .._report import Report
from .._run import DONE, FAILED, Run
from .progress import journal, refusal, troubles
from .scope import Scope

_MOST_SHOWN = 10


def report(run: Run) -> Report:
    scope: Scope | None = run.get("upgrade/scope")
    if (words := refusal(run)) or not scope:
        still = f" The upgrade to {scope.journal.new} is still half done." if scope and scope.journal.is_open else ""
        return Report(failure=["Nothing was changed." + still, str(words)])
    result = Report(warnings=run.get("upgrade/warnings") + _complaints(run))
    if scope.absent:
        result.warnings.append(f"Down, and left for site.yml to catch up: {fold(scope.absent)}")
    if not run.get("upgrade/course"):
        version = run.get("surveys").controller["version"]
        result.summary = [
            f"Nothing to upgrade: the cluster has Slurm {version}, the newest on offer for {scope.wanted}."
        ]
    elif run.get("run")["check_mode"]:
        result.summary = ["Check mode: nothing was changed."]
    elif stopped := troubles(run):
        result.failure = ["The upgrade stopped half way.", *abridged(stopped, _MOST_SHOWN), *_way_on(run)]
    elif run.get("upgrade/is_paused"):
        result.summary = [
            f"Paused after {fold(run.get('upgrade/batch'))}, with the time-outs restored. Try some jobs there.",
            f"To go on: {journal(run).command}",
        ]
    else:
        done = journal(run)
        result.summary = [
            f"The cluster runs Slurm {done.new}."
            + (f" The backup from before is {done.backup}." if done.backup else ""),
            f'Keep slurm_version: "{done.wanted}" and the repository in the inventory, and run site.yml.',
        ]
    return result


def _way_on(run: Run) -> list[str]:
    lines = [f"Running jobs go on, and the time-outs stay raised. Mend the cause, then: {journal(run).command}"]
    stages = run.get("upgrade/course").stages
    for first, last, words in (
        ("database", "convert", "slurmdbd may be stopped until then, so sacct fails."),
        ("halt_primary", "start_primary", "slurmctld is stopped on all controllers until then: no job can start."),
    ):
        ended = [run.get("outcomes/upgrade." + last, host) for host in stages[last]]
        if run.hosts_of("upgrade." + first) and not all(one and one.status == DONE for one in ended):
            lines.append(words)
    conversions = [*run.outcomes("upgrade.convert").values(), *run.outcomes("upgrade.convert_late").values()]
    if (backup := journal(run).backup) and any(outcome.status == FAILED for outcome in conversions):
        option = json.dumps({"slurm_restore": {"archive": backup, "only": "database"}})
        lines.append(
            f"If the tables are damaged, first: ansible-playbook hpcops.slurm.restore -e {shlex.quote(option)}"
        )
    if run.get("upgrade/bad_batch"):
        lines.append("To leave a bad node behind, first: scontrol update NodeName=NAME State=DOWN Reason=upgrade")
    return lines


def _complaints(run: Run) -> list[str]:
    return by_message(
        (host, f"site.yml is left to start this daemon. {words}")
        for stage in ("start_core", "nodes", "others")
        for host, outcome in run.outcomes("upgrade." + stage).items()
        if outcome.status == DONE
        for words in outcome.results[0]["complaints"]
    )
