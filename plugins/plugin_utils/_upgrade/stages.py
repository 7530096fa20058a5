"""The hosts and the module calls of each stage of an upgrade."""

from dataclasses import replace
from typing import Any

from .._deliveries import undelivered
from .._parts import Call
from .._progress import Progress
from .._refusal import Refusal
from .._run import DONE, Run
from . import fetching, services
from .course import Course
from .progress import journal, refusal, troubles

_PATIENCE_SECONDS = 60
_NODES_PER_FURTHER_SECOND = 50


def hosts(progress: Progress, stage: str) -> list[str]:
    run = progress.run
    if not (scope := run.get("upgrade/scope")):
        return []
    if stage == "discard":
        return _with_leftovers(progress)
    if refusal(run):
        return []
    if stage in ("compile", "rehearse"):
        return list(run.get({"compile": "upgrade/compilers", "rehearse": "upgrade/rehearsers"}[stage]))
    if stage == "fetch":
        return list(scope.hosts)
    if stage == "builders":
        return list(run.get("settings").builders) if undelivered(run) else []
    if stage == "lock":
        return [] if progress.check_mode else sorted(run.get("lock")["serials"])
    return [] if progress.check_mode or not run.get("upgrade/course") else _on_course(run, stage)


def calls(progress: Progress, stage: str, host: str) -> list[Call]:
    run = progress.run
    if stage == "fetch":
        return [fetching.fetch_call(run, host)]
    if stage == "compile":
        return [fetching.compile_call(run, host)]
    if stage in ("rehearse", "discard"):
        details = run.get("upgrade/rehearse", host) if stage == "rehearse" else {}
        return [Call(fetching.MODULE, {"step": stage, "details": details})]
    if stage in ("database", "controllers"):
        return [fetching.switch_call(run, host, [])]
    if stage in ("nodes", "others"):
        if stage == "nodes" and not _batch_is_held(run):
            raise Refusal("new jobs could not be kept off it, so it was left as it is.")
        return [fetching.switch_call(run, host, services.dependants(run))]
    if stage.startswith("halt"):
        return [Call("upgrade_host", {"step": "halt", "details": {"is_in_charge": stage == "halt_primary"}})]
    if stage.startswith("start"):
        own = [services.slurmctld(run, host == journal(run).primary)]
        own += services.dependants(run) if stage == "start_core" else []
        return [Call("upgrade_host", {"step": "start", "details": {"services": own}})]
    holder = run.get("run")["holder"]
    steps = _controller_steps(run, stage, host)
    return [Call("upgrade_cluster", {"step": step, "details": details, "holder": holder}) for step, details in steps]


def _on_course(run: Run, stage: str) -> list[str]:
    course: Course = run.get("upgrade/course")
    if stage == "primary":
        return [course.journal.primary]
    if stage == "batch_sizes":
        return [str(size) for size in course.batch_sizes]
    if troubles(run) or (run.get("upgrade/is_paused") and stage not in ("restore", "close")):
        return []
    return course.stages[stage]


def _with_leftovers(progress: Progress) -> list[str]:
    """A half-done upgrade keeps its downloads, so that it can go on with the repository down."""
    run = progress.run
    if run.get("upgrade/scope").journal.is_open and (progress.check_mode or refusal(run)):
        return []
    if run.hosts_of("upgrade.begin") and (troubles(run) or run.get("upgrade/is_paused")):
        return []
    stages = ("database", "controllers", "nodes", "others")
    switched = {host for stage in stages for host in run.hosts_of("upgrade." + stage)}
    return [host for host in run.hosts_of(fetching.FETCH) if host not in switched]


def _controller_steps(run: Run, stage: str, host: str) -> list[tuple[str, dict[str, Any]]]:
    course: Course = run.get("upgrade/course")
    is_primary = host == course.journal.primary
    timeouts = {"service": services.slurmctld(run, is_primary), "is_in_charge": is_primary}
    if stage == "begin":
        # Those that stand by are about to be restarted.
        raised = (
            timeouts
            | {"seconds": run.get("upgrade/scope").options.timeouts}
            | ({} if is_primary else {"service": None})
        )
        held = [("hold", {"names": _node_names(run, course.core_nodes)})] if is_primary and course.core_nodes else []
        return [("journal", journal(run).stored()), ("timeouts", raised), *held]
    if stage == "restore":
        return [("timeouts", timeouts | {"seconds": {}})]
    if stage == "close":
        is_paused = bool(run.get("upgrade/is_paused"))
        return [("journal", replace(journal(run), is_open=is_paused, has_paused=is_paused).stored())]
    if stage == "hold":
        return [("hold", {"names": _node_names(run, run.get("upgrade/batch"))})]
    if stage == "admit":
        return [("admit", _admission(run, run.get("upgrade/batch"), ("nodes",)))]
    return [("admit", _admission(run, course.core_nodes, ("database", "controllers")))]


def _admission(run: Run, hosts: list[str], switching: tuple[str, ...]) -> dict[str, Any]:
    """A node that worked before must work again. One whose upgrade failed stays drained."""
    names, expected, scope = [], {}, run.get("upgrade/scope")
    for host, name in zip(hosts, _node_names(run, hosts), strict=True):
        outcome = next(filter(None, (run.get("outcomes/upgrade." + stage, host) for stage in switching)))
        if outcome.status != DONE:
            continue
        names.append(name)
        switched, fetched = outcome.results[0], run.get("outcomes/" + fetching.FETCH, host).results[0]
        if host in scope.down:
            continue
        if "slurmd" in switched["stopped"]:
            expected[name] = switched["since"]
        elif "slurmd" in fetched["stopped"] or host in scope.held:
            expected[name] = 0
    patience = _PATIENCE_SECONDS + run.get("settings").extras.start_seconds + len(names) / _NODES_PER_FURTHER_SECOND
    return {"names": names, "expected": expected, "patience": patience}


def _batch_is_held(run: Run) -> bool:
    return all(outcome.status == DONE for outcome in run.outcomes("upgrade.hold").values())


def _node_names(run: Run, hosts: list[str]) -> list[str]:
    known = run.get("settings").hosts
    return [known[host].node_name for host in hosts]
