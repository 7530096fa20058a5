"""How far this run of the upgrade has come, and what has stopped it."""

from dataclasses import replace

from ...module_utils._hostlist import fold
from .._backup import taking
from .._refusal import by_message
from .._run import DONE, Outcome, Run
from .course import Course
from .journal import Journal

# Each of these must go well on all its hosts. The batches of nodes are judged one by one.
_STAGES = (
    *("begin", "database", "convert", "halt_standbys", "halt_primary", "controllers", "convert_late"),
    *("start_primary", "start_core", "admit_core", "others", "restore", "close"),
)


def refusal(run: Run) -> str | None:
    """Why the run stopped before it changed anything."""
    if words := run.get("refusal"):
        return str(words)
    if lines := _failures(run.outcomes("lock")):
        return "\n".join(lines)
    return taking.result(run).problem if run.get("upgrade/awaits_backup") else None


def troubles(run: Run) -> list[str]:
    """What stopped it afterwards."""
    found = [line for stage in _STAGES for line in _failures(run.outcomes("upgrade." + stage))]
    return [*found, *run.get("upgrade/bad_batch", default=[])]


def journal(run: Run) -> Journal:
    planned: Journal = run.get("upgrade/course").journal
    archive = taking.result(run).path
    return replace(planned, backup=str(archive)) if archive else planned


def begin_batch(run: Run, hosts: list[str]) -> str:
    done = run.get("upgrade/nodes_done", default=0)
    run.put("upgrade/batch", hosts)
    run.put("upgrade/nodes_done", done + len(hosts))
    return f"Nodes {done + 1} to {done + len(hosts)} of {len(run.get('upgrade/course').stages['nodes'])}: {fold(hosts)}"


def end_batch(run: Run) -> None:
    course: Course = run.get("upgrade/course")
    down, primary = run.get("upgrade/scope").down, course.journal.primary
    outcomes = {host: run.get("outcomes/upgrade.nodes", host) for host in run.get("upgrade/batch")}
    held, admitted = (run.get("outcomes/upgrade." + stage, primary) for stage in ("hold", "admit"))
    bad = _failures({primary: held}) or [
        *_failures({host: outcome for host, outcome in outcomes.items() if host not in down}),
        *_failures({primary: admitted}),
    ]
    run.put("upgrade/bad_batch", bad)
    run.put("upgrade/is_paused", course.pauses and not bad)
    if forgiven := _failures({host: outcome for host, outcome in outcomes.items() if host in down}):
        run.put("upgrade/warnings", run.get("upgrade/warnings") + forgiven)


def _failures(outcomes: dict[str, Outcome]) -> list[str]:
    failed = [(host, outcome.message) for host, outcome in outcomes.items() if outcome.status != DONE]
    faults = [
        (node, f"Slurm says of the node: {why}")
        for outcome in outcomes.values()
        for result in outcome.results
        for node, why in result.get("faults", {}).items()
    ]
    return by_message([*failed, *faults])
