"""The steps of a run that stay on the control node."""

from typing import Any

from ..module_utils._lock import HOLD_REASON
from ._accounting import review as accounting
from ._casting import cast, expect_jwt
from ._declarations import Declarations
from ._failover.lead import choose_lead
from ._holder import check_locks, this_run
from ._inventory import PLAIN_NODE
from ._model import Cluster, build_cluster, cluster_release
from ._plan import make_plan
from ._refusal import Refusal, Verdict
from ._retirement.leaving import without_retired
from ._roles import scope
from ._run import DONE, Outcome, Run
from ._settings import Settings
from ._surveys import Surveys, questions
from ._unfinished import check_unfinished


def begin(run: Run, settings: Settings, pid: int, check_mode: bool) -> None:
    run.reset()
    run.put("settings", settings)
    run.put(
        "run",
        {
            "holder": this_run(pid),
            "check_mode": check_mode,
            "controller": settings.controller,
            "controllers": settings.orders["controller"],
        },
    )
    run.put("hosts", list(settings.hosts))
    # Each host's task reads "questions" and "roles", so they must not grow with the cluster.
    asked = questions(settings)
    run.put("questions for controllers", asked.pop("controller"))
    run.put("questions", asked)
    run.put("roles", {name: host.roles for name, host in settings.hosts.items() if host.roles != PLAIN_NODE})


def latest_surveys(run: Run) -> dict[str, Outcome]:
    """Each host's last survey: an install ends with a new one."""
    latest: dict[str, Outcome] = {}
    for stage in ("survey", "consult", "witness", "install", "plugin"):
        for host, outcome in run.outcomes(stage).items():
            if outcome.status != DONE:
                latest[host] = outcome
            elif outcome.results:
                earlier = latest[host].results[-1] if host in latest and latest[host].results else {}
                latest[host] = Outcome(DONE, "", [earlier | outcome.results[-1]["survey"]])
    # A retired host is surveyed too, but is no part of the cluster.
    hosts = run.get("settings").hosts
    return {host: outcome for host, outcome in latest.items() if host in hosts}


def answers(run: Run) -> Surveys:
    """The first call after the survey also settles which controller the run works through, and who is retired."""
    latest, this = latest_surveys(run), run.get("run")
    answered = {host: outcome.results[0] for host, outcome in latest.items() if outcome.status == DONE}
    if not run.hosts_of("lock"):
        this["controller"] = choose_lead(this["controllers"], answered)
        run.put("run", this)
    controller = this["controller"]
    if controller not in answered:
        raise Refusal(f"The controller {controller} is needed for any run, but: {latest[controller].message}")
    members = without_retired(run, Surveys(answered, controller)).hosts
    return Surveys({host: survey for host, survey in answered.items() if host in members}, controller)


def model(run: Run) -> dict[str, Any]:
    """Work out the cluster, and return what the roles need to know of it."""
    surveys, settings = answers(run), run.get("settings")
    settings = cast(settings, surveys.controller_name, cluster_release(settings, surveys))
    run.put("settings", settings)
    expect_jwt(settings, surveys)
    verdict = Verdict(settings.consent)
    check_locks(surveys, run.get("run")["holder"], verdict)
    check_unfinished(surveys, verdict)
    verdict.raise_if_refused()
    cluster = build_cluster(settings, surveys)
    run.put("surveys", surveys)
    run.put("cluster", cluster)
    run.put("declared", Declarations())
    return cluster.for_roles


def declare(run: Run, declaration: dict[str, Any], role: str) -> None:
    """A file may name a `source` in place of its content: a text that the model has made or read."""
    declared: Declarations = run.get("declared")
    for file in declaration.get("files", []):
        if source := file.pop("source", None):
            cluster: Cluster = run.get("cluster")
            file["content"] = cluster.sources[source]
    declared.add(declaration)
    run.put("declared", declared)
    scope.attribute(run, role, declaration)


def plan(run: Run) -> list[str]:
    """Compare the declarations with the surveys, and return the plan in words."""
    made = make_plan(
        run.get("settings"), run.get("surveys"), run.get("cluster"), run.get("declared"), set(run.hosts_of("survey"))
    )
    made.summary += accounting.review(run)
    scope.check_listed(run, made)
    run.put("plan", made)
    run.put("contents", made.contents)
    surveys: Surveys = run.get("surveys")
    lock = surveys.controller["controller"]["lock"]
    if not run.get("lock"):
        # An interrupted change keeps its name, so that one rollback covers both runs, unless jobs may rely on it.
        controller = surveys.controller
        is_live = controller["change"] == lock.get("change") and not controller["manifest"]["pending"]
        change = (not is_live and lock.get("change")) or run.get("run")["holder"]["id"]
        is_stale = any(
            one.get(key) for one in surveys.locks.values() for key in ("holder", "partitions", "nodes")
        ) or any(node["reason"] == HOLD_REASON for node in surveys.live_nodes.values())
        serials = {host: one.get("serial", 0) for host, one in surveys.locks.items()}
        run.put("lock", {"change": change, "serials": serials, "is_stale": is_stale})
    if made.summary or run.get("lock")["is_stale"]:
        # Each host's task reads its own share only.
        for stage, calls in made.calls.items():
            for host, call in calls.items():
                run.put("calls/" + stage, call, host)
    return made.summary
